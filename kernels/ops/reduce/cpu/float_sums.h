/* Sums of float32 and bfloat16 that add a few elements in float32 before they widen. With
 * `skips_nans`, a constant, each NaN counts as zero. */
#pragma once

#include "kernels/ops/reduce/cpu/sum_vectors.h"

#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4

typedef void loop_across(const owk_batch *batch, const owk_rows *rows);
typedef void loop_on_groups(const owk_batch *batch, owk_rows rows, int64_t width);
typedef void loop_along(const owk_batch *batch, const owk_rows *rows, int64_t first,
                        int64_t length);

/* A vector of float32 or of bfloat16. */
OWK_INLINE vec_u8 terms_of(vec_u8 elements, ow_dtype dtype, const bool skips_nans) {
    if (!skips_nans)
        return elements;
    if (dtype == OW_FLOAT32)
        return vec_zero_where(vec_is_nan(elements, 4), elements, 4);
    const vec_u8 infinity = (vec_u8)((vec_u16){0} + (OWK_FLOAT_INFINITY_BITS >> 16));
    return vec_zero_where(vec_less(infinity, (vec_u8)((vec_u16)elements & INT16_MAX), 2), elements,
                          2);
}

/* Adds a group of vectors of bfloat16 in float32, and gives whether that was exact. It is if the
 * terms in each lane that are not zero lie within 2^13 of each other, and far enough from overflow.
 */
OWK_INLINE bool add_exactly(float *sums, const char *from, int64_t stride, const bool skips_nans) {
    vec_f32 halves[2] = {-(vec_f32){0}, -(vec_f32){0}};
    vec_u8 greatest = {0}, least = (vec_u8)((vec_u16){0} + INT16_MAX);
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) {
        const vec_u8 terms = terms_of(vec_load_bytes(from + i * stride), OW_BFLOAT16, skips_nans);
        const vec_u16 sizes = (vec_u16)terms & INT16_MAX;
        halves[0] += (vec_f32)vec_interleave_low((vec_u8){0}, terms, 2);
        halves[1] += (vec_f32)vec_interleave_high((vec_u8){0}, terms, 2);
        greatest = vec_max(greatest, (vec_u8)sizes, 2);
        least = vec_min(least, (vec_u8)(sizes + INT16_MAX), 2); /* which puts zero last */
    }
#pragma GCC unroll 8
    for (int64_t piece = 0; piece < VEC_BYTES / 8; piece++)
        memcpy(sums + 4 * piece, (const char *)&halves[piece % 2] + piece / 2 * 16, 16);
    const vec_u8 lowest =
        vec_min((vec_u8)((vec_u16)least & INT16_MAX), (vec_u8)((vec_u16){0} + (237 << 7)), 2);
    return !vec_any(vec_less((vec_u8)((vec_u16)lowest + (13 << 7)), greatest, 2));
}

/* Whole groups of rows of whole vectors. Widening every element would take twice as long. */
OWK_INLINE void add_bfloat16_groups(const owk_vector_reducer *in_doubles, const owk_batch *batch,
                                    owk_rows rows, int64_t width, const bool skips_nans) {
    const int64_t step = VEC_BYTES / 2;
    double *states = batch->states;
    for (int64_t first = 0; first < rows.count; first += GROUP)
        for (int64_t lane = 0; lane < width; lane += step) {
            _Alignas(64) float sums[VEC_BYTES / 2];
            const owk_rows group = {rows.data + first * rows.stride + lane * 2, OW_BFLOAT16,
                                    rows.stride, GROUP, 0};
            if (!add_exactly(sums, group.data, rows.stride, skips_nans)) {
                owk_reduce_columns(in_doubles, (char *)(states + lane), 0, group, OW_BFLOAT16, step,
                                   batch->options);
                continue;
            }
#pragma GCC unroll 4
            for (int64_t i = 0; i < step; i += VEC_DOUBLES)
                vec_store_doubles(states + lane + i, OW_FLOAT64,
                                  vec_load_doubles(states + lane + i, OW_FLOAT64) +
                                      vec_load_doubles(sums + i, OW_FLOAT32));
        }
}

/* The two loops are functions of their own, so that the stack holds the vectors of only one. */
OWK_INLINE void across_in_groups(loop_on_groups *add_groups, loop_across *across_in_doubles,
                                 const owk_batch *batch, const owk_rows *rows) {
    const int64_t width = batch->width & -(VEC_BYTES / 2), count = rows->count & -GROUP;
    if (rows->dtype != OW_BFLOAT16 || width == 0) {
        across_in_doubles(batch, rows);
        return;
    }
    owk_batch rest = *batch;
    rest.states = (double *)batch->states + width;
    rest.width -= width;
    /* In bands, so that the last lanes find their rows in the cache. */
    for (int64_t first = 0; first < count; first += 4 * GROUP) {
        owk_rows band = {rows->data + first * rows->stride, OW_BFLOAT16, rows->stride,
                         owk_min(4 * GROUP, count - first), 0};
        add_groups(batch, band, width);
        band.data += width * 2;
        if (rest.width > 0)
            across_in_doubles(&rest, &band);
    }
    if (count < rows->count)
        across_in_doubles(batch, &(owk_rows){rows->data + count * rows->stride, OW_BFLOAT16,
                                             rows->stride, rows->count - count, 0});
}

/* Widening each element to double is slower than memory, so eights are first added in float32. */
enum { EIGHTS = 8 * VEC_FLOATS, LONG_STREAM = 8192 };

/* The elements of two vectors of float32, or of one of bfloat16, added in pairs. */
OWK_INLINE vec_f32 pair_at(const char *row, ow_dtype dtype, int64_t at, const bool skips_nans) {
    const char *from = row + at * owk_size_of(dtype);
    const vec_u8 first = terms_of(vec_load_bytes(from), dtype, skips_nans);
    if (dtype == OW_FLOAT32)
        return (vec_f32)first +
               (vec_f32)terms_of(vec_load_bytes(from + VEC_BYTES), dtype, skips_nans);
    return (vec_f32)((vec_u32)first << 16) + (vec_f32)((vec_u32)first & 0xffff0000);
}

OWK_INLINE vec_f32 fours_at(const char *row, ow_dtype dtype, int64_t at, const bool skips_nans) {
    return pair_at(row, dtype, at, skips_nans) + pair_at(row, dtype, at + EIGHTS / 4, skips_nans);
}

OWK_INLINE vec_f32 vector_at(const char *row, ow_dtype dtype, int64_t at, const bool skips_nans) {
    const vec_f32 floats = vec_load_floats(row + at * owk_size_of(dtype), dtype);
    return (vec_f32)terms_of((vec_u8)floats, OW_FLOAT32, skips_nans);
}

/* Fewer than EIGHTS, at the end of a row of at least one vector. No element goes through more than
 * three additions. */
OWK_INLINE vec_f32 rest_at(const char *row, ow_dtype dtype, int64_t length, const bool skips_nans) {
    const int64_t vector = VEC_FLOATS;
    const vec_u8 last = (vec_u8)vector_at(row, dtype, length - vector, skips_nans);
    vec_f32 sum =
        (vec_f32)vec_zero_where(vec_first_lanes(vector - (length & (vector - 1)), 4), last, 4);
    if (length & vector)
        sum += vector_at(row, dtype, length & -2 * vector, skips_nans);
    if (length & 2 * vector)
        sum += pair_at(row, dtype, length & -4 * vector, skips_nans);
    if (length & 4 * vector)
        sum += fours_at(row, dtype, length & -8 * vector, skips_nans);
    return sum;
}

/* Long rows take turns, since the processor fetches several streams faster than one. */
OWK_INLINE void sum_rows(const char *data, int64_t stride, const int count, ow_dtype dtype,
                         int64_t length, double *sums, const bool skips_nans) {
    vec_f64 accumulators[OWK_ROWS_AT_ONCE] = {{0}};
    for (int64_t at = 0; at + EIGHTS <= length; at += EIGHTS)
#pragma GCC unroll 4
        for (int row = 0; row < count; row++) {
            if (count == 1)
                owk_prefetch_ahead(data + at * owk_size_of(dtype), OWK_BYTES_AHEAD,
                                   EIGHTS * owk_size_of(dtype));
            accumulators[row] += vec_add_halves_as_f64(
                fours_at(data + row * stride, dtype, at, skips_nans) +
                fours_at(data + row * stride, dtype, at + EIGHTS / 2, skips_nans));
        }
#pragma GCC unroll 4
    for (int row = 0; row < count; row++)
        sums[row] = vec_sum_lanes(
            accumulators[row] +
            vec_add_halves_as_f64(rest_at(data + row * stride, dtype, length, skips_nans)))[0];
}

OWK_INLINE void sum_some_rows(owk_rows rows, ow_dtype dtype, int64_t length, double *sums,
                              const bool skips_nans) {
    if (rows.count == OWK_ROWS_AT_ONCE && length * owk_size_of(dtype) >= LONG_STREAM)
        sum_rows(rows.data, rows.stride, OWK_ROWS_AT_ONCE, dtype, length, sums, skips_nans);
    else
        for (int64_t row = 0; row < rows.count; row++)
            sum_rows(rows.data + row * rows.stride, 0, 1, dtype, length, sums + row, skips_nans);
}

/* An eight may overflow, so a row whose sum is not finite is done again in double. */
OWK_INLINE void along_in_eights(loop_along *along_in_doubles, const owk_batch *batch,
                                const owk_rows *rows, int64_t first, int64_t length,
                                const bool skips_nans) {
    double *accumulators = batch->states;
    if (length < VEC_FLOATS) {
        along_in_doubles(batch, rows, first, length);
        return;
    }
    for (int64_t done = 0; done < rows->count; done += OWK_ROWS_AT_ONCE) {
        owk_rows some = *rows;
        some.data += done * rows->stride;
        some.count = owk_min(OWK_ROWS_AT_ONCE, rows->count - done);
        double sums[OWK_ROWS_AT_ONCE];
        if (some.dtype == OW_BFLOAT16)
            sum_some_rows(some, OW_BFLOAT16, length, sums, skips_nans);
        else
            sum_some_rows(some, OW_FLOAT32, length, sums, skips_nans);
        for (int64_t i = 0; i < some.count; i++) {
            const owk_rows row = {some.data + i * some.stride, some.dtype, .count = 1};
            if (isfinite(sums[i]))
                accumulators[first + done + i] += sums[i];
            else
                along_in_doubles(batch, &row, first + done + i, length);
        }
    }
}

#endif
