#include "sliding_median_kernels.h"

ow_status sliding_median_shape(ow_context *call, const sliding_median_args *args) {
    const ow_ints given = ow_tensor_shape(args->self);
    if (given.size == 0)
        return ow_fail(OW_ERROR_SHAPE, "self has no dimension to slide along");
    int64_t dim, sizes[OW_MAX_DIMS];
    OW_TRY(ow_wrap_dim("dim", args->dim, args->self, &dim));
    if (args->window < 1 || args->window > given.data[dim])
        return ow_fail(OW_ERROR_ARGUMENT, "window is %" PRId64 ", but must be from 1 to %" PRId64,
                       args->window, given.data[dim]);

    memcpy(sizes, given.data, given.size * sizeof *sizes);
    sizes[dim] -= args->window - 1;
    const ow_ints shape = {sizes, given.size};
    OW_TRY(ow_output(call, 0, ow_context_dtype(call), shape));
    return ow_output(call, 1, OW_INT64, shape);
}
