/* Checks each upsampling's arguments, and plans it. The source pixels are those of PyTorch on a
 * CPU, which has two sets of kernels that round differently. */
#include "kernels/ops/upsample/planners.h"

typedef enum mode { NEAREST, NEAREST_EXACT, LINEAR, LINEAR_AT_CORNERS } mode;

/* Outputs for each input along each spatial dimension, or NULL for the ratio of the sizes. */
typedef const double *scale_list[OWK_IMAGE_AXES];

static mode linear(bool align_corners) { return align_corners ? LINEAR_AT_CORNERS : LINEAR; }

static void set_scale(owk_axis *axis, mode how, const double *given) {
    if (how != LINEAR_AT_CORNERS && given && *given > 0) {
        axis->scale64 = 1 / *given;
        axis->scale32 = (float)axis->scale64;
    } else {
        const int64_t ends = how == LINEAR_AT_CORNERS;
        const int64_t inputs = axis->inputs - ends, outputs = axis->outputs - ends;
        axis->scale64 = outputs > 0 ? (double)inputs / (double)outputs : 0;
        axis->scale32 = outputs > 0 ? (float)inputs / (float)outputs : 0;
    }
    axis->outputs_per_input = 1 / axis->scale32;
}

/* PyTorch's direct kernels for the nearest pixel always compute in float32, and ignore the scale
 * where a size is kept or doubled. Its others find the coordinate as for a linear mode. */
static owk_axis plan_axis(mode how, int64_t inputs, int64_t outputs, const double *scale,
                          ow_dtype dtype, bool is_direct) {
    const bool is_linear = how == LINEAR || how == LINEAR_AT_CORNERS;
    const bool is_plain_multiple = outputs == inputs || (outputs % 2 == 0 && outputs / 2 == inputs);
    owk_axis axis = {.inputs = inputs, .outputs = outputs};
    if (is_linear ? outputs == inputs : how == NEAREST && is_direct && is_plain_multiple) {
        axis.rule = OWK_AXIS_ADAPTIVE;
        return axis;
    }
    axis.rule = is_linear ? OWK_AXIS_LINEAR : OWK_AXIS_NEAREST;
    axis.is_double = (is_linear || !is_direct) && owk_part_dtype(dtype) == OW_FLOAT64;
    axis.is_double |= is_linear && owk_kind_of(dtype) < OWK_KIND_FLOAT && owk_size_of(dtype) > 2;
    axis.centre = how == LINEAR || how == NEAREST_EXACT ? 0.5F : 0;
    axis.shift = is_linear || !is_direct ? axis.centre : 0;
    set_scale(&axis, how, scale);
    return axis;
}

static bool goes_direct(const ow_tensor *self, ow_ints output_size) {
    enum { FEW_CHANNELS = 3, SMALL_SIDES = 128 };
    const owk_geometry *images = &self->geometry;
    if (output_size.size == 2 && output_size.data[0] <= SMALL_SIDES - output_size.data[1])
        return true;
    int64_t stride = images->shape[1];
    bool is_channels_last = output_size.size > 1 && images->strides[1] == 1;
    for (int d = images->ndim - 1; d >= 0; d--)
        if (d != 1) {
            is_channels_last &= images->shape[d] == 1 || images->strides[d] == stride;
            stride *= images->shape[d];
        }
    return is_channels_last && images->shape[1] > FEW_CHANNELS;
}

static ow_status check_length(const char *name, ow_ints sizes, int length) {
    if (sizes.size != (size_t)length)
        return owk_fail(OW_ERROR_ARGUMENT, "%s is %s, but its length must be %d", name,
                        owk_ints_text(sizes).text, length);
    return OW_OK;
}

static ow_status check_positive(const char *what, ow_ints sizes, size_t first) {
    for (size_t d = first; d < sizes.size; d++)
        if (sizes.data[d] <= 0)
            return owk_fail(OW_ERROR_SHAPE, "%s %s, but size %zu must be positive", what,
                            owk_ints_text(sizes).text, d);
    return OW_OK;
}

static ow_status check_rank(const char *name, const ow_tensor *tensor, int rank) {
    if (tensor->geometry.ndim != rank + 2)
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but needs %d dimensions", name,
                        owk_shape_text(tensor).text, rank + 2);
    return OW_OK;
}

static void start_plan(owk_separable_plan *plan, int rank, const ow_tensor *source) {
    plan->source = source;
    plan->indices = NULL;
    plan->rank = rank;
    plan->divisor = 1;
    plan->is_mean = plan->gives_indices = false;
}

__attribute__((noinline, cold)) static ow_status plan_forward(owk_separable_plan *plan, mode how,
                                                              int rank, const ow_tensor *self,
                                                              ow_ints output_size,
                                                              const scale_list scales) {
    OWK_TRY(check_length("output_size", output_size, rank));
    OWK_TRY(check_rank("self", self, rank));
    OWK_TRY(check_positive("self has shape", owk_shape(self), 1));
    OWK_TRY(check_positive("output_size is", output_size, 0));
    start_plan(plan, rank, self);
    const bool is_direct = goes_direct(self, output_size);
    for (int d = 0; d < rank; d++)
        plan->axes[d] = plan_axis(how, self->geometry.shape[2 + d], output_size.data[d], scales[d],
                                  self->dtype, is_direct);
    return owk_separable_lay_out(plan, rank > 1 && owk_suggests_channels_last(&self->geometry));
}

__attribute__((noinline, cold)) static ow_status
plan_backward(owk_separable_plan *plan, mode how, int rank, const ow_tensor *grad_output,
              ow_ints output_size, ow_ints input_size, const scale_list scales) {
    OWK_TRY(check_length("output_size", output_size, rank));
    OWK_TRY(check_length("input_size", input_size, rank + 2));
    OWK_TRY(check_positive("input_size is", input_size, 2));
    OWK_TRY(check_positive("output_size is", output_size, 0));
    int64_t shape[2 + OWK_IMAGE_AXES] = {input_size.data[0], input_size.data[1]};
    memcpy(shape + 2, output_size.data, output_size.size * sizeof *shape);
    OWK_TRY(
        owk_separable_check_shape("grad_output", grad_output, (ow_ints){shape, input_size.size}));
    start_plan(plan, rank, grad_output);
    for (int d = 0; d < rank; d++) {
        plan->axes[d] = plan_axis(how, input_size.data[2 + d], output_size.data[d], scales[d],
                                  grad_output->dtype, true);
        plan->axes[d].is_backward = true;
    }
    const bool keeps_layout = rank == 2 || (rank == 3 && how != NEAREST && how != NEAREST_EXACT);
    return owk_separable_lay_out(plan, keeps_layout &&
                                           owk_suggests_channels_last(&grad_output->geometry));
}

/* For the overloads that take either the sizes or the factors. */
static ow_status plan_either(owk_separable_plan *plan, mode how, const ow_tensor *input,
                             const ow_ints *output_size, const ow_floats *factors) {
    enum { RANK = 2 };
    if (!output_size == !factors)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "output_size and scale_factors are both %s, but exactly one must be given",
                        factors ? "given" : "None");
    OWK_TRY(check_rank("input", input, RANK));
    OWK_TRY(check_positive("input has shape", owk_shape(input), 1));
    if (output_size)
        return plan_forward(plan, how, RANK, input, *output_size, (scale_list){NULL});
    if (factors->size != RANK)
        return owk_fail(OW_ERROR_ARGUMENT, "scale_factors has length %zu, but must have %d",
                        factors->size, RANK);
    int64_t sizes[RANK];
    for (int d = 0; d < RANK; d++) {
        const double size = (double)input->geometry.shape[2 + d] * factors->data[d];
        if (!(size >= 1 && size <= (double)OWK_MAX_ELEMENTS))
            return owk_fail(size > 1 ? OW_ERROR_OVERFLOW : OW_ERROR_SHAPE,
                            "scale_factors holds %g, which gives a size of %g", factors->data[d],
                            size);
        sizes[d] = (int64_t)size;
    }
    return plan_forward(plan, how, RANK, input, (ow_ints){sizes, RANK},
                        (scale_list){&factors->data[0], &factors->data[1]});
}

ow_status owk_plan_upsample_nearest2d_vec(const owk_upsample_nearest2d_vec_args *args,
                                          owk_separable_plan *plan) {
    return plan_either(plan, NEAREST, args->input, args->output_size, args->scale_factors);
}

ow_status owk_plan_upsample_bilinear2d_vec(const owk_upsample_bilinear2d_vec_args *args,
                                           owk_separable_plan *plan) {
    return plan_either(plan, linear(args->align_corners), args->input, args->output_size,
                       args->scale_factors);
}

ow_status owk_plan_upsample_nearest1d(const owk_upsample_nearest1d_args *args,
                                      owk_separable_plan *plan) {
    return plan_forward(plan, NEAREST, 1, args->self, args->output_size,
                        (scale_list){args->scales});
}

ow_status owk_plan_upsample_nearest1d_backward(const owk_upsample_nearest1d_backward_args *args,
                                               owk_separable_plan *plan) {
    return plan_backward(plan, NEAREST, 1, args->grad_output, args->output_size, args->input_size,
                         (scale_list){args->scales});
}

ow_status owk_plan_upsample_nearest2d(const owk_upsample_nearest2d_args *args,
                                      owk_separable_plan *plan) {
    return plan_forward(plan, NEAREST, 2, args->self, args->output_size,
                        (scale_list){args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_nearest2d_backward(const owk_upsample_nearest2d_backward_args *args,
                                               owk_separable_plan *plan) {
    return plan_backward(plan, NEAREST, 2, args->grad_output, args->output_size, args->input_size,
                         (scale_list){args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_nearest3d(const owk_upsample_nearest3d_args *args,
                                      owk_separable_plan *plan) {
    return plan_forward(plan, NEAREST, 3, args->self, args->output_size,
                        (scale_list){args->scales_d, args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_nearest3d_backward(const owk_upsample_nearest3d_backward_args *args,
                                               owk_separable_plan *plan) {
    return plan_backward(plan, NEAREST, 3, args->grad_output, args->output_size, args->input_size,
                         (scale_list){args->scales_d, args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_nearest_exact1d(const owk_upsample_nearest_exact1d_args *args,
                                            owk_separable_plan *plan) {
    return plan_forward(plan, NEAREST_EXACT, 1, args->self, args->output_size,
                        (scale_list){args->scales});
}

ow_status
owk_plan_upsample_nearest_exact1d_backward(const owk_upsample_nearest_exact1d_backward_args *args,
                                           owk_separable_plan *plan) {
    return plan_backward(plan, NEAREST_EXACT, 1, args->grad_output, args->output_size,
                         args->input_size, (scale_list){args->scales});
}

ow_status owk_plan_upsample_nearest_exact2d(const owk_upsample_nearest_exact2d_args *args,
                                            owk_separable_plan *plan) {
    return plan_forward(plan, NEAREST_EXACT, 2, args->self, args->output_size,
                        (scale_list){args->scales_h, args->scales_w});
}

ow_status
owk_plan_upsample_nearest_exact2d_backward(const owk_upsample_nearest_exact2d_backward_args *args,
                                           owk_separable_plan *plan) {
    return plan_backward(plan, NEAREST_EXACT, 2, args->grad_output, args->output_size,
                         args->input_size, (scale_list){args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_nearest_exact3d(const owk_upsample_nearest_exact3d_args *args,
                                            owk_separable_plan *plan) {
    return plan_forward(plan, NEAREST_EXACT, 3, args->self, args->output_size,
                        (scale_list){args->scales_d, args->scales_h, args->scales_w});
}

ow_status
owk_plan_upsample_nearest_exact3d_backward(const owk_upsample_nearest_exact3d_backward_args *args,
                                           owk_separable_plan *plan) {
    return plan_backward(plan, NEAREST_EXACT, 3, args->grad_output, args->output_size,
                         args->input_size,
                         (scale_list){args->scales_d, args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_linear1d(const owk_upsample_linear1d_args *args,
                                     owk_separable_plan *plan) {
    return plan_forward(plan, linear(args->align_corners), 1, args->self, args->output_size,
                        (scale_list){args->scales});
}

ow_status owk_plan_upsample_linear1d_backward(const owk_upsample_linear1d_backward_args *args,
                                              owk_separable_plan *plan) {
    return plan_backward(plan, linear(args->align_corners), 1, args->grad_output, args->output_size,
                         args->input_size, (scale_list){args->scales});
}

ow_status owk_plan_upsample_bilinear2d(const owk_upsample_bilinear2d_args *args,
                                       owk_separable_plan *plan) {
    return plan_forward(plan, linear(args->align_corners), 2, args->self, args->output_size,
                        (scale_list){args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_bilinear2d_backward(const owk_upsample_bilinear2d_backward_args *args,
                                                owk_separable_plan *plan) {
    return plan_backward(plan, linear(args->align_corners), 2, args->grad_output, args->output_size,
                         args->input_size, (scale_list){args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_trilinear3d(const owk_upsample_trilinear3d_args *args,
                                        owk_separable_plan *plan) {
    return plan_forward(plan, linear(args->align_corners), 3, args->self, args->output_size,
                        (scale_list){args->scales_d, args->scales_h, args->scales_w});
}

ow_status owk_plan_upsample_trilinear3d_backward(const owk_upsample_trilinear3d_backward_args *args,
                                                 owk_separable_plan *plan) {
    return plan_backward(plan, linear(args->align_corners), 3, args->grad_output, args->output_size,
                         args->input_size,
                         (scale_list){args->scales_d, args->scales_h, args->scales_w});
}

OWK_FOR_EACH_UPSAMPLING(OWK_DEFINE_PLANNED_SHAPE)
