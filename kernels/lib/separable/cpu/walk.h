/* Walks the result of an owk_images on the thread pool, and says what each part of it reads.
 *
 * The one loop that touches the source combines *taps*: runs of adjacent elements, lane by lane.
 * With many channels, a tap is one pixel's channels, and that finishes a pixel. With few, a tap is
 * a part of a row, so the loop leaves one row in a buffer, and the width is reduced from there.
 * The windows of a *strip* of columns are found once for all rows, if they fit in a table. */
#pragma once

#include "kernels/lib/separable/separable.h"

enum {
    OWK_TAP_BATCH = 64,     /* the most that are listed at once */
    OWK_ROW_LANES = 4096,   /* in a buffer */
    OWK_STRIP_LANES = 1024, /* of the result, in a strip */
    OWK_TABLE_LANES = 8192, /* those, times the widest window */
    OWK_ROW_MARGIN = 128,   /* bytes on either side of a buffer, which lanes_pick may read */
};

OWK_INLINE int lane_size_of(ow_dtype dtype) { return dtype == OW_FLOAT64 ? 8 : 4; }
OWK_INLINE ow_dtype lane_dtype(const int size) { return size == 8 ? OW_FLOAT64 : OW_FLOAT32; }

typedef struct owk_image_tap {
    int64_t pixel, bytes; /* from the start of a plane */
    double weight64;
    float weight32;
} owk_image_tap;

/* A window along each axis. Its taps are in row-major order. */
typedef struct owk_tap_box {
    owk_axis_window windows[OWK_IMAGE_AXES];
    int64_t targets[OWK_IMAGE_AXES];
    double weights[OWK_IMAGE_AXES][OWK_TAP_BATCH]; /* each window's first */
    int64_t count, first_listed;
    int listed;
    owk_image_tap taps[OWK_TAP_BATCH];
} owk_tap_box;

typedef struct owk_strip_table {
    int64_t first_column, first_source; /* in the result's row, and in the source's */
    int64_t columns, sources;
    int taps; /* of the widest window */
    bool is_usable;
    owk_axis_window windows[OWK_STRIP_LANES]; /* which count from first_source */
    double weights[OWK_TABLE_LANES];          /* `taps` for each column */

    /* For few channels. Entry v * taps + k says where the lanes of the strip's vector v find the
     * k-th element of their windows: at bases[entry] + places, or with a place of -1 nowhere. */
    int reach; /* the greatest place */
    int32_t bases[OWK_TABLE_LANES / 2];
    _Alignas(64) char places[OWK_TABLE_LANES * 8];
    /* In the same order: their weights, or for a max pool their columns. */
    _Alignas(64) char labels[OWK_TABLE_LANES * 8];
    _Alignas(64) char divisors[OWK_STRIP_LANES * 8];
} owk_strip_table;

/* One thread's state. */
typedef struct owk_image_walker {
    const owk_images *images;
    int element_size, lane_size, vector_bytes;
    double scale; /* of every weight and divisor */
    bool has_few_channels, saw_non_finite;
    bool repeats_slice; /* this depth of the result equals the one before */
    owk_tap_box box;
    owk_axis_window across; /* for the step `window`, whose box is column 0 alone */
    owk_strip_table table;
    _Alignas(64) char buffers[3][OWK_ROW_MARGIN + OWK_ROW_LANES * 8 + OWK_ROW_MARGIN];
} owk_image_walker;

/* `plane` is in the source, and `at` counts elements of the whole result. */
typedef void owk_image_step(owk_image_walker *walker, const char *plane, int64_t at);

/* The walk is compiled once, and these for each instruction set. */
typedef struct owk_image_steps {
    int vector_bytes;
    /* With a table, the box is the column first_source alone, and a step does the whole strip. */
    owk_image_step *strip_of_lanes;  /* for few channels */
    owk_image_step *strip_of_pixels; /* for many, and small windows; it may be NULL */
    owk_image_step *pixel;           /* all its channels, from the box */
    owk_image_step *window;          /* one element, where there is one channel */
} owk_image_steps;

ow_status owk_walk_images(owk_call *call, const owk_images *images, const owk_image_steps *steps);

/* Lists a batch of the box's taps, from that one on. */
void owk_list_image_taps(owk_image_walker *walker, int64_t first);

OWK_INLINE void owk_need_image_taps(owk_image_walker *walker, int64_t first) {
    if (walker->box.first_listed != first)
        owk_list_image_taps(walker, first);
}

/* How far an output lies past its lower input. */
OWK_INLINE double owk_axis_fraction(const owk_axis *axis, int64_t output, int64_t lower) {
    const double x =
        axis->is_double ? owk_axis_coordinate64(axis, output) : owk_axis_coordinate32(axis, output);
    return x - (double)lower < 1 ? x - (double)lower : 1;
}

/* Of position k in the window of `target`, on an axis that has weights. */
double owk_axis_weight(const owk_axis *axis, int64_t target, const owk_axis_window *window,
                       int64_t k);

OWK_INLINE char *owk_row_buffer(owk_image_walker *walker, int which) {
    return walker->buffers[which] + OWK_ROW_MARGIN;
}
