/* Comparisons, bits and truth values, and the functions that pick an input. A long double holds
 * every integer exactly, so most of these serve integers too. */
#include "pointwise_reference.h"

#include <math.h>

static long double equal(long double a, long double b) { return a == b; }
static long double unequal(long double a, long double b) { return a != b; }
static long double less(long double a, long double b) { return a < b; }
static long double at_most(long double a, long double b) { return a <= b; }
static long double greater(long double a, long double b) { return a > b; }
static long double at_least(long double a, long double b) { return a >= b; }
static wide_complex equal_complex(const point *at) { return at->z[0] == at->z[1]; }
static wide_complex unequal_complex(const point *at) { return at->z[0] != at->z[1]; }

const pointwise_reference eq_reference = {.binary = equal, .complex_number = equal_complex};
const pointwise_reference ne_reference = {.binary = unequal, .complex_number = unequal_complex};
const pointwise_reference lt_reference = {.binary = less};
const pointwise_reference le_reference = {.binary = at_most};
const pointwise_reference gt_reference = {.binary = greater};
const pointwise_reference ge_reference = {.binary = at_least};

static long double is_nan(long double x) { return fpclassify(x) == FP_NAN; }
static long double is_infinite(long double x) { return fpclassify(x) == FP_INFINITE; }
static wide_complex has_nan(wide_complex z) { return isnan(creall(z)) || isnan(cimagl(z)); }
static wide_complex has_infinity(wide_complex z) { return isinf(creall(z)) || isinf(cimagl(z)); }

const pointwise_reference isnan_reference = {.unary = is_nan, .complex_unary = has_nan};
const pointwise_reference isinf_reference = {.unary = is_infinite, .complex_unary = has_infinity};

static long double is_finite(long double x) { return isfinite(x) != 0; }
static wide_complex has_finite_parts(wide_complex z) {
    return isfinite(creall(z)) && isfinite(cimagl(z));
}

const pointwise_reference isfinite_reference = {.unary = is_finite,
                                                .complex_unary = has_finite_parts};

static long double substituted(const point *at, long double x) {
    return isnan(x) ? at->x[1] : x == INFINITY ? at->x[2] : x == -INFINITY ? at->x[3] : x;
}

static long double finite_real(const point *at) { return substituted(at, at->x[0]); }

static wide_complex finite_complex(const point *at) {
    return complex_of(substituted(at, creall(at->z[0])), substituted(at, cimagl(at->z[0])));
}

const pointwise_reference nan_to_num_reference = {.real = finite_real,
                                                  .complex_number = finite_complex};

static long double is_false(long double x) { return x == 0; }
static long double both(long double a, long double b) { return a != 0 && b != 0; }
static long double either(long double a, long double b) { return a != 0 || b != 0; }
static long double just_one(long double a, long double b) { return (a != 0) != (b != 0); }
static wide_complex is_false_complex(wide_complex z) { return z == 0; }
static wide_complex both_complex(const point *at) { return both(at->z[0] != 0, at->z[1] != 0); }
static wide_complex either_complex(const point *at) { return either(at->z[0] != 0, at->z[1] != 0); }
static wide_complex one_complex(const point *at) { return just_one(at->z[0] != 0, at->z[1] != 0); }

const pointwise_reference logical_not_reference = {.unary = is_false,
                                                   .complex_unary = is_false_complex};
const pointwise_reference logical_and_reference = {.binary = both, .complex_number = both_complex};
const pointwise_reference logical_or_reference = {.binary = either,
                                                  .complex_number = either_complex};
const pointwise_reference logical_xor_reference = {.binary = just_one,
                                                   .complex_number = one_complex};

static wide_integer inverted(const point *at) { return (at->dtype == OW_BOOL ? 1 : -1) - at->n[0]; }
static wide_integer bits_in_both(const point *at) { return at->n[0] & at->n[1]; }
static wide_integer bits_in_either(const point *at) { return at->n[0] | at->n[1]; }
static wide_integer bits_in_one(const point *at) { return at->n[0] ^ at->n[1]; }

const pointwise_reference bitwise_not_reference = {.integer = inverted};
const pointwise_reference bitwise_and_reference = {.integer = bits_in_both};
const pointwise_reference bitwise_or_reference = {.integer = bits_in_either};
const pointwise_reference bitwise_xor_reference = {.integer = bits_in_one};

static long double maximum(long double a, long double b) {
    if (isunordered(a, b))
        return NAN;
    return a > b || (a == b && signbit(b)) ? a : b;
}

static long double minimum(long double a, long double b) { return -maximum(-a, -b); }
static long double rectified(long double x) { return x < 0 ? 0 : x; }

static long double clamped(const point *at) {
    const long double x = at->x[0], low = at->x[1], high = at->x[2];
    if (isnan(x) || isunordered(low, high))
        return NAN;
    return x > high || low > high ? high : x < low ? low : x;
}

const pointwise_reference maximum_reference = {.binary = maximum};
const pointwise_reference minimum_reference = {.binary = minimum};
const pointwise_reference clamp_reference = {.real = clamped};
const pointwise_reference hardtanh_reference = {.real = clamped};
const pointwise_reference relu_reference = {.unary = rectified};

static long double chosen(const point *at) { return at->x[at->x[2] == 0]; }
static wide_complex chosen_complex(const point *at) { return at->z[at->x[2] == 0]; }
static long double filled(const point *at) { return at->x[at->x[1] == 0 ? 0 : 2]; }
static wide_complex filled_complex(const point *at) { return at->z[at->x[1] == 0 ? 0 : 2]; }

const pointwise_reference where_reference = {.real = chosen, .complex_number = chosen_complex};
const pointwise_reference masked_fill_reference = {.real = filled,
                                                   .complex_number = filled_complex};
