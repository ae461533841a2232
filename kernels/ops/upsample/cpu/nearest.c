/* Copies pixels through a table of one strip's source columns. A row that has the same source as
 * the one before it is a copy of that one. */
#include "kernels/lib/simd/bytes.h"
#include "kernels/ops/upsample/upsample.h"
#include "runtime/threads/shares.h"

enum { STRIP_COLUMNS = 2048, GRAIN_BYTES = 64 << 10 };

typedef struct strip {
    int64_t first, columns;
    bool doubles; /* each source gives two neighbours */
    int64_t sources[STRIP_COLUMNS];
} strip;

/* An item is one row of one strip. Strips change least often. */
typedef struct copying {
    const owk_images *images;
    strip *strips; /* one for each worker */
    int64_t rows, pixel_bytes;
} copying;

static void enter_strip(strip *own, const owk_axis *axis, int64_t first) {
    own->first = first;
    own->columns = owk_min(STRIP_COLUMNS, axis->outputs - first);
    own->doubles = own->columns % 2 == 0;
    for (int64_t i = 0; i < own->columns; i++) {
        own->sources[i] = owk_nearest_pixel(axis, first + i);
        own->doubles &= own->sources[i] == own->sources[0] + i / 2;
    }
}

OWK_INLINE void copy_elements(char *restrict to, const char *restrict row, const strip *own,
                              const int size) {
    const int64_t columns = own->columns;
    if (own->doubles) {
        const char *from = row + own->sources[0] * size;
        for (int64_t i = 0; i < columns / 2; i++) {
            const uint64_t bits = owk_load_bits(from + i * size, size);
            owk_store_bits(to + 2 * i * size, size, bits);
            owk_store_bits(to + (2 * i + 1) * size, size, bits);
        }
        return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < columns; i++)
        memcpy(to + i * size, row + own->sources[i] * size, (size_t)size);
}

static void copy_pixels(char *to, const char *row, const strip *own, int64_t bytes) {
    switch (bytes) {
    case 1: copy_elements(to, row, own, 1); break;
    case 2: copy_elements(to, row, own, 2); break;
    case 4: copy_elements(to, row, own, 4); break;
    case 8: copy_elements(to, row, own, 8); break;
    default:
        for (int64_t i = 0; i < own->columns; i++)
            vec_copy_short(to + i * bytes, row + own->sources[i] * bytes, bytes);
    }
}

static void copy_rows(void *context, int64_t begin, int64_t end, int worker) {
    const copying *job = context;
    const owk_axis *deep = &job->images->axes[OWK_DEPTH], *down = deep + 1, *across = deep + 2;
    const int64_t bytes = job->pixel_bytes, to_row_bytes = across->outputs * bytes;
    strip *own = &job->strips[worker];
    for (int64_t item = begin; item < end;) {
        const int64_t first = item / job->rows * STRIP_COLUMNS, row = item % job->rows;
        const int64_t slice = row / down->outputs, top = row % down->outputs;
        const int64_t rows = owk_min(down->outputs - top, end - item);
        const int64_t source_slice =
            slice / deep->outputs * deep->inputs + owk_nearest_pixel(deep, slice % deep->outputs);
        if (own->first != first)
            enter_strip(own, across, first);
        char *to = job->images->to + row * to_row_bytes + first * bytes;
        for (int64_t y = top, previous = -1; y < top + rows; y++, to += to_row_bytes) {
            const int64_t source = source_slice * down->inputs + owk_nearest_pixel(down, y);
            if (source == previous && bytes < VEC_BYTES && !own->doubles)
                vec_copy_short(to, to - to_row_bytes, own->columns * bytes);
            else
                copy_pixels(to, job->images->from + source * across->inputs * bytes, own, bytes);
            previous = source;
        }
        item += rows;
    }
}

ow_status owk_copy_nearest_pixels(owk_call *call, const owk_images *images) {
    const int64_t width = images->axes[OWK_ACROSS].outputs;
    copying job = {images, NULL, images->planes * images->to_pixels / width,
                   images->channels * owk_size_of(images->dtype)};
    const int workers = owk_workers_for(job.rows * width * job.pixel_bytes);
    if (!(job.strips = owk_scratch(call, workers * (int64_t)sizeof *job.strips)))
        return OW_ERROR_OUT_OF_MEMORY;
    for (int i = 0; i < workers; i++)
        job.strips[i].first = -1;
    const int64_t item_bytes = owk_max(owk_min(width, STRIP_COLUMNS) * job.pixel_bytes, 1);
    owk_parallel_in_shares(workers, owk_ceil_div(width, STRIP_COLUMNS) * job.rows,
                           owk_ceil_div(GRAIN_BYTES, item_bytes), copy_rows, &job);
    return OW_OK;
}
