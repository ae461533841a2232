#include "case.h"

void attention_cases(void) {
    check_case((known_case){
        .op = "scaled_dot_product_attention",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 2), "0"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 2), "1"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 2), "2 4 6 12"),
                      tensor(OW_BOOL, OW_INTS(2, 2), "1 1 0 0")},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 2), "4 8 0 0")},
        .source = "https://github.com/pytorch/pytorch/issues/103963",
    });
    /* With fewer queries than keys, query i still sees keys 0 to i. */
    check_case((known_case){
        .op = "scaled_dot_product_attention",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 2), "0"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1, 4, 2), "1"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1, 4, 2), "2 4 6 12 100 100 900 900"),
                      named("is_causal", plain(ow_value_bool(true)))},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 2), "2 4 4 8")},
        .source = "https://github.com/pytorch/pytorch/issues/103082",
    });
    /* Models mask with the least finite number. Where it is all that a row has, it hides nothing.
     */
    check_case((known_case){
        .op = "scaled_dot_product_attention",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(2, 1), "1"),
                      tensor(OW_FLOAT32, OW_INTS(2, 1), "1"),
                      tensor(OW_FLOAT32, OW_INTS(2, 1), "2 6"),
                      tensor(OW_FLOAT32, OW_INTS(2, 2),
                             "0 -0x1.fffffep127 -0x1.fffffep127 -0x1.fffffep127")},
        .results = {tensor(OW_FLOAT32, OW_INTS(2, 1), "2 4")},
    });
    /* A query that sees nothing gives zeros, whatever the values hold. */
    check_case((known_case){
        .op = "scaled_dot_product_attention",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(2, 1), "1"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1), "1"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1), "inf"),
                      tensor(OW_BOOL, OW_INTS(2, 1), "1 0")},
        .results = {tensor(OW_FLOAT32, OW_INTS(2, 1), "inf 0")},
    });
}
