/* Panels of queries go through the keys a block at a time, each with the greatest score so far, the
 * total of its weights, and the sum of the values under them (Milakov and Gimelshein's online
 * softmax). Each query has a lane, so that no step goes across a vector. */
#include "kernels/ops/attention/cpu/scores.h"

enum { UNITS_PER_WORKER = 4 };

typedef struct panel {
    owk_value *queries, *sums; /* transposed */
    vec_real *max, *total;
} panel;

typedef struct buffers {
    panel panels[MOST_PANELS];
    owk_value *keys, *values, *scores, *spare;
} buffers;

static void take_buffers(const owk_attention_job *job, workspace *w, buffers *b) {
    const owk_attention_layout *a = job->layout;
    for (panel *p = b->panels; p < b->panels + job->tile / PANEL; p++) {
        p->queries = take(w, a->depth * PANEL);
        p->sums = take(w, a->width * PANEL);
        p->max = (vec_real *)take(w, PANEL);
        p->total = (vec_real *)take(w, PANEL);
    }
    b->keys = take(w, KEY_BLOCK * a->depth);
    b->values = take(w, KEY_BLOCK * a->width);
    b->scores = take(w, (int64_t)KEY_BLOCK * PANEL);
    b->spare = take(w, (int64_t)KEY_BLOCK * PANEL);
}

/* Of a column of vectors. Four chains hide the latency of the comparison. */
static vec_real greatest_of(const vec_real *scores, int64_t keys, vec_real so_far) {
    vec_real chains[] = {so_far, so_far, so_far, so_far};
    for (int64_t key = 0; key < keys; key += 4)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            chains[i] = vec_at_least(chains[i], scores[owk_min(key + i, keys - 1) * PANEL_VECTORS]);
    return vec_at_least(vec_at_least(chains[0], chains[1]), vec_at_least(chains[2], chains[3]));
}

/* Turns the scores into weights, and brings what came before to the same scale. */
static void weigh(const owk_score_block *block, const panel *p) {
    const int64_t keys = block->keys, width = block->layout->width;
    for (int64_t v = 0; v < vectors_for(block->queries); v++) {
        vec_real *scores = (vec_real *)block->scores + v, *sums = (vec_real *)p->sums + v;
        const vec_real max = greatest_of(scores, keys, p->max[v]), shift = shift_for(max);
        const vec_real decay = weight_of(p->max[v] - shift);
        vec_real total = {0};
        for (int64_t key = 0; key < keys; key++) {
            scores[key * PANEL_VECTORS] = weight_of(scores[key * PANEL_VECTORS] - shift);
            total += scores[key * PANEL_VECTORS];
        }
        for (int64_t column = 0; column < width; column++)
            sums[column * PANEL_VECTORS] *= decay;
        p->total[v] = vec_fma(p->total[v], decay, total);
        p->max[v] = max;
    }
}

static void attend_block(const owk_score_block *block, const panel *p, owk_plane keys,
                         owk_plane values) {
    const owk_attention_layout *a = block->layout;
    const owk_plane scores = dense(block->scores, PANEL);
    const int64_t vectors = vectors_for(block->queries);
    owk_multiply_tiles(&(owk_block_product){scores, keys, dense(p->queries, PANEL), block->keys,
                                            a->depth, vectors},
                       false);
    owk_mask_scores(block);
    weigh(block, p);
    if (a->dropout_threshold) {
        owk_draw_score_dropout(block);
        owk_drop_scores(block, block->scores);
    }
    owk_multiply_tiles(&(owk_block_product){dense(p->sums, PANEL), owk_transposed(values), scores,
                                            a->width, block->keys, vectors},
                       true);
}

static void start_panel(const owk_attention_layout *a, const panel *p, int64_t item, int64_t first,
                        int64_t count) {
    owk_read_panel(p->queries, &a->operands[QUERY], owk_item_matrix(a, QUERY, item), first, count,
                   (owk_value)a->scale);
    memset(p->sums, 0, (size_t)(a->width * PANEL * OWK_WIDTH));
    for (int v = 0; v < PANEL_VECTORS; v++) {
        p->max[v] = VEC_REAL(HIDDEN);
        p->total[v] = (vec_real){0};
    }
}

static void finish_panel(const owk_attention_layout *a, const panel *p, int64_t item, int64_t first,
                         int64_t count) {
    for (int64_t v = 0; v < vectors_for(count); v++) {
        const vec_mask sees_nothing = vec_same(p->total[v], (vec_real){0});
        const vec_real factor = 1 / vec_where(sees_nothing, (owk_value)1, p->total[v]);
        vec_real *sums = (vec_real *)p->sums + v;
        for (int64_t at = 0; at < a->width * PANEL_VECTORS; at += PANEL_VECTORS)
            sums[at] = vec_where(sees_nothing, (vec_real){0}, sums[at] * factor);
    }
    write_panel(&a->operands[OUTPUT], owk_item_matrix(a, OUTPUT, item), first, count, p->sums);
    const owk_plane logsumexp = owk_item_matrix(a, LOGSUMEXP, item);
    for (int64_t i = 0; logsumexp.data && i < count; i++) {
        const owk_value value = logsumexp_of(p->max[i / VEC_REALS][i % VEC_REALS],
                                             p->total[i / VEC_REALS][i % VEC_REALS]);
        memcpy(owk_entry(logsumexp, first + i, 0), &value, sizeof value);
    }
}

static void attend_tile(const owk_attention_layout *a, const buffers *b, int64_t item,
                        int64_t begin, int64_t end) {
    const owk_plane all_keys = owk_item_matrix(a, KEY, item),
                    all_values = owk_item_matrix(a, VALUE, item);
    owk_score_block block = {.layout = a,
                             .item = item,
                             .has_queries_in_lanes = true,
                             .mask = owk_item_matrix(a, MASK, item),
                             .scores = b->scores,
                             .spare = b->spare};
    for (int64_t first = begin; first < end; first += PANEL)
        start_panel(a, &b->panels[(first - begin) / PANEL], item, first,
                    owk_min(PANEL, end - first));
    for (int64_t key = 0; key < owk_keys_seen(a, end); key += KEY_BLOCK) {
        const int64_t count = owk_min(KEY_BLOCK, owk_keys_seen(a, end) - key);
        const owk_plane keys = close_rows(b->keys, &a->operands[KEY], all_keys, key, count);
        const owk_plane values = close_rows(b->values, &a->operands[VALUE], all_values, key, count);
        block.first_key = key;
        for (block.first_query = begin; block.first_query < end; block.first_query += PANEL) {
            block.queries = owk_min(PANEL, end - block.first_query);
            block.keys = owk_min(count, owk_keys_seen(a, block.first_query + block.queries) - key);
            if (block.keys > 0 && owk_read_score_mask(&block))
                attend_block(&block, &b->panels[(block.first_query - begin) / PANEL], keys, values);
        }
    }
    for (int64_t first = begin; first < end; first += PANEL)
        finish_panel(a, &b->panels[(first - begin) / PANEL], item, first,
                     owk_min(PANEL, end - first));
}

static void attend_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const owk_attention_job *job = context;
    buffers b = {0};
    take_buffers(job, &(workspace){job->scratch + worker * job->worker_bytes, 0}, &b);
    for (int64_t unit = begin; unit < end; unit++) {
        /* The last queries come first, since under a causal mask they take the longest. */
        const int64_t first = (job->tiles - 1 - unit % job->tiles) * job->tile;
        attend_tile(job->layout, &b, unit / job->tiles, first,
                    owk_min(first + job->tile, job->layout->queries));
    }
}

ow_status owk_attend(owk_call *call, const owk_attention *request) {
    owk_attention_layout a;
    owk_describe_attention(request, &a);
    if (a.queries <= MOST_DECODED)
        return owk_decode(call, &a);
    const int workers = owk_attention_workers(&a);
    const int64_t panels = owk_ceil_div(a.queries, PANEL);
    const int64_t wanted =
        workers > 1 ? owk_ceil_div((int64_t)UNITS_PER_WORKER * workers, a.items) : 1;
    const int64_t tiles = owk_max(wanted, owk_ceil_div(panels, MOST_PANELS));
    owk_attention_job job = {.layout = &a, .tile = owk_ceil_div(panels, tiles) * PANEL};
    job.tiles = owk_ceil_div(a.queries, job.tile);
    workspace sizes = {0};
    take_buffers(&job, &sizes, &(buffers){0});
    job.worker_bytes = sizes.bytes;
    return owk_run_attention_job(call, &job, workers, a.items * job.tiles, attend_tiles);
}
