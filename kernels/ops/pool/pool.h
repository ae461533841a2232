/* The pools, and what each backend provides for them. */
#pragma once

#include "kernels/lib/separable/separable.h"

OWK_BEGIN_C

/* In a float that the backend takes, with no empty window and no plane of 2^31 pixels. */
#define owk_max_pool_images OWK_PER_TARGET(owk_max_pool_images)
owk_images_kernel owk_max_pool_images;

/* Adds each gradient to the input that its index names. It is a float that the backend takes. */
#define owk_route_pool_gradients OWK_PER_TARGET(owk_route_pool_gradients)
owk_images_kernel owk_route_pool_gradients;

/* The loops of plain.h: the maxima of any dtype if there are indices, and else integer averages. */
owk_images_kernel owk_pool_plainly_on_cpu;
#define owk_pool_plainly OWK_PER_TARGET(owk_pool_plainly)
owk_images_kernel owk_pool_plainly;

/* The index of an empty window, which has no gradient. */
enum { OWK_NO_POOL_INDEX = -1 };

OWK_INLINE bool owk_is_pool_index(int64_t index, int64_t pixels) {
    return index >= OWK_NO_POOL_INDEX && index < pixels;
}

ow_status owk_fail_pool_index(int64_t index, int64_t pixels);

OWK_END_C
