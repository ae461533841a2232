/* The exponentials of a softmax, whose arguments are never positive. Each is scaled by
 * OWK_EXP_SCALE: that factor keeps every one that matters a normal number, and cancels in the
 * quotient.
 *
 * e^x is 2^n e^r, with |r| at most log(2) / 2. The two steps are apart so that the CPU can give
 * each a loop: one long chain of operations would wait on its latency. */
#pragma once

#include "kernels/lib/math/compute.h"
#include "kernels/lib/math/exp.h"

#define OWK_EXP_SCALE 0x1p64

typedef struct owk_scaled_exp_parts {
    owk_value r, factor;
} owk_scaled_exp_parts;

#if OWK_WIDTH == 4

OWK_INLINE owk_scaled_exp_parts owk_scaled_exp_split(float x) {
    const float lowest = -(127 + 64) * (float)M_LN2; /* where the factor's bits come out as zero */
    const owk_exp_parts parts = owk_exp_split(x < lowest ? lowest : x);
    const owk_scaled_exp_parts split = {parts.r, owk_bits_float((parts.biased_n - 127 + 64) << 23)};
    return split;
}

OWK_INLINE float owk_scaled_exp_join(float r, float factor) {
    const owk_exp_parts parts = {r, 0};
    return owk_exp_fraction(parts) * factor;
}

#else

/* a + b * c, rounded once where the target can. */
OWK_INLINE double owk_plus_product(double a, double b, double c) {
#ifdef OWK_HAS_FMA
    return fma(b, c, a);
#else
    return a + b * c;
#endif
}

OWK_INLINE owk_scaled_exp_parts owk_scaled_exp_split(double x) {
    const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    const double lowest = -(1023 + 64) * M_LN2, bounded = x < lowest ? lowest : x;
    /* A sum with the pivot is rounded to a whole number, and has the factor's exponent at its foot.
     */
    const double pivot = 0x1.8p52 + 1023 + 64, pivoted = owk_plus_product(pivot, bounded, M_LOG2E);
    const double n = pivoted - pivot;
    const owk_scaled_exp_parts split = {
        owk_plus_product(owk_plus_product(bounded, n, -ln2_high), n, -ln2_low),
        owk_bits_double(owk_double_bits(pivoted) << 52)};
    return split;
}

/* Taylor's series to the 13th power, which is off by less than 2^-57. */
OWK_INLINE double owk_scaled_exp_join(double r, double factor) {
    const double r2 = r * r;
    double rest = owk_plus_product(1. / 479001600, r, 1. / 6227020800);
    rest = owk_plus_product(owk_plus_product(1. / 3628800, r, 1. / 39916800), r2, rest);
    rest = owk_plus_product(owk_plus_product(1. / 40320, r, 1. / 362880), r2, rest);
    rest = owk_plus_product(owk_plus_product(1. / 720, r, 1. / 5040), r2, rest);
    rest = owk_plus_product(owk_plus_product(1. / 24, r, 1. / 120), r2, rest);
    rest = owk_plus_product(owk_plus_product(1. / 2, r, 1. / 6), r2, rest);
    return (1 + owk_plus_product(r, r2, rest)) * factor;
}

#endif

OWK_INLINE owk_value owk_scaled_exp(owk_value x, owk_value max) {
    const owk_scaled_exp_parts split = owk_scaled_exp_split(x - max);
    return owk_scaled_exp_join(split.r, split.factor);
}
