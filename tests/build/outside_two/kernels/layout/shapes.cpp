#include "layout_kernels.h"

ow_status relu_shape(ow_context *call, const relu_args *args) {
    return ow_output(call, 0, ow_context_dtype(call), ow_tensor_shape(args->self));
}

ow_status transposed_shape(ow_context *call, const transposed_args *args) {
    const ow_ints shape = ow_tensor_shape(args->self);
    if (shape.size != 2)
        return ow_fail(OW_ERROR_SHAPE, "self has %zu dimensions, but must have 2", shape.size);
    return ow_output(call, 0, ow_context_dtype(call), OW_INTS(shape.data[1], shape.data[0]));
}
