/* The online softmax of a few queries, as when a model decodes a token. They would leave most of a
 * panel's lanes idle, so a score is a dot product, and the keys have the lanes. */
#include "kernels/lib/simd/permute.h"
#include "kernels/ops/attention/cpu/scores.h"

typedef struct buffers {
    owk_value *queries, *sums, *keys, *values; /* with rows of whole vectors */
    owk_value *scores, *spare;
    vec_real *max, *totals; /* a query's greatest score in every lane, and a total in each */
} buffers;

static buffers take_buffers(const owk_attention_job *job, workspace *w) {
    const int64_t depth = padded(job->layout->depth), width = padded(job->layout->width);
    buffers b;
    b.queries = take(w, job->tile * depth);
    b.sums = take(w, job->tile * width);
    b.keys = take(w, KEY_BLOCK * depth);
    b.values = take(w, KEY_BLOCK * width);
    b.scores = take(w, job->tile * KEY_BLOCK);
    b.spare = take(w, job->tile * KEY_BLOCK);
    b.max = (vec_real *)take(w, job->tile * VEC_REALS);
    b.totals = (vec_real *)take(w, job->tile * VEC_REALS);
    return b;
}

static owk_plane rows_of_vectors(owk_value *buffer, const owk_head_matrices *operand,
                                 owk_plane matrix, int64_t first, int64_t count) {
    if (operand->dtype == OWK_COMPUTE && matrix.column_stride == OWK_WIDTH &&
        operand->columns % VEC_REALS == 0)
        return owk_submatrix(matrix, first, 0);
    return read_padded_rows(buffer, operand, matrix, first, count);
}

OWK_INLINE vec_real swapped(vec_real lanes, const int distance) {
    return (vec_real)vec_swap_lanes((vec_u8)lanes, distance, OWK_WIDTH);
}

/* Lane i gets the sum of the lanes of vector i. Each round halves the vectors. */
OWK_INLINE vec_real sums_of_each(vec_real *vectors) {
#pragma GCC unroll 4
    for (int distance = 1; distance < VEC_REALS; distance *= 2) {
        const vec_bits bit = (vec_bits)vec_lane_numbers(OWK_WIDTH) & (unsigned)distance;
        const vec_mask is_first = vec_equal((vec_u8)bit, (vec_u8){0}, OWK_WIDTH);
#pragma GCC unroll 8
        for (int i = 0; i < VEC_REALS; i += 2 * distance) {
            const vec_real a = vectors[i], b = vectors[i + distance];
            vectors[i] = vec_where(is_first, a, b) + swapped(vec_where(is_first, b, a), distance);
        }
    }
    return vectors[0];
}

/* With a vector of keys. Where they run out, the last stands for the rest. */
OWK_INLINE vec_real dot_products(const vec_real *query, int64_t vectors, const char *keys,
                                 int64_t stride, int64_t count) {
    vec_real sums[VEC_REALS];
#pragma GCC unroll 16
    for (int i = 0; i < VEC_REALS; i++)
        sums[i] = (vec_real){0};
    for (int64_t v = 0; v < vectors; v++) {
        const char *key = keys + v * VEC_BYTES;
#pragma GCC unroll 16
        for (int i = 0; i < VEC_REALS; i++) {
            sums[i] = vec_fma(query[v], (vec_real)vec_load_bytes(key), sums[i]);
            key += i + 1 < count ? stride : 0;
        }
    }
    return sums_of_each(sums);
}

static void score(const owk_score_block *block, const owk_value *queries, owk_plane keys) {
    const int64_t vectors = vectors_for(block->layout->depth);
    for (int64_t key = 0; key < block->keys; key += VEC_REALS)
        for (int64_t i = 0; i < block->queries; i++) {
            const vec_real *query = (const vec_real *)queries + i * vectors;
            const char *first = owk_entry(keys, key, 0);
            const int64_t left = block->keys - key;
            *(vec_real *)(block->scores + i * KEY_BLOCK + key) =
                left >= VEC_REALS ? dot_products(query, vectors, first, keys.row_stride, VEC_REALS)
                                  : dot_products(query, vectors, first, keys.row_stride, left);
        }
}

/* Turns a query's scores into weights, and brings what came before to the same scale. */
static void weigh(const owk_score_block *block, const buffers *b, int64_t query) {
    const int64_t vectors = vectors_for(block->keys), width = vectors_for(block->layout->width);
    vec_real *scores = (vec_real *)(block->scores + query * KEY_BLOCK), max = b->max[query];
    for (int64_t v = 0; v < vectors; v++)
        max = vec_at_least(max, scores[v]);
#pragma GCC unroll 4
    for (int distance = 1; distance < VEC_REALS; distance *= 2)
        max = vec_at_least(max, swapped(max, distance));
    max = VEC_REAL(max[0]); /* which zeros of both signs and NaNs may have kept from agreeing */
    const vec_real shift = shift_for(max), decay = weight_of(b->max[query] - shift);
    vec_real total = {0};
    for (int64_t v = 0; v < vectors; v++) {
        scores[v] = weight_of(scores[v] - shift);
        total += scores[v];
    }
    scale_vectors((vec_real *)b->sums + query * width, width, decay);
    b->totals[query] = vec_fma(b->totals[query], decay, total);
    b->max[query] = max;
}

static void finish(const owk_score_block *block, const buffers *b) {
    const owk_attention_layout *a = block->layout;
    const owk_plane logsumexp = owk_item_matrix(a, LOGSUMEXP, block->item);
    const int64_t pitch = padded(a->width);
    for (int64_t i = 0; i < block->queries; i++) {
        vec_real total = b->totals[i];
#pragma GCC unroll 4
        for (int distance = 1; distance < VEC_REALS; distance *= 2)
            total += swapped(total, distance);
        if (total[0] == 0)
            memset(b->sums + i * pitch, 0, (size_t)(pitch * OWK_WIDTH));
        else
            scale_vectors(b->sums + i * pitch, pitch / VEC_REALS, 1 / total);
        if (logsumexp.data) {
            const owk_value value = logsumexp_of(b->max[i][0], total[0]);
            memcpy(owk_entry(logsumexp, block->first_query + i, 0), &value, sizeof value);
        }
    }
    write_rows(&a->operands[OUTPUT], owk_item_matrix(a, OUTPUT, block->item), block->first_query,
               block->queries, dense(b->sums, pitch));
}

static void decode_tile(owk_score_block *block, const buffers *b) {
    const owk_attention_layout *a = block->layout;
    const owk_plane keys = owk_item_matrix(a, KEY, block->item);
    const owk_plane values = owk_item_matrix(a, VALUE, block->item);
    const int64_t pitch = padded(a->width), seen = owk_keys_seen(a, a->queries);
    read_padded_rows(b->queries, &a->operands[QUERY], owk_item_matrix(a, QUERY, block->item),
                     block->first_query, block->queries);
    scale_vectors(b->queries, block->queries * vectors_for(a->depth),
                  VEC_REAL((owk_value)a->scale));
    memset(b->sums, 0, (size_t)(block->queries * pitch * OWK_WIDTH));
    for (int64_t i = 0; i < block->queries; i++) {
        b->max[i] = VEC_REAL(HIDDEN);
        b->totals[i] = (vec_real){0};
    }
    for (block->first_key = 0; block->first_key < seen; block->first_key += KEY_BLOCK) {
        block->keys = owk_min(KEY_BLOCK, seen - block->first_key);
        if (!owk_read_score_mask(block))
            continue;
        score(block, b->queries,
              rows_of_vectors(b->keys, &a->operands[KEY], keys, block->first_key, block->keys));
        owk_mask_scores(block);
        for (int64_t i = 0; i < block->queries; i++)
            weigh(block, b, i);
        if (a->dropout_threshold) {
            owk_draw_score_dropout(block);
            owk_drop_scores(block, block->scores);
        }
        const owk_plane rows =
            rows_of_vectors(b->values, &a->operands[VALUE], values, block->first_key, block->keys);
        owk_multiply_tiles(&(owk_block_product){dense(b->sums, pitch),
                                                dense(block->scores, KEY_BLOCK), rows,
                                                block->queries, block->keys, pitch / VEC_REALS},
                           true);
    }
    finish(block, b);
}

static void decode_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const owk_attention_job *job = context;
    const buffers b = take_buffers(job, &(workspace){job->scratch + worker * job->worker_bytes, 0});
    for (int64_t unit = begin; unit < end; unit++) {
        const int64_t item = unit / job->tiles, first = unit % job->tiles * job->tile;
        owk_score_block block = {.layout = job->layout,
                                 .item = item,
                                 .first_query = first,
                                 .queries = owk_min(job->tile, job->layout->queries - first),
                                 .mask = owk_item_matrix(job->layout, MASK, item),
                                 .scores = b.scores,
                                 .spare = b.spare};
        decode_tile(&block, &b);
    }
}

/* Queries part only where threads would otherwise idle. That must not change which blocks are
 * skipped, or a hidden NaN would come and go: so not where each has a mask of its own. */
ow_status owk_decode(owk_call *call, const owk_attention_layout *a) {
    const int workers = owk_attention_workers(a);
    const int64_t tiles = a->operands[MASK].first.row_stride ? 1 : owk_ceil_div(workers, a->items);
    owk_attention_job job = {.layout = a, .tile = owk_ceil_div(a->queries, tiles)};
    job.tiles = owk_ceil_div(a->queries, job.tile);
    workspace sizes = {0};
    take_buffers(&job, &sizes);
    job.worker_bytes = sizes.bytes;
    return owk_run_attention_job(call, &job, workers, a->items * job.tiles, decode_tiles);
}
