/* Moving a two-dimensional block between layouts, on the CPU. */
#pragma once

#include "runtime/kernel.h"

/* A block's first element, and the bytes from each to the next along either dimension. */
typedef struct owk_plane {
    char *data;
    int64_t row_stride, column_stride;
} owk_plane;

/* Copies rows x columns elements of `size` bytes on this thread, through vector transposes where
 * the two are adjacent along different dimensions. It is quickest on blocks that fit the cache. */
#define owk_copy_plane OWK_PER_TARGET(owk_copy_plane)
void owk_copy_plane(owk_plane to, owk_plane from, int64_t rows, int64_t columns, int size);
