/* The variance or its root, from the deviations about a mean that an earlier pass found. Their sum
 * would be zero if that mean were exact, and corrects for its rounding. */
#pragma once

#include "kernels/ops/reduce/reducer.h"

#ifndef OWK_COMPUTES_INTEGER

typedef double owk_variance_word;

/* The squares exceed those about the true mean by deviations^2 / length. */
OWK_INLINE double owk_variance_of(double squares, double rest, owk_wide deviations,
                                  owk_reduce_options options) {
    const double excess = owk_wide_dot(owk_wide_scale(deviations, 1 / options.length), deviations);
    const double variance = (squares - excess + rest) / options.divisor;
    return variance < 0 ? 0 : variance;
}

#if OWK_WIDTH == 4

typedef struct owk_variance_state {
    double mean, deviations, squares;
} owk_variance_state;

OWK_INLINE owk_variance_state owk_variance_identity(const owk_wide *mean) {
    const owk_variance_state nothing = {*mean, 0, 0};
    return nothing;
}

OWK_INLINE owk_variance_state owk_variance_reduce(owk_variance_state state, owk_value value,
                                                  OWK_UNUSED int64_t position,
                                                  OWK_UNUSED owk_reduce_options options) {
    const double deviation = value - state.mean;
    state.deviations += deviation;
    state.squares += deviation * deviation;
    return state;
}

OWK_INLINE owk_variance_state owk_variance_combine(owk_variance_state a, owk_variance_state b) {
    a.deviations += b.deviations;
    a.squares += b.squares;
    return a;
}

OWK_INLINE owk_wide owk_variance_project(owk_variance_state state, owk_reduce_options options) {
    const double variance = owk_variance_of(state.squares, 0, state.deviations, options);
    return options.takes_root ? sqrt(variance) : variance;
}

#else

/* The squares of doubles span twice the range that a double has. So deviations are scaled by one of
 * OWK_RESCALE, 1 and its inverse, whichever suits the greatest so far. */
#define OWK_RESCALE 0x1p600

typedef struct owk_variance_state {
    owk_wide mean, deviations;
    double squares, rest; /* `rest` gathers what adding to `squares` rounds off */
    double scale;
} owk_variance_state;

OWK_INLINE owk_variance_state owk_variance_identity(const owk_wide *mean) {
    const owk_variance_state nothing = {*mean, owk_wide_of_real(0), 0, 0, OWK_RESCALE};
    return nothing;
}

/* Scales are chosen by their bits. Given branches, a compiler would compute with every scale, and
 * the underflows are slow on some processors. */
OWK_INLINE int64_t owk_scale_bits(double scale) { return (int64_t)owk_double_bits(scale); }

OWK_INLINE double owk_scale_of(int64_t bits) { return owk_bits_double((uint64_t)bits); }

/* To the lesser of its scale and this one. After two steps down, nothing of it counts. */
OWK_INLINE owk_variance_state owk_variance_rescale(owk_variance_state state, double scale) {
    const int64_t old = owk_scale_bits(state.scale), now = owk_min(old, owk_scale_bits(scale));
    const double factor = owk_scale_of(owk_max(owk_scale_bits(1) - (old - now), 0));
    state.deviations = owk_wide_scale(state.deviations, factor);
    state.squares = state.squares * factor * factor;
    state.rest = state.rest * factor * factor;
    state.scale = owk_scale_of(now);
    return state;
}

OWK_INLINE owk_variance_state owk_variance_add(owk_variance_state state, owk_wide deviations,
                                               double squares) {
    const owk_real_accumulator before = {state.squares, state.rest, 0};
    const owk_real_accumulator after = owk_two_sum(before, squares);
    state.deviations = owk_wide_add(state.deviations, deviations);
    state.squares = after.high;
    state.rest = after.low;
    return state;
}

OWK_INLINE double owk_variance_scale_for(owk_wide deviation) {
#ifdef OWK_COMPUTES_COMPLEX
    const double size = fabs(deviation.real) + fabs(deviation.imaginary);
#else
    const double size = fabs(deviation);
#endif
    const int64_t step = owk_scale_bits(OWK_RESCALE) - owk_scale_bits(1);
    return owk_scale_of(owk_scale_bits(OWK_RESCALE) - (step & -(int64_t)(size > 0x1p-400)) -
                        (step & -(int64_t)(size > 0x1p400)));
}

/* Large values are scaled before they are subtracted, which could overflow, and small ones after.
 */
OWK_INLINE owk_variance_state owk_variance_reduce(owk_variance_state state, owk_value value,
                                                  OWK_UNUSED int64_t position,
                                                  OWK_UNUSED owk_reduce_options options) {
    state =
        owk_variance_rescale(state, owk_variance_scale_for(owk_wide_subtract(value, state.mean)));
    const double before = owk_scale_of(owk_min(owk_scale_bits(state.scale), owk_scale_bits(1)));
    const double after = owk_scale_of(owk_max(owk_scale_bits(state.scale), owk_scale_bits(1)));
    const owk_wide deviation = owk_wide_scale(
        owk_wide_subtract(owk_wide_scale(value, before), owk_wide_scale(state.mean, before)),
        after);
    return owk_variance_add(state, deviation, owk_wide_dot(deviation, deviation));
}

OWK_INLINE owk_variance_state owk_variance_combine(owk_variance_state a, owk_variance_state b) {
    a = owk_variance_rescale(a, b.scale);
    b = owk_variance_rescale(b, a.scale);
    a.rest += b.rest;
    return owk_variance_add(a, b.deviations, b.squares);
}

OWK_INLINE owk_wide owk_variance_project(owk_variance_state state, owk_reduce_options options) {
    const double scaled = owk_variance_of(state.squares, state.rest, state.deviations, options);
    return owk_wide_of_real((options.takes_root ? sqrt(scaled) : scaled / state.scale) /
                            state.scale);
}

#endif
#endif
