#include <math.h>

#include "multinomial_reference.h"

/* Magnitudes of that pattern, with some zeros. */
static array *weights(ow_dtype dtype, ow_ints shape, pattern what) {
    array *made = patterned(dtype, shape, what);
    for (int64_t at = 0; at < made->count; at++) {
        const long double weight = fminl(fabsl(number_at(made, at).real), greatest_of(dtype));
        set_number(made, at, real_number(at % 5 == 3 ? -0.0L : weight));
    }
    return made;
}

static array *ones(ow_dtype dtype, ow_ints shape) {
    array *made = new_array(dtype, shape);
    for (int64_t at = 0; at < made->count; at++)
        set_number(made, at, real_number(1));
    return made;
}

static void try_both(array *(*make)(ow_dtype), ow_dtype dtype, int64_t draws) {
    try_multinomial(make(dtype), draws, true, any_generator());
    try_multinomial(make(dtype), draws, false, any_generator());
}

static array *with_misfit(ow_dtype dtype) {
    array *made = ones(dtype, OW_INTS(3, 70));
    set_number(made, random_below(made->count), real_number(ONE_OF(double, -1, NAN, INFINITY)));
    return made;
}

static array *two_positives(ow_dtype dtype) {
    return array_of(dtype, OW_INTS(2, 4), OW_FLOATS(1, 2, 3, 4, 0, 0.25, 0, 0.75));
}

static array *none_positive(ow_dtype dtype) { return new_array(dtype, OW_INTS(5)); }
static array *no_rows(ow_dtype dtype) { return new_array(dtype, OW_INTS(0, 5)); }
static array *no_categories(ow_dtype dtype) { return new_array(dtype, OW_INTS(2, 0)); }
static array *three_dimensions(ow_dtype dtype) { return ones(dtype, OW_INTS(2, 2, 2)); }
static array *several_blocks(ow_dtype dtype) { return weights(dtype, OW_INTS(3, 601), MODERATE); }

void multinomial_samples(ow_dtype dtype) {
    try_multinomial(ones(dtype, OW_INTS(2, 5)), 3, false, any_generator());
    for (int i = 0; i < rounds(32); i++) {
        const int64_t length = ONE_OF(int64_t, 1, 2, 15, 16, 17, 33, 100);
        const ow_ints shape = one_in(3) ? OW_INTS(length) : OW_INTS(random_between(1, 4), length);
        const pattern what = ONE_OF(pattern, MODERATE, NUMBERS, EXTREMES, NEAR_ZERO, CONSTANT);
        try_multinomial(in_any_layout(weights(dtype, shape, what)),
                        random_between(1, one_in(2) ? 3 : length), one_in(2), any_generator());
    }
    try_both(several_blocks, dtype, 90);
    for (int i = 0; i < rounds(3); i++)
        try_both(with_misfit, dtype, 2);
    for (int64_t draws = 0; draws <= 5; draws++)
        try_both(two_positives, dtype, draws);
    try_both(none_positive, dtype, 1);
    try_both(no_rows, dtype, 2);
    try_both(no_categories, dtype, 1);
    try_both(three_dimensions, dtype, 1);
    if (dtype == OW_FLOAT32) { /* threads, and more chunks than a block has threads */
        try_multinomial(weights(dtype, OW_INTS(2, 17001), MODERATE), 3, true, any_generator());
        try_multinomial(weights(dtype, OW_INTS(2, 5001), MODERATE), 3, false, any_generator());
        try_multinomial(weights(dtype, OW_INTS(3, 5), MODERATE), 1501, true, any_generator());
    }
}
