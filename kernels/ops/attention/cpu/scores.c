#include "kernels/ops/attention/cpu/scores.h"

typedef struct lines {
    int64_t count, length, vectors, pitch;
} lines;

static lines lines_of(const owk_score_block *b) {
    return b->has_queries_in_lanes ? (lines){b->keys, b->queries, vectors_for(b->queries), PANEL}
                                   : (lines){b->queries, b->keys, vectors_for(b->keys), KEY_BLOCK};
}

static vec_real *line_of(owk_value *values, lines shape, int64_t line) {
    return (vec_real *)(values + line * shape.pitch);
}

/* A bool mask is read as zeros and ones. */
static bool is_additive(const owk_score_block *b) {
    return b->layout->operands[MASK].dtype != OW_BOOL;
}

bool owk_read_score_mask(const owk_score_block *b) {
    if (!b->mask.data)
        return true;
    const lines shape = lines_of(b);
    const vec_real hides = VEC_REAL(is_additive(b) ? HIDDEN : 0);
    const owk_plane part = owk_submatrix(b->mask, b->first_query, b->first_key);
    for (int64_t line = 0; line < shape.count && shape.length % VEC_REALS != 0; line++)
        line_of(b->spare, shape, line)[shape.vectors - 1] = hides;
    owk_cast_plane(dense(b->spare, shape.pitch), OWK_COMPUTE,
                   b->has_queries_in_lanes ? owk_transposed(part) : part,
                   b->layout->operands[MASK].dtype, shape.count, shape.length);
    for (int64_t line = 0; line < shape.count; line++)
        for (int64_t v = 0; v < shape.vectors; v++)
            if (vec_any(
                    vec_mask_not(vec_same(line_of(b->spare, shape, line)[v], hides), OWK_WIDTH)))
                return true;
    return false;
}

static void add_mask(const owk_score_block *b, lines shape) {
    const owk_value hides = is_additive(b) ? HIDDEN : 0, share = is_additive(b) ? 1 : 0;
    for (int64_t line = 0; line < shape.count; line++) {
        const vec_real *terms = line_of(b->spare, shape, line);
        vec_real *scores = line_of(b->scores, shape, line);
        for (int64_t v = 0; v < shape.vectors; v++)
            scores[v] =
                vec_where(vec_same(terms[v], hides), HIDDEN, vec_fma(terms[v], share, scores[v]));
    }
}

/* The lanes of a line from `begin` to `end`. */
static void hide(vec_real *line, int64_t begin, int64_t end) {
    for (int64_t v = begin / VEC_REALS; v < vectors_for(end); v++) {
        const int64_t first = v * VEC_REALS;
        const vec_mask lanes = vec_first_lanes(owk_min(end - first, VEC_REALS), OWK_WIDTH) ^
                               vec_first_lanes(owk_max(begin - first, 0), OWK_WIDTH);
        line[v] = vec_where(lanes, HIDDEN, line[v]);
    }
}

void owk_mask_scores(const owk_score_block *b) {
    const lines shape = lines_of(b);
    const int64_t lead = b->first_query - b->first_key, lanes = shape.vectors * VEC_REALS;
    if (b->mask.data)
        add_mask(b, shape);
    if (!b->has_queries_in_lanes)
        for (int64_t query = 0; query < b->queries; query++) {
            const int64_t seen =
                owk_keys_seen(b->layout, b->first_query + query + 1) - b->first_key;
            hide(line_of(b->scores, shape, query), owk_min(owk_max(seen, 0), lanes), lanes);
        }
    else if (b->layout->is_causal)
        for (int64_t key = owk_max(lead + 1, 0); key < b->keys; key++)
            hide(line_of(b->scores, shape, key), 0, owk_min(key - lead, lanes));
}

/* Each of `count` blocks of Philox, `step` apart, sets one factor in each of four arrays. */
OWK_INLINE void draw_factors(const owk_attention_layout *a, uint64_t first, uint64_t step,
                             int64_t count, owk_value *restrict factors, const int64_t block_pitch,
                             const int64_t word_pitch) {
    const ow_generator_state state = owk_dropout_state(a);
    const uint32_t last_dropped = (uint32_t)(a->dropout_threshold - 1);
    const owk_value kept = (owk_value)a->kept_scale;
    for (int64_t i = 0; i < count; i++, first += step) {
        const owk_philox_block bits = owk_philox(state, first);
#pragma GCC unroll 4
        for (int word = 0; word < OWK_PHILOX_WORDS; word++)
            factors[i * block_pitch + word * word_pitch] =
                bits.words[word] > last_dropped ? kept : 0;
    }
}

void owk_draw_score_dropout(const owk_score_block *b) {
    const owk_attention_layout *a = b->layout;
    const uint64_t first = owk_dropout_block(a, b->item, b->first_query, b->first_key);
    const uint64_t per_query = owk_dropout_block(a, 0, 1, 0);
    if (b->has_queries_in_lanes)
        for (int64_t key = 0; key < b->keys; key += OWK_PHILOX_WORDS)
            draw_factors(a, first + (uint64_t)key / OWK_PHILOX_WORDS, per_query, padded(b->queries),
                         b->spare + key * PANEL, 1, PANEL);
    else
        for (int64_t query = 0; query < b->queries; query++)
            draw_factors(a, first + (uint64_t)query * per_query, 1,
                         owk_ceil_div(padded(b->keys), OWK_PHILOX_WORDS),
                         b->spare + query * KEY_BLOCK, OWK_PHILOX_WORDS, 1);
}

void owk_drop_scores(const owk_score_block *b, owk_value *values) {
    const lines shape = lines_of(b);
    for (int64_t line = 0; line < shape.count; line++)
        for (int64_t v = 0; v < shape.vectors; v++)
            line_of(values, shape, line)[v] *= line_of(b->spare, shape, line)[v];
}

void owk_read_panel(owk_value *panel, const owk_head_matrices *operand, owk_plane matrix,
                    int64_t first, int64_t count, owk_value factor) {
    if (count < PANEL)
        memset(panel, 0, (size_t)(operand->columns * PANEL * OWK_WIDTH));
    owk_cast_plane(dense(panel, PANEL), OWK_COMPUTE,
                   owk_transposed(owk_submatrix(matrix, first, 0)), operand->dtype,
                   operand->columns, count);
    if (factor != 1)
        scale_vectors(panel, operand->columns * PANEL_VECTORS, VEC_REAL(factor));
}

int owk_attention_workers(const owk_attention_layout *a) {
    /* A vector of products takes about as long as moving two bytes. */
    const double entries = (double)a->items * (double)(a->depth + a->width + VEC_REALS);
    const double products = (double)a->queries * (double)a->keys / VEC_REALS;
    const double bytes = entries * (2 * products + (double)(a->queries + a->keys) * OWK_WIDTH);
    return owk_workers_for((int64_t)fmin(bytes, 0x1p50));
}

ow_status owk_run_attention_job(owk_call *call, owk_attention_job *job, int workers, int64_t units,
                                owk_task *task) {
    workers = (int)owk_min(workers, units);
    job->scratch = owk_scratch(call, workers * job->worker_bytes);
    if (!job->scratch)
        return OW_ERROR_OUT_OF_MEMORY;
    owk_parallel(workers, units, 1, task, job);
    return OW_OK;
}
