#include "copy_kernels.h"
#include "kernels/common/reshape.h"

ow_status owk_reshape_shape(owk_call *call, const owk_reshape_args *args) {
    const ow_tensor *self = args->self;
    owk_geometry geometry;
    OWK_TRY(owk_infer_shape("shape", args->shape, self, &geometry));
    if (owk_restride(&self->geometry, &geometry))
        return owk_output_view(call, 0, self, self->dtype, &geometry, 0);
    return owk_output(call, 0, self->dtype, owk_shape_of(&geometry));
}

static ow_status output_like(owk_call *call, const ow_tensor *self, ow_dtype dtype,
                             ow_device device, ow_memory_format format) {
    owk_geometry geometry;
    OWK_TRY(owk_dense(owk_shape(self), format, &self->geometry, &geometry));
    return owk_output_as(call, 0, dtype, &geometry, device);
}

ow_status owk_clone_shape(owk_call *call, const owk_clone_args *args) {
    return output_like(call, args->self, args->self->dtype, call->device, args->memory_format);
}

ow_status owk_to_copy_shape(owk_call *call, const owk_to_copy_args *args) {
    const ow_dtype dtype = args->dtype == OW_DTYPE_NONE ? args->self->dtype : args->dtype;
    const ow_device device = args->device ? *args->device : owk_device(args->self);
    return output_like(call, args->self, dtype, device, args->memory_format);
}

ow_status owk_copy_into_shape(owk_call *call, const owk_copy_into_args *args) {
    owk_geometry broadcast;
    OWK_TRY(owk_broadcast_to("src", &args->src->geometry, owk_shape(args->self), &broadcast));
    return owk_output_in_place(call, 0, args->self);
}
