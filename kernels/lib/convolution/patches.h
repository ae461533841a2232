/* A tensor seen as a matrix of sliding patches, which is never stored whole. It has a row for each
 * position of a window, and a column for each channel and tap of the window. An entry that falls
 * outside the tensor is padding, and is zero.
 *
 * With one tap, that is the tensor's own elements. A weight is such a matrix too: its positions are
 * its filters. So every convolution is a product of two of these, into a third. */
#pragma once

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

enum { OWK_PATCH_AXES = 4 }; /* the batch, and three of space; the last is the fastest */

/* A tap at a position is element start + position * stride + tap * dilation. */
typedef struct owk_patch_axis {
    int64_t size, step; /* of the tensor; the step is in bytes */
    int64_t positions, stride;
    int64_t taps, dilation; /* the dilation may be negative */
    int64_t start;
} owk_patch_axis;

/* One such matrix for each group of channels. */
typedef struct owk_patches {
    char *data;
    ow_dtype dtype;
    owk_patch_axis axes[OWK_PATCH_AXES];
    int64_t channels, channel_step, group_step;
    bool has_channels_last; /* columns run through the channels of a tap, not the other way */
    bool is_conjugated;
} owk_patches;

/* The axis that visits each element once. */
OWK_INLINE owk_patch_axis owk_plain_axis(int64_t size, int64_t step) {
    const owk_patch_axis axis = {size, step, size, 1, 1, 1, 0};
    return axis;
}

OWK_INLINE int64_t owk_patch_rows(const owk_patches *patches) {
    int64_t rows = 1;
    for (int a = 0; a < OWK_PATCH_AXES; a++)
        rows *= patches->axes[a].positions;
    return rows;
}

OWK_INLINE int64_t owk_patch_taps(const owk_patches *patches) {
    int64_t taps = 1;
    for (int a = 0; a < OWK_PATCH_AXES; a++)
        taps *= patches->axes[a].taps;
    return taps;
}

OWK_INLINE int64_t owk_patch_columns(const owk_patches *patches) {
    return patches->channels * owk_patch_taps(patches);
}

/* The bytes that `elements` span. A move that would leave the tensor leads to nothing that is read,
 * so it is cut short, and cannot overflow. */
OWK_INLINE int64_t owk_patch_step(const owk_patch_axis *axis, int64_t elements) {
    return owk_max(owk_min(elements, axis->size), -axis->size) * axis->step;
}

typedef struct owk_unpadded {
    int64_t begin, end;
} owk_unpadded;

/* Which of the `count` elements first, first + step and so on lie in [0, size). */
OWK_INLINE owk_unpadded owk_unpadded_of(int64_t first, int64_t step, int64_t count, int64_t size) {
    if (step < 0) {
        first = size - 1 - first;
        step = -step;
    }
    owk_unpadded inside = {0, count};
    if (first + (count - 1) * step >= size)
        inside.end = first >= size ? 0 : owk_ceil_div(size - first, step);
    if (first < 0)
        inside.begin = owk_min(owk_ceil_div(-first, step), inside.end);
    return inside;
}

/* The positions at which a tap is not padding, and the taps that are not at a position. */
OWK_INLINE owk_unpadded owk_positions_of_tap(const owk_patch_axis *axis, int64_t tap) {
    return owk_unpadded_of(axis->start + tap * axis->dilation, axis->stride, axis->positions,
                           axis->size);
}

OWK_INLINE owk_unpadded owk_taps_at_position(const owk_patch_axis *axis, int64_t position) {
    return owk_unpadded_of(axis->start + position * axis->stride, axis->dilation, axis->taps,
                           axis->size);
}

/* The first and the last element that any tap reaches, padding too. */
OWK_INLINE int64_t owk_first_reached(const owk_patch_axis *axis) {
    return axis->start + owk_min((axis->taps - 1) * axis->dilation, 0);
}

OWK_INLINE int64_t owk_last_reached(const owk_patch_axis *axis) {
    return axis->start + (axis->positions - 1) * axis->stride +
           owk_max((axis->taps - 1) * axis->dilation, 0);
}

/* The bytes between neighbours along a dimension; 0 if there are none. */
static inline int64_t owk_step_along(const ow_tensor *tensor, int dim) {
    const owk_geometry *geometry = &tensor->geometry;
    return geometry->shape[dim] > 1 ? geometry->strides[dim] * owk_size_of(tensor->dtype) : 0;
}

/* The elements of a batch of images, [batch, channels, space...], with one tap. */
owk_patches owk_patches_of_images(const ow_tensor *images, int64_t groups);

/* Gives a plain axis a sliding window. */
void owk_slide_along(owk_patch_axis *axis, int64_t positions, int64_t taps, int64_t stride,
                     int64_t padding, int64_t dilation);

/* For shape rules. The list holds `count` values, or one for all, from `least` up. */
ow_status owk_check_window_list(const char *name, ow_ints list, int count, int64_t least,
                                int64_t *values);

/* How many positions a window has along dimension `dim` of space, which is at least one. */
ow_status owk_count_window_positions(int dim, int64_t size, int64_t taps, int64_t stride,
                                     int64_t padding, int64_t dilation, int64_t *positions);

OWK_END_C
