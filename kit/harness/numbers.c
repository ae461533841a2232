#include "kit/harness/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "dtype_table.h"
#include "kit/harness/report.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

/* Only the bit fields come from a dtype's row. */
#define IEEE_NANS(mantissa) ((UINT64_C(1) << (mantissa)) - 1)
#define ALL_ONES_NANS(mantissa) 1
#define NEGATIVE_ZERO_NANS(mantissa) 0
#define FLOAT_FORMAT(dtype, name, sign, exponent, mantissa, row_bias, nan, infinity, clamps)       \
    [dtype] = {REAL,                                                                               \
               .size = ((sign) + (exponent) + (mantissa)) / 8,                                     \
               .fraction_bits = (mantissa),                                                        \
               .bias = (row_bias),                                                                 \
               .nan_count = nan##_NANS(mantissa),                                                  \
               .lacks_negative_zero = nan##_NANS(mantissa) == 0,                                   \
               .lacks_sign = !(sign),                                                              \
               .lacks_zero = !(mantissa),                                                          \
               .lacks_infinity = !(infinity),                                                      \
               .saturates = (clamps)},
#define COMPLEX_FORMAT(dtype, parts)                                                               \
    [dtype] = {COMPLEX,                                                                            \
               .size = (parts) == OW_FLOAT64   ? 16                                                \
                       : (parts) == OW_FLOAT32 ? 8                                                 \
                                               : 4,                                                \
               .part = (parts)},

const number_format *format_of(ow_dtype dtype) {
    static const number_format formats[OWK_DTYPE_LIMIT] = {
        [OW_BOOL] = {BOOLEAN, .size = 1},
        [OW_UINT8] = {UNSIGNED, .size = 1},
        [OW_UINT16] = {UNSIGNED, .size = 2},
        [OW_UINT32] = {UNSIGNED, .size = 4},
        [OW_UINT64] = {UNSIGNED, .size = 8},
        [OW_INT8] = {SIGNED, .size = 1},
        [OW_INT16] = {SIGNED, .size = 2},
        [OW_INT32] = {SIGNED, .size = 4},
        [OW_INT64] = {SIGNED, .size = 8},
        [OW_FLOAT32] = {REAL, 4, 23, 127, .nan_count = IEEE_NANS(23)},
        [OW_FLOAT64] = {REAL, 8, 52, 1023, .nan_count = IEEE_NANS(52)},
        OWK_FOR_EACH_NARROW_FLOAT(FLOAT_FORMAT) OWK_FOR_EACH_COMPLEX(COMPLEX_FORMAT)};
    if ((size_t)dtype >= OWK_DTYPE_LIMIT || (dtype && !formats[dtype].size))
        give_up("a dtype is newer than the tests' harness");
    return &formats[dtype];
}

bool is_standard(ow_dtype dtype) { return OWK_STANDARD_DTYPES >> dtype & 1; }
bool is_opt_in(ow_dtype dtype) { return OWK_OPT_IN_DTYPES >> dtype & 1; }

number scalar_number(ow_scalar scalar) {
    switch (scalar.kind) {
    case OW_SCALAR_BOOL: return real_number(scalar.as.boolean);
    case OW_SCALAR_INT: return real_number((long double)scalar.as.integer);
    case OW_SCALAR_UINT: return real_number((long double)scalar.as.unsigned_integer);
    case OW_SCALAR_FLOAT: return real_number(scalar.as.real);
    case OW_SCALAR_COMPLEX: return (number){scalar.as.parts[0], scalar.as.parts[1]};
    default: return real_number(0);
    }
}

uint64_t load_bits(const void *element, ow_dtype dtype) {
    const unsigned char *bytes = element;
    uint64_t bits = 0;
    for (int i = size_of(dtype) - 1; i >= 0; i--)
        bits = bits << 8 | bytes[i];
    return bits;
}

void store_bits(void *element, ow_dtype dtype, uint64_t bits) {
    unsigned char *bytes = element;
    for (int i = 0, size = size_of(dtype); i < size; i++, bits >>= 8)
        bytes[i] = (unsigned char)bits;
}

static uint64_t top_bit(ow_dtype dtype) { return UINT64_C(1) << ((8 * size_of(dtype) - 1) & 63); }

uint64_t sign_bit(ow_dtype dtype) { return format_of(dtype)->lacks_sign ? 0 : top_bit(dtype); }

static uint64_t top_magnitude(ow_dtype dtype) {
    return (2 * top_bit(dtype) - 1) & ~sign_bit(dtype);
}

uint64_t greatest_bits(ow_dtype dtype) {
    return top_magnitude(dtype) - format_of(dtype)->nan_count;
}

int exponent_bias(ow_dtype dtype) { return format_of(dtype)->bias; }

static double decode_float(uint64_t bits, ow_dtype dtype) {
    const number_format *format = format_of(dtype);
    const uint64_t magnitude = bits & top_magnitude(dtype);
    const uint64_t unit = UINT64_C(1) << format->fraction_bits;
    const int field = (int)(magnitude >> format->fraction_bits);
    double value;
    if (magnitude > greatest_bits(dtype) ||
        (format->lacks_negative_zero && bits == sign_bit(dtype)))
        value = NAN;
    else if (magnitude == greatest_bits(dtype) && !format->lacks_infinity)
        value = INFINITY;
    else if (format->lacks_zero)
        value = ldexp(1, field - format->bias);
    else
        value = ldexp((double)(int64_t)((magnitude & (unit - 1)) + (field ? unit : 0)),
                      (field ? field : 1) - exponent_bias(dtype) - format->fraction_bits);
    return copysign(value, bits == magnitude ? 1 : -1);
}

/* That of the leading bit, but no less than the subnormals'. */
static int exponent_at(ow_dtype dtype, long double value) {
    const int least = 1 - exponent_bias(dtype), exponent = value == 0 ? least : ilogbl(value);
    return exponent < least ? least : exponent;
}

long double last_place(ow_dtype dtype, long double value) {
    return ldexp(1, exponent_at(dtype, value) - format_of(dtype)->fraction_bits);
}

static uint64_t encode_float(long double value, ow_dtype dtype) {
    const number_format *format = format_of(dtype);
    const uint64_t sign = signbit(value) ? sign_bit(dtype) : 0, greatest = greatest_bits(dtype);
    const uint64_t nan =
        format->lacks_negative_zero ? sign_bit(dtype) : sign | top_magnitude(dtype);
    const uint64_t overflow = format->lacks_infinity && !format->saturates ? nan : sign | greatest;
    if (isnan(value))
        return nan;
    if (isinf(value) ||
        exponent_at(dtype, value) + format->bias > (int)(greatest >> format->fraction_bits))
        return overflow;
    /* The leading bit, and any carry out of the fraction, add themselves to the exponent field. */
    const uint64_t places = (uint64_t)llrintl(fabsl(value) / last_place(dtype, value));
    const uint64_t field = (uint64_t)(exponent_at(dtype, value) + format->bias - 1);
    const uint64_t magnitude = (field << format->fraction_bits) + places;
    if (magnitude == 0 && format->lacks_negative_zero)
        return 0;
    return magnitude > greatest ? overflow : sign | magnitude;
}

long double greatest_of(ow_dtype dtype) {
    const number_format *format = format_of(dtype);
    switch (format->kind) {
    case BOOLEAN: return 1;
    case UNSIGNED: return (long double)(2 * sign_bit(dtype) - 1);
    case SIGNED: return (long double)(sign_bit(dtype) - 1);
    case REAL: return decode_float(greatest_bits(dtype) - !format->lacks_infinity, dtype);
    default: return greatest_of(format->part);
    }
}

long double least_of(ow_dtype dtype) {
    if (kind_of(dtype) < SIGNED || format_of(dtype)->lacks_sign)
        return 0;
    return -greatest_of(dtype) - (kind_of(dtype) == SIGNED);
}

static long double load_real(const void *element, ow_dtype dtype) {
    const uint64_t bits = load_bits(element, dtype);
    switch (kind_of(dtype)) {
    case BOOLEAN: return bits != 0;
    case UNSIGNED: return (long double)bits;
    case SIGNED: return (long double)(int64_t)((bits ^ sign_bit(dtype)) - sign_bit(dtype));
    default: return decode_float(bits, dtype);
    }
}

number load_number(const void *element, ow_dtype dtype) {
    if (kind_of(dtype) != COMPLEX)
        return real_number(load_real(element, dtype));
    const ow_dtype part = format_of(dtype)->part;
    return (number){load_real(element, part),
                    load_real((const char *)element + size_of(part), part)};
}

static uint64_t wrapped(long double integer) {
    return integer < 0 ? (uint64_t)(int64_t)integer : (uint64_t)integer;
}

static uint64_t saturated(long double value, ow_dtype dtype) {
    const long double least = least_of(dtype), greatest = greatest_of(dtype);
    return isnan(value) ? 0 : wrapped(value < least ? least : value > greatest ? greatest : value);
}

void store_number(void *element, ow_dtype dtype, number value) {
    const ow_dtype part = format_of(dtype)->part;
    switch (kind_of(dtype)) {
    case BOOLEAN: store_bits(element, dtype, value.real != 0 || value.imaginary != 0); break;
    case REAL: store_bits(element, dtype, encode_float(value.real, dtype)); break;
    case COMPLEX:
        store_bits(element, part, encode_float(value.real, part));
        store_bits((char *)element + size_of(part), part, encode_float(value.imaginary, part));
        break;
    default: store_bits(element, dtype, saturated(value.real, dtype));
    }
}

void cast_element(void *to, ow_dtype to_dtype, const void *from, ow_dtype from_dtype) {
    if (to_dtype == from_dtype)
        memcpy(to, from, (size_t)size_of(to_dtype));
    else if (is_integer(from_dtype) && is_integer(to_dtype) && to_dtype != OW_BOOL)
        store_bits(to, to_dtype, wrapped(load_real(from, from_dtype)));
    else
        store_number(to, to_dtype, load_number(from, from_dtype));
}
