#include "sliding_median_reference.h"

void sliding_median_samples(ow_dtype dtype) {
    try_sliding_median(ow_array_new(dtype, OW_INTS(6), OW_FLOATS(1, 9, 2, 2, 8, 3)), 3, -1);

    /* Some of these are bad calls: 0-d, or with a dimension or a window out of range. */
    for (int i = 0; i < ow_check_rounds(100); i++)
        try_sliding_median(ow_array_random(dtype, ow_random_shape(0, 3, 12)),
                           ow_random_between(0, 6), ow_random_between(-2, 1));

    /* Deep heaps, and rows of several pieces. */
    for (int i = 0; i < ow_check_rounds(12); i++)
        try_sliding_median(ow_array_random(dtype, OW_INTS(200)), ow_random_between(7, 200), 0);
    for (int i = 0; i < ow_check_rounds(2); i++)
        try_sliding_median(ow_array_random(dtype, OW_INTS(9000, 2)), ow_random_between(2, 5), 0);
}
