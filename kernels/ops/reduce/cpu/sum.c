#include "kernels/ops/reduce/cpu/sum.h"

#include "kernels/ops/reduce/backend.h"
#include "kernels/ops/reduce/cpu/sum_vectors.h"

OWK_DEFINE_LOOPS(owk_sum, OWK_WIDE);

#ifndef OWK_COMPUTES_INTEGER

static inline owk_vector_state add_group(owk_vector_state sum, owk_vectors group,
                                         owk_reduce_options options) {
    return add_group_of(sum_of, sum, group, options);
}

static const owk_vector_reducer vectors = {
    .lane_size = 8,
    .real_count = OWK_WIDTH == 4 ? 1 : 2,
    .group = GROUP,
    .streams = 4,
    .turn = 1,
    .of = sum_of,
    .reduce_group = add_group,
    .combine = add,
};

#endif
#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4

/* Adds a group of vectors of bfloat16 in float32, and gives whether that was exact. It is if the
 * terms in each lane that are not zero lie within 2^13 of each other, and far enough from overflow.
 */
OWK_INLINE bool add_exactly(float *sums, const char *from, int64_t stride) {
    vec_f32 halves[2] = {-(vec_f32){0}, -(vec_f32){0}};
    vec_u8 greatest = {0}, least = (vec_u8)((vec_u16){0} + INT16_MAX);
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) {
        const vec_u8 terms = vec_load_bytes(from + i * stride);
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
OWK_FLATTEN void add_bfloat16_groups(const owk_batch *batch, owk_rows rows, int64_t width) {
    const int64_t step = VEC_BYTES / 2;
    double *states = batch->states;
    for (int64_t first = 0; first < rows.count; first += GROUP)
        for (int64_t lane = 0; lane < width; lane += step) {
            _Alignas(64) float sums[VEC_BYTES / 2];
            const owk_rows group = {rows.data + first * rows.stride + lane * 2, OW_BFLOAT16,
                                    rows.stride, GROUP, 0};
            if (!add_exactly(sums, group.data, rows.stride)) {
                owk_reduce_columns(&vectors, (char *)(states + lane), 0, group, OW_BFLOAT16, step,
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

OWK_FLATTEN void across_in_doubles(const owk_batch *batch, const owk_rows *rows) {
    if (!owk_vectors_across(&vectors, &owk_sum_reducer, batch, rows))
        owk_sum_across(batch, rows);
}

OWK_FLATTEN void across(const owk_batch *batch, const owk_rows *rows) {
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
        add_bfloat16_groups(batch, band, width);
        band.data += width * 2;
        across_in_doubles(&rest, &band);
    }
    if (count < rows->count)
        across_in_doubles(batch, &(owk_rows){rows->data + count * rows->stride, OW_BFLOAT16,
                                             rows->stride, rows->count - count, 0});
}

OWK_FLATTEN void along(const owk_batch *batch, const owk_rows *rows, int64_t first,
                       int64_t length) {
    if (!owk_vectors_along(&vectors, &owk_sum_reducer, batch, rows, first, length))
        owk_sum_along(batch, rows, first, length);
}

/* Widening each element to double is slower than memory, so eights are first added in float32. */
enum { EIGHTS = 8 * VEC_FLOATS, LONG_STREAM = 8192 };

/* The elements of two vectors of float32, or of one of bfloat16, added in pairs. */
OWK_INLINE vec_f32 pair_at(const char *row, ow_dtype dtype, int64_t at) {
    const char *from = row + at * owk_size_of(dtype);
    const vec_u8 first = vec_load_bytes(from);
    if (dtype == OW_FLOAT32)
        return (vec_f32)first + (vec_f32)vec_load_bytes(from + VEC_BYTES);
    return (vec_f32)((vec_u32)first << 16) + (vec_f32)((vec_u32)first & 0xffff0000);
}

OWK_INLINE vec_f32 fours_at(const char *row, ow_dtype dtype, int64_t at) {
    return pair_at(row, dtype, at) + pair_at(row, dtype, at + EIGHTS / 4);
}

/* Fewer than EIGHTS, at the end of a row of at least one vector. No element goes through more than
 * three additions. */
OWK_INLINE vec_f32 rest_at(const char *row, ow_dtype dtype, int64_t length) {
    const int64_t size = owk_size_of(dtype), vector = VEC_FLOATS;
    const vec_u8 last = (vec_u8)vec_load_floats(row + (length - vector) * size, dtype);
    vec_f32 sum = (vec_f32)vec_select(vec_first_lanes(vector - (length & (vector - 1)), 4),
                                      (vec_u8){0}, last, 4);
    if (length & vector)
        sum += vec_load_floats(row + (length & -2 * vector) * size, dtype);
    if (length & 2 * vector)
        sum += pair_at(row, dtype, length & -4 * vector);
    if (length & 4 * vector)
        sum += fours_at(row, dtype, length & -8 * vector);
    return sum;
}

/* Long rows take turns, since the processor fetches several streams faster than one. */
OWK_INLINE void sum_rows(const char *data, int64_t stride, const int count, ow_dtype dtype,
                         int64_t length, double *sums) {
    vec_f64 accumulators[OWK_ROWS_AT_ONCE] = {{0}};
    for (int64_t at = 0; at + EIGHTS <= length; at += EIGHTS)
#pragma GCC unroll 4
        for (int row = 0; row < count; row++) {
            if (count == 1)
                owk_prefetch_ahead(data + at * owk_size_of(dtype), OWK_BYTES_AHEAD,
                                   EIGHTS * owk_size_of(dtype));
            accumulators[row] +=
                vec_add_halves_as_f64(fours_at(data + row * stride, dtype, at) +
                                      fours_at(data + row * stride, dtype, at + EIGHTS / 2));
        }
#pragma GCC unroll 4
    for (int row = 0; row < count; row++)
        sums[row] =
            vec_sum_lanes(accumulators[row] +
                          vec_add_halves_as_f64(rest_at(data + row * stride, dtype, length)))[0];
}

OWK_INLINE void sum_some_rows(owk_rows rows, ow_dtype dtype, int64_t length, double *sums) {
    if (rows.count == OWK_ROWS_AT_ONCE && length * owk_size_of(dtype) >= LONG_STREAM)
        sum_rows(rows.data, rows.stride, OWK_ROWS_AT_ONCE, dtype, length, sums);
    else
        for (int64_t row = 0; row < rows.count; row++)
            sum_rows(rows.data + row * rows.stride, 0, 1, dtype, length, sums + row);
}

/* An eight may overflow, so a row whose sum is not finite is done again in double. */
static void along_in_eights(const owk_batch *batch, const owk_rows *rows, int64_t first,
                            int64_t length) {
    double *accumulators = batch->states;
    if (length < VEC_FLOATS) {
        owk_sum_along(batch, rows, first, length);
        return;
    }
    for (int64_t done = 0; done < rows->count; done += OWK_ROWS_AT_ONCE) {
        owk_rows some = *rows;
        some.data += done * rows->stride;
        some.count = owk_min(OWK_ROWS_AT_ONCE, rows->count - done);
        double sums[OWK_ROWS_AT_ONCE];
        if (some.dtype == OW_BFLOAT16)
            sum_some_rows(some, OW_BFLOAT16, length, sums);
        else
            sum_some_rows(some, OW_FLOAT32, length, sums);
        for (int64_t i = 0; i < some.count; i++) {
            const owk_rows row = {some.data + i * some.stride, some.dtype, .count = 1};
            if (isfinite(sums[i]))
                accumulators[first + done + i] += sums[i];
            else
                owk_sum_along(batch, &row, first + done + i, length);
        }
    }
}

#elif !defined(OWK_COMPUTES_INTEGER)

/* complex64 is read where it lies, and widened in registers. */
OWK_INLINE bool has_float_parts(const owk_rows *rows) {
    return OWK_PARTS == 2 && rows->dtype == OW_COMPLEX64;
}

/* The accumulator's own loops do not read it. They are seldom needed, so a plain one will do. */
OWK_INLINE void add_complex64(void *states, int64_t first, int64_t lanes, int64_t lane_stride,
                              const char *data, int64_t length, int64_t stride) {
    for (int64_t lane = 0; lane < lanes; lane++) {
        owk_accumulator sum = owk_load_sum(states, first + lane);
        for (int64_t at = 0; at < length; at++)
            sum = owk_accumulator_add(
                sum, owk_value_at(data + lane * lane_stride + at * stride, OW_COMPLEX64, 0));
        owk_store_sum(states, first + lane, sum);
    }
}

/* Each is a function of its own, so that the stack holds the vectors of only one. */
OWK_FLATTEN void sum_float_columns(double *sums, const owk_rows *rows, int64_t parts) {
    owk_reduce_columns(&vectors, (char *)sums, COLUMN_PITCH, *rows, OW_FLOAT32, parts,
                       (owk_reduce_options){0});
}

OWK_FLATTEN void sum_double_columns(double *sums, const owk_rows *rows, int64_t parts) {
    owk_reduce_columns(&vectors, (char *)sums, COLUMN_PITCH, *rows, OW_FLOAT64, parts,
                       (owk_reduce_options){0});
}

OWK_FLATTEN void sum_float_rows(double *sums, const owk_rows *rows, int64_t parts) {
    owk_reduce_rows(&vectors, (char *)sums, ROW_PITCH, *rows, OW_FLOAT32, parts,
                    (owk_reduce_options){0});
}

OWK_FLATTEN void sum_double_rows(double *sums, const owk_rows *rows, int64_t parts) {
    owk_reduce_rows(&vectors, (char *)sums, ROW_PITCH, *rows, OW_FLOAT64, parts,
                    (owk_reduce_options){0});
}

OWK_FLATTEN void across(const owk_batch *batch, const owk_rows *rows) {
    _Alignas(64) double sums[2 * COLUMN_PITCH];
    const int64_t parts = batch->width * OWK_PARTS;
    if (parts >= VEC_DOUBLES && (rows->count >= GROUP / 2 || has_float_parts(rows))) {
        memset(sums, 0, (size_t)parts * sizeof *sums);
        memset(sums + COLUMN_PITCH, 0, (size_t)parts * sizeof *sums);
        (has_float_parts(rows) ? sum_float_columns : sum_double_columns)(sums, rows, parts);
        if (add_to_states(batch->states, 0, sums, COLUMN_PITCH, batch->width))
            return;
    }
    if (has_float_parts(rows))
        add_complex64(batch->states, 0, batch->width, owk_size_of(OW_COMPLEX64), rows->data,
                      rows->count, rows->stride);
    else
        owk_sum_across(batch, rows);
}

OWK_FLATTEN void along(const owk_batch *batch, const owk_rows *rows, int64_t first,
                       int64_t length) {
    _Alignas(64) double sums[2 * ROW_PITCH];
    const bool is_long = length * OWK_PARTS > VEC_DOUBLES;
    for (int64_t done = 0; done < rows->count; done += OWK_ROW_BLOCK) {
        const owk_rows some = owk_row_block(rows, done);
        if (is_long)
            (has_float_parts(rows) ? sum_float_rows : sum_double_rows)(sums, &some,
                                                                       length * OWK_PARTS);
        if (is_long && add_to_states(batch->states, first + done, sums, ROW_PITCH, some.count))
            continue;
        if (has_float_parts(rows))
            add_complex64(batch->states, first + done, some.count, some.stride, some.data, length,
                          owk_size_of(OW_COMPLEX64));
        else
            owk_sum_along(batch, &some, first + done, length);
    }
}

#endif

#ifndef OWK_COMPUTES_INTEGER
/* A vectorised projection would divide in any case, and then choose. */
OWK_FLATTEN void project_undivided(const owk_batch *batch, void *restrict results) {
    owk_batch undivided = *batch;
    undivided.options.divisor = 1;
    owk_project_batch(&owk_sum_reducer, undivided, results);
}
#endif

owk_reduce_loops owk_exact_sum_loops(void) {
    owk_reduce_loops loops = owk_sum_loops;
#ifndef OWK_COMPUTES_INTEGER
    loops.short_row = OWK_SHORT_ROW;
    loops.narrow_batch = OWK_NARROW_BATCH;
    loops.reduce_across = across;
    loops.reduce_along = along;
#endif
#ifdef OWK_COMPUTES_COMPLEX
    loops.fast_path = OW_COMPLEX64;
#endif
    return loops;
}

owk_reduce_loops owk_quick_sum_loops(void) {
    owk_reduce_loops loops = owk_exact_sum_loops();
#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
    loops.reduce_along = along_in_eights;
#endif
#ifndef OWK_COMPUTES_INTEGER
    loops.project = project_undivided;
#endif
    return loops;
}

ow_status owk_reduce_sum(owk_call *call, const owk_reduction *reduction) {
    owk_reduce_loops loops = owk_quick_sum_loops();
    if (reduction->slices.dtypes[OWK_OUTPUT] == OWK_WIDE) /* a variance needs the closer mean */
        loops.reduce_along = owk_exact_sum_loops().reduce_along;
    if (reduction->options.divisor != 1)
        loops.project = owk_sum_loops.project;
    return owk_walk_reduction(call, reduction, &loops, NULL);
}
