#include "case.h"

static void reductions(void) {
    /* The first true is the greatest. */
    check_case((known_case){
        .op = "argmax",
        .arguments = {tensor(OW_BOOL, OW_INTS(4), "0 0 1 1")},
        .results = {tensor(OW_INT64, OW_INTS(), "2")},
        .source = "https://github.com/pytorch/pytorch/issues/35529",
    });
    /* Both the count and the sum are beyond float16. */
    check_case((known_case){
        .op = "mean",
        .arguments = {tensor(OW_FLOAT16, OW_INTS(70000), "3")},
        .results = {tensor(OW_FLOAT16, OW_INTS(), "3")},
        .source = "https://github.com/pytorch/pytorch/issues/91597",
    });
    /* Counting in bfloat16 would stall at 256 of the 2048. */
    check_case((known_case){
        .op = "_softmax",
        .arguments = {tensor(OW_BFLOAT16, OW_INTS(2048), "1"), integer(0),
                      plain(ow_value_bool(false))},
        .results = {tensor(OW_BFLOAT16, OW_INTS(2048), "0.00048828125")},
        .source = "https://github.com/pytorch/executorch/pull/20090",
    });
    /* Counting in float16 would stall at 2048. */
    check_case((known_case){
        .op = "sum.dim_IntList",
        .arguments = {tensor(OW_FLOAT16, OW_INTS(3000, 2), "1"), ints(OW_INTS(0))},
        .results = {tensor(OW_FLOAT16, OW_INTS(2), "3000 3000")},
        .source = "https://github.com/pytorch/pytorch/issues/59489",
    });
}

static void pointwise(void) {
    /* The sum is taken modulo 2^32. */
    check_case((known_case){
        .op = "add.Tensor",
        .arguments = {tensor(OW_UINT32, OW_INTS(2), "4294967295 6"),
                      tensor(OW_UINT32, OW_INTS(2), "3 7")},
        .results = {tensor(OW_UINT32, OW_INTS(2), "2 13")},
        .source = "https://github.com/pytorch/pytorch/pull/176356",
    });
    /* No uint8 is below -5, so nothing moves. */
    check_case((known_case){
        .op = "clamp",
        .arguments = {tensor(OW_UINT8, OW_INTS(3), "0 9 200"), integer(-5), plain(ow_value_none())},
        .results = {tensor(OW_UINT8, OW_INTS(3), "0 9 200")},
        .source = "https://github.com/pytorch/pytorch/issues/107702",
    });
    /* Every uint8 is below 300. */
    check_case((known_case){
        .op = "lt.Scalar",
        .arguments = {tensor(OW_UINT8, OW_INTS(3), "0 100 255"), integer(300)},
        .results = {tensor(OW_BOOL, OW_INTS(3), "1 1 1")},
        .source = "https://github.com/pytorch/pytorch/issues/101653",
    });
    /* Only int64 holds both a uint32 and an int8. */
    check_case((known_case){
        .op = "mul.Tensor",
        .arguments = {tensor(OW_UINT32, OW_INTS(1), "4000000000"),
                      tensor(OW_INT8, OW_INTS(1), "-1")},
        .results = {tensor(OW_INT64, OW_INTS(1), "-4000000000")},
        .source = "https://github.com/jax-ml/jax/issues/4187",
    });
    /* The quotient 2^31 wraps, where the instruction would trap. */
    check_case((known_case){
        .op = "div.Tensor_mode",
        .arguments = {tensor(OW_INT32, OW_INTS(2), "-2147483648 9"),
                      tensor(OW_INT32, OW_INTS(2), "-1 -2"),
                      named("rounding_mode", string("trunc"))},
        .results = {tensor(OW_INT32, OW_INTS(2), "-2147483648 -4")},
        .source = "https://github.com/pytorch/pytorch/issues/138425",
    });
    /* So does 2^63, and the other quotient rounds down. */
    check_case((known_case){
        .op = "floor_divide",
        .arguments = {tensor(OW_INT64, OW_INTS(2), "-9223372036854775808 9"),
                      tensor(OW_INT64, OW_INTS(2), "-1 -2")},
        .results = {tensor(OW_INT64, OW_INTS(2), "-9223372036854775808 -5")},
        .source = "https://github.com/pytorch/pytorch/issues/127804",
    });
    /* There is no remainder on division by 0. */
    check_case((known_case){
        .op = "remainder.Tensor",
        .arguments = {tensor(OW_INT64, OW_INTS(2), "8 5"), tensor(OW_INT64, OW_INTS(2), "3 0")},
        .status = OW_ERROR_ZERO_DIVISION,
        .source = "https://github.com/pytorch/pytorch/issues/165650",
    });
}

void arithmetic_cases(void) {
    reductions();
    pointwise();
}
