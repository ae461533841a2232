/* Arithmetic. logic.c has the comparisons, and the functions that pick an input. */
#include "pointwise_reference.h"

#include <math.h>

#include "arithmetic.h"

static long double add_reals(const point *at) {
    return plus(at, at->x[0], times(at, at->x[2], at->x[1]));
}

static wide_integer add_integers(const point *at) {
    return (wide_integer)((wide_unsigned)at->n[0] +
                          (wide_unsigned)at->n[2] * (wide_unsigned)at->n[1]);
}

static wide_complex scaled_other(const point *at) { return scaled(at, at->z[1], at->z[2]); }
static wide_complex add_complex(const point *at) { return sum(at, at->z[0], scaled_other(at)); }

static ow_status check_alpha(const pointwise_args *args, ow_dtype cell) {
    const ow_scalar_kind kind = args->scalars[2].kind;
    const bool suits =
        kind == OW_SCALAR_BOOL ? cell == OW_BOOL : kind != OW_SCALAR_FLOAT || !is_integer(cell);
    return suits ? OW_OK : OW_ERROR_TYPE;
}

const pointwise_reference add_reference = {.real = add_reals,
                                           .integer = add_integers,
                                           .complex_number = add_complex,
                                           .check = check_alpha};

static long double sub_reals(const point *at) {
    return plus(at, at->x[0], -times(at, at->x[2], at->x[1]));
}

static wide_integer sub_integers(const point *at) {
    return (wide_integer)((wide_unsigned)at->n[0] -
                          (wide_unsigned)at->n[2] * (wide_unsigned)at->n[1]);
}

static wide_complex sub_complex(const point *at) { return sum(at, at->z[0], -scaled_other(at)); }

static ow_status check_subtraction(const pointwise_args *args, ow_dtype cell) {
    for (int i = 0; i < 2; i++)
        if (args->tensors[i] ? args->tensors[i]->dtype == OW_BOOL
                             : args->scalars[i].kind == OW_SCALAR_BOOL)
            return OW_ERROR_TYPE;
    return check_alpha(args, cell);
}

const pointwise_reference sub_reference = {.real = sub_reals,
                                           .integer = sub_integers,
                                           .complex_number = sub_complex,
                                           .check = check_subtraction};

static long double mul_reals(const point *at) { return times(at, at->x[0], at->x[1]); }
static wide_complex mul_complex(const point *at) { return product(at, at->z[0], at->z[1]); }

static wide_integer mul_integers(const point *at) {
    return (wide_integer)((wide_unsigned)at->n[0] * (wide_unsigned)at->n[1]);
}

const pointwise_reference mul_reference = {
    .real = mul_reals, .integer = mul_integers, .complex_number = mul_complex};

static long double negated(long double x) { return -x; }
static wide_complex negated_complex(wide_complex z) { return -z; }
static wide_complex magnitude(wide_complex z) { return cabsl(z); }
static long double sign(long double x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }

static long double leaky(const point *at) {
    return at->x[0] > 0 ? at->x[0] : times(at, at->x[0], at->x[1]);
}

const pointwise_reference neg_reference = {.unary = negated, .complex_unary = negated_complex};
/* CUDA states 2 last places for hypot, and glibc 1. */
const pointwise_reference abs_reference = {
    .unary = fabsl, .complex_unary = magnitude, .complex_ulps = 2};
const pointwise_reference sign_reference = {.unary = sign};
const pointwise_reference ceil_reference = {.unary = ceill};
const pointwise_reference floor_reference = {.unary = floorl};
const pointwise_reference round_reference = {.unary = nearbyintl};
const pointwise_reference trunc_reference = {.unary = truncl};
const pointwise_reference leaky_relu_reference = {.real = leaky};

static long double div_reals(const point *at) { return over(at, at->x[0], at->x[1]); }
static wide_complex div_complex(const point *at) { return at->z[0] / at->z[1]; }
static long double reciprocal_real(const point *at) { return over(at, 1, at->x[0]); }
static wide_complex reciprocal_complex(wide_complex z) { return complex_of(1, 0) / z; }

/* Each part of a complex quotient comes through six roundings. */
const pointwise_reference div_reference = {.real = div_reals,
                                           .complex_number = div_complex,
                                           .complex_ulps = 6,
                                           .is_complex_moderate = true};
const pointwise_reference reciprocal_reference = {.real = reciprocal_real,
                                                  .complex_unary = reciprocal_complex,
                                                  .complex_ulps = 6,
                                                  .is_complex_moderate = true};

static long double trunc_reals(const point *at) { return truncl(div_reals(at)); }
static wide_integer trunc_integers(const point *at) { return at->n[0] / at->n[1]; }
static wide_integer fmod_integers(const point *at) { return at->n[0] % at->n[1]; }

static wide_integer remainder_integers(const point *at) {
    return (at->n[0] % at->n[1] + at->n[1]) % at->n[1];
}

static wide_integer floor_integers(const point *at) {
    return (at->n[0] - remainder_integers(at)) / at->n[1];
}

static long double remainder_reals(const point *at) {
    const long double left = fmodl(at->x[0], at->x[1]);
    return left * at->x[1] < 0 ? plus(at, left, at->x[1]) : left;
}

static long double floor_reals(const point *at) {
    const long double a = at->x[0], b = at->x[1], left = fmodl(a, b);
    return b == 0 ? a / b : nearbyintl((a - left) / b) - (left * b < 0);
}

const pointwise_reference trunc_divide_reference = {.real = trunc_reals, .integer = trunc_integers};
/* A quotient too large to be exact is rounded in a difference, a division and a step down. */
const pointwise_reference floor_divide_reference = {
    .real = floor_reals, .integer = floor_integers, .ulps = 3};
const pointwise_reference fmod_reference = {.binary = fmodl, .integer = fmod_integers};
const pointwise_reference remainder_reference = {.real = remainder_reals,
                                                 .integer = remainder_integers};

static wide_integer pow_integers(const point *at) {
    const wide_integer base = at->n[0], exponent = at->n[1];
    if (exponent < 0)
        return base == 1 || (base == -1 && exponent % 2 == 0) ? 1 : -(base == -1);
    wide_unsigned power = 1;
    for (int bit = 63; bit >= 0; bit--)
        power *= power * (exponent >> bit & 1 ? (wide_unsigned)base : 1);
    return (wide_integer)power;
}

static wide_complex pow_complex(const point *at) {
    if (at->z[1] == 0)
        return 1;
    if (at->z[0] == 0 && at->x[1] > 0)
        return 0;
    const wide_complex logarithm = clogl(at->z[0]);
    return cexpl(cimagl(at->z[1]) == 0 ? logarithm * at->x[1] : logarithm * at->z[1]);
}

static ow_status check_exponent(const pointwise_args *args, ow_dtype cell) {
    const bool is_negative = scalar_number(args->scalars[1]).real < 0;
    return is_integer(cell) && is_negative ? OW_ERROR_ARGUMENT : OW_OK;
}

/* CUDA states 4 last places for powf. A complex power is e^w, where w = exponent log base has four
 * roundings, each of up to |w| last places of the result; moderate samples keep |w| below 64. */
const pointwise_reference pow_reference = {.binary = powl,
                                           .integer = pow_integers,
                                           .complex_number = pow_complex,
                                           .ulps = 4,
                                           .complex_ulps = 256,
                                           .is_complex_moderate = true,
                                           .check = check_exponent};
