/* What the shape rules of pools and upsamplings share. */
#include "kernels/lib/separable/separable.h"

ow_status owk_separable_lay_out(owk_separable_plan *plan, bool is_channels_last) {
    const int ndim = plan->source->geometry.ndim, channel = ndim - plan->rank - 1;
    int64_t shape[2 + OWK_IMAGE_AXES];
    for (int d = 0; d < ndim; d++)
        shape[d] = d <= channel ? plan->source->geometry.shape[d]
                                : owk_axis_targets(&plan->axes[d - channel - 1]);
    owk_geometry *result = &plan->result;
    OWK_TRY(owk_contiguous((ow_ints){shape, (size_t)ndim}, result));
    if (is_channels_last) {
        result->strides[channel] = 1;
        for (int d = channel + 1; d < ndim; d++)
            result->strides[d] *= owk_max(shape[channel], 1);
    }
    for (const owk_axis *axis = plan->axes; axis < plan->axes + plan->rank; axis++) {
        int64_t product;
        if (axis->rule == OWK_AXIS_ADAPTIVE && owk_element_count(result) > 0 &&
            __builtin_mul_overflow(axis->inputs, axis->outputs, &product))
            return owk_fail(OW_ERROR_OVERFLOW,
                            "an input size of %" PRId64 " times an output size of %" PRId64
                            " is too large",
                            axis->inputs, axis->outputs);
    }
    return OW_OK;
}

ow_status owk_separable_check_shape(const char *name, const ow_tensor *tensor, ow_ints shape) {
    if (!owk_ints_equal(owk_shape(tensor), shape))
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but the forward result has %s", name,
                        owk_shape_text(tensor).text, owk_ints_text(shape).text);
    return OW_OK;
}

ow_status owk_separable_outputs(owk_call *call, const owk_separable_plan *plan) {
    OWK_TRY(owk_output_as(call, 0, plan->source->dtype, &plan->result, call->device));
    return plan->gives_indices ? owk_output_as(call, 1, OW_INT64, &plan->result, call->device)
                               : OW_OK;
}

double owk_images_headroom(const owk_images *images) {
    int64_t most_terms = 1;
    for (const owk_axis *axis = images->axes; axis < images->axes + OWK_IMAGE_AXES; axis++)
        most_terms *= axis->rule == OWK_AXIS_SLIDING
                          ? owk_min(axis->kernel, axis->inputs)
                          : owk_min(axis->inputs / axis->outputs + 2, axis->inputs);
    double headroom = 2;
    while (headroom < 2 * (double)most_terms)
        headroom *= 2;
    return headroom;
}
