/* The definition, in long double, whose range no power in the samples leaves. */
#include <math.h>

#include "distance_reference.h"
#include "tests/reference/rules.h"

static long double raised(long double x, long double p) {
    return p == 1 ? x : p == 2 ? x * x : p == 3 ? x * x * x : powl(x, p);
}

static number distance(const array *a, int64_t a_row, const array *b, int64_t b_row, double p) {
    const int64_t length = a->shape[a->ndim - 1];
    long double total = 0;
    for (int64_t k = 0; k < length && !isnan(total); k++) {
        const long double size =
            fabsl(number_at(a, a_row * length + k).real - number_at(b, b_row * length + k).real);
        if (isnan(size))
            total = size;
        else if (isinf(p))
            total = fmaxl(total, size);
        else
            total += p == 0 ? size != 0 : raised(size, p);
    }
    return real_number(p == 0 || isinf(p) ? total
                       : p == 2           ? sqrtl(total)
                                          : raised(total, 1.0L / p));
}

/* A root whose exponent is rounded is off by that much of the result's logarithm. */
static result within_bound(array *distances, int64_t length, double p) {
    const bool is_narrow = size_of(distances->dtype) < 4;
    const double roundings = (3 + sqrt((double)length)) * (p > 0 && p < 1 ? 1 / p : 1);
    return (result){distances, .ulps = is_narrow ? 1 : roundings + (p == 3) * 16,
                    .has_strides = true};
}

ow_status cdist_reference(const cdist_args *args, result *results) {
    const array *x1 = args->x1, *x2 = args->x2;
    if (!(args->p >= 0) || (args->compute_mode && (uint64_t)*args->compute_mode > 2))
        return OW_ERROR_ARGUMENT;
    if (x1->dtype != x2->dtype)
        return OW_ERROR_TYPE;
    if (x1->ndim < 2 || x2->ndim < 2 || x1->shape[x1->ndim - 1] != x2->shape[x2->ndim - 1])
        return OW_ERROR_SHAPE;
    const int ndim = x1->ndim > x2->ndim ? x1->ndim : x2->ndim;
    const int64_t rows = x1->shape[x1->ndim - 2], columns = x2->shape[x2->ndim - 2];
    ow_ints shape;
    int64_t *sizes = new_ints((size_t)ndim, &shape);
    for (int back = 1; back <= ndim; back++) {
        const int64_t own = back <= x1->ndim ? x1->shape[x1->ndim - back] : 1;
        sizes[ndim - back] = own == 1 && back <= x2->ndim ? x2->shape[x2->ndim - back] : own;
    }
    sizes[ndim - 2] = rows;
    x1 = broadcast(x1, shape);
    sizes[ndim - 2] = columns;
    x2 = broadcast(x2, shape);
    if (!x1 || !x2)
        return OW_ERROR_SHAPE;
    sizes[ndim - 2] = rows;
    sizes[ndim - 1] = columns;
    array *made = new_array(x1->dtype, shape);
    for (int64_t at = 0; at < made->count; at++)
        set_number(
            made, at,
            distance(x1, at / columns, x2, at / columns / rows * columns + at % columns, args->p));
    results[0] = within_bound(made, x1->shape[ndim - 1], args->p);
    return OW_OK;
}

ow_status pdist_reference(const pdist_args *args, result *results) {
    const array *self = args->self;
    if (!(args->p >= 0))
        return OW_ERROR_ARGUMENT;
    if (self->ndim != 2)
        return OW_ERROR_SHAPE;
    const int64_t points = self->shape[0];
    array *made = new_array(self->dtype, OW_INTS(points * (points - 1) / 2));
    for (int64_t first = 0, at = 0; first < points; first++)
        for (int64_t second = first + 1; second < points; second++)
            set_number(made, at++, distance(self, first, self, second, args->p));
    results[0] = within_bound(made, self->shape[1], args->p);
    return OW_OK;
}
