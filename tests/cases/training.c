/* Statistics that a plain sum, or a plain sum of squares, gets wrong. */
#include "case.h"

static term none(void) { return plain(ow_value_none()); }
static term floats(ow_ints shape, const char *elements) {
    return tensor(OW_FLOAT32, shape, elements);
}

void training_cases(void) {
    /* A constant channel normalises to its bias, however large it is. */
    check_case((known_case){
        .op = "_native_batch_norm_legit.no_stats",
        .arguments = {floats(OW_INTS(3, 1, 7), "7299999744"), floats(OW_INTS(1), "3"),
                      floats(OW_INTS(1), "0.5"), plain(ow_value_bool(true)), real(0.1),
                      real(0x1p-16)},
        .results = {floats(OW_INTS(3, 1, 7), "0.5"), floats(OW_INTS(1), "7299999744"),
                    floats(OW_INTS(1), "256")},
        .source = "https://github.com/pytorch/pytorch/issues/5410",
    });
    /* Squares beyond float32 must not turn a group into zeros. */
    check_case((known_case){
        .op = "native_group_norm",
        .arguments = {floats(OW_INTS(1, 2, 2), "0x1p100 -0x1p100"), none(), none(), integer(1),
                      integer(2), integer(2), integer(1), real(1e-5)},
        .results = {floats(OW_INTS(1, 2, 2), "1 -1"), floats(OW_INTS(1, 1), "0"),
                    floats(OW_INTS(1, 1), "0x1p-100")},
        .source = "https://github.com/pytorch/pytorch/pull/178123",
    });
    /* In any other order, the 1 would survive. */
    check_case((known_case){
        .op = "embedding_dense_backward",
        .arguments = {floats(OW_INTS(3, 1), "1 0x1p30 -0x1p30"), tensor(OW_INT64, OW_INTS(3), "1"),
                      integer(2), integer(-1), plain(ow_value_bool(false))},
        .results = {floats(OW_INTS(2, 1), "0")},
    });
}
