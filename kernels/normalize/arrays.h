/* The stages on the CPU, over arrays of the compute type. */
#pragma once

#include "kernels/normalize/normalization.h"

enum { WAYS = 32 }; /* running results that share an array, so that loops over it vectorise */

static owk_value peak_of(const owk_value *x, int64_t count) {
    owk_value peak = -INFINITY;
    if (count < WAYS) {
        for (int64_t i = 0; i < count; i++)
            peak = owk_higher(peak, x[i]);
        return peak;
    }
    /* Starting from the end covers the remainder. A NaN there is as good as any other. */
    owk_value peaks[WAYS];
    memcpy(peaks, x + count - WAYS, sizeof peaks);
    for (int64_t at = 0; at + WAYS < count; at += WAYS)
        for (int way = 0; way < WAYS; way++)
            peaks[way] = owk_higher(x[at + way], peaks[way]);
#pragma GCC unroll 5
    for (int half = WAYS / 2; half > 0; half /= 2)
#pragma GCC unroll 1
        for (int way = 0; way < half; way++)
            peaks[way] = owk_higher(peaks[way + half], peaks[way]);
    return peaks[0];
}

/* Of the values, or with a centre, of their squared distances from it. */
OWK_INLINE owk_tally tally_of(const owk_value *x, int64_t count, const double *centre) {
    owk_tally total = owk_tally_zero();
    int64_t at = 0;
    if (count >= WAYS) {
        owk_tally totals[WAYS];
        for (int way = 0; way < WAYS; way++)
            totals[way] = total;
        for (; at + WAYS <= count; at += WAYS)
            for (int way = 0; way < WAYS; way++)
                totals[way] = owk_tally_add(
                    totals[way], centre ? owk_squared_distance(x[at + way], *centre) : x[at + way]);
#pragma GCC unroll 5
        for (int half = WAYS / 2; half > 0; half /= 2)
#pragma GCC unroll 1
            for (int way = 0; way < half; way++)
                totals[way] = owk_tally_merge(totals[way], totals[way + half]);
        total = totals[0];
    }
    for (; at < count; at++)
        total = owk_tally_add(total, centre ? owk_squared_distance(x[at], *centre) : x[at]);
    return total;
}

static owk_tally total_of(const owk_value *x, int64_t count) { return tally_of(x, count, NULL); }

static owk_tally squares_of(const owk_value *x, int64_t count, double centre) {
    return tally_of(x, count, &centre);
}

static void exponentiate(owk_value *to, const owk_value *x, int64_t count, owk_value peak) {
    for (int64_t i = 0; i < count; i++)
        to[i] = owk_exp_below(x[i], peak);
}
