/* Whole products of 32-bit integers. Compilers do not find the instruction for themselves. */
#pragma once

#include "kernels/lib/simd/bytes.h"

#if defined(__SSE2__) && VEC_BYTES == 16
#include <emmintrin.h>
#endif

/* The lower half of each lane, times the factor. */
OWK_INLINE vec_u64 vec_multiply_lower_halves(vec_u64 lanes, uint32_t factor) {
#if defined(OWK_FOR_AVX512)
    return (vec_u64)_mm512_mul_epu32((__m512i)lanes, _mm512_set1_epi64(factor));
#elif defined(OWK_FOR_AVX2)
    return (vec_u64)_mm256_mul_epu32((__m256i)lanes, _mm256_set1_epi64x(factor));
#elif defined(OWK_FOR_NEON)
    return (vec_u64)vmull_n_u32(vmovn_u64((uint64x2_t)lanes), factor);
#elif defined(__SSE2__)
    return (vec_u64)_mm_mul_epu32((__m128i)lanes, _mm_set1_epi64x(factor));
#else
    return (lanes & UINT32_MAX) * factor;
#endif
}
