/* The narrowest windows, in slices that lie along memory: a network sorts each afresh, with
 * neighbouring windows in neighbouring lanes. That needs no transposition, so it runs at nearly the
 * speed of a copy. */
#include "kernels/lib/selection/cpu/sorting_network.h"
#include "kernels/lib/simd/cache.h"
#include "kernels/ops/rolling/cpu/picks.h"
#include "kernels/ops/rolling/cpu/results.h"

enum {
    LARGEST_NETWORK = NETWORKS_UNROLL && !OWK_IS_SMALL ? 9 : 0,
    CHUNK = 2048 / OWK_WIDTH, /* results */
    LEAD = KEY_PADDING,       /* room before them for a halo */
    TILE = 1 << 15,
};

/* The first three arrays have a lead. */
typedef struct chunk {
    owk_key *elements, *keys;
    owk_key *is_missing; /* 1 for a NaN, or where the slice has not begun */
    vec_key *sorted;     /* [vectors][network size] */
    owk_window_batch batch;
} chunk;

/* Odd, so a window may have two places fewer. */
static int network_size(int64_t window) { return (int)owk_max(window | 1, 3); }

OWK_INLINE void sort_with(const owk_key *keys, int64_t count, int64_t window, vec_key *sorted,
                          const int size) {
    const vec_key top = keys_broadcast(OWK_TOP_KEY);
    for (int64_t i = 0; i < count; i += KEY_LANES, sorted += size) {
        vec_key lanes[9];
        NETWORK_UNROLL
        for (int age = 0; age < size; age++)
            lanes[age] = age < size - 2 || age < window ? keys_load(keys + i - age) : top;
        network_sort(lanes, size);
        NETWORK_UNROLL
        for (int rank = 0; rank < size; rank++)
            sorted[rank] = lanes[rank];
    }
}

static void sort_windows(const chunk *own, int64_t count, int64_t window) {
    switch (network_size(window)) {
    case 3: sort_with(own->keys, count, window, own->sorted, 3); break;
    case 5: sort_with(own->keys, count, window, own->sorted, 5); break;
    case 7: sort_with(own->keys, count, window, own->sorted, 7); break;
    default: sort_with(own->keys, count, window, own->sorted, 9);
    }
}

typedef struct oddities {
    bool has_nan, has_negative_zero;
} oddities;

/* It also starts to fetch the next chunk's input, while the rest of this one's work is done. */
static oddities make_keys(const chunk *own, int64_t count, owk_key_format format,
                          const char *next_input) {
    const owk_key *elements = own->elements;
    owk_key *keys = own->keys;
    vec_key negative_zeros = {0}, tops = {0};
    for (int64_t i = -owk_round_up(LARGEST_NETWORK - 1, KEY_LANES); i < count; i += KEY_LANES) {
        owk_prefetch_ahead(next_input, i * OWK_WIDTH, VEC_BYTES);
        const vec_key bits = keys_load(elements + i), some = keys_of(format, bits);
        keys_store(keys + i, some);
        negative_zeros = keys_count_where(negative_zeros, keys_are(bits, OWK_BOTTOM_KEY));
        tops = keys_count_where(tops, keys_are(some, OWK_TOP_KEY));
    }
    return (oddities){owk_has_nan_key(format) && vec_any(keys_above(tops, 0)),
                      format.kind == OWK_KIND_FLOAT && vec_any(keys_above(negative_zeros, 0))};
}

static void pick_from_full(const owk_window_plan *plan, const chunk *own, int64_t count,
                           const char *output) {
    const owk_window_ranks ranks = plan->ranks[plan->rule.window];
    const int64_t size = network_size(plan->rule.window), result_size = plan->result_size;
    const owk_kind kind = plan->format.kind;
    const vec_key *sorted = own->sorted;
    owk_key *lower = own->batch.lower, *upper = own->batch.upper;
    for (int64_t i = 0; i < count; i += KEY_LANES, sorted += size) {
        owk_prefetch_ahead(output, (CHUNK + i) * result_size, KEY_LANES * result_size);
        keys_store(lower + i, owk_elements_of_keys(kind, sorted[ranks.lower]));
        keys_store(upper + i, owk_elements_of_keys(kind, sorted[ranks.upper]));
    }
}

static void mark_missing(const owk_window_plan *plan, const chunk *own, int64_t count,
                         int64_t unbegun) {
    const owk_key one = owk_has_nan_key(plan->format);
    for (int64_t i = -LEAD; i < count; i += KEY_LANES)
        keys_store(own->is_missing + i, keys_select(keys_are(keys_load(own->keys + i), OWK_TOP_KEY),
                                                    keys_broadcast(one), (vec_key){0}));
    for (int64_t i = 1; i <= unbegun; i++)
        own->is_missing[-i] = 1;
}

static void pick_from_any(const owk_window_plan *plan, const chunk *own, int64_t count,
                          bool has_negative_zero) {
    const int64_t window = plan->rule.window;
    const owk_window_ranks *full = &plan->ranks[window];
    const owk_window_batch batch = own->batch;
    owk_lane_windows windows = {.sorted = own->sorted, .size = window, .pitch = 1};
    for (int64_t i = 0; i < count; i += KEY_LANES, windows.sorted += network_size(window)) {
        windows.nans = (vec_key){0};
        for (int64_t age = 0; age < window; age++)
            windows.nans += keys_load(own->is_missing + i - age);
        windows.newest = own->elements + i;
        owk_pick_lane_by_lane(plan, &windows, has_negative_zero, (vec_key *)(batch.lower + i),
                              (vec_key *)(batch.upper + i));
#pragma GCC unroll 4
        for (int64_t lane = 0; lane < KEY_LANES; lane++)
            batch.weights[i + lane] = full[-windows.nans[lane]].weight;
    }
}

static chunk carve_chunk(char *scratch) {
    chunk own;
    own.elements = (owk_key *)owk_carve(&scratch, LEAD + CHUNK, OWK_WIDTH) + LEAD;
    own.keys = (owk_key *)owk_carve(&scratch, LEAD + CHUNK, OWK_WIDTH) + LEAD;
    own.is_missing = (owk_key *)owk_carve(&scratch, LEAD + CHUNK, OWK_WIDTH) + LEAD;
    own.sorted = owk_carve(&scratch, LARGEST_NETWORK * CHUNK, OWK_WIDTH);
    own.batch = owk_carve_batch(&scratch, CHUNK);
    return own;
}

/* Of the tile's one row. */
static void roll_row(const owk_window_plan *plan, const owk_window_tile *tile, char *scratch) {
    const int64_t halo = plan->rule.window - 1;
    const chunk own = carve_chunk(scratch);
    memset(own.elements - LEAD, 1, LEAD * sizeof(owk_key)); /* neither a zero nor a NaN */
    for (int64_t first = tile->has_halo ? halo : 0, count; first < tile->length; first += count) {
        /* Only the first vector has windows that are still filling. */
        const int64_t unbegun = first == 0 ? halo : 0, before = halo - unbegun;
        count = owk_min(unbegun > 0 ? owk_round_up(halo, KEY_LANES) : CHUNK, tile->length - first);
        keys_store(own.elements + (count - 1) / KEY_LANES * KEY_LANES, (vec_key){0});
        const owk_plane input = owk_submatrix(tile->input, 0, first - before),
                        output = owk_submatrix(tile->output, 0, first);
        owk_copy_plane((owk_plane){(char *)(own.elements - before), 0, OWK_WIDTH}, input, 1,
                       before + count, OWK_WIDTH);
        const oddities found =
            make_keys(&own, count, plan->format, owk_entry(input, 0, before + count - 1));
        for (int64_t i = 1; i <= unbegun; i++)
            own.keys[-i] = OWK_TOP_KEY;
        sort_windows(&own, count, plan->rule.window);

        const bool are_full = unbegun == 0 && !found.has_nan;
        if (are_full && !found.has_negative_zero) {
            pick_from_full(plan, &own, count, output.data);
        } else {
            mark_missing(plan, &own, count, unbegun);
            pick_from_any(plan, &own, count, found.has_negative_zero);
        }
        const owk_plane results = {owk_finish_batch(plan, &own.batch, count, are_full), 0,
                                   plan->result_size};
        owk_copy_plane(output, results, 1, count, plan->result_size);
    }
}

__attribute__((cold)) void owk_plan_network(owk_window_plan *plan) {
    plan->cost = (double)INFINITY;
    if (LARGEST_NETWORK == 0 || plan->rule.window > LARGEST_NETWORK || plan->interleaves)
        return;
    plan->roll = roll_row;
    plan->most_rows = 1;
    plan->most_length = owk_min(plan->slice_length, TILE);
    plan->scratch_bytes =
        (3 * (LEAD + CHUNK) + LARGEST_NETWORK * CHUNK) * OWK_WIDTH + owk_batch_bytes(CHUNK);
    plan->cost = 3 + 3.0 * (double)plan->rule.window / KEY_LANES + 800 / (double)plan->slice_length;
}
