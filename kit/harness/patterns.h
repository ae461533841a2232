/* Data for samples. A true bool is any byte but 0. */
#pragma once

#include "kit/harness/array.h"

typedef enum pattern {
    /* These hold no NaN. */
    NUMBERS,  /* from the whole range */
    MODERATE, /* as measurements are: floats of a few units at most, and integers below 100 */
    ASCENDING,
    DESCENDING,
    CONSTANT,
    FEW_VALUES,
    NARROW,   /* some hundreds of neighbours */
    CLUSTERS, /* round a few values, at distances of every scale */
    PERIODIC,
    NEAR_ZERO, /* mostly zeros, of both signs */
    EXTREMES,  /* the ends of the range, infinities, zeros and subnormals */
    /* In floats, these hold NaNs of both signs and any payload. */
    ANY_BITS,
    SPECIAL, /* extremes, and NaNs */
    RARE_NANS,
    MOSTLY_NANS,
    PATTERN_COUNT,
} pattern;

/* Contiguous. */
array *patterned(ow_dtype dtype, ow_ints shape, pattern what);

/* In any pattern and any layout. */
array *any_array(ow_dtype dtype, ow_ints shape);

/* Of `least_ndim` to `most_ndim` dimensions, each from 1 to `longest`, or now and then 0. */
ow_ints any_shape(int least_ndim, int most_ndim, int64_t longest);

/* One that broadcasts to `shape`. */
ow_ints any_shape_within(ow_ints shape);

/* An opt-in dtype is drawn only in its own cells. */
ow_dtype any_dtype(void);

/* Of any kind, and often at an end of the dtype's range or just past it. */
ow_scalar any_scalar(ow_dtype dtype);
