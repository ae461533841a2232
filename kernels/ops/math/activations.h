/* The activations of neural networks. */
#pragma once

#include "kernels/lib/math/activations.h"
#include "kernels/lib/math/complex_functions.h"
#include "kernels/ops/math/names.h"
#include "kernels/ops/math/rough.h"

OWK_INLINE owk_value sigmoid_of(owk_value x) { return OWK_OWN(sigmoid)(x); }
OWK_INLINE owk_value silu_of(owk_value x) { return OWK_OWN(silu)(x); }

#ifdef OWK_COMPUTES_FLOAT
OWK_INLINE owk_value gelu_erf_of(owk_value x) { return OWK_OWN(gelu)(x); }
OWK_INLINE owk_value gelu_tanh_of(owk_value x) { return OWK_OWN(gelu_tanh)(x); }

OWK_INLINE owk_value elu_of(owk_value x, owk_value alpha, owk_value scale, owk_value input_scale) {
    return x < 0 ? OWK_FITTED(expm1)(x * input_scale) * (alpha * scale) : x * scale;
}

OWK_INLINE owk_value elu_backward_of(owk_value gradient, owk_value x, owk_value alpha,
                                     owk_value scale, owk_value input_scale, owk_value is_result) {
    const owk_value depth = alpha * scale;
    const owk_value from_input = depth * OWK_FITTED(exp)(x * input_scale);
    return gradient * (x > 0 ? scale : input_scale * (is_result != 0 ? x + depth : from_input));
}

OWK_INLINE owk_value within(owk_value x, owk_value limit) {
    return x < -limit ? -limit : x > limit ? limit : x;
}

/* The slope of x sigmoid(gate), where the gate has the sign of x and the slope `gate_slope`. */
OWK_INLINE owk_value gated_slope(owk_value x, owk_value gate, owk_value gate_slope) {
    const owk_value decay = OWK_FITTED(exp)(-OWK_REAL(fabs)(gate)), share = 1 / (1 + decay);
    return ((x < 0 ? decay : 1) + x * gate_slope * decay * share) * share;
}

OWK_INLINE owk_value silu_backward_of(owk_value gradient, owk_value x) {
    const owk_value bounded = within(x, 760);
    return gradient * gated_slope(bounded, bounded, 1);
}

OWK_INLINE owk_value gelu_tanh_backward_of(owk_value gradient, owk_value x) {
    const owk_value bounded = within(x, 22),
                    linear = (owk_value)(OWK_GELU_LINEAR + OWK_GELU_LINEAR_LOW);
    const owk_value curve = (owk_value)OWK_GELU_CUBIC * bounded * bounded;
    return gradient * gated_slope(bounded, bounded * (linear + curve), linear + 3 * curve);
}

OWK_INLINE owk_value gelu_erf_backward_of(owk_value gradient, owk_value x) {
    return gradient * OWK_OWN(gelu_slope)(x);
}
#else
OWK_INLINE owk_value silu_backward_of(owk_value gradient, owk_value z) {
    const owk_value rest = sigmoid_of(owk_complex_scale(z, -1));
    const owk_value slope =
        owk_multiply(sigmoid_of(z), owk_add(owk_value_of(1), owk_multiply(z, rest)));
    return owk_multiply(gradient, owk_conjugate(slope));
}
#endif
