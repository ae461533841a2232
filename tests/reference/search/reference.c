#include <math.h>
#include <string.h>

#include "search_reference.h"
#include "tests/reference/indexing.h"
#include "tests/reference/ordering.h"

static bool has_side(const searchsorted_args *args, const char *side) {
    return args->side && strcmp(args->side, side) == 0;
}

/* All are compared exactly, except that a 0-d float does not widen a sequence of floats. It
 * is then rounded, unless that would make it NaN, or it is below a float that has no sign. */
static const array *as_compared(const array *sought, const array *sequence) {
    const bool defers =
        sought->ndim == 0 && kind_of(sought->dtype) == REAL && kind_of(sequence->dtype) == REAL;
    if (!defers)
        return sought;
    const array *rounded = cast(sought, sequence->dtype);
    const uint64_t least = 0;
    const bool is_below = !sign_bit(sequence->dtype) &&
                          number_at(sought, 0).real < load_number(&least, sequence->dtype).real;
    return is_below || isnan(number_at(rounded, 0).real) ? sought : rounded;
}

static ow_status check_arguments(const searchsorted_args *args) {
    const array *sequence = args->sorted_sequence, *sought = args->self;
    if (args->side && !has_side(args, "right") && (args->right || !has_side(args, "left")))
        return OW_ERROR_ARGUMENT;
    if (sequence->ndim == 0 || (sequence->ndim > 1 && sought->ndim != sequence->ndim))
        return OW_ERROR_SHAPE;
    for (int d = 0; d < sequence->ndim - 1; d++)
        if (sought->shape[d] != sequence->shape[d])
            return OW_ERROR_SHAPE;
    if (args->sorter && !is_index_dtype(args->sorter->dtype))
        return OW_ERROR_TYPE;
    if (args->sorter && !same_ints(shape_of(args->sorter), shape_of(sequence)))
        return OW_ERROR_SHAPE;
    return OW_OK;
}

/* The sequences' elements in the sorter's order, or NULL if it is out of range. */
static const ranked *in_order(const array *sequence, const array *sorter, int64_t length) {
    ranked *ordered = allocate(sequence->count, sizeof *ordered);
    for (int64_t at = 0; at < sequence->count; at++) {
        const int64_t index = sorter ? index_at(sorter, at) : at % length;
        if (index < 0 || index >= length)
            return NULL;
        ordered[at] = ranked_element(sequence, at - at % length + index);
    }
    return ordered;
}

/* It counts what lies before each value, so it cannot share a bisection's mistake. */
ow_status searchsorted_reference(const searchsorted_args *args, result *results) {
    const ow_status status = check_arguments(args);
    if (status != OW_OK)
        return status;
    const array *sequence = args->sorted_sequence, *sought = as_compared(args->self, sequence);
    array *found = results[0].tensor =
        new_array(args->out_int32 ? OW_INT32 : OW_INT64, shape_of(sought));
    const int64_t length = length_along(sequence, -1);
    const ranked *ordered = in_order(sequence, args->sorter, length);
    if (!ordered)
        return OW_ERROR_INDEX;

    const bool right = args->right || has_side(args, "right");
    for (int64_t at = 0; at < sought->count; at++) {
        const ranked *row =
            ordered + (sequence->ndim > 1 ? at / length_along(sought, -1) * length : 0);
        const ranked value = ranked_element(sought, at);
        int64_t before = 0;
        for (int64_t i = 0; i < length; i++)
            before += right ? !precedes(value, row[i]) : precedes(row[i], value);
        set_integer(found, at, before);
    }
    return OW_OK;
}
