#include "case.h"

void fft_cases(void) {
    /* An inverse real transform of length one is its only coefficient. */
    check_case((known_case){
        .op = "_fft_c2r",
        .arguments = {tensor(OW_COMPLEX64, OW_INTS(2, 1), "5 -3"), ints(OW_INTS(1)), integer(2),
                      integer(1)},
        .results = {tensor(OW_FLOAT32, OW_INTS(2, 1), "5 -3")},
        .source = "https://github.com/numpy/numpy/pull/25668",
    });
    /* A huge row leaves its neighbour's digits alone. */
    check_case((known_case){
        .op = "_fft_r2c",
        .arguments = {tensor(OW_FLOAT32, OW_INTS(2, 2), "0x1p100 0x1p99 3 1"), ints(OW_INTS(1)),
                      integer(0), plain(ow_value_bool(true))},
        .results = {tensor(OW_COMPLEX64, OW_INTS(2, 2), "0x3p99 0x1p99 4 2")},
    });
}
