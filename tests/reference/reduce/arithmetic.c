/* Sums, products and variances in long double, or for integers in 64 bits that wrap. One last place
 * covers the roundings of both results, and the margin is the bound on the error before that. */
#include <float.h>
#include <math.h>

#include "reduce_reference.h"
#include "tests/reference/slicing.h"

typedef enum operation { SUM, RUNNING_SUM, MEAN, NAN_SUM, NAN_MEAN, PRODUCT } operation;

static void allow(result *expected, long double error) {
    if (isfinite(error) && error > expected->margin)
        expected->margin = (double)fminl(error, DBL_MAX);
}

static void combine_integers(const slicing *s, int64_t slice, operation what, array *answers) {
    uint64_t total = what == PRODUCT;
    for (int64_t i = 0; i <= s->length; i++) {
        if (i < s->length) {
            uint64_t x;
            cast_element(&x, OW_UINT64, element_at(s->of, flat_index(s, slice, i)), s->of->dtype);
            total = what == PRODUCT ? total * x : total + x;
        }
        if (what == RUNNING_SUM ? i < s->length : i == s->length)
            cast_element(element_at(answers, what == RUNNING_SUM ? flat_index(s, slice, i) : slice),
                         answers->dtype, &total, OW_UINT64);
    }
}

static void add_up(const slicing *s, int64_t slice, operation what, result *expected) {
    int64_t count = 0;
    exact_sum real = {0}, imaginary = {0};
    long double magnitudes = 0;
    for (int64_t i = 0; i < s->length; i++) {
        const number x = number_in(s, slice, i);
        if ((what == NAN_SUM || what == NAN_MEAN) && (isnan(x.real) || isnan(x.imaginary)))
            continue;
        count++;
        add_term(&real, x.real);
        add_term(&imaginary, x.imaginary);
        if (isfinite(x.real) && isfinite(x.imaginary))
            magnitudes += fabsl(x.real) + fabsl(x.imaginary);
        if (what == RUNNING_SUM)
            set_number(expected->tensor, flat_index(s, slice, i),
                       (number){value_of_sum(real), value_of_sum(imaginary)});
    }
    const long double divisor = what == MEAN || what == NAN_MEAN ? (long double)count : 1;
    if (what != RUNNING_SUM)
        set_number(expected->tensor, slice,
                   (number){value_of_sum(real) / divisor, value_of_sum(imaginary) / divisor});
    /* A float32 or a narrower float may first go through three additions in float32. */
    const long double early = size_of(s->of->dtype) <= 4 && what != RUNNING_SUM ? 0x3p-24L : 0;
    allow(expected, (early + summing_error(s->of->dtype, s->length)) * magnitudes / divisor);
}

/* A complex product is off by less than three roundings. */
static void multiply(const slicing *s, int64_t slice, result *expected) {
    number product = {1, 0};
    int64_t exponent = 0;
    for (int64_t i = 0; i < s->length; i++) {
        const number x = number_in(s, slice, i), p = normalized_number(product, &exponent);
        product = kind_of(s->of->dtype) == REAL
                      ? real_number(p.real * x.real)
                      : (number){p.real * x.real - p.imaginary * x.imaginary,
                                 p.real * x.imaginary + p.imaginary * x.real};
    }
    product = scaled_number(product, exponent);
    set_number(expected->tensor, slice, product);
    const long double size = hypotl(product.real, product.imaginary);
    if (size <= 2 * greatest_of(expected->tensor->dtype))
        allow(expected, 3 * (long double)s->length * DOUBLE_ROUNDING * size);
}

static ow_status combine(const array *self, const ow_ints *dims, bool keepdim, ow_dtype dtype,
                         operation what, result *expected) {
    if (dtype != OW_DTYPE_NONE)
        self = cast(self, dtype);
    else
        dtype = is_integer(self->dtype) && self->dtype != OW_UINT64 ? OW_INT64 : self->dtype;
    slicing s;
    const ow_status status = slice_by_dims(self, dims && dims->size ? dims : NULL, &s);
    if (status != OW_OK)
        return status;
    expected->tensor =
        what == RUNNING_SUM ? new_array(dtype, shape_of(self)) : reduced_array(&s, dtype, keepdim);
    expected->ulps = is_integer(dtype) ? 0 : 1;
    for (int64_t slice = 0; slice < s.count; slice++)
        if (is_integer(dtype))
            combine_integers(&s, slice, what, expected->tensor);
        else if (what == PRODUCT)
            multiply(&s, slice, expected);
        else
            add_up(&s, slice, what, expected);
    return OW_OK;
}

ow_status sum_reference(const sum_args *args, result *results) {
    return combine(args->self, NULL, false, args->dtype, SUM, results);
}

ow_status sum_dims_reference(const sum_dims_args *args, result *results) {
    return combine(args->self, args->dim, args->keepdim, args->dtype, SUM, results);
}

ow_status nansum_reference(const nansum_args *args, result *results) {
    return combine(args->self, args->dim, args->keepdim, args->dtype, NAN_SUM, results);
}

ow_status nanmean_reference(const nanmean_args *args, result *results) {
    return combine(args->self, args->dim, args->keepdim, args->dtype, NAN_MEAN, results);
}

ow_status cumsum_reference(const cumsum_args *args, result *results) {
    return combine(args->self, &OW_INTS(args->dim), false, args->dtype, RUNNING_SUM, results);
}

ow_status prod_reference(const prod_args *args, result *results) {
    return combine(args->self, NULL, false, args->dtype, PRODUCT, results);
}

ow_status prod_dim_reference(const prod_dim_args *args, result *results) {
    return combine(args->self, &OW_INTS(args->dim), args->keepdim, args->dtype, PRODUCT, results);
}

ow_status mean_reference(const mean_args *args, result *results) {
    return combine(args->self, NULL, false, args->dtype, MEAN, results);
}

ow_status mean_dims_reference(const mean_dims_args *args, result *results) {
    return combine(args->self, args->dim, args->keepdim, args->dtype, MEAN, results);
}

/* Distances are measured from the first element, so that close values lose nothing. */
static long double squared_deviations(const slicing *s, int64_t slice) {
    const number first = number_in(s, slice, 0);
    exact_sum real = {0}, imaginary = {0}, squares = {0};
    for (int64_t i = 0; i < s->length; i++) {
        const number x = number_in(s, slice, i);
        add_term(&real, x.real - first.real);
        add_term(&imaginary, x.imaginary - first.imaginary);
    }
    const long double length = (long double)s->length;
    const number mean = {value_of_sum(real) / length, value_of_sum(imaginary) / length};
    for (int64_t i = 0; i < s->length; i++) {
        const number x = number_in(s, slice, i);
        const number d = {x.real - first.real - mean.real,
                          x.imaginary - first.imaginary - mean.imaginary};
        add_term(&squares, d.real * d.real + d.imaginary * d.imaginary);
    }
    return value_of_sum(squares);
}

/* A square has four roundings, and the division and the correction add three. The squares about the
 * rounded mean are at most twice those about the true one. */
static ow_status variance(const array *self, const ow_ints *dims, bool keepdim,
                          long double correction, bool takes_root, result *expected) {
    slicing s;
    const ow_status status = slice_by_dims(self, dims && dims->size ? dims : NULL, &s);
    if (status != OW_OK)
        return status;
    const ow_dtype dtype =
        kind_of(self->dtype) == COMPLEX ? format_of(self->dtype)->part : self->dtype;
    *expected = (result){reduced_array(&s, dtype, keepdim), .ulps = dtype == OW_FLOAT64 ? 14 : 1};
    const long double freedom = fmaxl((long double)s.length - correction, 0);
    for (int64_t slice = 0; slice < s.count; slice++) {
        const long double value = s.length ? squared_deviations(&s, slice) / freedom : NAN;
        set_number(expected->tensor, slice, real_number(takes_root ? sqrtl(value) : value));
    }
    return OW_OK;
}

ow_status var_reference(const var_args *args, result *results) {
    return variance(args->self, args->dim, args->keepdim, args->unbiased, false, results);
}

ow_status std_dims_reference(const std_dims_args *args, result *results) {
    return variance(args->self, args->dim, args->keepdim, args->unbiased, true, results);
}

static ow_status corrected(const var_correction_args *args, bool takes_root, result *results) {
    const ow_scalar given = args->correction;
    if (given.kind == OW_SCALAR_COMPLEX)
        return OW_ERROR_ARGUMENT;
    return variance(args->self, args->dim, args->keepdim,
                    given.kind == OW_SCALAR_NONE ? 1 : scalar_number(given).real, takes_root,
                    results);
}

ow_status var_correction_reference(const var_correction_args *args, result *results) {
    return corrected(args, false, results);
}

ow_status std_correction_reference(const std_correction_args *args, result *results) {
    return corrected(&(var_correction_args){args->self, args->dim, args->correction, args->keepdim},
                     true, results);
}
