/* The features, the weight and the bias each take one step.
 *
 * The image takes one for each phase: the elements that have the same remainder by the stride. Only
 * some taps reach those, and they make an ordinary convolution of the features, with a stride of 1.
 * So no zeros are inserted, and each element is written once. Patches that tile the image are
 * found in one step instead. */
#include "kernels/ops/convolution/steps.h"

/* The dimension of space that an axis is, which is negative if the tensors lack it. */
static int space_of(const owk_convolution_pass *pass, int axis) {
    return pass->tensors[OWK_WEIGHT]->geometry.ndim - 2 - OWK_PATCH_AXES + axis;
}

static owk_patches patches_of(const owk_convolution_pass *pass, owk_convolution_role role) {
    owk_patches patches =
        owk_patches_of_images(pass->tensors[role], role == OWK_WEIGHT ? 1 : pass->window.groups);
    patches.is_conjugated = pass->conjugates[role] && role != pass->finds;
    return patches;
}

/* Its positions are a group's filters, and its taps are its elements in space. */
static owk_patches weight_patches(const owk_convolution_pass *pass) {
    owk_patches weight = patches_of(pass, OWK_WEIGHT);
    owk_patch_axis *filters = &weight.axes[0];
    *filters = owk_plain_axis(filters->size / pass->window.groups, filters->step);
    weight.group_step = filters->size * filters->step;
    for (int a = 1; a < OWK_PATCH_AXES; a++)
        owk_slide_along(&weight.axes[a], 1, weight.axes[a].size, 1, 0, 1);
    return weight;
}

/* The channels are the fastest where that gives long runs of memory. */
static void order_columns(owk_pass_step *step) {
    const int size = owk_size_of(step->image.dtype);
    step->image.has_channels_last = step->weight.has_channels_last =
        step->image.channels > 1 && step->image.channel_step == size &&
        (step->image.channels >= 8 || step->weight.channel_step == size);
}

static void swap_with_last(owk_patches *patches, int a) {
    const owk_patch_axis last = patches->axes[OWK_PATCH_AXES - 1];
    patches->axes[OWK_PATCH_AXES - 1] = patches->axes[a];
    patches->axes[a] = last;
}

/* The image is read once for each tap, so the last axis is the one that its memory runs along. */
static void order_space(owk_pass_step *step) {
    const owk_patch_axis *axes = step->image.axes, *last = &axes[OWK_PATCH_AXES - 1];
    for (int a = 1; a < OWK_PATCH_AXES - 1 && owk_patch_taps(&step->image) > 1; a++)
        if (axes[a].step != 0 && owk_abs(axes[a].step) < owk_abs(last->step)) {
            swap_with_last(&step->image, a);
            swap_with_last(&step->features, a);
            swap_with_last(&step->weight, a);
        }
}

static void describe_ordinary(const owk_convolution_pass *pass, owk_pass_step *step) {
    const owk_convolution_window *window = &pass->window;
    step->features = patches_of(pass, OWK_FEATURES);
    step->image = patches_of(pass, OWK_IMAGE);
    step->weight = weight_patches(pass);
    step->finds_weight = pass->finds == OWK_WEIGHT;
    for (int a = 1; a < OWK_PATCH_AXES; a++) {
        const int d = space_of(pass, a);
        if (d >= 0)
            owk_slide_along(&step->image.axes[a], step->features.axes[a].size,
                            step->weight.axes[a].size, window->stride[d], window->padding[d],
                            window->dilation[d]);
    }
}

/* A bias is a weight of one tap, for an image of ones. */
static void describe_bias(const owk_convolution_pass *pass, owk_pass_step *step) {
    const ow_tensor *bias = pass->tensors[OWK_BIAS];
    step->groups = 1;
    step->finds_weight = true;
    step->features = owk_patches_of_images(pass->tensors[OWK_FEATURES], 1);
    if (step->features.channels == 0)
        step->features.axes[0] = owk_plain_axis(0, 0);
    step->features.channels = owk_numel(bias);
    step->image = (owk_patches){.dtype = bias->dtype, .channels = 1};
    step->weight = (owk_patches){.data = owk_data(bias), .dtype = bias->dtype, .channels = 1};
    for (int a = 0; a < OWK_PATCH_AXES; a++) {
        step->image.axes[a] = owk_plain_axis(step->features.axes[a].size, 0);
        step->weight.axes[a] = owk_plain_axis(1, 0);
    }
    step->weight.axes[0] = owk_plain_axis(owk_numel(bias), owk_step_along(bias, 0));
}

/* Taps that lie so far apart reach the same phase. */
static int64_t tap_period(const owk_convolution_pass *pass, int d) {
    return pass->window.stride[d] / owk_gcd(pass->window.stride[d], pass->window.dilation[d]);
}

/* Those that any tap reaches. */
static int64_t count_phases(const owk_convolution_pass *pass, int d) {
    return owk_min(pass->tensors[OWK_WEIGHT]->geometry.shape[d + 2], tap_period(pass, d));
}

/* The features are now what is read, and the image what is written. */
static void swap_roles(const owk_convolution_pass *pass, owk_pass_step *step) {
    step->features = patches_of(pass, OWK_IMAGE);
    step->image = patches_of(pass, OWK_FEATURES);
    step->weight = weight_patches(pass);
    const owk_patch_axis filters = step->weight.axes[0];
    step->weight.axes[0] = owk_plain_axis(step->weight.channels, step->weight.channel_step);
    step->weight.channels = filters.size;
    step->weight.channel_step = filters.step;
}

/* A sum of no products, which gives the bias or zero to the phases that no tap reaches. */
static bool describe_fill(const owk_convolution_pass *pass, owk_pass_step *step) {
    bool is_needed = false;
    step->image.channels = step->weight.channels = 0;
    for (int a = 1; a < OWK_PATCH_AXES; a++) {
        const int d = space_of(pass, a);
        is_needed |= d >= 0 && count_phases(pass, d) < pass->window.stride[d];
        step->image.axes[a] = owk_plain_axis(step->features.axes[a].size, 0);
        step->weight.axes[a] = owk_plain_axis(1, 0);
    }
    return is_needed;
}

/* Narrows an axis to the phase that `tap` is the first to reach. False if that is empty. */
static bool take_phase(const owk_convolution_pass *pass, int a, int64_t tap, owk_pass_step *step) {
    const int d = space_of(pass, a);
    const int64_t stride = pass->window.stride[d], dilation = pass->window.dilation[d],
                  period = tap_period(pass, d);
    const int64_t reached = tap * dilation - pass->window.padding[d],
                  first = (reached % stride + stride) % stride;
    owk_patch_axis *written = &step->features.axes[a], *weight = &step->weight.axes[a];
    if (first >= written->size)
        return false;
    step->features.data += first * written->step;
    *written = owk_plain_axis(owk_ceil_div(written->size - first, stride),
                              owk_patch_step(written, stride));
    const int64_t taps = owk_ceil_div(weight->size - tap, period);
    owk_slide_along(weight, 1, taps, 1, -tap, period);
    owk_slide_along(&step->image.axes[a], written->size, taps, 1, (reached - first) / stride,
                    -(dilation / (stride / period)));
    return true;
}

static bool describe_phase(const owk_convolution_pass *pass, int64_t phase, owk_pass_step *step) {
    for (int a = OWK_PATCH_AXES - 1; space_of(pass, a) >= 0; a--) {
        const int64_t phases = count_phases(pass, space_of(pass, a));
        if (!take_phase(pass, a, phase % phases, step))
            return false;
        phase /= phases;
    }
    return true;
}

/* Each element of the image is in exactly one patch, as in a vision transformer's embedding. */
static bool is_tiled_by_patches(const owk_convolution_pass *pass) {
    const owk_convolution_window *window = &pass->window;
    bool is_tiled = window->groups == 1 && !pass->tensors[OWK_BIAS] &&
                    owk_numel(pass->tensors[OWK_FEATURES]) > 0;
    for (int d = 0; d <= space_of(pass, OWK_PATCH_AXES - 1) && is_tiled; d++) {
        const int64_t taps = pass->tensors[OWK_WEIGHT]->geometry.shape[d + 2];
        is_tiled = window->stride[d] == taps && window->dilation[d] == 1 &&
                   window->padding[d] == 0 &&
                   pass->tensors[OWK_IMAGE]->geometry.shape[d + 2] % taps == 0;
    }
    return is_tiled;
}

/* The patches are the result, so each of their columns is a filter. */
static void describe_tiles(owk_pass_step *step) {
    for (int a = 1; a < OWK_PATCH_AXES; a++) {
        owk_patch_axis *weight = &step->weight.axes[a];
        owk_slide_along(&step->features.axes[a], step->image.axes[a].size, weight->size,
                        weight->size, 0, 1);
        *weight = owk_plain_axis(weight->size, weight->step);
    }
}

int64_t owk_count_convolution_steps(const owk_convolution_pass *pass) {
    if (pass->finds != OWK_IMAGE || is_tiled_by_patches(pass))
        return 1;
    int64_t phases = 1;
    for (int d = 0; d <= space_of(pass, OWK_PATCH_AXES - 1); d++)
        phases *= count_phases(pass, d);
    return 1 + phases;
}

bool owk_describe_convolution_step(const owk_convolution_pass *pass, int64_t index,
                                   owk_pass_step *step) {
    const ow_tensor *bias = pass->tensors[OWK_BIAS];
    *step = (owk_pass_step){.groups = pass->window.groups};
    if (pass->finds == OWK_BIAS) {
        describe_bias(pass, step);
        return true;
    }
    if (bias) {
        step->bias = owk_data(bias);
        step->bias_step = owk_step_along(bias, 0);
    }
    if (pass->finds == OWK_IMAGE)
        swap_roles(pass, step);
    else
        describe_ordinary(pass, step);
    order_columns(step);
    if (pass->finds == OWK_IMAGE) {
        if (is_tiled_by_patches(pass))
            describe_tiles(step);
        else if (!(index == 0 ? describe_fill(pass, step) : describe_phase(pass, index - 1, step)))
            return false;
    }
    order_space(step);
    return true;
}
