/* The weights are found again from the scores and their logsumexp, a block at a time, as in Dao's
 * FlashAttention. With dW the gradient of the weights, that of the scores is W (dW - delta), where
 * a query's delta is its output times that output's gradient.
 *
 * One thread has all the queries that share a head of keys, and sums their gradients in order. */
#include "kernels/ops/attention/cpu/scores.h"

typedef struct panel {
    owk_value *queries, *grad_output, *grad_queries; /* transposed */
    owk_value *query_rows, *grad_output_rows;
    vec_real *logsumexp, *delta;
} panel;

typedef struct buffers {
    panel panels[MOST_PANELS];
    owk_value *keys, *values, *output, *scores, *spare, *grad_scores;
    owk_plane grad_keys, grad_values; /* all of a head's */
} buffers;

static void take_buffers(const owk_attention_job *job, workspace *w, buffers *b) {
    const owk_attention_layout *a = job->layout;
    for (panel *p = b->panels; p < b->panels + job->tile / PANEL; p++) {
        p->queries = take(w, a->depth * PANEL);
        p->grad_output = take(w, a->width * PANEL);
        p->grad_queries = take(w, a->depth * PANEL);
        p->query_rows = take(w, PANEL * padded(a->depth));
        p->grad_output_rows = take(w, PANEL * padded(a->width));
        p->logsumexp = (vec_real *)take(w, PANEL);
        p->delta = (vec_real *)take(w, PANEL);
    }
    b->keys = take(w, KEY_BLOCK * a->depth);
    b->values = take(w, KEY_BLOCK * a->width);
    b->output = take(w, a->width * PANEL);
    b->scores = take(w, (int64_t)KEY_BLOCK * PANEL);
    b->spare = take(w, (int64_t)KEY_BLOCK * PANEL);
    b->grad_scores = take(w, (int64_t)KEY_BLOCK * PANEL);
    b->grad_keys = dense(take(w, a->keys * padded(a->depth)), padded(a->depth));
    b->grad_values = dense(take(w, a->keys * padded(a->width)), padded(a->width));
}

static void start_panel(const owk_attention_layout *a, const buffers *b, const panel *p,
                        int64_t item, int64_t first, int64_t count) {
    const owk_head_matrices *operands = a->operands;
    const owk_plane queries = owk_item_matrix(a, QUERY, item);
    const owk_plane grad_output = owk_item_matrix(a, GRAD_OUTPUT, item);
    owk_read_panel(p->queries, &operands[QUERY], queries, first, count, (owk_value)a->scale);
    owk_read_panel(p->grad_output, &operands[GRAD_OUTPUT], grad_output, first, count, 1);
    owk_read_panel(b->output, &operands[OUTPUT], owk_item_matrix(a, OUTPUT, item), first, count, 1);
    owk_read_panel((owk_value *)p->logsumexp, &operands[LOGSUMEXP],
                   owk_item_matrix(a, LOGSUMEXP, item), first, count, 1);
    read_padded_rows(p->query_rows, &operands[QUERY], queries, first, count);
    read_padded_rows(p->grad_output_rows, &operands[GRAD_OUTPUT], grad_output, first, count);
    scale_vectors(p->query_rows, count * vectors_for(a->depth), VEC_REAL((owk_value)a->scale));
    memset(p->grad_queries, 0, (size_t)(a->depth * PANEL * OWK_WIDTH));
    const vec_real *outputs = (vec_real *)b->output, *grads = (vec_real *)p->grad_output;
    for (int v = 0; v < PANEL_VECTORS; v++) {
        vec_real delta = {0};
        for (int64_t at = v; at < a->width * PANEL_VECTORS; at += PANEL_VECTORS)
            delta = vec_fma(outputs[at], grads[at], delta);
        p->delta[v] = delta;
    }
}

/* Turns the scores into weights, and the gradients of the weights into those of the scores. */
static void differentiate_softmax(const owk_score_block *block, const panel *p, owk_value *grads) {
    const int64_t end = block->keys * PANEL_VECTORS;
    vec_real *scores = (vec_real *)block->scores, *slopes = (vec_real *)grads;
    for (int64_t v = 0; v < vectors_for(block->queries); v++) {
        const vec_real logsumexp = p->logsumexp[v], delta = p->delta[v];
        for (int64_t at = v; at < end; at += PANEL_VECTORS) {
            scores[at] = weight_of(scores[at] - logsumexp);
            slopes[at] = scores[at] * (slopes[at] - delta);
        }
    }
}

static void multiply(owk_plane result, owk_plane left, owk_plane right, int64_t rows, int64_t depth,
                     int64_t columns, bool adds) {
    owk_multiply_tiles(&(owk_block_product){result, left, right, rows, depth, vectors_for(columns)},
                       adds);
}

static void differentiate_block(const owk_score_block *block, const buffers *b, const panel *p,
                                owk_plane keys, owk_plane values) {
    const owk_attention_layout *a = block->layout;
    const owk_plane weights = dense(b->scores, PANEL), grads = dense(b->grad_scores, PANEL);
    const int64_t count = block->keys, queries = block->queries;
    multiply(weights, keys, dense(p->queries, PANEL), count, a->depth, queries, false);
    owk_mask_scores(block);
    multiply(grads, values, dense(p->grad_output, PANEL), count, a->width, queries, false);
    if (a->dropout_threshold) {
        owk_draw_score_dropout(block);
        owk_drop_scores(block, b->grad_scores);
    }
    differentiate_softmax(block, p, b->grad_scores);
    if (a->dropout_threshold)
        owk_drop_scores(block, b->scores);
    multiply(owk_submatrix(b->grad_values, block->first_key, 0), weights,
             dense(p->grad_output_rows, padded(a->width)), count, queries, a->width, true);
    multiply(owk_submatrix(b->grad_keys, block->first_key, 0), grads,
             dense(p->query_rows, padded(a->depth)), count, queries, a->depth, true);
    multiply(dense(p->grad_queries, PANEL), owk_transposed(keys), grads, a->depth, count, queries,
             true);
    const owk_plane wanted = owk_item_matrix(a, GRAD_SCORES, block->item);
    if (wanted.data)
        owk_cast_plane(owk_transposed(owk_submatrix(wanted, block->first_query, block->first_key)),
                       a->operands[GRAD_SCORES].dtype, grads, OWK_COMPUTE, count, queries);
}

static void differentiate_tile(const owk_attention_layout *a, const buffers *b, int64_t item,
                               int64_t begin, int64_t end) {
    const owk_plane all_keys = owk_item_matrix(a, KEY, item),
                    all_values = owk_item_matrix(a, VALUE, item);
    const bool writes_all = a->operands[GRAD_SCORES].first.data != NULL;
    const int64_t last_key = writes_all ? a->keys : owk_keys_seen(a, end);
    owk_score_block block = {.layout = a,
                             .item = item,
                             .has_queries_in_lanes = true,
                             .mask = owk_item_matrix(a, MASK, item),
                             .scores = b->scores,
                             .spare = b->spare};
    for (int64_t first = begin; first < end; first += PANEL)
        start_panel(a, b, &b->panels[(first - begin) / PANEL], item, first,
                    owk_min(PANEL, end - first));
    for (int64_t key = 0; key < last_key; key += KEY_BLOCK) {
        const int64_t count = owk_min(KEY_BLOCK, last_key - key);
        const owk_plane keys = close_rows(b->keys, &a->operands[KEY], all_keys, key, count);
        const owk_plane values = close_rows(b->values, &a->operands[VALUE], all_values, key, count);
        block.first_key = key;
        for (block.first_query = begin; block.first_query < end; block.first_query += PANEL) {
            block.queries = owk_min(PANEL, end - block.first_query);
            const int64_t seen = owk_keys_seen(a, block.first_query + block.queries) - key;
            block.keys = writes_all ? count : owk_min(count, seen);
            if (block.keys > 0 && (owk_read_score_mask(&block) || writes_all))
                differentiate_block(&block, b, &b->panels[(block.first_query - begin) / PANEL],
                                    keys, values);
        }
    }
    for (int64_t first = begin; first < end; first += PANEL) {
        owk_value *grads = b->panels[(first - begin) / PANEL].grad_queries;
        scale_vectors(grads, a->depth * PANEL_VECTORS, VEC_REAL((owk_value)a->scale));
        write_panel(&a->operands[GRAD_QUERY], owk_item_matrix(a, GRAD_QUERY, item), first,
                    owk_min(PANEL, end - first), grads);
    }
}

static void differentiate_groups(void *context, int64_t begin, int64_t end, int worker) {
    const owk_attention_job *job = context;
    const owk_attention_layout *a = job->layout;
    const int64_t group = a->operands[KEY].group;
    buffers b = {0};
    take_buffers(job, &(workspace){job->scratch + worker * job->worker_bytes, 0}, &b);
    for (int64_t first = begin * group; first < end * group; first += group) {
        memset(b.grad_keys.data, 0, (size_t)(a->keys * b.grad_keys.row_stride));
        memset(b.grad_values.data, 0, (size_t)(a->keys * b.grad_values.row_stride));
        for (int64_t unit = 0; unit < group * job->tiles; unit++) {
            const int64_t query = unit % job->tiles * job->tile;
            differentiate_tile(a, &b, first + unit / job->tiles, query,
                               owk_min(query + job->tile, a->queries));
        }
        write_rows(&a->operands[GRAD_KEY], owk_item_matrix(a, GRAD_KEY, first), 0, a->keys,
                   b.grad_keys);
        write_rows(&a->operands[GRAD_VALUE], owk_item_matrix(a, GRAD_VALUE, first), 0, a->keys,
                   b.grad_values);
    }
}

ow_status owk_attend_backward(owk_call *call, const owk_attention *request) {
    owk_attention_layout a;
    owk_describe_attention(request, &a);
    const int64_t panels = owk_min(owk_ceil_div(a.queries, PANEL), MOST_PANELS / 2);
    owk_attention_job job = {.layout = &a, .tile = owk_max(panels, 1) * PANEL};
    job.tiles = owk_ceil_div(a.queries, job.tile);
    workspace sizes = {0};
    take_buffers(&job, &sizes, &(buffers){0});
    job.worker_bytes = sizes.bytes;
    return owk_run_attention_job(call, &job, owk_attention_workers(&a),
                                 a.items / a.operands[KEY].group, differentiate_groups);
}
