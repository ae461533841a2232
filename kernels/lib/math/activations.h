/* The S-shaped functions, and the activations built on them, for the CPU and CUDA. Each keeps its
 * relative accuracy where it decays, and gives its limit at an infinity. */
#pragma once

#include "kernels/lib/math/exp.h"

OWK_INLINE float owk_tanh_f32(float x) {
    const float terms[] = {-3.33332807e-01F, 1.33314058e-01F, -5.37365153e-02F, 2.06281673e-02F,
                           -5.69229620e-03F};
    const float a = fabsf(x), square = a * a;
    const float near =
        owk_multiply_add_f32(a * square, owk_polynomial_f32(square, terms, OWK_COUNT(terms)), a);
    const float far = 1 - owk_divide_in_range_f32(2, owk_exp_in_range_f32(2 * a) + 1);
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
    return owk_divide_in_range_f32(x < 0 ? decay : 1, 1 + decay);
}

/* x sigmoid(gate), given the parts of e^-|gate| for a gate that has the sign of x. The product is
 * taken before the scaling, as the exponential is subnormal sooner than the result. */
OWK_INLINE float owk_gated_f32(float x, owk_exp_parts decay) {
    const float fraction = owk_exp_fraction(decay);
    const float numerator = x < 0 ? owk_exp_scale(x * fraction, decay) : x;
    return owk_divide_in_range_f32(numerator, 1 + owk_exp_scale(fraction, decay));
}

OWK_INLINE float owk_silu_f32(float x) {
    const float result = owk_gated_f32(x, owk_exp_split(-fabsf(x)));
    return x < -110 ? -0.0F : x > 20 ? x : result;
}

/* gelu is x Phi(x), which is max(x, 0) less the tail a Phi(-a), where a is |x|. The tail is the
 * bell e^(-a^2 / 2) times a factor that is smooth in a / (a + 4). Beyond 14.5 it rounds to nothing.
 */
OWK_INLINE float owk_gelu_magnitude(float x) {
    const uint32_t bits = owk_float_bits(fabsf(x)), most = owk_float_bits(14.5F);
    return owk_bits_float(bits < most ? bits : most); /* one instruction, as integers */
}

OWK_INLINE float owk_gelu_ratio(float a) { return owk_divide_in_range_f32(a, a + 4); }

OWK_INLINE float owk_gelu_polynomial(float ratio) {
    const float terms[] = {7.55297601e-01F,  -1.21571410e+00F, 1.54881442e+00F,
                           -1.49138570e+00F, 9.68165755e-01F,  -2.38648981e-01F,
                           -2.13117123e-01F, 2.57948816e-01F,  1.52487621e-01F};
    return owk_polynomial_f32(ratio - 0.5F, terms, OWK_COUNT(terms));
}

OWK_INLINE float owk_gelu_factor(float ratio) { return ratio * owk_gelu_polynomial(ratio); }

/* The bell is 2^n times a function of r = a^2 + n * period. With a short period r is exact; the
 * factor makes up for its not being 2 log 2. The exponent is kept 64 too high, so that 2^n is never
 * subnormal. */
OWK_INLINE owk_exp_parts owk_gelu_bell(float a) {
    const float period = 2 * OWK_LN2_HIGH, pivot = 0x1.8p23F + 127 + 64;
    const float pivoted = owk_multiply_add_f32(a * a, -1 / period, pivot);
    const owk_exp_parts parts = {owk_exact_multiply_add_f32(a, a, (pivoted - pivot) * period),
                                 owk_float_bits(pivoted)};
    return parts;
}

/* x < 0 ? -0 : x, as integers, which spares the multipliers. The turn takes negative NaNs to the
 * bottom. */
OWK_INLINE float owk_positive_part(float x) {
    const uint32_t turn = 0x7fffff, turned = owk_float_bits(x) + turn, most = 0x80000000 + turn;
    return owk_bits_float((turned < most ? turned : most) - turn);
}

OWK_INLINE float owk_gelu_from(float x, float factor, owk_exp_parts bell) {
    const float unit = -0x1p-64F; /* negates the tail, and takes 2^64 back */
    const float terms[] = {unit,
                           unit * -5.00001073e-01F,
                           unit * 1.25000536e-01F,
                           unit * -2.08329204e-02F,
                           unit * 2.60399538e-03F,
                           unit * -2.62140326e-04F,
                           unit * 2.20742568e-05F};
    return owk_multiply_add_f32(factor * owk_bits_float(bell.biased_n << 23),
                                owk_polynomial_f32(bell.r, terms, OWK_COUNT(terms)),
                                owk_positive_part(x));
}

OWK_INLINE float owk_gelu_f32(float x) {
    const float a = owk_gelu_magnitude(x);
    return owk_gelu_from(x, owk_gelu_factor(owk_gelu_ratio(a)), owk_gelu_bell(a));
}

#define OWK_BELL_HEIGHT (M_2_SQRTPI * M_SQRT1_2 / 2) /* of the normal density */

/* The slope at -a is Phi(-a) less a times the density, and that at a is 1 less that. The density's
 * second term makes up for the bell's short period. */
OWK_INLINE float owk_gelu_slope_f32(float x) {
    const float a = owk_gelu_magnitude(x), inverse = owk_divide_in_range_f32(1, a + 4);
    const float height = owk_multiply_add_f32(
        a * a, (float)(OWK_BELL_HEIGHT * (M_LN2 / OWK_LN2_HIGH - 1) / 2), (float)OWK_BELL_HEIGHT);
    const float factor =
        owk_multiply_add_f32(inverse, owk_gelu_polynomial(a * inverse), -a * height);
    const float at_negative = owk_gelu_from(0, -factor, owk_gelu_bell(a));
    return x < 0 ? at_negative : x >= 0 ? 1 - at_negative : x;
}

/* gelu's approximation (1 + tanh(u)) x / 2 is x sigmoid(2 u), which does not cancel. In 2 u, x has
 * the coefficient sqrt(8 / pi), whose first part here is short, and x^3 has 0.044715 times that. */
#define OWK_GELU_LINEAR 0x1.9884p+0
#define OWK_GELU_LINEAR_LOW (0x1.4cf50d942343fp-18)
#define OWK_GELU_CUBIC 0x1.2444f2a4d8b4bp-4
#define OWK_GELU_CUBIC_LOW (-0x1.6c843a29d1c70p-61)

/* The exponential magnifies an error in 2 u, so `lost` keeps what rounding takes from 2 u / x. */
OWK_INLINE float owk_gelu_tanh_f32(float x) {
    const float linear = (float)OWK_GELU_LINEAR, cubic = (float)OWK_GELU_CUBIC;
    const float square = x * x, slope = owk_multiply_add_f32(square, cubic, linear);
    float lost = owk_exact_multiply_add_f32(square, cubic, linear - slope);
    lost = owk_multiply_add_f32(owk_exact_multiply_add_f32(x, x, -square), cubic, lost);
    lost +=
        owk_multiply_add_f32(square, (float)(OWK_GELU_CUBIC - cubic), (float)OWK_GELU_LINEAR_LOW);

    owk_exp_parts decay = owk_exp_split_product(-fabsf(x), slope);
    decay.r = owk_multiply_add_f32(-fabsf(x), lost, decay.r);
    const float result = owk_gated_f32(x, decay);
    return x < -11 ? -0.0F : x > 6 ? x : result;
}

OWK_INLINE double owk_sigmoid_f64(double x) {
    const double decay = exp(-fabs(x));
    return (x < 0 ? decay : 1) / (1 + decay);
}

/* factor * e^x, where e^x alone may be subnormal. */
OWK_INLINE double owk_times_small_exp(double factor, double x) {
    const double root = exp(x / 2);
    return factor * root * root;
}

OWK_INLINE double owk_silu_f64(double x) {
    if (x < -700)
        return x < -760 ? -0.0 : owk_times_small_exp(x, x);
    return x / (1 + exp(-x));
}

/* x erfc(z) / 2 at z = -x / sqrt(2). In the tail, an error d in z costs a factor of 1 - 2 z d. */
OWK_INLINE double owk_gelu_f64(double x) {
    if (x < -39)
        return -0.0;
    if (x < -37) { /* erfc is subnormal sooner than the result, so take its asymptotic series */
        const double square = x * x;
        double series = 1;
        for (int odd = 13; odd > 0; odd -= 2)
            series = 1 - odd * series / square;
        series -= series * fma(x, x, -square) / 2;
        return owk_times_small_exp(series * -OWK_BELL_HEIGHT, -square / 2);
    }
    const double root_of_half_low = -0x1.bdd3413b26456p-55, z = -x * M_SQRT1_2;
    const double result = x / 2 * erfc(z);
    if (!(x < 0))
        return result;
    const double lost = fma(-x, M_SQRT1_2, -z) - x * root_of_half_low;
    return fma(result, -2 * z * lost, result);
}

OWK_INLINE double owk_gelu_slope_f64(double x) {
    if (fabs(x) > 39)
        return x > 0;
    return erfc(-x * M_SQRT1_2) / 2 + x * OWK_BELL_HEIGHT * exp(-x * x / 2);
}

OWK_INLINE double owk_gelu_tanh_f64(double x) {
    if (fabs(x) > 22)
        return x < 0 ? -0.0 : x;
    const double square = x * x, slope = fma(square, OWK_GELU_CUBIC, OWK_GELU_LINEAR);
    const double lost = fma(square, OWK_GELU_CUBIC, OWK_GELU_LINEAR - slope) +
                        fma(x, x, -square) * OWK_GELU_CUBIC + square * OWK_GELU_CUBIC_LOW +
                        OWK_GELU_LINEAR_LOW;
    const double gate = fma(x, slope, x * lost), gate_lost = fma(x, slope, -gate) + x * lost;
    if (gate < -700)
        return owk_times_small_exp(fma(x, gate_lost, x), gate);
    const double power = exp(-gate);
    return x / (1 + fma(power, -gate_lost, power));
}
