/* From Philox's words to uniform, exponential and normal numbers, and bounded integers. Item i of a
 * draw takes word i if it needs 32 bits, and words 2i and 2i + 1 if it needs 64. The functions on
 * floats select and never branch, so that loops over them vectorise. */
#pragma once

#include "kernels/lib/math/exp.h"
#include "kernels/lib/random/philox.h"

OWK_INLINE uint64_t owk_join_words(const uint32_t *words) {
    return (uint64_t)words[1] << 32 | words[0];
}

/* The 64 bits of one item, for code that does not walk whole blocks. */
OWK_INLINE uint64_t owk_wide_item(ow_generator_state state, int64_t item) {
    const owk_philox_block block = owk_philox(state, (uint64_t)item / 2);
    return item % 2 ? owk_join_words(block.words + 2) : owk_join_words(block.words);
}

/* Multiples of 2^-24 and of 2^-53 in [0, 1). Only signed words convert on every vector unit. */
OWK_INLINE float owk_unit_f32(uint32_t word) { return (float)(int32_t)(word >> 8) * 0x1p-24F; }

OWK_INLINE double owk_unit_f64(uint64_t bits) {
    return (double)(int32_t)(bits >> 38) * 0x1p-26 +
           (double)(int32_t)(bits >> 11 & 0x7ffffff) * 0x1p-53;
}

/* The constant term comes first. */
OWK_INLINE double owk_series_f64(double x, const double *terms, int count) {
    double sum = terms[count - 1];
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
    for (int i = count - 2; i >= 0; i--)
        sum = sum * x + terms[i];
    return sum;
}

/* -log(u) for a u strictly between 0 and 1, so it is neither 0 nor infinite. */
OWK_INLINE float owk_exponential_f32(uint32_t word) {
    const float u = (float)(int32_t)(word >> 1 | 1) * 0x1p-31F;
    return -owk_log_f32(u < 1 ? u : 0x1.fffffep-1F);
}

/* u is 2^n m, with m near 1, and log(m) is 2 atanh(s) for s = (m - 1) / (m + 1). */
OWK_INLINE double owk_exponential_f64(uint64_t bits) {
    const double terms[] = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                            2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
    const uint64_t root_of_half = UINT64_C(0x3fe6a09e667f3bcd), fraction = (UINT64_C(1) << 52) - 1;
    const uint64_t offset = owk_double_bits(owk_unit_f64(bits | 0x800)) - root_of_half;
    const double n = (double)((int32_t)(offset >> 32) >> 20);
    const double m = owk_bits_double((offset & fraction) + root_of_half), s = (m - 1) / (m + 1);
    return -(n * M_LN2 + s * owk_series_f64(s * s, terms, OWK_COUNT(terms)));
}

/* Box and Muller's transform: two independent normal numbers are a point with a random radius and
 * direction. The direction's upper bits are a signed angle within an eighth of a turn. Its lowest
 * bit exchanges the coordinates and the next negates them, which covers the circle. */
OWK_INLINE void owk_normal_pair_f32(uint32_t distance, uint32_t direction, float *pair) {
    const float sines[] = {1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880};
    const float cosines[] = {1, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320};
    const float angle = (float)(int32_t)((direction & ~3U) | 2) * (float)(M_PI_4 * 0x1p-31);
    const float sine = angle * owk_polynomial_f32(angle * angle, sines, OWK_COUNT(sines));
    const float cosine = owk_polynomial_f32(angle * angle, cosines, OWK_COUNT(cosines));
    const float length = sqrtf(2 * owk_exponential_f32(distance));
    const float radius = direction & 2 ? -length : length;
    pair[0] = radius * (direction & 1 ? sine : cosine);
    pair[1] = radius * (direction & 1 ? cosine : sine);
}

OWK_INLINE void owk_normal_pair_f64(uint64_t distance, uint64_t direction, double *pair) {
    const double sines[] = {1,
                            -1.0 / 6,
                            1.0 / 120,
                            -1.0 / 5040,
                            1.0 / 362880,
                            -1.0 / 39916800,
                            1.0 / 6227020800,
                            -1.0 / 1307674368000};
    const double cosines[] = {1,
                              -1.0 / 2,
                              1.0 / 24,
                              -1.0 / 720,
                              1.0 / 40320,
                              -1.0 / 3628800,
                              1.0 / 479001600,
                              -1.0 / 87178291200,
                              1.0 / 20922789888000};
    const double angle = (owk_unit_f64((direction ^ UINT64_C(1) << 63) | 0x800) - 0.5) * M_PI_2;
    const double sine = angle * owk_series_f64(angle * angle, sines, OWK_COUNT(sines));
    const double cosine = owk_series_f64(angle * angle, cosines, OWK_COUNT(cosines));
    const double length = sqrt(2 * owk_exponential_f64(distance));
    const double radius = direction & 2 ? -length : length;
    pair[0] = radius * (direction & 1 ? sine : cosine);
    pair[1] = radius * (direction & 1 ? cosine : sine);
}

/* Integers below a bound, by Lemire's method: the upper half of bits * bound. That is unbiased once
 * the products whose lower half is below 2^width mod bound are drawn again. An item's later
 * attempts have blocks of their own, above all those of first attempts. */
OWK_INLINE owk_philox_block owk_later_attempt(ow_generator_state state, int64_t item, int attempt) {
    return owk_philox(state, (uint64_t)attempt << 56 | (uint64_t)item);
}

OWK_INLINE uint64_t owk_upper_half(uint64_t a, uint64_t b) {
    return (uint64_t)((__uint128_t)a * b >> 64);
}

OWK_INLINE uint32_t owk_below_u32(ow_generator_state state, int64_t item, uint32_t word,
                                  uint32_t bound, uint32_t excess) {
    for (int attempt = 1; word * bound < excess; attempt++)
        word = owk_later_attempt(state, item, attempt).words[0];
    return (uint32_t)((uint64_t)word * bound >> 32);
}

OWK_INLINE uint64_t owk_below_u64(ow_generator_state state, int64_t item, uint64_t bits,
                                  uint64_t bound, uint64_t excess) {
    for (int attempt = 1; bits * bound < excess; attempt++) {
        const owk_philox_block block = owk_later_attempt(state, item, attempt);
        bits = owk_join_words(block.words);
    }
    return owk_upper_half(bits, bound);
}
