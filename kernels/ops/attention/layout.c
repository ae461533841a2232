#include <math.h>

#include "kernels/ops/attention/attention.h"

/* A dimension, counted back from the last. One that is missing or broadcast has a stride of 0. */
typedef struct extent {
    int64_t size, stride;
} extent;

static extent extent_of(const ow_tensor *tensor, int back) {
    const int dim = tensor->geometry.ndim - 1 - back;
    if (back < 0 || dim < 0 || tensor->geometry.shape[dim] == 1)
        return (extent){1, 0};
    return (extent){tensor->geometry.shape[dim], tensor->geometry.strides[dim]};
}

/* `skipped` is 1 for a tensor that has no columns. */
static void describe(const owk_attention_layout *a, const ow_tensor *output,
                     const ow_tensor *tensor, int skipped, owk_head_matrices *matrices) {
    /* An empty tensor's strides may lead anywhere, and it may have no address. */
    const bool is_empty = owk_numel(tensor) == 0;
    const int64_t size = is_empty ? 0 : owk_size_of(tensor->dtype);
    const extent columns = extent_of(tensor, -skipped), rows = extent_of(tensor, 1 - skipped);
    const extent heads = extent_of(tensor, 2 - skipped);
    matrices->first = (owk_plane){is_empty ? (char *)tensor : owk_data(tensor), rows.stride * size,
                                  columns.stride * size};
    matrices->dtype = tensor->dtype;
    matrices->rows = rows.size;
    matrices->columns = columns.size;
    matrices->group = owk_max(a->heads / owk_max(heads.size, 1), 1);
    matrices->head_stride = heads.stride * size;
    for (int back = 3, d = 0; back < output->geometry.ndim; back++)
        if (extent_of(output, back).size != 1)
            matrices->batch_strides[d++] = extent_of(tensor, back - skipped).stride * size;
}

static void fold_heads_into_queries(owk_attention_layout *a) {
    static const int by_query[] = {QUERY, MASK, OUTPUT, LOGSUMEXP};
    const int64_t group = owk_gcd(a->operands[KEY].group, a->operands[VALUE].group);
    for (size_t i = 0; i < OWK_COUNT(by_query); i++) {
        owk_head_matrices *matrices = &a->operands[by_query[i]];
        matrices->rows = group;
        matrices->first.row_stride = matrices->head_stride;
        matrices->head_stride *= group;
    }
    a->operands[KEY].group /= group;
    a->operands[VALUE].group /= group;
    a->heads /= group;
    a->items /= group;
    a->queries = group;
}

void owk_describe_attention(const owk_attention *request, owk_attention_layout *a) {
    const ow_tensor *output = request->tensors[OUTPUT];
    memset(a, 0, sizeof *a);
    a->heads = extent_of(output, 2).size;
    const bool has_heads = a->heads > 0; /* without any, the keys still get their gradient of 0 */
    a->items = a->heads = has_heads ? a->heads : extent_of(request->tensors[KEY], 2).size;
    for (int back = 3; back < output->geometry.ndim; back++) {
        const int64_t size = extent_of(output, back).size;
        a->items *= size;
        if (size != 1)
            a->batch_shape[a->batch_ndim++] = size;
    }
    for (int i = 0; i < OPERAND_COUNT; i++)
        if (request->tensors[i])
            describe(a, output, request->tensors[i], i == LOGSUMEXP, &a->operands[i]);
    a->queries = has_heads ? a->operands[QUERY].rows : 0;
    a->keys = a->operands[KEY].rows;
    a->depth = a->operands[KEY].columns;
    a->width = a->operands[VALUE].columns;
    a->scale = a->depth == 0 ? 1 : request->scale ? *request->scale : 1 / sqrt((double)a->depth);
    a->is_causal = request->is_causal;

    a->dropout_threshold = owk_word_threshold(request->dropout_p);
    a->kept_scale = request->dropout_p < 1 ? 1 / (1 - request->dropout_p) : 0;
    a->seed = request->seed ? owk_data(request->seed) : NULL;
    a->draw = request->draw;
    if (a->queries == 1 && !a->is_causal && !request->tensors[GRAD_OUTPUT])
        fold_heads_into_queries(a);
}

owk_plane owk_item_matrix(const owk_attention_layout *a, int operand, int64_t item) {
    return owk_matrix_of(a, operand, item);
}
