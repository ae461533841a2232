/* Each kernel of the family, with the function of kernels.c that runs its plan. */
#pragma once

#include "kernels/ops/pool/pool.h"
#include "pool_kernels.h"

#define OWK_FOR_EACH_POOL(X)                                                                       \
    X(avg_pool1d, average)                                                                         \
    X(avg_pool2d, average)                                                                         \
    X(avg_pool3d, average)                                                                         \
    X(avg_pool2d_backward, owk_separable_sum)                                                      \
    X(avg_pool3d_backward, owk_separable_sum)                                                      \
    X(adaptive_avg_pool1d, owk_separable_sum)                                                      \
    X(adaptive_avg_pool2d, owk_separable_sum)                                                      \
    X(adaptive_avg_pool3d, owk_separable_sum)                                                      \
    X(adaptive_avg_pool2d_backward, owk_separable_sum)                                             \
    X(adaptive_avg_pool3d_backward, owk_separable_sum)                                             \
    X(max_pool2d, find_maxima)                                                                     \
    X(max_pool3d, find_maxima)                                                                     \
    X(max_pool2d_backward, route_gradients)                                                        \
    X(max_pool3d_backward, route_gradients)                                                        \
    X(adaptive_max_pool2d, find_maxima)                                                            \
    X(adaptive_max_pool3d, find_maxima)                                                            \
    X(adaptive_max_pool2d_backward, route_gradients)                                               \
    X(adaptive_max_pool3d_backward, route_gradients)

OWK_FOR_EACH_POOL(OWK_DECLARE_PLANNER)
