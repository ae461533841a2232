/* Brings the tensors to the form that a backend samples. Every backend compiles this file. */
#include "grid_kernels.h"
#include "kernels/lib/copy/temporary.h"
#include "kernels/ops/grid/grid.h"

static bool has_elements_of(const ow_tensor *tensor, ow_dtype dtype) {
    return tensor->dtype == dtype && ((uintptr_t)owk_data(tensor) & (owk_size_of(dtype) - 1U)) == 0;
}

static bool is_array_of(const ow_tensor *tensor, ow_dtype dtype) {
    return has_elements_of(tensor, dtype) && owk_is_contiguous(&tensor->geometry);
}

__attribute__((cold)) ow_status OWK_KERNEL(grid_sampler_2d)(owk_call *call,
                                                            const owk_grid_sampler_2d_args *args) {
    const ow_tensor *input = args->input, *grid = args->grid, *result = owk_result(call, 0);
    const ow_dtype dtype = owk_grid_dtype(input->dtype);
    const bool is_direct = is_array_of(result, dtype);
    owk_temporary images, points, samples;
    if (owk_numel(result) == 0)
        return OW_OK;
    if (!has_elements_of(input, dtype))
        OWK_TRY(owk_cast_to_temporary(call, dtype, &input, &images));
    if (!is_array_of(grid, dtype))
        OWK_TRY(owk_cast_to_temporary(call, dtype, &grid, &points));
    if (!is_direct)
        OWK_TRY(owk_make_temporary(call, dtype, owk_shape(result), 1, &samples));

    const int64_t *shape = input->geometry.shape, *strides = input->geometry.strides;
    const owk_grid_sampling sampling = {
        .input = owk_data(input),
        .grid = owk_data(grid),
        .output = owk_data(is_direct ? result : &samples.tensor),
        .dtype = dtype,
        .batch = shape[0],
        .channels = shape[1],
        .points = grid->geometry.shape[1] * grid->geometry.shape[2],
        .height = (int32_t)shape[2],
        .width = (int32_t)shape[3],
        /* A dimension of one element may have any stride, however large. */
        .image_stride = shape[0] > 1 ? strides[0] : 0,
        .channel_stride = shape[1] > 1 ? strides[1] : 0,
        .row_stride = shape[2] > 1 ? strides[2] : 0,
        .column_stride = shape[3] > 1 ? strides[3] : 0,
        .interpolation = (owk_grid_interpolation)args->interpolation_mode,
        .padding = (owk_grid_padding)args->padding_mode,
        .aligns_corners = args->align_corners,
    };
    OWK_TRY(owk_sample_grid(call, &sampling));
    return is_direct ? OW_OK : owk_copy(call, result, &samples.tensor);
}
