#include "partition_reference.h"
#include "tests/reference/ordering.h"

/* Each element goes to the next free place from `firsts[its rank]` on. */
static void place_slices(const slices *s, const int64_t *firsts, array *values, array *indices) {
    int64_t *ranks = allocate(s->length, sizeof *ranks), *used = allocate(s->length, sizeof *used);
    sorting ascending = {.slices = s};
    for (int64_t slice = 0; slice < s->count; slice++) {
        const sorted_slice sorted = sort_slice(&ascending, slice);
        for (int64_t rank = 0; rank < s->length; rank++) {
            ranks[sorted.elements[rank].index] = rank;
            used[rank] = 0;
        }
        for (int64_t i = 0; i < s->length; i++) {
            const int64_t first = firsts[ranks[i]];
            const int64_t to = slice_position(s, slice, first + used[first]++);
            copy_element(values, to, s->of, slice_position(s, slice, i));
            set_integer(indices, to, i);
        }
    }
}

static ow_status partition_both(const array *self, ow_ints kth, int64_t dim, array **values,
                                array **indices) {
    slices s;
    if (!slice_along(self, dim, &s))
        return OW_ERROR_INDEX;
    bool *is_pivot = allocate(s.length, sizeof *is_pivot);
    for (size_t i = 0; i < kth.size; i++) {
        if (kth.data[i] < -s.length || kth.data[i] >= s.length)
            return OW_ERROR_INDEX;
        is_pivot[(kth.data[i] + s.length) % s.length] = true;
    }
    int64_t *firsts = allocate(s.length, sizeof *firsts);
    for (int64_t rank = 1; rank < s.length; rank++)
        firsts[rank] = is_pivot[rank] || is_pivot[rank - 1] ? rank : firsts[rank - 1];
    *values = new_array(self->dtype, shape_of(self));
    *indices = new_array(OW_INT64, shape_of(self));
    place_slices(&s, firsts, *values, *indices);
    return OW_OK;
}

ow_status partition_reference(const partition_args *args, result *results) {
    array *indices;
    return partition_both(args->self, args->kth, args->dim, &results[0].tensor, &indices);
}

ow_status argpartition_reference(const argpartition_args *args, result *results) {
    array *values;
    return partition_both(args->self, args->kth, args->dim, &values, &results[0].tensor);
}

ow_status topk_unsorted_reference(const topk_unsorted_args *args, result *results) {
    slices s;
    if (!slice_along(args->self, args->dim, &s) || args->k < 0 || args->k > s.length)
        return OW_ERROR_INDEX;
    const int64_t k = args->self->ndim ? args->k : 1;
    array *values = results[0].tensor = per_slice(&s, args->self->dtype, k, true);
    array *indices = results[1].tensor = per_slice(&s, OW_INT64, k, true);
    bool *is_kept = allocate(s.length, sizeof *is_kept);
    sorting how = {.slices = &s, .is_descending = args->largest};
    for (int64_t slice = 0; slice < s.count; slice++) {
        const sorted_slice sorted = sort_slice(&how, slice);
        for (int64_t rank = 0; rank < s.length; rank++)
            is_kept[sorted.elements[rank].index] = rank < k;
        for (int64_t i = 0, done = 0; i < s.length; i++) {
            if (!is_kept[i])
                continue;
            const int64_t to = position_with_length(&s, k, slice, done++);
            copy_element(values, to, s.of, slice_position(&s, slice, i));
            set_integer(indices, to, i);
        }
    }
    return OW_OK;
}
