/* The tests' own reading and rounding of every dtype, which shares nothing with the library's. */
#pragma once

#include <opweave/opweave.h>

typedef enum number_kind { BOOLEAN, UNSIGNED, SIGNED, REAL, COMPLEX } number_kind;

typedef struct number_format {
    number_kind kind;
    int size;
    int fraction_bits, bias;  /* of a float, as are the next six */
    uint64_t nan_count;       /* how many of the top magnitudes are NaN */
    bool lacks_negative_zero; /* its NaN has those bits instead */
    bool lacks_sign, lacks_zero, lacks_infinity;
    bool saturates; /* else, lacking infinity, it overflows to NaN */
    ow_dtype part;  /* of a complex number */
} number_format;

const number_format *format_of(ow_dtype dtype);

/* A standard dtype is neither opt-in nor a registry's own. */
bool is_standard(ow_dtype dtype);
bool is_opt_in(ow_dtype dtype);

static inline number_kind kind_of(ow_dtype dtype) { return format_of(dtype)->kind; }
static inline int size_of(ow_dtype dtype) { return format_of(dtype)->size; }
static inline bool is_integer(ow_dtype dtype) { return kind_of(dtype) < REAL; }

/* A long double holds every value of every real dtype exactly, the 64-bit integers too. */
typedef struct number {
    long double real, imaginary;
} number;

static inline number real_number(long double value) { return (number){value, 0}; }
number scalar_number(ow_scalar scalar);

/* Of dtypes of up to 8 bytes. */
uint64_t load_bits(const void *element, ow_dtype dtype);
void store_bits(void *element, ow_dtype dtype, uint64_t bits);
uint64_t sign_bit(ow_dtype dtype); /* the top one; of a float with no sign, 0 */

/* Of a float: the greatest pattern that is no NaN, and what its exponent field holds for 1.0. */
uint64_t greatest_bits(ow_dtype dtype);
int exponent_bias(ow_dtype dtype);

number load_number(const void *element, ow_dtype dtype);

/* Rounds to nearest even. An integer dtype truncates and saturates, with NaN giving 0. */
void store_number(void *element, ow_dtype dtype, number value);

/* As those two, but between integers it wraps. */
void cast_element(void *to, ow_dtype to_dtype, const void *from, ow_dtype from_dtype);

/* The finite range. That of a float with no sign starts at 0, even if it has no zero. */
long double least_of(ow_dtype dtype);
long double greatest_of(ow_dtype dtype);

/* The gap between a float dtype's neighbours at `value`. */
long double last_place(ow_dtype dtype, long double value);
