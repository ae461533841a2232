/* The transcendental functions in long double, each with the errors that docs/accuracy.md states.
 */
#include "math_reference.h"

#include <math.h>

static long double rsqrt(long double x) { return 1 / sqrtl(x); }
static long double sigmoid(long double x) { return 1 / (1 + expl(-x)); }

/* x times a share that vanishes faster than x grows. */
static long double share_of(long double x, long double share) {
    return share == 0 ? -0.0L : x * share;
}

static long double silu(long double x) { return share_of(x, sigmoid(x)); }
static long double gelu(long double x) { return share_of(x, erfcl(-x * M_SQRT1_2l) / 2); }

static long double gelu_tanh(long double x) {
    return share_of(x, sigmoid(sqrtl(8 / M_PIl) * (x + 0.044715L * x * x * x)));
}

static wide_complex scaled(wide_complex z, long double factor) {
    return complex_of(creall(z) * factor, cimagl(z) * factor);
}

static wide_complex plus(wide_complex z, long double term) {
    return complex_of(creall(z) + term, cimagl(z));
}

static wide_complex complex_log2(wide_complex z) { return scaled(clogl(z), M_LOG2El); }
static wide_complex complex_log10(wide_complex z) { return scaled(clogl(z), M_LOG10El); }
static wide_complex complex_rsqrt(wide_complex z) { return 1 / csqrtl(z); }

/* Near zero, these two go through identities that do not cancel. */
static wide_complex complex_expm1(wide_complex z) {
    if (fabsl(creall(z)) < 1 && isfinite(cimagl(z)))
        return 2 * cexpl(z / 2) * csinhl(z / 2);
    return plus(cexpl(z), -1);
}

static wide_complex complex_log1p(wide_complex z) {
    return cabsl(z) < 0.5L ? 2 * catanhl(z / (2 + z)) : clogl(plus(z, 1));
}

static wide_complex complex_sigmoid(wide_complex z) {
    if (fabsl(creall(z)) < 1)
        return cexpl(z / 2) / (2 * ccoshl(z / 2));
    return creall(z) < 0 ? cexpl(z) / plus(cexpl(z), 1) : 1 / plus(cexpl(-z), 1);
}

static wide_complex complex_silu(wide_complex z) {
    const wide_complex share = complex_sigmoid(z);
    const long double x = creall(z), y = cimagl(z), a = creall(share), b = cimagl(share);
    return complex_of(x * a - y * b, x * b + y * a); /* as mul is: no infinity is recovered */
}

/* Its products are rounded where PyTorch's are. */
static long double elu(const point *at) {
    const long double x = at->x[0], alpha = at->x[1], scale = at->x[2], input_scale = at->x[3];
    if (!(x < 0))
        return x * scale;
    const double inner =
        at->compute == OW_FLOAT32 ? (float)(x * input_scale) : (double)x * (double)input_scale;
    return rounded_to(at->compute, expm1l(inner)) * rounded_to(at->compute, alpha * scale);
}

/* expm1's 2 ULP and the reference's rounding, which a product may double; then two roundings. */
const pointwise_reference elu_reference = {.real = elu, .ulps = 6};

static long double through_elu(const point *at) {
    const long double gradient = at->x[0], x = at->x[1], scale = at->x[3], input_scale = at->x[4];
    const long double depth = rounded_to(at->compute, at->x[2] * scale);
    if (x > 0)
        return gradient * scale;
    const long double power = expl(rounded_to(at->compute, x * input_scale));
    return gradient * input_scale * (at->x[5] != 0 ? x + depth : depth * power);
}

static ow_status check_alpha(const pointwise_args *args, ow_dtype cell) {
    (void)cell;
    const bool is_negative = scalar_number(args->scalars[2]).real < 0;
    return is_negative && args->scalars[5].as.boolean ? OW_ERROR_ARGUMENT : OW_OK;
}

static long double through_silu(long double gradient, long double x) {
    return gradient * sigmoid(x) * (1 + x * sigmoid(-x));
}

static wide_complex through_complex_silu(const point *at) {
    const wide_complex z = at->z[1];
    return at->z[0] * conjl(complex_sigmoid(z) * (1 + z * complex_sigmoid(-z)));
}

static long double through_gelu(long double gradient, long double x) {
    return gradient * (erfcl(-x * M_SQRT1_2l) / 2 + x * expl(-x * x / 2) / sqrtl(2 * M_PIl));
}

static long double through_gelu_tanh(long double gradient, long double x) {
    const long double root = sqrtl(2 / M_PIl), t = tanhl(root * (x + 0.044715L * x * x * x));
    return gradient * (1 + t + x * (1 - t * t) * root * (1 + 3 * 0.044715L * x * x)) / 2;
}

/* A slope passes through zero, so its error is absolute: two last places of 1, times a gradient of
 * a few units. */
#define SLOPE_ERROR .ulps = 4, .margin = 8, .is_moderate = true

const pointwise_reference elu_backward_reference = {
    .real = through_elu, .ulps = 10, .is_moderate = true, .check = check_alpha};
const pointwise_reference silu_backward_reference = {.binary = through_silu,
                                                     .complex_number = through_complex_silu,
                                                     SLOPE_ERROR,
                                                     .complex_ulps = 32,
                                                     .complex_margin = 64};
const pointwise_reference gelu_erf_backward_reference = {.binary = through_gelu, SLOPE_ERROR};
const pointwise_reference gelu_tanh_backward_reference = {.binary = through_gelu_tanh, SLOPE_ERROR};

#define EVERYWHERE(bound) {bound, bound, bound}
#define ON_COMPLEX(function) .complex_unary = (function), .complex_ulps = 8

/* The bounds are those of the vector forms, libm and CUDA. NVIDIA measures from the correctly
 * rounded result, which is up to half a place from the exact one. */
const pointwise_reference acos_reference = {
    .unary = acosl, ON_COMPLEX(cacosl), .in_float32 = {1, 1, 2.5}, .in_float64 = {1, 1, 2.5}};
const pointwise_reference acosh_reference = {.unary = acoshl,
                                             ON_COMPLEX(cacoshl),
                                             .in_float32 = {1, 2.5, 4.5},
                                             .in_float64 = {1.5, 2.5, 3.5}};
const pointwise_reference asin_reference = {
    .unary = asinl, ON_COMPLEX(casinl), .in_float32 = {1, 1, 2.5}, .in_float64 = {1, 1, 2.5}};
const pointwise_reference asinh_reference = {
    .unary = asinhl, ON_COMPLEX(casinhl), .in_float32 = {1, 2, 3.5}, .in_float64 = {1.5, 2, 3.5}};
const pointwise_reference atan_reference = {
    .unary = atanl, ON_COMPLEX(catanl), .in_float32 = {1, 1, 2.5}, .in_float64 = {1, 1, 2.5}};
const pointwise_reference atan2_reference = {
    .binary = atan2l, .in_float32 = {1, 2, 3.5}, .in_float64 = {1, 1, 2.5}};
const pointwise_reference atanh_reference = {
    .unary = atanhl, ON_COMPLEX(catanhl), .in_float32 = {1, 2, 3.5}, .in_float64 = {1, 2, 2.5}};
const pointwise_reference cos_reference = {
    .unary = cosl, ON_COMPLEX(ccosl), .in_float32 = {1, 1, 2.5}, .in_float64 = {1, 1, 2.5}};
const pointwise_reference cosh_reference = {
    .unary = coshl, ON_COMPLEX(ccoshl), .in_float32 = {1, 2, 2.5}, .in_float64 = {2, 2, 1.5}};
const pointwise_reference erf_reference = {
    .unary = erfl, .in_float32 = EVERYWHERE(1.5), .in_float64 = {1, 1.5, 2.5}};
const pointwise_reference exp_reference = {
    .unary = expl, ON_COMPLEX(cexpl), .in_float32 = EVERYWHERE(1.5), .in_float64 = {1, 1, 1.5}};
const pointwise_reference expm1_reference = {.unary = expm1l,
                                             ON_COMPLEX(complex_expm1),
                                             .in_float32 = EVERYWHERE(2),
                                             .in_float64 = {1, 1, 1.5}};
const pointwise_reference gelu_erf_reference = {
    .unary = gelu, .in_float32 = EVERYWHERE(6), .in_float64 = {12, 12, 13}};
const pointwise_reference gelu_tanh_reference = {
    .unary = gelu_tanh, .in_float32 = EVERYWHERE(4.5), .in_float64 = {6, 6, 9}};
const pointwise_reference log_reference = {
    .unary = logl, ON_COMPLEX(clogl), .in_float32 = EVERYWHERE(1), .in_float64 = {1, 1, 1.5}};
const pointwise_reference log10_reference = {.unary = log10l,
                                             ON_COMPLEX(complex_log10),
                                             .in_float32 = {1, 2.5, 2.5},
                                             .in_float64 = {1, 2, 1.5}};
const pointwise_reference log1p_reference = {.unary = log1pl,
                                             ON_COMPLEX(complex_log1p),
                                             .in_float32 = {1, 1.5, 1.5},
                                             .in_float64 = {1, 1, 1.5}};
const pointwise_reference log2_reference = {
    .unary = log2l, ON_COMPLEX(complex_log2), .in_float32 = {1, 1, 1.5}, .in_float64 = {1, 1, 1.5}};
const pointwise_reference rsqrt_reference = {.unary = rsqrt,
                                             ON_COMPLEX(complex_rsqrt),
                                             .in_float32 = EVERYWHERE(1.5),
                                             .in_float64 = EVERYWHERE(1.5)};
const pointwise_reference sigmoid_reference = {.unary = sigmoid,
                                               ON_COMPLEX(complex_sigmoid),
                                               .in_float32 = EVERYWHERE(3),
                                               .in_float64 = {3, 3, 5}};
const pointwise_reference silu_reference = {
    .unary = silu, ON_COMPLEX(complex_silu), .in_float32 = EVERYWHERE(4), .in_float64 = {4, 4, 8}};
const pointwise_reference sin_reference = {
    .unary = sinl, ON_COMPLEX(csinl), .in_float32 = {1, 1, 2.5}, .in_float64 = {1, 1, 2.5}};
const pointwise_reference sinh_reference = {
    .unary = sinhl, ON_COMPLEX(csinhl), .in_float32 = {1, 2, 3.5}, .in_float64 = {2, 2, 2.5}};
const pointwise_reference sqrt_reference = {.unary = sqrtl,
                                            ON_COMPLEX(csqrtl),
                                            .in_float32 = EVERYWHERE(0.5),
                                            .in_float64 = EVERYWHERE(0.5)};
const pointwise_reference tan_reference = {
    .unary = tanl, ON_COMPLEX(ctanl), .in_float32 = {1, 1.5, 4.5}, .in_float64 = {1, 1, 2.5}};
const pointwise_reference tanh_reference = {
    .unary = tanhl, ON_COMPLEX(ctanhl), .in_float32 = EVERYWHERE(1.5), .in_float64 = {1, 2.5, 1.5}};
