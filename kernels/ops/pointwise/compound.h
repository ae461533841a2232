/* Several operations in one pass, as optimisers use. Each is rounded in the compute type. */
#pragma once

#include "kernels/ops/pointwise/arithmetic.h"
#include "kernels/ops/pointwise/division.h"

OWK_INLINE owk_value addcmul_of(owk_value self, owk_value a, owk_value b, owk_value value) {
    return owk_add(self, owk_multiply(scaled(a, value), b));
}

#ifndef OWK_COMPUTES_INTEGER
OWK_INLINE owk_value addcdiv_of(owk_value self, owk_value a, owk_value b, owk_value value) {
    return owk_add(self, div_of(scaled(a, value), b));
}

/* From the nearer end, so that the weights 0 and 1 give the ends exactly. */
OWK_INLINE owk_value lerp_of(owk_value start, owk_value end, owk_value weight) {
#ifdef OWK_COMPUTES_COMPLEX
    const bool is_near_start =
        weight.real * weight.real + weight.imaginary * weight.imaginary < 0.25;
#else
    const bool is_near_start = OWK_REAL(fabs)(weight) < (owk_value)0.5;
#endif
    const owk_value share = is_near_start ? weight : owk_add(weight, owk_value_of(-1));
    return owk_add(is_near_start ? start : end, owk_multiply(share, owk_add(end, negated(start))));
}

OWK_INLINE owk_value lerp_scalar_of(owk_value start, owk_value end, owk_value weight) {
    return lerp_of(start, end, weight);
}
#endif
