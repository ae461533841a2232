#include "case.h"

static void padding(void) {
    /* True is a fill like any other. */
    check_case((known_case){
        .op = "pad",
        .arguments = {tensor(OW_BOOL, OW_INTS(3), "0 1 0"), ints(OW_INTS(2, 1)), string("constant"),
                      plain(ow_value_bool(true))},
        .results = {tensor(OW_BOOL, OW_INTS(6), "1 1 0 1 0 1")},
        .source = "https://github.com/pytorch/pytorch/issues/108226",
    });
    /* 2^60 + 3 would come out of a double as 2^60. */
    check_case((known_case){
        .op = "pad",
        .arguments = {tensor(OW_INT64, OW_INTS(1), "7"), ints(OW_INTS(1, 0)), string("constant"),
                      integer(1152921504606846979)},
        .results = {tensor(OW_INT64, OW_INTS(2), "1152921504606846979 7")},
        .source = "https://github.com/pytorch/pytorch/issues/170798",
    });
    /* Two elements are cut from the front while one is added behind. */
    check_case((known_case){
        .op = "constant_pad_nd",
        .arguments = {tensor(OW_FLOAT16, OW_INTS(4), "1 2 3 4"), ints(OW_INTS(-2, 1)), integer(9)},
        .results = {tensor(OW_FLOAT16, OW_INTS(3), "3 4 9")},
        .source = "https://github.com/pytorch/executorch/pull/18018",
    });
    /* The mirror still sees the elements that the crop removes. */
    check_case((known_case){
        .op = "pad",
        .arguments = {tensor(OW_INT32, OW_INTS(1, 4), "10 20 30 40"), ints(OW_INTS(-3, 2)),
                      string("reflect")},
        .results = {tensor(OW_INT32, OW_INTS(1, 3), "40 30 20")},
        .source = "https://github.com/microsoft/onnxruntime/issues/11828",
    });
    /* Only the two elements that survive the crop go round. */
    check_case((known_case){
        .op = "pad",
        .arguments = {tensor(OW_INT32, OW_INTS(1, 5), "10 20 30 40 50"), ints(OW_INTS(3, -3)),
                      string("circular")},
        .results = {tensor(OW_INT32, OW_INTS(1, 5), "20 10 20 10 20")},
        .source = "https://github.com/pytorch/pytorch/pull/176277",
    });
    /* The mirror turns back at each end, as often as it must. */
    check_case((known_case){
        .op = "pad",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 3), "1 2 3"), ints(OW_INTS(0, 5)),
                      string("reflect")},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 8), "1 2 3 2 1 2 3 2")},
        .source = "https://github.com/pytorch/pytorch/issues/61149",
    });
    /* Two dimensions of two may be padded, and in bool. */
    check_case((known_case){
        .op = "pad",
        .arguments = {tensor(OW_BOOL, OW_INTS(2, 2), "1 0 0 1"), ints(OW_INTS(1, 0, 0, 1)),
                      string("replicate")},
        .results = {tensor(OW_BOOL, OW_INTS(3, 3), "1 1 0 0 0 1 0 0 1")},
        .source = "https://github.com/pytorch/pytorch/issues/74310",
    });
}

static void views_and_copies(void) {
    /* No stride walks a transposed matrix row by row. */
    check_case((known_case){
        .op = "view",
        .arguments = {transposed(OW_BOOL, OW_INTS(3, 2), "1 1 0 1 0 0"), ints(OW_INTS(6))},
        .status = OW_ERROR_SHAPE,
        .source = "https://www.marioraach.de/en/blog/pytorch-transpose-view",
    });
    /* With a 0 beside it, the -1 could stand for anything. */
    check_case((known_case){
        .op = "view",
        .arguments = {tensor(OW_FLOAT16, OW_INTS(0, 3), ""), ints(OW_INTS(-1, 0))},
        .status = OW_ERROR_SHAPE,
        .source = "https://github.com/pytorch/xla/pull/1131",
    });
    /* The shape is already right, so the strides stay transposed. */
    check_case((known_case){
        .op = "resize_as_",
        .arguments = {transposed(OW_FLOAT16, OW_INTS(3, 2), "1 4 2 5 3 6"),
                      tensor(OW_FLOAT16, OW_INTS(3, 2), "0")},
        .results = {tensor(OW_FLOAT16, OW_INTS(3, 2), "1 4 2 5 3 6")},
        .source = "https://github.com/pytorch/pytorch/pull/27979",
    });
    /* Moving elements asks nothing of their dtype. */
    check_case((known_case){
        .op = "flip",
        .arguments = {tensor(OW_UINT16, OW_INTS(3), "1 40000 65535"), ints(OW_INTS(0))},
        .results = {tensor(OW_UINT16, OW_INTS(3), "65535 40000 1")},
        .source = "https://github.com/pytorch/pytorch/issues/137770",
    });
    /* A million is more than float16 holds. */
    check_case((known_case){
        .op = "masked_fill.Scalar",
        .arguments = {tensor(OW_FLOAT16, OW_INTS(2), "1 2"), tensor(OW_BOOL, OW_INTS(2), "1 0"),
                      real(-1000000.0)},
        .status = OW_ERROR_OVERFLOW,
        .source = "https://github.com/NVIDIA/apex/issues/1052",
    });
    /* NaN becomes 0, and a fraction is cut toward 0. */
    check_case((known_case){
        .op = "_to_copy",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(2), "nan -2.75"),
                      named("dtype", plain(ow_value_dtype(OW_INT32)))},
        .results = {tensor(OW_INT32, OW_INTS(2), "0 -2")},
        .source = "https://github.com/pytorch/pytorch/issues/140347",
    });
    /* Past 448 it stays at 448, and 440 rounds up to it. */
    check_case((known_case){
        .op = "_to_copy",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(3), "600 -9000 440"),
                      named("dtype", plain(ow_value_dtype(OW_FLOAT8_E4M3FN)))},
        .results = {tensor(OW_FLOAT8_E4M3FN, OW_INTS(3), "448 -448 448")},
        .source = "https://github.com/jax-ml/ml_dtypes/issues/400",
    });
}

void moving_cases(void) {
    padding();
    views_and_copies();
}
