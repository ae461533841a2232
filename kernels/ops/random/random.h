/* What each backend provides. Element i of an array is item i of the draw. */
#pragma once

#include "kernels/lib/random/draw.h"
#include "kernels/lib/random/variates.h"
#include "kernels/ops/random/distributions.h"

OWK_BEGIN_C

/* At least one element, of a dtype that is not complex. They are adjacent and aligned. */
typedef struct owk_adjacent {
    char *data;
    ow_dtype dtype;
    int64_t count;
} owk_adjacent;

#define owk_fill_at_random OWK_PER_TARGET(owk_fill_at_random)
ow_status owk_fill_at_random(owk_call *call, owk_draw draw, const owk_distribution *distribution,
                             owk_adjacent to);

/* Each is 1 with its own probability. `name` is that argument's, for an error. */
#define owk_fill_by_chances OWK_PER_TARGET(owk_fill_by_chances)
ow_status owk_fill_by_chances(owk_call *call, owk_draw draw, const char *name, owk_adjacent chances,
                              owk_adjacent to);

/* Each element of the mask governs `parts` numbers, which are 2 of a complex element. */
typedef struct owk_dropping {
    owk_adjacent input;
    char *output;
    uint8_t *mask;
    int parts;
    uint64_t threshold; /* the words below it keep their element */
    double scale;
} owk_dropping;

#define owk_drop_out OWK_PER_TARGET(owk_drop_out)
ow_status owk_drop_out(owk_call *call, owk_draw draw, const owk_dropping *dropping);

/* The outcome of Fisher and Yates's shuffle, in the form that builds its array: step i moves the
 * element at its target to place i, and writes i at the target. */
#define owk_fill_permutation OWK_PER_TARGET(owk_fill_permutation)
ow_status owk_fill_permutation(owk_call *call, owk_draw draw, int64_t *to, int64_t count);

/* From 0 to `step`. The excess is below the bound, so its division is seldom needed. */
OWK_INLINE int64_t owk_shuffle_target(ow_generator_state state, int64_t step, uint64_t bits) {
    const uint64_t bound = (uint64_t)step + 1;
    if (__builtin_expect(bits * bound >= bound, 1))
        return (int64_t)owk_upper_half(bits, bound);
    return (int64_t)owk_below_u64(state, step, bits, bound, (0 - bound) % bound);
}

/* Of OWK_INTEGERS that take two words. */
OWK_INLINE uint64_t owk_wide_integer(const owk_distribution *integers, ow_generator_state state,
                                     int64_t item, uint64_t bits) {
    if (integers->count != 0)
        bits = owk_below_u64(state, item, bits, integers->count, integers->excess);
    return (uint64_t)integers->least + bits;
}

OWK_END_C
