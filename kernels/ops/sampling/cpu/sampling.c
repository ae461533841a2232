/* A thread samples a row. It keeps the greatest logit of each block, which lets every later pass
 * skip the blocks that lie wholly after a cutoff, and the mass of each block, which leads a draw to
 * the one block that it must weigh again. */
#include "kernels/ops/sampling/sampling.h"
#include "kernels/lib/copy/cpu/block.h"
#include "kernels/lib/math/cpu/reals.h"
#include "kernels/lib/simd/permute.h"

enum { BLOCK = 256, WORK_PER_LOGIT = 16, WORK_PER_ROW = 512 /* in bytes of memory traffic */ };

typedef struct row {
    const owk_value *logits;
    int64_t length, blocks;
    owk_softener softener;
    double *masses;            /* of each block */
    owk_value *maxima;         /* of each block */
    owk_value *widened, *pool; /* with room for a row, and a vector more */
} row;

static int length_of_block(const row *r, int64_t block) {
    return (int)owk_min(r->length - block * BLOCK, BLOCK);
}

/* NaN if there is one. */
static owk_value greatest_of(const owk_value *values, int64_t count) {
    vec_real greatest = VEC_REAL(values[0]);
    vec_mask has_nan = {0};
    for (int64_t i = 0; i < count; i += VEC_REALS) {
        const vec_real next = vec_load_reals(values + i, count - i);
        has_nan |= vec_is_nan((vec_u8)next, OWK_WIDTH);
        greatest = vec_at_least(greatest, next);
    }
#pragma GCC unroll 4
    for (int distance = VEC_REALS / 2; distance > 0; distance /= 2)
        greatest =
            vec_at_least(greatest, (vec_real)vec_swap_lanes((vec_u8)greatest, distance, OWK_WIDTH));
    return vec_any(has_nan) ? (owk_value)NAN : greatest[0];
}

/* Gives the greatest logit. */
static owk_value read_row(row *r, const char *data, ow_dtype dtype) {
    const int size = owk_size_of(dtype);
    r->logits = dtype == OWK_COMPUTE ? (const owk_value *)data : r->widened;
    for (int64_t block = 0; block < r->blocks; block++) {
        const int64_t first = block * BLOCK;
        const int count = length_of_block(r, block);
        if (dtype != OWK_COMPUTE)
            owk_widen(r->widened + first, OWK_COMPUTE,
                      (owk_run){(char *)data + first * size, size, dtype}, count);
        r->maxima[block] = greatest_of(r->logits + first, count);
    }
    return greatest_of(r->maxima, r->blocks);
}

/* Top-k */

typedef enum side { ABOVE, BELOW, NOT_BELOW } side;

/* Copies the values on one side of a pivot, and gives their count. `to` may be `from`. */
OWK_INLINE int64_t keep_side(owk_value *to, const owk_value *from, int64_t count, owk_value pivot,
                             const side kept) {
    int64_t written = 0;
    for (int64_t i = 0; i < count; i += VEC_REALS) {
        const vec_real next = vec_load_reals(from + i, count - i);
        vec_mask passes = kept == ABOVE ? vec_below(pivot, next) : vec_below(next, pivot);
        if (kept == NOT_BELOW)
            passes = vec_mask_not(passes, OWK_WIDTH);
        if (count - i < VEC_REALS)
            passes &= vec_first_lanes(count - i, OWK_WIDTH);
        written += vec_compress_store(to + written, (vec_u8)next, passes, OWK_WIDTH);
    }
    return written;
}

/* Quickselect, in descending order. It leaves `rank` as the rank among equal values. */
static owk_value value_at_rank(const owk_value *values, int64_t count, int64_t *rank,
                               owk_value *pool) {
    for (uint32_t round = 1;; round++, values = pool) {
        /* Places in no pattern that logits have, so that a pivot is as good as a random one. */
        const owk_value pivot = values[(uint64_t)(round * 0x9e3779b9U) * (uint64_t)count >> 32];
        int32_t above = 0, equal = 0;
        for (int64_t i = 0; i < count; i++) {
            above += values[i] > pivot;
            equal += values[i] == pivot;
        }
        if (*rank < above) {
            count = keep_side(pool, values, count, pivot, ABOVE);
        } else if (*rank >= above + equal) {
            count = keep_side(pool, values, count, pivot, BELOW);
            *rank -= above + equal;
        } else {
            *rank -= above;
            return pivot;
        }
    }
}

/* Of the token with that logit which has `earlier` such tokens before it. */
static int64_t index_of(const row *r, owk_value logit, int64_t earlier) {
    int64_t block = 0;
    for (; block < r->blocks - 1; block++) {
        const owk_value *logits = r->logits + block * BLOCK;
        int equal = 0;
        if (r->maxima[block] >= logit)
            for (int i = 0; i < BLOCK; i++)
                equal += logits[i] == logit;
        if (equal > earlier)
            break;
        earlier -= equal;
    }
    int64_t index = block * BLOCK;
    while (index < r->length - 1 && (r->logits[index] != logit || earlier-- > 0))
        index++;
    return index;
}

/* The blocks' maxima are tokens too, so the one at the same rank among them is a lower bound. */
static owk_cutoff token_at_rank(const row *r, int64_t rank) {
    const owk_value *candidates = r->logits;
    int64_t count = r->length;
    if (rank < r->blocks) {
        const owk_value bound = value_at_rank(r->maxima, r->blocks, &(int64_t){rank}, r->pool);
        candidates = r->pool;
        count = 0;
        for (int64_t block = 0; block < r->blocks; block++)
            if (r->maxima[block] >= bound)
                count += keep_side(r->pool + count, r->logits + block * BLOCK,
                                   length_of_block(r, block), bound, NOT_BELOW);
    }
    const owk_value logit = value_at_rank(candidates, count, &rank, r->pool);
    return (owk_cutoff){logit, index_of(r, logit, rank)};
}

/* Drawing */

/* Tokens from the cutoff on get 0. So does the rest of the last vector. Gives the count. */
static int weigh_block(const row *r, int64_t block, owk_cutoff cutoff, float *restrict weights) {
    const owk_value *logits = r->logits + block * BLOCK;
    const owk_softener softener = r->softener;
    const int count = length_of_block(r, block);
    const int earlier = (int)(cutoff.index - block * BLOCK);
    memset(weights + (count - 1) / VEC_FLOATS * VEC_FLOATS, 0, VEC_BYTES);
    for (int i = 0; i < count; i++) {
        const owk_value logit = logits[i];
        const float weight = owk_weight_of(logit, softener);
        weights[i] =
            (logit > cutoff.logit) | ((logit == cutoff.logit) & (i < earlier)) ? weight : 0;
    }
    return count;
}

static double mass_of_block(const row *r, int64_t block, owk_cutoff cutoff) {
    if (r->maxima[block] < cutoff.logit || owk_weight_of(r->maxima[block], r->softener) == 0)
        return 0;
    _Alignas(VEC_BYTES) float weights[BLOCK];
    const int count = weigh_block(r, block, cutoff, weights);
    vec_f32 sums = {0};
    for (int i = 0; i < count; i += VEC_FLOATS)
        sums += (vec_f32)vec_load_bytes(weights + i);
    const vec_f64 halves = vec_add_halves_as_f64(sums);
    double mass = 0;
    for (int lane = 0; lane < VEC_DOUBLES; lane++)
        mass += halves[lane];
    return mass;
}

static double mass_before(const row *r, owk_cutoff cutoff) {
    double total = 0;
    for (int64_t block = 0; block < r->blocks; block++)
        total += r->masses[block] = mass_of_block(r, block, cutoff);
    return total;
}

/* The last token of any weight that has no more than `target` of the mass at lower indices. Where
 * sums round differently, that is still one of some weight. */
static int64_t token_at_mass(const row *r, owk_cutoff cutoff, double target) {
    int64_t chosen = 0;
    double before = 0, within = 0;
    for (int64_t block = 0; block < r->blocks && before <= target; before += r->masses[block++]) {
        if (r->masses[block] > 0) {
            chosen = block;
            within = target - before;
        }
    }
    _Alignas(VEC_BYTES) float weights[BLOCK];
    const int count = weigh_block(r, chosen, cutoff, weights);
    int token = 0;
    for (int i = 0; i < count && within >= 0; within -= (double)weights[i++])
        token = weights[i] > 0 ? i : token;
    return chosen * BLOCK + token;
}

static int64_t draw_token(const row *r, const owk_sampler *sampler, const owk_sampling *sampling,
                          int64_t number) {
    const bool has_top_k = sampler->top_k > 0 && sampler->top_k < r->length;
    owk_cutoff cutoff = has_top_k ? token_at_rank(r, sampler->top_k) : owk_no_cutoff();
    double mass = mass_before(r, cutoff);
    const double nucleus = sampler->top_p * mass;
    for (int round = 0;; round++) {
        const double uniform = owk_uniform_of_round(sampling, number, round);
        const int64_t token = token_at_mass(r, cutoff, uniform * mass);
        cutoff = (owk_cutoff){r->logits[token], token};
        const bool is_likely = (double)owk_weight_of(cutoff.logit, r->softener) >= sampler->min_p;
        if (is_likely && sampler->top_p == 1)
            return token;
        mass = mass_before(r, cutoff);
        if (mass == 0 || (is_likely && mass < nucleus))
            return token;
    }
}

/* Rows */

typedef struct sampling_job {
    const owk_sampling *sampling;
    int64_t *tokens; /* or minus a fault; the caller's are written only if there is none */
    char *workspace;
    int64_t bytes_per_worker;
} sampling_job;

static int64_t sample_row(row *r, const owk_sampling *sampling, int64_t number) {
    const owk_sampler sampler = owk_sampler_of_row(sampling, number);
    const owk_row_fault fault = owk_fault_of_sampler(&sampler, &(double){0});
    if (fault != OWK_ROW_IS_SOUND)
        return -(int64_t)fault;
    const owk_value greatest =
        read_row(r, sampling->logits + number * sampling->row_stride, sampling->dtype);
    if (!(greatest > -(owk_value)INFINITY))
        return isnan(greatest) ? -OWK_ROW_HAS_NAN : -OWK_ROW_IS_ALL_MASKED;
    if (owk_is_greedy(&sampler))
        return index_of(r, greatest, 0);
    r->softener = owk_softener_for(greatest, sampler.temperature);
    return draw_token(r, &sampler, sampling, number);
}

/* Carves a row's arrays out of `workspace`, if there is one, and gives the bytes that they take. */
static int64_t lay_out(const owk_sampling *sampling, char *workspace, row *r) {
    const int64_t blocks = owk_ceil_div(sampling->length, BLOCK);
    const int64_t per_block = owk_round_up(blocks * (int64_t)sizeof(double), 64);
    const int64_t per_token = owk_round_up(sampling->length * OWK_WIDTH + VEC_BYTES, 64);
    if (workspace)
        *r = (row){.length = sampling->length,
                   .blocks = blocks,
                   .masses = (double *)workspace,
                   .maxima = (owk_value *)(workspace + per_block),
                   .pool = (owk_value *)(workspace + 2 * per_block),
                   .widened = (owk_value *)(workspace + 2 * per_block + per_token)};
    return 2 * per_block + (sampling->dtype == OWK_COMPUTE ? 1 : 2) * per_token;
}

static void sample_range(void *context, int64_t begin, int64_t end, int worker) {
    const sampling_job *job = context;
    row r = {0};
    lay_out(job->sampling, job->workspace + worker * job->bytes_per_worker, &r);
    for (int64_t number = begin; number < end; number++)
        job->tokens[number] = sample_row(&r, job->sampling, number);
}

__attribute__((cold)) static ow_status report(const owk_sampling *sampling, int64_t number,
                                              owk_row_fault fault) {
    const owk_sampler sampler = owk_sampler_of_row(sampling, number);
    double value = 0;
    owk_fault_of_sampler(&sampler, &value);
    return owk_fail_row(fault, number, value);
}

ow_status owk_sample_rows(owk_call *call, const owk_sampling *sampling) {
    const int64_t rows = sampling->rows, token_bytes = rows * (int64_t)sizeof(int64_t);
    sampling_job job = {sampling, owk_scratch(call, token_bytes), NULL,
                        lay_out(sampling, NULL, NULL)};
    if (!job.tokens)
        return OW_ERROR_OUT_OF_MEMORY;
    const int64_t work = rows * (sampling->length * WORK_PER_LOGIT + WORK_PER_ROW);
    const int workers = (int)owk_min(owk_workers_for(work), rows);
    job.workspace = owk_scratch(call, workers * job.bytes_per_worker);
    if (!job.workspace)
        return OW_ERROR_OUT_OF_MEMORY;
    owk_parallel(workers, rows, 1, sample_range, &job);
    for (int64_t number = 0; number < rows; number++)
        if (job.tokens[number] < 0)
            return report(sampling, number, (owk_row_fault)-job.tokens[number]);
    memcpy(sampling->tokens, job.tokens, (size_t)token_bytes);
    return OW_OK;
}
