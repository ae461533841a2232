/* Reading, writing and casting one element of any dtype, at any alignment. With constant dtypes
 * each function folds to the few instructions that it needs, on the CPU and in CUDA kernels.
 *
 * A cast rounds to nearest even, once. Integers wrap; a float truncates to an integer and
 * saturates, with NaN giving 0; a complex number gives its real part; non-zero is true. */
#pragma once

#include "runtime/tensor/dtype.h"
#include "runtime/tensor/narrow_floats.h"

/* Room for one element of any dtype. */
typedef struct owk_element {
    __attribute__((aligned(OWK_MAX_ELEMENT_SIZE))) unsigned char bytes[OWK_MAX_ELEMENT_SIZE];
} owk_element;

OWK_INLINE uint64_t owk_load_bits(const void *from, int size) {
    uint8_t bits8;
    uint16_t bits16;
    uint32_t bits32;
    uint64_t bits64;
    switch (size) {
    case 1: return memcpy(&bits8, from, 1), bits8;
    case 2: return memcpy(&bits16, from, 2), bits16;
    case 4: return memcpy(&bits32, from, 4), bits32;
    default: return memcpy(&bits64, from, 8), bits64;
    }
}

OWK_INLINE void owk_store_bits(void *to, int size, uint64_t bits) {
    const uint8_t bits8 = (uint8_t)bits;
    const uint16_t bits16 = (uint16_t)bits;
    const uint32_t bits32 = (uint32_t)bits;
    switch (size) {
    case 1: memcpy(to, &bits8, 1); break;
    case 2: memcpy(to, &bits16, 2); break;
    case 4: memcpy(to, &bits32, 4); break;
    default: memcpy(to, &bits, 8); break;
    }
}

OWK_INLINE int64_t owk_integer_of_bits(uint64_t bits, int size, owk_kind kind) {
    if (kind == OWK_KIND_BOOL)
        return bits != 0;
    if (kind == OWK_KIND_UNSIGNED || size == 8)
        return (int64_t)bits;
    return size == 1 ? (int8_t)bits : size == 2 ? (int16_t)bits : (int32_t)bits;
}

/* Of a bool or an integer. A uint64 keeps its bits. */
OWK_INLINE int64_t owk_load_integer(const void *from, ow_dtype dtype) {
    const int size = owk_size_of(dtype);
    return owk_integer_of_bits(owk_load_bits(from, size), size, owk_kind_of(dtype));
}

#ifdef OWK_FOR_SIZE
/* One copy of each conversion serves all the narrow floats. */
static inline owk_float_format owk_float_format_of(ow_dtype dtype) {
#define OWK_FORMAT(value, name, ...) [value] = OWK_FLOAT_FORMAT(__VA_ARGS__),
    static const owk_float_format formats[] = {OWK_FOR_EACH_NARROW_FLOAT(OWK_FORMAT)};
#undef OWK_FORMAT
    return formats[dtype];
}

static inline float owk_load_float(const void *from, ow_dtype dtype) {
    const int size = owk_size_of(dtype);
    const uint32_t bits = (uint32_t)owk_load_bits(from, size);
    return size == 4 ? owk_bits_float(bits) : owk_decode_float(owk_float_format_of(dtype), bits);
}

static inline void owk_store_float(void *to, ow_dtype dtype, float value) {
    const int size = owk_size_of(dtype);
    owk_store_bits(to, size,
                   size == 4 ? owk_float_bits(value)
                             : owk_encode_float(owk_float_format_of(dtype), value));
}
#else
#define OWK_WIDEN(row, name, ...)                                                                  \
    case row: return owk_##name##_to_float(bits);
#define OWK_NARROW(row, name, ...)                                                                 \
    case row: return owk_##name##_from_float(value);
#define OWK_STORE(row, name, ...)                                                                  \
    case row: owk_store_bits(to, owk_size_of(row), owk_##name##_from_float(value)); break;
#define OWK_LABEL(row, ...) case row:

OWK_INLINE float owk_widen_other(uint32_t bits, ow_dtype dtype) {
    switch (dtype) {
        OWK_FOR_EACH_OTHER_FLOAT(OWK_WIDEN)
    default: return 0;
    }
}

OWK_INLINE uint32_t owk_narrow_other(float value, ow_dtype dtype) {
    switch (dtype) {
        OWK_FOR_EACH_OTHER_FLOAT(OWK_NARROW)
    default: return 0;
    }
}

/* For a dtype that is not a constant: on the CPU each file has one copy of those, not each loop. */
#ifdef __CUDACC__
#define OWK_ONCE_A_FILE OWK_INLINE
#define OWK_IS_CONSTANT(dtype) true
#else
#define OWK_ONCE_A_FILE static __attribute__((noinline, unused))
#define OWK_IS_CONSTANT(dtype) __builtin_constant_p(dtype)
#endif

OWK_ONCE_A_FILE float owk_widen_any_other(uint32_t bits, ow_dtype dtype) {
    return owk_widen_other(bits, dtype);
}

OWK_ONCE_A_FILE uint32_t owk_narrow_any_other(float value, ow_dtype dtype) {
    return owk_narrow_other(value, dtype);
}

/* Of float32 or a narrower float. */
OWK_INLINE float owk_load_float(const void *from, ow_dtype dtype) {
    const bool is_constant = OWK_IS_CONSTANT(dtype);
    const uint32_t bits = (uint32_t)owk_load_bits(from, owk_size_of(dtype));
    switch (dtype) {
        OWK_FOR_EACH_STANDARD_NARROW_FLOAT(OWK_WIDEN)
        OWK_FOR_EACH_OTHER_FLOAT(OWK_LABEL)
        return is_constant ? owk_widen_other(bits, dtype) : owk_widen_any_other(bits, dtype);
    default: return owk_bits_float(bits);
    }
}

OWK_INLINE void owk_store_float(void *to, ow_dtype dtype, float value) {
    const bool is_constant = OWK_IS_CONSTANT(dtype);
    switch (dtype) {
        OWK_FOR_EACH_STANDARD_NARROW_FLOAT(OWK_STORE)
        OWK_FOR_EACH_OTHER_FLOAT(OWK_LABEL)
        owk_store_bits(to, owk_size_of(dtype) == 1 ? 1 : 2,
                       is_constant ? owk_narrow_other(value, dtype)
                                   : owk_narrow_any_other(value, dtype));
        break;
    default: memcpy(to, &value, sizeof value);
    }
}

#undef OWK_WIDEN
#undef OWK_NARROW
#undef OWK_STORE
#undef OWK_LABEL
#endif

/* The dtype of a complex number's parts; any other dtype is its own. */
OWK_INLINE ow_dtype owk_part_dtype(ow_dtype dtype) {
#define OWK_PARTS_OF(whole, parts)                                                                 \
    if (dtype == (whole))                                                                          \
        return parts;
    OWK_FOR_EACH_COMPLEX(OWK_PARTS_OF)
#undef OWK_PARTS_OF
    return dtype;
}

/* Of any float. */
OWK_INLINE double owk_load_double(const void *from, ow_dtype dtype) {
    double value;
    if (dtype != OW_FLOAT64)
        return (double)owk_load_float(from, dtype);
    memcpy(&value, from, sizeof value);
    return value;
}

/* Rounds to odd: a result that lost anything ends in 1, so that rounding it again to fewer bits
 * gives what one rounding would have. */
OWK_INLINE float owk_double_to_odd_float(double value) {
    const float nearest = (float)value;
    const double back = (double)nearest;
    const bool is_inexact = back < value || back > value;
    const bool went_outward = value < 0 ? back < value : back > value;
    return owk_bits_float((owk_float_bits(nearest) - went_outward) | is_inexact);
}

OWK_INLINE double owk_integer_to_odd_double(uint64_t magnitude) {
    const uint64_t low = 0xfff, sticky = magnitude & low ? low + 1 : 0;
    return (double)(magnitude >> 53 ? (magnitude & ~low) | sticky : magnitude);
}

/* To any float. */
OWK_INLINE void owk_store_double(void *to, ow_dtype dtype, double value) {
    if (dtype == OW_FLOAT64)
        memcpy(to, &value, sizeof value);
    else
        owk_store_float(to, dtype,
                        dtype == OW_FLOAT32 ? (float)value : owk_double_to_odd_float(value));
}

OWK_INLINE uint64_t owk_largest_integer(ow_dtype dtype) {
    return UINT64_MAX >> (64 - 8 * owk_size_of(dtype) + (owk_kind_of(dtype) == OWK_KIND_SIGNED));
}

OWK_INLINE int64_t owk_least_integer(ow_dtype dtype) {
    return owk_kind_of(dtype) == OWK_KIND_SIGNED ? -(int64_t)owk_largest_integer(dtype) - 1 : 0;
}

OWK_INLINE uint64_t owk_saturate_between(double value, int64_t least, uint64_t largest) {
    if (value >= (double)largest)
        return largest;
    if (!(value > (double)least))
        return value < 0 ? (uint64_t)least : 0;
    if (largest <= INT32_MAX)
        return (uint64_t)(int32_t)value; /* the conversion that vectorises everywhere */
    return least < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

OWK_INLINE uint64_t owk_saturate(double value, ow_dtype dtype) {
    return owk_saturate_between(value, owk_least_integer(dtype), owk_largest_integer(dtype));
}

OWK_INLINE void owk_cast_integer(void *to, ow_dtype to_dtype, int64_t value, ow_dtype from_dtype) {
    const bool is_uint64 = from_dtype == OW_UINT64;
    const bool is_small = owk_dtype_info(from_dtype).compute == OW_INT32;
    if (owk_kind_of(to_dtype) != OWK_KIND_FLOAT) {
        const bool is_bool = owk_kind_of(to_dtype) == OWK_KIND_BOOL;
        owk_store_bits(to, owk_size_of(to_dtype), is_bool ? value != 0 : (uint64_t)value);
    } else if (is_small && to_dtype == OW_FLOAT32) {
        owk_store_float(to, to_dtype, (float)(int32_t)value);
    } else if (is_small) {
        owk_store_double(to, to_dtype, (double)(int32_t)value);
    } else if (to_dtype == OW_FLOAT64) {
        owk_store_double(to, to_dtype, is_uint64 ? (double)(uint64_t)value : (double)value);
    } else if (value < 0 && !is_uint64) {
        owk_store_double(to, to_dtype, -owk_integer_to_odd_double(0 - (uint64_t)value));
    } else {
        owk_store_double(to, to_dtype, owk_integer_to_odd_double((uint64_t)value));
    }
}

/* Between two dtypes that are not complex. */
OWK_INLINE void owk_cast_real(void *to, ow_dtype to_dtype, const void *from, ow_dtype from_dtype) {
    if (owk_kind_of(from_dtype) != OWK_KIND_FLOAT)
        owk_cast_integer(to, to_dtype, owk_load_integer(from, from_dtype), from_dtype);
    else if (owk_kind_of(to_dtype) == OWK_KIND_BOOL)
        owk_store_bits(to, 1, owk_load_double(from, from_dtype) != 0);
    else if (owk_kind_of(to_dtype) != OWK_KIND_FLOAT)
        owk_store_bits(to, owk_size_of(to_dtype),
                       owk_saturate(owk_load_double(from, from_dtype), to_dtype));
    else if (from_dtype != OW_FLOAT64 && to_dtype != OW_FLOAT64)
        owk_store_float(to, to_dtype, owk_load_float(from, from_dtype));
    else
        owk_store_double(to, to_dtype, owk_load_double(from, from_dtype));
}

OWK_INLINE void owk_cast_element(void *to, ow_dtype to_dtype, const void *from,
                                 ow_dtype from_dtype) {
    const ow_dtype to_part = owk_part_dtype(to_dtype), from_part = owk_part_dtype(from_dtype);
    double imaginary = 0;
    if (from_part != from_dtype)
        imaginary = owk_load_double((const char *)from + owk_size_of(from_part), from_part);
    owk_cast_real(to, to_part, from, from_part);
    if (to_part != to_dtype)
        owk_store_double((char *)to + owk_size_of(to_part), to_part, imaginary);
    else if (owk_kind_of(to_dtype) == OWK_KIND_BOOL && imaginary != 0)
        owk_store_bits(to, 1, 1);
}
