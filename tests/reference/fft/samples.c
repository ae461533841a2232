#include "fft_reference.h"

/* Tries one transform whose real side has that shape. */
typedef void attempt(ow_dtype dtype, ow_ints shape, ow_ints dim);

static array *signal_of(ow_dtype dtype, ow_ints shape) {
    array *made = patterned(dtype, shape, MODERATE);
    return one_in(2) ? made : in_any_layout(made);
}

static void attempt_r2c(ow_dtype dtype, ow_ints shape, ow_ints dim) {
    try_fft_r2c(signal_of(dtype, shape), dim, random_below(3), !one_in(3));
}

static void attempt_c2r(ow_dtype dtype, ow_ints shape, ow_ints dim) {
    const int64_t last = (dim.data[dim.size - 1] + (int64_t)shape.size) % (int64_t)shape.size;
    ow_ints halved;
    int64_t *sizes = new_ints(shape.size, &halved);
    for (int64_t d = 0; d < (int64_t)shape.size; d++)
        sizes[d] = d == last && !one_in(8) ? shape.data[d] / 2 + 1 : shape.data[d];
    try_fft_c2r(signal_of(dtype, halved), dim, random_below(3), shape.data[last]);
}

static void attempt_c2c(ow_dtype dtype, ow_ints shape, ow_ints dim) {
    try_fft_c2c(signal_of(dtype, shape), dim, random_below(3), one_in(2));
}

static void try_any_dims(ow_dtype dtype, attempt *try_one) {
    const ow_ints shape = any_shape(1, 4, one_in(3) ? 9 : 5);
    ow_ints dim;
    int64_t *dims = new_ints(shape.size, &dim);
    random_order(dims, (int64_t)shape.size);
    dim.size = (size_t)random_between(1, (int64_t)shape.size);
    dims[0] -= one_in(3) ? (int64_t)shape.size : 0;
    try_one(dtype, shape, dim);
}

/* The other dtypes differ only in their casts. */
static bool is_computed_in(ow_dtype dtype) { return kind_of(dtype) >= REAL && size_of(dtype) >= 4; }

/* `times` is 2 where an even length is halved. */
static void each_transform(ow_dtype dtype, attempt *try_one, int64_t times) {
    static const int64_t in_lanes[] = {1, 2, 16, 32, 60, 64, 77, 97, 101};
    static const int64_t alone[] = {64, 67, 75, 2 * INT64_C(53), 4 * INT64_C(101), 512};
    try_one(dtype, OW_INTS(3, 10), OW_INTS(1));
    for (int i = 0; i < rounds(is_computed_in(dtype) ? 24 : 6); i++)
        try_any_dims(dtype, try_one);
    for (int64_t i = 0; i < COUNT_OF(in_lanes) && rounds(1); i++)
        if (is_computed_in(dtype) || one_in(6))
            try_one(dtype, OW_INTS(random_between(5, 9), in_lanes[i] * (one_in(2) ? times : 1)),
                    OW_INTS(1));
    for (int64_t i = 0; i < COUNT_OF(alone) && rounds(1); i++)
        if (is_computed_in(dtype) || one_in(6))
            try_one(dtype, OW_INTS(alone[i] * times), OW_INTS(0));
    try_one(dtype, OW_INTS(65), OW_INTS(-1));
    try_one(dtype, OW_INTS(2, 3, 2, 3), OW_INTS(3, 0, 1, 2)); /* more than cuFFT takes */
    if (is_computed_in(dtype) && rounds(1))
        try_one(dtype, OW_INTS(37, 3, 6), OW_INTS(0, 2));
    if (is_computed_in(dtype) && is_full_pass() && rounds(1) &&
        checked_device().type == OW_DEVICE_CPU) { /* threads share the lines, and then one line */
        try_one(dtype, OW_INTS(90, 100 * times), OW_INTS(0, 1));
        try_one(dtype, OW_INTS(32768 * times), OW_INTS(0));
    }
    try_one(dtype, OW_INTS(0, 4), OW_INTS(1));
    try_one(dtype, OW_INTS(0, 4), OW_INTS(0, 1));
    try_one(dtype, OW_INTS(4, 4), OW_INTS(1, -1));
    try_one(dtype, OW_INTS(4, 4), OW_INTS(2, 1));
}

void fft_r2c_samples(ow_dtype dtype) {
    each_transform(dtype, attempt_r2c, 2);
    try_fft_r2c(new_array(dtype, OW_INTS(4)), OW_INTS(), 0, true);
    try_fft_r2c(new_array(dtype, OW_INTS(4)), OW_INTS(0), 3, true);
    try_fft_r2c(new_array(dtype, OW_INTS()), OW_INTS(0), 0, true);
}

void fft_c2r_samples(ow_dtype dtype) {
    each_transform(dtype, attempt_c2r, 2);
    try_fft_c2r(new_array(dtype, OW_INTS(4)), OW_INTS(), 0, 6);
    try_fft_c2r(new_array(dtype, OW_INTS(1)), OW_INTS(0), 0, 0);
    try_fft_c2r(new_array(dtype, OW_INTS(4)), OW_INTS(0), 0, INT64_MIN);
    try_fft_c2r(new_array(dtype, OW_INTS(4)), OW_INTS(0), 0, INT64_MAX);
    try_fft_c2r(new_array(dtype, OW_INTS(4)), OW_INTS(0), 0, 8);
}

void fft_c2c_samples(ow_dtype dtype) {
    each_transform(dtype, attempt_c2c, 1);
    try_fft_c2c(signal_of(dtype, any_shape(0, 2, 4)), OW_INTS(), 2, true);
    try_fft_c2c(new_array(dtype, OW_INTS(4)), OW_INTS(0), -1, true);
}
