#include "runtime/tensor/scope.h"
#include "view_kernels.h"

/* `model` gives the order in memory for the preserving format. */
static ow_status resize(owk_call *call, ow_tensor *self, ow_ints size, ow_memory_format format,
                        const owk_geometry *model) {
    if (format != OW_MEMORY_FORMAT_NONE || !owk_ints_equal(size, owk_shape(self))) {
        owk_geometry geometry;
        OWK_TRY(
            owk_dense(size, format, format == OW_MEMORY_FORMAT_PRESERVE ? model : NULL, &geometry));
        if (call->mode == OWK_INFERS)
            return owk_output_as(call, 0, self->dtype, &geometry, call->device);
        OWK_TRY(owk_scope_reserve(1));
        OWK_TRY(owk_tensor_resize(self, &geometry));
    }
    owk_output_argument(call, 0, self);
    return OW_OK;
}

ow_status owk_resize_shape(owk_call *call, const owk_resize_args *args) {
    return resize(call, args->self, args->size, args->memory_format, NULL);
}

ow_status owk_resize_as_shape(owk_call *call, const owk_resize_as_args *args) {
    const ow_tensor *model = args->the_template;
    return resize(call, args->self, owk_shape(model), args->memory_format, &model->geometry);
}
