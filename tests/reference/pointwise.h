/* References of pointwise functions. A family defines one constant for each of its functions:
 *
 *     const pointwise_reference sin_reference = {.unary = sinl, .ulps = 1,
 *                                                .complex_unary = csinl, .complex_ulps = 4};
 *
 * Broadcasting, promotion, the rules for scalars, and the samples are the same for all. */
#pragma once

#include <complex.h>

#include "kit/harness/reference.h"

enum { POINTWISE_INPUTS = 8 };

__extension__ typedef __int128 wide_integer;
__extension__ typedef unsigned __int128 wide_unsigned;
typedef long double _Complex wide_complex;

/* One element's inputs: the operands, the mask, and then the parameters. */
typedef struct point {
    ow_dtype dtype, compute;          /* in which the operands meet, and are computed */
    long double x[POINTWISE_INPUTS];  /* a complex number's real part */
    wide_complex z[POINTWISE_INPUTS]; /* in a complex cell */
    wide_integer n[POINTWISE_INPUTS]; /* in an integer cell */
} point;

/* A sample. Each input is a tensor, a scalar, or neither for None. */
typedef struct pointwise_args {
    array *tensors[POINTWISE_INPUTS];
    ow_scalar scalars[POINTWISE_INPUTS];
    const double *optional_floats[POINTWISE_INPUTS]; /* the same, as a `float?` is passed */
    const char *word;
} pointwise_args;

/* In last places from the exact value, by what computes the function. */
typedef struct error_bounds {
    double vector, libm, cuda;
} error_bounds;

typedef struct pointwise_reference {
    /* One of these three serves floats, and integers too where there is no `integer`. */
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
    long double (*real)(const point *at);

    wide_integer (*integer)(const point *at); /* its result wraps */

    /* One of these two serves complex numbers. */
    wide_complex (*complex_unary)(wide_complex);
    wide_complex (*complex_number)(const point *at);

    /* The error allowed in the compute type, in last places of the result, and a margin beside that
     * in last places of 1. With none, the result is the reference's, rounded to the compute type
     * and then to its dtype. A narrower dtype is allowed one last place where the compute type is
     * allowed any. */
    double ulps, complex_ulps, margin, complex_margin;
    error_bounds in_float32, in_float64; /* in place of `ulps`, where the libraries differ */

    /* Samples hold no huge, tiny or special values: in any float cell, or in the complex ones. */
    bool is_moderate, is_complex_moderate;

    /* For a function with `check: true`: the status of its own refusals, in that cell. */
    ow_status (*check)(const pointwise_args *args, ow_dtype cell);
} pointwise_reference;

/* The rest is what the generator says of an operator. docs/internals/kernels.md has the meanings.
 */
typedef enum result_rule { RESULT_SAME, RESULT_FLOAT, RESULT_BOOL, RESULT_REAL } result_rule;

typedef enum scalar_rule {
    SCALARS_FIT,
    SCALARS_WRAP,
    SCALARS_ROUND,
    SCALARS_COMPARE,
    SCALARS_BOUND,
    SCALARS_TRUTH,
    SCALARS_FILL,
    SCALARS_EXPONENT,
    SCALARS_SUBSTITUTE,
} scalar_rule;

typedef struct pointwise_function {
    const char *word;
    const pointwise_reference *reference;
    uint64_t served; /* a bit for each dtype */
    bool divides;
    result_rule result;
    scalar_rule scalars;
} pointwise_function;

typedef struct pointwise_form {
    const pointwise_function *functions;
    int function_count, operand_count, array_count, input_count;
    bool has_choice, is_in_place;
    struct {
        ow_type type;
        bool is_optional;
    } inputs[POINTWISE_INPUTS];
} pointwise_form;

/* OW_DTYPE_NONE where the operands have no dtype in common. */
ow_dtype pointwise_cell(const pointwise_form *form, const pointwise_args *args);

ow_status pointwise_expect(const pointwise_form *form, const pointwise_args *args, result *results);
void pointwise_samples(const pointwise_form *form, ow_dtype dtype);

/* A sound call: every tensor is contiguous, and has the dtype and this shape. */
pointwise_args pointwise_plain_call(const pointwise_form *form, ow_dtype dtype, ow_ints shape);

/* To the nearest value of a float dtype. */
long double rounded_to(ow_dtype dtype, long double value);

/* Unlike real + imaginary * I, this keeps infinities and the signs of zeros. */
wide_complex complex_of(long double real, long double imaginary);
