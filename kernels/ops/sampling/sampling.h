/* Sampling with no sort. Tokens rank by descending logit, and then by index.
 *
 * Top-k finds the token at rank k, and keeps those before it. Top-p needs no search at all: draw a
 * token, and sum the weights of those that rank before it. If that is under p of the whole, the
 * token is in the nucleus. If not, the nucleus lies before it, so draw again from those alone. A
 * round leaves half the mass on average, so there are about 1 + ln(1 / p) of them. */
#pragma once

#include "kernels/lib/math/values.h"
#include "kernels/lib/random/draw.h"
#include "kernels/lib/random/variates.h"
#include "kernels/ops/sampling/settings.h"

OWK_BEGIN_C

/* An array with an element for each row; `data` is NULL where the argument is None. */
typedef struct owk_per_row {
    const char *data;
    ow_dtype dtype;
    int size;
} owk_per_row;

typedef struct owk_sampling {
    const char *logits; /* at least one row, whose elements are adjacent and aligned */
    ow_dtype dtype;     /* the compute type, bfloat16 or float16 */
    int64_t rows, length, row_stride /* in bytes */;
    owk_sampler shared;
    owk_per_row temperature, top_k, top_p, min_p, seed, offset;
    owk_draw draw; /* unless there are seeds */
    int64_t *tokens;
} owk_sampling;

/* Each backend provides this. */
#define owk_sample_rows OWK_INSTANCE(owk_sample_rows)
ow_status owk_sample_rows(owk_call *call, const owk_sampling *sampling);

OWK_INLINE double owk_real_of_row(owk_per_row array, int64_t row, double otherwise) {
    return array.data ? owk_load_double(array.data + row * array.size, array.dtype) : otherwise;
}

OWK_INLINE int64_t owk_integer_of_row(owk_per_row array, int64_t row, int64_t otherwise) {
    return array.data ? owk_load_integer(array.data + row * array.size, array.dtype) : otherwise;
}

OWK_INLINE owk_sampler owk_sampler_of_row(const owk_sampling *sampling, int64_t row) {
    const owk_sampler sampler = {
        owk_real_of_row(sampling->temperature, row, sampling->shared.temperature),
        owk_integer_of_row(sampling->top_k, row, sampling->shared.top_k),
        owk_real_of_row(sampling->top_p, row, sampling->shared.top_p),
        owk_real_of_row(sampling->min_p, row, sampling->shared.min_p)};
    return sampler;
}

/* In [0, 1). A row with a seed of its own draws as the only row of a call would. */
OWK_INLINE double owk_uniform_of_round(const owk_sampling *sampling, int64_t row, int round) {
    const ow_generator_state own = {(uint64_t)owk_integer_of_row(sampling->seed, row, 0),
                                    (uint64_t)owk_integer_of_row(sampling->offset, row, 0)};
    const uint64_t number = ((uint64_t)round << 48) + (sampling->seed.data ? 0 : (uint64_t)row);
    const owk_philox_block block =
        owk_philox(sampling->seed.data ? own : owk_draw_state(sampling->draw), number);
    return owk_unit_f64(owk_join_words(block.words));
}

/* A token, as the end of those that rank before it. */
typedef struct owk_cutoff {
    owk_value logit;
    int64_t index;
} owk_cutoff;

/* It leaves out only the logits of -inf. */
OWK_INLINE owk_cutoff owk_no_cutoff(void) {
    const owk_cutoff none = {-(owk_value)INFINITY, 0};
    return none;
}

/* Turns logits into weights, of which the greatest is 1. */
typedef struct owk_softener {
    owk_value greatest, inverse_temperature;
} owk_softener;

/* The inverse is kept finite and normal, so that its product with no gap is NaN. */
OWK_INLINE owk_softener owk_softener_for(owk_value greatest, double temperature) {
    const double least = OWK_WIDTH == 4 ? 0x1p-126 : 0x1p-1022;
    const double inverse = 1 / (temperature < least ? least : temperature);
    const owk_softener softener = {greatest, (owk_value)(inverse < least ? least : inverse)};
    return softener;
}

/* Logits of +inf share all the weight. Weights that would be subnormal are 0. */
OWK_INLINE float owk_weight_of(owk_value logit, owk_softener softener) {
    const owk_value gap = logit == softener.greatest ? 0 : logit - softener.greatest;
    const owk_value exponent = gap * softener.inverse_temperature;
    const float weight = owk_exp_in_range_f32(exponent < -87 ? -87.0F : (float)exponent);
    return exponent < -87 ? 0 : weight;
}

OWK_INLINE bool owk_is_greedy(const owk_sampler *sampler) {
    return sampler->temperature == 0 || sampler->top_k == 1 || sampler->top_p == 0;
}

OWK_END_C
