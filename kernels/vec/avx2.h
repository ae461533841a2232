/* The vector layer in AVX2. bytes.h says what each function does. */
#pragma once

#include <immintrin.h>

#include "kernels/vec/bit_positions.h"

OWK_INLINE __m128i vec_load_16(const void *from) { return _mm_loadu_si128((const __m128i *)from); }
OWK_INLINE __m128i vec_load_8(const void *from) { return _mm_loadl_epi64((const __m128i *)from); }

OWK_INLINE vec_u8 vec_load_halves(const char *from, int64_t distance) {
    return (vec_u8)_mm256_set_m128i(vec_load_16(from + distance), vec_load_16(from));
}

OWK_INLINE vec_u8 vec_interleave_low(vec_u8 first, vec_u8 second, const int size) {
    const __m256i a = (__m256i)first, b = (__m256i)second;
    return (vec_u8)(size == 1   ? _mm256_unpacklo_epi8(a, b)
                    : size == 2 ? _mm256_unpacklo_epi16(a, b)
                    : size == 4 ? _mm256_unpacklo_epi32(a, b)
                                : _mm256_unpacklo_epi64(a, b));
}

OWK_INLINE vec_u8 vec_interleave_high(vec_u8 first, vec_u8 second, const int size) {
    const __m256i a = (__m256i)first, b = (__m256i)second;
    return (vec_u8)(size == 1   ? _mm256_unpackhi_epi8(a, b)
                    : size == 2 ? _mm256_unpackhi_epi16(a, b)
                    : size == 4 ? _mm256_unpackhi_epi32(a, b)
                                : _mm256_unpackhi_epi64(a, b));
}

OWK_INLINE vec_u8 vec_pick(vec_u8 mask, vec_u8 yes, vec_u8 no) {
    return (vec_u8)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)mask);
}

OWK_INLINE vec_u8 vec_min(vec_u8 first, vec_u8 second, const int size) {
    const __m256i a = (__m256i)first, b = (__m256i)second;
    return size == 1   ? (vec_u8)_mm256_min_epi8(a, b)
           : size == 2 ? (vec_u8)_mm256_min_epi16(a, b)
           : size == 4 ? (vec_u8)_mm256_min_epi32(a, b)
                       : vec_pick((vec_u8)_mm256_cmpgt_epi64(a, b), second, first);
}

OWK_INLINE vec_u8 vec_max(vec_u8 first, vec_u8 second, const int size) {
    const __m256i a = (__m256i)first, b = (__m256i)second;
    return size == 1   ? (vec_u8)_mm256_max_epi8(a, b)
           : size == 2 ? (vec_u8)_mm256_max_epi16(a, b)
           : size == 4 ? (vec_u8)_mm256_max_epi32(a, b)
                       : vec_pick((vec_u8)_mm256_cmpgt_epi64(a, b), first, second);
}

OWK_INLINE vec_u8 vec_apply_sign(vec_u8 magnitudes, vec_u8 signs, const int size) {
    const __m256i a = (__m256i)magnitudes, b = (__m256i)signs;
    return size == 1   ? (vec_u8)_mm256_sign_epi8(a, b)
           : size == 2 ? (vec_u8)_mm256_sign_epi16(a, b)
           : size == 4 ? (vec_u8)_mm256_sign_epi32(a, b)
                       : vec_negate_where_negative(magnitudes, signs, size);
}

OWK_INLINE uint32_t vec_mask_bits(vec_u8 mask, const int size) {
    const __m256i lanes = (__m256i)mask;
    if (size == 2)
        return (uint32_t)_mm_movemask_epi8(
            _mm_packs_epi16(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1)));
    return (uint32_t)(size == 1   ? _mm256_movemask_epi8(lanes)
                      : size == 4 ? _mm256_movemask_ps((__m256)lanes)
                                  : _mm256_movemask_pd((__m256d)lanes));
}

OWK_INLINE int64_t vec_sum_bytes(vec_u8 bytes) {
    const __m256i sums = _mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
    const __m128i two =
        _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    return _mm_cvtsi128_si64(_mm_add_epi64(two, _mm_unpackhi_epi64(two, two)));
}

/* Packing works within each half, so a last shuffle puts the pieces in order. */
OWK_INLINE vec_u8 vec_low_bytes(const vec_u8 *vectors, const int size) {
    const __m256i *v = (const __m256i *)vectors;
    if (size == 1)
        return vectors[0];
    if (size == 2)
        return (vec_u8)_mm256_permute4x64_epi64(_mm256_packus_epi16(v[0], v[1]), 0xd8);
    const __m256i first = _mm256_packus_epi32(v[0], v[1]), second = _mm256_packus_epi32(v[2], v[3]);
    if (size == 4)
        return (vec_u8)_mm256_permutevar8x32_epi32(_mm256_packus_epi16(first, second),
                                                   _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    const __m256i third = _mm256_packus_epi32(v[4], v[5]), fourth = _mm256_packus_epi32(v[6], v[7]);
    const __m256i pairs =
        _mm256_packus_epi16(_mm256_packus_epi32(first, second), _mm256_packus_epi32(third, fourth));
    const __m128i order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
    return (vec_u8)_mm256_shuffle_epi8(_mm256_permute4x64_epi64(pairs, 0xd8),
                                       _mm256_set_m128i(order, order));
}

OWK_INLINE vec_u8 vec_spread_mask(const void *bytes, const int size) {
    return size == 1   ? vec_load_bytes(bytes)
           : size == 2 ? (vec_u8)_mm256_cvtepi8_epi16(vec_load_16(bytes))
           : size == 4 ? (vec_u8)_mm256_cvtepi8_epi32(vec_load_8(bytes))
                       : (vec_u8)_mm256_cvtepi8_epi64(_mm_loadu_si32(bytes));
}

/* Eight lanes of 1 or 2 bytes, from the low end of `lanes`. */
OWK_INLINE char *vec_compress_eight(char *to, __m128i lanes, uint32_t bits, const int size) {
    __m128i order = vec_load_8(&vec_bit_positions[bits]);
    if (size == 1) {
        _mm_storel_epi64((__m128i *)to, _mm_shuffle_epi8(lanes, order));
    } else {
        order = _mm_add_epi8(order, order);
        order = _mm_unpacklo_epi8(order, _mm_add_epi8(order, _mm_set1_epi8(1)));
        _mm_storeu_si128((__m128i *)to, _mm_shuffle_epi8(lanes, order));
    }
    return to + (int64_t)size * __builtin_popcount(bits);
}

OWK_INLINE void vec_compress(void *to, vec_u8 vector, uint32_t bits, const int size) {
    const __m256i lanes = (__m256i)vector;
    const __m128i low = _mm256_castsi256_si128(lanes), high = _mm256_extracti128_si256(lanes, 1);
    if (size == 1) {
        char *next = vec_compress_eight(to, low, bits & 0xff, 1);
        next = vec_compress_eight(next, _mm_srli_si128(low, 8), bits >> 8 & 0xff, 1);
        next = vec_compress_eight(next, high, bits >> 16 & 0xff, 1);
        vec_compress_eight(next, _mm_srli_si128(high, 8), bits >> 24, 1);
    } else if (size == 2) {
        vec_compress_eight(vec_compress_eight(to, low, bits & 0xff, 2), high, bits >> 8, 2);
    } else {
        /* An 8-byte lane is two of 4 bytes; the constant holds each 4-bit mask with its bits
         * doubled. */
        static const uint8_t doubled[16] = {0x00, 0x03, 0x0c, 0x0f, 0x30, 0x33, 0x3c, 0x3f,
                                            0xc0, 0xc3, 0xcc, 0xcf, 0xf0, 0xf3, 0xfc, 0xff};
        const __m128i order = vec_load_8(&vec_bit_positions[size == 4 ? bits : doubled[bits]]);
        vec_store_bytes(to,
                        (vec_u8)_mm256_permutevar8x32_epi32(lanes, _mm256_cvtepu8_epi32(order)));
    }
}
