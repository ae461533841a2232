#include "kernels/ops/random/distributions.h"

#include <math.h>

#include "kernels/lib/random/philox.h"

/* With more integers than this, over one word in 16 might be drawn again. */
#define MOST_FOR_ONE_WORD (UINT64_C(1) << 28)

static double rounded_to(ow_dtype dtype, ow_scalar value) {
    return owk_cast_scalar(value, dtype).as.real;
}

/* The dtype's next value below one of its own, or that itself if there is none. */
static double value_below(double value, ow_dtype dtype) {
    const int size = owk_size_of(dtype);
    owk_element element = owk_scalar_to_element(ow_float(value), dtype);
    const uint64_t bits = owk_load_bits(element.bytes, size), sign = UINT64_C(1) << (8 * size - 1);
    owk_store_bits(element.bytes, size, value > 0 ? bits - 1 : (bits | sign) + 1);
    const double below = owk_scalar_from_element(element.bytes, dtype).as.real;
    return below < value ? below : value;
}

owk_distribution owk_uniform_between(double from, double to, ow_dtype dtype) {
    const ow_dtype part = owk_part_dtype(dtype);
    const double first = rounded_to(part, ow_float(from));
    const double last = value_below(rounded_to(part, ow_float(to)), part);
    return (owk_distribution){OWK_UNIFORM, .shift = from, .scale = to - from,
                              .ceiling = last > first ? last : first};
}

owk_distribution owk_normal_about(double mean, double std, ow_dtype dtype) {
    const bool is_complex = owk_kind_of(dtype) == OWK_KIND_COMPLEX;
    return (owk_distribution){OWK_NORMAL, .shift = mean,
                              .scale = is_complex ? std * M_SQRT1_2 : std};
}

owk_distribution owk_exponential_at(double rate) {
    return (owk_distribution){OWK_EXPONENTIAL, .scale = 1 / rate};
}

owk_distribution owk_bernoulli_with(double probability) {
    return (owk_distribution){OWK_BERNOULLI, .threshold = owk_word_threshold(probability)};
}

/* A float with d digits has a gap of 2^-d below 1, and holds the integers up to 2^d, unless its
 * range ends before that. */
static uint64_t last_exact_float(ow_dtype dtype) {
    uint64_t last = (uint64_t)(1 / (1 - value_below(1, dtype)));
    while (last > 1 && rounded_to(dtype, ow_uint(last)) != (double)last)
        last--;
    return last;
}

uint64_t owk_last_exact_integer(ow_dtype dtype) {
    switch (owk_kind_of(dtype)) {
    case OWK_KIND_FLOAT: return last_exact_float(dtype);
    case OWK_KIND_UNSIGNED:
    case OWK_KIND_SIGNED: return owk_largest_integer(dtype);
    default: return 1;
    }
}

/* The greatest integer up to `bound` that a float dtype holds. */
static int64_t held_at_most(int64_t bound, ow_dtype dtype) {
    const double nearest = rounded_to(dtype, ow_int(bound));
    const bool is_above = nearest >= 0x1p63 || (int64_t)nearest > bound;
    return (int64_t)(is_above ? value_below(nearest, dtype) : nearest);
}

/* The least from `bound` up. A float may have no sign, so a positive one is not mirrored. */
static int64_t held_at_least(int64_t bound, ow_dtype dtype) {
    if (bound <= 0)
        return bound == INT64_MIN ? bound : -held_at_most(-bound, dtype);
    owk_element element = owk_scalar_to_element(ow_int(bound), dtype);
    const int size = owk_size_of(dtype);
    double least = owk_scalar_from_element(element.bytes, dtype).as.real;
    if (least < 0x1p63 && (int64_t)least < bound) {
        owk_store_bits(element.bytes, size, owk_load_bits(element.bytes, size) + 1);
        least = owk_scalar_from_element(element.bytes, dtype).as.real;
    }
    return least < 0x1p63 ? (int64_t)least : INT64_MAX;
}

static ow_status check_end(const char *name, int64_t end, ow_dtype dtype) {
    if (dtype == OW_BOOL && (uint64_t)end > 1)
        return owk_fail(OW_ERROR_OVERFLOW, "%s %" PRId64 " does not fit in bool", name, end);
    return owk_check_fill(name, ow_int(end), dtype);
}

ow_status owk_integers_between(int64_t from, const int64_t *to, ow_dtype dtype,
                               owk_distribution *distribution) {
    const uint64_t last_exact = owk_last_exact_integer(dtype);
    if (to ? from >= *to : from > 0 && (uint64_t)from > last_exact)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "the lower bound %" PRId64 " is not below the upper bound %s", from,
                        owk_scalar_text(to ? ow_int(*to) : ow_uint(last_exact + 1)).text);
    OWK_TRY(check_end("the lower bound", from, dtype));
    if (to)
        OWK_TRY(check_end("the last integer", *to - 1, dtype));

    /* That of uint64 wraps, as the count does. */
    int64_t least = from, last = to ? *to - 1 : from == INT64_MIN ? INT64_MAX : (int64_t)last_exact;
    if (owk_kind_of(dtype) == OWK_KIND_FLOAT) {
        least = held_at_least(from, dtype);
        const int64_t asked = last;
        last = held_at_most(last, dtype);
        if (least > last)
            return owk_fail(OW_ERROR_ARGUMENT, "%s holds no integer from %" PRId64 " to %" PRId64,
                            ow_dtype_name(dtype), from, asked);
    }
    const uint64_t count = (uint64_t)last - (uint64_t)least + 1;
    const bool is_wide = count - 1 >= MOST_FOR_ONE_WORD;
    const uint64_t excess = count == 0 ? 0 : ((is_wide ? 0 : UINT64_C(1) << 32) - count) % count;
    *distribution = (owk_distribution){OWK_INTEGERS, .least = least, .count = count,
                                       .excess = excess, .takes_two_words = is_wide};
    return OW_OK;
}

ow_status owk_fail_probability(const char *name, double probability) {
    return owk_fail(OW_ERROR_ARGUMENT, "%s must be from 0 to 1, not %s", name,
                    owk_scalar_text(ow_float(probability)).text);
}
