/* Every operator here puts equal items in groups. An item is an element, or a row of them. Groups
 * follow the items' stable sort, or for consecutive ones their own order, and a group's value is
 * its first item. */
#pragma once

#include "kernels/lib/keys/key.h"
#include "kernels/lib/slices/arrays.h"
#include "kernels/lib/sorting/sorting.h"

OWK_BEGIN_C

/* All but the values are NULL unless they are wanted. */
typedef struct owk_group_results {
    char *values;
    int64_t *firsts;  /* the position of each group's first item */
    int64_t *inverse; /* the group of each item */
    int64_t *counts;
} owk_group_results;

typedef struct owk_grouping {
    const char *items; /* an aligned array */
    ow_dtype dtype;
    int64_t count, width; /* of the items, and of each in elements: at least 1 */
    bool is_consecutive;
    bool merges_nans; /* else an item with a NaN equals no other */
    bool wants_firsts, wants_inverse, wants_counts;
    struct owk_unique_outputs *outputs; /* for owk_open_group_results */
} owk_grouping;

OWK_INLINE bool owk_wants_positions(const owk_grouping *grouping) {
    return grouping->wants_firsts || grouping->wants_inverse;
}

OWK_INLINE bool owk_parts_nans(const owk_grouping *grouping, owk_key_format format) {
    return !grouping->merges_nans && owk_has_nan_key(format);
}

OWK_INLINE owk_key owk_key_of_item(const owk_grouping *grouping, owk_key_format format,
                                   int64_t item, int64_t column) {
    return owk_key_of(format, ((const owk_key *)grouping->items)[item * grouping->width + column]);
}

OWK_INLINE bool owk_items_differ(const owk_grouping *grouping, owk_key_format format, int64_t a,
                                 int64_t b) {
    for (int64_t column = 0; column < grouping->width; column++) {
        const owk_key key = owk_key_of_item(grouping, format, a, column);
        if (key != owk_key_of_item(grouping, format, b, column) ||
            (key == OWK_TOP_KEY && owk_parts_nans(grouping, format)))
            return true;
    }
    return false;
}

/* The items in an order in which each group is a run. */
typedef struct owk_runs {
    owk_grouping grouping;
    const int64_t
        *order;       /* the position of each in the input; NULL for their own, or if unwanted */
    bool is_gathered; /* the grouping's items are now a copy in that order */
} owk_runs;

OWK_INLINE int64_t owk_position_at(const owk_runs *runs, int64_t rank) {
    return runs->order ? runs->order[rank] : rank;
}

OWK_INLINE int64_t owk_item_at(const owk_runs *runs, int64_t rank) {
    return runs->is_gathered ? rank : owk_position_at(runs, rank);
}

/* Each backend provides the next three. The first may do the whole job without a sort. */
#define owk_try_counting OWK_INSTANCE(owk_try_counting)
ow_status owk_try_counting(owk_call *call, const owk_grouping *grouping, bool *is_done);

/* The stable order of rows, compared element by element. */
#define owk_order_rows OWK_INSTANCE(owk_order_rows)
ow_status owk_order_rows(owk_call *call, const owk_grouping *grouping, const int64_t **order);

#define owk_write_runs OWK_INSTANCE(owk_write_runs)
ow_status owk_write_runs(owk_call *call, const owk_runs *runs);

/* A backend calls this once it knows how many groups there are, and has taken all its scratch or
 * will before it writes. */
#define owk_open_group_results OWK_INSTANCE(owk_open_group_results)
ow_status owk_open_group_results(owk_call *call, const owk_grouping *grouping, int64_t groups,
                                 owk_group_results *results);

/* A stable ascending sort of one array. Either result may be NULL. */
static inline ow_status owk_sort_array(owk_call *call, ow_dtype dtype, const void *input,
                                       int64_t count, void *values, int64_t *indices) {
    const owk_array_rows rows = {dtype, 1, count, count, input, values, indices};
    owk_sorting sorting;
    owk_describe_array_rows(&sorting.slices, rows);
    sorting.descending = false;
    sorting.kept = count;
    return owk_sort(call, &sorting);
}

OWK_END_C
