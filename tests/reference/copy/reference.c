#include "copy_reference.h"
#include "tests/reference/rules.h"

ow_status reshape_reference(const reshape_args *args, result *results) {
    array *reshaped;
    const ow_status status = reshape(args->self, args->shape, &reshaped);
    if (status != OW_OK)
        return status;
    if (find_view_strides(args->self, reshaped))
        results[0] = (result){reshaped, .has_strides = true, .view_of = args->self};
    else
        results[0] = (result){laid_out(reshaped, CONTIGUOUS), .has_strides = true};
    return OW_OK;
}

/* A copy keeps every bit; what a cast makes of a NaN's payload is not specified. */
static result converted(const array *source, ow_dtype dtype) {
    return (result){cast(source, dtype), .by_value = dtype != source->dtype && !is_integer(dtype)};
}

ow_status to_copy_reference(const to_copy_args *args, result *results) {
    const array *self = args->self;
    results[0] = converted(self, args->dtype == OW_DTYPE_NONE ? self->dtype : args->dtype);
    results[0].has_strides = true;
    results[0].tensor->is_on_host =
        args->device ? args->device->type == OW_DEVICE_CPU : self->is_on_host;
    return apply_format(results[0].tensor, args->memory_format, self);
}

ow_status clone_reference(const clone_args *args, result *results) {
    return to_copy_reference(&(to_copy_args){args->self, .memory_format = args->memory_format},
                             results);
}

ow_status copy_into_reference(const copy_into_args *args, result *results) {
    const array *source = broadcast(args->src, shape_of(args->self));
    if (!source)
        return OW_ERROR_SHAPE;
    results[0] = converted(source, args->self->dtype);
    results[0].view_of = args->self;
    results[0].tensor->is_on_host = args->self->is_on_host;
    return check_writable(args->self);
}
