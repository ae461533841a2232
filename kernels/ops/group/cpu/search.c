/* A group's size chooses its search. Tiny groups are sorted by a network, one in each lane. Those
 * that fit the cache are searched as rows, each by one thread. The rest are selections of their
 * own, which all the threads share. */
#include "kernels/ops/group/cpu/search.h"

#include "kernels/lib/copy/transpose.h"
#include "kernels/lib/selection/cpu/select.h"
#include "kernels/lib/selection/cpu/sorting_network.h"

enum {
    MOST_IN_LANES = NETWORKS_UNROLL && !OWK_IS_SMALL ? 16 : 0,
    LANE_PITCH = KEY_LANES > 16 ? KEY_LANES : 16,
    LONGEST_ROW = 131071,
    /* For more picks, a longer row is quicker sorted than searched. */
    MOST_SEARCHED_PICKS = 32,
    LONGEST_ROW_FOR_MANY_PICKS = 256,
    ELEMENTS_PER_TASK = 1 << 15,
    COST_OF_ONE = 32, /* in bytes of memory traffic */
};

typedef struct group_search {
    const owk_grouping *grouping;
    const char *elements;
    const int64_t *starts;
    int64_t longest_row;
    char *scratch;
    int64_t scratch_bytes;
} group_search;

/* Tiny groups that wait for a vector's worth. */
typedef struct lane_batch {
    owk_key keys[KEY_LANES][LANE_PITCH]; /* with the top key after each group's */
    int64_t groups[KEY_LANES];
    int count;
} lane_batch;

static int64_t size_of_group(const group_search *search, int64_t group) {
    return search->starts[group + 1] - search->starts[group];
}

static void start_selection(const owk_grouping *grouping, owk_selection *selection) {
    *selection = (owk_selection){
        .slices = {.count = 1,
                   .dtypes = {grouping->dtype, OW_DTYPE_NONE, grouping->dtype, OW_INT64}},
        .rule = OWK_RANK_QUANTILES,
        .pick_count = 2 * grouping->quantiles.count,
        .pick_stride = grouping->group_count * OWK_WIDTH,
        .quantiles = grouping->quantiles};
    owk_slices *slices = &selection->slices;
    owk_slices_init(slices, OW_INTS(1, 1), 1);
    slices->along.strides[0][OWK_INPUT] = OWK_WIDTH;
}

static void aim_selection(const group_search *search, int64_t group, owk_selection *selection) {
    owk_slices *slices = &selection->slices;
    slices->length = slices->along.shape[0] = size_of_group(search, group);
    slices->data[OWK_INPUT] = (char *)search->elements + search->starts[group] * OWK_WIDTH;
    slices->data[OWK_VALUES] = search->grouping->picks + group * OWK_WIDTH;
    slices->data[OWK_INDICES] = (char *)(search->grouping->numbers + group);
}

/* It refuses a group that has -0.0, whose sign no key would keep. */
static bool add_to_batch(const group_search *search, int64_t group, owk_key_format format,
                         lane_batch *batch) {
    const char *elements = search->elements + search->starts[group] * OWK_WIDTH;
    const int64_t size = size_of_group(search, group);
    vec_mask negative_zeros = {0};
    int64_t nans = 0;
    for (int64_t i = 0; i < MOST_IN_LANES; i += KEY_LANES) {
        const vec_mask is_own =
            vec_first_lanes(owk_min(owk_max(size - i, 0), KEY_LANES), OWK_WIDTH);
        const vec_key bits = keys_load(elements + i * OWK_WIDTH), keys = keys_of(format, bits);
        keys_store(&batch->keys[batch->count][i],
                   keys_select(is_own, keys, keys_broadcast(OWK_TOP_KEY)));
        negative_zeros |= is_own & keys_are(bits, OWK_BOTTOM_KEY);
        nans += vec_count(is_own & keys_are(keys, OWK_TOP_KEY), OWK_WIDTH);
    }
    if (format.kind == OWK_KIND_FLOAT && vec_any(negative_zeros))
        return false;
    search->grouping->numbers[group] = owk_has_nan_key(format) ? size - nans : size;
    batch->groups[batch->count++] = group;
    return true;
}

static void search_batch(const owk_grouping *grouping, owk_key_format format, lane_batch *batch) {
    vec_key lanes[16];
    owk_copy_plane((owk_plane){(char *)lanes, VEC_BYTES, OWK_WIDTH},
                   (owk_plane){(char *)batch->keys, OWK_WIDTH, sizeof batch->keys[0]}, 16,
                   KEY_LANES, OWK_WIDTH);
    network_sort(lanes, 16);
    const owk_key *sorted = (const owk_key *)lanes;
    for (int64_t q = 0; q < grouping->quantiles.count; q++) {
        const double fraction = owk_quantile_at(&grouping->quantiles, q);
        owk_key *lower = (owk_key *)grouping->picks + 2 * q * grouping->group_count,
                *upper = lower + grouping->group_count;
#pragma GCC unroll 1
        for (int lane = 0; lane < batch->count; lane++) {
            const int64_t group = batch->groups[lane];
            const double position = owk_quantile_position(grouping->quantiles.method, fraction,
                                                          grouping->numbers[group]);
            const int64_t below = (int64_t)position, above = below + ((double)below < position);
            lower[group] = owk_bits_of_key(format, sorted[below * KEY_LANES + lane]);
            upper[group] = owk_bits_of_key(format, sorted[above * KEY_LANES + lane]);
        }
    }
    batch->count = 0;
}

/* Tasks are ranges of elements, in which a group counts as one more, so that they take about as
 * long however the labels are skewed. */
static int64_t first_group_from(const group_search *search, int64_t item) {
    int64_t low = 0;
    for (int64_t high = search->grouping->group_count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (search->starts[middle] + middle < item)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void search_short_groups(void *context, int64_t begin, int64_t end, int worker) {
    const group_search *search = context;
    const owk_grouping *grouping = search->grouping;
    const owk_key_format format = owk_key_format_of(grouping->dtype);
    const int64_t no_offsets[OWK_MAX_OPERANDS] = {0}, end_group = first_group_from(search, end);
    owk_selection selection;
    start_selection(grouping, &selection);
    lane_batch batch = {0};
    for (int64_t group = first_group_from(search, begin); group < end_group; group++) {
        const int64_t size = size_of_group(search, group);
        if (size == 0) {
            grouping->numbers[group] = 0;
        } else if (MOST_IN_LANES > 0 && size <= MOST_IN_LANES &&
                   add_to_batch(search, group, format, &batch)) {
            if (batch.count == KEY_LANES)
                search_batch(grouping, format, &batch);
        } else if (size <= search->longest_row) {
            aim_selection(search, group, &selection);
            owk_visit visit = {owk_source_at(&selection.slices, no_offsets), no_offsets,
                               .scratch = search->scratch + worker * search->scratch_bytes};
            visit.ahead = (owk_lookahead){visit.source.self + size * OWK_WIDTH, size * OWK_WIDTH};
            owk_select_in_row(&selection, &visit);
        }
    }
    if (MOST_IN_LANES > 0 && batch.count > 0)
        search_batch(grouping, format, &batch);
}

/* Each gives its scratch back, for the next to use. */
static ow_status search_long_group(owk_call *call, const group_search *search, int64_t group) {
    owk_selection selection;
    start_selection(search->grouping, &selection);
    aim_selection(search, group, &selection);
    owk_scratch_block *held = call->scratch;
    call->scratch = NULL;
    const ow_status status = owk_select_quantiles(call, &selection);
    if (call->scratch)
        owk_scratch_return(call->scratch);
    call->scratch = held;
    return status;
}

ow_status owk_search_groups(owk_call *call, const owk_grouping *grouping, const char *elements,
                            const int64_t *starts) {
    const int64_t groups = grouping->group_count, items = starts[groups] + groups;
    const bool has_many_picks = 2 * grouping->quantiles.count > MOST_SEARCHED_PICKS;
    group_search search = {grouping, elements, starts,
                           .longest_row =
                               has_many_picks ? LONGEST_ROW_FOR_MANY_PICKS : LONGEST_ROW};
    search.scratch_bytes = owk_row_bytes(owk_min(search.longest_row, starts[groups]));
    const int workers = owk_workers_for(owk_min(items, INT32_MAX) * COST_OF_ONE);
    if (!(search.scratch = owk_scratch(call, workers * search.scratch_bytes)))
        return OW_ERROR_OUT_OF_MEMORY;
    owk_parallel(workers, items, ELEMENTS_PER_TASK, search_short_groups, &search);
    for (int64_t group = 0; group < groups; group++)
        if (size_of_group(&search, group) > search.longest_row)
            OWK_TRY(search_long_group(call, &search, group));
    return OW_OK;
}
