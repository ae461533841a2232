/* What the CPU's ways to attend share: blocks of scores, with their masks and their dropout. */
#pragma once

#include "kernels/lib/copy/cpu/planes.h"
#include "kernels/lib/math/cpu/exp.h"
#include "kernels/ops/attention/attention.h"
#include "kernels/ops/attention/cpu/products.h"

enum {
    KEY_BLOCK = 96,               /* a multiple of any vector, and of a product's rows */
    MOST_PANELS = 256 / PANEL,    /* that share the cost of converting a block of keys */
    MOST_DECODED = VEC_REALS / 2, /* more queries than this are worth a lane each */
};

#define HIDDEN ((owk_value) - INFINITY)

/* The scores of some queries for up to KEY_BLOCK keys. A line of it is one key's scores for a panel
 * of queries, or else one query's for all of the keys. */
typedef struct owk_score_block {
    const owk_attention_layout *layout;
    int64_t item, first_query, queries, first_key, keys;
    bool has_queries_in_lanes;
    owk_plane mask;            /* the item's */
    owk_value *scores, *spare; /* the second holds the mask, and later the dropout */
} owk_score_block;

OWK_INLINE int64_t vectors_for(int64_t count) { return (count + VEC_REALS - 1) / VEC_REALS; }
OWK_INLINE int64_t padded(int64_t count) { return vectors_for(count) * VEC_REALS; }

OWK_INLINE owk_plane dense(void *values, int64_t pitch) {
    return owk_dense_plane(values, OWK_COMPUTE, pitch);
}

/* Reads the block's part of the mask, and gives whether that leaves any score. */
#define owk_read_score_mask OWK_INSTANCE(owk_read_score_mask)
bool owk_read_score_mask(const owk_score_block *block);

/* Applies that mask and the causal one. Lanes that are past the last key are hidden too. */
#define owk_mask_scores OWK_INSTANCE(owk_mask_scores)
void owk_mask_scores(const owk_score_block *block);

/* Sets `spare` to what dropout multiplies each weight by. */
#define owk_draw_score_dropout OWK_INSTANCE(owk_draw_score_dropout)
void owk_draw_score_dropout(const owk_score_block *block);

/* Multiplies the lines of `values` by those of `spare`. */
#define owk_drop_scores OWK_INSTANCE(owk_drop_scores)
void owk_drop_scores(const owk_score_block *block, owk_value *values);

/* An array of whole vectors, times `factor`. */
OWK_INLINE void scale_vectors(void *values, int64_t count, vec_real factor) {
    for (int64_t i = 0; i < count; i++)
        ((vec_real *)values)[i] *= factor;
}

/* e^x, for an x that is not far above 0. It is 0 rather than subnormal, which would be slow. */
OWK_INLINE vec_real weight_of(vec_real x) {
    const vec_exp_parts parts = vec_exp_split(vec_exactly(x));
    return vec_where(vec_below(x, -OWK_EXP_IS_NORMAL), (vec_real){0},
                     vec_exp_fraction(parts) * vec_exp_power(parts, 0));
}

/* What a softmax subtracts from the scores. While all are hidden, it must still be finite. */
OWK_INLINE vec_real shift_for(vec_real max) {
    return vec_where(vec_same(max, HIDDEN), (vec_real){0}, max);
}

OWK_INLINE owk_value logsumexp_of(owk_value max, owk_value total) {
    return total == 0 ? 0 : max + OWK_REAL(log)(total);
}

/* `count` rows of an operand from the row `first` on, each padded with zeros to whole vectors. */
static inline owk_plane read_padded_rows(owk_value *buffer, const owk_head_matrices *operand,
                                         owk_plane matrix, int64_t first, int64_t count) {
    const int64_t pitch = padded(operand->columns);
    for (int64_t row = 1; row <= count && pitch != operand->columns; row++)
        ((vec_real *)(buffer + row * pitch))[-1] = (vec_real){0};
    owk_cast_plane(dense(buffer, pitch), OWK_COMPUTE, owk_submatrix(matrix, first, 0),
                   operand->dtype, count, operand->columns);
    return dense(buffer, pitch);
}

OWK_INLINE void write_rows(const owk_head_matrices *operand, owk_plane matrix, int64_t first,
                           int64_t count, owk_plane from) {
    owk_cast_plane(owk_submatrix(matrix, first, 0), operand->dtype, from, OWK_COMPUTE, count,
                   operand->columns);
}

/* The same two for a panel, which has a lane for each row. Its other lanes are set to 0. */
#define owk_read_panel OWK_INSTANCE(owk_read_panel)
void owk_read_panel(owk_value *panel, const owk_head_matrices *operand, owk_plane matrix,
                    int64_t first, int64_t count, owk_value factor);

OWK_INLINE void write_panel(const owk_head_matrices *operand, owk_plane matrix, int64_t first,
                            int64_t count, owk_value *panel) {
    owk_cast_plane(owk_transposed(owk_submatrix(matrix, first, 0)), operand->dtype,
                   dense(panel, PANEL), OWK_COMPUTE, operand->columns, count);
}

/* Keys or values, for the left of a product. Rows that lie far apart are copied too, since they
 * would crowd into a few sets of the cache. */
OWK_INLINE owk_plane close_rows(owk_value *buffer, const owk_head_matrices *operand,
                                owk_plane matrix, int64_t first, int64_t count) {
    const owk_plane copy = dense(buffer, operand->columns);
    if (operand->dtype == OWK_COMPUTE && matrix.column_stride == OWK_WIDTH &&
        matrix.row_stride == copy.row_stride)
        return owk_submatrix(matrix, first, 0);
    owk_cast_plane(copy, OWK_COMPUTE, owk_submatrix(matrix, first, 0), operand->dtype, count,
                   operand->columns);
    return copy;
}

/* Hands out a worker's scratch. With no `base` it only adds up the sizes. */
typedef struct workspace {
    char *base;
    int64_t bytes;
} workspace;

OWK_INLINE owk_value *take(workspace *from, int64_t count) {
    owk_value *piece = from->base ? (owk_value *)(from->base + from->bytes) : NULL;
    from->bytes += owk_round_up(count * OWK_WIDTH, 64);
    return piece;
}

/* A call's units of work, each of which one thread does with the same result. */
typedef struct owk_attention_job {
    const owk_attention_layout *layout;
    int64_t tile, tiles; /* the queries that go through the keys together; how many of those */
    char *scratch;
    int64_t worker_bytes;
} owk_attention_job;

/* How many threads its products and its reading are worth. */
#define owk_attention_workers OWK_INSTANCE(owk_attention_workers)
int owk_attention_workers(const owk_attention_layout *a);

/* Takes the scratch, and runs `task` on the units. */
#define owk_run_attention_job OWK_INSTANCE(owk_run_attention_job)
ow_status owk_run_attention_job(owk_call *call, owk_attention_job *job, int workers, int64_t units,
                                owk_task *task);

/* The forward of up to MOST_DECODED queries. */
#define owk_decode OWK_INSTANCE(owk_decode)
ow_status owk_decode(owk_call *call, const owk_attention_layout *a);
