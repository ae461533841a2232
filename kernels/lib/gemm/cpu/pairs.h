/* Some processors add two products of bfloat16 to each float32 lane in one instruction. For those,
 * a lane holds a pair of neighbours along the depth, with the first in its upper half.
 *
 * The instruction takes that half first, and rounds twice, so it gives the bits of two fused
 * multiply-adds. But it flushes subnormals, and always rounds to nearest. So packing also finds
 * whether the values are ordinary, and a tile that has others is multiplied again without it. */
#pragma once

#include <fenv.h>

#include "kernels/lib/gemm/cpu/lanes.h"
#include "kernels/lib/simd/cache.h"
#include "runtime/platform/settings.h"

#if defined(OWK_FOR_AVX512) && !defined(OWK_EMULATES_AVX512) && defined(OWK_COMPUTES_FLOAT) &&     \
    OWK_WIDTH == 4
enum { OWK_HAS_PAIRS = !OWK_IS_SMALL };

/* By name, since the compiler is not told of this extension, and must use it nowhere else. */
OWK_INLINE void owk_add_pair_products(owk_lane_sums *sums, vec_u8 a, vec_u8 b) {
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sums->narrow) : "v"(a), "v"(b));
}
#else
enum { OWK_HAS_PAIRS = false };

OWK_INLINE void owk_add_pair_products(owk_lane_sums *sums, vec_u8 a, vec_u8 b) {
    (void)sums, (void)a, (void)b;
}
#endif

OWK_INLINE bool owk_suits_pairs(const owk_product *product) {
    return OWK_HAS_PAIRS && product->dtype == OW_BFLOAT16 && !owk_has_mixed_factors(product) &&
           owk_get_settings()->has_fast_bfloat16_pairs && fegetround() == FE_TONEAREST;
}

/* Of the values that have been packed, in lanes of 16 bits. */
typedef struct owk_magnitudes {
    vec_u8 least, greatest; /* `least` is one less, with its top bit flipped: zero comes last */
} owk_magnitudes;

OWK_INLINE owk_magnitudes owk_no_magnitudes(void) {
    return (owk_magnitudes){(vec_u8)((vec_u16){0} + INT16_MAX), {0}};
}

OWK_INLINE void owk_note_magnitudes(owk_magnitudes *seen, vec_u8 values) {
    const vec_u16 magnitudes = (vec_u16)values & INT16_MAX;
    seen->least = vec_min(seen->least, (vec_u8)(magnitudes + INT16_MAX), 2);
    seen->greatest = vec_max(seen->greatest, (vec_u8)magnitudes, 2);
}

/* Zero, or finite and at least 2^-56. Then every sum of products is a multiple of 2^-126. */
OWK_INLINE bool owk_are_ordinary(owk_magnitudes seen) {
    enum { LEAST = (127 - 56) << 7, GREATEST = 0x7f7f };
    return !vec_any(vec_less(seen.least, (vec_u8)((vec_u16){0} + (LEAST + INT16_MAX)), 2) |
                    vec_less((vec_u8)((vec_u16){0} + GREATEST), seen.greatest, 2));
}

/* Gives each row as adjacent pairs in `band`. A zero completes the last. */
OWK_INLINE owk_plane owk_pair_along_rows(char *band, owk_plane matrix, int64_t rows, int64_t depth,
                                         owk_magnitudes *seen) {
    const owk_plane pairs = {band, owk_round_up(depth, 2) * 2, 4};
    if (matrix.column_stride != 2) {
        const owk_plane copy = {band, pairs.row_stride, 2};
        owk_copy_plane(copy, matrix, rows, depth, 2);
        matrix = copy;
    }
    owk_magnitudes own = *seen; /* which the stores cannot alias, so that it stays in registers */
    for (int64_t row = 0; row < rows; row++) {
        const char *from = owk_entry(matrix, row, 0);
        owk_prefetch_ahead(from, 8 * matrix.row_stride, 2 * depth);
        char *to = owk_entry(pairs, row, 0);
        int64_t at = 0;
        for (; at + VEC_BYTES <= 2 * depth; at += VEC_BYTES) {
            const vec_u32 values = (vec_u32)vec_load_bytes(from + at);
            owk_note_magnitudes(&own, (vec_u8)values);
            vec_store_bytes(to + at, (vec_u8)(values << 16 | values >> 16));
        }
        if (at < 2 * depth) {
            const vec_u32 values = (vec_u32)vec_load_first(from + at, depth - at / 2, 2);
            owk_note_magnitudes(&own, (vec_u8)values);
            vec_store_first(to + at, (vec_u8)(values << 16 | values >> 16),
                            (pairs.row_stride - at) / 4, 4);
        }
    }
    *seen = own;
    return pairs;
}

/* The pairs of up to a vector of adjacent columns, from two rows. `second` may be NULL. */
OWK_INLINE vec_u8 owk_pair_across_rows(const char *first, const char *second, int64_t count,
                                       owk_magnitudes *seen) {
    vec_u32 pairs = (vec_u32)vec_load_first_floats(first, OW_BFLOAT16, count);
    if (second)
        pairs |= (vec_u32)vec_load_first_floats(second, OW_BFLOAT16, count) >> 16;
    owk_note_magnitudes(seen, (vec_u8)pairs);
    return (vec_u8)pairs;
}
