/* A plain sum must have the bits of one in the compute type, in the order of the indices. */
#include <math.h>

#include "embedding_bag_reference.h"

enum { SUM, MEAN, MAX };

/* One element of a bag's result. */
typedef struct running {
    long double value, magnitudes;
    int64_t size, winner;
} running;

static long double real_at(const array *a, int64_t at) { return number_at(a, at).real; }

static void take(running *own, int64_t mode, ow_dtype dtype, long double x, int64_t row) {
    own->magnitudes += fabsl(x);
    if (mode == MEAN)
        own->value += x;
    else if (mode == SUM)
        own->value =
            dtype == OW_FLOAT64 ? (double)own->value + (double)x : (float)own->value + (float)x;
    else if (own->size == 0 || x > own->value)
        *own = (running){x, 0, own->size, row};
    own->size++;
}

static void finish(const running *all, int64_t mode, bool is_scaled, result *expected) {
    const ow_dtype dtype = expected->tensor->dtype;
    const long double rounding = dtype == OW_FLOAT64 ? 0x1p-52L : 0x1p-23L;
    expected->by_value = true;
    expected->ulps = mode == MEAN || is_scaled;
    for (int64_t at = 0; at < expected->tensor->count; at++) {
        const running own = all[at];
        const long double size = (long double)own.size;
        set_number(expected->tensor, at,
                   real_number(mode == MEAN && own.size ? own.value / size : own.value));
        if (is_scaled) /* a product may or may not be rounded before it is added */
            expected->margin = fmax(expected->margin, (double)(size * rounding * own.magnitudes));
        else if (mode == MEAN && own.size) /* up to 32 terms are added in the compute type */
            expected->margin = fmax(
                expected->margin, (double)(fminl(size, 32) / 2 * rounding * own.magnitudes / size));
    }
}

static bool holds_indices(const array *a) { return is_integer(a->dtype) && a->dtype != OW_BOOL; }

static ow_status check_bags(const embedding_bag_args *args) {
    const array *scales = args->per_sample_weights;
    if (args->weight->ndim != 2 || args->indices->ndim != 1 || args->offsets->ndim != 1)
        return OW_ERROR_SHAPE;
    if (!holds_indices(args->indices) || !holds_indices(args->offsets))
        return OW_ERROR_TYPE;
    if (args->mode < SUM || args->mode > MAX || (scales && args->mode != SUM))
        return OW_ERROR_ARGUMENT;
    if (scales && scales->dtype != args->weight->dtype)
        return OW_ERROR_TYPE;
    if (args->offsets->count < args->include_last_offset ||
        (scales && !same_ints(shape_of(scales), shape_of(args->indices))))
        return OW_ERROR_SHAPE;
    return OW_OK;
}

static ow_status check_entries(const embedding_bag_args *args) {
    for (int64_t at = 0; at < args->offsets->count; at++) {
        const int64_t offset = integer_at(args->offsets, at);
        if (offset > (at ? args->indices->count : 0) ||
            offset < (at ? integer_at(args->offsets, at - 1) : 0))
            return OW_ERROR_INDEX;
    }
    for (int64_t at = 0; at < args->indices->count; at++)
        if (integer_at(args->indices, at) < 0 ||
            integer_at(args->indices, at) >= args->weight->shape[0])
            return OW_ERROR_INDEX;
    return OW_OK;
}

static void make_results(const embedding_bag_args *args, bool is_forward_only, result *results) {
    const array *weight = args->weight, *scales = args->per_sample_weights;
    const bool is_narrow = args->indices->dtype == OW_INT32 && args->offsets->dtype == OW_INT32;
    const ow_dtype integers = is_narrow ? OW_INT32 : OW_INT64;
    const int64_t bags = args->offsets->count - args->include_last_offset;
    const bool is_quick = args->mode == SUM && args->padding_idx < 0 &&
                          size_of(weight->dtype) % 8 > 1 && weight->strides[1] == 1 &&
                          (!scales || scales->strides[0] == 1);
    const ow_ints shape = OW_INTS(bags, weight->shape[1]);
    const ow_ints sizes =
        OW_INTS(is_forward_only && args->mode == SUM ? args->offsets->count : bags);
    results[0] = (result){.tensor = new_array(weight->dtype, shape)};
    results[1] =
        (result){.tensor = new_array(integers, OW_INTS(is_quick ? 0 : args->indices->count))};
    results[2] = (result){.tensor = new_array(integers, sizes)};
    results[3] = (result){.tensor = new_array(integers, args->mode == MAX ? shape : sizes)};
}

static ow_status reduce_bags(const embedding_bag_args *args, bool is_forward_only,
                             result *results) {
    ow_status status = check_bags(args);
    if (status != OW_OK)
        return status;
    make_results(args, is_forward_only, results);
    if ((status = check_entries(args)) != OW_OK)
        return status;
    const array *weight = args->weight, *scales = args->per_sample_weights;
    const int64_t bags = results[0].tensor->shape[0], columns = weight->shape[1];
    running *all = allocate(bags * columns, sizeof *all);
    int64_t *sizes = allocate(bags, sizeof *sizes);
    for (int64_t entry = 0, bag = -1; entry < args->indices->count; entry++) {
        while (bag + 1 < args->offsets->count && integer_at(args->offsets, bag + 1) <= entry)
            bag++;
        if (results[1].tensor->count > 0)
            set_integer(results[1].tensor, entry, bag < bags ? bag : bags - 1);
        const int64_t row = integer_at(args->indices, entry);
        if (bag < 0 || bag == bags || row == args->padding_idx)
            continue;
        sizes[bag]++;
        for (int64_t column = 0; column < columns; column++)
            take(&all[bag * columns + column], args->mode, weight->dtype,
                 real_at(weight, row * columns + column) * (scales ? real_at(scales, entry) : 1),
                 row);
    }
    finish(all, args->mode, scales != NULL, results);
    for (int64_t bag = 0; bag < bags && args->mode != SUM; bag++)
        set_integer(results[2].tensor, bag, sizes[bag]);
    for (int64_t at = 0; at < results[3].tensor->count && args->mode != SUM; at++)
        set_integer(results[3].tensor, at, args->mode == MAX ? all[at].winner : sizes[at]);
    return OW_OK;
}

ow_status embedding_bag_reference(const embedding_bag_args *args, result *results) {
    return reduce_bags(args, false, results);
}

ow_status embedding_bag_forward_only_reference(const embedding_bag_forward_only_args *a,
                                               result *results) {
    return reduce_bags(&(embedding_bag_args){a->weight, a->indices, a->offsets,
                                             a->scale_grad_by_freq, a->mode, a->sparse,
                                             a->per_sample_weights, a->include_last_offset,
                                             a->padding_idx},
                       true, results);
}

ow_status embedding_backward_reference(const embedding_backward_args *args, result *results) {
    const array *dy = args->grad_output, *indices = args->indices;
    if (!holds_indices(indices))
        return OW_ERROR_TYPE;
    if (args->num_weights < 0)
        return OW_ERROR_ARGUMENT;
    if (dy->ndim == 0 || product_of((ow_ints){dy->shape, (size_t)dy->ndim - 1}) != indices->count)
        return OW_ERROR_SHAPE;
    const int64_t columns = dy->shape[dy->ndim - 1], mode = args->scale_grad_by_freq ? MEAN : SUM;
    results[0] = (result){.tensor = new_array(dy->dtype, OW_INTS(args->num_weights, columns))};
    running *all = allocate(results[0].tensor->count, sizeof *all);
    for (int64_t at = 0; at < dy->count; at++) {
        const int64_t index = integer_at(indices, at / columns);
        if (index == args->padding_idx)
            continue;
        if (index < 0 || index >= args->num_weights)
            return OW_ERROR_INDEX;
        take(&all[index * columns + at % columns], mode, dy->dtype, real_at(dy, at), index);
    }
    finish(all, mode, false, results);
    return OW_OK;
}
