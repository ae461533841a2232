/* softmax(scale * query * key^T + mask) * value, or its gradients: the request that each backend
 * carries out, and its tensors as batches of matrices. */
#pragma once

#include "kernels/lib/copy/transpose.h"
#include "kernels/lib/random/draw.h"

OWK_BEGIN_C

typedef enum owk_attention_operand {
    QUERY,
    KEY,
    VALUE,
    MASK,
    OUTPUT,
    LOGSUMEXP, /* of each query's scores, or 0 where it sees no key */
    GRAD_OUTPUT,
    GRAD_QUERY,
    GRAD_KEY,
    GRAD_VALUE,
    GRAD_SCORES,
    OPERAND_COUNT,
} owk_attention_operand;

typedef struct owk_attention {
    const ow_tensor *tensors[OPERAND_COUNT]; /* NULL for those that the call lacks */
    const double *scale;
    bool is_causal;
    double dropout_p;
    const ow_tensor *seed; /* without one, dropout uses the draw */
    owk_draw draw;
} owk_attention;

/* A result is not empty. The backward's key and value have the same heads, and the key a column. */
#define owk_attend OWK_INSTANCE(owk_attend)
#define owk_attend_backward OWK_INSTANCE(owk_attend_backward)
ow_status owk_attend(owk_call *call, const owk_attention *request);
ow_status owk_attend_backward(owk_call *call, const owk_attention *request);

enum { MOST_BATCH_DIMS = OW_MAX_DIMS - 3 };

/* Strides count bytes. */
typedef struct owk_head_matrices {
    owk_plane first; /* with no data for an operand that the call lacks */
    ow_dtype dtype;
    int64_t rows, columns;
    int64_t group, head_stride; /* so many neighbouring heads share a matrix */
    int64_t batch_strides[MOST_BATCH_DIMS];
} owk_head_matrices;

/* An item is one head of one element of the batch, in row-major order. */
typedef struct owk_attention_layout {
    owk_head_matrices operands[OPERAND_COUNT];
    int64_t items, heads, queries, keys;
    int64_t depth, width; /* the columns of a key, and of a value */
    int batch_ndim;
    int64_t batch_shape[MOST_BATCH_DIMS]; /* the fastest first */
    double scale;
    bool is_causal;

    uint64_t dropout_threshold; /* 0 without dropout */
    double kept_scale;
    const char *seed;
    owk_draw draw;
} owk_attention_layout;

/* In a forward with one query, the heads that share their keys and values become the queries of
 * one item, which reads those once. */
void owk_describe_attention(const owk_attention *request, owk_attention_layout *a);

OWK_INLINE owk_plane owk_matrix_of(const owk_attention_layout *a, int operand, int64_t item) {
    const owk_head_matrices *matrices = &a->operands[operand];
    owk_plane matrix = matrices->first;
    if (!matrix.data)
        return matrix;
    matrix.data += item % a->heads / matrices->group * matrices->head_stride;
    item /= a->heads;
    for (int d = 0; d < a->batch_ndim; item /= a->batch_shape[d++])
        matrix.data += item % a->batch_shape[d] * matrices->batch_strides[d];
    return matrix;
}

/* The same, compiled once for all of the CPU's kernels. */
owk_plane owk_item_matrix(const owk_attention_layout *a, int operand, int64_t item);

/* How many keys, from the first, the queries before `end` can see. */
OWK_INLINE int64_t owk_keys_seen(const owk_attention_layout *a, int64_t end) {
    return a->is_causal ? owk_min(end, a->keys) : a->keys;
}

/* On CUDA only a kernel may call it. */
OWK_INLINE ow_generator_state owk_dropout_state(const owk_attention_layout *a) {
    ow_generator_state state = {0, 0};
    if (!a->seed)
        return owk_draw_state(a->draw);
    memcpy(&state.seed, a->seed, sizeof state.seed);
    return state;
}

/* Each row of weights starts a block of Philox, and a weight is dropped if its word is low. */
OWK_INLINE uint64_t owk_dropout_block(const owk_attention_layout *a, int64_t item, int64_t query,
                                      int64_t key) {
    const uint64_t per_row = ((uint64_t)a->keys + OWK_PHILOX_WORDS - 1) / OWK_PHILOX_WORDS;
    return (uint64_t)(item * a->queries + query) * per_row + (uint64_t)key / OWK_PHILOX_WORDS;
}

OWK_END_C
