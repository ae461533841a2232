/* The one request of this family: each bag of entries picks rows of a table, and reduces them in
 * order to one row of the result. An embedding's backward step is the same, with a bag for each row
 * of the weight, whose entries are the rows of grad_output that fall on it. */
#pragma once

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

/* PyTorch's values of the argument `mode`. */
enum { OWK_BAG_SUM, OWK_BAG_MEAN, OWK_BAG_MAX };

/* Pointers that a call has no use for are NULL. */
typedef struct owk_bags {
    int mode;
    ow_dtype dtype; /* of the table, the scales and the result */
    const char *table;
    int64_t table_rows, columns, row_stride, column_stride; /* the strides count elements */

    int64_t count, entry_count, start_count;
    const int64_t *starts;  /* a bag ends at the next start, if there is one */
    const int64_t *entries; /* the row that each picks */
    int64_t padding;        /* entries that pick this row are passed over */
    const char *scales;     /* one for each entry */

    char *result;
    int64_t *winners;  /* the row of each maximum */
    int64_t *sizes[2]; /* each has one for each bag, in which padding does not count */
} owk_bags;

OWK_INLINE int64_t owk_end_of_bag(const owk_bags *bags, int64_t bag) {
    return bag + 1 < bags->start_count ? bags->starts[bag + 1] : bags->entry_count;
}

OWK_INLINE bool owk_is_sound_start(const owk_bags *bags, int64_t at) {
    const int64_t start = bags->starts[at];
    return at == 0 ? start == 0 : start >= bags->starts[at - 1] && start <= bags->entry_count;
}

ow_status owk_fail_bag_index(int64_t value, int64_t rows);
ow_status owk_fail_bag_offset(int64_t value, int64_t entry_count);

#ifdef OWK_TARGET
/* Each backend provides the rest. This says whether it reads a table where it lies. */
#define owk_reads_bag_table OWK_INSTANCE(owk_reads_bag_table)
bool owk_reads_bag_table(const ow_tensor *table);

/* Checks the starts and the entries, and gives each entry's bag unless `bag_numbers` is NULL. It
 * also zeroes `zero_count` of each array of sizes. */
#define owk_open_bags OWK_INSTANCE(owk_open_bags)
ow_status owk_open_bags(owk_call *call, const owk_bags *bags, int64_t *bag_numbers,
                        int64_t zero_count);

/* Checks `indices`, which name a bag for each row of the table, and sets the starts and the entries
 * by a stable sort. Rows that have the index `left_out` go in no bag. */
#define owk_fill_bags OWK_INSTANCE(owk_fill_bags)
ow_status owk_fill_bags(owk_call *call, const int64_t *indices, int64_t left_out, owk_bags *bags);

#define owk_reduce_bags OWK_INSTANCE(owk_reduce_bags)
ow_status owk_reduce_bags(owk_call *call, const owk_bags *bags);
#endif

OWK_END_C
