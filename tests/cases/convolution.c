#include "case.h"

void convolution_cases(void) {
    /* Each axis keeps its own dilation, padding and kernel size. */
    check_case((known_case){
        .op = "convolution",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 3, 4), "-4 3 -1 6 2 -2 5 1 -3 4 0 -4"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1, 2, 3), "1 2 -3 5 7 -1"),
                      plain(ow_value_none()), ints(OW_INTS(1, 1)), ints(OW_INTS(1, 3)),
                      ints(OW_INTS(2, 3)), plain(ow_value_bool(false)), ints(OW_INTS(0, 0)),
                      integer(1)},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 3, 4),
                           "13 -14 35 17 -43 34 -2 -35 1 -4 10 4")},
        .source = "https://github.com/tinygrad/tinygrad/pull/17805",
    });
    /* Stride and dilation together set the length of a transposed convolution. */
    check_case((known_case){
        .op = "convolution",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(1, 1, 3), "1 2 3"),
                      tensor(OW_FLOAT32, OW_INTS(1, 1, 3), "1 10 100"), plain(ow_value_none()),
                      ints(OW_INTS(2)), ints(OW_INTS(1)), ints(OW_INTS(3)),
                      plain(ow_value_bool(true)), ints(OW_INTS(0)), integer(1)},
        .results = {tensor(OW_FLOAT32, OW_INTS(1, 1, 9), "0 2 10 3 20 100 30 200 0")},
        .source = "https://github.com/microsoft/onnxruntime/issues/2518",
    });
}
