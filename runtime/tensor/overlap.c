/* Two elements share a byte when a sum of strides, each taken between 0 and some number of times,
 * hits a target. The search tries the largest stride first; it is cut short by how far the rest can
 * reach and by their common divisor, which settles views of ordinary tensors in a few steps. */
#include "runtime/tensor/overlap.h"

#include "runtime/tensor/device.h"

enum { MAX_TERMS = 2 * OW_MAX_DIMS + 1, MAX_STEPS = 1 << 20 };

typedef struct term {
    int64_t stride, most;   /* positive */
    int64_t reach, divisor; /* of this term and all later ones */
} term;

typedef struct equation {
    term terms[MAX_TERMS]; /* by falling stride */
    int count;
    int64_t target, steps;
} equation;

static void start(equation *sum, int64_t target) {
    sum->count = 0;
    sum->target = target;
    sum->steps = 0;
}

/* Adds stride * x, for any x from `least` to `most`. */
static void add_term(equation *sum, int64_t stride, int64_t least, int64_t most) {
    sum->target -= stride * (stride < 0 ? most : least);
    const term added = {.stride = owk_abs(stride), .most = most - least};
    if (added.stride == 0 || added.most == 0)
        return;
    int at = 0;
    while (at < sum->count && sum->terms[at].stride > added.stride)
        at++;
    if (at < sum->count && sum->terms[at].stride == added.stride) {
        sum->terms[at].most += added.most;
        return;
    }
    memmove(&sum->terms[at + 1], &sum->terms[at], (size_t)(sum->count++ - at) * sizeof added);
    sum->terms[at] = added;
}

static bool search(equation *sum, int at, int64_t target) {
    if (at == sum->count)
        return target == 0;
    const term *first = &sum->terms[at];
    if (target < 0 || target > first->reach || target % first->divisor != 0)
        return false;
    const int64_t rest_reach = first->reach - first->stride * first->most;
    for (int64_t x = owk_min(first->most, target / first->stride); x >= 0; x--) {
        const int64_t rest = target - x * first->stride;
        if (rest > rest_reach)
            break;
        if (++sum->steps > MAX_STEPS || search(sum, at + 1, rest))
            return true;
    }
    return false;
}

static bool has_solution(equation *sum) {
    int64_t reach = 0, divisor = 0;
    for (int i = sum->count - 1; i >= 0; i--) {
        term *last = &sum->terms[i];
        last->reach = reach += last->stride * last->most;
        last->divisor = divisor = owk_gcd(last->stride, divisor);
    }
    return search(sum, 0, sum->target);
}

static void add_dimensions(equation *sum, const ow_tensor *tensor, int64_t unit_stride) {
    for (int d = 0; d < tensor->geometry.ndim; d++)
        add_term(sum, tensor->geometry.strides[d] * unit_stride, 0, tensor->geometry.shape[d] - 1);
}

bool owk_overlap(const ow_tensor *a, const ow_tensor *b) {
    const uintptr_t a_low = (uintptr_t)a->storage->data, b_low = (uintptr_t)b->storage->data;
    if (a_low >= b_low + (uintptr_t)b->storage->size ||
        b_low >= a_low + (uintptr_t)a->storage->size || a->storage->is_placeholder ||
        b->storage->is_placeholder || !owk_same_device(owk_device(a), owk_device(b)) ||
        !owk_numel(a) || !owk_numel(b))
        return false;

    const int64_t a_size = owk_size_of(a->dtype), b_size = owk_size_of(b->dtype);
    const int64_t distance = (int64_t)((uintptr_t)owk_data(b) - (uintptr_t)owk_data(a));
    /* Counting in the largest unit that divides everything keeps the divisor test sharp. */
    const int64_t unit = owk_gcd(owk_abs(distance), owk_min(a_size, b_size));
    equation sum;
    start(&sum, distance / unit);
    add_dimensions(&sum, a, a_size / unit);
    add_dimensions(&sum, b, -b_size / unit);
    add_term(&sum, 1, 1 - b_size / unit, a_size / unit - 1);
    return has_solution(&sum);
}

/* Two indices first differ in some dimension, by at least 1, and by anything in the later ones. */
bool owk_overlaps_itself(const ow_tensor *tensor) {
    const owk_geometry *geometry = &tensor->geometry;
    if (owk_is_contiguous(geometry))
        return false;
    for (int first = 0; first < geometry->ndim; first++) {
        if (geometry->shape[first] == 1)
            continue;
        equation sum;
        start(&sum, 0);
        add_term(&sum, geometry->strides[first], 1, geometry->shape[first] - 1);
        for (int d = first + 1; d < geometry->ndim; d++)
            add_term(&sum, geometry->strides[d], 1 - geometry->shape[d], geometry->shape[d] - 1);
        if (has_solution(&sum))
            return true;
    }
    return false;
}

bool owk_same_elements(const ow_tensor *a, const ow_tensor *b) {
    if (owk_data(a) != owk_data(b) || owk_size_of(a->dtype) != owk_size_of(b->dtype) ||
        owk_numel(a) != owk_numel(b))
        return false;
    /* From the last dimension, as broadcasting pairs them. */
    for (int i = a->geometry.ndim - 1, j = b->geometry.ndim - 1; i >= 0 && j >= 0; i--, j--)
        if (a->geometry.shape[i] != b->geometry.shape[j] ||
            (a->geometry.shape[i] > 1 && a->geometry.strides[i] != b->geometry.strides[j]))
            return false;
    return true;
}
