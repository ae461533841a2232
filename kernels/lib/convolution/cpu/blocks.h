/* Reading and writing blocks of a matrix of patches. */
#pragma once

#include "kernels/lib/convolution/patches.h"
#include "kernels/lib/copy/cpu/planes.h"

/* Patches, with what is worth finding once. A run is as many rows, or columns, as are evenly spaced
 * in memory, and begins at a multiple of its length. */
typedef struct owk_patch_matrix {
    owk_patches patches; /* with axes merged where they can be */
    int along;           /* the axis of a run of rows */
    int64_t row_run, row_step, column_run, column_step, taps;
    bool is_padded;
    bool runs_through_padding; /* a run of columns is the last axis's taps, some of them padding */
} owk_patch_matrix;

typedef struct owk_patch_block {
    int64_t group, row, rows, column, columns;
} owk_patch_block;

/* The patches have at least one row. */
#define owk_patch_matrix_of OWK_PER_TARGET(owk_patch_matrix_of)
owk_patch_matrix owk_patch_matrix_of(const owk_patches *patches);

/* Whether the block can be used where it lies, as `plane`. */
#define owk_find_patch_block OWK_PER_TARGET(owk_find_patch_block)
bool owk_find_patch_block(const owk_patch_matrix *matrix, owk_patch_block block, owk_plane *plane);

/* These two cast, if the plane is adjacent along one of its dimensions. The first leaves the plane
 * as it was where there is padding. The second is for a matrix that has none. */
#define owk_gather_patch_block OWK_PER_TARGET(owk_gather_patch_block)
#define owk_scatter_patch_block OWK_PER_TARGET(owk_scatter_patch_block)
void owk_gather_patch_block(const owk_patch_matrix *from, owk_patch_block block, owk_plane to,
                            ow_dtype dtype);
void owk_scatter_patch_block(const owk_patch_matrix *to, owk_patch_block block, owk_plane from,
                             ow_dtype dtype);

/* Each group's whole matrix, with zeros for padding, into planes that are `step` bytes apart. It
 * alone uses more threads than the caller's. */
#define owk_gather_all_patches OWK_PER_TARGET(owk_gather_all_patches)
void owk_gather_all_patches(const owk_patches *from, int64_t groups, owk_plane to, int64_t step,
                            int workers);

/* The block in its own dtype: where it lies if that will do, and else in `workspace`. */
#define owk_read_patch_block OWK_PER_TARGET(owk_read_patch_block)
owk_plane owk_read_patch_block(const owk_patch_matrix *matrix, owk_patch_block block,
                               char *workspace);

/* The workspace for that, a multiple of 64. */
OWK_INLINE int64_t owk_patch_block_bytes(int64_t rows, int64_t columns, int size) {
    return owk_round_up(rows * columns * size, 64) + 128 * owk_max(rows, columns);
}
