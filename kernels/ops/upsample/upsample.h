/* What each backend provides for the upsamplings, beside the weighted sums. */
#pragma once

#include "kernels/lib/separable/separable.h"

OWK_BEGIN_C

/* Copies to each pixel the first of its window, in any dtype. */
#define owk_copy_nearest_pixels OWK_PER_TARGET(owk_copy_nearest_pixels)
owk_images_kernel owk_copy_nearest_pixels;

/* An axis that is not nearest keeps its size or doubles it. */
OWK_INLINE int64_t owk_nearest_pixel(const owk_axis *axis, int64_t output) {
    if (axis->rule == OWK_AXIS_NEAREST)
        return owk_axis_source(axis, output);
    return axis->outputs == axis->inputs ? output : output / 2;
}

OWK_END_C
