#include <math.h>

#include "sampling_reference.h"

static array *logits(ow_dtype dtype, ow_ints shape) {
    const pattern what = ONE_OF(pattern, MODERATE, MODERATE, MODERATE, MODERATE, ASCENDING,
                                CONSTANT, FEW_VALUES, NARROW, NEAR_ZERO, EXTREMES);
    array *made = patterned(dtype, shape, what);
    const bool has_masks = kind_of(dtype) == REAL && one_in(3);
    for (int64_t at = 0; has_masks && at < made->count; at++)
        if (one_in(2))
            set_number(made, at, real_number(-INFINITY));
    return in_any_layout(made);
}

static double any_temperature(void) { return one_in(8) ? 0 : ONE_OF(double, 0.05, 0.7, 1, 1, 3); }
static double any_top_p(void) { return ONE_OF(double, 1, 1, 0.9, 0.9, 0.5, 0.25, 0.01, 0); }
static double any_min_p(void) { return ONE_OF(double, 0, 0, 0, 0.05, 0.6, 1); }

static int64_t any_top_k(int64_t length) {
    return ONE_OF(int64_t, 0, -1, 1, 2, 5, 50, length / 2, length - 1, length, length + 1);
}

static array *with_nan(ow_dtype dtype) {
    array *made = new_array(dtype, OW_INTS(3, 300));
    set_number(made, random_below(made->count), real_number(NAN));
    return made;
}

static array *few(ow_dtype dtype) { return new_array(dtype, OW_INTS(2, 5)); }

void sample_logits_samples(ow_dtype dtype) {
    try_sample_logits(few(dtype), 1, 0, 1, 0, any_generator());
    for (int i = 0; i < rounds(60); i++) {
        const int64_t length = ONE_OF(int64_t, 1, 2, 7, 16, 33, 255, 256, 257, 600, 1500);
        const int64_t rows = random_between(1, length < 100 ? 5 : 2);
        const ow_ints shape = one_in(4)   ? OW_INTS(length)
                              : one_in(4) ? OW_INTS(rows, 2, length)
                                          : OW_INTS(rows, length);
        try_sample_logits(logits(dtype, shape), any_temperature(), any_top_k(length), any_top_p(),
                          any_min_p(), any_generator());
    }
    /* For threads, and for a k on either side of the counts of blocks and of a block's threads. */
    const int64_t long_ks[] = {20, 0, 100, 3000};
    for (int i = 0; i < rounds(4) && size_of(dtype) > 1; i++)
        try_sample_logits(patterned(dtype, OW_INTS(2, 8801), MODERATE), 0.3, long_ks[i], 0.8, 0,
                          any_generator());
    if (dtype == OW_BFLOAT16 && is_full_pass()) /* a warp's stretch is longer than a block's scan */
        try_sample_logits(patterned(dtype, OW_INTS(270001), MODERATE), 0.1, 0, 1, 0,
                          any_generator());

    try_sample_logits(few(dtype), 1e-300, 0, 1, 0, any_generator());
    try_sample_logits(array_of(dtype, OW_INTS(3), OW_FLOATS(1, -INFINITY, 2)), 1e300, 0, 1, 0,
                      any_generator());
    try_sample_logits(with_nan(dtype), any_temperature(), 2, 1, 0, any_generator());
    try_sample_logits(array_of(dtype, OW_INTS(2), OW_FLOATS(-INFINITY, -INFINITY)), 1, 0, 1, 0,
                      any_generator());
    try_sample_logits(few(dtype), ONE_OF(double, -1, INFINITY, NAN), 0, 1, 0, any_generator());
    try_sample_logits(few(dtype), 1, 0, ONE_OF(double, -0.1, 1.1, NAN), 0, any_generator());
    try_sample_logits(few(dtype), 1, 0, 1, ONE_OF(double, -0.1, 1.1, NAN), any_generator());
    try_sample_logits(new_array(dtype, OW_INTS(0, 5)), 1, 0, 1, 0, any_generator());
    try_sample_logits(new_array(dtype, OW_INTS(5, 0)), 1, 0, 1, 0, any_generator());
    try_sample_logits(new_array(dtype, OW_INTS()), 1, 0, 1, 0, any_generator());
}

static double a_top_k(void) { return (double)any_top_k(40); }
static double a_seed(void) { return (double)random_between(-100, 100); }

/* Now and then None. */
static array *setting(ow_ints batch, bool is_float, double (*any_value)(void)) {
    if (one_in(3))
        return NULL;
    const ow_dtype dtype = is_float ? ONE_OF(ow_dtype, OW_FLOAT32, OW_FLOAT64, OW_BFLOAT16)
                                    : ONE_OF(ow_dtype, OW_INT64, OW_INT32, OW_UINT8);
    array *made = new_array(dtype, one_in(3) ? any_shape_within(batch) : batch);
    for (int64_t at = 0; at < made->count; at++)
        set_number(made, at, real_number(any_value()));
    return in_any_layout(made);
}

void sample_logits_by_row_samples(ow_dtype dtype) {
    try_sample_logits_by_row(few(dtype), NULL, NULL, NULL, NULL, NULL, NULL, any_generator());
    for (int i = 0; i < rounds(24); i++) {
        const int64_t sizes[] = {random_between(1, 4), random_between(1, 3), 40};
        const size_t skipped = (size_t)random_below(3);
        const ow_ints shape = {sizes + skipped, 3 - skipped}, batch = {shape.data, shape.size - 1};
        array *seed = one_in(2) ? NULL : setting(batch, false, a_seed);
        ow_generator *generator = any_generator();
        try_sample_logits_by_row(logits(dtype, shape), setting(batch, true, any_temperature),
                                 setting(batch, false, a_top_k), setting(batch, true, any_top_p),
                                 setting(batch, true, any_min_p), seed,
                                 seed ? setting(batch, false, a_seed) : NULL,
                                 seed ? NULL : generator);
    }
    for (int at_fault = 0; at_fault < 3; at_fault++) {
        array *settings[3] = {NULL};
        settings[at_fault] = array_of(OW_FLOAT32, OW_INTS(2), OW_FLOATS(0.5, -1));
        try_sample_logits_by_row(few(dtype), settings[0], NULL, settings[1], settings[2], NULL,
                                 NULL, any_generator());
    }
    try_sample_logits_by_row(few(dtype), NULL, new_array(OW_FLOAT32, OW_INTS(2)), NULL, NULL, NULL,
                             NULL, NULL);
    try_sample_logits_by_row(few(dtype), new_array(OW_FLOAT32, OW_INTS(3)), NULL, NULL, NULL, NULL,
                             NULL, NULL);
    try_sample_logits_by_row(few(dtype), NULL, NULL, NULL, NULL, NULL,
                             new_array(OW_INT64, OW_INTS(2)), NULL);
    try_sample_logits_by_row(few(dtype), NULL, NULL, NULL, NULL, new_array(OW_INT64, OW_INTS(2)),
                             NULL, any_generator());
}
