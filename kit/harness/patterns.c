#include "kit/harness/patterns.h"

#include <math.h>

#include "kit/harness/layouts.h"
#include "kit/harness/random.h"
#include "kit/harness/reference.h"

/* A dtype's values other than NaN are numbered in ascending order, from 0 to this. */
static uint64_t last_ordinal(ow_dtype dtype) {
    if (kind_of(dtype) == REAL)
        return sign_bit(dtype) ? 2 * greatest_bits(dtype) + 1 : greatest_bits(dtype);
    return dtype == OW_BOOL ? 1 : 2 * sign_bit(dtype) - 1;
}

static uint64_t bits_of_ordinal(ow_dtype dtype, uint64_t ordinal) {
    switch (format_of(dtype)->lacks_sign ? UNSIGNED : kind_of(dtype)) {
    case BOOLEAN: return ordinal ? ONE_OF(uint64_t, 1, 1, 2, 0x80, 0xff) : 0;
    case UNSIGNED: return ordinal;
    case SIGNED: return ordinal ^ sign_bit(dtype);
    default: {
        const uint64_t greatest = greatest_bits(dtype);
        return ordinal > greatest ? ordinal - greatest - 1 : sign_bit(dtype) | (greatest - ordinal);
    }
    }
}

static uint64_t up_to(uint64_t most) {
    return most == UINT64_MAX ? random_bits() : random_bits() % (most + 1);
}

static uint64_t at_most(uint64_t value, uint64_t most) { return value < most ? value : most; }

static uint64_t any_sign(ow_dtype dtype) { return random_bits() & sign_bit(dtype); }

static uint64_t extreme_ordinal(uint64_t last) {
    const uint64_t middle = last / 2;
    return at_most(
        ONE_OF(uint64_t, 0, 1, middle - 1, middle, middle + 1, middle + 2, last - 1, last), last);
}

static uint64_t moderate_bits(ow_dtype dtype) {
    if (is_integer(dtype) && dtype != OW_BOOL)
        return (uint64_t)random_between(kind_of(dtype) == SIGNED ? -99 : 0, 99);
    if (dtype == OW_BOOL)
        return random_bits() & 1;
    /* Each binade below [2, 4) is half as likely as the one above it. */
    const int fraction_bits = format_of(dtype)->fraction_bits, top = exponent_bias(dtype) + 1;
    const int field = top - __builtin_ctzll(random_bits() | UINT64_C(1) << (top < 32 ? top : 32));
    const uint64_t sign = any_sign(dtype), fraction = random_bits() >> 1 >> (63 - fraction_bits);
    const uint64_t greatest_finite = greatest_bits(dtype) - !format_of(dtype)->lacks_infinity;
    return sign | at_most((uint64_t)field << fraction_bits | fraction, greatest_finite);
}

static uint64_t nan_bits(ow_dtype dtype) {
    if (format_of(dtype)->lacks_negative_zero)
        return sign_bit(dtype);
    const uint64_t first = greatest_bits(dtype) + 1,
                   last = greatest_bits(dtype) + format_of(dtype)->nan_count;
    return any_sign(dtype) | ONE_OF(uint64_t, first, last, first + up_to(last - first));
}

/* What is chosen once for a whole array. */
typedef struct recipe {
    ow_dtype dtype;
    pattern what;
    int64_t count, period;
    uint64_t last, width, start, palette[8];
} recipe;

static recipe choose_recipe(ow_dtype dtype, pattern what, int64_t count) {
    recipe r = {.dtype = dtype, .what = what, .count = count, .last = last_ordinal(dtype)};
    r.period = what == FEW_VALUES || what == CLUSTERS
                   ? random_between(2, COUNT_OF(r.palette))
                   : ONE_OF(int64_t, 2, 3, 8, 16, 17, 64, 256, 1000, 1024, 4096);
    r.width =
        at_most(what == NARROW ? up_to(700) : ONE_OF(uint64_t, r.last, count, count / 4), r.last);
    r.start = one_in(3) ? (r.last - r.width) / 2 : up_to(r.last - r.width);
    for (int64_t i = 0; i < COUNT_OF(r.palette); i++)
        r.palette[i] = one_in(2) ? extreme_ordinal(r.last) : up_to(r.last);
    return r;
}

static uint64_t ramp(const recipe *r, int64_t step, int64_t steps) {
    const uint64_t rise = (r->width >> 1) / (uint64_t)steps * 2;
    if (rise > 0)
        return r->start + rise * (uint64_t)step;
    return r->start + (r->width + 1) * (uint64_t)step / (uint64_t)steps;
}

static uint64_t ordinal_at(const recipe *r, int64_t at) {
    switch (r->what) {
    case ASCENDING: return ramp(r, at, r->count);
    case DESCENDING: return ramp(r, r->count - 1 - at, r->count);
    case PERIODIC: return ramp(r, at % r->period, r->period);
    case CONSTANT: return r->palette[0];
    case FEW_VALUES: return r->palette[random_below(r->period)];
    case NARROW: return r->start + up_to(r->width);
    case CLUSTERS: {
        const uint64_t centre = r->palette[random_below(r->period)];
        return at_most(centre ^ (up_to(r->last) >> random_below(8 * size_of(r->dtype))), r->last);
    }
    case NEAR_ZERO: return one_in(4) ? up_to(r->last) : r->last / 2 + up_to(1);
    case EXTREMES:
    case SPECIAL: return extreme_ordinal(r->last);
    default: return up_to(r->last);
    }
}

static bool is_nan_next(const recipe *r) {
    switch (kind_of(r->dtype) == REAL ? r->what : NUMBERS) {
    case SPECIAL: return one_in(5);
    case RARE_NANS: return one_in(r->count < 256 ? 20 : r->period < 16 ? r->count / 3 : 100);
    case MOSTLY_NANS: return r->period < 8 || !one_in(r->period);
    default: return false;
    }
}

static uint64_t bits_at(const recipe *r, int64_t at) {
    if (r->what == ANY_BITS && r->dtype != OW_BOOL)
        return random_bits();
    if (is_nan_next(r))
        return nan_bits(r->dtype);
    const uint64_t bits = r->what == MODERATE ? moderate_bits(r->dtype)
                                              : bits_of_ordinal(r->dtype, ordinal_at(r, at));
    return format_of(r->dtype)->lacks_negative_zero && bits == sign_bit(r->dtype) ? 0 : bits;
}

array *patterned(ow_dtype dtype, ow_ints shape, pattern what) {
    array *made = new_array(dtype, shape);
    const bool has_parts = kind_of(dtype) == COMPLEX;
    const recipe r =
        choose_recipe(has_parts ? format_of(dtype)->part : dtype, what, made->count << has_parts);
    for (int64_t at = 0; at < r.count; at++)
        store_bits(made->elements + at * size_of(r.dtype), r.dtype, bits_at(&r, at));
    return made;
}

array *any_array(ow_dtype dtype, ow_ints shape) {
    return in_any_layout(patterned(dtype, shape, (pattern)random_below(PATTERN_COUNT)));
}

ow_ints any_shape(int least_ndim, int most_ndim, int64_t longest) {
    ow_ints shape;
    int64_t *sizes = new_ints((size_t)random_between(least_ndim, most_ndim), &shape);
    for (size_t d = 0; d < shape.size; d++)
        sizes[d] = one_in(30) ? 0 : random_between(1, longest);
    return shape;
}

ow_ints any_shape_within(ow_ints shape) {
    const size_t dropped = one_in(3) ? (size_t)random_between(0, (int64_t)shape.size) : 0;
    ow_ints within;
    int64_t *sizes = new_ints(shape.size - dropped, &within);
    for (size_t d = 0; d < within.size; d++)
        sizes[d] = one_in(5) ? 1 : shape.data[d + dropped];
    return within;
}

static bool may_be_drawn(ow_dtype dtype) { return !is_opt_in(dtype) || dtype == checked_dtype(); }

ow_dtype any_dtype(void) {
    ow_dtype dtypes[64];
    int64_t count = 0;
    for (size_t i = 0; i < ow_dtype_count(); i++)
        if (may_be_drawn(ow_dtype_at(i)))
            dtypes[count++] = ow_dtype_at(i);
    return dtypes[random_below(count)];
}

static ow_scalar nearest_scalar(long double value) {
    if (value == truncl(value) && value >= INT64_MIN && value <= UINT64_MAX)
        return value > INT64_MAX ? ow_uint((uint64_t)value) : ow_int((int64_t)value);
    return ow_float((double)value);
}

ow_scalar any_scalar(ow_dtype dtype) {
    const long double end = one_in(2) ? least_of(dtype) : greatest_of(dtype);
    const double outward = end > 0 ? INFINITY : -INFINITY;
    switch (random_below(10)) {
    case 0: return ow_bool(!one_in(4));
    case 1: return nearest_scalar(end);
    case 2: return nearest_scalar(end + (end > 0 ? 1 : -1));
    case 3: return ow_float(ONE_OF(double, (double)end, nextafter((double)end, outward)));
    case 4: return ow_float(ONE_OF(double, NAN, INFINITY, -INFINITY, -0.0, 1e-300));
    case 5: return ow_complex(1.5, ONE_OF(double, 0, -2, 1e300));
    case 6:
        return ONE_OF(ow_scalar, ow_int((INT64_C(1) << 60) + 3), ow_uint(UINT64_MAX), ow_uint(7));
    case 7: return ow_float((double)random_between(-50, 400) / 7);
    default: return ow_int(random_between(-10, 100));
    }
}
