#include "grid_kernels.h"
#include "kernels/ops/grid/modes.h"

static ow_status check_modes(int64_t interpolation, int64_t padding) {
    if (interpolation < 0 || interpolation > OWK_GRID_BICUBIC)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "interpolation_mode is %" PRId64
                        ", but must be 0 (bilinear), 1 (nearest) or 2 (bicubic)",
                        interpolation);
    if (padding < 0 || padding > OWK_GRID_REFLECTION)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "padding_mode is %" PRId64
                        ", but must be 0 (zeros), 1 (border) or 2 (reflection)",
                        padding);
    return OW_OK;
}

ow_status owk_grid_sampler_2d_shape(owk_call *call, const owk_grid_sampler_2d_args *args) {
    const ow_tensor *input = args->input, *grid = args->grid;
    const int64_t *images = input->geometry.shape, *points = grid->geometry.shape;
    OWK_TRY(check_modes(args->interpolation_mode, args->padding_mode));
    if (grid->dtype != input->dtype)
        return owk_fail(OW_ERROR_TYPE, "grid is %s, but input is %s", ow_dtype_name(grid->dtype),
                        ow_dtype_name(input->dtype));
    if (input->geometry.ndim != 4 || images[2] == 0 || images[3] == 0)
        return owk_fail(OW_ERROR_SHAPE,
                        "input has shape %s, but must be [N, C, H, W] with H and W positive",
                        owk_shape_text(input).text);
    if (owk_max(images[2], images[3]) > INT32_MAX)
        return owk_fail(OW_ERROR_OVERFLOW, "input has shape %s, but H and W must be below 2^31",
                        owk_shape_text(input).text);
    if (grid->geometry.ndim != 4 || points[0] != images[0] || points[3] != 2)
        return owk_fail(OW_ERROR_SHAPE, "grid has shape %s, but must be [%" PRId64 ", H, W, 2]",
                        owk_shape_text(grid).text, images[0]);
    return owk_output(call, 0, input->dtype, OW_INTS(images[0], images[1], points[1], points[2]));
}
