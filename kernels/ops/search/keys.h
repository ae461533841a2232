/* How a search compares. The sequence is read in its own dtype, as unsigned keys that order as its
 * elements do. Each value sought becomes a bound among those keys, so no input is ever cast. */
#pragma once

#include "kernels/lib/pointwise/integers.h"

typedef struct owk_sequence_format {
    ow_dtype dtype;
    owk_kind kind;
    int size;
    uint64_t sign;        /* the sign bit, or 0 */
    uint64_t largest;     /* of a float: any greater magnitude is NaN */
    bool has_nan_at_zero; /* every magnitude is a number, and the NaN has the bits of -0 */
} owk_sequence_format;

OWK_INLINE owk_sequence_format owk_sequence_format_of(ow_dtype dtype) {
    const owk_dtype_row row = owk_dtype_info(dtype);
    const bool has_sign = row.kind >= OWK_KIND_SIGNED && owk_float_has_sign(dtype);
    const uint64_t sign = (uint64_t)has_sign << ((8 * row.size - 1) & 63);
    const owk_sequence_format format = {dtype, row.kind,         row.size,
                                        sign,  row.largest_bits, row.largest_bits == sign - 1};
    return format;
}

/* Whether the loops for signed floats, or those for integers, can make its keys. */
OWK_INLINE bool owk_has_usual_keys(owk_sequence_format format) {
    if (format.kind == OWK_KIND_FLOAT)
        return format.sign != 0 && !format.has_nan_at_zero;
    return format.kind != OWK_KIND_BOOL;
}

/* The zeros share a key, and every NaN has the greatest. No branch depends on the bits. */
OWK_INLINE uint64_t owk_search_key(owk_sequence_format format, uint64_t bits) {
    if (format.kind != OWK_KIND_FLOAT)
        return format.kind == OWK_KIND_BOOL ? bits != 0 : bits ^ format.sign;
    const uint64_t magnitude = bits & ~format.sign,
                   negative = 0 - ((bits & format.sign) >> (8 * format.size - 1));
    uint64_t nan = 0 - ((format.largest - magnitude) >> 63);
    if (format.has_nan_at_zero)
        nan = 0 - (uint64_t)(bits == format.sign);
    return (format.sign + ((magnitude ^ negative) - negative)) | nan;
}

/* A value of the sequence's dtype with no other between it and the one sought. */
typedef struct owk_neighbour {
    uint64_t key;
    int side; /* -1, 0 or 1, as it is below, at or above the one sought; or OWK_FAR_ABOVE */
} owk_neighbour;

/* The one sought does not round to this neighbour, as it is outside the range of a float that
 * overflows to NaN, or has no sign. */
enum { OWK_FAR_ABOVE = 2 };

/* As if the value sought had been rounded to the sequence's dtype. */
OWK_INLINE owk_neighbour owk_as_rounded(owk_neighbour neighbour) {
    neighbour.side = neighbour.side == OWK_FAR_ABOVE ? OWK_FAR_ABOVE : 0;
    return neighbour;
}

OWK_INLINE owk_neighbour owk_integer_neighbour(owk_sequence_format format, uint64_t bits,
                                               int side) {
    const owk_neighbour neighbour = {bits + format.sign, side};
    return neighbour;
}

/* `bits` are those of a cast, which may have overflowed to NaN. Below 0, that key wraps to the
 * least. */
OWK_INLINE owk_neighbour owk_float_neighbour(owk_sequence_format format, uint64_t bits, int side,
                                             bool is_negative) {
    const uint64_t key = owk_search_key(format, bits);
    const owk_neighbour neighbour = {key + (is_negative & (key == UINT64_MAX)), side};
    return neighbour;
}

OWK_INLINE owk_neighbour owk_neighbour_of_integer(owk_sequence_format format, uint64_t bits,
                                                  ow_dtype dtype) {
    const int64_t value = owk_load_integer(&bits, dtype);
    const owk_integer sought = owk_integer_of((uint64_t)value, dtype != OW_UINT64);
    if (format.kind != OWK_KIND_FLOAT) {
        const int side = owk_side_of(sought, format.dtype);
        return owk_integer_neighbour(format, side ? owk_end_of(format.dtype, side) : sought.bits,
                                     -side);
    }
    if (!format.sign && sought.is_negative)
        return owk_float_neighbour(format, 0, OWK_FAR_ABOVE, true);
    uint64_t cast = 0;
    owk_cast_integer(&cast, format.dtype, value, dtype == OW_UINT64 ? OW_UINT64 : OW_INT64);
    const double rounded = owk_load_double(&cast, format.dtype);
    const int side = isnan(rounded) ? 1 : 1 - (int)owk_order_against_real(sought, rounded);
    return owk_float_neighbour(format, cast, side, sought.is_negative);
}

OWK_INLINE owk_neighbour owk_neighbour_of_real(owk_sequence_format format, double sought) {
    if (format.kind == OWK_KIND_FLOAT) {
        uint64_t cast = 0;
        if (!format.sign && sought < owk_load_double(&cast, format.dtype))
            return owk_float_neighbour(format, cast, OWK_FAR_ABOVE, true);
        owk_store_double(&cast, format.dtype, sought);
        const double rounded = owk_load_double(&cast, format.dtype);
        const int side = isnan(rounded) ? OWK_FAR_ABOVE * !isnan(sought)
                                        : (rounded > sought) - (rounded < sought);
        return owk_float_neighbour(format, cast, side, sought < 0);
    }
    if (isnan(sought))
        return owk_integer_neighbour(format, owk_largest_integer(format.dtype), -1);
    const owk_integer whole = owk_integer_of(owk_saturate(sought, format.dtype), format.sign != 0);
    return owk_integer_neighbour(format, whole.bits,
                                 (int)owk_order_against_real(whole, sought) - 1);
}

/* For the bits of an element whose dtype is not the sequence's. */
OWK_INLINE owk_neighbour owk_neighbour_of(owk_sequence_format format, uint64_t bits,
                                          ow_dtype dtype) {
    return owk_kind_of(dtype) == OWK_KIND_FLOAT
               ? owk_neighbour_of_real(format, owk_load_double(&bits, dtype))
               : owk_neighbour_of_integer(format, bits, dtype);
}

/* The answer counts the keys up to `last`, unless it `is_first`, and so 0. */
typedef struct owk_bound {
    uint64_t last;
    bool is_first;
} owk_bound;

OWK_INLINE owk_bound owk_bound_at(owk_neighbour neighbour, bool right) {
    const bool is_left_out = neighbour.side >= (int)right;
    const owk_bound bound = {neighbour.key - is_left_out,
                             (is_left_out & (neighbour.key == 0)) != 0};
    return bound;
}
