/* Loops that vectorise, for casts whose general form does not. Each gives the bits that
 * owk_cast_element does, or declines a block that holds a value beyond its range. */
#pragma once

#include <math.h>

#include "kernels/lib/math/small_integers.h"
#include "runtime/tensor/element.h"

/* It writes `dtype`. If that is not the cast's own, a plain cast from it finishes the job. */
typedef struct shortcut {
    bool (*run)(char *to, const char *from, int64_t count);
    ow_dtype dtype;
} shortcut;

/* Clears the `low` bits, and sets the next if any was set: a rounding to odd. */
OWK_INLINE uint64_t sticky(uint64_t bits, uint64_t low) {
    return (bits | ((bits & low) + low)) & ~low;
}

/* A float that rounds to a 16-bit one as the double would. Of its 13 bits, float32 loses none
 * unless that result is zero anyway. */
OWK_INLINE float before_16_bits(double value) {
    return (float)owk_bits_double(sticky(owk_double_bits(value), (UINT64_C(1) << 40) - 1));
}

static bool float64_before_16_bits(char *to, const char *from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        owk_store_float(to + 4 * i, OW_FLOAT32,
                        before_16_bits(owk_load_double(from + 8 * i, OW_FLOAT64)));
    return true;
}

static bool int32_before_16_bits(char *to, const char *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const uint32_t bits = (uint32_t)owk_load_bits(from + 4 * i, 4);
        const bool is_exact = bits + (1U << 24) < 1U << 25;
        owk_store_float(to + 4 * i, OW_FLOAT32,
                        (float)(int32_t)(is_exact ? bits : (uint32_t)sticky(bits, 0xff)));
    }
    return true;
}

OWK_INLINE bool int64_to(char *to, ow_dtype dtype, bool goes_on, const char *from, int64_t count) {
    uint64_t beyond = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t n = owk_load_integer(from + 8 * i, OW_INT64);
        const double value = owk_small_to_double(n);
        beyond |= owk_bits_beyond_small(n);
        owk_store_double(to + owk_size_of(dtype) * i, dtype,
                         goes_on ? before_16_bits(value) : value);
    }
    return beyond == 0;
}

static bool int64_before_16_bits(char *to, const char *from, int64_t count) {
    return int64_to(to, OW_FLOAT32, true, from, count);
}

static bool int64_to_float32(char *to, const char *from, int64_t count) {
    return int64_to(to, OW_FLOAT32, false, from, count);
}

static bool int64_to_float64(char *to, const char *from, int64_t count) {
    return int64_to(to, OW_FLOAT64, false, from, count);
}

static bool float32_to_int32(char *to, const char *from, int64_t count) {
    uint32_t fits = UINT32_MAX;
    for (int64_t i = 0; i < count; i++) {
        const uint32_t bits = (uint32_t)owk_load_bits(from + 4 * i, 4);
        const uint32_t mask = fabsf(owk_bits_float(bits)) < 0x1p31F ? UINT32_MAX : 0;
        fits &= mask;
        owk_store_bits(to + 4 * i, 4, (uint32_t)(int32_t)owk_bits_float(bits & mask));
    }
    return fits != 0;
}

static bool float64_to_int32(char *to, const char *from, int64_t count) {
    uint64_t fits = UINT64_MAX;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t mask =
            fabs(owk_load_double(from + 8 * i, OW_FLOAT64)) < 0x1p31 ? UINT64_MAX : 0;
        const uint64_t bits = owk_load_bits(from + 8 * i, 8) & mask;
        fits &= mask;
        owk_store_bits(to + 4 * i, 4, (uint32_t)(int32_t)owk_load_double(&bits, OW_FLOAT64));
    }
    return fits != 0;
}

/* From a compute type. `run` is NULL where there is none. */
static inline shortcut shortcut_for(ow_dtype from, ow_dtype to) {
    const bool is_16_bit_float = to == OW_FLOAT16 || to == OW_BFLOAT16;
    const bool holds_int32 = to == OW_INT32 || to == OW_INT64;
    switch (from) {
    case OW_INT32: return (shortcut){is_16_bit_float ? int32_before_16_bits : NULL, OW_FLOAT32};
    case OW_FLOAT32: return (shortcut){holds_int32 ? float32_to_int32 : NULL, OW_INT32};
    case OW_FLOAT64:
        return is_16_bit_float ? (shortcut){float64_before_16_bits, OW_FLOAT32}
                               : (shortcut){holds_int32 ? float64_to_int32 : NULL, OW_INT32};
    case OW_INT64:
        if (to == OW_FLOAT32 || to == OW_FLOAT64)
            return (shortcut){to == OW_FLOAT32 ? int64_to_float32 : int64_to_float64, to};
        return (shortcut){is_16_bit_float ? int64_before_16_bits : NULL, OW_FLOAT32};
    default: return (shortcut){NULL, OW_DTYPE_NONE};
    }
}
