/* What a tensor is filled with, worked out once on the host for every backend. */
#pragma once

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

typedef enum owk_distribution_kind {
    OWK_UNIFORM,
    OWK_NORMAL,
    OWK_EXPONENTIAL,
    OWK_INTEGERS,
    OWK_BERNOULLI,
} owk_distribution_kind;

typedef struct owk_distribution {
    owk_distribution_kind kind;
    /* The first three give shift + scale * variate. A uniform one is then held down to `ceiling`,
     * since rounding might take it to the end that is left out. */
    double shift, scale, ceiling;
    /* `count` integers from `least`; a count of 0 means 2^64. See owk_below_u32 for `excess`. */
    int64_t least;
    uint64_t count, excess;
    bool takes_two_words;
    uint64_t threshold; /* the words below it give 1 */
} owk_distribution;

/* For arguments that the shape rule has passed. A complex dtype has both parts drawn. */
owk_distribution owk_uniform_between(double from, double to, ow_dtype dtype);
owk_distribution owk_normal_about(double mean, double std, ow_dtype dtype);
owk_distribution owk_exponential_at(double rate);
owk_distribution owk_bernoulli_with(double probability);

/* From `from` up to `to`, which is left out; with no `to`, as far as random_ goes. Ends that the
 * dtype would round outward are moved in, and it fails if nothing is left. */
ow_status owk_integers_between(int64_t from, const int64_t *to, ow_dtype dtype,
                               owk_distribution *distribution);

/* The dtype holds every integer from 0 to this. */
uint64_t owk_last_exact_integer(ow_dtype dtype);

ow_status owk_fail_probability(const char *name, double probability);

OWK_INLINE bool owk_is_probability(double value) { return value >= 0 && value <= 1; }

OWK_END_C
