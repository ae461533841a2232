/* The steps of optimisers, and the backward steps of activations. */
#include "pointwise_reference.h"

#include <math.h>

#include "arithmetic.h"

static long double addcmul_reals(const point *at) {
    return plus(at, at->x[0], times(at, times(at, at->x[3], at->x[1]), at->x[2]));
}

static wide_integer addcmul_integers(const point *at) {
    const wide_unsigned term =
        (wide_unsigned)at->n[1] * (wide_unsigned)at->n[2] * (wide_unsigned)at->n[3];
    return (wide_integer)((wide_unsigned)at->n[0] + term);
}

static wide_complex addcmul_complex(const point *at) {
    return sum(at, at->z[0], product(at, scaled(at, at->z[1], at->z[3]), at->z[2]));
}

const pointwise_reference addcmul_reference = {
    .real = addcmul_reals, .integer = addcmul_integers, .complex_number = addcmul_complex};

static long double addcdiv_reals(const point *at) {
    return plus(at, at->x[0], over(at, times(at, at->x[3], at->x[1]), at->x[2]));
}

static wide_complex addcdiv_complex(const point *at) {
    return at->z[0] + scaled(at, at->z[1], at->z[3]) / at->z[2];
}

static ow_status check_quotient(const pointwise_args *args, ow_dtype cell) {
    (void)cell;
    const bool is_whole =
        is_integer(args->tensors[1]->dtype) && is_integer(args->tensors[2]->dtype);
    return is_whole ? OW_ERROR_TYPE : OW_OK;
}

/* A complex quotient's error stays where the sum cancels, which takes a quotient of a few units. */
const pointwise_reference addcdiv_reference = {.real = addcdiv_reals,
                                               .complex_number = addcdiv_complex,
                                               .complex_ulps = 7,
                                               .complex_margin = 32,
                                               .is_complex_moderate = true,
                                               .check = check_quotient};

static long double lerp_reals(const point *at) {
    const long double weight = at->x[2], distance = plus(at, at->x[1], -at->x[0]);
    if (fabsl(weight) < 0.5L)
        return plus(at, at->x[0], times(at, weight, distance));
    return plus(at, at->x[1], times(at, plus(at, weight, -1), distance));
}

static wide_complex lerp_complex(const point *at) {
    const wide_complex weight = at->z[2], distance = sum(at, at->z[1], -at->z[0]);
    if (creall(product(at, weight, conjl(weight))) < 0.25L)
        return sum(at, at->z[0], product(at, weight, distance));
    return sum(at, at->z[1], product(at, sum(at, weight, -1), distance));
}

static ow_status check_lerp(const pointwise_args *args, ow_dtype cell) {
    (void)cell;
    const ow_dtype dtype = args->tensors[0]->dtype;
    const array *weight = args->tensors[2];
    const bool weight_suits = !weight || weight->ndim == 0 || weight->dtype == dtype;
    return args->tensors[1]->dtype == dtype && weight_suits ? OW_OK : OW_ERROR_TYPE;
}

const pointwise_reference lerp_reference = {
    .real = lerp_reals, .complex_number = lerp_complex, .check = check_lerp};
const pointwise_reference lerp_scalar_reference = {
    .real = lerp_reals, .complex_number = lerp_complex, .check = check_lerp};

static long double above_threshold(const point *at) { return at->x[0] <= at->x[2] ? 0 : at->x[1]; }

static long double within_bounds(const point *at) {
    return at->x[1] <= at->x[2] || at->x[1] >= at->x[3] ? 0 : at->x[0];
}

static long double leaked(const point *at) {
    return at->x[0] > 0 ? at->x[1] : times(at, at->x[1], at->x[2]);
}

static ow_status check_slope(const pointwise_args *args, ow_dtype cell) {
    (void)cell;
    const bool is_negative = scalar_number(args->scalars[2]).real < 0;
    return is_negative && args->scalars[3].as.boolean ? OW_ERROR_ARGUMENT : OW_OK;
}

static long double if_kept(const point *at) {
    return times(at, times(at, at->x[0], at->x[1] != 0), at->x[2]);
}

const pointwise_reference threshold_backward_reference = {.real = above_threshold};
const pointwise_reference hardtanh_backward_reference = {.real = within_bounds};
const pointwise_reference leaky_relu_backward_reference = {.real = leaked, .check = check_slope};
const pointwise_reference native_dropout_backward_reference = {.real = if_kept};

static long double through_sigmoid(const point *at) {
    return times(at, at->x[0], times(at, plus(at, 1, -at->x[1]), at->x[1]));
}

static wide_complex through_complex_sigmoid(const point *at) {
    return product(at, at->z[0], conjl(product(at, sum(at, 1, -at->z[1]), at->z[1])));
}

static long double through_tanh(const point *at) {
    return times(at, at->x[0], plus(at, 1, -times(at, at->x[1], at->x[1])));
}

static wide_complex through_complex_tanh(const point *at) {
    return product(at, at->z[0], conjl(sum(at, 1, -product(at, at->z[1], at->z[1]))));
}

const pointwise_reference sigmoid_backward_reference = {.real = through_sigmoid,
                                                        .complex_number = through_complex_sigmoid};
const pointwise_reference tanh_backward_reference = {.real = through_tanh,
                                                     .complex_number = through_complex_tanh};
