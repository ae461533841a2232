/* The request that every convolution comes down to.
 *
 * An ordinary convolution joins three tensors: features = image * weight. A pass finds one of them
 * from the other two. A transposed convolution and the gradients are those same passes, with other
 * tensors in the three roles. */
#pragma once

#include "kernels/lib/convolution/patches.h"

OWK_BEGIN_C

enum { OWK_SPACE_AXES = OWK_PATCH_AXES - 1 };

typedef enum owk_convolution_role {
    OWK_FEATURES, /* [batch, filters, positions...] */
    OWK_IMAGE,    /* [batch, channels, space...] */
    OWK_WEIGHT,   /* [filters, channels / groups, taps...] */
    OWK_BIAS,     /* added to the features or the image; or found, as the sums of the features */
    OWK_CONVOLUTION_ROLES,
} owk_convolution_role;

/* The lists have a value for each dimension of space that the tensors have. */
typedef struct owk_convolution_window {
    int64_t stride[OWK_SPACE_AXES], padding[OWK_SPACE_AXES], dilation[OWK_SPACE_AXES];
    int64_t groups;
} owk_convolution_window;

typedef struct owk_convolution_pass {
    owk_convolution_role finds;                      /* which is not empty */
    const ow_tensor *tensors[OWK_CONVOLUTION_ROLES]; /* NULL for one that has no part */
    owk_convolution_window window;
    bool conjugates[OWK_CONVOLUTION_ROLES];
} owk_convolution_pass;

OWK_END_C
