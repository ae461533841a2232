/* NumPy's medians and quantiles, from a sort. Every backend must give these bits. */
#include <math.h>
#include <string.h>

#include "quantile_reference.h"
#include "tests/reference/ordering.h"
#include "tests/reference/quantile/shared.h"
#include "tests/reference/slicing.h"

const char *const numpy_methods[NUMPY_METHOD_COUNT] = {
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "nearest",
    "midpoint",
};

/* Hyndman and Fan's number for a method, which goes on to NumPy's last four; or 0. */
static int method_number(const char *name) {
    for (int i = 0; i < NUMPY_METHOD_COUNT; i++)
        if (strcmp(name, numpy_methods[i]) == 0)
            return i + 1;
    return 0;
}

static bool interpolates(int method) {
    return method == 2 || (method >= 4 && method <= 9) || method == 13;
}

static double plotted(double n, double q, double constant) {
    return n * q + (constant + q * (1 - constant - constant)) - 1;
}

static double virtual_index(int method, double n, double q) {
    const double step = n * q - 1, linear = (n - 1) * q;
    switch (method) {
    case 1: return ceil(step);
    case 2: return step == floor(step) ? step + 0.5 : ceil(step);
    case 3: return fmod(step - 0.5, 2) == 0 ? step + 0.5 : ceil(step - 0.5);
    case 4: return step;
    case 5: return plotted(n, q, 0.5);
    case 6: return plotted(n, q, 0);
    case 7: return linear;
    case 8: return plotted(n, q, 1 / 3.0);
    case 9: return plotted(n, q, 0.375);
    case 10: return floor(linear);
    case 11: return ceil(linear);
    case 12: return rint(linear);
    default: return (floor(linear) + ceil(linear)) / 2;
    }
}

static double position_of(int method, int64_t count, double q) {
    const double index = virtual_index(method, (double)count, q);
    return index > 0 ? fmin(index, (double)(count - 1)) : 0;
}

static double rounded(ow_dtype dtype, double value) {
    unsigned char element[sizeof value];
    store_number(element, dtype, real_number(value));
    return (double)load_number(element, dtype).real;
}

static double lerp_floats(double lower, double upper, double weight, ow_dtype dtype, ow_dtype to) {
    const double gap = rounded(dtype, upper - lower);
    if (size_of(dtype) == 1 || !is_standard(dtype) || !isfinite(gap))
        return weight == 0 ? lower : pytorch_lerp(lower, upper, weight);
    return weight < 0.5 ? lower + rounded(to, gap * rounded(to, weight))
                        : upper - rounded(to, gap * rounded(to, 1 - weight));
}

/* A long double holds the gap between any two integers. */
static long double lerp_integers(long double lower, long double upper, double weight, ow_dtype to) {
    const double step = (double)(upper - lower) * (weight < 0.5 ? weight : weight - 1);
    const long double start = weight < 0.5 ? lower : upper;
    return is_integer(to) ? start + trunc(step) : (double)start + step;
}

static long double mean_of(long double lower, long double upper, ow_dtype to) {
    __extension__ typedef __int128 wide_integer;
    if (is_integer(to)) {
        const wide_integer half = ((wide_integer)lower + (wide_integer)upper) / 2;
        return (long double)half;
    }
    const double sum = (double)lower + (double)upper;
    if (isinf(sum))
        return (double)lower / 2 + (double)upper / 2;
    return sum == 0 ? 0 : sum / 2;
}

static long double value_at(sorted_slice sorted, double rank, ow_dtype dtype) {
    const ranked element = sorted.elements[(int64_t)rank];
    return is_integer(dtype) ? (long double)element.value + element.rest : element.value;
}

/* Method 0 is the median. */
static long double statistic(sorted_slice sorted, int method, double q, ow_dtype dtype,
                             ow_dtype to) {
    const double position =
        method ? position_of(method, sorted.numbers, q) : (double)(sorted.numbers - 1) / 2;
    const long double lower = value_at(sorted, floor(position), dtype),
                      upper = value_at(sorted, ceil(position), dtype);
    const double weight = position - floor(position);
    if (!method)
        return mean_of(lower, upper, to);
    if (!interpolates(method))
        return lower;
    return is_integer(dtype) ? lerp_integers(lower, upper, weight, to)
                             : lerp_floats((double)lower, (double)upper, weight, dtype, to);
}

/* With one slice in each row. */
static array *as_rows(const array *a, const slicing *s) {
    array *rows = new_array(a->dtype, OW_INTS(s->count, s->length));
    for (int64_t at = 0; at < rows->count; at++)
        copy_element(rows, at, a, s->flat_indices[at]);
    return rows;
}

static ow_status check_q(const array *q, const char *method) {
    if (kind_of(q->dtype) != REAL)
        return OW_ERROR_TYPE;
    if (q->ndim > 1)
        return OW_ERROR_SHAPE;
    return method_number(method) ? OW_OK : OW_ERROR_ARGUMENT;
}

static ow_status check_arguments(const numpy_nanquantile_args *args, slicing *s) {
    ow_status status = args->q ? check_q(args->q, args->method) : OW_OK;
    if (status != OW_OK)
        return status;
    if (args->dim && args->dim->size == 0)
        return OW_ERROR_ARGUMENT;
    if ((status = slice_by_dims(args->self, args->dim, s)) != OW_OK)
        return status;
    if (s->length == 0)
        return OW_ERROR_SHAPE;
    const ow_dtype to = args->dtype;
    return to == OW_DTYPE_NONE || to == OW_FLOAT64 || to == args->self->dtype ? OW_OK
                                                                              : OW_ERROR_TYPE;
}

/* The dimension of a 1-d q comes first. */
static array *new_values(const numpy_nanquantile_args *args, int method, const array *counts) {
    const bool widens = is_integer(args->self->dtype) && (!method || interpolates(method));
    const ow_dtype usual = widens ? OW_FLOAT64 : args->self->dtype;
    int64_t shape[OW_MAX_DIMS + 1] = {args->q ? args->q->count : 0};
    size_t ndim = args->q ? (size_t)args->q->ndim : 0;
    for (int d = 0; d < counts->ndim; d++)
        shape[ndim++] = counts->shape[d];
    if (ndim > OW_MAX_DIMS)
        return NULL;
    return new_array(args->dtype == OW_DTYPE_NONE ? usual : args->dtype, (ow_ints){shape, ndim});
}

static ow_status statistics(const numpy_nanquantile_args *args, bool skips_nan, result *results) {
    const array *self = args->self, *q = args->q;
    slicing s;
    const ow_status status = check_arguments(args, &s);
    if (status != OW_OK)
        return status;
    const int method = q ? method_number(args->method) : 0;
    array *counts = reduced_array(&s, OW_INT64, args->keepdim);
    array *values = new_values(args, method, counts);
    if (!values)
        return OW_ERROR_SHAPE;
    results[0] = (result){values, .by_value = true};
    if (skips_nan)
        results[1] = (result){.tensor = counts};
    if (q && !are_fractions(q))
        return OW_ERROR_ARGUMENT;

    slices rows;
    slice_along(as_rows(self, &s), 1, &rows);
    sorting ascending = {.slices = &rows};
    for (int64_t slice = 0; slice < s.count; slice++) {
        const sorted_slice sorted = sort_slice(&ascending, slice);
        const bool has_answer = skips_nan ? sorted.numbers > 0 : sorted.numbers == sorted.length;
        set_integer(counts, slice, sorted.numbers);
        for (int64_t i = 0; i < (q ? q->count : 1); i++) {
            const double fraction = q ? (double)number_at(q, i).real : 0;
            long double value = NAN;
            if (has_answer)
                value = statistic(sorted, method, fraction, self->dtype, values->dtype);
            set_number(values, i * s.count + slice, real_number(value));
        }
    }
    return OW_OK;
}

ow_status numpy_median_reference(const numpy_median_args *args, result *results) {
    const numpy_nanquantile_args all = {args->self, .dim = args->dim, .keepdim = args->keepdim,
                                        .dtype = args->dtype};
    return statistics(&all, false, results);
}

ow_status numpy_nanmedian_reference(const numpy_nanmedian_args *args, result *results) {
    const numpy_nanquantile_args all = {args->self, .dim = args->dim, .keepdim = args->keepdim,
                                        .dtype = args->dtype};
    return statistics(&all, true, results);
}

ow_status numpy_quantile_reference(const numpy_quantile_args *args, result *results) {
    const numpy_nanquantile_args all = {args->self,    args->q,      args->dim,
                                        args->keepdim, args->method, .dtype = args->dtype};
    return statistics(&all, false, results);
}

ow_status numpy_nanquantile_reference(const numpy_nanquantile_args *args, result *results) {
    return statistics(args, true, results);
}

ow_status numpy_quantile_position_reference(const numpy_quantile_position_args *args,
                                            result *results) {
    const ow_status status = check_q(args->q, args->method);
    if (status != OW_OK)
        return status;
    if (args->count < 1 || args->count > INT64_C(1) << 53)
        return OW_ERROR_ARGUMENT;
    array *positions = new_array(OW_FLOAT64, shape_of(args->q));
    results[0] = (result){.tensor = positions};
    if (!are_fractions(args->q))
        return OW_ERROR_ARGUMENT;
    for (int64_t i = 0; i < positions->count; i++) {
        const double q = (double)number_at(args->q, i).real;
        set_number(positions, i,
                   real_number(position_of(method_number(args->method), args->count, q)));
    }
    return OW_OK;
}
