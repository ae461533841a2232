/* Any upsampling, forward or backward. The references and the samples of all the kernels use it. */
#pragma once

#include "upsample_reference.h"

typedef enum resizing_mode { TO_NEAREST, TO_NEAREST_EXACT, LINEARLY } resizing_mode;

typedef struct resizing {
    int rank;
    resizing_mode mode;
    array *source;
    ow_ints output_size;
    const double *scales[3];
    bool align_corners;
    const ow_ints *input_size; /* of a backward */
} resizing;
