#include "kernels/lib/slices/trailing.h"
#include "kernels/ops/channel_norm/arguments.h"
#include "runtime/dispatch/writing.h"

/* A weight, a bias or a statistic, which may be missing. It may have any shape of that size. */
typedef struct parameter {
    const char *name;
    const ow_tensor *tensor;
    int64_t count;
} parameter;

/* They share a dtype: the input's, or float32 beside a narrower input. */
static ow_status check_parameters(const ow_tensor *input, const parameter *parameters, size_t count,
                                  ow_dtype *dtype) {
    const char *setter = NULL;
    *dtype = input->dtype;
    for (const parameter *each = parameters; each < parameters + count; each++) {
        if (!each->tensor)
            continue;
        if (owk_numel(each->tensor) != each->count)
            return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but must have %" PRId64 " elements",
                            each->name, owk_shape_text(each->tensor).text, each->count);
        const ow_dtype own = each->tensor->dtype;
        if (own != *dtype && (setter || own != owk_dtype_info(input->dtype).compute))
            return owk_fail(OW_ERROR_TYPE, "%s is %s, but %s is %s", each->name, ow_dtype_name(own),
                            setter ? setter : "input", ow_dtype_name(*dtype));
        setter = each->name;
        *dtype = own;
    }
    return OW_OK;
}

static ow_status check_alike(const char *name, const ow_tensor *tensor, const char *model_name,
                             const ow_tensor *model) {
    if (!owk_ints_equal(owk_shape(tensor), owk_shape(model)))
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but %s has %s", name,
                        owk_shape_text(tensor).text, model_name, owk_shape_text(model).text);
    if (tensor->dtype != model->dtype)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but %s is %s", name, ow_dtype_name(tensor->dtype),
                        model_name, ow_dtype_name(model->dtype));
    return OW_OK;
}

static ow_status check_has_channels(const ow_tensor *input) {
    if (input->geometry.ndim < 2)
        return owk_fail(OW_ERROR_SHAPE, "input has shape %s, but needs a batch and channels",
                        owk_shape_text(input).text);
    return OW_OK;
}

static ow_status check_both_given(const parameter *pair, const char *when) {
    for (int i = 0; i < 2; i++)
        if (!pair[i].tensor)
            return owk_fail(OW_ERROR_ARGUMENT, "%s must not be None when %s", pair[i].name, when);
    return OW_OK;
}

/* As owk_check_writing, which would go by the schema: native_batch_norm's does not say that the
 * running statistics are written. */
static ow_status check_updatable(const parameter *written, const parameter *all, size_t count) {
    const ow_status status = owk_check_writable(written->tensor);
    if (status != OW_OK)
        return owk_fail(status, "%s %s", written->name, ow_last_error());
    for (const parameter *other = all; other < all + count; other++)
        if (other != written && other->tensor && owk_overlap(other->tensor, written->tensor))
            return owk_fail(OW_ERROR_OVERLAP, "%s overlaps %s", written->name, other->name);
    return OW_OK;
}

static ow_status output_normalized(owk_call *call, const ow_tensor *input, ow_memory_format format,
                                   ow_dtype dtype, ow_ints statistics_shape) {
    OWK_TRY(owk_output_like(call, 0, input->dtype, input, format, call->device));
    OWK_TRY(owk_output(call, 1, dtype, statistics_shape));
    return owk_output(call, 2, dtype, statistics_shape);
}

static ow_status output_gradients(owk_call *call, ow_bools mask, const ow_tensor *input,
                                  ow_memory_format format, ow_dtype dtype, ow_ints weight_shape) {
    if (mask.size != 3)
        return owk_fail(OW_ERROR_ARGUMENT, "output_mask has %zu items, but must have 3", mask.size);
    if (mask.data[0])
        OWK_TRY(owk_output_like(call, 0, input->dtype, input, format, call->device));
    for (int i = 1; i < 3; i++)
        if (mask.data[i])
            OWK_TRY(owk_output(call, i, dtype, weight_shape));
    return OW_OK;
}

ow_status owk_batch_norm_shape(owk_call *call, const owk_batch_norm_args *args) {
    const ow_tensor *input = args->input;
    OWK_TRY(check_has_channels(input));
    const int64_t channels = input->geometry.shape[1];
    const parameter all[] = {{"weight", args->weight, channels},
                             {"bias", args->bias, channels},
                             {"running_mean", args->running_mean, channels},
                             {"running_var", args->running_var, channels},
                             {"input", input, 0}};
    const parameter *running = &all[2];
    ow_dtype dtype;
    OWK_TRY(check_parameters(input, all, OWK_COUNT(all) - 1, &dtype));
    if (!args->training || args->running_mean || args->running_var)
        OWK_TRY(
            check_both_given(running, args->training ? "the other is given" : "training is false"));
    if (args->training && owk_numel(input) == 0)
        return owk_fail(OW_ERROR_SHAPE, "input has shape %s, but training needs an element",
                        owk_shape_text(input).text);
    for (int i = 0; i < 2 && args->training && args->running_mean; i++)
        OWK_TRY(check_updatable(&running[i], all, OWK_COUNT(all)));
    return output_normalized(call, input, owk_format_of_channels(input), dtype,
                             OW_INTS(args->training ? channels : 0));
}

ow_status owk_batch_norm_legit_shape(owk_call *call, const owk_batch_norm_legit_args *args) {
    const owk_batch_norm_args all = owk_from_legit(args);
    return owk_batch_norm_shape(call, &all);
}

ow_status owk_batch_norm_no_stats_shape(owk_call *call, const owk_batch_norm_no_stats_args *args) {
    if (!args->training)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "training is false, but there are no running statistics");
    const owk_batch_norm_args all = owk_from_no_stats(args);
    return owk_batch_norm_shape(call, &all);
}

ow_status owk_batch_norm_no_training_shape(owk_call *call,
                                           const owk_batch_norm_no_training_args *args) {
    const owk_batch_norm_args all = owk_from_no_training(args);
    return owk_batch_norm_shape(call, &all);
}

ow_status owk_batch_norm_backward_shape(owk_call *call, const owk_batch_norm_backward_args *args) {
    const ow_tensor *input = args->input;
    OWK_TRY(check_alike("grad_out", args->grad_out, "input", input));
    OWK_TRY(check_has_channels(input));
    const int64_t channels = input->geometry.shape[1];
    parameter used[] = {{"weight", args->weight, channels},
                        {"save_mean", args->save_mean, channels},
                        {"save_invstd", args->save_invstd, channels}};
    if (!args->train) {
        used[1] = (parameter){"running_mean", args->running_mean, channels};
        used[2] = (parameter){"running_var", args->running_var, channels};
    }
    ow_dtype dtype;
    OWK_TRY(check_parameters(input, used, OWK_COUNT(used), &dtype));
    OWK_TRY(check_both_given(&used[1], args->train ? "train is true" : "train is false"));
    return output_gradients(call, args->output_mask, input, owk_format_of_channels(input), dtype,
                            OW_INTS(channels));
}

static ow_status check_groups(const ow_tensor *input, ow_ints sizes, int64_t groups) {
    owk_geometry seen;
    if (owk_contiguous(sizes, &seen) != OW_OK || owk_element_count(&seen) != owk_numel(input))
        return owk_fail(OW_ERROR_SHAPE, "N, C and HxW are %s, but input has shape %s",
                        owk_ints_text(sizes).text, owk_shape_text(input).text);
    if (groups < 1 || sizes.data[1] % groups != 0 ||
        owk_contiguous(OW_INTS(sizes.data[0], groups), &seen) != OW_OK)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "group is %" PRId64 ", but must divide the %" PRId64 " channels", groups,
                        sizes.data[1]);
    return OW_OK;
}

ow_status owk_group_norm_shape(owk_call *call, const owk_group_norm_args *args) {
    const ow_tensor *input = args->input;
    OWK_TRY(check_groups(input, OW_INTS(args->N, args->C, args->HxW), args->group));
    const parameter all[] = {{"weight", args->weight, args->C}, {"bias", args->bias, args->C}};
    ow_dtype dtype;
    OWK_TRY(check_parameters(input, all, OWK_COUNT(all), &dtype));
    return output_normalized(call, input, owk_format_of_groups(input, args->N, args->C), dtype,
                             OW_INTS(args->N, args->group));
}

ow_status owk_group_norm_backward_shape(owk_call *call, const owk_group_norm_backward_args *args) {
    const ow_tensor *input = args->input;
    OWK_TRY(check_alike("grad_out", args->grad_out, "input", input));
    OWK_TRY(check_groups(input, OW_INTS(args->N, args->C, args->HxW), args->group));
    const parameter all[] = {{"weight", args->weight, args->C},
                             {"mean", args->mean, args->N * args->group},
                             {"rstd", args->rstd, args->N * args->group}};
    ow_dtype dtype;
    OWK_TRY(check_parameters(input, all, OWK_COUNT(all), &dtype));
    return output_gradients(call, args->output_mask, input,
                            owk_format_of_groups(input, args->N, args->C), dtype, OW_INTS(args->C));
}

ow_status owk_layer_norm_backward_shape(owk_call *call, const owk_layer_norm_backward_args *args) {
    const ow_tensor *input = args->input;
    OWK_TRY(check_alike("grad_out", args->grad_out, "input", input));
    OWK_TRY(owk_check_trailing(input, args->normalized_shape));
    const int ndim = input->geometry.ndim, first = ndim - (int)args->normalized_shape.size;
    const int64_t rows = owk_size_of_dims(input, 0, first),
                  length = owk_size_of_dims(input, first, ndim);
    const parameter all[] = {{"weight", args->weight, length},
                             {"bias", args->bias, length},
                             {"mean", args->mean, rows},
                             {"rstd", args->rstd, rows}};
    ow_dtype dtype;
    OWK_TRY(check_parameters(input, all, OWK_COUNT(all), &dtype));
    return output_gradients(call, args->output_mask, input, OW_MEMORY_FORMAT_CONTIGUOUS, dtype,
                            args->normalized_shape);
}

/* As in PyTorch, input_dtype matters only where it undoes half_to_float. */
ow_status owk_softmax_backward_shape(owk_call *call, const owk_softmax_backward_args *args) {
    const ow_tensor *gradient = args->grad_output;
    int dim;
    OWK_TRY(check_alike("output", args->output, "grad_output", gradient));
    OWK_TRY(owk_check_dim("dim", args->dim, gradient->geometry.ndim, &dim));
    const bool narrows = gradient->dtype == OW_FLOAT32 && args->input_dtype == OW_FLOAT16;
    return owk_output(call, 0, narrows ? OW_FLOAT16 : gradient->dtype, owk_shape(gradient));
}

ow_status owk_log_softmax_backward_shape(owk_call *call,
                                         const owk_log_softmax_backward_args *args) {
    return owk_softmax_backward_shape(call,
                                      &(owk_softmax_backward_args){args->grad_output, args->output,
                                                                   args->dim, args->input_dtype});
}
