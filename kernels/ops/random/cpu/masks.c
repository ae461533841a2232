/* Draws that read a tensor: a probability for each element, and dropout. */
#include "kernels/ops/random/cpu/blocks.h"

typedef struct chances_job {
    ow_generator_state state;
    owk_adjacent chances, to;
    bool has_misfit; /* atomic */
} chances_job;

static const double *read_chances(const chances_job *job, int64_t first, int count,
                                  block_values *workspace) {
    return owk_read_block(workspace, OW_FLOAT64, run_from(job->chances, first), count);
}

static void check_chances(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    chances_job *job = context;
    block_values workspace;
    int64_t misfits = 0;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int count = (int)owk_min(end - first, BLOCK);
        const double *chances = read_chances(job, first, count, &workspace);
        for (int i = 0; i < count; i++)
            misfits += !owk_is_probability(chances[i]);
    }
    if (misfits > 0)
        __atomic_store_n(&job->has_misfit, true, __ATOMIC_RELAXED);
}

__attribute__((cold)) static double first_misfit(const chances_job *job) {
    block_values workspace;
    double chance = 0;
    for (int64_t i = 0; i < job->chances.count && owk_is_probability(chance); i++)
        chance = *read_chances(job, i, 1, &workspace);
    return chance;
}

static void toss_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const chances_job *job = context;
    _Alignas(64) uint32_t words[BLOCK];
    block_values workspace, flags;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int count = (int)owk_min(end - first, BLOCK);
        const double *chances = read_chances(job, first, count, &workspace);
        make_words(job->state, first, count, words);
        for (int i = 0; i < count; i++) /* a signed word's conversion vectorises */
            flags.ints[i] = (double)(int32_t)(words[i] ^ 0x80000000) + 0x1p31 < chances[i] * 0x1p32;
        write_flags(run_from(job->to, first), &flags, count);
    }
}

ow_status owk_fill_by_chances(owk_call *call, owk_draw draw, const char *name, owk_adjacent chances,
                              owk_adjacent to) {
    (void)call;
    chances_job job = {owk_draw_state(draw), chances, to, false};
    in_blocks(to.count, check_chances, &job);
    if (job.has_misfit)
        return owk_fail_probability(name, first_misfit(&job));
    in_blocks(to.count, toss_range, &job);
    return OW_OK;
}

typedef struct dropout_job {
    ow_generator_state state;
    owk_dropping dropping;
} dropout_job;

/* Writes the mask of `count` numbers, and leaves a word for each number. */
static void make_mask(const dropout_job *job, int64_t first, int count, uint32_t *words) {
    const int parts = job->dropping.parts, elements = count / parts;
    const uint64_t threshold = job->dropping.threshold;
    uint8_t *restrict mask = job->dropping.mask + first / parts;
    make_words(job->state, first / parts, elements, words);
    for (int i = 0; i < elements; i++)
        mask[i] = is_below(words[i], threshold);
    for (int i = count - 1; parts == 2 && i > 0; i--)
        words[i] = words[i / 2];
}

static void drop_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const dropout_job *job = context;
    const owk_dropping dropping = job->dropping;
    const owk_adjacent output = {dropping.output, dropping.input.dtype, dropping.input.count};
    const ow_dtype compute = output.dtype == OW_FLOAT64 ? OW_FLOAT64 : OW_FLOAT32;
    _Alignas(64) uint32_t words[BLOCK];
    block_values workspace, scaled;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int count = (int)owk_min(end - first, BLOCK);
        make_mask(job, first, count, words);
        const void *input =
            owk_read_block(&workspace, compute, run_from(dropping.input, first), count);
        if (compute == OW_FLOAT64)
            for (int i = 0; i < count; i++)
                scaled.doubles[i] = ((const double *)input)[i] *
                                    (is_below(words[i], dropping.threshold) ? dropping.scale : 0);
        else
            for (int i = 0; i < count; i++)
                scaled.floats[i] =
                    ((const float *)input)[i] *
                    (is_below(words[i], dropping.threshold) ? (float)dropping.scale : 0);
        owk_narrow(run_from(output, first), &scaled, compute, count);
    }
}

ow_status owk_drop_out(owk_call *call, owk_draw draw, const owk_dropping *dropping) {
    (void)call;
    dropout_job job = {owk_draw_state(draw), *dropping};
    in_blocks(dropping->input.count, drop_range, &job);
    return OW_OK;
}
