/* Views of some of a tensor's elements, or of its storage's. */
#include "kernels/lib/views/unfold.h"
#include "view_kernels.h"

static ow_status output_part(owk_call *call, const ow_tensor *part) {
    return owk_output_view(call, 0, part, part->dtype, &part->geometry, 0);
}

ow_status owk_as_strided_shape(owk_call *call, const owk_as_strided_args *args) {
    const int size = owk_size_of(args->self->dtype);
    const int64_t *offset = args->storage_offset;
    ow_tensor part;
    owk_whole(&part, args->self);
    OWK_TRY(owk_strided(args->size, args->stride, &part.geometry));
    if (offset && (*offset < 0 || *offset > OWK_MAX_ELEMENTS))
        return owk_fail(OW_ERROR_INDEX, "storage_offset %" PRId64 " is outside any storage",
                        *offset);
    if (offset)
        part.offset = *offset * size;
    owk_span span;
    OWK_TRY(owk_span_of(&part.geometry, size, &span));
    if (owk_numel(&part) > 0 &&
        (part.offset + span.low < 0 || part.offset + span.high > part.storage->size))
        return owk_fail(OW_ERROR_INDEX,
                        "size %s, stride %s and storage_offset %" PRId64 " reach bytes [%" PRId64
                        ", %" PRId64 ") of a storage that has %" PRId64,
                        owk_ints_text(args->size).text, owk_ints_text(args->stride).text,
                        ow_tensor_storage_offset(&part), part.offset + span.low,
                        part.offset + span.high, part.storage->size);
    return output_part(call, &part);
}

ow_status owk_diagonal_shape(owk_call *call, const owk_diagonal_args *args) {
    const owk_geometry *base = &args->self->geometry;
    int down, across;
    OWK_TRY(owk_check_dim("dim1", args->dim1, base->ndim, &down));
    OWK_TRY(owk_check_dim("dim2", args->dim2, base->ndim, &across));
    if (down == across)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "dim1 %" PRId64 " and dim2 %" PRId64 " are the same dimension", args->dim1,
                        args->dim2);
    const int64_t rows = base->shape[down], columns = base->shape[across];
    const int64_t offset = owk_min(owk_max(args->offset, -rows), columns);
    const int64_t row = owk_max(-offset, 0), column = owk_max(offset, 0);
    const int64_t length = owk_min(rows - row, columns - column);

    ow_tensor part;
    owk_whole(&part, args->self);
    if (length > 0) {
        owk_narrow_dim(&part, down, row, 1);
        owk_narrow_dim(&part, across, column, 1);
    }
    owk_remove_dim(&part, (int)owk_max(down, across));
    owk_remove_dim(&part, (int)owk_min(down, across));
    const int last = part.geometry.ndim++;
    part.geometry.shape[last] = length;
    part.geometry.strides[last] = owk_stride_times(base->strides[down] + base->strides[across], 1);
    return output_part(call, &part);
}

ow_status owk_unfold_shape(owk_call *call, const owk_unfold_args *args) {
    ow_tensor part;
    owk_whole(&part, args->self);
    OWK_TRY(owk_unfold(&part.geometry, "dimension", args->dimension, args->size, args->step));
    return output_part(call, &part);
}

ow_status owk_select_int_shape(owk_call *call, const owk_select_int_args *args) {
    ow_tensor part;
    owk_whole(&part, args->self);
    OWK_TRY(owk_select_part(&part, args->dim, args->index));
    return output_part(call, &part);
}

ow_status owk_slice_view_shape(owk_call *call, const owk_slice_view_args *args) {
    ow_tensor part;
    owk_whole(&part, args->self);
    OWK_TRY(owk_slice_part(&part, args->dim, args->start, args->end, args->step));
    return output_part(call, &part);
}

static bool add_up_to(ow_ints sizes, int64_t length) {
    for (size_t i = 0; i < sizes.size; length -= sizes.data[i++])
        if (sizes.data[i] < 0 || sizes.data[i] > length)
            return false;
    return length == 0;
}

ow_status owk_split_with_sizes_shape(owk_call *call, const owk_split_with_sizes_args *args) {
    const ow_tensor *self = args->self;
    const ow_ints sizes = args->split_sizes;
    int dim;
    OWK_TRY(owk_check_real_dim(args->dim, self->geometry.ndim, &dim));
    if (!add_up_to(sizes, self->geometry.shape[dim]))
        return owk_fail(OW_ERROR_SHAPE,
                        "split_sizes %s must be lengths that add up to dimension %d of shape %s",
                        owk_ints_text(sizes).text, dim, owk_shape_text(self).text);
    ow_tensor **items;
    OWK_TRY(owk_output_list(call, 0, sizes.size, &items));
    int64_t start = 0;
    for (size_t i = 0; i < sizes.size; start += sizes.data[i++]) {
        ow_tensor part;
        owk_whole(&part, self);
        owk_narrow_dim(&part, dim, start, sizes.data[i]);
        OWK_TRY(owk_tensor_view(part.storage, part.dtype, &part.geometry, part.offset, &items[i]));
    }
    return OW_OK;
}
