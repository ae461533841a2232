/* Narrow windows: a series in each lane, whose window is kept sorted across an array of vectors. A
 * step takes one key out and puts one in, by four instructions for each vector and with no branch.
 *
 * The series are neighbouring slices, or stretches of one slice that overlap by a halo. They are
 * transposed into lanes, and their results out of them, a chunk of steps at a time. */
#include "kernels/lib/simd/cache.h"
#include "kernels/ops/rolling/cpu/picks.h"
#include "kernels/ops/rolling/cpu/results.h"

enum {
    MOST_SORTED_VECTORS = 16384 / VEC_BYTES, /* where several windows take turns */
    LANES_ALONG_MEMORY = 16,
    STEPS_ALONG_MEMORY = 64,
    LANES_ACROSS_MEMORY = 64,
    STEPS_ACROSS_MEMORY = 16,
};

/* SSE2 cannot compare lanes of 8 bytes, so there ranks are quicker for every window. */
#if defined(OWK_FOR_PORTABLE) && OWK_WIDTH == 8
enum { WIDEST_IN_LANES = 0 };
#else
enum { WIDEST_IN_LANES = 2048 };
#endif

typedef struct lane_state {
    int64_t vectors;   /* of lanes, side by side */
    vec_key *sorted;   /* [vectors][window + 1] keys, with the top key where there is no element */
    vec_key *nans;     /* [vectors] */
    vec_key *elements; /* [window + steps][vectors]: those before the chunk, and its own */
    vec_key *batch_nans;
    owk_window_batch batch; /* [steps][lanes] */
    bool saw_negative_zero;
} lane_state;

/* Fetches a plane a little at a time, while the sorting hides the wait. */
typedef struct prefetcher {
    const char *data;
    int64_t run_start, run_stride, run_bytes, done;
} prefetcher;

static prefetcher prefetcher_for(owk_plane plane, int64_t rows, int64_t columns, int size) {
    if (plane.column_stride == size)
        return (prefetcher){plane.data, 0, plane.row_stride, columns * size, 0};
    return (prefetcher){plane.data, 0, plane.column_stride, rows * size, 0};
}

OWK_INLINE void prefetch_more(prefetcher *ahead, int64_t bytes) {
    owk_prefetch_ahead(ahead->data, ahead->run_start + ahead->done, bytes);
    ahead->done += bytes;
    if (ahead->done >= ahead->run_bytes) {
        ahead->run_start += ahead->run_stride;
        ahead->done = 0;
    }
}

/* Those from `leaving` up move down a place, and then those above `entering` move up one. */
OWK_INLINE void replace_key(vec_key *sorted, int64_t size, vec_key leaving, vec_key entering) {
    vec_key previous = keys_broadcast(OWK_BOTTOM_KEY), current = sorted[0];
#pragma GCC unroll 2
    for (int64_t i = 0; i < size; i++) {
        const vec_key next = sorted[i + 1];
        const vec_key kept = keys_select(keys_less(current, leaving), current, next);
        sorted[i] = keys_max(previous, keys_min(kept, entering));
        previous = kept;
        current = next;
    }
}

/* Takes the steps from `first` on, and fills the batch. Gives whether any window had a NaN. */
OWK_INLINE bool slide_with(const owk_window_plan *plan, lane_state *state, int64_t first,
                           int64_t steps, prefetcher input, prefetcher output,
                           const owk_key_format format) {
    const lane_state own = *state;
    const int64_t window = plan->rule.window, result_bytes = KEY_LANES * plan->result_size;
    const vec_key top = keys_broadcast(OWK_TOP_KEY);
    vec_key *lower = (vec_key *)own.batch.lower, *upper = (vec_key *)own.batch.upper;
    bool had_nan = false, saw_negative_zero = own.saw_negative_zero;
    for (int64_t step = first, at = 0; step < first + steps; step++) {
        const int64_t size = owk_min(step + 1, window);
        const owk_window_ranks ranks = plan->ranks[size];
        for (int64_t v = 0; v < own.vectors; v++, at++) {
            prefetch_more(&input, VEC_BYTES);
            prefetch_more(&output, result_bytes);
            const vec_key *newest = own.elements + window * own.vectors + at;
            const vec_key entering = keys_of(format, *newest);
            const vec_key leaving = step < window ? top : keys_of(format, own.elements[at]);
            vec_key *sorted = own.sorted + v * (window + 1), nans = {0};
            replace_key(sorted, size, leaving, entering);

            if (owk_has_nan_key(format)) {
                nans = keys_count_where(own.nans[v], keys_equal(entering, top));
                if (step >= window)
                    nans += (vec_key)vec_mask_lanes(keys_equal(leaving, top), OWK_WIDTH);
                own.nans[v] = own.batch_nans[at] = nans;
                had_nan |= vec_any(keys_above(nans, 0));
            }
            if (format.kind == OWK_KIND_FLOAT)
                saw_negative_zero |= vec_any(keys_are(*newest, OWK_BOTTOM_KEY));
            if (had_nan || saw_negative_zero) {
                const owk_lane_windows windows = {nans, sorted, size, (const owk_key *)newest,
                                                  own.vectors * KEY_LANES};
                owk_pick_lane_by_lane(plan, &windows, saw_negative_zero, &lower[at], &upper[at]);
            } else {
                lower[at] = owk_elements_of_keys(format.kind, sorted[ranks.lower]);
                upper[at] = owk_elements_of_keys(format.kind, sorted[ranks.upper]);
            }
        }
    }
    state->saw_negative_zero = saw_negative_zero;
    return had_nan;
}

/* Wide floats have the fewest lanes to share a step's overhead, so their loop tests no kind. */
static bool slide(const owk_window_plan *plan, lane_state *state, int64_t first, int64_t steps,
                  prefetcher input, prefetcher output) {
    const owk_key_format floats = {OWK_KIND_FLOAT, plan->format.largest};
    if (OWK_WIDTH >= 4 && VEC_BYTES > 16 && !OWK_IS_SMALL && plan->format.kind == OWK_KIND_FLOAT)
        return slide_with(plan, state, first, steps, input, output, floats);
    return slide_with(plan, state, first, steps, input, output, plan->format);
}

static void set_weights(const owk_window_plan *plan, const lane_state *state, int64_t first,
                        int64_t steps, bool had_nan) {
    const int64_t lanes = state->vectors * KEY_LANES;
    const owk_key *nans = (const owk_key *)state->batch_nans;
    double *weights = state->batch.weights;
    for (int64_t step = first; step < first + steps; step++, weights += lanes, nans += lanes) {
        const owk_window_ranks *ranks = &plan->ranks[owk_min(step + 1, plan->rule.window)];
        const vec_f64 usual = (vec_f64){0} + ranks->weight;
        for (int64_t lane = 0; lane < lanes; lane += VEC_BYTES / 8)
            vec_store_bytes(weights + lane, (vec_u8)usual);
#pragma GCC unroll 4
        for (int64_t lane = 0; had_nan && lane < lanes; lane++)
            weights[lane] = ranks[-nans[lane]].weight;
    }
}

/* Several vectors side by side hide each other's latency, and use more of each row of a matrix. */
static int64_t most_lanes(const owk_window_plan *plan, bool is_across) {
    const int64_t wanted = (is_across ? LANES_ACROSS_MEMORY : LANES_ALONG_MEMORY) / KEY_LANES;
    return KEY_LANES * owk_max(owk_min(wanted, MOST_SORTED_VECTORS / plan->rule.window), 1);
}

static int64_t chunk_steps(bool is_across) {
    return is_across ? STEPS_ACROSS_MEMORY : STEPS_ALONG_MEMORY;
}

static int64_t state_bytes(int64_t window, int64_t lanes, int64_t steps) {
    const int64_t keys = padded((window + 1) * lanes) + padded(lanes) +
                         padded((window + steps) * lanes) + padded(steps * lanes);
    return keys * OWK_WIDTH + owk_batch_bytes(steps * lanes);
}

static lane_state start_state(char *scratch, int64_t window, int64_t rows, int64_t steps) {
    lane_state state = {.vectors = owk_ceil_div(rows, KEY_LANES)};
    const int64_t lanes = state.vectors * KEY_LANES;
    state.sorted = owk_carve(&scratch, (window + 1) * lanes, OWK_WIDTH);
    state.nans = owk_carve(&scratch, lanes, OWK_WIDTH);
    state.elements = owk_carve(&scratch, (window + steps) * lanes, OWK_WIDTH);
    state.batch_nans = owk_carve(&scratch, steps * lanes, OWK_WIDTH);
    state.batch = owk_carve_batch(&scratch, steps * lanes);
    for (int64_t i = 0; i < (window + 1) * state.vectors; i++)
        state.sorted[i] = keys_broadcast(OWK_TOP_KEY);
    memset(state.nans, 0, (size_t)(lanes * OWK_WIDTH));
    if (rows < lanes) /* so that the idle lanes hold no NaN */
        memset(state.elements + window * state.vectors, 0, (size_t)(steps * lanes * OWK_WIDTH));
    return state;
}

/* The first `heads` rows start their slices, and the others open with a halo. */
static void roll_rows(const owk_window_plan *plan, const owk_window_tile *tile, int64_t heads,
                      bool is_across, char *scratch) {
    const int64_t window = plan->rule.window, rows = tile->rows;
    const int64_t most_steps = owk_min(chunk_steps(is_across), tile->length);
    const int size = plan->result_size;
    lane_state state = start_state(scratch, window, rows, most_steps);
    const int64_t lanes = state.vectors * KEY_LANES;
    const owk_plane chunk = {(char *)(state.elements + window * state.vectors), OWK_WIDTH,
                             lanes * OWK_WIDTH};
    for (int64_t first = 0, steps = 0; first < tile->length; first += steps) {
        if (first > 0)
            memmove(state.elements, state.elements + steps * state.vectors,
                    (size_t)(window * lanes * OWK_WIDTH));
        const bool is_filling = first < window - 1, is_halo = is_filling && heads < rows;
        steps = owk_min(most_steps, (is_halo ? window - 1 : tile->length) - first);
        const owk_plane input = owk_submatrix(tile->input, 0, first),
                        output = owk_submatrix(tile->output, 0, first);
        owk_copy_plane(chunk, input, rows, steps, OWK_WIDTH);

        /* After a tile's last chunk, its neighbours are likely to be next. */
        prefetcher next = prefetcher_for(input, lanes, steps, OWK_WIDTH);
        next.run_start =
            first + steps < tile->length ? steps * input.column_stride : rows * input.row_stride;
        const bool had_nan =
            slide(plan, &state, first, steps, next, prefetcher_for(output, lanes, steps, size));
        if (is_halo && heads == 0)
            continue;
        if (had_nan || is_filling)
            set_weights(plan, &state, first, steps, had_nan);
        char *results =
            owk_finish_batch(plan, &state.batch, steps * lanes, !had_nan && !is_filling);
        owk_copy_plane(owk_transposed(output), (owk_plane){results, lanes * size, size}, steps,
                       is_halo ? heads : rows, size);
    }
}

static void roll_neighbours(const owk_window_plan *plan, const owk_window_tile *tile,
                            char *scratch) {
    roll_rows(plan, tile, tile->has_halo ? 0 : tile->rows, plan->interleaves, scratch);
}

/* Where the lanes do not divide the length, each goes on a little into the next one's stretch. */
static void roll_stretches(const owk_window_plan *plan, const owk_window_tile *tile,
                           char *scratch) {
    const int64_t results = tile->length - (plan->rule.window - 1);
    const int64_t rows = owk_min(most_lanes(plan, false), results), distance = results / rows;
    owk_window_tile folded = *tile;
    folded.rows = rows;
    folded.length -= (rows - 1) * distance;
    folded.input.row_stride = distance * tile->input.column_stride;
    folded.output.row_stride = distance * tile->output.column_stride;
    roll_rows(plan, &folded, !tile->has_halo, false, scratch);
}

__attribute__((cold)) void owk_plan_lanes(owk_window_plan *plan) {
    const int64_t window = plan->rule.window, length = plan->slice_length;
    plan->cost = (double)INFINITY;
    if (WIDEST_IN_LANES == 0 || window > WIDEST_IN_LANES)
        return;
    if (OWK_WIDTH == 1 && owk_has_nan_key(plan->format) && window >= INT8_MAX)
        return; /* NaNs are counted in lanes */

    /* How many vectors take a step for each slice. A step that fills the window is half of one. */
    const double filling = (double)(window - 1) / 2;
    const double as_neighbours = (double)owk_ceil_div(plan->neighbours, KEY_LANES) *
                                 ((double)length - filling) / (double)plan->neighbours;
    const int64_t stretches = most_lanes(plan, false);
    const double as_stretches =
        (filling + 16 + (double)stretches / 2) * (double)stretches / KEY_LANES +
        (double)(length - window) / KEY_LANES;
    const bool folds = as_stretches * (plan->interleaves ? 2 : 1) < as_neighbours;

    const bool is_across = !folds && plan->interleaves;
    const int64_t lanes = most_lanes(plan, is_across);
    const int64_t most_steps =
        16 * window + 1000; /* no power of two, at which rows would collide */
    plan->roll = folds ? roll_stretches : roll_neighbours;
    plan->most_rows = folds ? 1 : lanes;
    plan->most_length = owk_min(length, window - 1 + most_steps * (folds ? lanes : 4));
    plan->scratch_bytes = state_bytes(window, lanes, chunk_steps(is_across));

    const double cycles_per_key = VEC_BYTES == 16                             ? 4
                                  : OWK_WIDTH == 8 && !VEC_HAS_MASK_REGISTERS ? 3
                                                                              : 2;
    const double step_cost = 25 + cycles_per_key * (double)window;
    plan->cost = 5 + step_cost * (folds ? as_stretches : as_neighbours) / (double)length;
}
