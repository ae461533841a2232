#include <float.h>
#include <math.h>

#include "fold_reference.h"
#include "tests/reference/rules.h"

typedef struct window {
    int64_t size[2], taps[2], dilation[2], padding[2], stride[2], positions[2];
} window;

static ow_status read_pair(ow_ints list, int64_t least, int64_t *pair) {
    if (list.size != 1 && list.size != 2)
        return OW_ERROR_ARGUMENT;
    for (size_t d = 0; d < 2; d++) {
        pair[d] = list.data[d % list.size];
        if (pair[d] < least || pair[d] > MOST_ELEMENTS)
            return pair[d] < least ? OW_ERROR_ARGUMENT : OW_ERROR_OVERFLOW;
    }
    return OW_OK;
}

static ow_status read_window(ow_ints size, const im2col_args *args, window *own) {
    const ow_status statuses[] = {
        read_pair(size, 1, own->size), read_pair(args->kernel_size, 1, own->taps),
        read_pair(args->dilation, 1, own->dilation), read_pair(args->padding, 0, own->padding),
        read_pair(args->stride, 1, own->stride)};
    for (int64_t i = 0; i < COUNT_OF(statuses); i++)
        if (statuses[i] != OW_OK)
            return statuses[i];
    for (int d = 0; d < 2; d++) {
        const long double room =
            own->size[d] - 1 + 2.0L * own->padding[d] - (own->taps[d] - 1.0L) * own->dilation[d];
        if (room < 0)
            return OW_ERROR_SHAPE;
        own->positions[d] = (int64_t)room / own->stride[d] + 1;
    }
    const long double count = (long double)own->positions[0] * own->positions[1];
    return count > MOST_ELEMENTS ? OW_ERROR_OVERFLOW : OW_OK;
}

/* The element of the images that an element of the columns is; -1 for padding. */
static int64_t source_of(const window *own, int64_t at) {
    const int64_t positions = own->positions[0] * own->positions[1],
                  taps = own->taps[0] * own->taps[1];
    const int64_t position[] = {at % positions / own->positions[1], at % own->positions[1]};
    const int64_t tap[] = {at / positions % taps / own->taps[1], at / positions % own->taps[1]};
    int64_t source = at / positions / taps;
    for (int d = 0; d < 2; d++) {
        const int64_t index =
            position[d] * own->stride[d] + tap[d] * own->dilation[d] - own->padding[d];
        if (index < 0 || index >= own->size[d])
            return -1;
        source = source * own->size[d] + index;
    }
    return source;
}

/* Of `ndim` dimensions that are not empty, after a batch or none. */
static bool has_rank(const array *self, int ndim) {
    return (self->ndim == ndim || self->ndim == ndim + 1) &&
           product_of((ow_ints){self->shape + self->ndim - ndim, (size_t)ndim}) > 0;
}

ow_status im2col_reference(const im2col_args *args, result *results) {
    const array *self = args->self;
    if (!has_rank(self, 3))
        return OW_ERROR_SHAPE;
    window own;
    const ow_status status = read_window((ow_ints){self->shape + self->ndim - 2, 2}, args, &own);
    if (status != OW_OK)
        return status;
    const int64_t shape[] = {self->shape[0],
                             self->shape[self->ndim - 3] * own.taps[0] * own.taps[1],
                             own.positions[0] * own.positions[1]};
    array *out = new_array(self->dtype, (ow_ints){shape + 4 - self->ndim, (size_t)self->ndim - 1});
    for (int64_t at = 0; at < out->count; at++)
        if (source_of(&own, at) >= 0)
            copy_element(out, at, self, source_of(&own, at));
    results[0] = (result){.tensor = out, .by_value = self->dtype == OW_BOOL};
    return OW_OK;
}

static void add_integers(const array *self, const window *own, array *out) {
    for (int64_t at = 0; at < self->count; at++) {
        if (source_of(own, at) < 0)
            continue;
        void *to = element_at(out, source_of(own, at));
        const uint64_t sum = load_bits(to, out->dtype),
                       term = load_bits(element_at(self, at), out->dtype);
        store_bits(to, out->dtype, out->dtype == OW_BOOL ? sum || term : sum + term);
    }
}

/* Gives how far the roundings of a sum could move it. */
static double add_floats(const array *self, const window *own, array *out) {
    number *sums = allocate(out->count, sizeof *sums);
    long double greatest = 0;
    for (int64_t at = 0; at < self->count; at++) {
        const int64_t to = source_of(own, at);
        const number term = number_at(self, at);
        if (to >= 0)
            sums[to] = (number){sums[to].real + term.real, sums[to].imaginary + term.imaginary};
        greatest = fmaxl(greatest, fabsl(term.real) + fabsl(term.imaginary));
    }
    for (int64_t at = 0; at < out->count; at++)
        set_number(out, at, sums[at]);
    const int64_t taps = own->taps[0] * own->taps[1];
    return (double)(greatest * taps * taps) *
           (size_of(out->dtype) >= 8 ? DBL_EPSILON : FLT_EPSILON);
}

ow_status col2im_reference(const col2im_args *args, result *results) {
    const array *self = args->self;
    if (!has_rank(self, 2))
        return OW_ERROR_SHAPE;
    window own;
    const im2col_args lists = {NULL, args->kernel_size, args->dilation, args->padding,
                               args->stride};
    const ow_status status = read_window(args->output_size, &lists, &own);
    if (status != OW_OK)
        return status;
    const int64_t taps = own.taps[0] * own.taps[1], *sizes = self->shape + self->ndim - 2;
    if (sizes[0] % taps != 0 || sizes[1] != own.positions[0] * own.positions[1])
        return OW_ERROR_SHAPE;
    const int64_t shape[] = {self->shape[0], sizes[0] / taps, own.size[0], own.size[1]};
    array *out = new_array(self->dtype, (ow_ints){shape + 3 - self->ndim, (size_t)self->ndim + 1});
    results[0] = (result){.tensor = out};
    if (is_integer(self->dtype))
        add_integers(self, &own, out);
    else
        results[0] =
            (result){.tensor = out, .ulps = 1, .margin = DBL_MIN + add_floats(self, &own, out)};
    return OW_OK;
}
