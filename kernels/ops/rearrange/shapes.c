#include "kernels/lib/views/part.h"
#include "rearrange_kernels.h"

static ow_status output_like(owk_call *call, const ow_tensor *self) {
    return owk_output_like(call, 0, self->dtype, self, OW_MEMORY_FORMAT_PRESERVE, owk_device(self));
}

ow_status owk_flip_shape(owk_call *call, const owk_flip_args *args) {
    uint64_t dims;
    OWK_TRY(owk_check_dim_set("dims", args->dims, args->self->geometry.ndim, &dims));
    return output_like(call, args->self);
}

ow_status owk_repeat_shape(owk_call *call, const owk_repeat_args *args) {
    const owk_geometry *base = &args->self->geometry;
    const ow_ints repeats = args->repeats;
    if (repeats.size < (size_t)base->ndim || repeats.size > OW_MAX_DIMS)
        return owk_fail(OW_ERROR_SHAPE, "repeats %s must have from %d to %d entries for shape %s",
                        owk_ints_text(repeats).text, base->ndim, OW_MAX_DIMS,
                        owk_shape_text(args->self).text);
    const int added = (int)repeats.size - base->ndim;
    int64_t shape[OW_MAX_DIMS];
    for (int d = 0; d < (int)repeats.size; d++) {
        if (repeats.data[d] < 0)
            return owk_fail(OW_ERROR_SHAPE, "repeats %s has a negative count",
                            owk_ints_text(repeats).text);
        if (__builtin_mul_overflow(repeats.data[d], d < added ? 1 : base->shape[d - added],
                                   &shape[d]))
            return owk_fail(OW_ERROR_OVERFLOW, "repeats %s is too large",
                            owk_ints_text(repeats).text);
    }
    return owk_output(call, 0, args->self->dtype, (ow_ints){shape, repeats.size});
}

static ow_status output_matrices(owk_call *call, const ow_tensor *self) {
    if (self->geometry.ndim < 2)
        return owk_fail(OW_ERROR_SHAPE, "self of shape %s must have at least 2 dimensions",
                        owk_shape_text(self).text);
    return owk_output(call, 0, self->dtype, owk_shape(self));
}

ow_status owk_tril_shape(owk_call *call, const owk_tril_args *args) {
    return output_matrices(call, args->self);
}

ow_status owk_triu_shape(owk_call *call, const owk_triu_args *args) {
    return output_matrices(call, args->self);
}

ow_status owk_overwritten_shape(owk_call *call, const owk_overwritten_args *args) {
    owk_geometry broadcast;
    OWK_TRY(owk_broadcast_to("src", &args->src->geometry, owk_shape(args->self), &broadcast));
    return output_like(call, args->self);
}

static ow_status check_replacement(const ow_tensor *src, const ow_tensor *part) {
    if (owk_ints_equal(owk_shape(src), owk_shape(part)))
        return OW_OK;
    return owk_fail(OW_ERROR_SHAPE, "src has shape %s, but the part that it replaces has %s",
                    owk_shape_text(src).text, owk_shape_text(part).text);
}

ow_status owk_select_scatter_shape(owk_call *call, const owk_select_scatter_args *args) {
    ow_tensor part;
    owk_whole(&part, args->self);
    OWK_TRY(owk_select_part(&part, args->dim, args->index));
    OWK_TRY(check_replacement(args->src, &part));
    return output_like(call, args->self);
}

ow_status owk_slice_scatter_shape(owk_call *call, const owk_slice_scatter_args *args) {
    ow_tensor part;
    owk_whole(&part, args->self);
    OWK_TRY(owk_slice_part(&part, args->dim, args->start, args->end, args->step));
    OWK_TRY(check_replacement(args->src, &part));
    return output_like(call, args->self);
}

ow_status owk_only_element_shape(owk_call *call, const owk_only_element_args *args) {
    const ow_tensor *self = args->self;
    if (owk_numel(self) != 1)
        return owk_fail(OW_ERROR_SHAPE, "self of shape %s must have exactly one element",
                        owk_shape_text(self).text);
    if (call->mode == OWK_INFERS)
        return owk_fail(OW_ERROR_DATA_DEPENDENT, "its result is an element of the data");
    owk_element element;
    OWK_TRY(owk_copy_bytes(element.bytes, ow_cpu(), owk_data(self), owk_device(self),
                           (size_t)owk_size_of(self->dtype)));
    call->results[0].as.scalar = owk_scalar_from_element(element.bytes, self->dtype);
    return OW_OK;
}
