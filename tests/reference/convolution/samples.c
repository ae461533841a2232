#include <math.h>

#include "convolution_reference.h"
#include "tests/reference/rules.h"

/* The channels and the filters are those of a group. */
typedef struct layer {
    int64_t batch, groups, channels, filters;
    int dims;
    bool is_transposed;
    int64_t size[3], taps[3], stride[3], padding[3], dilation[3], extra[3];
} layer;

typedef enum arrangement { CHANNELS_FIRST, CHANNELS_LAST, ANY_LAYOUT } arrangement;

typedef struct sample {
    layer is;
    ow_dtype dtype;
    arrangement order;
    bool is_whole; /* so that the sums are exact, and no wrong term can hide */
} sample;

static array *filled(const sample *own, ow_ints shape) {
    if (own->dtype != OW_BOOL && (is_integer(own->dtype) || !own->is_whole))
        return patterned(own->dtype, shape, is_integer(own->dtype) ? ANY_BITS : MODERATE);
    array *made = new_array(own->dtype, shape), *choices = new_array(own->dtype, OW_INTS(15));
    for (int64_t at = 0; at < choices->count; at++)
        set_number(choices, at,
                   own->dtype == OW_BOOL ? real_number(at < 3) : (number){at % 5 - 2, at % 3 - 1});
    for (int64_t at = 0; at < made->count; at++)
        copy_element(made, at, choices, random_below(choices->count));
    return made;
}

static array *arranged(const sample *own, int64_t first, int64_t second, const int64_t *space) {
    ow_ints shape;
    int64_t *sizes = new_ints((size_t)own->is.dims + 2, &shape);
    int64_t order[5] = {0};
    sizes[0] = first;
    sizes[1] = second;
    for (int d = 0; d < own->is.dims; d++) {
        sizes[d + 2] = space[d];
        order[d + 1] = d + 2;
    }
    order[own->is.dims + 1] = 1;
    array *made = filled(own, shape);
    if (own->order == CHANNELS_LAST)
        set_dense_strides(made, order);
    return own->order == ANY_LAYOUT ? in_any_layout(made) : made;
}

static int64_t result_size(const layer *is, int d) {
    const int64_t excess = (is->taps[d] - 1) * is->dilation[d] - 2 * is->padding[d];
    if (is->is_transposed)
        return (is->size[d] - 1) * is->stride[d] + excess + is->extra[d] + 1;
    return is->size[d] <= excess ? 0 : (is->size[d] - 1 - excess) / is->stride[d] + 1;
}

static ow_ints list_of(const layer *is, const int64_t *values) {
    return (ow_ints){values, (size_t)is->dims};
}

static void try_sample(sample own, bool is_backward) {
    const layer *is = &own.is;
    const int64_t filters = is->groups * is->filters, channels = is->groups * is->channels;
    array *input = arranged(&own, is->batch, channels, is->size);
    array *weight = is->is_transposed ? arranged(&own, channels, is->filters, is->taps)
                                      : arranged(&own, filters, is->channels, is->taps);
    if (!is_backward) {
        if (kind_of(own.dtype) == REAL && input->count > 0 && one_in(6))
            set_number(input, random_below(input->count), real_number(NAN));
        try_convolution(
            input, weight, one_in(3) ? NULL : in_any_layout(filled(&own, OW_INTS(filters))),
            list_of(is, is->stride), list_of(is, is->padding), list_of(is, is->dilation),
            is->is_transposed, list_of(is, is->extra), is->groups);
        return;
    }
    int64_t sizes[3];
    for (int d = 0; d < is->dims; d++)
        sizes[d] = result_size(is, d) < 0 ? 0 : result_size(is, d);
    const bool is_any = own.order == ANY_LAYOUT && one_in(2);
    const bool mask[] = {!is_any || one_in(2), !is_any || one_in(2), !is_any || one_in(2)};
    try_convolution_backward(arranged(&own, is->batch, channels ? filters : 0, sizes), input,
                             weight, NULL, list_of(is, is->stride), list_of(is, is->padding),
                             list_of(is, is->dilation), is->is_transposed, list_of(is, is->extra),
                             is->groups, (ow_bools){mask, 3});
}

/* With the same window along each dimension. */
static layer square(int64_t groups, int64_t channels, int64_t filters, ow_ints size, int64_t taps,
                    int64_t stride, int64_t padding) {
    layer is = {.batch = size.data[0], groups, channels, filters, (int)size.size - 1};
    for (int d = 0; d < is.dims; d++) {
        is.size[d] = size.data[d + 1];
        is.taps[d] = taps;
        is.stride[d] = stride;
        is.padding[d] = padding;
        is.dilation[d] = 1;
    }
    return is;
}

static layer any_layer(void) {
    const bool has_many_groups = one_in(3);
    layer is = {.batch = one_in(20) ? 0 : random_between(1, 2),
                .groups = has_many_groups ? random_between(2, 9) : random_between(1, 2),
                .channels = has_many_groups ? ONE_OF(int, 1, 1, 2) : ONE_OF(int, 1, 2, 3, 9),
                .filters = has_many_groups ? ONE_OF(int, 1, 1, 2) : ONE_OF(int, 1, 2, 5, 6),
                .dims = (int)random_between(1, 3),
                .is_transposed = one_in(2)};
    for (int d = 0; d < is.dims; d++) {
        is.size[d] = random_between(1, is.dims == 1 ? 24 : is.dims == 2 ? 7 : 3);
        is.taps[d] = random_between(1, is.dims == 1 ? 9 : is.dims == 2 ? 3 : 2);
        is.stride[d] = ONE_OF(int, 1, 1, 2, 2, 3, 4);
        is.dilation[d] = ONE_OF(int, 1, 1, 1, 2, 3, 4);
        is.padding[d] = ONE_OF(int, 0, 0, 1, 1, 3);
        is.extra[d] = random_below(one_in(2) ? is.stride[d] : is.dilation[d]);
        while (result_size(&is, d) < 1)
            is.padding[d] += is.is_transposed ? -1 : 1;
    }
    return is;
}

/* Each crosses a switch between kernels, or one of their blocks. */
static void try_each_regime(ow_dtype dtype, bool is_backward) {
    const layer regimes[] = {
        square(1, 31, 17, OW_INTS(1, 3, 6), 3, 1, 1), /* two blocks of the depth */
        square(1, 17, 18, OW_INTS(2, 3, 7), 1, 1, 0), /* matrices that are read where they lie */
        square(1, 2, 5, OW_INTS(1, 8, 16), 8, 8, 0),  /* runs of taps */
        square(1, 3, 5, OW_INTS(1, 5, 13), 5, 2, 3),  /* which cross the padding */
        square(1, 3, 6, OW_INTS(1, 75), 3, 2, 1),     /* every other element */
        square(1, 2, 5, OW_INTS(3, 101), 2, 1, 1),    /* several tiles */
        square(51, 1, 1, OW_INTS(1, 3, 7), 3, 1, 1),  /* vectors of groups, whole and partial */
    };
    for (int64_t i = 0; i < COUNT_OF(regimes) && rounds(1); i++)
        try_sample((sample){regimes[i], dtype, one_in(2) ? CHANNELS_FIRST : CHANNELS_LAST, true},
                   is_backward);
    /* These are the same for every dtype, and costly to check. */
    const layer large[] = {
        square(1, 1, 5, OW_INTS(2, 2100), 2, 1, 0),   /* slabs of the positions, and threads */
        square(2, 1, 1, OW_INTS(1, 36, 36), 3, 1, 1), /* several boxes */
        square(260, 1, 1, OW_INTS(1, 2, 5), 2, 1, 1), /* several blocks of groups */
    };
    for (int64_t i = 0; i < 2 * COUNT_OF(large) && rounds(1); i++)
        if (dtype == (i % 2 ? OW_BFLOAT16 : OW_FLOAT32) || (dtype == OW_FLOAT32 && is_full_pass()))
            try_sample((sample){large[i / 2], dtype, i % 2 ? CHANNELS_LAST : CHANNELS_FIRST, true},
                       is_backward);
}

static void try_layers(ow_dtype dtype, bool is_backward) {
    try_sample((sample){square(1, 2, 6, OW_INTS(2, 4, 5), 3, 1, 1), dtype, CHANNELS_FIRST, true},
               is_backward);
    for (int i = 0; i < rounds(24); i++)
        try_sample((sample){any_layer(), dtype,
                            ONE_OF(arrangement, CHANNELS_FIRST, CHANNELS_LAST, ANY_LAYOUT),
                            !one_in(4)},
                   is_backward);
    try_each_regime(dtype, is_backward);
    layer odd[] = {square(1, 0, 2, OW_INTS(2, 4), 2, 1, 0),
                   square(1, 1, 1, OW_INTS(0, 0, 3), 1, 1, 1),
                   square(1, 1, 1, OW_INTS(1, 0), 1, 1, 1),
                   square(1, 1, 1, OW_INTS(1, 2), 3, 1, 0),
                   square(1, 2, 2, OW_INTS(1, 3, 3), 2, INT64_C(1) << 55, 1),
                   square(3, 1, 1, OW_INTS(1, 3), 2, INT64_C(1) << 50, INT64_C(1) << 50)};
    for (int64_t i = 0; i < COUNT_OF(odd); i++)
        try_sample((sample){odd[i], dtype, CHANNELS_FIRST, true}, is_backward);
}

static void try_lists(ow_dtype dtype, ow_ints stride, ow_ints padding, ow_ints dilation,
                      ow_ints extra, int64_t groups) {
    try_convolution(new_array(dtype, OW_INTS(1, 2, 3, 3)), new_array(dtype, OW_INTS(2, 2, 2, 2)),
                    NULL, stride, padding, dilation, true, extra, groups);
}

static void try_tensors(ow_dtype dtype, ow_ints input, array *weight, array *bias) {
    try_convolution(new_array(dtype, input), weight, bias, OW_INTS(1), OW_INTS(0), OW_INTS(1),
                    false, OW_INTS(0), 1);
}

void convolution_samples(ow_dtype dtype) {
    try_layers(dtype, false);
    const ow_ints zero = OW_INTS(0), one = OW_INTS(1), image = OW_INTS(1, 2, 3);
    try_lists(dtype, one, zero, one, zero, 1);
    try_lists(dtype, OW_INTS(1, 1, 1), zero, one, zero, 1);
    try_lists(dtype, zero, zero, one, zero, 1);
    try_lists(dtype, one, OW_INTS(0, -1), one, zero, 1);
    try_lists(dtype, one, OW_INTS(2), one, zero, 1);
    try_lists(dtype, one, zero, zero, zero, 1);
    try_lists(dtype, one, zero, one, one, 1);
    try_lists(dtype, one, zero, one, zero, 0);
    try_lists(dtype, one, zero, one, zero, 3);
    try_lists(dtype, OW_INTS(INT64_MAX), zero, one, zero, 1);
    try_lists(dtype, OW_INTS(INT64_C(1) << 56), zero, one, zero, 1);
    try_lists(dtype, one, zero, OW_INTS(INT64_C(1) << 40), zero, 1);
    try_tensors(dtype, OW_INTS(2, 3), new_array(dtype, OW_INTS(1, 2, 1)), NULL);
    try_tensors(dtype, OW_INTS(2, 3), new_array(dtype, OW_INTS(2, 3)), NULL);
    try_tensors(dtype, image, new_array(dtype, OW_INTS(1, 3, 1)), NULL);
    try_tensors(dtype, image, new_array(dtype, OW_INTS(0, 2, 1)), NULL);
    try_tensors(dtype, image, new_array(dtype, OW_INTS(1, 2, 0)), NULL);
    try_tensors(dtype, image, new_array(any_dtype(), OW_INTS(1, 2, 1)), NULL);
    try_tensors(dtype, image, new_array(dtype, OW_INTS(1, 2, 1)), new_array(dtype, OW_INTS(2)));
    try_tensors(dtype, image, new_array(dtype, OW_INTS(1, 2, 1)), new_array(any_dtype(), one));
}

static void try_gradient(ow_dtype dtype, ow_ints shape, size_t masks) {
    static const bool mask[] = {true, true, true};
    const ow_ints zero = OW_INTS(0), one = OW_INTS(1);
    try_convolution_backward(new_array(dtype, shape), new_array(dtype, OW_INTS(1, 2, 3)),
                             new_array(dtype, OW_INTS(1, 2, 2)), &one, one, zero, one, false, zero,
                             1, (ow_bools){mask, masks});
}

void convolution_backward_samples(ow_dtype dtype) {
    try_layers(dtype, true);
    try_gradient(dtype, OW_INTS(1, 1, 2), 3);
    try_gradient(dtype, OW_INTS(1, 1, 3), 3);
    try_gradient(dtype, OW_INTS(1, 1, 2), 2);
}
