/* PyTorch's guess at the memory format of a batch of images, from its strides. */
#pragma once

#include "runtime/dispatch/kernel.h"

/* Its channels are its fastest dimension, then its space from the last, and then its batch. One
 * that is the same either way, with a single element in each image, is not. */
static inline bool owk_suggests_channels_last(const owk_geometry *images) {
    const int64_t channel_stride = images->strides[1];
    if (channel_stride <= 0 || owk_element_count(images) == 0)
        return false;
    int64_t reach = channel_stride * images->shape[1];
    for (int d = images->ndim - 1; d >= 2; d--) {
        if (images->strides[d] < reach)
            return false;
        reach = images->strides[d] * images->shape[d];
    }
    return images->strides[0] >= reach && reach != channel_stride;
}
