#include "parts.h"

#include "rules.h"

void append_dim(window *w, int64_t size, int64_t stride) {
    w->shape[w->ndim] = size;
    w->strides[w->ndim++] = stride;
}

window window_on(const array *a) {
    window w = {0};
    for (int d = 0; d < a->ndim; d++)
        append_dim(&w, a->shape[d], a->strides[d]);
    return w;
}

window without_dim(window w, int dim) {
    window rest = {.offset = w.offset};
    for (int d = 0; d < w.ndim; d++)
        if (d != dim)
            append_dim(&rest, w.shape[d], w.strides[d]);
    return rest;
}

ow_status select_window(window *w, int64_t dim, int64_t index) {
    int d;
    if (w->ndim == 0 || !wrap_dim(dim, w->ndim, &d))
        return OW_ERROR_INDEX;
    for (int64_t at = 0; at < w->shape[d]; at++) {
        if (index == at || index == at - w->shape[d]) {
            w->offset += at * w->strides[d];
            *w = without_dim(*w, d);
            return OW_OK;
        }
    }
    return OW_ERROR_INDEX;
}

static bool is_before(int64_t at, int64_t length, int64_t bound) {
    return (bound < 0 ? at - length : at) < bound;
}

ow_status slice_window(window *w, int64_t dim, const int64_t *start, const int64_t *end,
                       int64_t step) {
    int d;
    if (w->ndim == 0 || !wrap_dim(dim, w->ndim, &d))
        return OW_ERROR_INDEX;
    if (step < 1)
        return OW_ERROR_ARGUMENT;
    const int64_t length = w->shape[d];
    int64_t skipped = 0, kept = 0;
    for (int64_t at = 0; at < length; at++) {
        if (start && is_before(at, length, *start))
            skipped++;
        else if (!end || is_before(at, length, *end))
            kept += (at - skipped) % step == 0;
    }
    w->offset += skipped * w->strides[d];
    w->shape[d] = kept;
    w->strides[d] *= kept > 1 ? step : 1;
    return OW_OK;
}

array *array_in(window w, ow_dtype dtype) {
    array *made = new_array(dtype, (ow_ints){w.shape, (size_t)w.ndim});
    for (int d = 0; d < w.ndim; d++)
        made->strides[d] = w.strides[d];
    return made;
}

ow_status mark_dims(ow_ints dims, int ndim, bool *is_listed) {
    for (size_t i = 0; i < dims.size; i++) {
        int dim;
        if (!wrap_dim(dims.data[i], ndim, &dim))
            return OW_ERROR_INDEX;
        if (is_listed[dim])
            return OW_ERROR_ARGUMENT;
        is_listed[dim] = true;
    }
    return OW_OK;
}

int64_t any_dim_or_beyond(int ndim) {
    const int count = ndim ? ndim : 1;
    return one_in(12) ? ONE_OF(int64_t, count, -count - 1) : random_between(-count, count - 1);
}

ow_ints any_dim_list(int ndim) {
    ow_ints dims;
    int64_t *order = new_ints((size_t)ndim + 1, &dims);
    random_order(order, ndim);
    dims.size = (size_t)random_between(0, ndim);
    for (size_t i = 0; i < dims.size; i++)
        order[i] -= one_in(2) ? ndim : 0;
    if (one_in(6))
        order[dims.size++] = any_dim_or_beyond(ndim);
    return dims;
}

const int64_t *any_bound(void) {
    int64_t *bound = allocate(1, sizeof *bound);
    *bound = one_in(6) ? ONE_OF(int64_t, INT64_MIN, INT64_MAX) : random_between(-7, 7);
    return one_in(3) ? NULL : bound;
}
