/* The reducers as types. A kernel hands each a run of values at a time, in no order of position. */
#pragma once

#include "kernels/lib/cuda/device.cuh"
#include "kernels/ops/reduce/reducers/any_all.h"
#include "kernels/ops/reduce/reducers/argmax.h"
#include "kernels/ops/reduce/reducers/min_max.h"
#include "kernels/ops/reduce/reducers/nan_sum.h"
#include "kernels/ops/reduce/reducers/product.h"
#include "kernels/ops/reduce/reducers/sum.h"
#include "kernels/ops/reduce/reducers/variance.h"

namespace {

#ifdef OWK_COMPUTES_INTEGER
constexpr bool ARITHMETIC_ROUNDS = false;
#else
constexpr bool ARITHMETIC_ROUNDS = true;
#endif

/* One that `Rounds` gives other bits if it meets the values in another order. */
template <auto Identity, auto Reduce, auto Combine, auto Project, bool Rounds> struct reducer {
    using state = decltype(Identity(nullptr));
    using result = decltype(Project(state{}, owk_reduce_options{}));
    static constexpr bool ROUNDS = Rounds;

    static OWK_DEVICE state identity(const owk_wide *mean) { return Identity(mean); }

    static OWK_DEVICE state reduce(state so_far, owk_value value, int64_t position,
                                   owk_reduce_options options) {
        return Reduce(so_far, value, position, options);
    }

    static OWK_DEVICE state combine(state a, state b) { return Combine(a, b); }

    static OWK_DEVICE result project(state whole, owk_reduce_options options) {
        return Project(whole, options);
    }
};

template <class Reducer> constexpr bool GIVES_INDEX = false;

/* The first `count` values, at least one, are those at first, first + step and so on. A reducer
 * with a better way, or one that needs its positions in order, overloads this. */
template <class Reducer, int Run>
OWK_DEVICE typename Reducer::state reduce_run(Reducer, typename Reducer::state so_far,
                                              const owk_value (&values)[Run], int count,
                                              int64_t first, int step, owk_reduce_options options) {
#pragma unroll
    for (int i = 0; i < Run; i++)
        if (i < count)
            so_far = Reducer::reduce(so_far, values[i], first + i * step, options);
    return so_far;
}

using sum =
    reducer<owk_sum_identity, owk_sum_reduce, owk_sum_combine, owk_sum_project, ARITHMETIC_ROUNDS>;

using any_all = reducer<owk_any_all_identity, owk_any_all_reduce, owk_any_all_combine,
                        owk_any_all_project, false>;

using product = reducer<owk_product_identity, owk_product_reduce, owk_product_combine,
                        owk_product_project, ARITHMETIC_ROUNDS>;

#ifndef OWK_COMPUTES_INTEGER

using nan_sum = reducer<owk_nan_sum_identity, owk_nan_sum_reduce, owk_nan_sum_combine,
                        owk_nan_sum_project, true>;

using variance = reducer<owk_variance_identity, owk_variance_reduce, owk_variance_combine,
                         owk_variance_project, true>;

/* A mantissa has the range for four more factors before it must be normalised. */
template <int Run>
OWK_DEVICE owk_scaled reduce_run(product, owk_scaled so_far, const owk_value (&values)[Run],
                                 int count, int64_t /* first */, int /* step */,
                                 owk_reduce_options /* options */) {
#pragma unroll
    for (int i = 0; i < Run; i++) {
        if (i < count)
            so_far = owk_scaled_times(so_far, owk_scaled_of(values[i]));
        if (i % 4 == 3 || i == Run - 1)
            so_far = owk_scaled_normalize(so_far);
    }
    return so_far;
}

#endif
#ifndef OWK_COMPUTES_COMPLEX

using min_max = reducer<owk_min_max_identity, owk_min_max_reduce, owk_min_max_combine,
                        owk_min_max_project, false>;

using argmax =
    reducer<owk_argmax_identity, owk_argmax_reduce, owk_argmax_combine, owk_argmax_project, false>;

template <> constexpr bool GIVES_INDEX<argmax> = true;

/* Only the best of the run meets the state, whose key and position have 64 bits each. */
template <int Run>
OWK_DEVICE owk_argmax_state reduce_run(argmax, owk_argmax_state so_far,
                                       const owk_value (&values)[Run], int count, int64_t first,
                                       int step, owk_reduce_options options) {
    owk_order_key best = ~OWK_MAX_ORDER_KEY;
    int best_item = 0;
#pragma unroll
    for (int i = 0; i < Run; i++) {
        const owk_order_key key = owk_order_key_of(values[i] + 0, options.invert_mask);
        if (i < count && key > best) {
            best = key;
            best_item = i;
        }
    }
    return argmax::combine(so_far, {best, first + best_item * step});
}

#endif

} // namespace
