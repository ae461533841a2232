#pragma once

#include "kernels/ops/reduce/cpu/instantiate.h"
#include "kernels/ops/reduce/reducers/sum.h"

OWK_DEFINE_REDUCER(owk_sum, owk_wide);

/* Loops that add every element in double, or as an integer. */
#define owk_exact_sum_loops OWK_INSTANCE(owk_exact_sum_loops)
owk_reduce_loops owk_exact_sum_loops(void);

/* The same, but floats may first be added in eights, and a divisor is not looked at. */
#define owk_quick_sum_loops OWK_INSTANCE(owk_quick_sum_loops)
owk_reduce_loops owk_quick_sum_loops(void);

OWK_INLINE owk_accumulator owk_load_sum(const void *states, int64_t lane) {
    owk_sum_view sum;
    owk_load_state(&owk_sum_reducer, &sum.any, states, owk_sum_lanes, lane);
    return sum.own;
}

OWK_INLINE void owk_store_sum(void *states, int64_t lane, owk_accumulator sum) {
    const owk_sum_view view = {.own = sum};
    owk_store_state(&owk_sum_reducer, states, owk_sum_lanes, lane, &view.any);
}

OWK_INLINE bool owk_are_finite(const double *values, int64_t count) {
    int64_t any_not = 0;
    for (int64_t i = 0; i < count; i++)
        any_not |= !(fabs(values[i]) <= DBL_MAX);
    return !any_not;
}

/* To and from a compensated sum that is not scaled, which has two doubles for each part. */
#if defined(OWK_COMPUTES_COMPLEX)
OWK_INLINE void owk_unscale_sum(owk_accumulator sum, double *high, double *low) {
    owk_real_accumulator_unscale(sum.real, high, low);
    owk_real_accumulator_unscale(sum.imaginary, high + 1, low + 1);
}

OWK_INLINE owk_accumulator owk_sum_of_parts(const double *high, const double *low) {
    return owk_accumulator_of(owk_real_accumulator_of(high[0], low[0]),
                              owk_real_accumulator_of(high[1], low[1]));
}
#elif defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 8
OWK_INLINE void owk_unscale_sum(owk_accumulator sum, double *high, double *low) {
    owk_real_accumulator_unscale(sum, high, low);
}

OWK_INLINE owk_accumulator owk_sum_of_parts(const double *high, const double *low) {
    return owk_real_accumulator_of(*high, *low);
}
#endif
