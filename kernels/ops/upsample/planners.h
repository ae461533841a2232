/* Each kernel of the family, with the function of kernels.c that runs its plan. */
#pragma once

#include "kernels/ops/upsample/upsample.h"
#include "upsample_kernels.h"

#define OWK_FOR_EACH_UPSAMPLING(X)                                                                 \
    X(upsample_nearest2d_vec, copy_nearest)                                                        \
    X(upsample_bilinear2d_vec, owk_separable_sum)                                                  \
    X(upsample_nearest1d, copy_nearest)                                                            \
    X(upsample_nearest1d_backward, owk_separable_sum)                                              \
    X(upsample_nearest2d, copy_nearest)                                                            \
    X(upsample_nearest2d_backward, owk_separable_sum)                                              \
    X(upsample_nearest3d, copy_nearest)                                                            \
    X(upsample_nearest3d_backward, owk_separable_sum)                                              \
    X(upsample_nearest_exact1d, copy_nearest)                                                      \
    X(upsample_nearest_exact1d_backward, owk_separable_sum)                                        \
    X(upsample_nearest_exact2d, copy_nearest)                                                      \
    X(upsample_nearest_exact2d_backward, owk_separable_sum)                                        \
    X(upsample_nearest_exact3d, copy_nearest)                                                      \
    X(upsample_nearest_exact3d_backward, owk_separable_sum)                                        \
    X(upsample_linear1d, owk_separable_sum)                                                        \
    X(upsample_linear1d_backward, owk_separable_sum)                                               \
    X(upsample_bilinear2d, owk_separable_sum)                                                      \
    X(upsample_bilinear2d_backward, owk_separable_sum)                                             \
    X(upsample_trilinear3d, owk_separable_sum)                                                     \
    X(upsample_trilinear3d_backward, owk_separable_sum)

OWK_FOR_EACH_UPSAMPLING(OWK_DECLARE_PLANNER)
