/* Processors with AVX-512's VNNI extension add four products of bytes to each int32 lane in one
 * instruction. For those, a lane holds a quad of neighbours along the depth. The left factors are
 * unsigned, and the right ones signed. */
#pragma once

#include "kernels/lib/gemm/cpu/lanes.h"
#include "runtime/platform/settings.h"

#if defined(OWK_FOR_AVX512) && !defined(OWK_EMULATES_AVX512) && defined(OWK_COMPUTES_SIGNED) &&    \
    OWK_WIDTH == 4
enum { OWK_HAS_QUADS = !OWK_IS_SMALL };

/* By name, since the compiler is not told of this extension, and must use it nowhere else. */
OWK_INLINE void owk_add_quad_products(owk_lane_sums *sums, vec_u8 left, vec_u8 right) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums->narrow) : "v"(left), "v"(right));
}
#else
enum { OWK_HAS_QUADS = false };

OWK_INLINE void owk_add_quad_products(owk_lane_sums *sums, vec_u8 left, vec_u8 right) {
    (void)sums, (void)left, (void)right;
}
#endif

OWK_INLINE bool owk_suits_quads(const owk_product *product) {
    if (!OWK_HAS_QUADS)
        return false;
    const ow_dtype left = owk_input_dtype(product, OWK_LEFT);
    return (left == OW_INT8 || left == OW_UINT8) &&
           owk_input_dtype(product, OWK_RIGHT) == OW_INT8 && product->depth > 0 &&
           owk_get_settings()->has_byte_quads;
}

/* Gives each row as adjacent quads, with `offset` added to each byte: where it is if it is that
 * already, and else in `band`. Zeros, with the offset, complete the last. */
OWK_INLINE owk_plane owk_quads_along_rows(char *band, owk_plane matrix, int64_t rows, int64_t depth,
                                          uint8_t offset) {
    if (matrix.column_stride == 1 && depth % 4 == 0 && offset == 0)
        return (owk_plane){matrix.data, matrix.row_stride, 4};
    const owk_plane quads = {band, owk_round_up(depth, 4), 4};
    if (matrix.column_stride != 1) {
        const owk_plane copy = {band, quads.row_stride, 1};
        owk_copy_plane(copy, matrix, rows, depth, 1);
        matrix = copy;
    }
    for (int64_t row = 0; row < rows; row++) {
        const char *from = owk_entry(matrix, row, 0);
        char *to = owk_entry(quads, row, 0);
        int64_t at = 0;
        for (; at + VEC_BYTES <= depth; at += VEC_BYTES)
            vec_store_bytes(to + at, vec_load_bytes(from + at) + offset);
        if (at < depth)
            vec_store_first(to + at, vec_load_first(from + at, depth - at, 1) + offset,
                            (quads.row_stride - at) / 4, 4);
    }
    return quads;
}

/* The quads of up to a vector of adjacent columns, from up to four rows. */
OWK_INLINE vec_u8 owk_quads_across_rows(owk_plane matrix, int64_t rows, int64_t count) {
    vec_u32 quads = {0};
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++) {
        if (row < rows) {
            const vec_u8 bytes = vec_load_first(owk_entry(matrix, row, 0), count, 1);
            quads |= ((vec_u32)vec_widen_mask(&bytes, 4) & 0xff) << 8 * row;
        }
    }
    return (vec_u8)quads;
}

/* From each row of sums. Both have room for whole vectors. */
OWK_INLINE void owk_subtract_row(owk_plane sums, const char *excess, int64_t rows,
                                 int64_t columns) {
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column += VEC_FLOATS) {
            char *at = owk_entry(sums, row, column);
            vec_store_bytes(
                at, vec_subtract(vec_load_bytes(at), vec_load_bytes(excess + 4 * column), 4));
        }
}
