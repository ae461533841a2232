/* Threads share the rows to check and sum them, and then the draws or the keys. */
#include "kernels/ops/multinomial/multinomial.h"
#include "kernels/lib/keys/key.h"
#include "kernels/lib/random/cpu/words.h"

enum { BLOCK = 256, WORK_PER_WEIGHT = 8, WORK_PER_KEY = 32, WORK_PER_DRAW = 64 /* in bytes */ };

typedef struct multinomial_job {
    ow_generator_state state;
    owk_weights weights;
    int64_t draws, least_positives;
    owk_mass_scale *scales; /* with `ends`, only for draws with replacement */
    int64_t *ends;
    int64_t *results;
    bool has_fault; /* atomic */
} multinomial_job;

typedef struct survey {
    owk_value greatest;
    int64_t misfits, positives;
} survey;

/* Weights order as their bits do, and the compiler vectorises the maximum only of integers. */
static survey survey_of(const owk_value *row, int64_t length) {
    owk_key greatest = 0, misfits = 0, positives = 0;
    for (int64_t i = 0; i < length; i++) {
        owk_key bits;
        memcpy(&bits, row + i, sizeof bits);
        greatest = bits > greatest ? bits : greatest;
        misfits += !owk_is_weight(row[i]);
        positives += row[i] > 0;
    }
    survey found = {0, misfits, positives};
    memcpy(&found.greatest, &greatest, sizeof greatest);
    return found;
}

static void prepare_rows(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    multinomial_job *job = context;
    const int64_t length = job->weights.length, chunks = owk_chunk_count(length);
    for (int64_t r = begin; r < end; r++) {
        const owk_value *row = job->weights.data + r * length;
        const survey found = survey_of(row, length);
        if (found.misfits > 0 || found.positives < job->least_positives) {
            __atomic_store_n(&job->has_fault, true, __ATOMIC_RELAXED);
            return;
        }
        if (!job->ends)
            continue;
        const owk_mass_scale scale = job->scales[r] = owk_mass_scale_for(found.greatest, length);
        for (int64_t chunk = 0, mass = 0; chunk < chunks; chunk++)
            job->ends[r * chunks + chunk] = mass += owk_mass_of_chunk(row, length, scale, chunk);
    }
}

__attribute__((cold)) static ow_status report_first_fault(const multinomial_job *job) {
    const owk_value *weight = job->weights.data;
    for (int64_t r = 0; r < job->weights.rows; r++) {
        int64_t positives = 0;
        for (int64_t i = 0; i < job->weights.length; i++, weight++) {
            if (!owk_is_weight(*weight))
                return owk_fail_weight(r, (double)*weight);
            positives += *weight > 0;
        }
        if (positives < job->least_positives)
            return owk_fail_too_few_weights(r, positives);
    }
    return owk_fail(OW_ERROR_ARGUMENT, "self changed during the call");
}

static ow_status prepare(multinomial_job *job) {
    const owk_weights weights = job->weights;
    owk_parallel(owk_workers_for(weights.rows * weights.length * WORK_PER_WEIGHT), weights.rows, 1,
                 prepare_rows, job);
    return job->has_fault ? report_first_fault(job) : OW_OK;
}

/* `first` is even. */
static void make_items(const multinomial_job *job, int64_t first, int64_t count, uint32_t *words) {
    owk_random_blocks(job->state, (uint64_t)first / 2, (count + 1) / 2, words);
}

static void pick_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const multinomial_job *job = context;
    const int64_t length = job->weights.length, chunks = owk_chunk_count(length);
    uint32_t words[2 * BLOCK];
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int64_t count = owk_min(end - first, BLOCK);
        make_items(job, first, count, words);
        for (int64_t i = 0; i < count; i++) {
            const int64_t r = (first + i) / job->draws;
            job->results[first + i] =
                owk_pick_category(job->weights.data + r * length, length, job->scales[r],
                                  job->ends + r * chunks, owk_join_words(words + 2 * i));
        }
    }
}

ow_status owk_draw_with_replacement(owk_call *call, owk_draw draw, owk_weights weights,
                                    int64_t draws, int64_t *picks) {
    const int64_t ends = weights.rows * owk_chunk_count(weights.length);
    multinomial_job job = {owk_draw_state(draw), weights, draws, 1, .results = picks};
    job.ends = owk_scratch(call, ends * (int64_t)sizeof *job.ends +
                                     weights.rows * (int64_t)sizeof *job.scales);
    if (!job.ends)
        return OW_ERROR_OUT_OF_MEMORY;
    job.scales = (owk_mass_scale *)(job.ends + ends);
    OWK_TRY(prepare(&job));
    const int64_t count = weights.rows * draws;
    owk_parallel(owk_workers_for(count * WORK_PER_DRAW), count, BLOCK, pick_range, &job);
    return OW_OK;
}

static void key_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const multinomial_job *job = context;
    uint32_t words[2 * BLOCK];
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int64_t count = owk_min(end - first, BLOCK);
        const owk_value *restrict weights = job->weights.data + first;
        int64_t *restrict keys = job->results + first;
        make_items(job, first, count, words);
        for (int64_t i = 0; i < count; i++)
            keys[i] = owk_race_key((double)weights[i], owk_join_words(words + 2 * i));
    }
}

ow_status owk_make_race_keys(owk_call *call, owk_draw draw, owk_weights weights, int64_t draws,
                             int64_t *keys) {
    (void)call;
    multinomial_job job = {owk_draw_state(draw), weights, draws, draws, .results = keys};
    OWK_TRY(prepare(&job));
    const int64_t count = weights.rows * weights.length;
    owk_parallel(owk_workers_for(count * WORK_PER_KEY), count, BLOCK, key_range, &job);
    return OW_OK;
}
