#include "kernels/ops/reduce/reducers/variance.h"
#include "kernels/lib/simd/sums.h"
#include "kernels/ops/reduce/backend.h"
#include "kernels/ops/reduce/cpu/instantiate.h"

#ifndef OWK_COMPUTES_INTEGER
OWK_DEFINE_REDUCER(owk_variance, owk_wide);
OWK_DEFINE_LOOPS(owk_variance, OWK_WIDE);

#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 8

enum { GROUP = 4 * VEC_DOUBLES };

OWK_INLINE vec_f64 deviations_at(const char *row, int64_t at, double mean) {
    return vec_load_doubles(row + at * 8, OW_FLOAT64) - mean;
}

/* Of a row of whole vectors, with no scaling. */
OWK_INLINE owk_variance_state unscaled_state(const char *row, int64_t length, double mean) {
    vec_f64 deviations = {0};
    vec_compensated squares = {{0}, {0}};
    int64_t at = 0;
    for (; at + GROUP <= length; at += GROUP) {
        vec_f64 d[4];
#pragma GCC unroll 4
        for (int64_t i = 0; i < 4; i++)
            d[i] = deviations_at(row, at + i * VEC_DOUBLES, mean);
        owk_prefetch_ahead(row + at * 8, OWK_BYTES_AHEAD, (int64_t)GROUP * 8);
        deviations += (d[0] + d[1]) + (d[2] + d[3]);
        squares = vec_compensated_add(squares, vec_multiply_add_f64(d[0], d[0], d[1] * d[1]) +
                                                   vec_multiply_add_f64(d[2], d[2], d[3] * d[3]));
    }
    for (; at < length; at += VEC_DOUBLES) {
        const vec_f64 d = deviations_at(row, at, mean);
        deviations += d;
        squares = vec_compensated_add(squares, d * d);
    }
    squares = vec_compensated_sum_lanes(squares);
    return (owk_variance_state){mean, vec_sum_lanes(deviations)[0], squares.high[0], squares.low[0],
                                1};
}

/* Scaling is most of the work, and few rows need it. The reducer's own loop takes those, and tails.
 */
OWK_FLATTEN void along(const owk_batch *batch, const owk_rows *rows, int64_t first,
                       int64_t length) {
    const int64_t whole = length & -VEC_DOUBLES;
    for (int64_t lane = first; lane < first + rows->count; lane++) {
        owk_rows row = {rows->data + (lane - first) * rows->stride, OW_FLOAT64, .count = 1};
        owk_variance_view state;
        owk_load_state(&owk_variance_reducer, &state.any, batch->states, owk_variance_lanes, lane);
        const owk_variance_state found = unscaled_state(row.data, whole, state.own.mean);
        const int64_t done = found.squares > 0x1p-700 && found.squares < 0x1p800 ? whole : 0;
        if (done > 0) {
            state.own = owk_variance_combine(state.own, found);
            owk_store_state(&owk_variance_reducer, batch->states, owk_variance_lanes, lane,
                            &state.any);
        }
        row.data += done * 8;
        if (done < length)
            owk_variance_along(batch, &row, lane, length - done);
    }
}

#endif

ow_status owk_reduce_variance(owk_call *call, const owk_reduction *reduction) {
    owk_reduce_loops loops = owk_variance_loops;
#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 8
    loops.reduce_along = along;
#endif
    return owk_walk_reduction(call, reduction, &loops, NULL);
}
#endif
