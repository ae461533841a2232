/* Tensors of one distribution, and permutations. */
#include "kernels/ops/random/cpu/blocks.h"

typedef struct fill_job {
    owk_distribution distribution;
    ow_generator_state state;
    owk_adjacent to;
} fill_job;

static void make_floats(const owk_distribution *wanted, const uint32_t *words, int count,
                        float *values) {
    const float shift = (float)wanted->shift, scale = (float)wanted->scale;
    if (wanted->kind == OWK_UNIFORM) {
        const float ceiling = (float)wanted->ceiling;
        for (int i = 0; i < count; i++) {
            const float value = shift + scale * owk_unit_f32(words[i]);
            values[i] = value < ceiling ? value : ceiling;
        }
    } else if (wanted->kind == OWK_EXPONENTIAL) {
        for (int i = 0; i < count; i++)
            values[i] = scale * owk_exponential_f32(words[i]);
    } else {
        for (int i = 0; i < count; i += 2) {
            float pair[2];
            owk_normal_pair_f32(words[i], words[i + 1], pair);
            values[i] = shift + scale * pair[0];
            values[i + 1] = shift + scale * pair[1];
        }
    }
}

static void make_doubles(const owk_distribution *wanted, const uint32_t *words, int64_t count,
                         double *values) {
    const double shift = wanted->shift, scale = wanted->scale, ceiling = wanted->ceiling;
    if (wanted->kind == OWK_UNIFORM) {
        for (int64_t i = 0; i < count; i++) {
            const double value = shift + scale * owk_unit_f64(owk_join_words(words + 2 * i));
            values[i] = value < ceiling ? value : ceiling;
        }
    } else if (wanted->kind == OWK_EXPONENTIAL) {
        for (int64_t i = 0; i < count; i++)
            values[i] = scale * owk_exponential_f64(owk_join_words(words + 2 * i));
    } else {
        for (int64_t i = 0; i < count; i += 2) {
            double pair[2];
            owk_normal_pair_f64(owk_join_words(words + 2 * i), owk_join_words(words + 2 * i + 2),
                                pair);
            values[i] = shift + scale * pair[0];
            values[i + 1] = shift + scale * pair[1];
        }
    }
}

/* Gives the dtype that it made them in. */
static ow_dtype make_integers(const fill_job *job, const uint32_t *words, int64_t first, int count,
                              block_values *values) {
    const owk_distribution integers = job->distribution;
    if (integers.takes_two_words) {
        for (int64_t i = 0; i < count; i++)
            values->longs[i] =
                owk_wide_integer(&integers, job->state, first + i, owk_join_words(words + 2 * i));
        return OW_INT64;
    }
    const uint32_t bound = (uint32_t)integers.count, excess = (uint32_t)integers.excess;
    uint32_t above_least[BLOCK], rejections = 0;
    for (int i = 0; i < count; i++) {
        above_least[i] = (uint32_t)((uint64_t)words[i] * bound >> 32);
        rejections += words[i] * bound < excess;
    }
    for (int i = 0; rejections > 0 && i < count; i++)
        above_least[i] = owk_below_u32(job->state, first + i, words[i], bound, excess);

    if (integers.least < INT32_MIN || integers.least > (int64_t)INT32_MAX - bound) {
        for (int i = 0; i < count; i++)
            values->longs[i] = (uint64_t)integers.least + above_least[i];
        return OW_INT64;
    }
    for (int i = 0; i < count; i++)
        values->ints[i] = (int32_t)integers.least + (int32_t)above_least[i];
    return OW_INT32;
}

static void fill_block(const fill_job *job, int64_t first, int count) {
    const owk_distribution *wanted = &job->distribution;
    const bool is_double = wanted->kind < OWK_INTEGERS && job->to.dtype == OW_FLOAT64;
    const int words_each = is_double || wanted->takes_two_words ? 2 : 1;
    _Alignas(64) uint32_t words[2 * BLOCK];
    const int made = (count + 63) & ~63; /* whole vectors and whole pairs, so no loop has a tail */
    make_words(job->state, first * words_each, made * words_each, words);

    const owk_run to = run_from(job->to, first);
    block_values values;
    if (wanted->kind == OWK_BERNOULLI) {
        for (int i = 0; i < made; i++)
            values.ints[i] = is_below(words[i], wanted->threshold);
        write_flags(to, &values, count);
    } else if (wanted->kind == OWK_INTEGERS) {
        owk_narrow(to, &values, make_integers(job, words, first, made, &values), count);
    } else if (is_double) {
        make_doubles(wanted, words, made, values.doubles);
        owk_narrow(to, &values, OW_FLOAT64, count);
    } else {
        make_floats(wanted, words, made, values.floats);
        owk_narrow(to, &values, OW_FLOAT32, count);
    }
}

static void fill_range(void *job, int64_t begin, int64_t end, int worker) {
    (void)worker;
    for (int64_t first = begin; first < end; first += BLOCK)
        fill_block(job, first, (int)owk_min(end - first, BLOCK));
}

ow_status owk_fill_at_random(owk_call *call, owk_draw draw, const owk_distribution *distribution,
                             owk_adjacent to) {
    (void)call;
    fill_job job = {*distribution, owk_draw_state(draw), to};
    in_blocks(to.count, fill_range, &job);
    return OW_OK;
}

/* A block's targets are fetched before its first step, so their cache misses overlap. */
ow_status owk_fill_permutation(owk_call *call, owk_draw draw, int64_t *to, int64_t count) {
    (void)call;
    enum { STEPS = 64 };
    const ow_generator_state state = owk_draw_state(draw);
    for (int64_t first = 0; first < count; first += STEPS) {
        const int steps = (int)owk_min(count - first, STEPS);
        uint32_t words[2 * STEPS];
        int64_t targets[STEPS];
        make_words(state, 2 * first, 2 * steps, words);
        for (int64_t i = 0; i < steps; i++) {
            targets[i] = owk_shuffle_target(state, first + i, owk_join_words(words + 2 * i));
            __builtin_prefetch(to + targets[i], 1);
        }
        for (int i = 0; i < steps; i++) {
            to[first + i] = to[targets[i]];
            to[targets[i]] = first + i;
        }
    }
    return OW_OK;
}
