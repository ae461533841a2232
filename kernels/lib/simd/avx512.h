/* The vector layer in AVX-512 F, BW, DQ and VL. bytes.h says what each function does. */
#pragma once

#include <immintrin.h>

#include "kernels/lib/simd/types.h"

OWK_INLINE __m256i vec_load_32(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}
OWK_INLINE __m128i vec_load_16(const void *from) { return _mm_loadu_si128((const __m128i *)from); }
OWK_INLINE __m128i vec_load_8(const void *from) { return _mm_loadl_epi64((const __m128i *)from); }

/* GCC 12 to 14 fold the widening of a comparison's result into the comparison, and may then spill
 * the narrow mask and reload it wide (GCC bug 117159). The empty asm keeps the two steps apart. */
OWK_INLINE vec_mask vec_compared(uint64_t bits, const int size) {
    __mmask32 of_32 = (__mmask32)bits;
    __mmask16 of_16 = (__mmask16)bits;
    __mmask8 of_8 = (__mmask8)bits;
#if !defined(__clang__) && !defined(OWK_EMULATES_AVX512)
    __asm__("" : "+k"(of_32));
    __asm__("" : "+k"(of_16));
    __asm__("" : "+k"(of_8));
#endif
    return size == 1 ? bits : size == 2 ? of_32 : size == 4 ? of_16 : of_8;
}

OWK_INLINE vec_mask vec_less(vec_u8 first, vec_u8 second, const int size) {
    const __m512i a = (__m512i)first, b = (__m512i)second;
    return vec_compared(size == 1   ? _mm512_cmpgt_epi8_mask(b, a)
                        : size == 2 ? _mm512_cmpgt_epi16_mask(b, a)
                        : size == 4 ? _mm512_cmpgt_epi32_mask(b, a)
                                    : _mm512_cmpgt_epi64_mask(b, a),
                        size);
}

OWK_INLINE vec_mask vec_equal(vec_u8 first, vec_u8 second, const int size) {
    const __m512i a = (__m512i)first, b = (__m512i)second;
    return vec_compared(size == 1   ? _mm512_cmpeq_epi8_mask(a, b)
                        : size == 2 ? _mm512_cmpeq_epi16_mask(a, b)
                        : size == 4 ? _mm512_cmpeq_epi32_mask(a, b)
                                    : _mm512_cmpeq_epi64_mask(a, b),
                        size);
}

OWK_INLINE vec_mask vec_first_lanes(int64_t count, const int size) {
    return size == 1 && count == VEC_BYTES ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

OWK_INLINE vec_mask vec_mask_not(vec_mask mask, const int size) {
    return mask ^ vec_first_lanes(VEC_BYTES / size, size);
}

OWK_INLINE vec_mask vec_mask_of(vec_u8 lanes, const int size) {
    return vec_compared(size == 1   ? _mm512_movepi8_mask((__m512i)lanes)
                        : size == 2 ? _mm512_movepi16_mask((__m512i)lanes)
                        : size == 4 ? _mm512_movepi32_mask((__m512i)lanes)
                                    : _mm512_movepi64_mask((__m512i)lanes),
                        size);
}

OWK_INLINE vec_u8 vec_mask_lanes(vec_mask mask, const int size) {
    return (vec_u8)(size == 1   ? _mm512_movm_epi8(mask)
                    : size == 2 ? _mm512_movm_epi16((__mmask32)mask)
                    : size == 4 ? _mm512_movm_epi32((__mmask16)mask)
                                : _mm512_movm_epi64((__mmask8)mask));
}

OWK_INLINE bool vec_any(vec_mask mask) { return mask != 0; }

OWK_INLINE uint64_t vec_mask_bits(vec_mask mask, const int size) {
    (void)size;
    return mask;
}

OWK_INLINE uint64_t vec_group_bits(const vec_mask *masks, const int size) {
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < size; i++)
        bits |= masks[i] << i * (VEC_BYTES / size);
    return bits;
}

OWK_INLINE vec_u8 vec_select(vec_mask mask, vec_u8 yes, vec_u8 no, const int size) {
    const __m512i a = (__m512i)no, b = (__m512i)yes;
    return (vec_u8)(size == 1   ? _mm512_mask_mov_epi8(a, mask, b)
                    : size == 2 ? _mm512_mask_mov_epi16(a, (__mmask32)mask, b)
                    : size == 4 ? _mm512_mask_mov_epi32(a, (__mmask16)mask, b)
                                : _mm512_mask_mov_epi64(a, (__mmask8)mask, b));
}

OWK_INLINE vec_u8 vec_zero_where(vec_mask mask, vec_u8 lanes, const int size) {
    return vec_select(mask, (vec_u8){0}, lanes, size);
}

/* a - b in the mask's lanes, and `rest` in the others. */
OWK_INLINE vec_u8 vec_subtract_where(vec_mask mask, vec_u8 first, vec_u8 second, vec_u8 others,
                                     const int size) {
    const __m512i a = (__m512i)first, b = (__m512i)second, rest = (__m512i)others;
    return (vec_u8)(size == 1   ? _mm512_mask_sub_epi8(rest, mask, a, b)
                    : size == 2 ? _mm512_mask_sub_epi16(rest, (__mmask32)mask, a, b)
                    : size == 4 ? _mm512_mask_sub_epi32(rest, (__mmask16)mask, a, b)
                                : _mm512_mask_sub_epi64(rest, (__mmask8)mask, a, b));
}

OWK_INLINE vec_u8 vec_count_where(vec_u8 counts, vec_mask mask, const int size) {
    return vec_subtract_where(mask, counts, ~(vec_u8){0}, counts, size);
}

OWK_INLINE vec_u8 vec_load_first(const void *from, int64_t count, const int size) {
    return (vec_u8)_mm512_maskz_loadu_epi8(vec_first_lanes(count * size, 1), from);
}

OWK_INLINE void vec_store_first(void *to, vec_u8 lanes, int64_t count, const int size) {
    _mm512_mask_storeu_epi8(to, vec_first_lanes(count * size, 1), (__m512i)lanes);
}

OWK_INLINE __m256i vec_load_two_pieces(const char *from, int64_t distance) {
    return _mm256_set_m128i(vec_load_16(from + distance), vec_load_16(from));
}

OWK_INLINE vec_u8 vec_load_pieces(const char *from, int64_t distance, const int count) {
    const __m512i low = _mm512_castsi256_si512(vec_load_two_pieces(from, distance));
    if (count == 2)
        return (vec_u8)low;
    return (vec_u8)_mm512_inserti64x4(low, vec_load_two_pieces(from + 2 * distance, distance), 1);
}

OWK_INLINE vec_u8 vec_min(vec_u8 first, vec_u8 second, const int size) {
    const __m512i a = (__m512i)first, b = (__m512i)second;
    return (vec_u8)(size == 1   ? _mm512_min_epi8(a, b)
                    : size == 2 ? _mm512_min_epi16(a, b)
                    : size == 4 ? _mm512_min_epi32(a, b)
                                : _mm512_min_epi64(a, b));
}

OWK_INLINE vec_u8 vec_max(vec_u8 first, vec_u8 second, const int size) {
    const __m512i a = (__m512i)first, b = (__m512i)second;
    return (vec_u8)(size == 1   ? _mm512_max_epi8(a, b)
                    : size == 2 ? _mm512_max_epi16(a, b)
                    : size == 4 ? _mm512_max_epi32(a, b)
                                : _mm512_max_epi64(a, b));
}

OWK_INLINE vec_u8 vec_apply_sign(vec_u8 magnitudes, vec_u8 signs, const int size) {
    return vec_subtract_where(vec_mask_of(signs, size), (vec_u8){0}, magnitudes, magnitudes, size);
}

OWK_INLINE int64_t vec_sum_bytes(vec_u8 bytes) {
    return _mm512_reduce_add_epi64(_mm512_sad_epu8((__m512i)bytes, _mm512_setzero_si512()));
}

OWK_INLINE vec_u8 vec_interleave_low(vec_u8 first, vec_u8 second, const int size) {
    const __m512i a = (__m512i)first, b = (__m512i)second;
    return (vec_u8)(size == 1   ? _mm512_unpacklo_epi8(a, b)
                    : size == 2 ? _mm512_unpacklo_epi16(a, b)
                    : size == 4 ? _mm512_unpacklo_epi32(a, b)
                                : _mm512_unpacklo_epi64(a, b));
}

OWK_INLINE vec_u8 vec_interleave_high(vec_u8 first, vec_u8 second, const int size) {
    const __m512i a = (__m512i)first, b = (__m512i)second;
    return (vec_u8)(size == 1   ? _mm512_unpackhi_epi8(a, b)
                    : size == 2 ? _mm512_unpackhi_epi16(a, b)
                    : size == 4 ? _mm512_unpackhi_epi32(a, b)
                                : _mm512_unpackhi_epi64(a, b));
}

/* Packing works within each 16 bytes, and leaves the halves of two vectors' results in turn. */
OWK_INLINE vec_u8 vec_order_packed_pair(__m512i packed) {
    const vec_u64 order = {0, 2, 4, 6, 1, 3, 5, 7};
    return (vec_u8)_mm512_permutexvar_epi64((__m512i)order, packed);
}

OWK_INLINE __m512i vec_pack_dwords(const vec_u8 *pair) {
    return _mm512_packs_epi32((__m512i)pair[0], (__m512i)pair[1]);
}

OWK_INLINE vec_u8 vec_low_bytes(const vec_u8 *v, const int size) {
    if (size == 1)
        return v[0];
    if (size == 2)
        return vec_order_packed_pair(_mm512_packus_epi16((__m512i)v[0], (__m512i)v[1]));
    const __m512i first = vec_pack_dwords(v), second = vec_pack_dwords(v + 2);
    if (size == 4) {
        const vec_u32 place = (vec_u32)vec_lane_numbers(4);
        return (vec_u8)_mm512_permutexvar_epi32((__m512i)(place % 4 * 4 + place / 4),
                                                _mm512_packus_epi16(first, second));
    }
    const __m512i pairs =
        _mm512_packus_epi16(_mm512_packs_epi32(first, second),
                            _mm512_packs_epi32(vec_pack_dwords(v + 4), vec_pack_dwords(v + 6)));
    const vec_u16 place = (vec_u16)vec_lane_numbers(2);
    return (vec_u8)_mm512_permutexvar_epi16((__m512i)(place % 4 * 8 + place / 4), pairs);
}

OWK_INLINE vec_u8 vec_widen_mask(const void *bytes, const int size) {
    return size == 1   ? vec_load_bytes(bytes)
           : size == 2 ? (vec_u8)_mm512_cvtepi8_epi16(vec_load_32(bytes))
           : size == 4 ? (vec_u8)_mm512_cvtepi8_epi32(vec_load_16(bytes))
                       : (vec_u8)_mm512_cvtepi8_epi64(vec_load_8(bytes));
}
