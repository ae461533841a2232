#include "mix_kernels.h"

ow_status convert_shape(ow_context *call, const convert_args *args) {
    return ow_output(call, 0, args->dtype, ow_tensor_shape(args->self));
}

ow_status is_less_shape(ow_context *call, const is_less_args *args) {
    return ow_output(call, 0, OW_BOOL, ow_tensor_shape(args->self));
}
