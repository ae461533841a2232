/* The in-place operators, which take every parameter, get the sizes that cross blocks and threads.
 * The others share their kernels, and get a few shapes. */
#include <math.h>

#include "random_reference.h"
#include "tests/reference/common_samples.h"
#include "tests/reference/rules.h"

enum { BEYOND_A_BLOCK = 1031, THREADED = 17001 };

/* For operators that take no generator: the default one gets a new state. */
static const ow_device *here(void) {
    static ow_device device;
    any_generator();
    device = checked_device();
    return device.type == OW_DEVICE_CPU && one_in(2) ? NULL : &device;
}

static bool has_long_samples(ow_dtype dtype) {
    return checked_device().type == OW_DEVICE_CPU && (dtype == OW_FLOAT32 || dtype == OW_INT64);
}

static void each_size(ow_dtype dtype, void (*try_one)(ow_ints size, ow_dtype dtype)) {
    try_one(OW_INTS(3, 7), dtype);
    for (int i = 0; i < rounds(4); i++)
        try_one(any_shape(0, 3, 6), dtype);
    try_one(OW_INTS(2, -1), dtype);
    try_one(OW_INTS(INT64_MAX, 2), dtype);
}

typedef struct likeness {
    array *self;
    ow_dtype dtype;
    const ow_device *device;
    ow_memory_format format;
} likeness;

static void each_model(ow_dtype dtype, void (*try_one)(likeness)) {
    here();
    try_one((likeness){.self = any_array(dtype, OW_INTS(2, 3))});
    const ow_device devices[] = {ow_cpu(), checked_device()};
    for (int i = 0; i < rounds(8); i++) {
        array *self = any_array(one_in(2) ? dtype : any_dtype(), any_shape(0, 5, 3));
        self->is_on_host = one_in(4);
        const ow_device *device = self->is_on_host ? &devices[1]
                                  : one_in(2)      ? NULL
                                                   : &devices[random_below(2)];
        try_one((likeness){self, dtype, device, any_memory_format(self->ndim)});
    }
}

static void each_target(ow_dtype dtype, void (*try_one)(array *self)) {
    try_one(new_array(dtype, OW_INTS(3, 7)));
    for (int i = 0; i < rounds(12); i++)
        try_one(any_array(dtype, any_shape(0, 3, 6)));
    try_one(in_writable_layout(new_array(dtype, OW_INTS(BEYOND_A_BLOCK))));
    if (has_long_samples(dtype))
        try_one(new_array(dtype, OW_INTS(THREADED)));
}

static array *few(ow_dtype dtype) { return new_array(dtype, OW_INTS(37)); }

/* Uniform, normal and exponential numbers */

static void one_rand(ow_ints size, ow_dtype dtype) { try_rand(size, dtype, here()); }
static void one_randn(ow_ints size, ow_dtype dtype) { try_randn(size, dtype, here()); }
static void one_rand_like(likeness l) { try_rand_like(l.self, l.dtype, l.device, l.format); }
static void one_randn_like(likeness l) { try_randn_like(l.self, l.dtype, l.device, l.format); }

static void one_rand_generator(ow_ints size, ow_dtype dtype) {
    try_rand_generator(size, any_generator(), dtype, here());
}

static void one_randn_generator(ow_ints size, ow_dtype dtype) {
    try_randn_generator(size, any_generator(), dtype, here());
}

static void one_rand_like_generator(likeness l) {
    try_rand_like_generator(l.self, any_generator(), l.dtype, l.device, l.format);
}

static void one_randn_like_generator(likeness l) {
    try_randn_like_generator(l.self, any_generator(), l.dtype, l.device, l.format);
}

void rand_samples(ow_dtype dtype) { each_size(dtype, one_rand); }
void randn_samples(ow_dtype dtype) { each_size(dtype, one_randn); }
void rand_generator_samples(ow_dtype dtype) { each_size(dtype, one_rand_generator); }
void randn_generator_samples(ow_dtype dtype) { each_size(dtype, one_randn_generator); }
void rand_like_samples(ow_dtype dtype) { each_model(dtype, one_rand_like); }
void randn_like_samples(ow_dtype dtype) { each_model(dtype, one_randn_like); }
void rand_like_generator_samples(ow_dtype dtype) { each_model(dtype, one_rand_like_generator); }
void randn_like_generator_samples(ow_dtype dtype) { each_model(dtype, one_randn_like_generator); }

static void one_uniform(array *self) {
    const double from = (double)random_between(-40, 40) / 7;
    try_uniform_in_place(self, from, from + (double)random_between(1, 40) / 9, any_generator());
}

void uniform_in_place_samples(ow_dtype dtype) {
    each_target(dtype, one_uniform);
    const double ends[][2] = {{2, 2},   {-1, 0},  {1, 1 + 0x1p-22}, {3, 1},        {0, INFINITY},
                              {NAN, 1}, {0, 1e5}, {-1e39, 0},       {-3e38, 3e38}, {-1e308, 1e308}};
    for (int64_t i = 0; i < COUNT_OF(ends); i++)
        try_uniform_in_place(few(dtype), ends[i][0], ends[i][1], any_generator());
}

static void one_normal(array *self) {
    try_normal_in_place(self, (double)random_between(-9, 9) / 4, (double)random_between(1, 9) / 3,
                        any_generator());
}

void normal_in_place_samples(ow_dtype dtype) {
    each_target(dtype, one_normal);
    const double spreads[] = {0, -1, NAN};
    for (int64_t i = 0; i < COUNT_OF(spreads); i++)
        try_normal_in_place(few(dtype), 2, spreads[i], any_generator());
}

static void one_exponential(array *self) {
    try_exponential_in_place(self, (double)random_between(1, 30) / 7, any_generator());
}

void exponential_in_place_samples(ow_dtype dtype) {
    each_target(dtype, one_exponential);
    const double rates[] = {INFINITY, 0, -1, NAN};
    for (int64_t i = 0; i < COUNT_OF(rates); i++)
        try_exponential_in_place(few(dtype), rates[i], any_generator());
}

/* Integers */

static int64_t high_for(ow_dtype dtype) {
    return dtype == OW_BOOL ? 2 : random_between(5, (int64_t)fminl(100, greatest_of(dtype)));
}

static int64_t low_for(ow_dtype dtype) { return least_of(dtype) < 0 ? -3 : dtype != OW_BOOL; }
static ow_dtype dtype_of(likeness l) { return l.dtype == OW_DTYPE_NONE ? l.self->dtype : l.dtype; }

static void one_randint(ow_ints size, ow_dtype dtype) {
    try_randint(high_for(dtype), size, dtype, here());
}

static void one_randint_generator(ow_ints size, ow_dtype dtype) {
    try_randint_generator(high_for(dtype), size, any_generator(), dtype, here());
}

static void one_randint_low(ow_ints size, ow_dtype dtype) {
    try_randint_low(low_for(dtype), high_for(dtype), size, dtype, here());
}

static void one_randint_low_generator(ow_ints size, ow_dtype dtype) {
    try_randint_low_generator(low_for(dtype), high_for(dtype), size, any_generator(), dtype,
                              here());
}

static void one_randint_like(likeness l) {
    try_randint_like(l.self, high_for(dtype_of(l)), l.dtype, l.device, l.format);
}

static void one_randint_like_generator(likeness l) {
    try_randint_like_generator(l.self, high_for(dtype_of(l)), any_generator(), l.dtype, l.device,
                               l.format);
}

static void one_randint_like_low(likeness l) {
    try_randint_like_low(l.self, low_for(dtype_of(l)), high_for(dtype_of(l)), l.dtype, l.device,
                         l.format);
}

static void one_randint_like_low_generator(likeness l) {
    try_randint_like_low_generator(l.self, low_for(dtype_of(l)), high_for(dtype_of(l)),
                                   any_generator(), l.dtype, l.device, l.format);
}

void randint_samples(ow_dtype dtype) { each_size(dtype, one_randint); }
void randint_generator_samples(ow_dtype dtype) { each_size(dtype, one_randint_generator); }
void randint_low_samples(ow_dtype dtype) { each_size(dtype, one_randint_low); }
void randint_low_generator_samples(ow_dtype dtype) { each_size(dtype, one_randint_low_generator); }
void randint_like_samples(ow_dtype dtype) { each_model(dtype, one_randint_like); }
void randint_like_low_samples(ow_dtype dtype) { each_model(dtype, one_randint_like_low); }

void randint_like_generator_samples(ow_dtype dtype) {
    each_model(dtype, one_randint_like_generator);
}

void randint_like_low_generator_samples(ow_dtype dtype) {
    each_model(dtype, one_randint_like_low_generator);
}

static void one_random(array *self) { try_random_in_place(self, any_generator()); }

static void one_random_to(array *self) {
    try_random_to(self, high_for(self->dtype), any_generator());
}

static void one_random_from(array *self) {
    const int64_t to = high_for(self->dtype);
    try_random_from(self, low_for(self->dtype), one_in(3) ? NULL : &to, any_generator());
}

void random_in_place_samples(ow_dtype dtype) { each_target(dtype, one_random); }

void random_to_samples(ow_dtype dtype) {
    each_target(dtype, one_random_to);
    try_random_to(few(dtype), 0, any_generator());
}

void random_from_samples(ow_dtype dtype) {
    each_target(dtype, one_random_from);
    /* Either side of one word, with many draws rejected; the ends of int32 and int64; and ends that
     * narrow floats round outward. */
    const int64_t word = 1 << 28, third = INT64_MAX / 3;
    const int64_t ends[][2] = {{0, word - word / 18},
                               {5, 5 + word},
                               {5, 6 + word},
                               {INT32_MAX - 9, INT32_MAX + INT64_C(1)},
                               {INT32_MIN - INT64_C(9), INT32_MIN + 9},
                               {-2 * third, 2 * third + 99},
                               {INT64_MIN, INT64_MAX},
                               {INT64_MAX - 2, INT64_MAX},
                               {-259, 260},
                               {257, 258},
                               {0, 3},
                               {-1, 1},
                               {4, 4}};
    for (int64_t i = 0; i < COUNT_OF(ends); i++)
        try_random_from(new_array(dtype, OW_INTS(99)), ends[i][0], &ends[i][1], any_generator());
    try_random_from(few(dtype), INT64_MIN, NULL, any_generator());
    try_random_from(few(dtype), INT64_MAX, NULL, any_generator());
}

void randperm_samples(ow_dtype dtype) {
    for (int i = 0; i <= rounds(3); i++)
        try_randperm(i == 0 ? 2 : random_below(9), dtype, here());
}

void randperm_generator_samples(ow_dtype dtype) {
    const int64_t counts[] = {7, 0, 1, 2, 9, 10, 17, 18, 128, 129, 256, 257, 258, -1, INT64_MAX};
    for (int64_t i = 0; i < COUNT_OF(counts); i++)
        try_randperm_generator(counts[i], any_generator(), dtype, here());
    try_randperm_generator(2049, any_generator(), dtype, here());
    try_randperm_generator(2050, any_generator(), dtype, here());
}

/* Zeros and ones */

static double any_probability(void) {
    return one_in(4) ? (double)random_below(2) : (double)random_below(1000) / 1000;
}

static array *chances(ow_dtype dtype, ow_ints shape) {
    array *made = new_array(dtype, shape);
    for (int64_t at = 0; at < made->count; at++)
        set_number(made, at, real_number(any_probability()));
    return in_any_layout(made);
}

static array *with_misfit(ow_dtype dtype) {
    array *made = new_array(dtype, OW_INTS(BEYOND_A_BLOCK));
    set_number(made, random_below(made->count), real_number(ONE_OF(double, -0.5, 1.5, NAN)));
    return made;
}

static void one_bernoulli(array *self) {
    try_bernoulli(chances(self->dtype, shape_of(self)), any_generator());
}

void bernoulli_samples(ow_dtype dtype) {
    each_target(dtype, one_bernoulli);
    for (int i = 0; i < rounds(3); i++)
        try_bernoulli(with_misfit(dtype), any_generator());
}

static void one_bernoulli_tensor(array *self) {
    const ow_dtype dtype = ONE_OF(ow_dtype, OW_FLOAT32, OW_FLOAT64, OW_BFLOAT16, OW_FLOAT8_E5M2);
    const ow_ints shape = one_in(2) ? shape_of(self) : any_shape_within(shape_of(self));
    try_bernoulli_tensor(self, chances(dtype, shape), any_generator());
}

void bernoulli_tensor_samples(ow_dtype dtype) {
    each_target(dtype, one_bernoulli_tensor);
    try_bernoulli_tensor(new_array(dtype, OW_INTS(2, BEYOND_A_BLOCK)), with_misfit(OW_FLOAT16),
                         any_generator());
    try_bernoulli_tensor(few(dtype), few(OW_INT32), any_generator());
    try_bernoulli_tensor(few(dtype), new_array(OW_FLOAT32, OW_INTS(2, 37)), any_generator());
}

static void one_bernoulli_p(array *self) {
    try_bernoulli_p(self, any_probability(), any_generator());
}

static void one_bernoulli_float(array *self) {
    try_bernoulli_float(self, any_probability(), any_generator());
}

void bernoulli_p_samples(ow_dtype dtype) {
    each_target(dtype, one_bernoulli_p);
    try_bernoulli_p(few(dtype), 1.5, any_generator());
}

void bernoulli_float_samples(ow_dtype dtype) {
    each_target(dtype, one_bernoulli_float);
    try_bernoulli_float(few(dtype), -0.5, any_generator());
    try_bernoulli_float(few(dtype), NAN, any_generator());
}

static void one_dropout(array *model) {
    const bool train = !one_in(4);
    here();
    try_native_dropout(any_array(model->dtype, shape_of(model)), any_probability(),
                       one_in(3) ? NULL : &train);
}

void native_dropout_samples(ow_dtype dtype) {
    each_target(dtype, one_dropout);
    try_native_dropout(few(dtype), 1.5, NULL);
    try_native_dropout(few(dtype), 1.5, &(bool){false});
}
