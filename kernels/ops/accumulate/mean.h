/* The running sum of a scatter's mean, which neither overflows nor drifts with the count. */
#pragma once

#include "kernels/lib/math/accumulator.h"
#include "kernels/lib/math/values.h"

#ifdef OWK_COMPUTES_INTEGER

/* A 128-bit integer, in words that vectorise. */
typedef struct owk_mean_sum {
    uint64_t low;
    int64_t high;
} owk_mean_sum;

OWK_INLINE owk_mean_sum owk_mean_add(owk_mean_sum sum, owk_value item) {
    sum.low += (uint64_t)item;
    sum.high += (sum.low < (uint64_t)item) - owk_is_negative(item);
    return sum;
}

OWK_INLINE owk_mean_sum owk_mean_start(owk_value first) {
    const owk_mean_sum zero = {0, 0};
    return owk_mean_add(zero, first);
}

/* Rounded down. */
OWK_INLINE owk_value owk_mean_of(owk_mean_sum sum, int64_t count, ow_dtype dtype) {
    __extension__ typedef __int128 int128;
    const int128 whole = sum.high * ((int128)1 << 64) + sum.low;
    (void)dtype;
    return (owk_value)(whole < 0 ? ~(~whole / count) : whole / count);
}

#else

typedef owk_accumulator owk_mean_sum;

OWK_INLINE owk_mean_sum owk_mean_start(owk_value first) { return owk_accumulator_start(first); }

OWK_INLINE owk_mean_sum owk_mean_add(owk_mean_sum sum, owk_value item) {
    return owk_accumulator_add(sum, item);
}

/* For a `dtype` narrower than float32 it rounds to odd at 14 bits, so that storing it rounds once.
 */
OWK_INLINE owk_value owk_mean_of(owk_mean_sum sum, int64_t count, ow_dtype dtype) {
    const owk_wide mean = owk_accumulator_divide(sum, (double)count);
#if OWK_WIDTH == 4
    const uint64_t dropped = dtype == OW_FLOAT32 ? 0 : (UINT64_C(1) << 39) - 1;
    const uint64_t bits = owk_double_bits(mean);
    return (float)owk_bits_double((bits | ((bits & dropped) + dropped)) & ~dropped);
#else
    (void)dtype;
    return mean;
#endif
}

#endif
