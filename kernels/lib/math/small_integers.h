/* Between int64 and double by an addition, since AVX2 has no vector conversion. A sum with the
 * pivot is a whole number that the double's low bits hold. */
#pragma once

#include "runtime/platform/base.h"

#define OWK_INTEGER_PIVOT 0x1.8p52
#define OWK_INTEGER_PIVOT_BITS UINT64_C(0x4338000000000000)

/* Zero where the conversions below are exact: from -2^50 to just under 2^50. */
OWK_INLINE uint64_t owk_bits_beyond_small(int64_t n) {
    return ((uint64_t)n + (UINT64_C(1) << 50)) >> 51;
}

OWK_INLINE double owk_small_to_double(int64_t n) {
    return owk_bits_double((uint64_t)n + OWK_INTEGER_PIVOT_BITS) - OWK_INTEGER_PIVOT;
}

OWK_INLINE int64_t owk_whole_to_small(double whole) {
    return (int64_t)(owk_double_bits(whole + OWK_INTEGER_PIVOT) - OWK_INTEGER_PIVOT_BITS);
}
