#include "copy_kernels.h"

ow_status clone_shape(ow_context *call, const clone_args *args) {
    return ow_output_in_place(call, 0, args->self);
}
