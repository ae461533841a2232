/* The first and third stages on the CPU. A channel is either *rows* of `inner` adjacent elements,
 * which vectors run along, or if `inner` is 1 a *column*, and then each lane has a channel. The
 * formula and the dtype are always constants. */
#pragma once

#include "kernels/lib/math/cpu/stored_reals.h"
#include "kernels/lib/simd/cache.h"
#include "kernels/ops/channel_norm/stages.h"

enum {
    SPAN = 2 * VEC_DOUBLES, /* elements in a step of a sum, which so has two chains of additions */
    BAND_ROWS = 8,          /* of columns, which are added in registers */
    RUN_VECTORS = 8,
    FETCHED_TILE = 16384,
};

enum { PRESCALES, SHIFTS, SCALES, OFFSETS, DY_SCALES, COEFFICIENT_COUNT };

/* Some whole groups of one batch. Its arrays have `pitch` entries, the first `count` of them for
 * its channels. */
typedef struct tile {
    const owk_channel_norm *norm;
    int64_t batch, first, count, pitch;
    int64_t origin; /* of its first element */
    double *prescales, *means, *rstds;
    double *sums;            /* for each chunk, the plain ones and then the products */
    owk_value *coefficients; /* an array for each */
} tile;

/* Positions along each channel, which count through `outer` and `inner`. */
typedef struct chunk {
    int64_t begin, end;
    double *sums;
} chunk;

OWK_INLINE bool is_in_columns(const owk_channel_norm *norm) {
    return norm->inner == 1 && norm->formula != OWK_LAYER_NORM_GRADIENT;
}

/* A small tile of adjacent rows is read, and then written, in bursts too short for the processor to
 * overlap. So its sums fetch its results' memory, and its results fetch the next tile. */
OWK_INLINE bool fetches_ahead(const tile *t) {
    return t->norm->outer == 1 && t->count * t->norm->inner <= FETCHED_TILE && t->norm->result;
}

OWK_INLINE vec_f64 load_doubles(const double *from) { return (vec_f64)vec_load_bytes(from); }

OWK_INLINE void add_to_doubles(double *to, vec_f64 terms) {
    vec_store_bytes(to, (vec_u8)(load_doubles(to) + terms));
}

typedef struct span_sums {
    vec_f64 plain[2], product[2];
} span_sums;

typedef struct span_frame {
    vec_f64 prescale[2], mean[2];
} span_frame;

/* What the loops read. `weights` begin where the row does. */
typedef struct sources {
    const char *x, *dy;
    const owk_value *weights;
} sources;

OWK_INLINE vec_real load_dy(sources from, int64_t at, int64_t position, int64_t left,
                            const owk_norm_formula formula, const ow_dtype dtype) {
    const vec_real dy = vec_load_stored(from.dy, at, left, dtype);
    if (formula != OWK_LAYER_NORM_GRADIENT)
        return dy;
    return dy * vec_load_stored(from.weights, position, left, OWK_COMPUTE);
}

/* Lanes beyond the `left` elements have a dy of zero, or are given a deviation of zero. */
OWK_INLINE void add_span(span_sums *sums, const span_frame *frame, sources from, int64_t at,
                         int64_t left, const owk_norm_formula formula, const ow_dtype dtype) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        const int skipped = half / VEC_WIDE_PARTS * VEC_REALS, part = half % VEC_WIDE_PARTS;
        if (skipped >= left)
            break;
        const vec_real x = vec_load_stored(from.x, at + skipped, left - skipped, dtype);
        vec_f64 deviation =
            vec_multiply_add_f64(vec_wide_part(x, part), frame->prescale[half], -frame->mean[half]);
        if (formula == OWK_NORM_FORWARD && left < SPAN) {
            const int64_t own = owk_min(owk_max(left - half * VEC_DOUBLES, 0), VEC_DOUBLES);
            deviation =
                (vec_f64)vec_select(vec_first_lanes(own, 8), (vec_u8)deviation, (vec_u8){0}, 8);
        }
        const vec_f64 factor =
            formula == OWK_NORM_FORWARD
                ? deviation
                : vec_wide_part(vec_load_stored(from.dy, at + skipped, left - skipped, dtype),
                                part);
        sums->plain[half] += factor;
        sums->product[half] = vec_multiply_add_f64(factor, deviation, sums->product[half]);
    }
}

/* The positions from `begin` to `end` of the row at `origin`, and the array to fetch meanwhile. */
typedef struct row_part {
    int64_t origin, begin, end;
    const char *fetched;
} row_part;

OWK_INLINE void add_deviations(span_sums *sums, double prescale, double mean, sources from,
                               row_part row, const ow_dtype dtype) {
    const int64_t size = owk_size_of(dtype), end = row.origin + row.end;
    const vec_f64 zero = {0};
    const span_frame frame = {{prescale - zero, prescale - zero}, {mean - zero, mean - zero}};
    int64_t at = row.origin + row.begin;
    for (; at + SPAN <= end; at += SPAN) {
        owk_prefetch_ahead(row.fetched, at * size, SPAN * size);
        add_span(sums, &frame, from, at, SPAN, OWK_NORM_FORWARD, dtype);
    }
    if (at < end)
        add_span(sums, &frame, from, at, (end - at) % SPAN, OWK_NORM_FORWARD, dtype);
}

/* A backward step's deviations are in range, so a few vectors are added in the compute type. */
OWK_INLINE void add_gradients(span_sums *sums, owk_value prescale, owk_value mean, sources from,
                              row_part row, const owk_norm_formula formula, const ow_dtype dtype) {
    for (int64_t first = row.begin; first < row.end; first += RUN_VECTORS * VEC_REALS) {
        const int64_t end = owk_min(row.end, first + RUN_VECTORS * VEC_REALS);
        vec_real plain = {0}, product = {0};
#pragma GCC unroll 1
        for (int64_t position = first; position < end; position += VEC_REALS) {
            const int64_t at = row.origin + position, left = end - position;
            owk_prefetch_ahead(row.fetched, at * owk_size_of(dtype), 1);
            const vec_real x = vec_load_stored(from.x, at, left, dtype),
                           dy = load_dy(from, at, position, left, formula, dtype);
            plain += dy;
            product = vec_fma(dy, vec_fma(x, prescale, -mean), product);
        }
#pragma GCC unroll 2
        for (int part = 0; part < VEC_WIDE_PARTS; part++) {
            sums->plain[part] += vec_wide_part(plain, part);
            sums->product[part] += vec_wide_part(product, part);
        }
    }
}

/* In the first two lanes. */
OWK_INLINE vec_f64 sum_lanes_of_two(vec_f64 first, vec_f64 second) {
    vec_f64 both = (vec_f64)vec_interleave_low((vec_u8)first, (vec_u8)second, 8) +
                   (vec_f64)vec_interleave_high((vec_u8)first, (vec_u8)second, 8);
#pragma GCC unroll 2
    for (int distance = VEC_DOUBLES / 2; distance > 1; distance /= 2)
        both += (vec_f64)vec_swap_lanes((vec_u8)both, distance, 8);
    return both;
}

OWK_INLINE void sum_rows(const tile *t, chunk part, const owk_norm_formula formula,
                         const ow_dtype dtype) {
    const owk_channel_norm *norm = t->norm;
    const sources from = {norm->x, norm->dy, norm->position_weights};
    const int64_t inner = norm->inner, step = norm->channels * inner;
    const int64_t first_row = part.begin ? part.begin / inner : 0;
    row_part row = {.fetched = fetches_ahead(t) ? norm->result : norm->x};
    for (int64_t channel = 0; channel < t->count; channel++) {
        const double prescale = t->prescales[channel], mean = t->means[channel];
        span_sums sums = {0};
        row.origin = t->origin + first_row * step + channel * inner;
        for (int64_t passed = first_row * inner; passed < part.end;
             passed += inner, row.origin += step) {
            row.begin = owk_max(part.begin - passed, 0);
            row.end = owk_min(inner, part.end - passed);
            if (formula == OWK_NORM_FORWARD)
                add_deviations(&sums, prescale, mean, from, row, dtype);
            else
                add_gradients(&sums, (owk_value)prescale, (owk_value)mean, from, row, formula,
                              dtype);
        }
        const vec_f64 both =
            sum_lanes_of_two(sums.plain[0] + sums.plain[1], sums.product[0] + sums.product[1]);
        part.sums[channel] = both[0];
        part.sums[t->pitch + channel] = both[1];
    }
}

OWK_INLINE void sum_columns(const tile *t, chunk part, const owk_norm_formula formula,
                            const ow_dtype dtype) {
    const sources from = {t->norm->x, t->norm->dy, NULL};
    const int64_t step = t->norm->channels, count = t->count, pitch = t->pitch;
    memset(part.sums, 0, 2 * (size_t)pitch * sizeof(double));
    for (int64_t first = part.begin; first < part.end; first += BAND_ROWS) {
        const int64_t rows = owk_min(BAND_ROWS, part.end - first),
                      origin = t->origin + first * step;
        for (int64_t at = 0; at < count; at += SPAN) {
            const span_frame frame = {
                {load_doubles(t->prescales + at), load_doubles(t->prescales + at + VEC_DOUBLES)},
                {load_doubles(t->means + at), load_doubles(t->means + at + VEC_DOUBLES)}};
            span_sums sums = {0};
#pragma GCC unroll 1
            for (int64_t row = 0; row < rows; row++)
                add_span(&sums, &frame, from, origin + row * step + at, count - at, formula, dtype);
#pragma GCC unroll 2
            for (int half = 0; half < 2; half++) {
                add_to_doubles(part.sums + at + half * VEC_DOUBLES, sums.plain[half]);
                add_to_doubles(part.sums + pitch + at + half * VEC_DOUBLES, sums.product[half]);
            }
        }
    }
}

OWK_INLINE void write_vector(char *result, sources from, owk_simd_coefficients by, int64_t at,
                             int64_t position, int64_t left, const owk_norm_formula formula,
                             const ow_dtype dtype) {
    const vec_real x = vec_load_stored(from.x, at, left, dtype);
    const vec_real dy =
        formula == OWK_NORM_FORWARD ? x : load_dy(from, at, position, left, formula, dtype);
    vec_store_stored(result, at, left, dtype, owk_norm_result(formula, by, x, dy));
}

OWK_INLINE void write_rows(const tile *t, chunk part, const owk_norm_formula formula,
                           const ow_dtype dtype) {
    const owk_channel_norm *norm = t->norm;
    const sources from = {owk_result_source(norm), norm->dy, norm->position_weights};
    char *result = norm->result;
    const int64_t inner = norm->inner, pitch = t->pitch, size = owk_size_of(dtype);
    const int64_t ahead = fetches_ahead(t) ? t->count * inner : 0;
    for (int64_t outer = part.begin ? part.begin / inner : 0; outer * inner < part.end; outer++) {
        const int64_t begin = owk_max(part.begin - outer * inner, 0),
                      end = owk_min(inner, part.end - outer * inner);
        int64_t row = t->origin + outer * norm->channels * inner;
        for (const owk_value *own = t->coefficients; own < t->coefficients + t->count;
             own++, row += inner) {
            const owk_simd_coefficients by = owk_repeat_coefficients((owk_norm_coefficients){
                own[PRESCALES * pitch], own[SHIFTS * pitch], own[SCALES * pitch],
                own[OFFSETS * pitch], own[DY_SCALES * pitch]});
            int64_t at = begin;
            for (; at + VEC_REALS <= end; at += VEC_REALS) {
                owk_prefetch_ahead(from.x, (row + at + ahead) * size, 1);
                if (formula != OWK_NORM_FORWARD)
                    owk_prefetch_ahead(from.dy, (row + at + ahead) * size, 1);
                write_vector(result, from, by, row + at, at, VEC_REALS, formula, dtype);
            }
            if (at < end)
                write_vector(result, from, by, row + at, at, (end - at) % VEC_REALS, formula,
                             dtype);
        }
    }
}

OWK_INLINE void write_columns(const tile *t, chunk part, const owk_norm_formula formula,
                              const ow_dtype dtype) {
    const sources from = {owk_result_source(t->norm), t->norm->dy, NULL};
    char *result = t->norm->result;
    const owk_value *all = t->coefficients;
    const int64_t step = t->norm->channels, count = t->count, pitch = t->pitch;
    for (int64_t row = t->origin + part.begin * step; row < t->origin + part.end * step;
         row += step)
        for (int64_t at = 0; at < count; at += VEC_REALS) {
            const owk_simd_coefficients by = {
                (vec_real)vec_load_bytes(all + PRESCALES * pitch + at),
                (vec_real)vec_load_bytes(all + SHIFTS * pitch + at),
                (vec_real)vec_load_bytes(all + SCALES * pitch + at),
                (vec_real)vec_load_bytes(all + OFFSETS * pitch + at),
                (vec_real)vec_load_bytes(all + DY_SCALES * pitch + at)};
            write_vector(result, from, by, row + at, 0, count - at, formula, dtype);
        }
}

/* A layer norm's tile is a band of rows, which adds to a part of the parameters' gradients. */
OWK_INLINE void add_band_to_part(const tile *t, double *part, int64_t pitch, const ow_dtype dtype) {
    const owk_channel_norm *norm = t->norm;
    const int64_t length = norm->inner, rows = t->count;
    owk_value prescales[BAND_ROWS], means[BAND_ROWS], rstds[BAND_ROWS];
#pragma GCC unroll 1
    for (int64_t row = 0; row < rows; row++) {
        prescales[row] = (owk_value)t->prescales[row];
        means[row] = (owk_value)t->means[row];
        rstds[row] = (owk_value)t->rstds[row];
    }
    for (int64_t at = 0; at < length; at += VEC_REALS) {
        vec_real for_bias = {0}, for_weight = {0};
#pragma GCC unroll 1
        for (int64_t row = 0, own = t->origin + at; row < rows; row++, own += length) {
            const vec_real x = vec_load_stored(norm->x, own, length - at, dtype),
                           dy = vec_load_stored(norm->dy, own, length - at, dtype);
            for_bias += dy;
            for_weight =
                vec_fma(dy, vec_fma(x, prescales[row], -means[row]) * rstds[row], for_weight);
        }
#pragma GCC unroll 2
        for (int i = 0; i < VEC_WIDE_PARTS; i++) {
            add_to_doubles(part + at + i * VEC_DOUBLES, vec_wide_part(for_bias, i));
            add_to_doubles(part + pitch + at + i * VEC_DOUBLES, vec_wide_part(for_weight, i));
        }
    }
}

/* The rest choose among those loops, for one dtype. */
OWK_INLINE void sum_chunk_of(const tile *t, chunk part, const ow_dtype dtype) {
    const bool is_forward = t->norm->formula == OWK_NORM_FORWARD;
    if (is_in_columns(t->norm) && is_forward)
        sum_columns(t, part, OWK_NORM_FORWARD, dtype);
    else if (is_in_columns(t->norm))
        sum_columns(t, part, OWK_NORM_GRADIENT, dtype);
    else if (is_forward)
        sum_rows(t, part, OWK_NORM_FORWARD, dtype);
    else if (t->norm->position_weights)
        sum_rows(t, part, OWK_LAYER_NORM_GRADIENT, dtype);
    else
        sum_rows(t, part, OWK_NORM_GRADIENT, dtype);
}

OWK_INLINE void write_by(const tile *t, chunk part, const owk_norm_formula formula,
                         const ow_dtype dtype) {
    if (is_in_columns(t->norm))
        write_columns(t, part, formula, dtype);
    else
        write_rows(t, part, formula, dtype);
}

OWK_INLINE void write_chunk_of(const tile *t, chunk part, const ow_dtype dtype) {
    const owk_norm_formula formula = owk_result_formula(t->norm);
    if (formula == OWK_NORM_FORWARD)
        write_by(t, part, OWK_NORM_FORWARD, dtype);
    else if (formula == OWK_SOFTMAX_GRADIENT)
        write_by(t, part, OWK_SOFTMAX_GRADIENT, dtype);
    else if (formula == OWK_LOG_SOFTMAX_GRADIENT)
        write_by(t, part, OWK_LOG_SOFTMAX_GRADIENT, dtype);
    else if (t->norm->position_weights)
        write_rows(t, part, OWK_LAYER_NORM_GRADIENT, dtype);
    else
        write_by(t, part, OWK_NORM_GRADIENT, dtype);
}
