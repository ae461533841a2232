#include "rearrange_reference.h"
#include "tests/reference/parts.h"
#include "tests/reference/rules.h"

static ow_status expect_like(const array *self, array *expected, bool was_cast, result *results) {
    results[0] =
        (result){expected, .by_value = was_cast && !is_integer(self->dtype), .has_strides = true};
    expected->is_on_host = self->is_on_host;
    return apply_format(expected, OW_MEMORY_FORMAT_PRESERVE, self);
}

ow_status flip_reference(const flip_args *args, result *results) {
    const array *self = args->self;
    bool is_listed[OW_MAX_DIMS] = {false};
    const ow_status status = mark_dims(args->dims, self->ndim, is_listed);
    if (status != OW_OK)
        return status;
    array *flipped = copy_of(self);
    int64_t index[OW_MAX_DIMS] = {0};
    for (int64_t at = 0; at < self->count; at++, next_index(index, shape_of(self))) {
        int64_t from = 0;
        for (int d = 0; d < self->ndim; d++)
            from =
                from * self->shape[d] + (is_listed[d] ? self->shape[d] - 1 - index[d] : index[d]);
        copy_element(flipped, at, self, from);
    }
    return expect_like(self, flipped, false, results);
}

ow_status repeat_reference(const repeat_args *args, result *results) {
    const array *self = args->self;
    const int added = (int)args->repeats.size - self->ndim;
    if (added < 0 || args->repeats.size > OW_MAX_DIMS)
        return OW_ERROR_SHAPE;
    ow_ints shape;
    int64_t *sizes = new_ints(args->repeats.size, &shape), index[OW_MAX_DIMS] = {0};
    for (int d = 0; d < (int)shape.size; d++) {
        const int64_t count = args->repeats.data[d];
        if (count < 0 || count > INT32_MAX)
            return count < 0 ? OW_ERROR_SHAPE : OW_ERROR_OVERFLOW;
        sizes[d] = count * (d < added ? 1 : self->shape[d - added]);
    }
    array *tiled = new_array(self->dtype, shape);
    for (int64_t at = 0; at < tiled->count; at++, next_index(index, shape)) {
        int64_t from = 0;
        for (int d = 0; d < self->ndim; d++)
            from = from * self->shape[d] + index[added + d] % self->shape[d];
        copy_element(tiled, at, self, from);
    }
    results[0] = (result){tiled, .has_strides = true};
    return OW_OK;
}

static ow_status keep_diagonals(const array *self, int64_t least, int64_t most, result *results) {
    if (self->ndim < 2)
        return OW_ERROR_SHAPE;
    const int64_t rows = self->shape[self->ndim - 2], columns = self->shape[self->ndim - 1];
    array *kept = new_array(self->dtype, shape_of(self));
    for (int64_t at = 0; at < self->count; at++) {
        const int64_t diagonal = at % columns - at / columns % rows;
        if (diagonal >= least && diagonal <= most)
            copy_element(kept, at, self, at);
    }
    results[0] = (result){kept, .has_strides = true};
    return OW_OK;
}

ow_status tril_reference(const tril_args *args, result *results) {
    return keep_diagonals(args->self, INT64_MIN, args->diagonal, results);
}

ow_status triu_reference(const triu_args *args, result *results) {
    return keep_diagonals(args->self, args->diagonal, INT64_MAX, results);
}

ow_status overwritten_reference(const overwritten_args *args, result *results) {
    const array *self = args->self, *source = broadcast(args->src, shape_of(self));
    if (!source)
        return OW_ERROR_SHAPE;
    return expect_like(self, cast(source, self->dtype), source->dtype != self->dtype, results);
}

/* `w` is a window on a contiguous copy of self. */
static ow_status replace(const array *self, window w, const array *src, result *results) {
    const array *part = array_in(w, self->dtype);
    if (!same_ints(shape_of(part), shape_of(src)))
        return OW_ERROR_SHAPE;
    array *changed = copy_of(self);
    for (int64_t at = 0; at < src->count; at++)
        copy_element(changed, w.offset + offset_of(part, at), src, at);
    return expect_like(self, changed, src->dtype != self->dtype, results);
}

ow_status select_scatter_reference(const select_scatter_args *args, result *results) {
    window w = window_on(copy_of(args->self));
    const ow_status status = select_window(&w, args->dim, args->index);
    return status == OW_OK ? replace(args->self, w, args->src, results) : status;
}

ow_status slice_scatter_reference(const slice_scatter_args *args, result *results) {
    window w = window_on(copy_of(args->self));
    const ow_status status = slice_window(&w, args->dim, args->start, args->end, args->step);
    return status == OW_OK ? replace(args->self, w, args->src, results) : status;
}

static ow_scalar scalar_of(number value, ow_dtype dtype) {
    switch (kind_of(dtype)) {
    case BOOLEAN: return ow_bool(value.real != 0);
    case REAL: return ow_float((double)value.real);
    case COMPLEX: return ow_complex((double)value.real, (double)value.imaginary);
    default:
        return dtype == OW_UINT64 ? ow_uint((uint64_t)value.real) : ow_int((int64_t)value.real);
    }
}

ow_status only_element_reference(const only_element_args *args, result *results) {
    if (args->self->count != 1)
        return OW_ERROR_SHAPE;
    results[0].value = ow_value_scalar(scalar_of(number_at(args->self, 0), args->self->dtype));
    return OW_OK;
}
