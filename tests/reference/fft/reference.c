/* Whole complex transforms in long double, by splitting off one prime factor at a time. */
#include <math.h>

#include "fft_reference.h"
#include "tests/reference/slicing.h"

typedef struct transform {
    const array *self;
    int dims[OW_MAX_DIMS], dim_count;
    int64_t normalization;
    bool halves_last;
} transform;

/* roots[step] is the first root of unity of this length. */
static void transform_line(number *to, const number *from, int64_t stride, int64_t length,
                           const number *roots, int64_t step, number *spare) {
    int64_t factor = 2;
    if (length == 1) {
        *to = *from;
        return;
    }
    while (length % factor != 0)
        factor++;
    const int64_t part = length / factor;
    for (int64_t j = 0; j < factor; j++)
        transform_line(spare + j * part, from + j * stride, stride * factor, part, roots,
                       step * factor, to + j * part);
    for (int64_t k = 0; k < length; k++) {
        to[k] = spare[k % part];
        for (int64_t j = 1; j < factor; j++) {
            const number x = spare[j * part + k % part], w = roots[j * k % length * step];
            to[k].real += x.real * w.real - x.imaginary * w.imaginary;
            to[k].imaginary += x.real * w.imaginary + x.imaginary * w.real;
        }
    }
}

static int64_t inner_size(const array *a, int dim) {
    return product_of((ow_ints){a->shape + dim + 1, (size_t)(a->ndim - dim - 1)});
}

/* `values` have the shape of `a`. */
static void transform_along(const array *a, number *values, int dim, bool is_forward) {
    const int64_t length = a->shape[dim], inner = inner_size(a, dim);
    number *roots = allocate(3 * length, sizeof *roots), *line = roots + length;
    for (int64_t k = 0; k < length; k++) {
        const long double angle = (is_forward ? -8 : 8) * atanl(1) * k / length;
        roots[k] = (number){cosl(angle), sinl(angle)};
    }
    for (int64_t i = 0; i < a->count / length; i++) {
        number *first = values + i / inner * inner * length + i % inner;
        transform_line(line, first, inner, length, roots, 1, line + length);
        for (int64_t k = 0; k < length; k++)
            first[k * inner] = line[k];
    }
}

static ow_status check(transform *t, ow_ints dim) {
    if (t->normalization < 0 || t->normalization > 2 || (dim.size == 0 && t->halves_last))
        return OW_ERROR_ARGUMENT;
    bool is_named[OW_MAX_DIMS] = {0};
    for (size_t i = 0; i < dim.size; i++) {
        int wrapped;
        if (!wrap_dim(dim.data[i], t->self->ndim, &wrapped))
            return OW_ERROR_INDEX;
        if (is_named[wrapped])
            return OW_ERROR_ARGUMENT;
        is_named[wrapped] = true;
        t->dims[t->dim_count++] = wrapped;
    }
    for (int i = 0; i < t->dim_count; i++)
        if (t->self->ndim == 0 || t->self->shape[t->dims[i]] == 0)
            return OW_ERROR_SHAPE;
    return OW_OK;
}

static array *resized(const transform *t, ow_dtype dtype, int64_t last_size) {
    ow_ints shape;
    int64_t *sizes = new_ints((size_t)t->self->ndim, &shape);
    for (int d = 0; d < t->self->ndim; d++)
        sizes[d] = t->halves_last && d == t->dims[t->dim_count - 1] ? last_size : t->self->shape[d];
    return new_array(dtype, shape);
}

static number *numbers_of(const array *a) {
    number *values = allocate(a->count, sizeof *values);
    for (int64_t at = 0; at < a->count; at++)
        values[at] = number_at(a, at);
    return values;
}

/* The place in `other`, which differs only along `dim`, of the line through `at`. */
static int64_t line_start(const array *a, int64_t at, int dim, const array *other) {
    const int64_t inner = inner_size(a, dim);
    return at / inner / a->shape[dim] * other->shape[dim] * inner + at % inner;
}

/* Scales and crops `values`, which have the shape of `whole`. The error is at most so many
 * epsilons of the norm of a transform. */
static void expect(const transform *t, const array *whole, const number *values, array *output,
                   result *expected) {
    long double points = 1, greatest = 0;
    for (int i = 0; i < t->dim_count; i++)
        points *= whole->shape[t->dims[i]];
    const long double scale = powl(points, -0.5L * t->normalization);
    slicing s;
    ow_ints dims;
    int64_t *listed = new_ints((size_t)t->dim_count, &dims);
    for (int i = 0; i < t->dim_count; i++)
        listed[i] = t->dims[i];
    slice_by_dims(whole, &dims, &s);
    for (int64_t slice = 0; slice < s.count; slice++) {
        long double squares = 0;
        for (int64_t i = 0; i < s.length; i++) {
            const number x = values[flat_index(&s, slice, i)];
            squares += x.real * x.real + x.imaginary * x.imaginary;
        }
        greatest = fmaxl(greatest, squares);
    }
    const int last = t->dims[t->dim_count - 1];
    const int64_t inner = inner_size(whole, last);
    for (int64_t at = 0; at < output->count; at++) {
        const number x =
            values[line_start(output, at, last, whole) + at / inner % output->shape[last] * inner];
        set_number(output, at, (number){x.real * scale, x.imaginary * scale});
    }
    const bool is_double = output->dtype == OW_FLOAT64 || output->dtype == OW_COMPLEX128;
    const long double epsilon = last_place(is_double ? OW_FLOAT64 : OW_FLOAT32, 1);
    *expected =
        (result){output, .ulps = 1,
                 .margin = (double)((2 + log2l(points)) * epsilon * sqrtl(greatest) * scale)};
}

ow_status fft_r2c_reference(const fft_r2c_args *args, result *results) {
    transform t = {args->self, .normalization = args->normalization, .halves_last = true};
    const ow_status status = check(&t, args->dim);
    if (status != OW_OK)
        return status;
    number *values = numbers_of(t.self);
    for (int i = 0; i < t.dim_count; i++)
        transform_along(t.self, values, t.dims[i], true);
    const int64_t length = t.self->shape[t.dims[t.dim_count - 1]];
    expect(&t, t.self, values,
           resized(&t, t.self->dtype == OW_FLOAT64 ? OW_COMPLEX128 : OW_COMPLEX64,
                   args->onesided ? length / 2 + 1 : length),
           results);
    return OW_OK;
}

ow_status fft_c2r_reference(const fft_c2r_args *args, result *results) {
    transform t = {args->self, .normalization = args->normalization, .halves_last = true};
    const ow_status status = check(&t, args->dim);
    if (status != OW_OK)
        return status;
    const int last = t.dims[t.dim_count - 1];
    const int64_t length = args->last_dim_size, inner = inner_size(t.self, last);
    if (length < 1)
        return OW_ERROR_ARGUMENT;
    if (t.self->shape[last] != length / 2 + 1 && t.self->shape[last] != length)
        return OW_ERROR_SHAPE;
    number *half = numbers_of(t.self);
    for (int i = 0; i < t.dim_count - 1; i++)
        transform_along(t.self, half, t.dims[i], false);
    array *output = resized(&t, format_of(t.self->dtype)->part, length);
    number *values = allocate(output->count, sizeof *values);
    for (int64_t at = 0; at < output->count; at++) {
        const int64_t k = at / inner % length, given = 2 * k <= length ? k : length - k;
        values[at] = half[line_start(output, at, last, t.self) + given * inner];
        values[at].imaginary *= given == k ? 1 : -1;
    }
    transform_along(output, values, last, false);
    expect(&t, output, values, output, results);
    return OW_OK;
}

ow_status fft_c2c_reference(const fft_c2c_args *args, result *results) {
    transform t = {args->self, .normalization = args->normalization};
    const ow_status status = check(&t, args->dim);
    if (status != OW_OK)
        return status;
    if (t.dim_count == 0) {
        results[0] = (result){copy_of(t.self), .by_value = true};
        return OW_OK;
    }
    number *values = numbers_of(t.self);
    for (int i = 0; i < t.dim_count; i++)
        transform_along(t.self, values, t.dims[i], args->forward);
    expect(&t, t.self, values, resized(&t, t.self->dtype, 0), results);
    return OW_OK;
}
