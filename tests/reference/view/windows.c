/* The references of the views that are a window on their input's memory. */
#include "tests/reference/parts.h"
#include "tests/reference/rules.h"
#include "view_reference.h"

static ow_status expect_window(const array *self, window w, result *results) {
    array *view = array_in(w, self->dtype);
    if (view->count > 0)
        gather(view, self->image + self->origin + w.offset * size_of(self->dtype));
    *results = (result){view, .has_strides = true, .view_of = self};
    return OW_OK;
}

ow_status alias_reference(const alias_args *args, result *results) {
    return expect_window(args->self, window_on(args->self), results);
}

ow_status unfold_reference(const unfold_args *args, result *results) {
    const array *self = args->self;
    int dim;
    if (!wrap_dim(args->dimension, self->ndim, &dim))
        return OW_ERROR_INDEX;
    if (args->size < 0 || args->size > (self->ndim ? self->shape[dim] : 1) || args->step <= 0)
        return OW_ERROR_ARGUMENT;
    window w = {0};
    for (int d = 0; d < self->ndim; d++) {
        const int64_t count = (self->shape[d] - args->size) / args->step + 1;
        if (d == dim)
            append_dim(&w, count, count > 1 ? self->strides[d] * args->step : 0);
        else
            append_dim(&w, self->shape[d], self->strides[d]);
    }
    append_dim(&w, args->size, self->ndim ? self->strides[dim] : 1);
    return expect_window(self, w, results);
}

ow_status expand_reference(const expand_args *args, result *results) {
    const array *self = args->self;
    if (args->size.size < (size_t)self->ndim || args->size.size > OW_MAX_DIMS)
        return OW_ERROR_SHAPE;
    window w = {0};
    for (int d = self->ndim - (int)args->size.size; d < self->ndim; d++) {
        const int64_t size = args->size.data[w.ndim];
        if (d >= 0 && (size == -1 || size == self->shape[d]))
            append_dim(&w, self->shape[d], self->strides[d]);
        else if (size > INT32_MAX)
            return OW_ERROR_OVERFLOW;
        else if (size >= 0 && (d < 0 || self->shape[d] == 1))
            append_dim(&w, size, 0);
        else
            return OW_ERROR_SHAPE;
    }
    return expect_window(self, w, results);
}

ow_status squeeze_dims_reference(const squeeze_dims_args *args, result *results) {
    const array *self = args->self;
    bool is_listed[OW_MAX_DIMS] = {false};
    const ow_status status = mark_dims(args->dim, self->ndim, is_listed);
    window w = {0};
    for (int d = 0; d < self->ndim; d++)
        if (!is_listed[d] || self->shape[d] != 1)
            append_dim(&w, self->shape[d], self->strides[d]);
    return status == OW_OK ? expect_window(self, w, results) : status;
}

ow_status squeeze_dim_reference(const squeeze_dim_args *args, result *results) {
    return squeeze_dims_reference(&(squeeze_dims_args){args->self, OW_INTS(args->dim)}, results);
}

ow_status squeeze_reference(const squeeze_args *args, result *results) {
    ow_ints all;
    random_order(new_ints((size_t)args->self->ndim, &all), args->self->ndim);
    return squeeze_dims_reference(&(squeeze_dims_args){args->self, all}, results);
}

ow_status unsqueeze_reference(const unsqueeze_args *args, result *results) {
    const array *self = args->self;
    int dim;
    if (!wrap_dim(args->dim, self->ndim + 1, &dim))
        return OW_ERROR_INDEX;
    if (self->ndim == OW_MAX_DIMS)
        return OW_ERROR_SHAPE;
    window w = {0};
    for (int d = 0; d <= self->ndim; d++) {
        if (d == dim)
            append_dim(&w, 1, 0);
        if (d < self->ndim)
            append_dim(&w, self->shape[d], self->strides[d]);
    }
    return expect_window(self, w, results);
}

ow_status swap_dims_reference(const swap_dims_args *args, result *results) {
    const array *self = args->self;
    int a, b;
    if (!wrap_dim(args->dim0, self->ndim, &a) || !wrap_dim(args->dim1, self->ndim, &b))
        return OW_ERROR_INDEX;
    window w = window_on(self);
    w.shape[a] = self->shape[b];
    w.strides[a] = self->strides[b];
    w.shape[b] = self->shape[a];
    w.strides[b] = self->strides[a];
    return expect_window(self, w, results);
}

ow_status matrix_transpose_reference(const matrix_transpose_args *args, result *results) {
    if (args->self->ndim > 2)
        return OW_ERROR_SHAPE;
    return swap_dims_reference(&(swap_dims_args){args->self, 0, args->self->ndim == 2}, results);
}

/* The storage of a sample is the span that its strides reach. */
ow_status as_strided_reference(const as_strided_args *args, result *results) {
    const array *self = args->self;
    if (args->size.size != args->stride.size)
        return OW_ERROR_SHAPE;
    window w = {0};
    for (size_t d = 0; d < args->size.size; d++) {
        if (args->size.data[d] < 0)
            return OW_ERROR_SHAPE;
        if (args->stride.data[d] > INT32_MAX || args->stride.data[d] < INT32_MIN)
            return OW_ERROR_OVERFLOW;
        append_dim(&w, args->size.data[d], args->stride.data[d]);
    }
    const int64_t size = size_of(self->dtype);
    const int64_t before = reach_before(self) / size, after = reach_after(self) / size;
    if (args->storage_offset && (*args->storage_offset < 0 || *args->storage_offset > INT32_MAX))
        return OW_ERROR_INDEX;
    w.offset = args->storage_offset ? *args->storage_offset - before : 0;
    const array *view = array_in(w, self->dtype);
    for (int64_t at = 0; at < view->count; at++)
        if (w.offset + offset_of(view, at) < -before || w.offset + offset_of(view, at) >= after)
            return OW_ERROR_INDEX;
    return expect_window(self, w, results);
}

ow_status diagonal_reference(const diagonal_args *args, result *results) {
    const array *self = args->self;
    int a, b;
    if (!wrap_dim(args->dim1, self->ndim, &a) || !wrap_dim(args->dim2, self->ndim, &b))
        return OW_ERROR_INDEX;
    if (a == b)
        return OW_ERROR_ARGUMENT;
    window w = without_dim(without_dim(window_on(self), a > b ? a : b), a > b ? b : a);
    int64_t length = 0;
    for (int64_t i = 0; i < self->shape[a]; i++)
        for (int64_t j = 0; j < self->shape[b]; j++)
            if (j - i == args->offset && length++ == 0)
                w.offset = i * self->strides[a] + j * self->strides[b];
    append_dim(&w, length, self->strides[a] + self->strides[b]);
    return expect_window(self, w, results);
}

ow_status select_int_reference(const select_int_args *args, result *results) {
    window w = window_on(args->self);
    const ow_status status = select_window(&w, args->dim, args->index);
    return status == OW_OK ? expect_window(args->self, w, results) : status;
}

ow_status slice_view_reference(const slice_view_args *args, result *results) {
    window w = window_on(args->self);
    const ow_status status = slice_window(&w, args->dim, args->start, args->end, args->step);
    return status == OW_OK ? expect_window(args->self, w, results) : status;
}

ow_status split_with_sizes_reference(const split_with_sizes_args *args, result *results) {
    const ow_ints sizes = args->split_sizes;
    int dim;
    if (args->self->ndim == 0 || !wrap_dim(args->dim, args->self->ndim, &dim))
        return OW_ERROR_INDEX;
    result *items = allocate((int64_t)sizes.size, sizeof *items);
    int64_t end = 0;
    for (size_t i = 0; i < sizes.size; i++) {
        if (sizes.data[i] < 0 || sizes.data[i] > args->self->shape[dim])
            return OW_ERROR_SHAPE;
        const int64_t start = end;
        end += sizes.data[i];
        slice_view_reference(&(slice_view_args){args->self, dim, &start, &end, 1}, &items[i]);
    }
    results[0] = (result){.items = items, .item_count = sizes.size};
    return end == args->self->shape[dim] ? OW_OK : OW_ERROR_SHAPE;
}
