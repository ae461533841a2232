/* Draws whose outcome is certain. */
#include "case.h"

void random_cases(void) {
    /* The first of the known answers that Philox's authors publish: 6627e8d5 e169c58d bc57ac4c
     * 9b00dbd8, of which rand keeps 24 bits each. */
    ow_manual_seed(0);
    check_case((known_case){
        .op = "rand_like",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(4), "0")},
        .results = {tensor(OW_FLOAT32, OW_INTS(4),
                           "0x6627e8p-24 0xe169c5p-24 0xbc57acp-24 0x9b00dbp-24")},
    });
    check_case((known_case){
        .op = "multinomial",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(4), "0 0.25 0 0.75"), integer(3)},
        .status = OW_ERROR_ARGUMENT,
        .message = "only 2 weights above 0",
        .source = "https://github.com/pytorch/pytorch/issues/50034",
    });
    /* A weight of 0 loses even to the least subnormal. */
    check_case((known_case){
        .op = "multinomial",
        .arguments = {tensor(OW_FLOAT64, OW_INTS(4), "0 0x1p-1074 0x1p1023 0"), integer(2)},
        .results = {tensor(OW_INT64, OW_INTS(2), "2 1")},
    });
    check_case((known_case){
        .op = "sample_logits",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(2, 4), "1 3 3 -inf -inf -0 0 -1"), real(0)},
        .results = {tensor(OW_INT64, OW_INTS(2), "1 1")},
    });
    /* Of the two that top-k keeps, the first has half the mass, which reaches p. */
    check_case((known_case){
        .op = "sample_logits",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(32, 4), "1 2 2 2"), real(1), integer(2),
                      real(0.5)},
        .results = {tensor(OW_INT64, OW_INTS(32), "1")},
    });
}
