#include <math.h>

#include "embedding_bag_reference.h"

typedef void attempt(const embedding_bag_args *args);

static ow_dtype any_integers(void) {
    return ONE_OF(ow_dtype, OW_INT64, OW_INT64, OW_INT32, OW_INT32, OW_UINT16);
}

static array *any_indices(ow_ints shape, int64_t rows) {
    array *made = new_array(any_integers(), shape);
    for (int64_t at = 0; at < made->count; at++)
        set_integer(made, at, random_below(rows));
    return made;
}

static array *often_plain(array *a) { return one_in(2) ? a : in_any_layout(a); }

/* On both sides of a vector, a strip of them, and a piece. */
static int64_t any_columns(void) { return ONE_OF(int64_t, 0, 1, 3, 8, 8, 24, 37, 70, 72); }

static embedding_bag_args any_bags(ow_dtype dtype, int64_t columns, int64_t entries,
                                   int64_t starts) {
    const int64_t rows = random_between(1, 9), mode = random_below(3);
    const bool has_scales = mode == 0 && one_in(3), has_last = starts > 0 && one_in(3);
    array *offsets = new_array(any_integers(), OW_INTS(starts));
    for (int64_t at = 1, offset = 0; at < starts; at++) {
        offset += random_below(2 * (entries - offset) / (starts - at + 1) + 1);
        set_integer(offsets, at, has_last && at == starts - 1 && !one_in(4) ? entries : offset);
    }
    return (embedding_bag_args){
        .weight = often_plain(
            patterned(dtype, OW_INTS(rows, columns), mode == 2 && one_in(2) ? SPECIAL : MODERATE)),
        .indices = often_plain(any_indices(OW_INTS(entries), rows)),
        .offsets = in_writable_layout(offsets),
        .mode = mode,
        .per_sample_weights =
            has_scales ? often_plain(patterned(dtype, OW_INTS(entries), MODERATE)) : NULL,
        .include_last_offset = has_last,
        .padding_idx = one_in(3) ? random_below(rows) : -1};
}

static void try_faults(ow_dtype dtype, attempt *try_one) {
    for (int fault = 0; fault < 10; fault++) {
        embedding_bag_args args = {.weight = patterned(dtype, OW_INTS(3, 2), MODERATE),
                                   .indices = array_of(OW_INT64, OW_INTS(3), OW_FLOATS(0, 2, 1)),
                                   .offsets = array_of(OW_INT64, OW_INTS(2), OW_FLOATS(0, 1)),
                                   .padding_idx = -1};
        switch (fault) {
        case 0:
            args.indices = array_of(OW_INT64, OW_INTS(2), OW_FLOATS(0, ONE_OF(double, 3, -1)));
            break;
        case 1:
            args.offsets = array_of(OW_INT64, OW_INTS(1), OW_FLOATS(ONE_OF(double, 1, -9)));
            break;
        case 2: args.offsets = array_of(OW_INT64, OW_INTS(3), OW_FLOATS(0, 2, 1)); break;
        case 3: args.offsets = array_of(OW_INT64, OW_INTS(2), OW_FLOATS(0, 4e9)); break;
        case 4: args.weight = new_array(dtype, OW_INTS(3)); break;
        case 5: args.indices = new_array(OW_FLOAT32, OW_INTS(3)); break;
        case 6: args.mode = 3; break;
        case 7: args.per_sample_weights = new_array(dtype, OW_INTS(2)); break;
        case 8: args.per_sample_weights = new_array(OW_INT8, OW_INTS(3)); break;
        default:
            args.offsets = new_array(OW_INT64, OW_INTS(0));
            args.include_last_offset = true;
            break;
        }
        try_one(&args);
    }
}

static void try_small_bags(ow_dtype dtype, int count, attempt *try_one) {
    for (int i = 0; i <= rounds(count); i++) {
        const embedding_bag_args args =
            any_bags(dtype, any_columns(), random_below(80), random_below(6));
        try_one(&args);
    }
}

static void bag_on(const embedding_bag_args *args) { check_sample(args); }

static void forward_only_on(const embedding_bag_args *a) {
    try_embedding_bag_forward_only(a->weight, a->indices, a->offsets, false, a->mode, false,
                                   a->per_sample_weights, a->include_last_offset, a->padding_idx);
}

void embedding_bag_samples(ow_dtype dtype) {
    try_small_bags(dtype, 32, bag_on);
    for (int i = 0; i < rounds(3); i++) { /* several pieces, and threads */
        const embedding_bag_args args =
            any_bags(dtype, 1031, size_of(dtype) >= 4 && i == 0 ? 64 : 5, 4);
        bag_on(&args);
    }
    try_faults(dtype, bag_on);
    /* Their sum is out of range, but not their mean. */
    array *largest = new_array(dtype, OW_INTS(1, 1));
    set_number(largest, 0, real_number(greatest_of(dtype)));
    try_embedding_bag(largest, new_array(OW_INT64, OW_INTS(5)), new_array(OW_INT64, OW_INTS(1)),
                      false, 1, false, NULL, false, -1);
}

void embedding_bag_forward_only_samples(ow_dtype dtype) {
    try_small_bags(dtype, 8, forward_only_on);
}

static void try_gradient(ow_dtype dtype, ow_ints shape, int64_t columns) {
    const int64_t rows = random_between(1, 12);
    ow_ints whole;
    int64_t *sizes = new_ints(shape.size + 1, &whole);
    for (size_t d = 0; d <= shape.size; d++)
        sizes[d] = d < shape.size ? shape.data[d] : columns;
    try_embedding_backward(often_plain(patterned(dtype, whole, MODERATE)),
                           often_plain(any_indices(shape, rows)), rows,
                           one_in(2) ? -1 : random_below(rows), one_in(3));
}

void embedding_backward_samples(ow_dtype dtype) {
    try_gradient(dtype, OW_INTS(4), 3);
    for (int i = 0; i < rounds(20); i++)
        try_gradient(dtype, any_shape(0, 2, 7), any_columns());
    for (int i = 0; i < rounds(size_of(dtype) >= 4); i++)
        try_gradient(dtype, OW_INTS(300), 250);
    for (int64_t rows = -1; rows <= 2; rows++)
        try_embedding_backward(new_array(dtype, OW_INTS(2, 3)),
                               array_of(OW_INT64, OW_INTS(2), OW_FLOATS(1, -1)), rows, -1, false);
    try_embedding_backward(new_array(dtype, OW_INTS(2, 3)), new_array(OW_INT64, OW_INTS(3)), 2, -1,
                           false);
    try_embedding_backward(new_array(dtype, OW_INTS(2, 3)), new_array(OW_BOOL, OW_INTS(2)), 2, -1,
                           false);
}
