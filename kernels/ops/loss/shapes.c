#include "kernels/ops/loss/arguments.h"

ow_status owk_fail_bce_input(bool is_target, double value) {
    return owk_fail(OW_ERROR_ARGUMENT, "%s holds %s, which is outside [0, 1]",
                    is_target ? "target" : "self", owk_scalar_text(ow_float(value)).text);
}

ow_status owk_fail_target(int64_t value, int64_t classes) {
    return owk_fail(OW_ERROR_INDEX, "target holds %" PRId64 ", which is outside [0, %" PRId64 ")",
                    value, classes);
}

static ow_status check_reduction(int64_t reduction) {
    if (reduction < OWK_LOSS_NONE || reduction > OWK_LOSS_SUM)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "reduction is %" PRId64 ", but must be 0 (none), 1 (mean) or 2 (sum)",
                        reduction);
    return OW_OK;
}

static ow_status check_dtype_of_self(const char *name, const ow_tensor *tensor,
                                     const ow_tensor *self) {
    if (tensor && tensor->dtype != self->dtype)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but self is %s", name,
                        ow_dtype_name(tensor->dtype), ow_dtype_name(self->dtype));
    return OW_OK;
}

static const char *name_of(owk_loss_formula formula, int input) {
    static const char *const names[] = {"self", "target", "weight", "pos_weight"};
    return input == OWK_LOSS_FACTOR && owk_is_loss_gradient(formula) ? "grad_output" : names[input];
}

static bool takes_probabilities(owk_loss_formula formula) {
    return formula == OWK_BCE || formula == OWK_BCE_GRADIENT;
}

/* Self and target broadcast together, unless self holds probabilities. Where their sizes clash,
 * self's stand, so that it is target which is refused. */
ow_status owk_loss_layout(const owk_loss_operands *of, owk_geometry *layout) {
    const owk_geometry *self = &of->inputs[OWK_LOSS_SELF]->geometry;
    const owk_geometry *other =
        takes_probabilities(of->formula) ? self : &of->inputs[OWK_LOSS_TARGET]->geometry;
    const int ndim = (int)owk_max(self->ndim, other->ndim);
    int64_t shape[OW_MAX_DIMS];
    for (int back = 1; back <= ndim; back++) {
        const int64_t own = back <= self->ndim ? self->shape[self->ndim - back] : 1;
        shape[ndim - back] =
            own == 1 && back <= other->ndim ? other->shape[other->ndim - back] : own;
    }
    const bool keeps_order = !owk_is_loss_gradient(of->formula) || takes_probabilities(of->formula);
    return owk_dense((ow_ints){shape, (size_t)ndim}, OW_MEMORY_FORMAT_NONE,
                     keeps_order ? self : NULL, layout);
}

static ow_status check_threshold(const owk_loss_operands *of) {
    const bool is_huber = of->formula == OWK_HUBER;
    if (is_huber ? !(of->threshold > 0) : of->formula == OWK_SMOOTH_L1 && !(of->threshold >= 0))
        return owk_fail(OW_ERROR_ARGUMENT, "%s is %s, but must %s", is_huber ? "delta" : "beta",
                        owk_scalar_text(ow_float(of->threshold)).text,
                        is_huber ? "be positive" : "not be negative");
    return OW_OK;
}

/* PyTorch's choice, where self and target differ. */
static ow_status find_result_dtype(const owk_call *call, const owk_loss_operands *of,
                                   ow_dtype *dtype) {
    const int input = of->formula == OWK_BCE_WITH_LOGITS ? OWK_LOSS_TARGET : OWK_LOSS_SELF;
    const bool promotes = of->formula == OWK_MSE || of->formula == OWK_SMOOTH_L1;
    *dtype = promotes ? call->dtype : of->inputs[input]->dtype;
    if (owk_kind_of(*dtype) != OWK_KIND_FLOAT)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be a float", name_of(of->formula, input),
                        ow_dtype_name(*dtype));
    return OW_OK;
}

static ow_status elementwise_shape(owk_call *call, owk_loss_operands of) {
    owk_geometry layout, broadcast;
    ow_dtype dtype;
    OWK_TRY(check_reduction(of.reduction));
    OWK_TRY(check_threshold(&of));
    OWK_TRY(find_result_dtype(call, &of, &dtype));
    OWK_TRY(owk_loss_layout(&of, &layout));
    for (int i = OWK_LOSS_TARGET; i < OWK_LOSS_INPUTS; i++) {
        const ow_tensor *input = of.inputs[i];
        const char *name = name_of(of.formula, i);
        if (!input)
            continue;
        if (owk_kind_of(input->dtype) == OWK_KIND_COMPLEX)
            return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be real", name,
                            ow_dtype_name(input->dtype));
        if (takes_probabilities(of.formula) && i != OWK_LOSS_WEIGHT)
            OWK_TRY(check_dtype_of_self(name, input, of.inputs[OWK_LOSS_SELF]));
        OWK_TRY(owk_broadcast_to(name, &input->geometry, owk_shape_of(&layout), &broadcast));
    }
    if (of.reduction != OWK_LOSS_NONE && !owk_is_loss_gradient(of.formula))
        layout.ndim = 0;
    return owk_output_as(call, 0, dtype, &layout, call->device);
}

ow_status owk_mse_loss_shape(owk_call *call, const owk_mse_loss_args *args) {
    return elementwise_shape(call, owk_of_mse(args));
}

ow_status owk_smooth_l1_loss_shape(owk_call *call, const owk_smooth_l1_loss_args *args) {
    return elementwise_shape(call, owk_of_smooth_l1(args));
}

ow_status owk_huber_loss_shape(owk_call *call, const owk_huber_loss_args *args) {
    return elementwise_shape(call, owk_of_huber(args));
}

ow_status owk_bce_shape(owk_call *call, const owk_bce_args *args) {
    return elementwise_shape(call, owk_of_bce(args));
}

ow_status owk_bce_with_logits_shape(owk_call *call, const owk_bce_with_logits_args *args) {
    return elementwise_shape(call, owk_of_bce_with_logits(args));
}

ow_status owk_mse_loss_backward_shape(owk_call *call, const owk_mse_loss_backward_args *args) {
    return elementwise_shape(call, owk_of_mse_backward(args));
}

ow_status owk_smooth_l1_loss_backward_shape(owk_call *call,
                                            const owk_smooth_l1_loss_backward_args *args) {
    return elementwise_shape(call, owk_of_smooth_l1_backward(args));
}

ow_status owk_huber_loss_backward_shape(owk_call *call, const owk_huber_loss_backward_args *args) {
    return elementwise_shape(call, owk_of_huber_backward(args));
}

ow_status owk_bce_backward_shape(owk_call *call, const owk_bce_backward_args *args) {
    return elementwise_shape(call, owk_of_bce_backward(args));
}

/* Target has the shape of self without its classes. One sample's may also be a list of one. */
static ow_status check_likelihood(const owk_nll_loss_args *args, bool is_of_images) {
    const owk_geometry *self = &args->self->geometry, *target = &args->target->geometry;
    OWK_TRY(check_reduction(args->reduction));
    if (is_of_images ? self->ndim != 4 : self->ndim != 1 && self->ndim != 2)
        return owk_fail(OW_ERROR_SHAPE, "self has shape %s, but must have %s dimensions",
                        owk_shape_text(args->self).text, is_of_images ? "4" : "1 or 2");
    bool fits = target->ndim == self->ndim - 1;
    for (int d = 0; d < target->ndim && fits; d++)
        fits = target->shape[d] == self->shape[d == 0 ? 0 : d + 1];
    if (!fits && !(self->ndim == 1 && owk_ints_equal(owk_shape_of(target), OW_INTS(1))))
        return owk_fail(OW_ERROR_SHAPE, "target has shape %s, which does not suit self of shape %s",
                        owk_shape_text(args->target).text, owk_shape_text(args->self).text);
    const int64_t classes = self->shape[self->ndim > 1];
    if (args->weight && !owk_ints_equal(owk_shape(args->weight), OW_INTS(classes)))
        return owk_fail(OW_ERROR_SHAPE, "weight has shape %s, but there are %" PRId64 " classes",
                        owk_shape_text(args->weight).text, classes);
    const owk_kind kind = owk_kind_of(args->target->dtype);
    if (kind != OWK_KIND_SIGNED && kind != OWK_KIND_UNSIGNED)
        return owk_fail(OW_ERROR_TYPE, "target is %s, but must be an integer dtype",
                        ow_dtype_name(args->target->dtype));
    return check_dtype_of_self("weight", args->weight, args->self);
}

static ow_status likelihood_shape(owk_call *call, const owk_nll_loss_args *args,
                                  bool is_of_images) {
    const ow_ints none = {NULL, 0};
    OWK_TRY(check_likelihood(args, is_of_images));
    OWK_TRY(owk_output(call, 0, call->dtype,
                       owk_keeps_each_likelihood(args) ? owk_shape(args->target) : none));
    return owk_output(call, 1, call->dtype, none);
}

static ow_status check_one_element(const char *name, const ow_tensor *tensor) {
    if (owk_numel(tensor) != 1)
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but must have one element", name,
                        owk_shape_text(tensor).text);
    return OW_OK;
}

static ow_status likelihood_backward_shape(owk_call *call, const owk_nll_loss_backward_args *args,
                                           bool is_of_images) {
    const owk_nll_loss_args forward = owk_forward_of(args);
    const ow_tensor *gradient = args->grad_output;
    OWK_TRY(check_likelihood(&forward, is_of_images));
    OWK_TRY(check_dtype_of_self("grad_output", gradient, args->self));
    OWK_TRY(check_dtype_of_self("total_weight", args->total_weight, args->self));
    OWK_TRY(check_one_element("total_weight", args->total_weight));
    if (!owk_keeps_each_likelihood(&forward))
        OWK_TRY(check_one_element("grad_output", gradient));
    else if (!owk_ints_equal(owk_shape(gradient), owk_shape(args->target)))
        return owk_fail(OW_ERROR_SHAPE, "grad_output has shape %s, but target has %s",
                        owk_shape_text(gradient).text, owk_shape_text(args->target).text);
    return owk_output(call, 0, call->dtype, owk_shape(args->self));
}

ow_status owk_nll_loss_shape(owk_call *call, const owk_nll_loss_args *args) {
    return likelihood_shape(call, args, false);
}

ow_status owk_nll_loss2d_shape(owk_call *call, const owk_nll_loss2d_args *args) {
    const owk_nll_loss_args same = owk_from_2d(args);
    return likelihood_shape(call, &same, true);
}

ow_status owk_nll_loss_backward_shape(owk_call *call, const owk_nll_loss_backward_args *args) {
    return likelihood_backward_shape(call, args, false);
}

ow_status owk_nll_loss2d_backward_shape(owk_call *call, const owk_nll_loss2d_backward_args *args) {
    const owk_nll_loss_backward_args same = owk_from_2d_backward(args);
    return likelihood_backward_shape(call, &same, true);
}
