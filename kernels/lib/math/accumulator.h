/* Running sums that neither drift with length nor overflow on the way. */
#pragma once

#include <float.h>
#include <math.h>

#include "kernels/lib/math/wide.h"

#if OWK_WIDTH == 4

/* For float32 and narrower, a double has range and digits to spare. */
typedef double owk_real_accumulator;

#define OWK_HEADROOM 1.0

OWK_INLINE double owk_real_accumulator_zero(void) { return 0; }
OWK_INLINE double owk_real_accumulator_start(double term) { return term; }
OWK_INLINE double owk_real_accumulator_add(double sum, double term) { return sum + term; }
OWK_INLINE double owk_real_accumulator_combine(double a, double b) { return a + b; }
OWK_INLINE bool owk_real_accumulator_is_finite(double sum) { return fabs(sum) <= DBL_MAX; }
OWK_INLINE double owk_real_accumulator_sum(double sum) { return sum; }
OWK_INLINE double owk_real_accumulator_divide(double sum, double divisor) { return sum / divisor; }

#else

/* Doubles have nothing wider. Terms are scaled down by OWK_HEADROOM, so that their sum cannot
 * overflow. `low` gathers what adding to `high` rounds off, and `underflow` what scaling does. */
typedef struct owk_real_accumulator {
    double high, low, underflow;
} owk_real_accumulator;

#define OWK_HEADROOM 0x1p48

OWK_INLINE owk_real_accumulator owk_real_accumulator_zero(void) {
    const owk_real_accumulator zero = {0, 0, 0};
    return zero;
}

/* Unlike zero plus the term, this keeps a -0.0 for owk_real_accumulator_divide. */
OWK_INLINE owk_real_accumulator owk_real_accumulator_start(double term) {
    const double scaled = term * (1 / OWK_HEADROOM);
    const owk_real_accumulator sum = {scaled, 0, term - scaled * OWK_HEADROOM};
    return sum;
}

/* From a sum that was not scaled, and what its additions rounded off. */
OWK_INLINE owk_real_accumulator owk_real_accumulator_of(double high, double low) {
    const owk_real_accumulator first = owk_real_accumulator_start(high),
                               second = owk_real_accumulator_start(low);
    const owk_real_accumulator sum = {first.high, second.high, first.underflow + second.underflow};
    return sum;
}

/* And back, which may overflow. */
OWK_INLINE void owk_real_accumulator_unscale(owk_real_accumulator sum, double *high, double *low) {
    *high = sum.high * OWK_HEADROOM;
    *low = sum.low * OWK_HEADROOM + sum.underflow;
}

/* Knuth's two-sum, whose error term is exact. */
OWK_INLINE owk_real_accumulator owk_two_sum(owk_real_accumulator sum, double scaled) {
    const double high = sum.high + scaled, taken = high - sum.high;
    sum.low += (sum.high - (high - taken)) + (scaled - taken);
    sum.high = high;
    return sum;
}

OWK_INLINE owk_real_accumulator owk_real_accumulator_add(owk_real_accumulator sum, double term) {
    const double scaled = term * (1 / OWK_HEADROOM);
    sum.underflow += term - scaled * OWK_HEADROOM;
    return owk_two_sum(sum, scaled);
}

OWK_INLINE owk_real_accumulator owk_real_accumulator_combine(owk_real_accumulator a,
                                                             owk_real_accumulator b) {
    a.low += b.low;
    a.underflow += b.underflow;
    return owk_two_sum(a, b.high);
}

OWK_INLINE bool owk_real_accumulator_is_finite(owk_real_accumulator sum) {
    return fabs(sum.high) <= DBL_MAX;
}

/* After an infinite term, only `high` means anything. */
OWK_INLINE double owk_real_accumulator_sum(owk_real_accumulator sum) {
    const double whole = (sum.high + sum.low) * OWK_HEADROOM + sum.underflow;
    return owk_real_accumulator_is_finite(sum) ? whole : sum.high;
}

/* A large sum is divided while it is scaled, and a small one after. Dividing the remainder too
 * makes the mean of equal terms exact. */
OWK_INLINE double owk_real_accumulator_divide(owk_real_accumulator sum, double divisor) {
    const double whole = (sum.high + sum.low) * OWK_HEADROOM + sum.underflow;
    const double rest = (sum.high * OWK_HEADROOM - whole) + sum.low * OWK_HEADROOM + sum.underflow;
    const bool is_large = !(fabs(sum.high) <= 0x1p-900 * divisor); /* or NaN */
    const bool stays_scaled =
        is_large | ((sum.high == 0) & (whole == 0)); /* a zero keeps its sign */
    const double high = stays_scaled ? sum.high : whole, low = stays_scaled ? sum.low : rest;
    const double rough = high / divisor,
                 refined = rough + (fma(-rough, divisor, high) + low) / divisor;
    const bool can_refine = (rough != 0) & (fabs(rough) <= DBL_MAX);
    return (can_refine ? refined : rough) * (stays_scaled ? OWK_HEADROOM : 1);
}

#endif

/* The same, for values of the compute type's kind. */
#if defined(OWK_COMPUTES_INTEGER)

typedef uint64_t owk_accumulator;

OWK_INLINE owk_accumulator owk_accumulator_zero(void) { return 0; }
OWK_INLINE owk_accumulator owk_accumulator_add(owk_accumulator sum, owk_wide x) {
    return sum + (uint64_t)x;
}
OWK_INLINE owk_accumulator owk_accumulator_combine(owk_accumulator a, owk_accumulator b) {
    return a + b;
}
OWK_INLINE owk_wide owk_accumulator_sum(owk_accumulator sum) { return (owk_wide)sum; }

#elif defined(OWK_COMPUTES_FLOAT)

typedef owk_real_accumulator owk_accumulator;

OWK_INLINE owk_accumulator owk_accumulator_zero(void) { return owk_real_accumulator_zero(); }
OWK_INLINE owk_accumulator owk_accumulator_start(owk_wide x) {
    return owk_real_accumulator_start(x);
}
OWK_INLINE owk_accumulator owk_accumulator_add(owk_accumulator sum, owk_wide x) {
    return owk_real_accumulator_add(sum, x);
}
OWK_INLINE owk_accumulator owk_accumulator_combine(owk_accumulator a, owk_accumulator b) {
    return owk_real_accumulator_combine(a, b);
}
OWK_INLINE owk_wide owk_accumulator_sum(owk_accumulator sum) {
    return owk_real_accumulator_sum(sum);
}
OWK_INLINE owk_wide owk_accumulator_divide(owk_accumulator sum, double n) {
    return owk_real_accumulator_divide(sum, n);
}

#else

typedef struct owk_accumulator {
    owk_real_accumulator real, imaginary;
} owk_accumulator;

OWK_INLINE owk_accumulator owk_accumulator_of(owk_real_accumulator real,
                                              owk_real_accumulator imaginary) {
    const owk_accumulator sum = {real, imaginary};
    return sum;
}

OWK_INLINE owk_accumulator owk_accumulator_zero(void) {
    return owk_accumulator_of(owk_real_accumulator_zero(), owk_real_accumulator_zero());
}

OWK_INLINE owk_accumulator owk_accumulator_start(owk_wide x) {
    return owk_accumulator_of(owk_real_accumulator_start(x.real),
                              owk_real_accumulator_start(x.imaginary));
}

OWK_INLINE owk_accumulator owk_accumulator_add(owk_accumulator sum, owk_wide x) {
    return owk_accumulator_of(owk_real_accumulator_add(sum.real, x.real),
                              owk_real_accumulator_add(sum.imaginary, x.imaginary));
}

OWK_INLINE owk_accumulator owk_accumulator_combine(owk_accumulator a, owk_accumulator b) {
    return owk_accumulator_of(owk_real_accumulator_combine(a.real, b.real),
                              owk_real_accumulator_combine(a.imaginary, b.imaginary));
}

OWK_INLINE owk_wide owk_accumulator_sum(owk_accumulator sum) {
    return owk_complex_of(owk_real_accumulator_sum(sum.real),
                          owk_real_accumulator_sum(sum.imaginary));
}

OWK_INLINE owk_wide owk_accumulator_divide(owk_accumulator sum, double n) {
    return owk_complex_of(owk_real_accumulator_divide(sum.real, n),
                          owk_real_accumulator_divide(sum.imaginary, n));
}

#endif
