#include <math.h>

#include "copy_reference.h"
#include "tests/reference/common_samples.h"

enum { TILE_BYTES = 16 << 10, THREADED_BYTES = 400 << 10, TRAP_COUNT = 600 };

/* On both sides of a vector, and of the tiles that transposes and casts work in. */
static ow_ints tiled_shape(ow_dtype dtype) {
    ow_ints shape;
    int64_t *sizes = new_ints(one_in(3) ? 3 : 2, &shape);
    const int64_t size = size_of(dtype), shorter = random_below(2);
    sizes[0] = random_between(2, 3);
    sizes += shape.size - 2;
    sizes[shorter] =
        ONE_OF(int64_t, 3, 16 / size + 1, 32 / size, 256 / size) + random_between(-1, 1);
    sizes[!shorter] = sizes[shorter] < 4 && one_in(2) ? TILE_BYTES / size + random_between(-1, 1)
                                                      : random_between(1, 130);
    return shape;
}

static ow_ints threaded_shape(ow_dtype dtype) {
    ow_ints shape;
    int64_t *sizes = new_ints(2, &shape);
    sizes[0] = random_between(2, 700);
    sizes[1] = THREADED_BYTES / size_of(dtype) / sizes[0];
    return shape;
}

/* Small, then tiled, and at every thirtieth large enough for several threads. */
static ow_ints copied_shape(ow_dtype dtype, int round) {
    return round % 30 == 7 ? threaded_shape(dtype)
           : round % 2     ? tiled_shape(dtype)
                           : any_shape(0, 5, 5);
}

static array *any_bits(ow_dtype dtype, ow_ints shape) {
    return in_any_layout(patterned(dtype, shape, one_in(3) ? SPECIAL : ANY_BITS));
}

void reshape_samples(ow_dtype dtype) {
    each_reshaping(dtype, try_reshape);
    for (int i = 0; i < rounds(6); i++)
        try_reshape(any_bits(dtype, tiled_shape(dtype)), OW_INTS(-1));
}

void clone_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(30); i++) {
        array *self = any_bits(dtype, copied_shape(dtype, i));
        try_clone(self, any_memory_format(self->ndim));
    }
    for (int i = 0; i < rounds(16); i++)
        try_clone(laid_out(patterned(dtype, tiled_shape(dtype), ANY_BITS), TRANSPOSED),
                  OW_MEMORY_FORMAT_CONTIGUOUS);
}

static array *every_bit_pattern(ow_dtype dtype) {
    array *all = new_array(dtype, OW_INTS(INT64_C(1) << 8 * size_of(dtype)));
    for (int64_t bits = 0; bits < all->count; bits++)
        store_bits(element_at(all, bits), dtype, (uint64_t)bits);
    return all;
}

/* Where a cast to `target` changes its answer: an end of an integer's range, or halfway between
 * two floats, those beside zero and infinity among them. */
static long double any_threshold(ow_dtype target, ow_dtype source) {
    if (is_integer(target))
        return ONE_OF(long double, least_of(target), greatest_of(target), 0) +
               random_between(-1, 1);
    long double near = ONE_OF(long double, greatest_of(target), 0, last_place(target, 0));
    if (!one_in(8)) {
        const ow_dtype range = is_integer(source) ? source : target;
        const array *any = patterned(range, OW_INTS(), NUMBERS);
        near = fabsl(number_at(any, 0).real) /
               (is_integer(source) ? 1 + (random_bits() >> random_below(64)) : 1);
        near = fminl(near, greatest_of(target));
    }
    const long double place = last_place(target, near);
    return (floorl(near / place) + 0.5L) * place * (one_in(2) ? 1 : -1);
}

/* Thresholds, and the source's nearest values on each side: there, rounding twice goes wrong. */
static array *rounding_traps(ow_dtype source, ow_dtype target) {
    array *traps = new_array(source, OW_INTS(TRAP_COUNT));
    const ow_dtype from = kind_of(source) == COMPLEX ? format_of(source)->part : source;
    const ow_dtype to = kind_of(target) == COMPLEX ? format_of(target)->part : target;
    for (int64_t at = 0; at < TRAP_COUNT * size_of(source); at += size_of(from)) {
        unsigned char *element = traps->elements + at;
        store_number(element, from, real_number(any_threshold(to, from)));
        store_bits(element, from, load_bits(element, from) + (uint64_t)random_between(-1, 1));
    }
    return traps;
}

/* The CPU has quicker casts for blocks that hold nothing larger. */
static array *without_huge(array *values) {
    const long double limit = is_integer(values->dtype) ? 0x1p50L : 0x1p31L;
    for (int64_t at = 0; at < values->count; at++)
        if (!(fabsl(number_at(values, at).real) < limit))
            set_number(
                values, at,
                real_number(ldexpl(limit - 256, -(int)random_below(40)) * (one_in(2) ? 1 : -1)));
    return values;
}

/* Halfway from each magnitude of a narrow float to the next, and the float32 on either side. */
static array *every_threshold(ow_dtype target) {
    const int64_t count = (int64_t)greatest_bits(target) + format_of(target)->lacks_infinity;
    array *all = new_array(OW_FLOAT32, OW_INTS(count, 3));
    for (int64_t at = 0; at < all->count; at++) {
        const uint64_t bits = (uint64_t)(at / 3);
        const long double value = load_number(&bits, target).real;
        const long double sign = one_in(2) ? 1 : -1;
        set_number(all, at, real_number(sign * (value + last_place(target, value) / 2)));
        store_bits(element_at(all, at), OW_FLOAT32,
                   load_bits(element_at(all, at), OW_FLOAT32) + (uint64_t)(at % 3 - 1));
    }
    return all;
}

static void try_cast(array *self, ow_dtype target) {
    try_to_copy(self, target, NULL, OW_MEMORY_FORMAT_NONE);
}

void to_copy_samples(ow_dtype dtype) {
    for (size_t i = 0; i < ow_dtype_count(); i++) {
        const ow_dtype target = ow_dtype_at(i);
        try_cast(any_array(dtype, any_shape(1, 3, 9)), target);
        try_cast(patterned(dtype, OW_INTS(random_between(60, 100)), SPECIAL), target);
        if (size_of(dtype) == 1 ||
            (size_of(dtype) == 2 && kind_of(dtype) == REAL && is_full_pass()))
            try_cast(every_bit_pattern(dtype), target);
        else
            try_cast(rounding_traps(dtype, target), target);
        if (dtype == OW_FLOAT32 && kind_of(target) == REAL &&
            size_of(target) <= (is_full_pass() ? 2 : 1))
            try_cast(every_threshold(target), target);
        if (dtype == OW_INT64 || dtype == OW_FLOAT32 || dtype == OW_FLOAT64)
            try_cast(without_huge(rounding_traps(dtype, target)), target);
    }
    const ow_device host = ow_cpu(), device = checked_device();
    for (int i = 0; i < rounds(30); i++) {
        array *self = any_array(dtype, copied_shape(dtype, i));
        self->is_on_host = one_in(4);
        const ow_device *target =
            self->is_on_host ? &device : ONE_OF(const ow_device *, NULL, &host, &device);
        try_to_copy(self, one_in(4) ? OW_DTYPE_NONE : any_dtype(), target,
                    any_memory_format(self->ndim));
    }
}

void copy_into_samples(ow_dtype dtype) {
    for (size_t i = 0; i < ow_dtype_count(); i++) {
        array *source = rounding_traps(ow_dtype_at(i), dtype);
        try_copy_into(in_writable_layout(new_array(dtype, shape_of(source))), source);
    }
    for (int i = 0; i < rounds(30); i++) {
        array *self = in_writable_layout(patterned(dtype, copied_shape(dtype, i), ANY_BITS));
        array *source =
            any_array(one_in(2) ? dtype : any_dtype(), any_shape_within(shape_of(self)));
        if (one_in(3))
            (one_in(2) ? self : source)->is_on_host = true;
        try_copy_into(self, source);
    }
    array *self = in_writable_layout(patterned(dtype, OW_INTS(5, 7), ANY_BITS));
    try_copy_into(self, self);

    try_copy_into(new_array(dtype, OW_INTS(2, 3)), any_array(dtype, OW_INTS(2)));
    try_copy_into(new_array(dtype, OW_INTS(1, 3)), any_array(dtype, OW_INTS(2, 3)));
    try_copy_into(new_array(dtype, OW_INTS(3)), any_array(dtype, OW_INTS(2, 3)));
    try_copy_into(laid_out(new_array(dtype, OW_INTS(2, 3)), BROADCAST),
                  any_array(dtype, OW_INTS()));
    try_copy_into(laid_out(new_array(dtype, OW_INTS(2, 3)), WINDOWS), any_array(dtype, OW_INTS()));
    self = new_array(dtype, OW_INTS(3));
    self->is_read_only = true;
    try_copy_into(self, any_array(dtype, OW_INTS(3)));
}
