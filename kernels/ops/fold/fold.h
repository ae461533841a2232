/* The two sides of im2col and col2im. */
#pragma once

#include "fold_kernels.h"
#include "kernels/lib/convolution/patches.h"
#include "kernels/lib/copy/transpose.h"

OWK_BEGIN_C

enum { OWK_FOLD_HEIGHT = OWK_PATCH_AXES - 2, OWK_FOLD_WIDTH };

typedef struct owk_fold {
    owk_patches patches; /* of one image; its groups are the batch */
    int64_t images;
    owk_plane matrix; /* those patches as they are stored, with a row for each position */
    int64_t matrix_step;
} owk_fold;

/* For arguments that the shape rule has passed. */
owk_fold owk_describe_im2col(const owk_call *call, const owk_im2col_args *args);
owk_fold owk_describe_col2im(const owk_call *call, const owk_col2im_args *args);

OWK_END_C
