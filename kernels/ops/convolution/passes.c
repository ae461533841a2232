#include "kernels/ops/convolution/passes.h"

static int64_t item_of(ow_ints list, int dim) {
    return list.data[(size_t)dim < list.size ? dim : 0];
}

static owk_convolution_window window_of(ow_ints stride, ow_ints padding, ow_ints dilation,
                                        int64_t groups) {
    owk_convolution_window window = {.groups = groups};
    for (int d = 0; d < OWK_SPACE_AXES; d++) {
        window.stride[d] = item_of(stride, d);
        window.padding[d] = item_of(padding, d);
        window.dilation[d] = item_of(dilation, d);
    }
    return window;
}

static void add_pass(owk_convolution_passes *passes, owk_convolution_pass pass,
                     owk_convolution_role finds, const ow_tensor *result) {
    pass.finds = finds;
    pass.tensors[finds] = result;
    if (result && owk_numel(result) > 0)
        passes->items[passes->count++] = pass;
}

owk_convolution_passes owk_forward_passes(const owk_call *call, const owk_convolution_args *args) {
    owk_convolution_pass pass = {
        .tensors = {[OWK_WEIGHT] = args->weight, [OWK_BIAS] = args->bias},
        .window = window_of(args->stride, args->padding, args->dilation, args->groups)};
    pass.tensors[args->transposed ? OWK_FEATURES : OWK_IMAGE] = args->input;
    owk_convolution_passes passes = {0};
    add_pass(&passes, pass, args->transposed ? OWK_IMAGE : OWK_FEATURES, owk_result(call, 0));
    return passes;
}

/* A complex gradient is taken with the conjugate of the other factor. */
owk_convolution_passes owk_backward_passes(const owk_call *call,
                                           const owk_convolution_backward_args *args) {
    const owk_convolution_role input = args->transposed ? OWK_FEATURES : OWK_IMAGE,
                               output = args->transposed ? OWK_IMAGE : OWK_FEATURES;
    owk_convolution_pass pass = {
        .tensors = {[OWK_WEIGHT] = args->weight},
        .window = window_of(args->stride, args->padding, args->dilation, args->groups)};
    pass.tensors[input] = args->input;
    pass.tensors[output] = args->grad_output;
    pass.conjugates[input] = pass.conjugates[OWK_WEIGHT] =
        owk_kind_of(call->dtype) == OWK_KIND_COMPLEX;

    owk_convolution_passes passes = {0};
    add_pass(&passes, pass, input, owk_result(call, 0));
    add_pass(&passes, pass, OWK_WEIGHT, owk_result(call, 1));
    add_pass(&passes, (owk_convolution_pass){.tensors = {[OWK_FEATURES] = args->grad_output}},
             OWK_BIAS, owk_result(call, 2));
    return passes;
}
