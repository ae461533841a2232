#include "case.h"

static term truth(bool value) { return plain(ow_value_bool(value)); }

static void pools(void) {
    /* The divisor counts the padding, but not what hangs beyond it. */
    check_case((known_case){
        .op = "avg_pool2d",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 6), "3 6 9 12 15 18"),
                      ints(OW_INTS(1, 3)), ints(OW_INTS(1, 2)), ints(OW_INTS(0, 1)), truth(true),
                      truth(true)},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 4), "3 9 15 9")},
        .source = "https://github.com/microsoft/onnxruntime/issues/16203",
    });
    /* A given divisor holds even where padding is not counted. */
    check_case((known_case){
        .op = "avg_pool2d",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 4), "3 6 9 12"), ints(OW_INTS(1, 3)),
                      ints(OW_INTS(1, 1)), ints(OW_INTS(0, 1)),
                      named("count_include_pad", truth(false)),
                      named("divisor_override", integer(4))},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 4), "2.25 4.5 6.75 5.25")},
        .source = "https://github.com/pytorch/executorch/pull/18616",
    });
    /* A window of minus infinity names its first real element, never the padding. */
    check_case((known_case){
        .op = "max_pool2d_with_indices",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 3), "-inf"), ints(OW_INTS(2, 2)),
                      ints(OW_INTS(2, 2)), ints(OW_INTS(1, 1))},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 2), "-inf"),
                    tensor(OW_INT64, OW_INTS(1, 1, 2, 2), "0 1 3 4")},
        .source = "https://github.com/pytorch/pytorch/pull/23161",
    });
    /* Padding never wins, even against the least integer. */
    check_case((known_case){
        .op = "max_pool2d_with_indices",
        .arguments = {tensor(OW_INT8, OW_INTS(1, 1, 1, 4), "-128 -128 -7 -128"),
                      ints(OW_INTS(1, 2)), ints(OW_INTS(1, 2)), ints(OW_INTS(0, 1))},
        .results = {tensor(OW_INT8, OW_INTS(1, 1, 1, 3), "-128 -7 -128"),
                    tensor(OW_INT64, OW_INTS(1, 1, 1, 3), "0 2 3")},
        .source = "https://github.com/tinygrad/tinygrad/pull/7726",
    });
    /* The one window reads positions -1 and 1, of which neither is in the input. */
    check_case((known_case){
        .op = "max_pool2d_with_indices",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1), "5"), ints(OW_INTS(1, 2)), integer(1),
                      ints(OW_INTS(0, 1)), integer(2)},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1), "-inf"),
                    tensor(OW_INT64, OW_INTS(1, 1, 1), "-1")},
    });
    /* Windows start at a floor and end at a ceiling, so they overlap and differ in length. */
    check_case((known_case){
        .op = "_adaptive_avg_pool2d",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 5), "6 12 24 48 96"),
                      ints(OW_INTS(1, 3))},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 3), "9 28 72")},
        .source = "https://github.com/flagos-ai/FlagGems/issues/4915",
    });
}

static void grids(void) {
    /* A float16 grid is unnormalised in a wider type. */
    check_case((known_case){
        .op = "grid_sampler_2d",
        .arguments = {tensor(OW_FLOAT16, OW_INTS(1, 1, 1, 200), "0 1"),
                      tensor(OW_FLOAT16, OW_INTS(1, 1, 1, 2), "0.333251953125 0"), integer(0),
                      integer(0), truth(false)},
        .results = {tensor(OW_FLOAT16, OW_INTS(1, 1, 1, 1), "0.8251953125")},
        .source = "https://github.com/pytorch/pytorch/issues/96429",
    });
    /* Outside the image the result is zero, whatever the border holds. */
    check_case((known_case){
        .op = "grid_sampler_2d",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 3), "inf 4 nan"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1, 3, 2), "-3 0 0 0 3 0"), integer(1),
                      integer(0), truth(true)},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 1, 3), "0 4 0")},
        .source = "https://github.com/roboflow/rf-detr/pull/1432",
    });
}

void image_cases(void) {
    pools();
    grids();
}
