/* The CPU's own forms of the activations. Those in float64 follow the float32 ones of
 * kernels/lib/math/activations.h. */
#pragma once

#include "kernels/lib/math/activations.h"
#include "kernels/lib/math/cpu/exp.h"

#if OWK_WIDTH == 4
/* The whole is too long a chain for the processor to overlap one vector with the next. */
static inline void gelu_erf_block(float *results, const float *x, int64_t count) {
    enum { PIECE = 256 };
    for (int64_t now; (now = owk_min(count, PIECE)) > 0; count -= now, x += now, results += now) {
        float factors[PIECE], rests[PIECE];
        uint32_t exponents[PIECE];
        for (int64_t i = 0; i < now; i++) {
            const float a = owk_gelu_magnitude(x[i]);
            const owk_exp_parts bell = owk_gelu_bell(a);
            factors[i] = owk_gelu_ratio(a);
            rests[i] = bell.r;
            exponents[i] = bell.biased_n;
        }
        for (int64_t i = 0; i < now; i++)
            factors[i] = owk_gelu_factor(factors[i]);
        for (int64_t i = 0; i < now; i++)
            results[i] = owk_gelu_from(x[i], factors[i], (owk_exp_parts){rests[i], exponents[i]});
    }
}
#else
OWK_INLINE vec_exp_parts decay_of(vec_real x) {
    return vec_exp_split(vec_exactly(-vec_at_most(vec_abs(x), OWK_EXP_VANISHES)));
}

OWK_INLINE vec_real exp_of_parts(vec_exp_parts parts) {
    return vec_exp_scale(vec_exp_fraction(parts), parts);
}

OWK_INLINE vec_real sigmoid_vector(vec_real x) {
    const vec_real decay = exp_of_parts(decay_of(x));
    return vec_where(vec_below(x, 0), decay, 1) / (1 + decay);
}

/* x sigmoid(gate), given the parts of e^-|gate| for a gate that has the sign of x. */
OWK_INLINE vec_real gated(vec_real x, vec_exp_parts decay) {
    const vec_real fraction = vec_exp_fraction(decay);
    return vec_where(vec_below(x, 0), vec_exp_scale(x * fraction, decay), x) /
           (1 + vec_exp_scale(fraction, decay));
}

OWK_INLINE vec_real silu_vector(vec_real x) {
    return gated(vec_at_least(x, -OWK_EXP_VANISHES), decay_of(x));
}

/* max(x, 0) less the tail, which is the bell times a factor that is smooth in a / (a + 4). */
OWK_INLINE vec_real gelu_erf_vector(vec_real x) {
    const vec_real a = vec_at_most(vec_abs(x), 38.7), ratio = a / (a + 4);
    const vec_exp_parts bell = vec_exp_split(vec_product(a * -0.5, a));
    const vec_real factor = ratio * VEC_POLYNOMIAL(ratio - 0.5, GELU_TERMS);
    return vec_where(vec_below(x, 0), -0.0, x) -
           vec_exp_scale(factor * vec_exp_fraction(bell), bell);
}

OWK_INLINE vec_real gelu_tanh_vector(vec_real x) {
    const vec_real a = vec_at_most(vec_abs(x), 22);
    const vec_pair square = vec_product(a, a);
    const vec_pair slope =
        vec_product_plus(square.high, VEC_REAL(OWK_GELU_CUBIC), VEC_REAL(OWK_GELU_LINEAR));
    const vec_real lost = vec_fma(square.low, OWK_GELU_CUBIC, slope.low) +
                          vec_fma(square.high, OWK_GELU_CUBIC_LOW, OWK_GELU_LINEAR_LOW);
    const vec_pair gate = vec_product(-a, slope.high);
    return gated(vec_at_least(x, -22),
                 vec_exp_split((vec_pair){gate.high, vec_fma(-a, lost, gate.low)}));
}

OWK_INLINE vec_real elu_vector(vec_real x, double alpha, double scale, double input_scale) {
    return vec_where(vec_below(x, 0), vec_expm1(x * input_scale) * (alpha * scale), x * scale);
}

OWK_INLINE vec_real vec_within(vec_real x, double limit) {
    return vec_at_most(vec_at_least(x, -limit), limit);
}

OWK_INLINE vec_real elu_backward_vector(vec_real gradient, vec_real x, double alpha, double scale,
                                        double input_scale, double is_result) {
    const double depth = alpha * scale;
    const vec_real exponent = vec_within(x * input_scale, OWK_EXP_VANISHES);
    const vec_real below =
        is_result != 0 ? x + depth : depth * exp_of_parts(vec_exp_split(vec_exactly(exponent)));
    return gradient * vec_where(vec_below(0, x), scale, input_scale * below);
}

OWK_INLINE vec_real gated_slope_vector(vec_real x, vec_real gate, vec_real gate_slope) {
    const vec_real decay = exp_of_parts(decay_of(gate)), share = 1 / (1 + decay);
    return vec_fma(x * gate_slope * decay, share, vec_where(vec_below(x, 0), decay, 1)) * share;
}

OWK_INLINE vec_real silu_backward_vector(vec_real gradient, vec_real x) {
    return gradient * gated_slope_vector(vec_within(x, OWK_EXP_VANISHES), x, VEC_REAL(1.0));
}

OWK_INLINE vec_real gelu_tanh_backward_vector(vec_real gradient, vec_real x) {
    const double linear = OWK_GELU_LINEAR + OWK_GELU_LINEAR_LOW;
    const vec_real bounded = vec_within(x, 22), curve = OWK_GELU_CUBIC * bounded * bounded;
    return gradient * gated_slope_vector(bounded, bounded * (linear + curve), linear + 3 * curve);
}

OWK_INLINE vec_real gelu_erf_backward_vector(vec_real gradient, vec_real x) {
    const vec_real a = vec_at_most(vec_abs(x), 38.7), inverse = 1 / (a + 4);
    const vec_real factor =
        vec_fma(inverse, VEC_POLYNOMIAL(a * inverse - 0.5, GELU_TERMS), a * -OWK_BELL_HEIGHT);
    const vec_real at_negative = factor * exp_of_parts(vec_exp_split(vec_product(a * -0.5, a)));
    return gradient * vec_where(vec_below(x, 0), at_negative, 1 - at_negative);
}
#endif
