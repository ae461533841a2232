#include "convolution_kernels.h"
#include "kernels/lib/convolution/pass.h"
#include "kernels/lib/views/channels_last.h"

static ow_status check_same_dtype(const char *name, const ow_tensor *tensor,
                                  const ow_tensor *input) {
    if (tensor->dtype == input->dtype)
        return OW_OK;
    return owk_fail(OW_ERROR_TYPE, "%s is %s, but input is %s", name, ow_dtype_name(tensor->dtype),
                    ow_dtype_name(input->dtype));
}

static ow_status check_tensors(const owk_convolution_args *args) {
    const owk_geometry *input = &args->input->geometry, *weight = &args->weight->geometry;
    if (weight->ndim < 3 || weight->ndim > 2 + OWK_SPACE_AXES)
        return owk_fail(OW_ERROR_SHAPE, "weight has shape %s, but must have 3, 4 or 5 dimensions",
                        owk_shape_text(args->weight).text);
    if (input->ndim != weight->ndim)
        return owk_fail(OW_ERROR_SHAPE, "input has shape %s, but must have weight's %d dimensions",
                        owk_shape_text(args->input).text, weight->ndim);
    OWK_TRY(check_same_dtype("weight", args->weight, args->input));
    for (int d = 0; d < weight->ndim; d++)
        if (d != 1 && weight->shape[d] == 0)
            return owk_fail(OW_ERROR_SHAPE, "weight has shape %s, but dimension %d cannot be empty",
                            owk_shape_text(args->weight).text, d);
    if (owk_numel(args->input) == 0 && input->shape[0] > 0 && input->shape[1] > 0)
        return owk_fail(OW_ERROR_SHAPE,
                        "input has shape %s, but only its batch or its channels can be empty",
                        owk_shape_text(args->input).text);
    return OW_OK;
}

/* Gives the channels of the result. */
static ow_status check_channels(const owk_convolution_args *args, int64_t *channels) {
    const int64_t *weight = args->weight->geometry.shape, groups = args->groups;
    if (groups < 1)
        return owk_fail(OW_ERROR_ARGUMENT, "groups is %" PRId64 ", but must be at least 1", groups);
    if (weight[0] % groups != 0)
        return owk_fail(OW_ERROR_SHAPE,
                        "weight has shape %s, whose first size is no multiple of groups %" PRId64,
                        owk_shape_text(args->weight).text, groups);
    const int64_t wanted = args->transposed ? weight[0] : weight[1] * groups;
    if (args->input->geometry.shape[1] != wanted)
        return owk_fail(OW_ERROR_SHAPE,
                        "input has shape %s, but weight of shape %s with groups %" PRId64
                        " takes %" PRId64 " channels",
                        owk_shape_text(args->input).text, owk_shape_text(args->weight).text, groups,
                        wanted);
    *channels = args->transposed ? weight[1] * groups : weight[0];
    return OW_OK;
}

static ow_status transposed_size(int dim, int64_t size, int64_t taps,
                                 const owk_convolution_window *window, int64_t extra,
                                 int64_t *result) {
    const int64_t stride = window->stride[dim], dilation = window->dilation[dim];
    if (extra >= owk_max(stride, dilation))
        return owk_fail(OW_ERROR_ARGUMENT,
                        "output_padding %" PRId64 " must be less than stride %" PRId64
                        " or dilation %" PRId64,
                        extra, stride, dilation);
    if (size - 1 > OWK_MAX_ELEMENTS / stride || taps - 1 > OWK_MAX_ELEMENTS / dilation)
        return owk_fail(OW_ERROR_OVERFLOW,
                        "stride %" PRId64 " and dilation %" PRId64 " make the result too large",
                        stride, dilation);
    *result = (size - 1) * stride + (taps - 1) * dilation + 1 + extra - 2 * window->padding[dim];
    if (*result < 1)
        return owk_fail(OW_ERROR_SHAPE,
                        "padding %" PRId64 " leaves the result a size of %" PRId64
                        ", along dimension %d of space",
                        window->padding[dim], *result, dim);
    return OW_OK;
}

/* Checks all but the bias, and gives the result's sizes. */
static ow_status find_shape(const owk_convolution_args *args, int64_t *shape) {
    OWK_TRY(check_tensors(args));
    const int64_t *input = args->input->geometry.shape, *weight = args->weight->geometry.shape;
    const int dims = args->weight->geometry.ndim - 2;
    owk_convolution_window window;
    int64_t extra[OWK_SPACE_AXES];
    OWK_TRY(owk_check_window_list("stride", args->stride, dims, 1, window.stride));
    OWK_TRY(owk_check_window_list("padding", args->padding, dims, 0, window.padding));
    OWK_TRY(owk_check_window_list("dilation", args->dilation, dims, 1, window.dilation));
    OWK_TRY(owk_check_window_list("output_padding", args->output_padding, dims, 0, extra));
    shape[0] = input[0];
    OWK_TRY(check_channels(args, &shape[1]));
    for (int d = 0; d < dims; d++) {
        if (args->transposed)
            OWK_TRY(
                transposed_size(d, input[d + 2], weight[d + 2], &window, extra[d], &shape[d + 2]));
        else
            OWK_TRY(owk_count_window_positions(d, input[d + 2], weight[d + 2], window.stride[d],
                                               window.padding[d], window.dilation[d],
                                               &shape[d + 2]));
    }
    return OW_OK;
}

/* As in PyTorch, an input with no channels gives a result with none. */
static ow_ints as_result_shape(const ow_tensor *input, int64_t *shape) {
    if (input->geometry.shape[1] == 0)
        shape[1] = 0;
    return (ow_ints){shape, (size_t)input->geometry.ndim};
}

static ow_status state_result(owk_call *call, int index, const owk_convolution_args *args,
                              ow_ints shape) {
    ow_memory_format format = OW_MEMORY_FORMAT_CONTIGUOUS;
    if (shape.size > 3 && (owk_suggests_channels_last(&args->input->geometry) ||
                           owk_suggests_channels_last(&args->weight->geometry)))
        format =
            shape.size == 4 ? OW_MEMORY_FORMAT_CHANNELS_LAST : OW_MEMORY_FORMAT_CHANNELS_LAST_3D;
    owk_geometry geometry;
    OWK_TRY(owk_dense(shape, format, NULL, &geometry));
    return owk_output_as(call, index, call->dtype, &geometry, call->device);
}

ow_status owk_convolution_shape(owk_call *call, const owk_convolution_args *args) {
    int64_t shape[2 + OWK_SPACE_AXES];
    OWK_TRY(find_shape(args, shape));
    if (args->bias) {
        OWK_TRY(check_same_dtype("bias", args->bias, args->input));
        if (!owk_ints_equal(owk_shape(args->bias), (ow_ints){&shape[1], 1}))
            return owk_fail(OW_ERROR_SHAPE, "bias has shape %s, but must have [%" PRId64 "]",
                            owk_shape_text(args->bias).text, shape[1]);
    }
    return state_result(call, 0, args, as_result_shape(args->input, shape));
}

/* `bias_sizes` says nothing that the weight does not, and is ignored, as in PyTorch. */
ow_status owk_convolution_backward_shape(owk_call *call,
                                         const owk_convolution_backward_args *args) {
    const owk_convolution_args forward = {.input = args->input,
                                          .weight = args->weight,
                                          .stride = args->stride,
                                          .padding = args->padding,
                                          .dilation = args->dilation,
                                          .transposed = args->transposed,
                                          .output_padding = args->output_padding,
                                          .groups = args->groups};
    int64_t shape[2 + OWK_SPACE_AXES];
    if (args->output_mask.size != 3)
        return owk_fail(OW_ERROR_ARGUMENT, "output_mask has %zu items, but must have 3",
                        args->output_mask.size);
    OWK_TRY(find_shape(&forward, shape));
    OWK_TRY(check_same_dtype("grad_output", args->grad_output, args->input));
    const int64_t biases = shape[1];
    const ow_ints wanted = as_result_shape(args->input, shape);
    if (!owk_ints_equal(owk_shape(args->grad_output), wanted))
        return owk_fail(OW_ERROR_SHAPE, "grad_output has shape %s, but must have %s",
                        owk_shape_text(args->grad_output).text, owk_ints_text(wanted).text);
    if (args->output_mask.data[0])
        OWK_TRY(state_result(call, 0, &forward, owk_shape(args->input)));
    if (args->output_mask.data[1])
        OWK_TRY(state_result(call, 1, &forward, owk_shape(args->weight)));
    if (args->output_mask.data[2])
        OWK_TRY(owk_output(call, 2, call->dtype, (ow_ints){&biases, 1}));
    return OW_OK;
}
