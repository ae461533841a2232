/* What the tests of pools and resampling share. */
#pragma once

#include "kit/harness/reference.h"

/* Weighted sums, one for each element of a result. */
typedef struct weighted_sums {
    array *result;
    number *sums;
    long double *magnitudes;
} weighted_sums;

weighted_sums new_weighted_sums(ow_dtype dtype, ow_ints shape);
void add_weighted(weighted_sums *to, int64_t at, number term, long double weight);

/* Rounds them, and allows so many roundings of the compute type in the greatest sum of magnitudes.
 * An integer is the nearest, with halves away from zero. */
result rounded_sums(const weighted_sums *sums, int roundings);

/* Asks for channels_last strides if `keeps` and `model` has them, and for contiguous ones if
 * `model` is contiguous. Whether other layouts count as channels_last is left to the conformance
 * tests. */
void expect_image_strides(result *expected, const array *model, bool keeps);

bool has_channels_last_strides(const array *a);

/* Moderate values, and now and then one that is not finite. Most are contiguous or channels_last.
 */
array *any_images(ow_dtype dtype, ow_ints shape);

/* [batch, channels, ...] with `rank` small sides, and channel counts on both sides of each switch.
 */
ow_ints any_image_shape(int rank);

/* That shape with its last `sides.size` sizes replaced. */
ow_ints with_sides(ow_ints shape, ow_ints sides);

/* Whether this cell gets the large samples: some of each kind are enough for the others. */
bool wants_large_images(ow_dtype dtype);
