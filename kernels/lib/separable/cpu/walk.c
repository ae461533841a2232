#include "kernels/lib/separable/cpu/walk.h"

#include "runtime/threads/shares.h"

enum {
    WIDEST_IN_TABLE = 32,   /* a wider window is better read along the lanes */
    GROUP_BYTES = 64 << 10, /* of small planes, which share the work of finding each window */
    SHORT_ROW = 64,         /* elements, which cost less than finding their windows */
    PLANES_OF_SHORT_ROWS = 4,
    MOST_LANES = 16, /* in a vector */
};

/* An item is one row of one strip, in each plane of a group. Strips change least often. */
typedef struct walk {
    const owk_images *images;
    const owk_image_steps *steps;
    owk_image_walker *walkers;
    bool has_few_channels;
    int64_t strip_columns, rows, groups, group_planes;
} walk;

/* Whether the lanes of a vector go across pixels. That takes a table for each lane, which a few
 * whole vectors of channels repay only if many rows share it. */
static bool has_few_channels(const owk_images *images, int vector_bytes) {
    enum { FEW_CHANNELS = 16, FEW_VECTORS = 4, MANY_ROWS = 32 };
    const int64_t bytes = images->channels * lane_size_of(images->dtype);
    const int64_t rows = images->planes * owk_axis_targets(&images->axes[OWK_DEPTH]) *
                         owk_axis_targets(&images->axes[OWK_HEIGHT]);
    return images->channels < FEW_CHANNELS ||
           (vector_bytes > 16 && bytes % vector_bytes == 0 && bytes / vector_bytes < FEW_VECTORS &&
            rows >= MANY_ROWS);
}

__attribute__((noinline)) static owk_axis_window window_at(const owk_axis *axis, int64_t target) {
    return owk_axis_window_at(axis, target);
}

__attribute__((noinline)) double owk_axis_weight(const owk_axis *axis, int64_t target,
                                                 const owk_axis_window *window, int64_t k) {
    if (!axis->is_backward) {
        const double upper = owk_axis_fraction(axis, target, window->start);
        return k ? upper : 1 - upper;
    }
    const int64_t output = window->start + k;
    if (axis->rule != OWK_AXIS_LINEAR)
        return 1 / (double)owk_axis_pool_window(axis, output).divisor;
    const int64_t lower = owk_axis_source(axis, output);
    const double upper = owk_axis_fraction(axis, output, lower);
    return lower < target ? upper : lower + 1 < axis->inputs ? 1 - upper : 1;
}

/* The first `count` weights of a window, on an axis that has them. */
OWK_INLINE void find_weights(const owk_axis *axis, int64_t target, const owk_axis_window *window,
                             int64_t count, double *weights) {
    if (axis->is_backward) {
        for (int64_t k = 0; k < count; k++)
            weights[k] = owk_axis_weight(axis, target, window, k);
    } else {
        weights[1] = owk_axis_fraction(axis, target, window->start);
        weights[0] = 1 - weights[1];
    }
}

/* Gives the box one axis's window for a position of the result. */
__attribute__((noinline)) static void move_box(owk_image_walker *walker, int d, int64_t target) {
    const owk_axis *axis = &walker->images->axes[d];
    owk_tap_box *box = &walker->box;
    box->windows[d] = window_at(axis, target);
    box->targets[d] = target;
    if (owk_axis_has_weights(axis))
        find_weights(axis, target, &box->windows[d], owk_min(box->windows[d].count, OWK_TAP_BATCH),
                     box->weights[d]);
}

static void narrow_box_to_column(owk_tap_box *box, int64_t column) {
    box->windows[OWK_ACROSS] = owk_axis_range(column, column + 1);
    box->weights[OWK_ACROSS][0] = 1;
}

OWK_INLINE double box_weight(const owk_image_walker *walker, int d, int64_t k) {
    const owk_tap_box *box = &walker->box;
    const owk_axis *axis = &walker->images->axes[d];
    if (__builtin_expect(k < OWK_TAP_BATCH, true))
        return box->weights[d][k];
    return owk_axis_has_weights(axis) ? owk_axis_weight(axis, box->targets[d], &box->windows[d], k)
                                      : 1;
}

void owk_list_image_taps(owk_image_walker *walker, int64_t first) {
    owk_tap_box *box = &walker->box;
    const owk_axis *axes = walker->images->axes;
    const owk_axis_window deep = box->windows[OWK_DEPTH], down = box->windows[OWK_HEIGHT],
                          across = box->windows[OWK_ACROSS];
    const int64_t height = owk_axis_sources(&axes[OWK_HEIGHT]),
                  width = owk_axis_sources(&axes[OWK_ACROSS]),
                  pixel_bytes = walker->images->channels * walker->element_size;
    box->count = deep.count * down.count * across.count;
    box->first_listed = first;
    box->listed = (int)owk_min(box->count - first, OWK_TAP_BATCH);
    int64_t z = 0, y = 0, x = 0;
    if (first > 0) {
        x = first % across.count;
        y = first / across.count % down.count;
        z = first / across.count / down.count;
    }
    for (owk_image_tap *tap = box->taps, *end = tap + box->listed; tap < end; x = 0) {
        const int64_t row = (deep.start + z * deep.step) * height + down.start + y * down.step;
        const double row_weight =
            walker->scale * box_weight(walker, OWK_DEPTH, z) * box_weight(walker, OWK_HEIGHT, y);
        for (; x < across.count && tap < end; x++) {
            const int64_t pixel = row * width + across.start + x * across.step;
            const double weight = row_weight * box_weight(walker, OWK_ACROSS, x);
            *tap++ = (owk_image_tap){pixel, pixel * pixel_bytes, weight, (float)weight};
        }
        if (++y == down.count)
            y = 0, z++;
    }
}

/* Finds the strip's windows, and whether a table suits them. */
static bool find_windows(owk_image_walker *walker, const owk_axis *axis) {
    owk_strip_table *table = &walker->table;
    const int64_t channels = walker->images->channels;
    int64_t first = INT64_MAX, last = -1, taps = 1;
    for (int64_t i = 0; i < table->columns; i++) {
        const owk_axis_window window = table->windows[i] = window_at(axis, table->first_column + i);
        if (window.count == 0)
            continue;
        first = owk_min(first, window.start);
        last = owk_max(last, window.start + (window.count - 1) * window.step);
        taps = owk_max(taps, window.count);
    }
    table->first_source = last < 0 ? 0 : first;
    table->sources = last + 1 - table->first_source;
    table->taps = (int)owk_min(taps, WIDEST_IN_TABLE);
    /* Few wide windows would leave most lanes idle, which matters less where rows come first. */
    const int64_t most_per_column = walker->images->from_pixels > owk_axis_sources(axis) ? 4 : 2;
    if (taps > WIDEST_IN_TABLE || (channels == 1 && taps > most_per_column * table->columns))
        return false;
    if (!walker->has_few_channels)
        return table->columns * taps <= OWK_TABLE_LANES;
    return table->sources * channels <= OWK_ROW_LANES &&
           owk_round_up(table->columns * channels, MOST_LANES) * taps <= OWK_TABLE_LANES;
}

static void weigh_windows(owk_strip_table *table, const owk_axis *axis) {
    const bool has_weights = owk_axis_has_weights(axis);
    for (int64_t i = 0; i < table->columns * table->taps && !has_weights; i++)
        table->weights[i] = 1;
    for (int64_t i = 0; i < table->columns; i++) {
        owk_axis_window *window = &table->windows[i];
        if (has_weights)
            find_weights(axis, table->first_column + i, window, window->count,
                         &table->weights[i * table->taps]);
        window->start -= table->first_source;
    }
}

/* The windows of one vector's lanes. A lane beyond the strip has an empty one. */
typedef struct lane_windows {
    int32_t columns[MOST_LANES], channels[MOST_LANES];
    int32_t starts[MOST_LANES], counts[MOST_LANES], steps[MOST_LANES];
} lane_windows;

OWK_INLINE void fill_entry(owk_image_walker *walker, const lane_windows *lanes, int64_t entry,
                           int k, const int size) {
    owk_strip_table *table = &walker->table;
    const int vector_bytes = walker->vector_bytes, lane_count = vector_bytes / size;
    const int32_t channels = (int32_t)walker->images->channels;
    char *places = table->places + entry * vector_bytes,
         *labels = table->labels + entry * vector_bytes;
    int32_t sources[MOST_LANES], elements[MOST_LANES], greatest = -1;
    uint32_t least = UINT32_MAX;
    for (int i = 0; i < lane_count; i++) {
        sources[i] = lanes->starts[i] + k * lanes->steps[i];
        elements[i] = (sources[i] * channels + lanes->channels[i]) | -(k >= lanes->counts[i]);
        least = (uint32_t)elements[i] < least ? (uint32_t)elements[i] : least;
        greatest = elements[i] > greatest ? elements[i] : greatest;
    }
    const int32_t base = greatest < 0 ? 0 : (int32_t)least;
    table->bases[entry] = base;
    table->reach = (int)owk_max(table->reach, greatest - base);
    for (int i = 0; i < lane_count; i++) {
        owk_store_bits(places + i * size, size,
                       (uint64_t)(elements[i] < 0 ? -1 : elements[i] - base));
        owk_store_bits(labels + i * size, size, (uint64_t)sources[i]);
    }
    if (walker->images->indices)
        return;
    for (int i = 0; i < lane_count; i++)
        owk_store_double(labels + i * size, lane_dtype(size),
                         elements[i] < 0 ? 0 : table->weights[lanes->columns[i] * table->taps + k]);
}

OWK_INLINE void fill_lanes(owk_image_walker *walker, const int size) {
    static const owk_axis_window none = {.divisor = 1};
    owk_strip_table *table = &walker->table;
    const int vector_bytes = walker->vector_bytes, lane_count = vector_bytes / size;
    table->reach = 0;
    for (int32_t vector = 0, column = 0, channel = 0; column < table->columns; vector++) {
        lane_windows lanes;
        for (int i = 0; i < lane_count; i++) {
            const owk_axis_window *window =
                column < table->columns ? &table->windows[column] : &none;
            lanes.columns[i] = column;
            lanes.channels[i] = channel;
            lanes.starts[i] = window->count ? (int32_t)window->start : 0;
            lanes.counts[i] = (int32_t)window->count;
            lanes.steps[i] = window->count > 1 ? (int32_t)window->step : 0;
            owk_store_double(table->divisors + vector * vector_bytes + i * size, lane_dtype(size),
                             (double)window->divisor);
            if (++channel == walker->images->channels)
                channel = 0, column++;
        }
        for (int k = 0; k < table->taps; k++)
            fill_entry(walker, &lanes, vector * table->taps + k, k, size);
    }
}

/* Away from the borders, all the strips of a sliding window have one table. */
static bool is_inner_strip(const owk_axis *axis, int64_t first, int64_t columns) {
    const int64_t last_start = (first + columns - 1) * axis->stride - axis->padding;
    return axis->rule == OWK_AXIS_SLIDING && !axis->is_backward &&
           first * axis->stride >= axis->padding &&
           last_start + (axis->kernel - 1) * axis->dilation < axis->inputs;
}

__attribute__((noinline)) static void enter_strip(owk_image_walker *walker, int64_t first,
                                                  int64_t columns) {
    owk_strip_table *table = &walker->table;
    const owk_axis *axis = &walker->images->axes[OWK_ACROSS];
    if (table->columns == columns && is_inner_strip(axis, first, columns) &&
        is_inner_strip(axis, table->first_column, columns)) {
        table->first_source += (first - table->first_column) * axis->stride;
        table->first_column = first;
        return;
    }
    table->first_column = first;
    table->columns = columns;
    table->is_usable = find_windows(walker, axis);
    if (!table->is_usable)
        return;
    weigh_windows(table, axis);
    if (walker->has_few_channels && walker->lane_size == 8)
        fill_lanes(walker, 8);
    else if (walker->has_few_channels)
        fill_lanes(walker, 4);
}

/* Takes one step in each plane of a group. `pixel` counts within a plane of the result. */
OWK_INLINE void step_in_planes(const walk *job, owk_image_walker *walker, owk_image_step *step,
                               int64_t group, int64_t pixel) {
    const owk_images *images = job->images;
    const int64_t first = group * job->group_planes;
    const int64_t plane_bytes = images->from_pixels * images->channels * walker->element_size;
    owk_list_image_taps(walker, 0);
    for (int64_t plane = first; plane < owk_min(first + job->group_planes, images->planes); plane++)
        step(walker, images->from + plane * plane_bytes,
             (plane * images->to_pixels + pixel) * images->channels);
}

/* NULL where the pixels must be done one by one. */
static owk_image_step *strip_step(const walk *job, const owk_image_walker *walker) {
    const owk_axis_window *windows = walker->box.windows;
    const int64_t rows = windows[OWK_DEPTH].count * windows[OWK_HEIGHT].count;
    if (!walker->table.is_usable)
        return NULL;
    if (walker->has_few_channels)
        return job->steps->strip_of_lanes;
    return rows * walker->table.taps <= OWK_TAP_BATCH ? job->steps->strip_of_pixels : NULL;
}

static void walk_row(const walk *job, owk_image_walker *walker, int64_t group, int64_t row) {
    const owk_strip_table *table = &walker->table;
    const int64_t row_start = row * owk_axis_targets(&job->images->axes[OWK_ACROSS]);
    owk_image_step *whole_strip = strip_step(job, walker);
    if (whole_strip) {
        narrow_box_to_column(&walker->box, table->first_source);
        step_in_planes(job, walker, whole_strip, group, row_start + table->first_column);
        return;
    }
    const bool has_channels = job->images->channels > 1;
    for (int64_t x = table->first_column; x < table->first_column + table->columns; x++) {
        move_box(walker, OWK_ACROSS, x);
        if (!has_channels) {
            walker->across = walker->box.windows[OWK_ACROSS];
            narrow_box_to_column(&walker->box, 0);
        }
        step_in_planes(job, walker, has_channels ? job->steps->pixel : job->steps->window, group,
                       row_start + x);
    }
}

/* Whether a position gets all that the one before it got, as within a window of an average pool
 * when going backward. */
static bool repeats_previous(const owk_axis *axis, const owk_axis_window *previous,
                             int64_t target) {
    if (!axis->is_backward || (axis->rule != OWK_AXIS_SLIDING && axis->rule != OWK_AXIS_ADAPTIVE))
        return false;
    const owk_axis_window window = window_at(axis, target);
    return window.start == previous->start && window.count == previous->count;
}

/* Copies a strip of the result from so many rows above. */
static void repeat_row(const walk *job, const owk_image_walker *walker, int64_t group, int64_t row,
                       int64_t distance) {
    const owk_images *images = job->images;
    const int64_t pixel_bytes = images->channels * walker->element_size;
    const int64_t row_bytes = owk_axis_targets(&images->axes[OWK_ACROSS]) * pixel_bytes;
    const int64_t first = group * job->group_planes;
    for (int64_t plane = first; plane < owk_min(first + job->group_planes, images->planes);
         plane++) {
        char *to = images->to + (plane * job->rows + row) * row_bytes +
                   walker->table.first_column * pixel_bytes;
        memcpy(to, to - distance * row_bytes, (size_t)(walker->table.columns * pixel_bytes));
    }
}

/* The `done` rows before it are this thread's own work. */
static void do_row(const walk *job, owk_image_walker *walker, int64_t group, int64_t row,
                   int64_t done) {
    const owk_axis *axes = job->images->axes;
    const owk_tap_box *box = &walker->box;
    const int64_t height = owk_axis_targets(&axes[OWK_HEIGHT]);
    const int64_t z = row < height ? 0 : row / height, y = row - z * height;
    if (box->targets[OWK_DEPTH] != z) {
        walker->repeats_slice =
            z > 0 && done > 0 && repeats_previous(&axes[OWK_DEPTH], &box->windows[OWK_DEPTH], z);
        move_box(walker, OWK_DEPTH, z);
    }
    /* Once a slice repeats, it does so to its end, and the box's height is not needed. */
    if (walker->repeats_slice && done >= height) {
        repeat_row(job, walker, group, row, height);
    } else if (y > 0 && done > 0 &&
               repeats_previous(&axes[OWK_HEIGHT], &box->windows[OWK_HEIGHT], y)) {
        repeat_row(job, walker, group, row, 1);
    } else {
        move_box(walker, OWK_HEIGHT, y);
        walk_row(job, walker, group, row);
    }
}

static void walk_items(void *context, int64_t begin, int64_t end, int worker) {
    const walk *job = context;
    owk_image_walker *walker = &job->walkers[worker];
    const int64_t width = owk_axis_targets(&job->images->axes[OWK_ACROSS]);
    int64_t row = begin % job->rows, group = begin / job->rows % job->groups;
    int64_t column = begin / job->rows / job->groups * job->strip_columns;
    for (int64_t item = begin; item < end; item++) {
        if (walker->table.first_column != column)
            enter_strip(walker, column, owk_min(job->strip_columns, width - column));
        do_row(job, walker, group, row, item - begin);
        if (++row == job->rows)
            row = 0, group++;
        if (group == job->groups)
            group = 0, column += job->strip_columns;
    }
}

/* As wide as a table is likely to hold, judging by the middle window. */
static int64_t choose_strip_columns(const walk *job) {
    const owk_images *images = job->images;
    const owk_axis *axis = &images->axes[OWK_ACROSS];
    const int64_t width = owk_axis_targets(axis), channels = images->channels;
    const owk_axis_window middle = window_at(axis, width / 2);
    const int64_t room = OWK_ROW_LANES / channels - 2 * (middle.count + 1) * middle.step;
    const int64_t lanes = owk_min(OWK_STRIP_LANES, OWK_TABLE_LANES / (middle.count + 1));
    if (!job->has_few_channels)
        return owk_max(owk_min(width, lanes), 1);
    const int64_t most = owk_min(lanes / MOST_LANES * MOST_LANES / channels,
                                 room / (owk_axis_sources(axis) / width + 1));
    if (most >= width)
        return width;
    return most >= MOST_LANES ? most / MOST_LANES * MOST_LANES : owk_max(most, 1);
}

static void start_walker(owk_image_walker *walker, const walk *job, double scale) {
    const owk_images *images = job->images;
    walker->vector_bytes = job->steps->vector_bytes;
    walker->images = images;
    walker->element_size = owk_size_of(images->dtype);
    walker->lane_size = lane_size_of(images->dtype);
    walker->has_few_channels = job->has_few_channels;
    walker->scale = scale;
    walker->saw_non_finite = false;
    walker->box.targets[OWK_DEPTH] = walker->table.first_column = -1;
    walker->table.columns = 0;
    for (int d = 0; d < OWK_IMAGE_AXES; d++)
        for (int k = 0; k < OWK_TAP_BATCH; k++)
            walker->box.weights[d][k] = 1;
}

/* Gives whether every result was finite. */
static bool walk_scaled(walk *job, int workers, int64_t items, int64_t grain, double scale) {
    for (int i = 0; i < workers; i++)
        start_walker(&job->walkers[i], job, scale);
    owk_parallel_in_shares(workers, items, grain, walk_items, job);
    for (int i = 0; i < workers; i++)
        if (job->walkers[i].saw_non_finite)
            return false;
    return true;
}

__attribute__((cold)) ow_status owk_walk_images(owk_call *call, const owk_images *images,
                                                const owk_image_steps *steps) {
    const int64_t width = owk_axis_targets(&images->axes[OWK_ACROSS]);
    const int64_t plane_bytes =
        (images->from_pixels + images->to_pixels) * images->channels * lane_size_of(images->dtype);
    walk job = {images, steps, .has_few_channels = has_few_channels(images, steps->vector_bytes),
                .rows = images->to_pixels / width};
    job.strip_columns = choose_strip_columns(&job);
    const int64_t least_planes = width * images->channels < SHORT_ROW ? PLANES_OF_SHORT_ROWS : 1;
    job.group_planes = owk_min(owk_max(GROUP_BYTES / plane_bytes, least_planes), images->planes);
    job.groups = owk_ceil_div(images->planes, job.group_planes);
    const int64_t items = owk_ceil_div(width, job.strip_columns) * job.groups * job.rows;
    const int64_t bytes = images->planes * plane_bytes;
    const int64_t grain = owk_max(GROUP_BYTES / owk_ceil_div(bytes, items), 1);
    const int workers = (int)owk_min(owk_workers_for(bytes), items);
    job.walkers = owk_scratch(call, workers * (int64_t)sizeof *job.walkers);
    if (!job.walkers)
        return OW_ERROR_OUT_OF_MEMORY;
    if (!walk_scaled(&job, workers, items, grain, 1) && images->is_mean)
        walk_scaled(&job, workers, items, grain, 1 / owk_images_headroom(images));
    return OW_OK;
}
