#include "kernels/lib/convolution/patches.h"

owk_patches owk_patches_of_images(const ow_tensor *images, int64_t groups) {
    const owk_geometry *geometry = &images->geometry;
    owk_patches patches = {.data = owk_data(images), .dtype = images->dtype};
    patches.channels = geometry->shape[1] / groups;
    patches.channel_step = owk_step_along(images, 1);
    patches.group_step = patches.channels * patches.channel_step;
    for (int a = 0; a < OWK_PATCH_AXES; a++) {
        const int dim = a == 0 ? 0 : geometry->ndim - OWK_PATCH_AXES + a;
        patches.axes[a] = a > 0 && dim < 2
                              ? owk_plain_axis(1, 0)
                              : owk_plain_axis(geometry->shape[dim], owk_step_along(images, dim));
    }
    return patches;
}

void owk_slide_along(owk_patch_axis *axis, int64_t positions, int64_t taps, int64_t stride,
                     int64_t padding, int64_t dilation) {
    axis->positions = positions;
    axis->stride = stride;
    axis->taps = taps;
    axis->dilation = dilation;
    axis->start = -padding;
}

ow_status owk_check_window_list(const char *name, ow_ints list, int count, int64_t least,
                                int64_t *values) {
    if (list.size != 1 && list.size != (size_t)count)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "%s is %s, but must have one value, or one for each of %d dimensions", name,
                        owk_ints_text(list).text, count);
    for (int i = 0; i < count; i++) {
        values[i] = list.data[list.size == 1 ? 0 : i];
        if (values[i] < least)
            return owk_fail(OW_ERROR_ARGUMENT, "%s is %s, but must be at least %" PRId64, name,
                            owk_ints_text(list).text, least);
        if (values[i] > OWK_MAX_ELEMENTS)
            return owk_fail(OW_ERROR_OVERFLOW, "%s %s is too large", name,
                            owk_ints_text(list).text);
    }
    return OW_OK;
}

ow_status owk_count_window_positions(int dim, int64_t size, int64_t taps, int64_t stride,
                                     int64_t padding, int64_t dilation, int64_t *positions) {
    const int64_t padded = size + 2 * padding;
    if (padded == 0 || taps - 1 > (padded - 1) / dilation)
        return owk_fail(OW_ERROR_SHAPE,
                        "a kernel of size %" PRId64 " and dilation %" PRId64
                        " does not fit in size %" PRId64 " with padding %" PRId64
                        ", along dimension %d of space",
                        taps, dilation, size, padding, dim);
    *positions = (padded - 1 - (taps - 1) * dilation) / stride + 1;
    return OW_OK;
}
