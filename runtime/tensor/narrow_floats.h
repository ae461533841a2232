/* Each float narrower than float32 has two conversions, which follow from its row:
 * owk_<name>_to_float, which is exact, and owk_<name>_from_float, which rounds to nearest even.
 * They branch only on the format, a constant, so loops over them vectorise. */
#pragma once

#include "dtype_table.h"
#include "runtime/platform/helpers.h"

#define OWK_FLOAT_INFINITY_BITS 0x7f800000U
#define OWK_FLOAT_NAN_BITS 0x7fc00000U
#define OWK_FLOAT_BIAS 127U

typedef enum owk_nan_coding {
    OWK_NAN_IEEE,          /* the top exponent, with any mantissa but 0 */
    OWK_NAN_ALL_ONES,      /* the top magnitude */
    OWK_NAN_NEGATIVE_ZERO, /* the bits of -0 */
} owk_nan_coding;

typedef struct owk_float_format {
    uint8_t sign_bits, exponent_bits, mantissa_bits, bias;
    uint8_t nan; /* an owk_nan_coding; as bytes, a format fits in a register */
    bool has_infinity, saturates;
} owk_float_format;

/* From the fields of OWK_FOR_EACH_NARROW_FLOAT. */
#define OWK_FLOAT_FORMAT(sign, exponent, mantissa, bias, nan, ...)                                 \
    {sign, exponent, mantissa, bias, OWK_NAN_##nan, __VA_ARGS__}

OWK_INLINE uint32_t owk_magnitude_bits(owk_float_format format) {
    return (uint32_t)format.exponent_bits + format.mantissa_bits;
}

/* The greatest magnitude that is not NaN. It is infinity, if the format has that. */
OWK_INLINE uint32_t owk_largest_magnitude(owk_float_format format) {
    const uint32_t all_ones = (1U << owk_magnitude_bits(format)) - 1;
    if (format.nan == OWK_NAN_IEEE)
        return all_ones >> format.mantissa_bits << format.mantissa_bits;
    return all_ones - (format.nan == OWK_NAN_ALL_ONES);
}

OWK_INLINE bool owk_is_half_of_float32(owk_float_format format) {
    return format.bias == OWK_FLOAT_BIAS && format.nan == OWK_NAN_IEEE;
}

/* A magnitude as float32 bits, read as if no pattern were infinity or NaN. With no mantissa there
 * is no zero either: the least exponent stands for a power of two like the others. */
OWK_INLINE uint32_t owk_widen_magnitude(uint32_t magnitude, uint32_t mantissa_bits, uint32_t bias) {
    const uint32_t normal = (magnitude << (23 - mantissa_bits)) + ((127 - bias) << 23);
    if (bias == OWK_FLOAT_BIAS)
        return mantissa_bits == 0 && magnitude == 0 ? 1U << 22 : normal;
    const float least_subnormal = owk_bits_float((128 - bias - mantissa_bits) << 23);
    const uint32_t subnormal = owk_float_bits((float)(int32_t)magnitude * least_subnormal);
    return magnitude >> mantissa_bits ? normal : subnormal;
}

/* A float32's magnitude rounded to a small float's, as if its exponent had no upper limit. With no
 * mantissa, the digit that a tie makes even is the implied one. */
OWK_INLINE uint32_t owk_round_magnitude(uint32_t magnitude, uint32_t mantissa_bits, uint32_t bias) {
    const uint32_t dropped = 23 - mantissa_bits;
    const uint32_t last_digit = mantissa_bits ? magnitude >> dropped & 1 : magnitude >> 23 != 0;
    const uint32_t to_even = (1U << (dropped - 1)) - 1 + last_digit;
    const uint32_t normal = (magnitude - ((127 - bias) << 23) + to_even) >> dropped;
    if (bias == OWK_FLOAT_BIAS)
        return normal;
    /* Adding a float whose last place is worth the least subnormal makes the adder round. */
    const uint32_t pivot = (128 - bias + dropped) << 23;
    const uint32_t sum = owk_float_bits(owk_bits_float(magnitude) + owk_bits_float(pivot));
    return magnitude < (128 - bias) << 23 ? sum - pivot : normal;
}

OWK_INLINE float owk_decode_float(owk_float_format format, uint32_t bits) {
    if (owk_is_half_of_float32(format))
        return owk_bits_float(bits << 16);
    const uint32_t width = owk_magnitude_bits(format), largest = owk_largest_magnitude(format);
    const uint32_t magnitude = bits & ((1U << width) - 1);
    const uint32_t sign = (bits & (uint32_t)format.sign_bits << width) << (31 - width);
    uint32_t wide = owk_widen_magnitude(magnitude, format.mantissa_bits, format.bias);
    if (format.nan == OWK_NAN_IEEE) {
        const uint32_t special = magnitude > largest ? OWK_FLOAT_NAN_BITS : OWK_FLOAT_INFINITY_BITS;
        wide = magnitude >= largest ? special | magnitude << (23 - format.mantissa_bits) : wide;
        return owk_bits_float(sign | wide);
    }
    if (format.has_infinity)
        wide = magnitude == largest ? OWK_FLOAT_INFINITY_BITS : wide;
    if (format.nan == OWK_NAN_NEGATIVE_ZERO)
        return owk_bits_float(bits == 1U << width ? OWK_FLOAT_NAN_BITS : sign | wide);
    return owk_bits_float(sign | (magnitude == largest + 1 ? OWK_FLOAT_NAN_BITS : wide));
}

/* A format with no sign drops it. One of 16 bits keeps what it can of a NaN's payload. */
OWK_INLINE uint32_t owk_encode_float(owk_float_format format, float value) {
    const uint32_t bits = owk_float_bits(value), magnitude = bits & 0x7fffffff;
    if (owk_is_half_of_float32(format)) {
        const uint32_t half = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
        return magnitude > OWK_FLOAT_INFINITY_BITS ? bits >> 16 | 0x40 : half;
    }
    const uint32_t width = owk_magnitude_bits(format), largest = owk_largest_magnitude(format);
    const uint32_t sign = bits >> (31 - width) & (uint32_t)format.sign_bits << width;
    const uint32_t rounded = owk_round_magnitude(magnitude, format.mantissa_bits, format.bias);
    const uint32_t number = rounded < largest ? rounded : largest;
    /* A NaN rounds to beyond any format's range too. */
    const bool is_nan = format.has_infinity || format.saturates
                            ? magnitude > OWK_FLOAT_INFINITY_BITS
                            : rounded > largest;
    if (format.nan == OWK_NAN_NEGATIVE_ZERO)
        return is_nan ? 1U << width : (rounded ? sign : 0) | number;
    uint32_t nan = (1U << width) - 1;
    if (format.nan == OWK_NAN_IEEE && width > 8)
        nan = largest | ((magnitude | 1U << 22) >> (23 - format.mantissa_bits) & (nan - largest));
    return sign | (is_nan ? nan : number);
}

#define OWK_DEFINE_CONVERSIONS(dtype, name, ...)                                                   \
    OWK_INLINE float owk_##name##_to_float(uint32_t bits) {                                        \
        const owk_float_format format = OWK_FLOAT_FORMAT(__VA_ARGS__);                             \
        return owk_decode_float(format, bits);                                                     \
    }                                                                                              \
    OWK_INLINE uint32_t owk_##name##_from_float(float value) {                                     \
        const owk_float_format format = OWK_FLOAT_FORMAT(__VA_ARGS__);                             \
        return owk_encode_float(format, value);                                                    \
    }
OWK_FOR_EACH_NARROW_FLOAT(OWK_DEFINE_CONVERSIONS)
#undef OWK_DEFINE_CONVERSIONS
