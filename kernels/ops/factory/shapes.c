#include "factory_kernels.h"
#include "kernels/lib/views/part.h"
#include "runtime/dispatch/writing.h"

ow_status owk_empty_shape(owk_call *call, const owk_empty_args *args) {
    owk_geometry geometry;
    OWK_TRY(owk_dense(args->size, args->memory_format, NULL, &geometry));
    return owk_output_as(call, 0, call->dtype, &geometry, call->device);
}

ow_status owk_empty_strided_shape(owk_call *call, const owk_empty_strided_args *args) {
    owk_geometry geometry;
    OWK_TRY(owk_strided(args->size, args->stride, &geometry));
    return owk_output_as(call, 0, call->dtype, &geometry, call->device);
}

ow_status owk_empty_like_shape(owk_call *call, const owk_empty_like_args *args) {
    const ow_tensor *self = args->self;
    const ow_dtype dtype = args->dtype == OW_DTYPE_NONE ? self->dtype : args->dtype;
    const ow_device device = args->device ? *args->device : owk_device(self);
    return owk_output_like(call, 0, dtype, self, args->memory_format, device);
}

ow_status owk_full_shape(owk_call *call, const owk_full_args *args) {
    OWK_TRY(owk_check_fill("fill_value", args->fill_value, call->dtype));
    return owk_output(call, 0, call->dtype, args->size);
}

ow_status owk_full_like_shape(owk_call *call, const owk_full_like_args *args) {
    const ow_dtype dtype = args->dtype == OW_DTYPE_NONE ? args->self->dtype : args->dtype;
    OWK_TRY(owk_check_fill("fill_value", args->fill_value, dtype));
    return owk_empty_like_shape(
        call, &(owk_empty_like_args){args->self, dtype, args->device, args->memory_format});
}

ow_status owk_scalar_tensor_shape(owk_call *call, const owk_scalar_tensor_args *args) {
    OWK_TRY(owk_check_fill("s", args->s, call->dtype));
    return owk_output(call, 0, call->dtype, OW_INTS());
}

ow_status owk_filled_shape(owk_call *call, const owk_filled_args *args) {
    OWK_TRY(owk_check_fill("value", args->value, args->self->dtype));
    return owk_full_like_shape(
        call, &(owk_full_like_args){.self = args->self, .fill_value = args->value});
}

ow_status owk_fill_in_place_shape(owk_call *call, const owk_fill_in_place_args *args) {
    OWK_TRY(owk_check_fill("value", args->value, args->self->dtype));
    return owk_output_in_place(call, 0, args->self);
}

/* Items may share memory with each other, since all get the same value. */
ow_status owk_zero_each_shape(owk_call *call, const owk_zero_each_args *args) {
    (void)call;
    if (args->self.size == 0)
        return owk_fail(OW_ERROR_ARGUMENT, "self is empty, but must hold a tensor");
    for (size_t i = 0; i < args->self.size; i++) {
        const ow_status status = owk_check_writable(args->self.data[i]);
        if (status != OW_OK)
            return owk_fail(status, "self[%zu] %s", i, ow_last_error());
    }
    return OW_OK;
}
