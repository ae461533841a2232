/* Sampling images at the points of a grid. The arithmetic of a coordinate is the same on every
 * backend, and has no branch on the data, so that loops of it vectorise. */
#pragma once

#include "kernels/lib/math/values.h"
#include "kernels/ops/grid/modes.h"

OWK_BEGIN_C

/* All three tensors have `dtype`, and aligned elements. Only the input may have any strides. */
typedef struct owk_grid_sampling {
    const char *input, *grid;
    char *output;
    ow_dtype dtype;
    int64_t batch, channels, points; /* of each image */
    int32_t height, width;
    int64_t image_stride, channel_stride, row_stride, column_stride; /* in elements */
    owk_grid_interpolation interpolation;
    owk_grid_padding padding;
    bool aligns_corners;
} owk_grid_sampling;

/* The dtype in which the backend samples one of this compute type: itself, or the compute type. */
#define owk_grid_dtype OWK_INSTANCE(owk_grid_dtype)
ow_dtype owk_grid_dtype(ow_dtype dtype);

#define owk_sample_grid OWK_INSTANCE(owk_sample_grid)
ow_status owk_sample_grid(owk_call *call, const owk_grid_sampling *sampling);

OWK_END_C

enum { OWK_GRID_OUTSIDE = -1, OWK_MOST_GRID_TAPS = 4 };

/* One dimension of the image, in pixels. From -1 to 1, the grid covers [low, low + span]. */
typedef struct owk_grid_axis {
    owk_value low, span, last;
    int32_t size;
} owk_grid_axis;

OWK_INLINE owk_grid_axis owk_grid_axis_of(int32_t size, bool aligns_corners) {
    const owk_grid_axis axis = {aligns_corners ? 0 : (owk_value)-0.5F,
                                (owk_value)(size - aligns_corners), (owk_value)(size - 1), size};
    return axis;
}

OWK_INLINE owk_value owk_grid_unnormalize(owk_grid_axis axis, owk_value x) {
    return OWK_REAL(fma)(x + 1, axis.span / 2, axis.low);
}

/* A NaN gives 0. */
OWK_INLINE owk_value owk_grid_clip(owk_grid_axis axis, owk_value x) {
    const owk_value above = x > 0 ? x : 0;
    return above < axis.last ? above : axis.last;
}

/* The result is still to be clipped. That also mends the NaN from a span of 0. */
OWK_INLINE owk_value owk_grid_reflect(owk_grid_axis axis, owk_value x) {
    const owk_value period = 2 * axis.span, distance = OWK_REAL(fabs)(x - axis.low);
    const owk_value rest = OWK_REAL(fma)(-OWK_REAL(trunc)(distance / period), period, distance);
    return (rest < period - rest ? rest : period - rest) + axis.low;
}

/* Of a whole number. */
OWK_INLINE int32_t owk_grid_index(owk_grid_axis axis, owk_value position) {
    const bool is_near = (position >= 0) & (position < (owk_value)0x1p31F);
    const int32_t index = (int32_t)(is_near ? position : (owk_value)OWK_GRID_OUTSIDE);
    return index < axis.size ? index : OWK_GRID_OUTSIDE;
}

/* Keys's cubic kernel with a = -3/4, for the pixel `tap` - 1 places from the one below. */
OWK_INLINE owk_value owk_grid_cubic_weight(owk_value fraction, const int tap) {
    const owk_value a = -0.75F;
    const owk_value x = tap < 2 ? fraction + (owk_value)(1 - tap) : (owk_value)(tap - 1) - fraction;
    return tap == 1 || tap == 2 ? ((a + 2) * x - (a + 3)) * x * x + 1
                                : ((a * x - 5 * a) * x + 8 * a) * x - 4 * a;
}
