#include <math.h>

#include "sliding_median_reference.h"

/* The first NaN, or else the element that a stable sort would put in the lower middle. */
static int64_t median_of(const long double *window, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        if (isnan(window[i]))
            return i;
    for (int64_t i = 0;; i++) {
        int64_t before = 0;
        for (int64_t j = 0; j < size; j++)
            before += window[j] < window[i] || (window[j] == window[i] && j < i);
        if (before == (size - 1) / 2)
            return i;
    }
}

ow_status sliding_median_reference(const sliding_median_args *args, ow_expected *results) {
    const ow_ints given = ow_array_shape(args->self);
    const int64_t ndim = (int64_t)given.size, dim = args->dim < 0 ? args->dim + ndim : args->dim;
    if (ndim == 0)
        return OW_ERROR_SHAPE;
    if (dim < 0 || dim >= ndim)
        return OW_ERROR_INDEX;
    const int64_t length = given.data[dim];
    if (args->window < 1 || args->window > length)
        return OW_ERROR_ARGUMENT;

    int64_t sizes[OW_MAX_DIMS], step = 1;
    for (int64_t d = 0; d < ndim; d++) {
        sizes[d] = d == dim ? length - args->window + 1 : given.data[d];
        step *= d > dim ? sizes[d] : 1;
    }
    const ow_ints shape = {sizes, given.size};
    ow_array *values = ow_array_new(ow_array_dtype(args->self), shape, OW_FLOATS());
    ow_array *indices = ow_array_new(OW_INT64, shape, OW_FLOATS());
    long double *window = ow_check_allocate(args->window, sizeof *window);
    for (int64_t at = 0; at < ow_array_count(values); at++) {
        const int64_t start = at / step % sizes[dim], outer = at / step / sizes[dim];
        const int64_t first = (outer * length + start) * step + at % step;
        for (int64_t i = 0; i < args->window; i++)
            window[i] = ow_array_real(args->self, first + i * step);
        const int64_t median = median_of(window, args->window);
        ow_array_copy_element(values, at, args->self, first + median * step);
        ow_array_set(indices, at, start + median, 0);
    }
    ow_expect(results, 0, values);
    ow_expect(results, 1, indices);
    return OW_OK;
}
