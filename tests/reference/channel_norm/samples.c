#include <math.h>

#include "channel_norm_reference.h"
#include "tests/reference/slicing.h"

/* What the tensors of one call have in common. */
typedef struct sampling {
    ow_dtype dtype, parameter_dtype;
    ow_ints shape;
    enum { ROW_MAJOR, CHANNELS_LAST, ANY_LAYOUT } layout;
    int exponent; /* the activations are scaled by this power of two */
} sampling;

typedef void attempt(const sampling *s);

static void try_shape(ow_dtype dtype, ow_ints shape, int layout, int exponent, attempt *try_one) {
    const ow_dtype other = size_of(dtype) < 4 && one_in(2) ? OW_FLOAT32 : dtype;
    try_one(&(sampling){dtype, other, shape, layout, exponent});
}

/* So huge or so tiny that the squares are out of the dtype's range. */
static int extreme_exponent(ow_dtype dtype) {
    const int bias = exponent_bias(dtype);
    return bias < 127 ? 0 : ONE_OF(int, bias - 4, bias * 2 / 3, -bias * 2 / 3, 12 - bias);
}

static void each_shape(ow_dtype dtype, attempt *try_one) {
    try_shape(dtype, OW_INTS(2, 4, 3), ROW_MAJOR, 0, try_one);
    for (int i = 0; i < rounds(16); i++)
        try_shape(dtype, any_shape(2, 5, 4), ONE_OF(int, CHANNELS_LAST, ANY_LAYOUT, ANY_LAYOUT), 0,
                  try_one);
    for (int i = 0; i < rounds(8); i++) {
        const int64_t run = one_in(2) ? 8 * random_between(1, 5) : random_between(5, 40);
        const int exponent = i % 2 ? extreme_exponent(dtype) : 0;
        try_shape(dtype, OW_INTS(2, 4, 2, run), ROW_MAJOR, exponent, try_one);
        try_shape(dtype, OW_INTS(2, run, 5, 2), CHANNELS_LAST, exponent, try_one);
    }
    try_shape(dtype, OW_INTS(0, 4, 3), ROW_MAJOR, 0, try_one);
    try_shape(dtype, OW_INTS(2, 4, 0), ROW_MAJOR, 0, try_one);
    try_shape(dtype, OW_INTS(3, 1100), ROW_MAJOR, 0, try_one);   /* several tiles, of columns */
    try_shape(dtype, OW_INTS(2, 6, 600), ROW_MAJOR, 0, try_one); /* and of rows */
    if (rounds(1) == 0 || (dtype != OW_FLOAT32 && dtype != OW_FLOAT64))
        return;
    /* These have chunks. A card cuts much shorter channels. */
    const bool is_cpu = checked_device().type == OW_DEVICE_CPU, has_rows = one_in(2);
    if (has_rows || is_full_pass())
        try_shape(dtype, is_cpu ? OW_INTS(3, 1, 22001) : OW_INTS(1, 1, 33000), ROW_MAJOR, 0,
                  try_one);
    if (!has_rows || is_full_pass())
        try_shape(dtype, OW_INTS(1, 20, is_cpu ? 1111 : 201, 3), CHANNELS_LAST, 0, try_one);
}

static array *in_layout(const sampling *s, array *a) {
    if (s->layout == CHANNELS_LAST)
        apply_format(
            a, a->ndim == 4 ? OW_MEMORY_FORMAT_CHANNELS_LAST : OW_MEMORY_FORMAT_CHANNELS_LAST_3D,
            NULL);
    return s->layout == ANY_LAYOUT ? in_any_layout(a) : a;
}

static array *moved(array *a, long double offset, int exponent) {
    for (int64_t at = 0; at < a->count; at++)
        set_number(a, at, scaled_number(real_number(number_at(a, at).real + offset), exponent));
    return a;
}

static array *gradients(const sampling *s) {
    return in_layout(s, patterned(s->dtype, s->shape, MODERATE));
}

static array *activations(const sampling *s) { return moved(gradients(s), 0, s->exponent); }

/* Now and then far from zero, or constant, or with a first element that is no guide to the mean. */
static array *awkward_activations(const sampling *s) {
    array *made = activations(s);
    const int64_t oddity =
        s->exponent == 0 && made->count > 0 && size_of(s->dtype) > 1 ? random_below(8) : -1;
    if (oddity == 0 || oddity == 1)
        moved(made, oddity == 0 ? 200 : -1000, 0);
    if (oddity == 1 || oddity == 2)
        set_number(made, 0, real_number(3000));
    for (int64_t at = 0; oddity == 3 && at < made->count; at++)
        set_number(made, at, real_number(7.3L));
    if (oddity == 4 && made->count < 1000)
        set_number(made, random_below(made->count), real_number(NAN));
    return made;
}

static array *parameter(const sampling *s, ow_ints shape) {
    array *made = patterned(s->parameter_dtype, shape, MODERATE);
    return s->layout == ANY_LAYOUT ? in_writable_layout(made) : made;
}

static array *optional(const sampling *s, ow_ints shape) {
    return one_in(4) ? NULL : parameter(s, shape);
}

static array *means(const sampling *s, ow_ints shape) {
    return moved(parameter(s, shape), 0, s->exponent);
}

static array *positive(const sampling *s, ow_ints shape, int exponent) {
    array *made = parameter(s, shape);
    for (int64_t at = 0; at < made->count; at++)
        set_number(
            made, at,
            scaled_number(real_number(fabsl(number_at(made, at).real) / 4 + 0.25L), exponent));
    return made;
}

static double any_eps(const sampling *s) { return s->exponent < 0 ? 0 : ONE_OF(double, 1e-5, 0.5); }

static ow_bools any_mask(void) {
    bool *mask = allocate(3, sizeof *mask);
    const bool wants_all = one_in(2);
    for (int i = 0; i < 3; i++)
        mask[i] = wants_all || one_in(2);
    return (ow_bools){mask, 3};
}

static array *zeros(ow_dtype dtype, int64_t count) { return new_array(dtype, OW_INTS(count)); }
static array *batch_of_three(ow_dtype dtype) { return patterned(dtype, OW_INTS(2, 3), MODERATE); }

/* The running statistics are never extreme, since a variance would be out of range. */
static void batch_norm_on(const sampling *s) {
    const ow_ints channels = OW_INTS(s->shape.data[1]);
    const bool has_running = s->exponent == 0 && !one_in(4);
    try_batch_norm(awkward_activations(s), optional(s, channels), optional(s, channels),
                   has_running ? means(s, channels) : NULL,
                   has_running ? positive(s, channels, 0) : NULL, !has_running || !one_in(3), 0.25,
                   any_eps(s));
}

void batch_norm_samples(ow_dtype dtype) {
    each_shape(dtype, batch_norm_on);
    try_batch_norm(zeros(dtype, 3), NULL, NULL, NULL, NULL, true, 0.1, 1);
    try_batch_norm(batch_of_three(dtype), NULL, NULL, NULL, NULL, false, 0.1, 1);
    try_batch_norm(batch_of_three(dtype), NULL, NULL, zeros(dtype, 3), NULL, true, 0.1, 1);
    try_batch_norm(batch_of_three(dtype), zeros(dtype, 2), NULL, NULL, NULL, true, 0.1, 1);
    try_batch_norm(batch_of_three(dtype), zeros(OW_INT32, 3), NULL, NULL, NULL, true, 0.1, 1);
    try_batch_norm(batch_of_three(dtype), zeros(dtype, 3), zeros(OW_FLOAT32, 3), NULL, NULL, true,
                   0.1, 1);
    try_batch_norm(new_array(dtype, OW_INTS(2, 3)), NULL, NULL, NULL, NULL, true, 0.1, 0);

    array *both = zeros(dtype, 3);
    try_batch_norm(batch_of_three(dtype), NULL, NULL, both, both, true, 0.1, 1);
    for (int trains = 0; trains < 2; trains++) {
        array *read_only = zeros(dtype, 3);
        read_only->is_read_only = true;
        try_batch_norm(batch_of_three(dtype), NULL, NULL, zeros(dtype, 3), read_only, trains, 0.1,
                       1);
    }
}

/* The other forms run the same kernel, so a few small shapes will do. */
void batch_norm_legit_samples(ow_dtype dtype) {
    for (int i = 0; i <= rounds(4); i++) {
        const sampling s = {dtype, dtype, OW_INTS(2, 3, 2, 2), ANY_LAYOUT, 0};
        try_batch_norm_legit(activations(&s), optional(&s, OW_INTS(3)), optional(&s, OW_INTS(3)),
                             means(&s, OW_INTS(3)), positive(&s, OW_INTS(3), 0), i % 2 == 0, 0.25,
                             0.5);
    }
}

void batch_norm_no_stats_samples(ow_dtype dtype) {
    for (int i = 0; i <= rounds(4); i++) {
        const sampling s = {dtype, dtype, OW_INTS(2, 3, 2, 2), ANY_LAYOUT, 0};
        try_batch_norm_no_stats(activations(&s), optional(&s, OW_INTS(3)), optional(&s, OW_INTS(3)),
                                i != 1, 0.25, 0.5);
    }
}

void batch_norm_no_training_samples(ow_dtype dtype) {
    for (int i = 0; i <= rounds(4); i++) {
        const sampling s = {dtype, dtype, OW_INTS(2, 3, 2, 2), ANY_LAYOUT, 0};
        try_batch_norm_no_training(activations(&s), optional(&s, OW_INTS(3)),
                                   optional(&s, OW_INTS(3)), means(&s, OW_INTS(3)),
                                   positive(&s, OW_INTS(3), 0), 0.25, 0.5);
    }
}

static void batch_norm_backward_on(const sampling *s) {
    const ow_ints channels = OW_INTS(s->shape.data[1]);
    array *mean = means(s, channels), *spread = positive(s, channels, -s->exponent);
    if (s->exponent != 0 || !one_in(3))
        try_batch_norm_backward(gradients(s), activations(s), optional(s, channels), NULL, NULL,
                                mean, spread, true, 1, any_mask());
    else
        try_batch_norm_backward(gradients(s), activations(s), optional(s, channels), mean, spread,
                                zeros(s->dtype, 0), NULL, false, 0.5, any_mask());
}

void batch_norm_backward_samples(ow_dtype dtype) {
    each_shape(dtype, batch_norm_backward_on);
    try_batch_norm_backward(batch_of_three(dtype), batch_of_three(dtype), NULL, NULL, NULL,
                            zeros(dtype, 3), NULL, true, 1, any_mask());
    try_batch_norm_backward(zeros(dtype, 6), batch_of_three(dtype), NULL, NULL, NULL,
                            zeros(dtype, 3), zeros(dtype, 3), true, 1, any_mask());
    try_batch_norm_backward(batch_of_three(dtype), batch_of_three(OW_FLOAT64), NULL, NULL, NULL,
                            zeros(dtype, 3), zeros(dtype, 3), true, 1, any_mask());
    try_batch_norm_backward(batch_of_three(dtype), batch_of_three(dtype), NULL, NULL, NULL,
                            zeros(dtype, 3), zeros(dtype, 3), true, 1,
                            (ow_bools){any_mask().data, 2});
}

static int64_t any_divisor(int64_t count) {
    int64_t divisor = count > 0 ? random_between(1, count) : 2;
    while (count % divisor != 0)
        divisor--;
    return one_in(5) ? 1 : divisor;
}

static int64_t pixels_of(ow_ints shape) {
    return product_of((ow_ints){shape.data + 2, shape.size - 2});
}

static void group_norm_on(const sampling *s) {
    const int64_t channels = s->shape.data[1];
    try_group_norm(awkward_activations(s), optional(s, OW_INTS(channels)),
                   optional(s, OW_INTS(channels)), s->shape.data[0], channels, pixels_of(s->shape),
                   any_divisor(channels), s->exponent < 0 ? 0x1p-1070 : any_eps(s));
}

void group_norm_samples(ow_dtype dtype) {
    each_shape(dtype, group_norm_on);
    try_group_norm(zeros(dtype, 12), NULL, NULL, 2, 3, 2, 3, 1);
    try_group_norm(zeros(dtype, 12), NULL, NULL, 2, 3, 3, 3, 1);
    try_group_norm(zeros(dtype, 12), NULL, NULL, -2, 3, -2, 3, 1);
    try_group_norm(zeros(dtype, 0), NULL, NULL, INT64_C(1) << 32, INT64_C(1) << 32, 1, 1, 1);
    try_group_norm(zeros(dtype, 12), NULL, NULL, 2, 3, 2, 2, 1);
    try_group_norm(zeros(dtype, 12), NULL, NULL, 2, 3, 2, 0, 1);
    try_group_norm(zeros(dtype, 12), NULL, zeros(dtype, 2), 2, 3, 2, 3, 1);
}

static void group_norm_backward_on(const sampling *s) {
    const int64_t batches = s->shape.data[0], channels = s->shape.data[1],
                  groups = any_divisor(channels);
    try_group_norm_backward(gradients(s), activations(s), means(s, OW_INTS(batches, groups)),
                            positive(s, OW_INTS(batches, groups), -s->exponent),
                            optional(s, OW_INTS(channels)), batches, channels, pixels_of(s->shape),
                            groups, any_mask());
}

void group_norm_backward_samples(ow_dtype dtype) {
    each_shape(dtype, group_norm_backward_on);
    try_group_norm_backward(batch_of_three(dtype), batch_of_three(dtype), zeros(dtype, 2),
                            zeros(dtype, 3), NULL, 2, 3, 1, 1, any_mask());
}

static void layer_norm_backward_on(const sampling *s) {
    const size_t first =
        one_in(3) ? (size_t)random_below((int64_t)s->shape.size) : s->shape.size - 1;
    const ow_ints rows = {s->shape.data, first},
                  normalized = {s->shape.data + first, s->shape.size - first};
    try_layer_norm_backward(gradients(s), activations(s), normalized, means(s, rows),
                            positive(s, rows, -s->exponent), optional(s, normalized),
                            optional(s, normalized), any_mask());
}

void layer_norm_backward_samples(ow_dtype dtype) {
    each_shape(dtype, layer_norm_backward_on);
    try_layer_norm_backward(batch_of_three(dtype), batch_of_three(dtype), OW_INTS(2),
                            zeros(dtype, 2), zeros(dtype, 2), NULL, NULL, any_mask());
    try_layer_norm_backward(batch_of_three(dtype), batch_of_three(dtype), OW_INTS(3),
                            zeros(dtype, 3), zeros(dtype, 2), NULL, NULL, any_mask());
}

/* In a long shape it is the longest, so that it has chunks. */
static int64_t dim_of(const sampling *s) {
    if (product_of(s->shape) > 10000)
        return 2;
    return s->layout == ANY_LAYOUT ? any_dim((int)s->shape.size) : one_in(2) ? 1 : -1;
}

static ow_dtype any_input_dtype(const sampling *s) { return one_in(4) ? OW_FLOAT16 : s->dtype; }

static void softmax_backward_on(const sampling *s) {
    try_softmax_backward(gradients(s), moved(gradients(s), 0, -4), dim_of(s), any_input_dtype(s));
}

static void log_softmax_backward_on(const sampling *s) {
    array *logs = moved(gradients(s), -4, 0);
    if (logs->count > 0)
        set_number(logs, random_below(logs->count), real_number(-INFINITY));
    try_log_softmax_backward(gradients(s), logs, dim_of(s), any_input_dtype(s));
}

void softmax_backward_samples(ow_dtype dtype) {
    each_shape(dtype, softmax_backward_on);
    try_softmax_backward(patterned(dtype, OW_INTS(), MODERATE),
                         patterned(dtype, OW_INTS(), MODERATE), 0, dtype);
    try_softmax_backward(batch_of_three(dtype), zeros(dtype, 3), 0, dtype);
    try_softmax_backward(zeros(dtype, 3), zeros(OW_FLOAT32, 3), 0, dtype);
}

void log_softmax_backward_samples(ow_dtype dtype) { each_shape(dtype, log_softmax_backward_on); }
