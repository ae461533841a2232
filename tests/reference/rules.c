#include "rules.h"

#include <math.h>
#include <stdlib.h>

bool wrap_dim(int64_t dim, int ndim, int *wrapped) {
    const int count = ndim ? ndim : 1;
    if (dim < -count || dim >= count)
        return false;
    *wrapped = (int)(dim + count) % count;
    return true;
}

array *broadcast(const array *a, ow_ints shape) {
    const int added = (int)shape.size - a->ndim;
    if (added < 0)
        return NULL;
    array *wide = new_array(a->dtype, shape);
    int64_t step = 1;
    for (int d = wide->ndim - 1; d >= 0; d--) {
        const int64_t size = d < added ? 1 : a->shape[d - added];
        if (size != 1 && size != shape.data[d])
            return NULL;
        wide->strides[d] = size == 1 ? 0 : step;
        step *= size;
    }
    gather(wide, a->elements);
    return laid_out(wide, CONTIGUOUS);
}

array *cast(const array *a, ow_dtype dtype) {
    if (dtype == a->dtype)
        return copy_of(a);
    array *converted = new_array(dtype, shape_of(a));
    for (int64_t at = 0; at < a->count; at++)
        copy_element(converted, at, a, at);
    return converted;
}

static bool holds(ow_dtype dtype, long double value) {
    return isfinite(value) ? value >= least_of(dtype) && value <= greatest_of(dtype)
                           : !is_integer(dtype);
}

array *fill_value(ow_scalar fill, ow_dtype dtype) {
    const number value = scalar_number(fill);
    const bool fits =
        holds(dtype, value.real) &&
        (kind_of(dtype) == COMPLEX ? holds(dtype, value.imaginary) : value.imaginary == 0);
    if (!fits && dtype != OW_BOOL)
        return NULL;
    array *element = new_array(dtype, OW_INTS());
    set_number(element, 0, value);
    return element;
}

ow_status check_writable(const array *a) {
    if (a->is_read_only)
        return OW_ERROR_READ_ONLY;
    const int64_t size = size_of(a->dtype), before = reach_before(a) / size;
    bool *is_taken = allocate(before + reach_after(a) / size, sizeof *is_taken);
    for (int64_t at = 0; at < a->count; at++) {
        bool *place = &is_taken[before + offset_of(a, at)];
        if (*place)
            return OW_ERROR_OVERLAP;
        *place = true;
    }
    return OW_OK;
}

ow_status check_size(ow_ints size) {
    long double count = 1;
    for (size_t d = 0; d < size.size; d++) {
        if (size.data[d] < 0)
            return OW_ERROR_SHAPE;
        count *= (long double)size.data[d];
    }
    return count > MOST_ELEMENTS ? OW_ERROR_OVERFLOW : OW_OK;
}

ow_status reshape(const array *a, ow_ints size, array **reshaped) {
    ow_ints shape;
    int64_t *sizes = new_ints(size.size, &shape), *inferred = NULL;
    long double known = 1;
    for (size_t d = 0; d < size.size; d++) {
        sizes[d] = size.data[d];
        if (sizes[d] < -1 || (sizes[d] == -1 && inferred))
            return OW_ERROR_SHAPE;
        if (sizes[d] == -1)
            inferred = &sizes[d];
        else
            known *= (long double)sizes[d];
    }
    if (size.size > OW_MAX_DIMS || (inferred && known == 0))
        return OW_ERROR_SHAPE;
    if (inferred) {
        *inferred = (int64_t)((long double)a->count / known);
        known *= (long double)*inferred;
    }
    if (known != (long double)a->count)
        return OW_ERROR_SHAPE;
    *reshaped = new_array(a->dtype, shape);
    gather(*reshaped, a->elements);
    return OW_OK;
}

/* One step along each dimension says what its stride must be; every element must then agree. */
bool find_view_strides(const array *base, array *view) {
    int64_t step = 1;
    for (int d = view->ndim - 1; d >= 0 && view->count > 0; step *= view->shape[d--])
        view->strides[d] = view->shape[d] > 1 ? offset_of(base, step) : 0;
    for (int64_t at = 0; at < view->count; at++)
        if (offset_of(view, at) != offset_of(base, at))
            return false;
    return true;
}

static bool has_order(const array *model, int64_t dim) {
    return model->shape[dim] > 1 && model->strides[dim] != 0;
}

static bool belongs_inside(const array *model, int64_t dim, int64_t other) {
    if (llabs(model->strides[dim]) == llabs(model->strides[other]))
        return model->shape[dim] < model->shape[other];
    return llabs(model->strides[dim]) < llabs(model->strides[other]);
}

/* A bubble sort by falling stride, over the dimensions that have an order in memory. */
static void order_as_in(const array *model, int64_t *order) {
    for (int pass = 0; pass < model->ndim; pass++) {
        for (int i = 0, previous = -1; i < model->ndim; i++) {
            if (!has_order(model, i))
                continue;
            const int64_t dim = order[i];
            if (previous >= 0 && belongs_inside(model, order[previous], dim)) {
                order[i] = order[previous];
                order[previous] = dim;
            }
            previous = i;
        }
    }
}

ow_status apply_format(array *a, ow_memory_format format, const array *model) {
    static const int64_t channels_last[] = {0, 2, 3, 1}, channels_last_3d[] = {0, 2, 3, 4, 1};
    if (format == OW_MEMORY_FORMAT_CHANNELS_LAST || format == OW_MEMORY_FORMAT_CHANNELS_LAST_3D) {
        if (a->ndim != (format == OW_MEMORY_FORMAT_CHANNELS_LAST ? 4 : 5))
            return OW_ERROR_SHAPE;
        set_dense_strides(a, a->ndim == 4 ? channels_last : channels_last_3d);
        return OW_OK;
    }
    if (format == OW_MEMORY_FORMAT_PRESERVE && !model)
        return OW_ERROR_ARGUMENT;
    int64_t order[OW_MAX_DIMS];
    for (int d = 0; d < a->ndim; d++)
        order[d] = d;
    if (format != OW_MEMORY_FORMAT_CONTIGUOUS && model)
        order_as_in(model, order);
    set_dense_strides(a, order);
    return OW_OK;
}
