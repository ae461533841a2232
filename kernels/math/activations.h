/* The S-shaped functions, and the activations built on them, for the CPU and CUDA. Each keeps its
 * relative accuracy where it decays, and gives its limit at an infinity. */
#pragma once

#include "kernels/math/exp.h"

OWK_INLINE float owk_tanh_f32(float x) {
    const float terms[] = {-3.33332807e-01F, 1.33314058e-01F, -5.37365153e-02F, 2.06281673e-02F,
                           -5.69229620e-03F};
    const float a = fabsf(x), square = a * a;
    const float near =
        owk_multiply_add_f32(a * square, owk_polynomial_f32(square, terms, OWK_COUNT(terms)), a);
    const float far = 1 - 2 / (owk_exp_in_range_f32(2 * a) + 1);
    return copysignf(a > 10 ? 1 : a > 0.625F ? far : near, x);
}

OWK_INLINE float owk_erf_f32(float x) {
    const float near_terms[] = {1.28379166e-01F,  -3.76126260e-01F, 1.12835787e-01F,
                                -2.68533472e-02F, 5.18716220e-03F,  -7.99785310e-04F,
                                7.80690316e-05F};
    const float far_terms[] = {-1.84960556e+00F, -2.63896275e+00F, -8.43172371e-01F,
                               -4.12622020e-02F, 9.45262611e-03F,  -1.48095097e-03F,
                               9.00427112e-05F};
    const float a = fabsf(x);
    const float near =
        owk_multiply_add_f32(a, owk_polynomial_f32(a * a, near_terms, OWK_COUNT(near_terms)), a);
    const float log_of_erfc = owk_polynomial_f32(a - 1, far_terms, OWK_COUNT(far_terms));
    const float far = 1 - owk_exp_in_range_f32(log_of_erfc);
    return copysignf(a > 4 ? 1 : a > 1 ? far : near, x);
}

OWK_INLINE float owk_sigmoid_f32(float x) {
    const float decay = owk_exp_bounded_f32(-fabsf(x));
    return (x < 0 ? decay : 1) / (1 + decay);
}

/* x sigmoid(gate), for a gate that has the sign of x and is no smaller. The product is taken before
 * the scaling, as e^gate is subnormal sooner than the result. */
OWK_INLINE float owk_gated_f32(float x, float gate) {
    const owk_exp_parts parts = owk_exp_split(-fabsf(gate));
    const float fraction = owk_exp_fraction(parts);
    const float numerator = gate < 0 ? owk_exp_scale(x * fraction, parts) : x;
    const float result = numerator / (1 + owk_exp_scale(fraction, parts));
    return gate < -110 ? -0.0F : gate > 20 ? x : result;
}

OWK_INLINE float owk_silu_f32(float x) { return owk_gated_f32(x, x); }

/* x Phi(x), which is max(x, 0) less the tail |x| Phi(-|x|). The tail is e^(-x^2 / 2) times a factor
 * that is smooth in |x| / (|x| + 3). */
OWK_INLINE float owk_gelu_f32(float x) {
    const float terms[] = {7.29083657e-01F,  -1.01866436e+00F, 9.20077384e-01F,
                           -3.78053278e-01F, -1.67675495e-01F, 2.21571431e-01F,
                           6.88132048e-02F,  -1.15437672e-01F, -6.78385347e-02F};
    const float a = fabsf(x), ratio = a / (a + 3);
    const float factor = ratio * owk_polynomial_f32(ratio - 0.5F, terms, OWK_COUNT(terms));
    const owk_exp_parts parts = owk_exp_split_product(-0.5F * a, a);
    const float tail = owk_exp_scale(factor * owk_exp_fraction(parts), parts);
    return (x < 0 ? -0.0F : x) - (a > 14.5F ? 0 : tail);
}

/* gelu's approximation (1 + tanh(u)) x / 2 is x sigmoid(2 u), which does not cancel. These are the
 * coefficients of x and x^3 in 2 u. */
#define OWK_GELU_LINEAR (M_2_SQRTPI * M_SQRT2)
#define OWK_GELU_CUBIC (0.044715 * OWK_GELU_LINEAR)

OWK_INLINE float owk_gelu_tanh_f32(float x) {
    const float slope = owk_multiply_add_f32(x * x, (float)OWK_GELU_CUBIC, (float)OWK_GELU_LINEAR);
    return owk_gated_f32(x, x * slope);
}
