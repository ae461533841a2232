#include <string.h>

#include "tests/reference/rules.h"
#include "view_reference.h"

ow_status view_reference(const view_args *args, result *results) {
    array *view;
    const ow_status status = reshape(args->self, args->size, &view);
    if (status != OW_OK)
        return status;
    results[0] = (result){view, .has_strides = true, .view_of = args->self};
    return find_view_strides(args->self, view) ? OW_OK : OW_ERROR_SHAPE;
}

ow_status view_dtype_reference(const view_dtype_args *args, result *results) {
    const array *self = args->self;
    const int64_t old_size = size_of(self->dtype), new_size = size_of(args->dtype);
    const int last = self->ndim - 1;
    array counts = *self;
    if (old_size != new_size) {
        if (last < 0 || self->strides[last] != 1 || reach_before(self) % new_size != 0)
            return OW_ERROR_SHAPE;
        for (int d = 0; d <= last; d++) {
            int64_t *count = d == last ? &counts.shape[d] : &counts.strides[d];
            if (*count * old_size % new_size != 0)
                return OW_ERROR_SHAPE;
            *count = *count * old_size / new_size;
        }
    }
    array *view = new_array(args->dtype, shape_of(&counts));
    gather(view, self->elements);
    memcpy(view->strides, counts.strides, sizeof view->strides);
    results[0] = (result){view, .has_strides = true, .view_of = self};
    return OW_OK;
}

ow_status permute_reference(const permute_args *args, result *results) {
    const array *self = args->self;
    if (args->dims.size != (size_t)self->ndim)
        return OW_ERROR_SHAPE;
    array permuted = *self;
    bool is_taken[OW_MAX_DIMS] = {false};
    for (int d = 0, source; d < self->ndim; d++) {
        if (!wrap_dim(args->dims.data[d], self->ndim, &source))
            return OW_ERROR_INDEX;
        if (is_taken[source])
            return OW_ERROR_ARGUMENT;
        is_taken[source] = true;
        permuted.shape[d] = self->shape[source];
        permuted.strides[d] = self->strides[source];
    }
    array *view = new_array(self->dtype, shape_of(&permuted));
    memcpy(view->strides, permuted.strides, sizeof view->strides);
    gather(view, self->image + self->origin);
    results[0] = (result){view, .has_strides = true, .view_of = self};
    return OW_OK;
}

static ow_status resize(array *self, ow_ints size, ow_memory_format format, const array *model,
                        result *resized) {
    *resized = (result){self, .has_strides = true, .view_of = self};
    if (format == OW_MEMORY_FORMAT_NONE && same_ints(size, shape_of(self)))
        return OW_OK;
    ow_status status = check_size(size);
    if (status != OW_OK)
        return status;

    resized->tensor = new_array(self->dtype, size);
    status =
        apply_format(resized->tensor, format, format == OW_MEMORY_FORMAT_PRESERVE ? model : NULL);
    if (status != OW_OK)
        return status;
    const int64_t held = reach_after(self), needed = reach_after(resized->tensor);
    if (needed > held && !self->is_owned)
        return OW_ERROR_FIXED_STORAGE;
    unsigned char *storage = allocate(held + needed, 1);
    gather(resized->tensor, memcpy(storage, self->image + self->origin, (size_t)held));
    return OW_OK;
}

ow_status resize_reference(const resize_args *args, result *results) {
    return resize(args->self, args->size, args->memory_format, NULL, results);
}

ow_status resize_as_reference(const resize_as_args *args, result *results) {
    const array *model = args->the_template;
    return resize(args->self, shape_of(model), args->memory_format, model, results);
}
