/* Brings a plan's tensors to the layout of owk_images. */
#include "kernels/lib/copy/temporary.h"
#include "kernels/lib/separable/separable.h"

/* The dimensions in the order of their strides, with the channels in their own place or last. */
typedef struct layout {
    int ndim, channel;
    bool is_channels_last;
} layout;

/* `place` counts from the slowest dimension. */
static int dim_at(layout how, int place) {
    if (!how.is_channels_last || place < how.channel)
        return place;
    return place + 1 < how.ndim ? place + 1 : how.channel;
}

static bool is_dense(const ow_tensor *tensor, layout how) {
    int64_t stride = 1;
    for (int place = how.ndim - 1; place >= 0; place--) {
        const int d = dim_at(how, place);
        if (tensor->geometry.shape[d] > 1 && tensor->geometry.strides[d] != stride)
            return false;
        stride *= tensor->geometry.shape[d];
    }
    return true;
}

/* Leaves `*tensor` if the backend can use it, and else points it at unset scratch. */
static ow_status stage(owk_call *call, const ow_tensor **tensor, ow_dtype dtype, layout how,
                       owk_temporary *scratch) {
    const uintptr_t misalignment = (uintptr_t)owk_data(*tensor) & (owk_size_of(dtype) - 1U);
    if ((*tensor)->dtype == dtype && !misalignment && is_dense(*tensor, how))
        return OW_OK;
    OWK_TRY(owk_make_temporary(call, dtype, owk_shape(*tensor), 1, scratch));
    owk_geometry *geometry = &scratch->tensor.geometry;
    int64_t stride = 1;
    for (int place = how.ndim - 1; place >= 0; place--) {
        geometry->strides[dim_at(how, place)] = stride;
        stride *= geometry->shape[dim_at(how, place)];
    }
    *tensor = &scratch->tensor;
    return OW_OK;
}

/* The source's own if it has one of the two, and else the result's. */
static layout choose_layout(const owk_separable_plan *plan, const ow_tensor *result) {
    const int ndim = result->geometry.ndim;
    const layout planar = {ndim, ndim - plan->rank - 1, false}, last = {ndim, planar.channel, true};
    if (is_dense(plan->source, last) != is_dense(plan->source, planar))
        return is_dense(plan->source, last) ? last : planar;
    return is_dense(result, last) && !is_dense(result, planar) ? last : planar;
}

static bool is_one_pixel(const owk_axis *axis) {
    return axis->inputs == 1 && axis->outputs == 1 &&
           (axis->rule != OWK_AXIS_SLIDING || axis->kernel == 1);
}

/* Whether its one window is the whole input. */
static bool is_global(const owk_axis *axis) {
    return axis->outputs == 1 && (axis->rule == OWK_AXIS_ADAPTIVE ||
                                  (axis->rule == OWK_AXIS_SLIDING && axis->padding == 0 &&
                                   axis->kernel == axis->inputs && axis->dilation == 1));
}

/* Makes the last dimension as long as it can be, since that is where the vectors are: those of one
 * pixel go to the front, and global neighbours become one. */
static void set_axes(const owk_separable_plan *plan, owk_images *images) {
    int next = OWK_IMAGE_AXES;
    images->from_pixels = images->to_pixels = 1;
    for (const owk_axis *axis = plan->axes + plan->rank; axis-- > plan->axes;) {
        if (next < OWK_IMAGE_AXES && is_global(axis) && is_global(&images->axes[next])) {
            images->axes[next].rule = OWK_AXIS_ADAPTIVE;
            images->axes[next].inputs *= axis->inputs;
        } else if (!is_one_pixel(axis)) {
            images->axes[--next] = *axis;
        }
        images->from_pixels *= owk_axis_sources(axis);
        images->to_pixels *= owk_axis_targets(axis);
    }
    while (next > 0)
        images->axes[--next] = (owk_axis){.rule = OWK_AXIS_SLIDING,
                                          .inputs = 1,
                                          .outputs = 1,
                                          .kernel = 1,
                                          .stride = 1,
                                          .dilation = 1};
}

ow_status owk_separable_run_with(owk_call *call, const owk_separable_plan *plan, ow_dtype dtype,
                                 owk_images_kernel *kernel, owk_images_copier *copy) {
    const ow_tensor *result = owk_result(call, 0);
    const ow_tensor *indices = plan->gives_indices ? owk_result(call, 1) : plan->indices;
    if (owk_numel(result) == 0)
        return OW_OK;
    const layout how = choose_layout(plan, result);
    const ow_tensor *from = plan->source, *to = result, *staged_indices = indices;
    owk_temporary scratch[3];
    OWK_TRY(stage(call, &from, dtype, how, &scratch[0]));
    OWK_TRY(stage(call, &to, dtype, how, &scratch[1]));
    if (indices)
        OWK_TRY(stage(call, &staged_indices, OW_INT64, how, &scratch[2]));

    const int64_t batch = how.channel > 0 ? result->geometry.shape[0] : 1;
    const int64_t channels = result->geometry.shape[how.channel];
    owk_images images = {
        .from = owk_data(from),
        .to = owk_data(to),
        .indices = indices ? (int64_t *)owk_data(staged_indices) : NULL,
        .dtype = dtype,
        .planes = how.is_channels_last ? batch : batch * channels,
        .channels = how.is_channels_last ? channels : 1,
        .divisor = plan->divisor,
        .is_mean = plan->is_mean,
        .rounds = owk_kind_of(result->dtype) < OWK_KIND_FLOAT,
    };
    set_axes(plan, &images);
    if (from != plan->source)
        OWK_TRY(copy(call, from, plan->source));
    if (plan->indices && staged_indices != indices)
        OWK_TRY(copy(call, staged_indices, indices));
    OWK_TRY(kernel(call, &images));
    if (plan->gives_indices && staged_indices != indices)
        OWK_TRY(copy(call, indices, staged_indices));
    return to == result ? OW_OK : copy(call, result, to);
}
