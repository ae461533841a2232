/* Checks each pool's arguments, and plans it. The refusals and the layouts are PyTorch's. */
#include "kernels/ops/pool/planners.h"

typedef enum reduction { AVERAGE, MAXIMUM } reduction;

typedef struct sliding_options {
    ow_ints kernel_size, stride, padding, dilation;
    bool ceil_mode, count_include_pad;
    const int64_t *divisor_override;
} sliding_options;

/* Of the kernels' own structs, which have these fields under the same names. */
#define WINDOW_OF(args)                                                                            \
    .kernel_size = (args)->kernel_size, .stride = (args)->stride, .padding = (args)->padding,      \
    .ceil_mode = (args)->ceil_mode
#define AVERAGE_OPTIONS(args)                                                                      \
    &(sliding_options) {                                                                           \
        WINDOW_OF(args), .count_include_pad = (args)->count_include_pad,                           \
            .divisor_override = (args)->divisor_override                                           \
    }
#define MAXIMUM_OPTIONS(args)                                                                      \
    &(sliding_options) { WINDOW_OF(args), .dilation = (args)->dilation }

static ow_status check_not_empty(const char *name, const ow_tensor *tensor, int first_dim) {
    for (int d = first_dim; d < tensor->geometry.ndim; d++)
        if (tensor->geometry.shape[d] == 0)
            return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but dimension %d may not be empty",
                            name, owk_shape_text(tensor).text, d);
    return OW_OK;
}

static ow_status start_plan(owk_separable_plan *plan, reduction what, int rank,
                            const ow_tensor *self) {
    const int ndim = self->geometry.ndim;
    if (ndim != rank + 1 && ndim != rank + 2)
        return owk_fail(OW_ERROR_SHAPE, "self has shape %s, but needs %d or %d dimensions",
                        owk_shape_text(self).text, rank + 1, rank + 2);
    plan->source = self;
    plan->indices = NULL;
    plan->rank = rank;
    plan->divisor = 1;
    plan->is_mean = what == AVERAGE;
    plan->gives_indices = what == MAXIMUM;
    for (int d = 0; d < rank; d++)
        plan->axes[d] = (owk_axis){.inputs = self->geometry.shape[ndim - rank + d],
                                   .averages = what == AVERAGE};
    return OW_OK;
}

/* Of the pools in three dimensions only max_pool3d keeps it, and it does so without a batch too. */
static bool keeps_channels_last(const owk_separable_plan *plan, const ow_tensor *self) {
    const owk_geometry *images = &self->geometry;
    const bool is_max_pool3d =
        plan->rank == 3 && plan->axes->rule == OWK_AXIS_SLIDING && !plan->is_mean;
    if (images->ndim == plan->rank + 2)
        return (plan->rank < 3 || is_max_pool3d) && owk_suggests_channels_last(images);
    int64_t stride = images->shape[0];
    bool is_dense = is_max_pool3d && images->strides[0] == 1;
    for (int d = plan->rank; d > 0; stride *= images->shape[d--])
        is_dense &= images->shape[d] == 1 || images->strides[d] == stride;
    return is_dense;
}

/* One number stands for every dimension. */
static ow_status read_option(const char *name, ow_ints list, int rank, int d, int least,
                             int64_t *value) {
    if (list.size != 1 && list.size != (size_t)rank)
        return owk_fail(OW_ERROR_ARGUMENT, "%s is %s, but needs one number%s", name,
                        owk_ints_text(list).text,
                        rank == 1   ? ""
                        : rank == 2 ? " or two"
                                    : " or three");
    *value = list.data[list.size == 1 ? 0 : d];
    if (*value < least || *value > INT32_MAX)
        return owk_fail(OW_ERROR_ARGUMENT, "%s is %s, but each must be from %d to %d", name,
                        owk_ints_text(list).text, least, INT32_MAX);
    return OW_OK;
}

static ow_status plan_sliding_axis(owk_separable_plan *plan, int d, const sliding_options *given) {
    owk_axis *axis = &plan->axes[d];
    axis->rule = OWK_AXIS_SLIDING;
    axis->averages &= !given->divisor_override;
    axis->counts_padding = given->count_include_pad;
    OWK_TRY(read_option("kernel_size", given->kernel_size, plan->rank, d, 1, &axis->kernel));
    axis->stride = axis->kernel;
    axis->dilation = 1;
    if (given->stride.size > 0)
        OWK_TRY(read_option("stride", given->stride, plan->rank, d, 1, &axis->stride));
    OWK_TRY(read_option("padding", given->padding, plan->rank, d, 0, &axis->padding));
    if (!plan->is_mean)
        OWK_TRY(read_option("dilation", given->dilation, plan->rank, d, 1, &axis->dilation));
    if (axis->padding > axis->kernel / 2)
        return owk_fail(OW_ERROR_ARGUMENT, "padding is %s, which is over half of kernel_size %s",
                        owk_ints_text(given->padding).text, owk_ints_text(given->kernel_size).text);

    const int64_t room = axis->inputs + 2 * axis->padding - (axis->kernel - 1) * axis->dilation -
                         1 + (given->ceil_mode ? axis->stride - 1 : 0);
    if (room < 0 || (plan->is_mean && plan->rank == 3 && axis->inputs < axis->kernel))
        return owk_fail(OW_ERROR_SHAPE, "self has shape %s, which is too small for kernel_size %s",
                        owk_shape_text(plan->source).text, owk_ints_text(given->kernel_size).text);
    axis->outputs = room / axis->stride + 1;
    /* The last window must start before the padding does. */
    if (given->ceil_mode && (axis->outputs - 1) * axis->stride >= axis->inputs + axis->padding)
        axis->outputs--;
    return OW_OK;
}

static ow_status plan_sliding(owk_separable_plan *plan, reduction what, int rank,
                              const ow_tensor *self, const sliding_options *given) {
    OWK_TRY(start_plan(plan, what, rank, self));
    OWK_TRY(check_not_empty("self", self, self->geometry.ndim - rank - 1));
    if (given->divisor_override && (plan->divisor = *given->divisor_override) == 0)
        return owk_fail(OW_ERROR_ARGUMENT, "divisor_override is 0");
    for (int d = 0; d < rank; d++)
        OWK_TRY(plan_sliding_axis(plan, d, given));
    return owk_separable_lay_out(plan, keeps_channels_last(plan, self));
}

static ow_status plan_adaptive(owk_separable_plan *plan, reduction what, int rank,
                               const ow_tensor *self, ow_ints output_size) {
    OWK_TRY(start_plan(plan, what, rank, self));
    const bool may_lack_channels = what == AVERAGE && rank < 3;
    OWK_TRY(check_not_empty("self", self, may_lack_channels ? self->geometry.ndim - rank : 1));
    if (output_size.size != (size_t)rank)
        return owk_fail(OW_ERROR_ARGUMENT, "output_size is %s, but its length must be %d",
                        owk_ints_text(output_size).text, rank);
    for (int d = 0; d < rank; d++) {
        plan->axes[d].rule = OWK_AXIS_ADAPTIVE;
        plan->axes[d].outputs = output_size.data[d];
        if (output_size.data[d] < 0)
            return owk_fail(OW_ERROR_ARGUMENT, "output_size is %s, but none may be negative",
                            owk_ints_text(output_size).text);
    }
    return owk_separable_lay_out(plan, keeps_channels_last(plan, self));
}

/* Turns the forward operator's plan into that of its backward. */
static ow_status reverse(owk_separable_plan *plan, const ow_tensor *grad_output,
                         const ow_tensor *indices) {
    const ow_tensor *self = plan->source;
    const bool is_channels_last = keeps_channels_last(plan, self);
    if (grad_output->dtype != self->dtype)
        return owk_fail(OW_ERROR_TYPE, "grad_output is %s, but self is %s",
                        ow_dtype_name(grad_output->dtype), ow_dtype_name(self->dtype));
    OWK_TRY(owk_separable_check_shape("grad_output", grad_output, owk_shape_of(&plan->result)));
    if (indices) {
        const owk_kind kind = owk_kind_of(indices->dtype);
        if (kind != OWK_KIND_SIGNED && kind != OWK_KIND_UNSIGNED)
            return owk_fail(OW_ERROR_TYPE, "indices is %s, but must be an integer",
                            ow_dtype_name(indices->dtype));
        OWK_TRY(owk_separable_check_shape("indices", indices, owk_shape_of(&plan->result)));
    }
    plan->source = grad_output;
    plan->indices = indices;
    plan->is_mean = plan->gives_indices = false;
    for (int d = 0; d < plan->rank; d++)
        plan->axes[d].is_backward = true;
    return owk_separable_lay_out(plan, is_channels_last);
}

static ow_status plan_adaptive_backward(owk_separable_plan *plan, int rank,
                                        const ow_tensor *grad_output, const ow_tensor *self,
                                        const ow_tensor *indices) {
    const int ndim = grad_output->geometry.ndim;
    if (ndim != rank + 1 && ndim != rank + 2)
        return owk_fail(OW_ERROR_SHAPE, "grad_output has shape %s, but needs %d or %d dimensions",
                        owk_shape_text(grad_output).text, rank + 1, rank + 2);
    OWK_TRY(check_not_empty("grad_output", grad_output, 1));
    const ow_ints output_size = {grad_output->geometry.shape + ndim - rank, (size_t)rank};
    OWK_TRY(plan_adaptive(plan, indices ? MAXIMUM : AVERAGE, rank, self, output_size));
    return reverse(plan, grad_output, indices);
}

ow_status owk_fail_pool_index(int64_t index, int64_t pixels) {
    return owk_fail(OW_ERROR_INDEX,
                    "indices holds %" PRId64 ", but a plane of self has %" PRId64 " elements",
                    index, pixels);
}

ow_status owk_plan_avg_pool1d(const owk_avg_pool1d_args *args, owk_separable_plan *plan) {
    const sliding_options given = {WINDOW_OF(args), .count_include_pad = args->count_include_pad};
    return plan_sliding(plan, AVERAGE, 1, args->self, &given);
}

ow_status owk_plan_avg_pool2d(const owk_avg_pool2d_args *args, owk_separable_plan *plan) {
    return plan_sliding(plan, AVERAGE, 2, args->self, AVERAGE_OPTIONS(args));
}

ow_status owk_plan_avg_pool3d(const owk_avg_pool3d_args *args, owk_separable_plan *plan) {
    return plan_sliding(plan, AVERAGE, 3, args->self, AVERAGE_OPTIONS(args));
}

ow_status owk_plan_avg_pool2d_backward(const owk_avg_pool2d_backward_args *args,
                                       owk_separable_plan *plan) {
    OWK_TRY(plan_sliding(plan, AVERAGE, 2, args->self, AVERAGE_OPTIONS(args)));
    return reverse(plan, args->grad_output, NULL);
}

ow_status owk_plan_avg_pool3d_backward(const owk_avg_pool3d_backward_args *args,
                                       owk_separable_plan *plan) {
    OWK_TRY(plan_sliding(plan, AVERAGE, 3, args->self, AVERAGE_OPTIONS(args)));
    return reverse(plan, args->grad_output, NULL);
}

ow_status owk_plan_adaptive_avg_pool1d(const owk_adaptive_avg_pool1d_args *args,
                                       owk_separable_plan *plan) {
    return plan_adaptive(plan, AVERAGE, 1, args->self, args->output_size);
}

ow_status owk_plan_adaptive_avg_pool2d(const owk_adaptive_avg_pool2d_args *args,
                                       owk_separable_plan *plan) {
    return plan_adaptive(plan, AVERAGE, 2, args->self, args->output_size);
}

ow_status owk_plan_adaptive_avg_pool3d(const owk_adaptive_avg_pool3d_args *args,
                                       owk_separable_plan *plan) {
    return plan_adaptive(plan, AVERAGE, 3, args->self, args->output_size);
}

ow_status owk_plan_adaptive_avg_pool2d_backward(const owk_adaptive_avg_pool2d_backward_args *args,
                                                owk_separable_plan *plan) {
    return plan_adaptive_backward(plan, 2, args->grad_output, args->self, NULL);
}

ow_status owk_plan_adaptive_avg_pool3d_backward(const owk_adaptive_avg_pool3d_backward_args *args,
                                                owk_separable_plan *plan) {
    return plan_adaptive_backward(plan, 3, args->grad_output, args->self, NULL);
}

ow_status owk_plan_max_pool2d(const owk_max_pool2d_args *args, owk_separable_plan *plan) {
    return plan_sliding(plan, MAXIMUM, 2, args->self, MAXIMUM_OPTIONS(args));
}

ow_status owk_plan_max_pool3d(const owk_max_pool3d_args *args, owk_separable_plan *plan) {
    return plan_sliding(plan, MAXIMUM, 3, args->self, MAXIMUM_OPTIONS(args));
}

ow_status owk_plan_max_pool2d_backward(const owk_max_pool2d_backward_args *args,
                                       owk_separable_plan *plan) {
    OWK_TRY(plan_sliding(plan, MAXIMUM, 2, args->self, MAXIMUM_OPTIONS(args)));
    return reverse(plan, args->grad_output, args->indices);
}

ow_status owk_plan_max_pool3d_backward(const owk_max_pool3d_backward_args *args,
                                       owk_separable_plan *plan) {
    OWK_TRY(plan_sliding(plan, MAXIMUM, 3, args->self, MAXIMUM_OPTIONS(args)));
    return reverse(plan, args->grad_output, args->indices);
}

ow_status owk_plan_adaptive_max_pool2d(const owk_adaptive_max_pool2d_args *args,
                                       owk_separable_plan *plan) {
    return plan_adaptive(plan, MAXIMUM, 2, args->self, args->output_size);
}

ow_status owk_plan_adaptive_max_pool3d(const owk_adaptive_max_pool3d_args *args,
                                       owk_separable_plan *plan) {
    return plan_adaptive(plan, MAXIMUM, 3, args->self, args->output_size);
}

ow_status owk_plan_adaptive_max_pool2d_backward(const owk_adaptive_max_pool2d_backward_args *args,
                                                owk_separable_plan *plan) {
    return plan_adaptive_backward(plan, 2, args->grad_output, args->self, args->indices);
}

ow_status owk_plan_adaptive_max_pool3d_backward(const owk_adaptive_max_pool3d_backward_args *args,
                                                owk_separable_plan *plan) {
    return plan_adaptive_backward(plan, 3, args->grad_output, args->self, args->indices);
}

OWK_FOR_EACH_POOL(OWK_DEFINE_PLANNED_SHAPE)
