/* One output at a time, on either backend, for what floats in vectors cannot do exactly. */
#pragma once

#include "kernels/ops/pool/pool.h"

typedef struct owk_pool_box {
    owk_axis_window deep, down, across;
    int64_t height, width;
    const char *origin; /* pixel 0, in the output's plane and channel */
    int64_t pixel_bytes;
} owk_pool_box;

OWK_INLINE int64_t owk_pool_box_pixel(const owk_pool_box *box, int64_t z, int64_t y, int64_t x) {
    const int64_t row =
        (box->deep.start + z * box->deep.step) * box->height + box->down.start + y * box->down.step;
    return row * box->width + box->across.start + x * box->across.step;
}

/* The sum is exact. The quotient truncates, and wraps if a divisor of the caller's leaves it too
 * large. */
OWK_INLINE void owk_average_integers(ow_dtype dtype, int64_t given_divisor, const owk_pool_box *box,
                                     char *to) {
    const int size = owk_size_of(dtype);
    const owk_kind kind = owk_kind_of(dtype);
    __int128 sum = 0;
    for (int64_t z = 0; z < box->deep.count; z++)
        for (int64_t y = 0; y < box->down.count; y++)
            for (int64_t x = 0; x < box->across.count; x++) {
                const char *from =
                    box->origin + owk_pool_box_pixel(box, z, y, x) * box->pixel_bytes;
                const int64_t term = owk_integer_of_bits(owk_load_bits(from, size), size, kind);
                sum += kind == OWK_KIND_SIGNED ? (__int128)term : (__int128)(uint64_t)term;
            }
    const __int128 divisor =
        (__int128)(box->deep.divisor * box->down.divisor) * box->across.divisor * given_divisor;
    const bool is_short = sum == (int64_t)sum && divisor == (int64_t)divisor && divisor > 0;
    owk_store_bits(
        to, size,
        (uint64_t)(is_short ? (int64_t)sum / (int64_t)divisor : sum / (divisor ? divisor : 1)));
}

/* An integer that orders as the element does, with every NaN at INT64_MAX. */
OWK_INLINE int64_t owk_pool_key(const char *from, ow_dtype dtype) {
    if (owk_kind_of(dtype) != OWK_KIND_FLOAT)
        return owk_load_integer(from, dtype) ^ (dtype == OW_UINT64 ? INT64_MIN : 0);
    const double x = owk_load_double(from, dtype);
    const int64_t bits = (int64_t)owk_double_bits(x);
    return isnan(x) ? INT64_MAX : bits < 0 ? -(bits & INT64_MAX) : bits;
}

OWK_INLINE int64_t owk_find_pool_maximum(ow_dtype dtype, const owk_pool_box *box, char *to) {
    const bool is_float = owk_kind_of(dtype) == OWK_KIND_FLOAT;
    const int size = owk_size_of(dtype);
    int64_t index = OWK_NO_POOL_INDEX, greatest = 0;
    for (int64_t z = 0; z < box->deep.count; z++)
        for (int64_t y = 0; y < box->down.count; y++)
            for (int64_t x = 0; x < box->across.count; x++) {
                const int64_t pixel = owk_pool_box_pixel(box, z, y, x);
                const int64_t key = owk_pool_key(box->origin + pixel * box->pixel_bytes, dtype);
                const bool wins = (index < 0) | (key > greatest) | (is_float & (key == INT64_MAX));
                greatest = wins ? key : greatest;
                index = wins ? pixel : index;
            }
    if (index >= 0)
        owk_store_bits(to, size, owk_load_bits(box->origin + index * box->pixel_bytes, size));
    else if (is_float)
        owk_store_double(to, dtype, -(double)INFINITY);
    else
        owk_store_bits(to, size, (uint64_t)owk_least_integer(dtype));
    return index;
}

/* Of channel 0, for the output at those three coordinates of a plane. */
OWK_INLINE owk_pool_box owk_pool_box_at(const owk_images *images, int64_t plane,
                                        const int64_t *target) {
    const owk_axis *axes = images->axes;
    const int64_t pixel_bytes = images->channels * owk_size_of(images->dtype);
    const owk_pool_box box = {
        owk_axis_pool_window(&axes[OWK_DEPTH], target[OWK_DEPTH]),
        owk_axis_pool_window(&axes[OWK_HEIGHT], target[OWK_HEIGHT]),
        owk_axis_pool_window(&axes[OWK_ACROSS], target[OWK_ACROSS]),
        axes[OWK_HEIGHT].inputs,
        axes[OWK_ACROSS].inputs,
        images->from + plane * images->from_pixels * pixel_bytes,
        pixel_bytes,
    };
    return box;
}

/* Element `at` of the result. */
OWK_INLINE void owk_pool_one(const owk_images *images, ow_dtype dtype, owk_pool_box box,
                             int64_t channel, int64_t at) {
    const int64_t size = owk_size_of(dtype);
    box.origin += channel * size;
    if (images->indices)
        images->indices[at] = owk_find_pool_maximum(dtype, &box, images->to + at * size);
    else
        owk_average_integers(dtype, images->divisor, &box, images->to + at * size);
}
