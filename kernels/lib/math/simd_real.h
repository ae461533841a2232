/* What one instruction computes in a float compute type: a vector on the CPU, and one value in a
 * CUDA thread. A formula that is written on it serves both. It has +, -, * and /, with a number on
 * either side too. */
#pragma once

#ifdef __cplusplus

#include "kernels/lib/math/values.h"

typedef owk_value owk_simd;

OWK_INLINE owk_simd owk_simd_of(owk_value value) { return value; }
OWK_INLINE owk_simd owk_simd_abs(owk_simd x) { return OWK_REAL(fabs)(x); }
OWK_INLINE owk_simd owk_simd_exp(owk_simd x) { return OWK_REAL(exp)(x); }
OWK_INLINE owk_simd owk_simd_log(owk_simd x) { return OWK_REAL(log)(x); }
OWK_INLINE owk_simd owk_simd_log1p(owk_simd x) { return OWK_REAL(log1p)(x); }

OWK_INLINE owk_simd owk_simd_multiply_add(owk_simd a, owk_simd b, owk_simd c) {
    return OWK_REAL(fma)(a, b, c);
}

OWK_INLINE owk_simd owk_simd_if_less(owk_simd a, owk_simd b, owk_simd yes, owk_simd no) {
    return a < b ? yes : no;
}

#else

#include "kernels/lib/math/cpu/exp.h"
#include "kernels/lib/math/cpu/log.h"

typedef vec_real owk_simd;

OWK_INLINE owk_simd owk_simd_of(owk_value value) { return VEC_REAL(value); }
OWK_INLINE owk_simd owk_simd_abs(owk_simd x) { return vec_abs(x); }

/* Without fused multiply-add, it is off by a last place for each unit of x. */
OWK_INLINE owk_simd owk_simd_exp(owk_simd x) {
    const vec_real bounded = vec_at_most(vec_at_least(x, -OWK_EXP_VANISHES), OWK_EXP_VANISHES);
    const vec_exp_parts parts = vec_exp_split(vec_exactly(bounded));
    return vec_exp_scale(vec_exp_fraction(parts), parts);
}

/* For x from 0 to 2^64. At 0 it is finite, and below the logarithm of any positive number. */
OWK_INLINE owk_simd owk_simd_log(owk_simd x) {
    const vec_log_parts parts = vec_log_split(x * 0x1p54F); /* which is not subnormal */
    return vec_rounded(vec_log_join(parts.n - 54, vec_log_fraction(parts.f)));
}

/* For a finite x above -1, or NaN. */
OWK_INLINE owk_simd owk_simd_log1p(owk_simd x) { return vec_log1p(vec_exactly(x)); }

OWK_INLINE owk_simd owk_simd_multiply_add(owk_simd a, owk_simd b, owk_simd c) {
    return vec_fma(a, b, c);
}

OWK_INLINE owk_simd owk_simd_if_less(owk_simd a, owk_simd b, owk_simd yes, owk_simd no) {
    return vec_where(vec_below(a, b), yes, no);
}

#endif
