/* A key is a signed integer, as wide as the element, that orders as the element does. Both zeros
 * have key 0, and every NaN has the top key. All ordering works on keys, on every backend. */
#pragma once

#include "runtime/tensor/element.h"

#if OWK_WIDTH == 1
typedef int8_t owk_key;
typedef uint8_t owk_unsigned_key;
#elif OWK_WIDTH == 2
typedef int16_t owk_key;
typedef uint16_t owk_unsigned_key;
#elif OWK_WIDTH == 4
typedef int32_t owk_key;
typedef uint32_t owk_unsigned_key;
#else
typedef int64_t owk_key;
typedef uint64_t owk_unsigned_key;
#endif

#define OWK_KEY_BITS (8 * OWK_WIDTH)
#define OWK_TOP_KEY ((owk_key)(INT64_MAX >> (64 - OWK_KEY_BITS)))
#define OWK_BOTTOM_KEY ((owk_key)(-OWK_TOP_KEY - 1))

/* In a full float every magnitude is a number, and the one NaN has the bits of -0. Its keys are one
 * lower, which leaves the top one for NaN, and no two elements share a key. Complex dtypes have no
 * keys, so their kind is free to mark it. At a width that has none, the code for it folds away. */
#define OWK_KIND_FULL_FLOAT OWK_KIND_COMPLEX
#define OWK_OR_FULL(value, name, size, kind, compute, code, largest)                               \
    || ((size) == OWK_WIDTH && (largest) == OWK_TOP_KEY)
enum { OWK_HAS_FULL_FLOAT = false OWK_FOR_EACH_DTYPE(OWK_OR_FULL) };
#undef OWK_OR_FULL

OWK_INLINE bool owk_is_full_float(owk_kind kind) {
    return OWK_HAS_FULL_FLOAT && kind == OWK_KIND_FULL_FLOAT;
}

#define OWK_OR_UNSIGNED(value, name, size, ...)                                                    \
    || ((size) == OWK_WIDTH && (OWK_FLOATS_WITHOUT_SIGN >> (value) & 1))
enum { OWK_HAS_UNSIGNED_FLOAT = false OWK_FOR_EACH_DTYPE(OWK_OR_UNSIGNED) };
#undef OWK_OR_UNSIGNED

/* All that tells apart the dtypes of one width. A float with no sign has the kind and the keys of
 * an unsigned integer, since its one NaN has every bit set. */
typedef struct owk_key_format {
    owk_kind kind;
    owk_key largest; /* of a float: the key of its greatest number; else 0 */
} owk_key_format;

OWK_INLINE owk_key_format owk_key_format_of(ow_dtype dtype) {
    if (OWK_HAS_UNSIGNED_FLOAT && !owk_float_has_sign(dtype)) {
        const owk_key_format as_integer = {OWK_KIND_UNSIGNED, OWK_TOP_KEY - 1};
        return as_integer;
    }
    const owk_dtype_row row = owk_dtype_info(dtype);
    const bool is_full = OWK_HAS_FULL_FLOAT && row.largest_bits == OWK_TOP_KEY;
    const owk_key_format format = {is_full ? OWK_KIND_FULL_FLOAT : row.kind,
                                   (owk_key)(row.largest_bits - is_full)};
    return format;
}

/* Whether the top key is NaN's, and not a number's. */
OWK_INLINE bool owk_has_nan_key(owk_key_format format) {
    return format.kind == OWK_KIND_FLOAT || owk_is_full_float(format.kind) ||
           (OWK_HAS_UNSIGNED_FLOAT && format.kind == OWK_KIND_UNSIGNED && format.largest != 0);
}

OWK_INLINE owk_key owk_key_of(owk_key_format format, owk_key bits) {
    const owk_key magnitude = (owk_key)(bits & OWK_TOP_KEY);
    if (owk_is_full_float(format.kind))
        return (owk_key)(bits < 0 && magnitude ? (owk_unsigned_key)~magnitude
                                               : (owk_unsigned_key)bits - 1U);
    switch (format.kind) {
    case OWK_KIND_BOOL: return (owk_key)(bits != 0);
    case OWK_KIND_UNSIGNED: return (owk_key)(bits ^ OWK_BOTTOM_KEY);
    case OWK_KIND_FLOAT:
        return (owk_key)(magnitude > format.largest ? OWK_TOP_KEY : bits < 0 ? -magnitude : bits);
    default: return bits;
    }
}

OWK_INLINE owk_key owk_key_at(owk_key_format format, const void *element) {
    return owk_key_of(format, (owk_key)owk_load_bits(element, OWK_WIDTH));
}

/* The bits of an element that has this key. A key that pads a network gives any bits. */
OWK_INLINE owk_key owk_bits_of_key(owk_key_format format, owk_key key) {
    if (owk_is_full_float(format.kind))
        return (owk_key)(key < -1 ? (owk_unsigned_key)(key ^ OWK_TOP_KEY)
                                  : (owk_unsigned_key)key + 1U);
    if (format.kind == OWK_KIND_FLOAT)
        return (owk_key)((key < 0 ? (owk_key)(0U - (owk_unsigned_key)key) : key) |
                         (key & OWK_BOTTOM_KEY));
    return (owk_key)(format.kind == OWK_KIND_UNSIGNED ? key ^ OWK_BOTTOM_KEY : key);
}

/* Whether elements with different bits have this key: zeros, NaNs, and true. */
OWK_INLINE bool owk_key_is_shared(owk_key_format format, owk_key key) {
    if (format.kind == OWK_KIND_FLOAT)
        return key == 0 || key == OWK_TOP_KEY;
    return format.kind == OWK_KIND_BOOL && key != 0;
}

/* How far `high` is above `low`, which a signed key may not hold. */
OWK_INLINE uint64_t owk_key_distance(owk_key low, owk_key high) {
    return (owk_unsigned_key)((owk_unsigned_key)high - (owk_unsigned_key)low);
}

OWK_INLINE owk_key owk_key_above(owk_key low, uint64_t distance) {
    return (owk_key)((uint64_t)low + distance);
}
