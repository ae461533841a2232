/* It sorts each row, finds the tokens that are kept by their definition, and replays the draws. The
 * library's weights are float32, so where a sum falls too near a boundary, any answer will do. */
#include <math.h>
#include <stdlib.h>

#include "sampling_reference.h"
#include "tests/reference/draws.h"
#include "tests/reference/rules.h"

#define TOO_NEAR 1e-6L /* as a share of the mass */

typedef struct token {
    long double logit, weight;
    int64_t index;
} token;

typedef struct row {
    token *ranked;
    int64_t length, top_k;
    long double temperature, top_p, min_p;
    ow_generator_state state;
    uint64_t number;
    bool is_doubtful;
} row;

static int by_rank(const void *first, const void *second) {
    const token *a = first, *b = second;
    if (a->logit != b->logit)
        return a->logit > b->logit ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static long double mass_of_first(const row *r, int64_t count) {
    long double mass = 0;
    for (int64_t i = 0; i < count; i++)
        mass += r->ranked[i].weight;
    return mass;
}

/* How many of the first `count` tokens top-p and min-p keep. Sums of ones are exact. */
static int64_t count_kept(row *r, int64_t count) {
    const long double total = mass_of_first(r, count);
    const long double nucleus =
        total == floorl(total) ? (double)r->top_p * (double)total : r->top_p * total;
    long double mass = 1;
    int64_t kept = 1;
    for (; kept < count; mass += r->ranked[kept++].weight) {
        const long double weight = r->ranked[kept].weight;
        r->is_doubtful |=
            r->top_p < 1 && total != floorl(total) && fabsl(mass - nucleus) < TOO_NEAR * total;
        r->is_doubtful |= weight < 1 && fabsl(weight - r->min_p) < TOO_NEAR * r->min_p;
        if ((r->top_p < 1 && mass >= nucleus) || weight < r->min_p)
            break;
    }
    return kept;
}

/* The rank of one of the first `count` tokens, whose masses lie in the order of their indices. */
static int64_t draw_among(row *r, int64_t count, uint64_t round) {
    const uint64_t block = (round << 48) + r->number;
    const uint64_t bits = drawn_from(r->state, block, 0) | (uint64_t)drawn_from(r->state, block, 1)
                                                               << 32;
    const long double total = mass_of_first(r, count);
    int64_t *ranks = allocate(r->length, sizeof *ranks), rank = 0;
    for (int64_t i = 0; i < r->length; i++)
        ranks[r->ranked[i].index] = i;
    long double left = drawn_fraction(bits) * total;
    for (int64_t index = 0; index < r->length && left >= 0; index++) {
        rank = ranks[index];
        left -= rank < count ? r->ranked[rank].weight : 0;
        r->is_doubtful |= fabsl(left) < TOO_NEAR * total;
    }
    return rank;
}

/* -1 for a row that cannot be sampled. */
static int64_t sample(row *r) {
    if (!(r->temperature >= 0 && isfinite(r->temperature) && r->top_p >= 0 && r->top_p <= 1 &&
          r->min_p >= 0 && r->min_p <= 1))
        return -1;
    for (int64_t i = 0; i < r->length; i++)
        if (isnan(r->ranked[i].logit))
            return -1;
    qsort(r->ranked, (size_t)r->length, sizeof *r->ranked, by_rank);
    const long double greatest = r->ranked[0].logit;
    if (greatest == -INFINITY)
        return -1;
    if (r->temperature == 0)
        return r->ranked[0].index;
    for (token *t = r->ranked; t < r->ranked + r->length; t++)
        t->weight =
            t->logit == greatest ? 1 : exp((double)((t->logit - greatest) / r->temperature));

    int64_t count = r->top_k > 0 && r->top_k < r->length ? r->top_k : r->length;
    const int64_t kept = count_kept(r, count);
    for (uint64_t round = 0; round == 0 || count >= kept; round++)
        count = draw_among(r, count, round);
    return r->ranked[count].index;
}

static long double setting_at(const array *setting, int64_t at, long double otherwise) {
    return setting ? number_at(setting, at).real : otherwise;
}

/* The arrays have an element for each row, and `shared` stands in for those that are missing. */
static ow_status sample_rows(const sample_logits_args *shared, const sample_logits_by_row_args *own,
                             result *results) {
    const array *self = shared->self;
    const int64_t length = self->shape[self->ndim - 1];
    array *tokens = new_array(OW_INT64, (ow_ints){self->shape, (size_t)self->ndim - 1});
    results[0] = (result){tokens, .has_strides = true};
    bool is_doubtful = false;
    for (int64_t at = 0; at < tokens->count; at++) {
        row r = {.ranked = allocate(length, sizeof(token)),
                 .length = length,
                 .top_k = own->top_k ? integer_at(own->top_k, at) : shared->top_k,
                 .temperature = setting_at(own->temperature, at, shared->temperature),
                 .top_p = setting_at(own->top_p, at, shared->top_p),
                 .min_p = setting_at(own->min_p, at, shared->min_p),
                 .state = ow_generator_get_state(shared->generator),
                 .number = own->seed ? 0 : (uint64_t)at};
        if (own->seed)
            r.state = (ow_generator_state){(uint64_t)integer_at(own->seed, at),
                                           own->offset ? (uint64_t)integer_at(own->offset, at) : 0};
        for (int64_t i = 0; i < length; i++)
            r.ranked[i] = (token){number_at(self, at * length + i).real, 0, i};
        const int64_t index = sample(&r);
        if (index < 0)
            return OW_ERROR_ARGUMENT;
        set_integer(tokens, at, index);
        is_doubtful |= r.is_doubtful;
    }
    if (is_doubtful)
        tokens->elements = NULL;
    return OW_OK;
}

static bool has_tokens(const array *self) { return self->ndim > 0 && self->shape[self->ndim - 1]; }

ow_status sample_logits_reference(const sample_logits_args *args, result *results) {
    if (!has_tokens(args->self))
        return OW_ERROR_SHAPE;
    return sample_rows(args, &(sample_logits_by_row_args){0}, results);
}

ow_status sample_logits_by_row_reference(const sample_logits_by_row_args *args, result *results) {
    if (!has_tokens(args->self))
        return OW_ERROR_SHAPE;
    sample_logits_by_row_args own = *args;
    const struct {
        array **setting;
        bool is_float;
    } settings[] = {{&own.temperature, true}, {&own.top_k, false}, {&own.top_p, true},
                    {&own.min_p, true},       {&own.seed, false},  {&own.offset, false}};
    for (int64_t i = 0; i < COUNT_OF(settings); i++) {
        const array *given = *settings[i].setting;
        if (!given)
            continue;
        const number_kind kind = kind_of(given->dtype);
        if (settings[i].is_float ? kind != REAL : kind != SIGNED && kind != UNSIGNED)
            return OW_ERROR_TYPE;
        *settings[i].setting =
            broadcast(given, (ow_ints){args->self->shape, (size_t)args->self->ndim - 1});
        if (!*settings[i].setting)
            return OW_ERROR_SHAPE;
    }
    if (args->seed ? args->generator != NULL : args->offset != NULL)
        return OW_ERROR_ARGUMENT;
    return sample_rows(&(sample_logits_args){args->self, 1, 0, 1, 0, args->generator}, &own,
                       results);
}
