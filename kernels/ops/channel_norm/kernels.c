/* Turns each operator into the family's request. Every backend compiles this file. */
#include "kernels/lib/staging/staging.h"
#include "kernels/ops/channel_norm/arguments.h"
#include "kernels/ops/channel_norm/channel_norm.h"

/* The tensors for the request's pointers. Its results are the call's. */
typedef struct operands {
    const ow_tensor *x, *dy, *weight, *bias, *mean, *rstd, *running_mean, *running_var;
    ow_memory_format format;
} operands;

OWK_PLANNING static void stage_parameters(owk_staging *staging, const operands *of,
                                          owk_channel_norm *norm) {
    const ow_tensor *first = owk_result(staging->call, 1), *second = owk_result(staging->call, 2);
    const ow_tensor *model = of->mean ? of->mean : of->running_mean ? of->running_mean : first;
    const ow_dtype dtype = norm->parameter_dtype = model->dtype;
    if (norm->formula == OWK_LAYER_NORM_GRADIENT)
        norm->position_weights =
            (const owk_value *)owk_stage_input(staging, of->weight, OWK_COMPUTE, NULL);
    else
        norm->weight = owk_stage_input(staging, of->weight, dtype, NULL);
    norm->bias = owk_stage_input(staging, of->bias, dtype, NULL);

    owk_stager *stage_running = norm->is_frozen ? owk_stage_input : owk_stage_update;
    norm->running_mean = stage_running(staging, of->running_mean, dtype, NULL);
    norm->running_var = stage_running(staging, of->running_var, dtype, NULL);
    if (norm->formula == OWK_NORM_FORWARD) {
        norm->mean = owk_stage_output(staging, first, dtype, NULL);
        norm->rstd = owk_stage_output(staging, second, dtype, NULL);
    } else {
        norm->mean = owk_stage_input(staging, of->mean, dtype, NULL);
        norm->rstd = owk_stage_input(staging, of->rstd, dtype, NULL);
        norm->weight_gradient = owk_stage_output(staging, first, dtype, NULL);
        norm->bias_gradient = owk_stage_output(staging, second, dtype, NULL);
    }
}

/* `norm` has its formula and its shape, as if the channels were not last. */
OWK_PLANNING static ow_status run(owk_call *call, const operands *of, owk_channel_norm *norm) {
    owk_geometry layout;
    OWK_TRY(owk_dense(owk_shape(of->x), of->format, NULL, &layout));
    if (of->format != OW_MEMORY_FORMAT_CONTIGUOUS) {
        norm->outer *= norm->inner;
        norm->inner = 1;
    }
    if (owk_element_count(&layout) == 0 && (of->dy || norm->is_frozen))
        norm->batches = 0;

    owk_staging staging;
    owk_begin_staging(&staging, call);
    norm->dtype = owk_channel_norm_takes(call->dtype) ? call->dtype : OWK_COMPUTE;
    norm->x = owk_stage_input(&staging, of->x, norm->dtype, &layout);
    norm->dy = owk_stage_input(&staging, of->dy, norm->dtype, &layout);
    norm->result = owk_stage_output(&staging, owk_result(call, 0), norm->dtype, &layout);
    if (norm->formula < OWK_SOFTMAX_GRADIENT)
        stage_parameters(&staging, of, norm);
    OWK_TRY(staging.status);
    OWK_TRY(owk_run_channel_norm(call, norm));
    return owk_finish_staging(&staging);
}

OWK_PLANNING static ow_status run_batch_norm(owk_call *call, operands *of, bool trains,
                                             double momentum, double eps) {
    const owk_geometry *own = &of->x->geometry;
    owk_channel_norm norm = {.formula = of->dy ? OWK_NORM_GRADIENT : OWK_NORM_FORWARD,
                             .is_batch_norm = true,
                             .is_frozen = !trains,
                             .batches = 1,
                             .outer = own->shape[0],
                             .channels = own->shape[1],
                             .inner = owk_size_of_dims(of->x, 2, own->ndim),
                             .width = 1,
                             .eps = eps,
                             .momentum = momentum};
    of->format = owk_format_of_channels(of->x);
    return run(call, of, &norm);
}

OWK_PLANNING ow_status OWK_KERNEL(batch_norm)(owk_call *call, const owk_batch_norm_args *args) {
    operands of = {.x = args->input,
                   .weight = args->weight,
                   .bias = args->bias,
                   .running_mean = args->running_mean,
                   .running_var = args->running_var};
    return run_batch_norm(call, &of, args->training, args->momentum, args->eps);
}

OWK_PLANNING ow_status OWK_KERNEL(batch_norm_legit)(owk_call *call,
                                                    const owk_batch_norm_legit_args *args) {
    const owk_batch_norm_args all = owk_from_legit(args);
    return OWK_KERNEL(batch_norm)(call, &all);
}

OWK_PLANNING ow_status OWK_KERNEL(batch_norm_no_stats)(owk_call *call,
                                                       const owk_batch_norm_no_stats_args *args) {
    const owk_batch_norm_args all = owk_from_no_stats(args);
    return OWK_KERNEL(batch_norm)(call, &all);
}

OWK_PLANNING ow_status
OWK_KERNEL(batch_norm_no_training)(owk_call *call, const owk_batch_norm_no_training_args *args) {
    const owk_batch_norm_args all = owk_from_no_training(args);
    return OWK_KERNEL(batch_norm)(call, &all);
}

OWK_PLANNING ow_status OWK_KERNEL(batch_norm_backward)(owk_call *call,
                                                       const owk_batch_norm_backward_args *args) {
    operands of = {.x = args->input, .dy = args->grad_out, .weight = args->weight};
    if (args->train) {
        of.mean = args->save_mean;
        of.rstd = args->save_invstd;
    } else {
        of.running_mean = args->running_mean;
        of.running_var = args->running_var;
    }
    return run_batch_norm(call, &of, args->train, 0, args->eps);
}

OWK_PLANNING ow_status OWK_KERNEL(group_norm)(owk_call *call, const owk_group_norm_args *args) {
    /* Groups with no elements still have statistics, and then one channel each will do. */
    const bool is_empty = owk_numel(args->input) == 0;
    const operands of = {.x = args->input,
                         .weight = is_empty ? NULL : args->weight,
                         .bias = is_empty ? NULL : args->bias,
                         .format = owk_format_of_groups(args->input, args->N, args->C)};
    owk_channel_norm norm = {.formula = OWK_NORM_FORWARD,
                             .batches = args->N,
                             .outer = 1,
                             .channels = is_empty ? args->group : args->C,
                             .inner = is_empty ? 0 : args->HxW,
                             .width = is_empty ? 1 : args->C / args->group,
                             .eps = args->eps};
    return run(call, &of, &norm);
}

OWK_PLANNING ow_status OWK_KERNEL(group_norm_backward)(owk_call *call,
                                                       const owk_group_norm_backward_args *args) {
    const operands of = {.x = args->input,
                         .dy = args->grad_out,
                         .weight = args->weight,
                         .mean = args->mean,
                         .rstd = args->rstd,
                         .format = owk_format_of_groups(args->input, args->N, args->C)};
    owk_channel_norm norm = {.formula = OWK_NORM_GRADIENT,
                             .batches = args->N,
                             .outer = 1,
                             .channels = args->C,
                             .inner = args->HxW,
                             .width = args->C / args->group};
    return run(call, &of, &norm);
}

OWK_PLANNING ow_status OWK_KERNEL(layer_norm_backward)(owk_call *call,
                                                       const owk_layer_norm_backward_args *args) {
    const int ndim = args->input->geometry.ndim, first = ndim - (int)args->normalized_shape.size;
    const operands of = {.x = args->input,
                         .dy = args->grad_out,
                         .weight = args->weight,
                         .mean = args->mean,
                         .rstd = args->rstd,
                         .format = OW_MEMORY_FORMAT_CONTIGUOUS};
    owk_channel_norm norm = {.formula = OWK_LAYER_NORM_GRADIENT,
                             .batches = 1,
                             .outer = 1,
                             .channels = owk_size_of_dims(args->input, 0, first),
                             .inner = owk_size_of_dims(args->input, first, ndim),
                             .width = 1};
    return run(call, &of, &norm);
}

OWK_PLANNING static ow_status run_softmax_backward(owk_call *call, owk_norm_formula formula,
                                                   const ow_tensor *dy, const ow_tensor *y,
                                                   int64_t dim) {
    const int ndim = y->geometry.ndim, along = owk_wrap_dim(dim, ndim);
    const int64_t before = owk_size_of_dims(y, 0, along), length = owk_size_along(y, along),
                  after = owk_size_of_dims(y, along + 1, ndim);
    const bool is_last = after == 1;
    const operands of = {.x = y, .dy = dy, .format = OW_MEMORY_FORMAT_CONTIGUOUS};
    owk_channel_norm norm = {.formula = formula,
                             .batches = is_last ? 1 : before,
                             .outer = is_last ? 1 : length,
                             .channels = is_last ? before : after,
                             .inner = is_last ? length : 1,
                             .width = 1};
    return run(call, &of, &norm);
}

OWK_PLANNING ow_status OWK_KERNEL(softmax_backward)(owk_call *call,
                                                    const owk_softmax_backward_args *args) {
    return run_softmax_backward(call, OWK_SOFTMAX_GRADIENT, args->grad_output, args->output,
                                args->dim);
}

OWK_PLANNING ow_status OWK_KERNEL(log_softmax_backward)(owk_call *call,
                                                        const owk_log_softmax_backward_args *args) {
    return run_softmax_backward(call, OWK_LOG_SOFTMAX_GRADIENT, args->grad_output, args->output,
                                args->dim);
}
