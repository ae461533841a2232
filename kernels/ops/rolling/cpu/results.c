/* The usual dtypes have vector loops, which run on into the batch's padding. The others, and a
 * batch with an infinity between its neighbours, go one by one. */
#include "kernels/ops/rolling/cpu/results.h"

#include "kernels/lib/simd/floats.h"

enum { HAS_VECTOR_LOOPS = VEC_HAS_FMA && !OWK_IS_SMALL };

OWK_INLINE int64_t whole_vectors(int64_t count) { return (count + KEY_LANES - 1) & -KEY_LANES; }

typedef float half_vec_f32 __attribute__((vector_size(VEC_BYTES / 2)));

OWK_INLINE vec_f64 doubles_select(vec_mask mask, vec_f64 yes, vec_f64 no) {
    return (vec_f64)vec_select(mask, (vec_u8)yes, (vec_u8)no, 8);
}

OWK_INLINE vec_mask doubles_less(vec_f64 a, vec_f64 b) {
    return vec_less_floats((vec_u8)a, (vec_u8)b, 8);
}
OWK_INLINE vec_f64 doubles_abs(vec_f64 a) { return (vec_f64)((vec_i64)a & INT64_MAX); }

/* What owk_from_floats gives, except in the lanes that it adds to `overflows`. */
OWK_INLINE vec_f64 blend_doubles(vec_f64 low, vec_f64 high, const double *weights, bool is_mean,
                                 vec_mask *overflows) {
    const vec_f64 zero = {0}, weight = (vec_f64)vec_load_bytes(weights), gap = high - low;
    const vec_f64 between = is_mean ? (low + high) / 2
                                    : doubles_select(doubles_less(weight, zero + 0.5),
                                                     low + gap * weight, high - gap * (1 - weight));
    const vec_mask is_between = doubles_less(zero, weight) & doubles_less(low, high);
    *overflows |=
        is_between & vec_mask_not(doubles_less(doubles_abs(between), zero + (double)INFINITY), 8);
    return doubles_select(vec_is_nan((vec_u8)weight, 8), weight,
                          doubles_select(is_between, between, low));
}

/* As owk_double_to_odd_float. */
OWK_INLINE half_vec_f32 round_to_odd(vec_f64 values) {
    typedef int32_t half_vec_i32 __attribute__((vector_size(VEC_BYTES / 2)));
    const half_vec_f32 nearest = __builtin_convertvector(values, half_vec_f32);
    const vec_f64 back = doubles_abs(__builtin_convertvector(nearest, vec_f64)),
                  exact = doubles_abs(values);
    const half_vec_i32 outward = __builtin_convertvector(
        (vec_i64)vec_mask_lanes(doubles_less(exact, back), 8), half_vec_i32);
    const half_vec_i32 inward = __builtin_convertvector(
        (vec_i64)vec_mask_lanes(doubles_less(back, exact), 8), half_vec_i32);
    return (half_vec_f32)(((half_vec_i32)nearest + outward) | ((outward | inward) & 1));
}

/* These two give false if something was infinite or overflowed. */
static bool blend_float64(const owk_window_batch *batch, int64_t count, bool is_mean) {
    const owk_window_batch own = *batch;
    vec_mask overflows = {0};
    for (int64_t i = 0; i < count; i += VEC_DOUBLES) {
        const vec_f64 low = (vec_f64)vec_load_bytes(own.lower + i),
                      high = (vec_f64)vec_load_bytes(own.upper + i);
        vec_store_bytes(own.results + 8 * i,
                        (vec_u8)blend_doubles(low, high, own.weights + i, is_mean, &overflows));
    }
    return !vec_any(overflows);
}

OWK_INLINE bool blend_floats(const owk_window_batch *batch, int64_t count, const ow_dtype dtype) {
    const owk_window_batch own = *batch;
    vec_mask overflows = {0};
    for (int64_t i = 0; i < count; i += VEC_FLOATS) {
        union {
            vec_f32 all;
            half_vec_f32 halves[2];
        } low = {vec_load_floats(own.lower + i, dtype)},
          high = {vec_load_floats(own.upper + i, dtype)}, results;
#pragma GCC unroll 2
        for (int64_t h = 0; h < 2; h++) {
            const vec_f64 values =
                blend_doubles(__builtin_convertvector(low.halves[h], vec_f64),
                              __builtin_convertvector(high.halves[h], vec_f64),
                              own.weights + i + h * VEC_DOUBLES, false, &overflows);
            results.halves[h] = dtype == OW_FLOAT32 ? __builtin_convertvector(values, half_vec_f32)
                                                    : round_to_odd(values);
        }
        vec_store_floats(own.results + i * OWK_WIDTH, dtype, results.all);
    }
    return !vec_any(overflows);
}

/* Whether doubles hold all the neighbours, and the gaps between them. */
static bool are_small_integers(const owk_window_batch *batch, int64_t count, bool is_signed) {
    const uint64_t offset = is_signed ? UINT64_C(1) << 52 : 0;
    uint64_t bits = 0;
    for (int64_t i = 0; OWK_WIDTH == 8 && i < count; i++)
        bits |= ((uint64_t)batch->lower[i] + offset) | ((uint64_t)batch->upper[i] + offset);
    return bits >> 53 == 0;
}

OWK_INLINE double as_double(owk_key bits, const bool is_signed) {
    return is_signed ? (double)bits : (double)(owk_unsigned_key)bits;
}

OWK_INLINE void blend_integers(const owk_window_batch *batch, int64_t count,
                               double *restrict results, const bool is_signed) {
    const owk_key *lower = batch->lower, *upper = batch->upper;
    const double *weights = batch->weights;
    for (int64_t i = 0; i < whole_vectors(count); i++) {
        const double low = as_double(lower[i], is_signed), high = as_double(upper[i], is_signed);
        results[i] = fma(fabs(high - low), weights[i], low);
    }
}

static bool blend_in_vectors(owk_arithmetic how, const owk_window_batch *batch, int64_t count) {
    const owk_kind kind = owk_kind_of(how.dtype);
    double *results = (double *)batch->results;
    if (OWK_WIDTH == 8 && how.dtype == OW_FLOAT64)
        return blend_float64(batch, count, how.formula == OWK_EXACT_MEAN);
    if (OWK_WIDTH == 4 && how.dtype == OW_FLOAT32)
        return blend_floats(batch, count, OW_FLOAT32);
    if (OWK_WIDTH == 2 && how.dtype == OW_FLOAT16)
        return blend_floats(batch, count, OW_FLOAT16);
    if (OWK_WIDTH == 2 && how.dtype == OW_BFLOAT16)
        return blend_floats(batch, count, OW_BFLOAT16);
    if (kind == OWK_KIND_FLOAT || !are_small_integers(batch, count, kind == OWK_KIND_SIGNED))
        return false;
    if (OWK_WIDTH == 8 || kind == OWK_KIND_SIGNED)
        blend_integers(batch, count, results, true);
    else
        blend_integers(batch, count, results, false);
    return true;
}

static void blend_one_by_one(const owk_window_plan *plan, const owk_window_batch *batch,
                             int64_t count) {
    const owk_arithmetic how = plan->rule.arithmetic;
    const int64_t size = plan->result_size;
#pragma GCC unroll 1
    for (int64_t i = 0; i < count; i++) {
        const uint64_t result =
            owk_window_result(how, (owk_unsigned_key)batch->lower[i],
                              (owk_unsigned_key)batch->upper[i], batch->weights[i]);
        /* The next result overwrites what this one does not use. */
        owk_store_bits(batch->results + i * size, 8, result);
    }
}

char *owk_finish_batch(const owk_window_plan *plan, const owk_window_batch *batch, int64_t count,
                       bool are_full) {
    if (are_full) {
        const double weight = plan->ranks[plan->rule.window].weight;
        if (weight == 0 && owk_has_nan_key(plan->format))
            return (char *)batch->lower;
        double *weights = batch->weights;
        for (int64_t i = 0; i < count; i += VEC_DOUBLES)
            vec_store_bytes(weights + i, (vec_u8)((vec_f64){0} + weight));
    }
    for (int64_t i = count; i < whole_vectors(count); i++)
        batch->weights[i] = 0;
    if (!HAS_VECTOR_LOOPS || !blend_in_vectors(plan->rule.arithmetic, batch, count))
        blend_one_by_one(plan, batch, count);
    return batch->results;
}
