#include "kernels/ops/fold/fold.h"

/* Its lists, as im2col has them. */
static owk_im2col_args window_of(const owk_col2im_args *args) {
    return (owk_im2col_args){.kernel_size = args->kernel_size,
                             .dilation = args->dilation,
                             .padding = args->padding,
                             .stride = args->stride};
}

/* Gives the two plain axes of an image their window. */
static ow_status slide(const owk_im2col_args *window, owk_patch_axis *axes) {
    int64_t taps[2], dilation[2], padding[2], stride[2];
    OWK_TRY(owk_check_window_list("kernel_size", window->kernel_size, 2, 1, taps));
    OWK_TRY(owk_check_window_list("dilation", window->dilation, 2, 1, dilation));
    OWK_TRY(owk_check_window_list("padding", window->padding, 2, 0, padding));
    OWK_TRY(owk_check_window_list("stride", window->stride, 2, 1, stride));
    for (int d = 0; d < 2; d++) {
        int64_t positions;
        OWK_TRY(owk_count_window_positions(d, axes[d].size, taps[d], stride[d], padding[d],
                                           dilation[d], &positions));
        owk_slide_along(&axes[d], positions, taps[d], stride[d], padding[d], dilation[d]);
    }
    return OW_OK;
}

/* It has `ndim` dimensions, none of them empty, and perhaps a batch before those. */
static ow_status check_self(const ow_tensor *self, int ndim) {
    const owk_geometry *geometry = &self->geometry;
    if (geometry->ndim != ndim && geometry->ndim != ndim + 1)
        return owk_fail(OW_ERROR_SHAPE, "self has shape %s, but must have %d or %d dimensions",
                        owk_shape_text(self).text, ndim, ndim + 1);
    for (int d = geometry->ndim - ndim; d < geometry->ndim; d++)
        if (geometry->shape[d] == 0)
            return owk_fail(OW_ERROR_SHAPE, "self has shape %s, but only its batch can be empty",
                            owk_shape_text(self).text);
    return OW_OK;
}

static ow_status count_taps_and_positions(const owk_patch_axis *axes, int64_t channels,
                                          int64_t *columns, int64_t *positions) {
    if (__builtin_mul_overflow(axes[0].taps, axes[1].taps, columns) ||
        __builtin_mul_overflow(*columns, channels, columns) ||
        __builtin_mul_overflow(axes[0].positions, axes[1].positions, positions))
        return owk_fail(OW_ERROR_OVERFLOW,
                        "%" PRId64 " x %" PRId64 " patches of kernel_size [%" PRId64 ", %" PRId64
                        "] are too many elements",
                        axes[0].positions, axes[1].positions, axes[0].taps, axes[1].taps);
    return OW_OK;
}

ow_status owk_im2col_shape(owk_call *call, const owk_im2col_args *args) {
    OWK_TRY(check_self(args->self, 3));
    const int batched = args->self->geometry.ndim - 3;
    const int64_t *own = args->self->geometry.shape + batched;
    owk_patch_axis axes[] = {owk_plain_axis(own[1], 0), owk_plain_axis(own[2], 0)};
    OWK_TRY(slide(args, axes));
    int64_t shape[3] = {args->self->geometry.shape[0]};
    OWK_TRY(count_taps_and_positions(axes, own[0], &shape[1], &shape[2]));
    return owk_output(call, 0, call->dtype, (ow_ints){shape + !batched, (size_t)batched + 2});
}

ow_status owk_col2im_shape(owk_call *call, const owk_col2im_args *args) {
    OWK_TRY(check_self(args->self, 2));
    const int batched = args->self->geometry.ndim - 2;
    const int64_t *own = args->self->geometry.shape + batched;
    int64_t shape[4] = {args->self->geometry.shape[0]}, taps, positions;
    OWK_TRY(owk_check_window_list("output_size", args->output_size, 2, 1, &shape[2]));
    owk_patch_axis axes[] = {owk_plain_axis(shape[2], 0), owk_plain_axis(shape[3], 0)};
    const owk_im2col_args window = window_of(args);
    OWK_TRY(slide(&window, axes));
    OWK_TRY(count_taps_and_positions(axes, 1, &taps, &positions));
    if (own[0] % taps != 0 || own[1] != positions)
        return owk_fail(OW_ERROR_SHAPE,
                        "self has shape %s, but must end in a multiple of the kernel's %" PRId64
                        " elements, and then the %" PRId64 " patches of output_size %s",
                        owk_shape_text(args->self).text, taps, positions,
                        owk_ints_text(args->output_size).text);
    shape[1] = own[0] / taps;
    return owk_output(call, 0, call->dtype, (ow_ints){shape + !batched, (size_t)batched + 3});
}

static owk_fold describe(const ow_tensor *image, const ow_tensor *matrix,
                         const owk_im2col_args *window) {
    const int batched = image->geometry.ndim - 3;
    const int64_t *shape = image->geometry.shape;
    owk_fold fold = {.patches = {.data = owk_data(image),
                                 .dtype = image->dtype,
                                 .channels = shape[batched],
                                 .channel_step = owk_step_along(image, batched),
                                 .group_step = owk_step_along(image, 0)},
                     .images = batched ? shape[0] : 1,
                     .matrix = {owk_data(matrix), owk_step_along(matrix, batched + 1),
                                owk_step_along(matrix, batched)},
                     .matrix_step = owk_step_along(matrix, 0)};
    for (int a = 0; a < OWK_PATCH_AXES; a++) {
        const int dim = batched + 1 + a - OWK_FOLD_HEIGHT;
        fold.patches.axes[a] = a < OWK_FOLD_HEIGHT
                                   ? owk_plain_axis(1, 0)
                                   : owk_plain_axis(shape[dim], owk_step_along(image, dim));
    }
    (void)slide(window, &fold.patches.axes[OWK_FOLD_HEIGHT]);
    return fold;
}

owk_fold owk_describe_im2col(const owk_call *call, const owk_im2col_args *args) {
    return describe(args->self, owk_result(call, 0), args);
}

owk_fold owk_describe_col2im(const owk_call *call, const owk_col2im_args *args) {
    const owk_im2col_args window = window_of(args);
    return describe(owk_result(call, 0), args->self, &window);
}
