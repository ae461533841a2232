/* Uniform numbers, integers and masks are expected bit for bit. Normal and exponential numbers are
 * computed from the same bits in long double. */
#include <float.h>
#include <math.h>

#include "random_reference.h"
#include "tests/reference/draws.h"
#include "tests/reference/rules.h"

typedef enum law { UNIFORM, NORMAL, EXPONENTIAL, INTEGERS, BERNOULLI } law;

/* An integer's bounds are both included. */
typedef struct request {
    law what;
    ow_generator *generator;
    long double a, b;
} request;

static ow_dtype part_of(ow_dtype dtype) {
    return kind_of(dtype) == COMPLEX ? format_of(dtype)->part : dtype;
}

static long double rounded(long double value, ow_dtype dtype) {
    unsigned char element[16];
    store_number(element, dtype, real_number(value));
    return load_number(element, dtype).real;
}

/* The next value of a float dtype, from one of its own, upward or downward. */
static long double neighbour(long double value, int direction, ow_dtype dtype) {
    const long double step = direction * last_place(dtype, fabsl(value));
    return rounded(value + step / 2, dtype) == value + step / 2 ? value + step / 2 : value + step;
}

static long double last_exact_integer(ow_dtype dtype) {
    const long double greatest = floorl(greatest_of(dtype));
    return is_integer(dtype) ? greatest
                             : fminl(greatest, ldexpl(2, format_of(dtype)->fraction_bits));
}

static long double uniform_at(ow_generator_state state, int64_t at, request r, ow_dtype dtype) {
    const double from = (double)r.a, span = (double)r.b - from;
    const long double value =
        dtype == OW_FLOAT64
            ? from + span * (double)drawn_fraction(drawn_bits(state, at, 2))
            : (float)from + (float)span * ((float)(drawn_bits(state, at, 1) >> 8) / (1 << 24));
    const long double last = neighbour(rounded(r.b, dtype), -1, dtype);
    return fminl(value, fmaxl(last, rounded(r.a, dtype)));
}

static long double exponential_at(ow_generator_state state, int64_t at, int words) {
    const uint64_t bits = drawn_bits(state, at, words);
    if (words == 2)
        return -logl(drawn_fraction(bits | 1 << 11));
    return -logl(fminf((float)(bits >> 1 | 1) * 0x1p-31F, nextafterf(1, 0)));
}

static long double normal_at(ow_generator_state state, int64_t at, int words) {
    const uint64_t direction = drawn_bits(state, at | 1, words);
    const long double eighths = words == 2 ? (int64_t)((direction >> 11 | 1) << 11) * 0x1p-63L
                                           : (int32_t)((direction >> 1 | 1) << 1) * 0x1p-31L;
    const long double angle = eighths * atanl(1);
    const long double radius = sqrtl(2 * exponential_at(state, at & ~1, words));
    const bool is_sine = (uint64_t)at % 2 != direction % 2;
    return (direction & 2 ? -radius : radius) * (is_sine ? sinl(angle) : cosl(angle));
}

/* Below `count`, which is at most 2^64. */
static uint64_t integer_below(ow_generator_state state, int64_t at, __uint128_t count, int words) {
    const __uint128_t all = (__uint128_t)1 << 32 * words;
    uint64_t bits = drawn_bits(state, at, words);
    for (uint64_t attempt = 1; bits * count % all < all % count; attempt++) {
        const uint64_t block = (attempt << 56) + (uint64_t)at;
        bits = drawn_from(state, block, 0);
        bits |= words == 2 ? (uint64_t)drawn_from(state, block, 1) << 32 : 0;
    }
    return (uint64_t)(bits * count / all);
}

static bool happens(ow_generator_state state, int64_t at, long double probability) {
    return drawn_bits(state, at, 1) < probability * 0x1p32L;
}

static long double value_at(ow_generator_state state, int64_t at, request r, ow_dtype dtype) {
    const int words = part_of(dtype) == OW_FLOAT64 ? 2 : 1;
    switch (r.what) {
    case UNIFORM: return uniform_at(state, at, r, part_of(dtype));
    case NORMAL:
        return r.a + r.b * normal_at(state, at, words) / (kind_of(dtype) == COMPLEX ? sqrtl(2) : 1);
    case EXPONENTIAL: return exponential_at(state, at, words) / r.a;
    case BERNOULLI: return happens(state, at, r.a);
    default: {
        const __uint128_t count = (__uint128_t)(uint64_t)(r.b - r.a) + 1;
        return r.a + integer_below(state, at, count, count > 1 << 28 ? 2 : 1);
    }
    }
}

static bool holds(ow_dtype dtype, long double value) {
    return value >= least_of(part_of(dtype)) && value <= greatest_of(part_of(dtype));
}

static ow_status check_integers(request *r, ow_dtype dtype) {
    if (r->a > r->b)
        return OW_ERROR_ARGUMENT;
    if (!holds(dtype, r->a) || (r->b < INT64_MAX && !holds(dtype, r->b)) ||
        (r->a > INT64_MIN && !holds(dtype, r->b)))
        return OW_ERROR_OVERFLOW;
    if (is_integer(dtype))
        return OW_OK;
    const long double least = rounded(r->a, dtype), last = rounded(r->b, dtype);
    r->a = least < r->a ? neighbour(least, 1, dtype) : least;
    r->b = last > r->b ? neighbour(last, -1, dtype) : last;
    return r->a > r->b ? OW_ERROR_ARGUMENT : OW_OK;
}

static ow_status check_request(request *r, ow_dtype dtype) {
    const long double ends[] = {r->a, r->b, r->a > r->b ? NAN : (double)r->b - (double)r->a};
    switch (r->what) {
    case UNIFORM:
        for (int64_t i = 0; i < COUNT_OF(ends); i++)
            if (!holds(dtype, ends[i]))
                return isfinite(ends[i]) ? OW_ERROR_OVERFLOW : OW_ERROR_ARGUMENT;
        return OW_OK;
    case NORMAL: return r->b >= 0 ? OW_OK : OW_ERROR_ARGUMENT;
    case EXPONENTIAL: return r->a > 0 ? OW_OK : OW_ERROR_ARGUMENT;
    case BERNOULLI: return r->a >= 0 && r->a <= 1 ? OW_OK : OW_ERROR_ARGUMENT;
    default: return check_integers(r, dtype);
    }
}

static ow_status fill(result *expected, request r) {
    array *filled = expected->tensor;
    const ow_dtype dtype = filled->dtype;
    const ow_status status = check_request(&r, dtype);
    const ow_generator_state state = ow_generator_get_state(r.generator);
    for (int64_t at = 0; at < filled->count && status == OW_OK; at++)
        set_number(filled, at,
                   kind_of(dtype) == COMPLEX ? (number){value_at(state, 2 * at, r, dtype),
                                                        value_at(state, 2 * at + 1, r, dtype)}
                                             : real_number(value_at(state, at, r, dtype)));
    if (r.what == NORMAL || r.what == EXPONENTIAL)
        expected->ulps = size_of(part_of(dtype)) < 4 ? 1 : 4;
    if (r.what == NORMAL) /* near 0 an error is that of the angle, and of the mean */
        expected->margin = (double)(fabsl(r.a) + 4 * r.b) *
                           (part_of(dtype) == OW_FLOAT64 ? DBL_EPSILON : FLT_EPSILON);
    return status;
}

/* The three ways in which a result comes about. */

static ow_status sized(ow_ints size, ow_dtype dtype, const ow_device *device, request r,
                       result *results) {
    const ow_status status = check_size(size);
    if (status != OW_OK)
        return status;
    results[0] =
        (result){new_array(dtype == OW_DTYPE_NONE ? OW_FLOAT32 : dtype, size), .has_strides = true};
    results[0].tensor->is_on_host = !device || device->type == OW_DEVICE_CPU;
    return fill(results, r);
}

static ow_status like(const array *self, ow_dtype dtype, const ow_device *device,
                      ow_memory_format format, request r, result *results) {
    const ow_device own = self->is_on_host ? ow_cpu() : checked_device();
    const ow_status status = sized(shape_of(self), dtype == OW_DTYPE_NONE ? self->dtype : dtype,
                                   device ? device : &own, r, results);
    return status == OW_OK ? apply_format(results[0].tensor, format, self) : status;
}

static ow_status in_place(const array *self, request r, result *results) {
    results[0] = (result){copy_of(self), .view_of = self};
    const ow_status status = fill(results, r);
    return status == OW_OK ? check_writable(self) : status;
}

/* Uniform, normal and exponential numbers */

ow_status rand_reference(const rand_args *args, result *results) {
    return sized(args->size, args->dtype, args->device, (request){UNIFORM, NULL, 0, 1}, results);
}

ow_status rand_generator_reference(const rand_generator_args *args, result *results) {
    const request r = {UNIFORM, args->generator, 0, 1};
    return sized(args->size, args->dtype, args->device, r, results);
}

ow_status rand_like_reference(const rand_like_args *args, result *results) {
    const request r = {UNIFORM, NULL, 0, 1};
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status rand_like_generator_reference(const rand_like_generator_args *args, result *results) {
    const request r = {UNIFORM, args->generator, 0, 1};
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status uniform_in_place_reference(const uniform_in_place_args *args, result *results) {
    return in_place(args->self, (request){UNIFORM, args->generator, args->from, args->to}, results);
}

ow_status randn_reference(const randn_args *args, result *results) {
    return sized(args->size, args->dtype, args->device, (request){NORMAL, NULL, 0, 1}, results);
}

ow_status randn_generator_reference(const randn_generator_args *args, result *results) {
    const request r = {NORMAL, args->generator, 0, 1};
    return sized(args->size, args->dtype, args->device, r, results);
}

ow_status randn_like_reference(const randn_like_args *args, result *results) {
    const request r = {NORMAL, NULL, 0, 1};
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status randn_like_generator_reference(const randn_like_generator_args *args, result *results) {
    const request r = {NORMAL, args->generator, 0, 1};
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status normal_in_place_reference(const normal_in_place_args *args, result *results) {
    return in_place(args->self, (request){NORMAL, args->generator, args->mean, args->std}, results);
}

ow_status exponential_in_place_reference(const exponential_in_place_args *args, result *results) {
    return in_place(args->self, (request){EXPONENTIAL, args->generator, args->lambd, 0}, results);
}

/* Integers */

static request integers(ow_generator *generator, int64_t low, int64_t high) {
    return (request){INTEGERS, generator, low, (long double)high - 1};
}

ow_status randint_reference(const randint_args *args, result *results) {
    return sized(args->size, args->dtype, args->device, integers(NULL, 0, args->high), results);
}

ow_status randint_generator_reference(const randint_generator_args *args, result *results) {
    const request r = integers(args->generator, 0, args->high);
    return sized(args->size, args->dtype, args->device, r, results);
}

ow_status randint_low_reference(const randint_low_args *args, result *results) {
    const request r = integers(NULL, args->low, args->high);
    return sized(args->size, args->dtype, args->device, r, results);
}

ow_status randint_low_generator_reference(const randint_low_generator_args *args, result *results) {
    const request r = integers(args->generator, args->low, args->high);
    return sized(args->size, args->dtype, args->device, r, results);
}

ow_status randint_like_reference(const randint_like_args *args, result *results) {
    const request r = integers(NULL, 0, args->high);
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status randint_like_generator_reference(const randint_like_generator_args *args,
                                           result *results) {
    const request r = integers(args->generator, 0, args->high);
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status randint_like_low_reference(const randint_like_low_args *args, result *results) {
    const request r = integers(NULL, args->low, args->high);
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status randint_like_low_generator_reference(const randint_like_low_generator_args *args,
                                               result *results) {
    const request r = integers(args->generator, args->low, args->high);
    return like(args->self, args->dtype, args->device, args->memory_format, r, results);
}

ow_status random_from_reference(const random_from_args *args, result *results) {
    request r = integers(args->generator, args->from, args->to ? *args->to : 0);
    if (!args->to)
        r.b = args->from == INT64_MIN ? INT64_MAX : last_exact_integer(args->self->dtype);
    return in_place(args->self, r, results);
}

ow_status random_to_reference(const random_to_args *args, result *results) {
    return in_place(args->self, integers(args->generator, 0, args->to), results);
}

ow_status random_in_place_reference(const random_in_place_args *args, result *results) {
    return random_from_reference(&(random_from_args){args->self, 0, NULL, args->generator},
                                 results);
}

/* By exchanges, from the numbers in order. */
ow_status randperm_generator_reference(const randperm_generator_args *args, result *results) {
    const ow_dtype dtype = args->dtype == OW_DTYPE_NONE ? OW_FLOAT32 : args->dtype;
    if (args->n < 0)
        return OW_ERROR_ARGUMENT;
    if (args->n - 1 > last_exact_integer(dtype) || args->n > MOST_ELEMENTS)
        return OW_ERROR_OVERFLOW;
    array *shuffled = new_array(dtype, OW_INTS(args->n));
    shuffled->is_on_host = !args->device || args->device->type == OW_DEVICE_CPU;
    for (int64_t at = 0; at < args->n; at++)
        set_number(shuffled, at, real_number(at));
    const ow_generator_state state = ow_generator_get_state(args->generator);
    for (int64_t at = 0; at < args->n; at++) {
        const int64_t other = (int64_t)integer_below(state, at, (uint64_t)at + 1, 2);
        const number held = number_at(shuffled, at);
        set_number(shuffled, at, number_at(shuffled, other));
        set_number(shuffled, other, held);
    }
    results[0] = (result){.tensor = shuffled};
    return OW_OK;
}

ow_status randperm_reference(const randperm_args *args, result *results) {
    return randperm_generator_reference(
        &(randperm_generator_args){args->n, NULL, args->dtype, args->device}, results);
}

/* Zeros and ones */

static ow_status toss(array *tossed, const array *chances, ow_generator *generator) {
    const ow_generator_state state = ow_generator_get_state(generator);
    for (int64_t at = 0; at < tossed->count; at++) {
        const long double chance = number_at(chances, at).real;
        if (!(chance >= 0 && chance <= 1))
            return OW_ERROR_ARGUMENT;
        set_number(tossed, at, real_number(happens(state, at, chance)));
    }
    return OW_OK;
}

ow_status bernoulli_reference(const bernoulli_args *args, result *results) {
    results[0] = (result){new_array(args->self->dtype, shape_of(args->self)), .has_strides = true};
    return toss(results[0].tensor, args->self, args->generator);
}

ow_status bernoulli_tensor_reference(const bernoulli_tensor_args *args, result *results) {
    if (kind_of(args->p->dtype) != REAL)
        return OW_ERROR_TYPE;
    const array *chances = broadcast(args->p, shape_of(args->self));
    if (!chances)
        return OW_ERROR_SHAPE;
    results[0] = (result){copy_of(args->self), .view_of = args->self};
    const ow_status status = check_writable(args->self);
    return status == OW_OK ? toss(results[0].tensor, chances, args->generator) : status;
}

ow_status bernoulli_p_reference(const bernoulli_p_args *args, result *results) {
    const request r = {BERNOULLI, args->generator, args->p, 0};
    return like(args->self, OW_DTYPE_NONE, NULL, OW_MEMORY_FORMAT_CONTIGUOUS, r, results);
}

ow_status bernoulli_float_reference(const bernoulli_float_args *args, result *results) {
    return in_place(args->self, (request){BERNOULLI, args->generator, args->p, 0}, results);
}

static long double times(long double value, double factor, ow_dtype dtype) {
    return part_of(dtype) == OW_FLOAT64 ? (double)value * factor : (float)value * (float)factor;
}

ow_status native_dropout_reference(const native_dropout_args *args, result *results) {
    const array *input = args->input;
    const double p = !args->train || *args->train ? args->p : 0;
    if (!(p >= 0 && p <= 1))
        return OW_ERROR_ARGUMENT;
    const request r = {BERNOULLI, NULL, 1 - p, 0};
    const ow_status status = like(input, OW_BOOL, NULL, OW_MEMORY_FORMAT_PRESERVE, r, results + 1);
    array *output = new_array(input->dtype, shape_of(input));
    for (int64_t at = 0; at < input->count; at++) {
        const number value = number_at(input, at);
        const double factor = integer_at(results[1].tensor, at) ? 1 / (1 - p) : 0;
        set_number(output, at,
                   (number){times(value.real, factor, input->dtype),
                            times(value.imaginary, factor, input->dtype)});
    }
    results[0] = (result){output, .by_value = true, .has_strides = true};
    return status == OW_OK ? apply_format(output, OW_MEMORY_FORMAT_PRESERVE, input) : status;
}
