/* Floats with an exponent of their own, so that a product neither overflows nor underflows on the
 * way. Scaling by a power of two is exact: each multiplication rounds as a double's would, if its
 * range had no end. Nothing here branches, so that loops over it vectorise. */
#pragma once

#include "kernels/lib/math/wide.h"

#ifndef OWK_COMPUTES_INTEGER

/* mantissa * 2^exponent. Zero, infinity and NaN are mantissas, whatever the exponent. */
typedef struct owk_scaled {
    owk_wide mantissa;
    int64_t exponent;
} owk_scaled;

OWK_INLINE double owk_power_of_two(int64_t exponent) {
    return owk_bits_double((uint64_t)(exponent + 1023) << 52);
}

/* The power of two that takes a normal x into [0.5, 8). It is itself normal for every x. */
OWK_INLINE double owk_normalizer_of_real(double x) {
    return owk_bits_double((~owk_double_bits(x) & UINT64_C(0x7fc) << 52) | UINT64_C(1) << 52);
}

#ifdef OWK_COMPUTES_COMPLEX
/* That of the larger part. */
OWK_INLINE double owk_normalizer_of(owk_wide x) {
    const double real = owk_normalizer_of_real(x.real),
                 imaginary = owk_normalizer_of_real(x.imaginary);
    return real < imaginary ? real : imaginary;
}
#else
OWK_INLINE double owk_normalizer_of(owk_wide x) { return owk_normalizer_of_real(x); }
#endif

OWK_INLINE owk_scaled owk_scaled_normalize(owk_scaled x) {
    const double normalizer = owk_normalizer_of(x.mantissa);
    const owk_scaled same = {owk_wide_scale(x.mantissa, normalizer),
                             x.exponent + 1023 - (int64_t)(owk_double_bits(normalizer) >> 52)};
    return same;
}

/* A float32 is left as it is, since a double has the range for six of them. */
OWK_INLINE owk_scaled owk_scaled_of(owk_value value) {
    const owk_scaled plain = {value, 0};
    return OWK_WIDTH == 4 ? plain : owk_scaled_normalize(plain);
}

/* It does not normalise, so the caller must keep the mantissa in range. */
OWK_INLINE owk_scaled owk_scaled_times(owk_scaled a, owk_scaled b) {
    const owk_scaled product = {owk_wide_multiply(a.mantissa, b.mantissa), a.exponent + b.exponent};
    return product;
}

OWK_INLINE owk_scaled owk_scaled_multiply(owk_scaled a, owk_scaled b) {
    return owk_scaled_normalize(owk_scaled_times(a, b));
}

/* Of a normalised number. No one double is a large enough factor, and only the second rounds. */
OWK_INLINE owk_wide owk_scaled_value(owk_scaled x) {
    const int64_t exponent = owk_max(owk_min(x.exponent, 2044), -2044);
    const int64_t half = (int64_t)((uint64_t)(exponent + 2044) / 2) - 1022;
    return owk_wide_scale(owk_wide_scale(x.mantissa, owk_power_of_two(half)),
                          owk_power_of_two(exponent - half));
}

#endif
