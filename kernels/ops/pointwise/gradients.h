/* The backward steps that need no transcendental function. */
#pragma once

#include "kernels/ops/pointwise/arithmetic.h"

#ifndef OWK_COMPUTES_COMPLEX
OWK_INLINE owk_value threshold_backward_of(owk_value x, owk_value gradient, owk_value threshold) {
    return x <= threshold ? 0 : gradient;
}
#endif

#ifdef OWK_COMPUTES_FLOAT
OWK_INLINE owk_value hardtanh_backward_of(owk_value gradient, owk_value x, owk_value low,
                                          owk_value high) {
    return x <= low || x >= high ? 0 : gradient;
}

/* With a slope that is not negative, the result has the input's sign, so either will do. */
OWK_INLINE owk_value leaky_relu_backward_of(owk_value x, owk_value gradient,
                                            owk_value negative_slope, owk_value is_result) {
    (void)is_result;
    return x > 0 ? gradient : gradient * negative_slope;
}

OWK_INLINE owk_value native_dropout_backward_of(owk_value gradient, bool is_kept, owk_value scale) {
    return gradient * (is_kept ? owk_value_of(1) : owk_value_of(0)) * scale;
}
#endif

#ifndef OWK_COMPUTES_INTEGER
OWK_INLINE owk_value one_minus(owk_value x) { return owk_add(owk_value_of(1), negated(x)); }

OWK_INLINE owk_value sigmoid_backward_of(owk_value gradient, owk_value y) {
    return owk_multiply(gradient, owk_conjugate(owk_multiply(one_minus(y), y)));
}

OWK_INLINE owk_value tanh_backward_of(owk_value gradient, owk_value y) {
    return owk_multiply(gradient, owk_conjugate(one_minus(owk_multiply(y, y))));
}
#endif
