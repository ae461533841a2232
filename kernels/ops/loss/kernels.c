/* Turns each operator into one of the two requests. Every backend compiles this file. */
#include "kernels/lib/staging/staging.h"
#include "kernels/ops/loss/arguments.h"
#include "kernels/ops/loss/loss.h"

/* Tensors of several dtypes meet in the compute type. */
OWK_PLANNING static ow_dtype dtype_of_arrays(const owk_call *call, const owk_loss_operands *of) {
    const ow_dtype dtype = owk_result(call, 0)->dtype;
    bool is_shared = owk_loss_takes(dtype);
    for (int i = 0; i < OWK_LOSS_INPUTS; i++)
        is_shared &= !of->inputs[i] || of->inputs[i]->dtype == dtype;
    return is_shared ? dtype : OWK_COMPUTE;
}

/* Terms that are only summed may come in any order. That of a dense input spares its copy. */
OWK_PLANNING static void follow_dense_input(const owk_loss_operands *of, owk_geometry *layout) {
    for (int i = OWK_LOSS_SELF; i <= OWK_LOSS_TARGET; i++) {
        const owk_geometry *own = &of->inputs[i]->geometry;
        owk_geometry dense;
        if (owk_ints_equal(owk_shape_of(own), owk_shape_of(layout)) &&
            owk_dense(owk_shape_of(own), OW_MEMORY_FORMAT_NONE, own, &dense) == OW_OK &&
            owk_ints_equal(owk_strides_of(own), owk_strides_of(&dense))) {
            owk_geometry_copy(layout, own);
            return;
        }
    }
}

OWK_PLANNING static ow_status run_elementwise(owk_call *call, owk_loss_operands of) {
    owk_geometry layout;
    OWK_TRY(owk_loss_layout(&of, &layout));
    const bool is_mean = of.reduction == OWK_LOSS_MEAN;
    const bool keeps_terms = of.reduction == OWK_LOSS_NONE || owk_is_loss_gradient(of.formula);
    if (!keeps_terms)
        follow_dense_input(&of, &layout);
    owk_elementwise_loss loss = {
        .formula = of.formula,
        .dtype = dtype_of_arrays(call, &of),
        .count = owk_element_count(&layout),
        .threshold = (owk_value)of.threshold,
        .gradient_scale =
            (owk_value)(is_mean ? 1 / (double)owk_numel(of.inputs[OWK_LOSS_SELF]) : 1)};

    owk_staging staging;
    owk_begin_staging(&staging, call);
    for (int i = 0; i < OWK_LOSS_INPUTS; i++) {
        loss.is_single[i] = !of.inputs[i] || owk_numel(of.inputs[i]) == 1;
        loss.inputs[i] =
            owk_stage_input(&staging, of.inputs[i], loss.dtype, loss.is_single[i] ? NULL : &layout);
    }
    if (keeps_terms)
        loss.terms = owk_stage_output(&staging, owk_result(call, 0), loss.dtype, &layout);
    else
        loss.total =
            (owk_loss_total){owk_stage_output(&staging, owk_result(call, 0), loss.dtype, NULL),
                             NULL, loss.dtype, is_mean};
    OWK_TRY(staging.status);
    OWK_TRY(owk_run_elementwise_loss(call, &loss));
    return owk_finish_staging(&staging);
}

OWK_PLANNING ow_status OWK_KERNEL(mse_loss)(owk_call *call, const owk_mse_loss_args *args) {
    return run_elementwise(call, owk_of_mse(args));
}

OWK_PLANNING ow_status OWK_KERNEL(smooth_l1_loss)(owk_call *call,
                                                  const owk_smooth_l1_loss_args *args) {
    return run_elementwise(call, owk_of_smooth_l1(args));
}

OWK_PLANNING ow_status OWK_KERNEL(huber_loss)(owk_call *call, const owk_huber_loss_args *args) {
    return run_elementwise(call, owk_of_huber(args));
}

OWK_PLANNING ow_status OWK_KERNEL(bce)(owk_call *call, const owk_bce_args *args) {
    return run_elementwise(call, owk_of_bce(args));
}

OWK_PLANNING ow_status OWK_KERNEL(bce_with_logits)(owk_call *call,
                                                   const owk_bce_with_logits_args *args) {
    return run_elementwise(call, owk_of_bce_with_logits(args));
}

OWK_PLANNING ow_status OWK_KERNEL(mse_loss_backward)(owk_call *call,
                                                     const owk_mse_loss_backward_args *args) {
    return run_elementwise(call, owk_of_mse_backward(args));
}

OWK_PLANNING ow_status
OWK_KERNEL(smooth_l1_loss_backward)(owk_call *call, const owk_smooth_l1_loss_backward_args *args) {
    return run_elementwise(call, owk_of_smooth_l1_backward(args));
}

OWK_PLANNING ow_status OWK_KERNEL(huber_loss_backward)(owk_call *call,
                                                       const owk_huber_loss_backward_args *args) {
    return run_elementwise(call, owk_of_huber_backward(args));
}

OWK_PLANNING ow_status OWK_KERNEL(bce_backward)(owk_call *call, const owk_bce_backward_args *args) {
    return run_elementwise(call, owk_of_bce_backward(args));
}

/* `scores` has the shape of self. Plain samples are one row of an image. */
OWK_PLANNING static owk_likelihood describe(owk_staging *staging, const owk_nll_loss_args *args,
                                            const owk_geometry *scores) {
    const ow_dtype dtype = args->self->dtype;
    const int ndim = scores->ndim;
    owk_likelihood nll = {.dtype = dtype,
                          .count = owk_numel(args->target),
                          .classes = scores->shape[ndim > 1],
                          .height = ndim == 4 ? scores->shape[2] : 1,
                          .width = ndim == 4 ? scores->shape[3] : owk_numel(args->target),
                          .batch_stride = scores->strides[0],
                          .class_stride = scores->strides[ndim > 1],
                          .row_stride = ndim == 4 ? scores->strides[2] : 0,
                          .column_stride = scores->strides[ndim == 4 ? 3 : 0],
                          .ignore_index = args->ignore_index};
    nll.targets = (const int64_t *)owk_stage_input(staging, args->target, OW_INT64, NULL);
    nll.weights = owk_stage_input(staging, args->weight, dtype, NULL);
    return nll;
}

OWK_PLANNING ow_status OWK_KERNEL(nll_loss)(owk_call *call, const owk_nll_loss_args *args) {
    const ow_dtype dtype = call->dtype;
    const ow_tensor *scores = args->self;
    owk_temporary aligned; /* any strides will do, as few of its elements are read */
    if (!owk_has_aligned_elements(scores))
        OWK_TRY(owk_cast_to_temporary(call, dtype, &scores, &aligned));

    owk_staging staging;
    owk_begin_staging(&staging, call);
    owk_likelihood nll = describe(&staging, args, &scores->geometry);
    nll.scores = owk_data(scores);
    char *output = owk_stage_output(&staging, owk_result(call, 0), dtype, NULL);
    nll.total = (owk_loss_total){NULL, owk_stage_output(&staging, owk_result(call, 1), dtype, NULL),
                                 dtype, args->reduction == OWK_LOSS_MEAN};
    *(owk_keeps_each_likelihood(args) ? &nll.terms : &nll.total.loss) = output;
    OWK_TRY(staging.status);
    OWK_TRY(owk_run_likelihood(call, &nll));
    return owk_finish_staging(&staging);
}

OWK_PLANNING ow_status OWK_KERNEL(nll_loss_backward)(owk_call *call,
                                                     const owk_nll_loss_backward_args *args) {
    const owk_nll_loss_args forward = owk_forward_of(args);
    owk_geometry layout;
    OWK_TRY(owk_contiguous(owk_shape(args->self), &layout));

    owk_staging staging;
    owk_begin_staging(&staging, call);
    owk_likelihood nll = describe(&staging, &forward, &layout);
    nll.dy = owk_stage_input(&staging, args->grad_output, call->dtype, NULL);
    nll.has_one_dy = !owk_keeps_each_likelihood(&forward);
    if (args->reduction == OWK_LOSS_MEAN)
        nll.divisor = owk_stage_input(&staging, args->total_weight, call->dtype, NULL);
    nll.gradients = owk_stage_output(&staging, owk_result(call, 0), call->dtype, NULL);
    OWK_TRY(staging.status);
    OWK_TRY(owk_run_likelihood_backward(call, &nll));
    return owk_finish_staging(&staging);
}

OWK_PLANNING ow_status OWK_KERNEL(nll_loss2d)(owk_call *call, const owk_nll_loss2d_args *args) {
    const owk_nll_loss_args same = owk_from_2d(args);
    return OWK_KERNEL(nll_loss)(call, &same);
}

OWK_PLANNING ow_status OWK_KERNEL(nll_loss2d_backward)(owk_call *call,
                                                       const owk_nll_loss2d_backward_args *args) {
    const owk_nll_loss_backward_args same = owk_from_2d_backward(args);
    return OWK_KERNEL(nll_loss_backward)(call, &same);
}
