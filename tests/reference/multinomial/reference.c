/* In long double, whose 64 bits hold every sum of masses exactly. */
#include <math.h>

#include "multinomial_reference.h"
#include "tests/reference/draws.h"

/* Weights count in whole units, of which 2^62 would hold the row if all were as great as can be. */
static int64_t with_replacement(const long double *weights, int64_t length, uint64_t bits) {
    long double greatest = 0, total = 0;
    for (int64_t i = 0; i < length; i++)
        greatest = fmaxl(greatest, weights[i]);
    const long double unit = ldexpl(1, ilogbl(greatest) + 1 + (int)ceill(log2l(length)) - 62);
    for (int64_t i = 0; i < length; i++)
        total += floorl(weights[i] / unit);
    long double left = (uint64_t)((__uint128_t)bits * (uint64_t)total >> 64);
    int64_t pick = 0;
    while ((left -= floorl(weights[pick] / unit)) >= 0)
        pick++;
    return pick;
}

/* The first of the runners that are left to arrive. It then leaves the race. */
static int64_t next_to_arrive(long double *speeds, int64_t length) {
    int64_t first = 0;
    for (int64_t i = 0; i < length; i++)
        first = speeds[i] > speeds[first] ? i : first;
    speeds[first] = 0;
    return first;
}

ow_status multinomial_reference(const multinomial_args *args, result *results) {
    const array *self = args->self;
    const int64_t draws = args->num_samples;
    if (self->ndim < 1 || self->ndim > 2)
        return OW_ERROR_SHAPE;
    const int64_t length = self->shape[self->ndim - 1];
    if (draws < 1)
        return OW_ERROR_ARGUMENT;
    if (length == 0)
        return OW_ERROR_SHAPE;
    if (!args->replacement && draws > length)
        return OW_ERROR_ARGUMENT;
    array *picks =
        new_array(OW_INT64, self->ndim == 1 ? OW_INTS(draws) : OW_INTS(self->shape[0], draws));
    results[0] = (result){picks, .has_strides = true};

    const ow_generator_state state = ow_generator_get_state(args->generator);
    const bool is_race = !args->replacement && draws > 1;
    long double *weights = allocate(length, sizeof *weights);
    for (int64_t row = 0; row < self->count / length; row++) {
        int64_t positives = 0;
        for (int64_t i = 0, at = row * length; i < length; i++, at++) {
            weights[i] = number_at(self, at).real;
            if (!isfinite(weights[i]) || weights[i] < 0)
                return OW_ERROR_ARGUMENT;
            positives += weights[i] > 0;
            if (is_race)
                weights[i] /= -logl(drawn_fraction(drawn_bits(state, at, 2) | 1 << 11));
        }
        if (positives < (is_race ? draws : 1))
            return OW_ERROR_ARGUMENT;
        for (int64_t at = row * draws; at < (row + 1) * draws; at++)
            set_integer(picks, at,
                        is_race ? next_to_arrive(weights, length)
                                : with_replacement(weights, length, drawn_bits(state, at, 2)));
    }
    return OW_OK;
}
