/* Moves a whole vector's worth of lines into and out of the lanes of an array of points, in the two
 * layouts that are common enough to matter: adjacent lines, and lines of adjacent numbers. */
#pragma once

#include "kernels/lib/copy/transpose.h"
#include "kernels/lib/simd/cache.h"
#include "kernels/ops/fft/cpu/numbers.h"

/* A square of numbers, by exchanging ever smaller blocks across its diagonal. */
OWK_INLINE void transpose_square(vec_u8 *rows, const int size) {
    const int side = VEC_BYTES / (2 * size);
#pragma GCC unroll 3
    for (int block = side / 2; block > 0; block /= 2) {
        const int words = block * size / 4;
        const vec_mask is_left =
            vec_equal((vec_u8)((vec_i64)vec_lane_numbers(8) & words), (vec_u8){0}, 8);
#pragma GCC unroll 8
        for (int i = 0; i < side; i++)
            if ((i & block) == 0) {
                const vec_u8 upper = rows[i], lower = rows[i + block];
                rows[i] = vec_select(is_left, upper, vec_swap_lanes(lower, words, 8), 8);
                rows[i + block] = vec_select(is_left, vec_swap_lanes(upper, words, 8), lower, 8);
            }
    }
}

/* The last square may overlap the one before. The processor does not foresee the next lines while
 * these are transformed, so they are asked for now. */
OWK_INLINE void transpose_lines(vec_u8 *points, owk_plane lines, int64_t length, const bool loads,
                                const int size) {
    const int side = VEC_BYTES / (2 * size);
    for (int64_t next = 0; next < length; next += side) {
        const int64_t first = owk_min(next, length - side);
        vec_u8 rows[VEC_BYTES / 8];
#pragma GCC unroll 8
        for (int i = 0; i < side; i++)
            rows[i] = loads ? vec_load_bytes(owk_entry(lines, first, i)) : points[first + i];
        transpose_square(rows, size);
#pragma GCC unroll 8
        for (int i = 0; i < side; i++) {
            if (loads)
                points[first + i] = rows[i];
            else
                vec_store_bytes(owk_entry(lines, first, i), rows[i]);
            owk_prefetch_ahead(owk_entry(lines, first, i), side * lines.column_stride, 1);
        }
    }
}

/* Adjacent real lines: a row of them is half a vector. */
OWK_INLINE void move_real_lanes(char *halves, owk_plane lines, int64_t length, const bool loads) {
    enum { HALF = VEC_BYTES / 2 };
    for (int64_t i = 0; i < length; i++, halves += HALF) {
        char *row = owk_entry(lines, i, 0);
        memcpy(loads ? halves : row, loads ? row : halves, HALF);
    }
}

/* `lines` has a column for each lane. It gives false, and does nothing, for another layout. */
OWK_INLINE bool move_lanes(vec_u8 *points, owk_plane lines, int64_t length, const bool loads,
                           const int size) {
    if (lines.column_stride == 2 * (int64_t)size) {
        for (int64_t i = 0; i < length; i++) {
            if (loads)
                points[i] = vec_load_bytes(owk_entry(lines, i, 0));
            else
                vec_store_bytes(owk_entry(lines, i, 0), points[i]);
        }
        return true;
    }
    if (lines.row_stride != 2 * (int64_t)size || length * lines.row_stride < VEC_BYTES)
        return false;
    transpose_lines(points, lines, length, loads, size);
    return true;
}
