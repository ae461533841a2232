/* For a block of points, short loops that vectorise find the rows, the columns and their weights.
 * Each point then reads its pixels in a few channels at once. Those are plain loads, since many
 * processors' gathers are slower. */
#include "kernels/lib/simd/floats.h"
#include "kernels/ops/grid/grid.h"
#include "runtime/threads/shares.h"

enum { BLOCK = 64, CHANNELS_AT_ONCE = 4, GRAIN_ELEMENTS = 16 << 10 };

#define NO_PIXEL INT64_MIN

/* Along one dimension. */
typedef struct taps {
    int32_t indices[OWK_MOST_GRID_TAPS][BLOCK];
    owk_value weights[OWK_MOST_GRID_TAPS][BLOCK];
} taps;

/* One pixel for each point: how far it is into its channel, or NO_PIXEL outside the image. */
typedef struct pixels {
    int64_t offsets[BLOCK];
    owk_value weights[BLOCK];
} pixels;

typedef struct sampler {
    const owk_grid_sampling *how;
    int64_t blocks; /* of each image */
    int taps;       /* along each dimension */
} sampler;

__attribute__((noinline)) static void pad(owk_grid_axis axis, owk_grid_padding padding,
                                          owk_value *x) {
    if (padding == OWK_GRID_REFLECTION)
        for (int i = 0; i < BLOCK; i++)
            x[i] = owk_grid_reflect(axis, x[i]);
    if (padding != OWK_GRID_ZEROS)
        for (int i = 0; i < BLOCK; i++)
            x[i] = owk_grid_clip(axis, x[i]);
}

/* From every other one of `coordinates`. A cubic's padding applies to each tap, not the point. */
__attribute__((noinline)) static void
find_taps(const sampler *job, int32_t size, const owk_value *coordinates, taps *restrict found) {
    const owk_grid_axis axis = owk_grid_axis_of(size, job->how->aligns_corners);
    const bool is_cubic = job->taps == 4;
    owk_value x[BLOCK], first[BLOCK];
    for (int64_t i = 0; i < BLOCK; i++)
        x[i] = owk_grid_unnormalize(axis, coordinates[2 * i]);
    if (!is_cubic)
        pad(axis, job->how->padding, x);
    if (job->taps == 1) {
        for (int i = 0; i < BLOCK; i++) {
            first[i] = OWK_REAL(rint)(x[i]);
            found->weights[0][i] = 1;
        }
    } else {
        for (int i = 0; i < BLOCK; i++) {
            first[i] = OWK_REAL(floor)(x[i]);
            found->weights[1][i] = x[i] - first[i];
            found->weights[0][i] = 1 - found->weights[1][i];
        }
    }
    if (is_cubic)
        for (int i = 0; i < BLOCK; i++)
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                found->weights[k][i] = owk_grid_cubic_weight(x[i] - first[i], k);
    for (int k = 0; k < job->taps; k++) {
        for (int i = 0; i < BLOCK; i++)
            x[i] = first[i] + (owk_value)(k - is_cubic);
        if (is_cubic)
            pad(axis, job->how->padding, x);
        for (int i = 0; i < BLOCK; i++)
            found->indices[k][i] = owk_grid_index(axis, x[i]);
    }
}

static void find_pixels(const owk_grid_sampling *how, const taps *rows, int y, const taps *columns,
                        int x, pixels *restrict found) {
    const int64_t row_stride = how->row_stride, column_stride = how->column_stride;
    for (int i = 0; i < BLOCK; i++) {
        const int64_t row = rows->indices[y][i], column = columns->indices[x][i];
        found->offsets[i] =
            (row | column) < 0 ? NO_PIXEL : row * row_stride + column * column_stride;
        found->weights[i] = rows->weights[y][i] * columns->weights[x][i];
    }
}

OWK_INLINE owk_value multiply_add(owk_value a, owk_value b, owk_value c) {
    return VEC_HAS_FMA ? OWK_REAL(fma)(a, b, c) : a * b + c;
}

/* Outside the image a pixel is 0, which still passes on a weight that is NaN. */
OWK_INLINE void sample_channels_as(owk_value *const *to, const owk_value *const *from,
                                   const pixels *each, int64_t points, const int pixel_count) {
    const owk_value *planes[CHANNELS_AT_ONCE];
    memcpy(planes, from, sizeof planes);
    for (int64_t i = 0; i < points; i++) {
        owk_value sums[CHANNELS_AT_ONCE] = {0};
#pragma GCC unroll 4
        for (int k = 0; k < pixel_count; k++) {
            const int64_t offset = each[k].offsets[i];
            const owk_value weight = each[k].weights[i];
            if (__builtin_expect(offset != NO_PIXEL, true))
                for (int c = 0; c < CHANNELS_AT_ONCE; c++)
                    sums[c] = pixel_count == 1 ? planes[c][offset]
                                               : multiply_add(weight, planes[c][offset], sums[c]);
            else if (owk_is_nan(weight))
                for (int c = 0; c < CHANNELS_AT_ONCE; c++)
                    sums[c] = weight;
        }
        for (int c = 0; c < CHANNELS_AT_ONCE; c++)
            to[c][i] = sums[c];
    }
}

/* Where the channels run out, the last one is done again. */
static void sample_channels(const sampler *job, const pixels *each, int64_t image, int64_t channel,
                            int64_t first, int64_t points) {
    const owk_grid_sampling *how = job->how;
    const owk_value *from[CHANNELS_AT_ONCE];
    owk_value *to[CHANNELS_AT_ONCE];
    for (int i = 0; i < CHANNELS_AT_ONCE; i++) {
        const int64_t c = owk_min(channel + i, how->channels - 1);
        from[i] =
            (const owk_value *)how->input + image * how->image_stride + c * how->channel_stride;
        to[i] = (owk_value *)how->output + (image * how->channels + c) * how->points + first;
    }
    if (job->taps == 1)
        sample_channels_as(to, from, each, points, 1);
    else if (job->taps == 2)
        sample_channels_as(to, from, each, points, 4);
    else
        sample_channels_as(to, from, each, points, 16);
}

static void sample_block(const sampler *job, int64_t image, int64_t first) {
    const owk_grid_sampling *how = job->how;
    const int64_t points = owk_min(BLOCK, how->points - first);
    _Alignas(64) owk_value coordinates[2 * BLOCK + 1];
    _Alignas(64) taps rows, columns;
    _Alignas(64) pixels each[OWK_MOST_GRID_TAPS * OWK_MOST_GRID_TAPS];
    memset(coordinates + 2 * points, 0, (size_t)(2 * (BLOCK - points) + 1) * OWK_WIDTH);
    memcpy(coordinates, how->grid + (image * how->points + first) * 2 * OWK_WIDTH,
           (size_t)points * 2 * OWK_WIDTH);
    find_taps(job, how->width, coordinates, &columns);
    find_taps(job, how->height, coordinates + 1, &rows);
    for (int y = 0; y < job->taps; y++)
        for (int x = 0; x < job->taps; x++)
            find_pixels(how, &rows, y, &columns, x, &each[y * job->taps + x]);
    for (int64_t c = 0; c < how->channels; c += CHANNELS_AT_ONCE)
        sample_channels(job, each, image, c, first, points);
}

static void sample_blocks(void *context, int64_t begin, int64_t end, int worker) {
    const sampler *job = context;
    (void)worker;
    for (int64_t block = begin; block < end; block++)
        sample_block(job, block / job->blocks, block % job->blocks * BLOCK);
}

ow_dtype owk_grid_dtype(ow_dtype dtype) { return (void)dtype, OWK_COMPUTE; }

ow_status owk_sample_grid(owk_call *call, const owk_grid_sampling *sampling) {
    static const int taps_for[] = {
        [OWK_GRID_NEAREST] = 1, [OWK_GRID_BILINEAR] = 2, [OWK_GRID_BICUBIC] = 4};
    sampler job = {sampling, owk_ceil_div(sampling->points, BLOCK),
                   taps_for[sampling->interpolation]};
    const int64_t blocks = sampling->batch * job.blocks, elements = BLOCK * sampling->channels;
    const int64_t samples = sampling->batch * sampling->points * sampling->channels;
    (void)call;
    owk_parallel_in_shares(owk_workers_for(samples * 8 * job.taps), blocks,
                           owk_ceil_div(GRAIN_ELEMENTS, elements * job.taps), sample_blocks, &job);
    return OW_OK;
}
