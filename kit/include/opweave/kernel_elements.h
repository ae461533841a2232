/* One element of any dtype, at any alignment. Include <opweave/kernel.h>, not this. */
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

    /* Of a float: any magnitude above the largest is NaN, and so are the bits `nan_`. */
    int fraction_bits_, bias_;
    bool has_infinity_, has_negative_zero_;
    uint64_t largest_, nan_, overflow_;
} ow_format;

#ifdef __cplusplus
extern "C" {
#endif

/** On the host. The size is 0 for a dtype that is newer than your library. */
ow_format ow_format_of(ow_dtype dtype);

/**
 * On the host: writes the argument `name` as one element, of at most 16 bytes. As for a fill value,
 * one outside the dtype's range is an error.
 */
ow_status ow_store_scalar(const char *name, ow_dtype dtype, void *element, ow_scalar value);

#ifdef __cplusplus
}
#endif

OW_INLINE uint64_t ow_load_bits_(const void *element, int size) {
    uint8_t bits8;
    uint16_t bits16;
    uint32_t bits32;
    uint64_t bits64;
    switch (size) {
    case 1: return memcpy(&bits8, element, 1), bits8;
    case 2: return memcpy(&bits16, element, 2), bits16;
    case 4: return memcpy(&bits32, element, 4), bits32;
    default: return memcpy(&bits64, element, 8), bits64;
    }
}

OW_INLINE void ow_store_bits_(void *element, int size, uint64_t bits) {
    const uint8_t bits8 = (uint8_t)bits;
    const uint16_t bits16 = (uint16_t)bits;
    const uint32_t bits32 = (uint32_t)bits;
    switch (size) {
    case 1: memcpy(element, &bits8, 1); break;
    case 2: memcpy(element, &bits16, 2); break;
    case 4: memcpy(element, &bits32, 4); break;
    default: memcpy(element, &bits, 8); break;
    }
}

OW_INLINE uint64_t ow_sign_bit_(int size) { return UINT64_C(1) << ((8 * size - 1) & 63); }

OW_INLINE double ow_double_of_(uint64_t bits) {
    double value;
    return memcpy(&value, &bits, sizeof value), value;
}

OW_INLINE double ow_load_wide_(const void *element, int size) {
    float value;
    if (size == 4)
        return memcpy(&value, element, sizeof value), (double)value;
    return ow_double_of_(ow_load_bits_(element, 8));
}

OW_INLINE void ow_store_wide_(void *element, int size, double value) {
    const float single = (float)value;
    if (size == 4)
        memcpy(element, &single, sizeof single);
    else
        memcpy(element, &value, sizeof value);
}

OW_INLINE bool ow_bits_are_nan_(ow_format format, uint64_t bits) {
    return (bits & (ow_sign_bit_(format.size) - 1)) > format.largest_ || bits == format.nan_;
}

OW_INLINE double ow_widen_(ow_format format, uint64_t bits) {
    const uint64_t magnitude = bits & (ow_sign_bit_(format.size) - 1);
    const uint64_t unit = UINT64_C(1) << format.fraction_bits_;
    const int field = (int)(magnitude >> format.fraction_bits_);
    const int exponent = (field ? field : 1) - format.bias_ - format.fraction_bits_;
    double value = (double)(int32_t)((magnitude & (unit - 1)) + (field ? unit : 0)) *
                   ow_double_of_((uint64_t)(1023 + exponent) << 52);
    if (ow_bits_are_nan_(format, bits))
        value = (double)NAN;
    else if (magnitude == format.largest_ && format.has_infinity_)
        value = (double)INFINITY;
    return bits == magnitude ? value : -value;
}

OW_INLINE uint64_t ow_narrow_(ow_format format, double value) {
    const uint64_t bits = ow_load_bits_(&value, 8), magnitude = bits & INT64_MAX;
    const int dropped = 52 - format.fraction_bits_;
    const uint64_t rebias = (uint64_t)(1023 - format.bias_) << 52, unit = UINT64_C(1) << 52;
    const uint64_t to_even = (UINT64_C(1) << (dropped - 1)) - 1 + (magnitude >> dropped & 1);
    /* Adding a double whose last place is worth the least subnormal makes the adder round. */
    const uint64_t pivot = rebias + (uint64_t)(dropped + 1) * unit;
    const double sum = ow_double_of_(magnitude) + ow_double_of_(pivot);
    uint64_t rounded = magnitude < rebias + unit ? ow_load_bits_(&sum, 8) - pivot
                                                 : (magnitude - rebias + to_even) >> dropped;
    if (rounded > format.largest_)
        rounded = magnitude > UINT64_C(0x7ff) * unit ? format.nan_ : format.overflow_;
    const bool is_negative = bits != magnitude && (rounded || format.has_negative_zero_);
    return is_negative ? rounded | ow_sign_bit_(format.size) : rounded;
}

/** Of a bool or an integer. A uint64 keeps its bits. */
OW_INLINE int64_t ow_load_integer(ow_format format, const void *element) {
    const uint64_t bits = ow_load_bits_(element, format.size), sign = ow_sign_bit_(format.size);
    if (format.kind == OW_KIND_BOOL)
        return bits != 0;
    return (int64_t)(format.kind == OW_KIND_SIGNED ? (bits ^ sign) - sign : bits);
}

/** To a bool, where non-zero is true, or to an integer, which wraps. */
OW_INLINE void ow_store_integer(ow_format format, void *element, int64_t value) {
    ow_store_bits_(element, format.size,
                   format.kind == OW_KIND_BOOL ? value != 0 : (uint64_t)value);
}

/** Of any dtype. It is exact, but for integers beyond 2^53. */
OW_INLINE double ow_load_real(ow_format format, const void *element) {
    switch (format.kind) {
    case OW_KIND_COMPLEX: return ow_load_wide_(element, format.size / 2);
    case OW_KIND_FLOAT:
        return format.size >= 4 ? ow_load_wide_(element, format.size)
                                : ow_widen_(format, ow_load_bits_(element, format.size));
    case OW_KIND_UNSIGNED: return (double)ow_load_bits_(element, format.size);
    default: return (double)ow_load_integer(format, element);
    }
}

/** 0 for a dtype that is not complex. */
OW_INLINE double ow_load_imaginary(ow_format format, const void *element) {
    const int part = format.size / 2;
    return format.kind == OW_KIND_COMPLEX ? ow_load_wide_((const char *)element + part, part) : 0;
}

OW_INLINE uint64_t ow_saturate_(ow_format format, double value) {
    const uint64_t sign = ow_sign_bit_(format.size);
    if (format.kind == OW_KIND_UNSIGNED)
        return value >= 2 * (double)sign ? 2 * sign - 1 : value > 0 ? (uint64_t)value : 0;
    if (value >= (double)sign)
        return sign - 1;
    return value > -(double)sign ? (uint64_t)(int64_t)value : value < 0 ? sign : 0;
}

/**
 * To any dtype, as a cast does: it rounds once, to nearest even; an integer truncates and
 * saturates, with NaN giving 0; and a real dtype takes the real part.
 */
OW_INLINE void ow_store_complex(ow_format format, void *element, double real, double imaginary) {
    const int part = format.size / 2;
    switch (format.kind) {
    case OW_KIND_BOOL: ow_store_bits_(element, 1, real != 0 || imaginary != 0); break;
    case OW_KIND_COMPLEX:
        ow_store_wide_(element, part, real);
        ow_store_wide_((char *)element + part, part, imaginary);
        break;
    case OW_KIND_FLOAT:
        if (format.size >= 4)
            ow_store_wide_(element, format.size, real);
        else
            ow_store_bits_(element, format.size, ow_narrow_(format, real));
        break;
    default: ow_store_bits_(element, format.size, ow_saturate_(format, real));
    }
}

OW_INLINE void ow_store_real(ow_format format, void *element, double value) {
    ow_store_complex(format, element, value, 0);
}

/** Its own bits, between two elements of one dtype. */
OW_INLINE void ow_copy_element(ow_format format, void *to, const void *from) {
    if (format.size == 16)
        memcpy(to, from, 16);
    else
        ow_store_bits_(to, format.size, ow_load_bits_(from, format.size));
}

/** Of a dtype that is not complex. */
OW_INLINE bool ow_is_nan(ow_format format, const void *element) {
    return format.kind == OW_KIND_FLOAT &&
           ow_bits_are_nan_(format, ow_load_bits_(element, format.size));
}

/**
 * An integer that orders as the element does in Opweave's sorts: both zeros are equal, and every
 * NaN is equal and last. It fits a signed integer of the element's size. Not of complex numbers.
 */
OW_INLINE int64_t ow_load_key(ow_format format, const void *element) {
    const uint64_t bits = ow_load_bits_(element, format.size), sign = ow_sign_bit_(format.size);
    if (format.kind == OW_KIND_UNSIGNED)
        return (int64_t)(bits - sign);
    if (format.kind != OW_KIND_FLOAT)
        return ow_load_integer(format, element);
    /* One lower, to leave NaN the top key even where every magnitude is a number. */
    const int64_t magnitude = (int64_t)(bits & (sign - 1));
    return ow_bits_are_nan_(format, bits) ? (int64_t)(sign - 1)
                                          : (bits & sign ? -magnitude : magnitude) - 1;
}

#endif
