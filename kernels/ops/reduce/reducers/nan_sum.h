/* The sum or the mean of the elements that are not NaN. The CPU has its own way, over sum.h. */
#pragma once

#include "kernels/lib/math/values.h"
#include "kernels/ops/reduce/reducer.h"

#ifndef OWK_COMPUTES_INTEGER

typedef struct owk_nan_sum_state {
    owk_accumulator sum;
    int64_t nans;
} owk_nan_sum_state;

OWK_INLINE owk_nan_sum_state owk_nan_sum_identity(OWK_UNUSED const owk_wide *mean) {
    const owk_nan_sum_state nothing = {owk_accumulator_zero(), 0};
    return nothing;
}

OWK_INLINE owk_nan_sum_state owk_nan_sum_reduce(owk_nan_sum_state state, owk_value value,
                                                OWK_UNUSED int64_t position,
                                                OWK_UNUSED owk_reduce_options options) {
    const bool is_nan = owk_is_nan(value);
    state.sum = owk_accumulator_add(state.sum, is_nan ? owk_value_of(0) : value);
    state.nans += is_nan;
    return state;
}

OWK_INLINE owk_nan_sum_state owk_nan_sum_combine(owk_nan_sum_state a, owk_nan_sum_state b) {
    a.sum = owk_accumulator_combine(a.sum, b.sum);
    a.nans += b.nans;
    return a;
}

OWK_INLINE owk_wide owk_nan_sum_project(owk_nan_sum_state state, owk_reduce_options options) {
    if (options.averages)
        return owk_accumulator_divide(state.sum, options.length - (double)state.nans);
    return owk_accumulator_sum(state.sum);
}

#endif
