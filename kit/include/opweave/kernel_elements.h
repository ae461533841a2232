/* One element of any dtype, at any alignment. Include <opweave/kernel.h>, not this.
 *
 * These are the loads, casts and keys of the built-in kernels. With a constant format, such as
 * ow_format_of(OW_BFLOAT16), each folds to the few instructions that its dtype needs. */
#ifndef OPWEAVE_KERNEL_ELEMENTS_H
#define OPWEAVE_KERNEL_ELEMENTS_H

#include <math.h>
#include <string.h>

typedef enum ow_kind {
    OW_KIND_BOOL = 0,
    OW_KIND_UNSIGNED = 1,
    OW_KIND_SIGNED = 2,
    OW_KIND_FLOAT = 3,
    OW_KIND_COMPLEX = 4
} ow_kind;

/** How a dtype's elements are read and written. It may be copied into a CUDA kernel's job. */
typedef struct ow_format {
    ow_dtype dtype;
    ow_kind kind;
    int size;

    int64_t least_;    /* of an integer */
    uint64_t largest_; /* of an integer; or of a float, the bits above which all is NaN */
} ow_format;

/** The size is 0 for a dtype that is newer than your library: refuse it, as ow_rows_of does. */
OW_INLINE ow_format ow_format_of(ow_dtype dtype) {
    const owk_dtype_row row = owk_dtype_info(dtype);
    const bool is_integer = row.kind == OWK_KIND_UNSIGNED || row.kind == OWK_KIND_SIGNED;
    const ow_format format = {dtype, (ow_kind)row.kind, row.size, owk_least_integer(dtype),
                              is_integer ? owk_largest_integer(dtype) : row.largest_bits};
    return format;
}

#ifdef __cplusplus
extern "C" {
#endif

/**
 * On the host: writes the argument `name` as one element, of at most 16 bytes. As for a fill value,
 * one outside the dtype's range is an error.
 */
ow_status ow_store_scalar(const char *name, ow_dtype dtype, void *element, ow_scalar value);

#ifdef __cplusplus
}
#endif

/* The built-in helpers look a dtype up each time, unless it is a constant. A format is seldom one,
 * so these choose by its fields, which a compiler can test once for a whole loop. They ask about
 * bfloat16 first, whose conversions cost less than the search for them. */

/* Of a float, or of one part of a complex number, which has `size` bytes. */
OW_INLINE double ow_load_part_(ow_format format, const void *element, int size) {
    if (size < 4)
        return owk_load_double(element, owk_part_dtype(format.dtype));
    return size == 4 ? owk_load_double(element, OW_FLOAT32) : owk_load_double(element, OW_FLOAT64);
}

/* A float that rounds to float16 or bfloat16 as the double would: its first 13 bits, rounded to
 * odd. Unlike the cast to any float, this vectorises. */
OW_INLINE float ow_before_16_bits_(double value) {
#ifdef __CUDA_ARCH__
    return owk_double_to_odd_float(value);
#else
    const double nearest = (double)(float)value;
    const bool is_inexact = nearest < value || nearest > value;
    if (__builtin_constant_p(is_inexact) && !is_inexact) /* the caller had a float */
        return (float)value;
    const uint64_t low = (UINT64_C(1) << 40) - 1, bits = owk_load_bits(&value, 8);
    owk_store_bits(&value, 8, (bits | ((bits & low) + low)) & ~low);
    return (float)value;
#endif
}

OW_INLINE void ow_store_part_(ow_format format, void *element, int size, double value) {
    if (format.dtype == OW_BFLOAT16 || format.dtype == OW_FLOAT16)
        owk_store_float(element, format.dtype, ow_before_16_bits_(value));
    else if (size < 4)
        owk_store_double(element, owk_part_dtype(format.dtype), value);
    else if (size == 4)
        owk_store_double(element, OW_FLOAT32, value);
    else
        owk_store_double(element, OW_FLOAT64, value);
}

/** Of a bool or an integer. A uint64 keeps its bits. */
OW_INLINE int64_t ow_load_integer(ow_format format, const void *element) {
    return owk_integer_of_bits(owk_load_bits(element, format.size), format.size,
                               (owk_kind)format.kind);
}

/** To a bool, where non-zero is true, or to an integer, which wraps. */
OW_INLINE void ow_store_integer(ow_format format, void *element, int64_t value) {
    owk_store_bits(element, format.size,
                   format.kind == OW_KIND_BOOL ? value != 0 : (uint64_t)value);
}

/** Of any dtype. It is exact, but for integers beyond 2^53. */
OW_INLINE double ow_load_real(ow_format format, const void *element) {
    if (format.dtype == OW_BFLOAT16)
        return (double)owk_load_float(element, OW_BFLOAT16);
    switch (format.kind) {
    case OW_KIND_COMPLEX: return ow_load_part_(format, element, format.size / 2);
    case OW_KIND_FLOAT: return ow_load_part_(format, element, format.size);
    case OW_KIND_UNSIGNED: return (double)owk_load_bits(element, format.size);
    case OW_KIND_BOOL:
    case OW_KIND_SIGNED: break;
    }
    return (double)ow_load_integer(format, element);
}

/** 0 for a dtype that is not complex. */
OW_INLINE double ow_load_imaginary(ow_format format, const void *element) {
    const int part = format.size / 2;
    return format.kind == OW_KIND_COMPLEX
               ? ow_load_part_(format, (const char *)element + part, part)
               : 0;
}

/**
 * To any dtype, as a cast does: it rounds once, to nearest even; an integer truncates and
 * saturates, with NaN giving 0; and a real dtype takes the real part.
 */
OW_INLINE void ow_store_complex(ow_format format, void *element, double real, double imaginary) {
    const int part = format.size / 2;
    switch (format.kind) {
    case OW_KIND_BOOL: owk_store_bits(element, 1, real != 0 || imaginary != 0); break;
    case OW_KIND_COMPLEX:
        ow_store_part_(format, element, part, real);
        ow_store_part_(format, (char *)element + part, part, imaginary);
        break;
    case OW_KIND_FLOAT: ow_store_part_(format, element, format.size, real); break;
    default:
        owk_store_bits(element, format.size,
                       owk_saturate_between(real, format.least_, format.largest_));
    }
}

OW_INLINE void ow_store_real(ow_format format, void *element, double value) {
    if (format.dtype == OW_BFLOAT16)
        owk_store_float(element, OW_BFLOAT16, ow_before_16_bits_(value));
    else
        ow_store_complex(format, element, value, 0);
}

/** As ow_load_real and ow_store_real, but float32 and narrower floats never pass through double. */
OW_INLINE float ow_load_float(ow_format format, const void *element) {
    if (format.dtype == OW_BFLOAT16)
        return owk_load_float(element, OW_BFLOAT16);
    const bool fits = format.kind == OW_KIND_FLOAT && format.size <= 4;
    return fits ? owk_load_float(element, format.dtype) : (float)ow_load_real(format, element);
}

OW_INLINE void ow_store_float(ow_format format, void *element, float value) {
    if (format.dtype == OW_BFLOAT16)
        owk_store_float(element, OW_BFLOAT16, value);
    else if (format.kind == OW_KIND_FLOAT && format.size <= 4)
        owk_store_float(element, format.dtype, value);
    else
        ow_store_real(format, element, (double)value);
}

/** Its own bits, between two elements of one dtype. */
OW_INLINE void ow_copy_element(ow_format format, void *to, const void *from) {
    if (format.size == 16)
        memcpy(to, from, 16);
    else
        owk_store_bits(to, format.size, owk_load_bits(from, format.size));
}

/* Keys have the width of their elements. One of any width is that of a 64-bit element with the same
 * top bits, moved down again by this much. */
OW_INLINE int ow_spare_bits_(ow_format format) { return (64 - 8 * format.size) & 63; }

OW_INLINE owk_key ow_wide_key_(ow_format format, const void *element) {
    const int spare = ow_spare_bits_(format);
    const uint64_t bits = owk_load_bits(element, format.size) << spare;
    const uint64_t largest = format.largest_ << spare;
    /* With no sign the bits are in order, and only the top pattern is NaN. */
    if (format.kind == OW_KIND_FLOAT && largest > (uint64_t)OWK_TOP_KEY)
        return bits > largest
                   ? OWK_TOP_KEY
                   : (owk_key)((bits + (UINT64_C(1) << spare)) ^ (uint64_t)OWK_BOTTOM_KEY);
    /* Where every magnitude is a number, the one NaN has the bits of -0. */
    const bool is_full_float =
        format.kind == OW_KIND_FLOAT && format.largest_ == (uint64_t)OWK_TOP_KEY >> spare;
    if (is_full_float && bits == (uint64_t)OWK_BOTTOM_KEY)
        return OWK_TOP_KEY;
    const owk_key_format wide = {(owk_kind)format.kind, (owk_key)largest};
    return owk_key_of(wide, (owk_key)bits);
}

/** Of a dtype that is not complex. */
OW_INLINE bool ow_is_nan(ow_format format, const void *element) {
    return format.kind == OW_KIND_FLOAT && ow_wide_key_(format, element) == OWK_TOP_KEY;
}

/**
 * An integer that orders as the element does in Opweave's sorts: both zeros are equal, and every
 * NaN is equal and last. It fits a signed integer of the element's size. Not of complex numbers.
 */
OW_INLINE int64_t ow_load_key(ow_format format, const void *element) {
    const owk_key key = ow_wide_key_(format, element);
    /* A float's is one lower, to leave NaN the top key even where every magnitude is a number. */
    const bool is_lowered = format.kind == OW_KIND_FLOAT && key != OWK_TOP_KEY;
    return format.kind == OW_KIND_BOOL ? key : (key >> ow_spare_bits_(format)) - is_lowered;
}

#endif
