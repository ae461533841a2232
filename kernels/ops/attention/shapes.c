#include "kernels/ops/attention/arguments.h"

enum { COLUMNS, ROWS, HEADS }; /* counted back from the last dimension */

static int64_t size_of(const ow_tensor *tensor, int back) {
    const int dim = tensor->geometry.ndim - 1 - back;
    return dim < 0 ? 1 : tensor->geometry.shape[dim];
}

static ow_status check_dtype(const char *name, const ow_tensor *tensor, ow_dtype dtype) {
    if (tensor->dtype != dtype)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be %s", name,
                        ow_dtype_name(tensor->dtype), ow_dtype_name(dtype));
    return OW_OK;
}

static ow_status refuse_shapes(const owk_attention_forward_args *args, const char *rule) {
    return owk_fail(OW_ERROR_SHAPE, "query has shape %s, key %s and value %s, but %s",
                    owk_shape_text(args->query).text, owk_shape_text(args->key).text,
                    owk_shape_text(args->value).text, rule);
}

static ow_status check_matrices(const owk_attention_forward_args *args) {
    const ow_tensor *query = args->query, *key = args->key, *value = args->value;
    OWK_TRY(check_dtype("key", key, query->dtype));
    OWK_TRY(check_dtype("value", value, query->dtype));
    if (query->geometry.ndim < 2 || key->geometry.ndim < 2 || value->geometry.ndim < 2)
        return refuse_shapes(args, "each needs at least 2 dimensions");
    if (size_of(query, COLUMNS) != size_of(key, COLUMNS))
        return refuse_shapes(args, "query and key must have the same last size");
    if (size_of(key, ROWS) != size_of(value, ROWS))
        return refuse_shapes(args, "there must be a value for each key");
    if (owk_max(size_of(key, COLUMNS), size_of(value, COLUMNS)) > INT32_MAX)
        return refuse_shapes(args, "their last sizes must be below 2^31");
    if (!(args->dropout_p >= 0 && args->dropout_p <= 1))
        return owk_fail(OW_ERROR_ARGUMENT, "dropout_p is %g, but must be from 0 to 1",
                        args->dropout_p);
    return OW_OK;
}

static bool divides_heads(const ow_tensor *shared, const ow_tensor *query) {
    const int64_t own = size_of(shared, HEADS), heads = size_of(query, HEADS);
    return own == heads || (own > 0 && heads % own == 0);
}

/* Sets only the sizes. The dimensions before the matrices broadcast, but for grouped heads. */
static ow_status find_output_shape(const owk_attention_forward_args *args, bool is_grouped,
                                   owk_geometry *output) {
    const ow_tensor *query = args->query, *others[] = {args->key, args->value};
    const int ndim = (int)owk_max(query->geometry.ndim,
                                  owk_max(args->key->geometry.ndim, args->value->geometry.ndim));
    if (is_grouped && !(divides_heads(args->key, query) && divides_heads(args->value, query)))
        return refuse_shapes(args, "the heads of key and of value must divide those of query");
    output->ndim = ndim;
    output->shape[ndim - 1] = size_of(args->value, COLUMNS);
    for (int back = ROWS; back < ndim; back++) {
        int64_t size = size_of(query, back);
        for (int i = 0; i < 2 && back >= HEADS + is_grouped; i++) {
            const int64_t own = size_of(others[i], back);
            if (own != size && own != 1 && size != 1)
                return refuse_shapes(args, back == HEADS
                                               ? "without enable_gqa their heads must broadcast"
                                               : "their leading dimensions must broadcast");
            size = own == 1 ? size : own;
        }
        output->shape[ndim - 1 - back] = size;
    }
    return OW_OK;
}

static owk_geometry scores_of(const owk_attention_forward_args *args, owk_geometry output) {
    output.shape[output.ndim - 1] = size_of(args->key, ROWS);
    return output;
}

static ow_status check_mask(const owk_attention_forward_args *args, const owk_geometry *output) {
    const ow_tensor *mask = args->attn_mask;
    if (!mask)
        return OW_OK;
    if (mask->dtype != OW_BOOL && mask->dtype != OW_FLOAT32 && mask->dtype != args->query->dtype)
        return owk_fail(OW_ERROR_TYPE, "attn_mask is %s, but must be bool, float32 or query's %s",
                        ow_dtype_name(mask->dtype), ow_dtype_name(args->query->dtype));
    const owk_geometry scores = scores_of(args, *output);
    owk_geometry broadcast;
    return owk_broadcast_to("attn_mask", &mask->geometry, owk_shape_of(&scores), &broadcast);
}

/* With its dimensions in the order that `model` has in memory. */
static ow_status state_like(owk_call *call, int index, ow_ints shape, const ow_tensor *model) {
    owk_geometry geometry;
    OWK_TRY(owk_dense(shape, OW_MEMORY_FORMAT_PRESERVE, &model->geometry, &geometry));
    return owk_output_as(call, index, call->dtype, &geometry, call->device);
}

/* [batch, heads, rows, ...], which lies in memory as [batch, rows, heads, ...]. */
static ow_status state_by_rows(owk_call *call, int index, ow_dtype dtype, ow_ints shape) {
    owk_geometry geometry;
    OWK_TRY(owk_contiguous(shape, &geometry));
    geometry.strides[1] = geometry.strides[2];
    geometry.strides[2] *= owk_max(geometry.shape[1], 1);
    return owk_output_as(call, index, dtype, &geometry, call->device);
}

/* Where PyTorch takes a fused kernel, whose result lies in memory as the query does. */
static bool pytorch_fuses(const owk_attention_args *args) {
    const ow_tensor *tensors[] = {args->query, args->key, args->value};
    for (size_t i = 0; i < OWK_COUNT(tensors); i++) {
        const owk_geometry *own = &tensors[i]->geometry;
        if (own->ndim != 4 || own->strides[3] != 1 ||
            own->shape[0] != args->query->geometry.shape[0] ||
            own->shape[3] != args->query->geometry.shape[3] ||
            (own->shape[1] != args->query->geometry.shape[1] && !args->enable_gqa))
            return false;
    }
    return args->dropout_p == 0;
}

ow_status owk_attention_shape(owk_call *call, const owk_attention_args *args) {
    const owk_attention_forward_args inputs = {.query = args->query,
                                               .key = args->key,
                                               .value = args->value,
                                               .attn_mask = args->attn_mask,
                                               .dropout_p = args->dropout_p};
    owk_geometry output;
    OWK_TRY(check_matrices(&inputs));
    OWK_TRY(find_output_shape(&inputs, args->enable_gqa, &output));
    OWK_TRY(check_mask(&inputs, &output));
    return pytorch_fuses(args) ? state_like(call, 0, owk_shape_of(&output), args->query)
                               : owk_output(call, 0, call->dtype, owk_shape_of(&output));
}

static ow_status check_seed(const owk_attention_forward_args *args) {
    if (!args->seed && args->dropout_p > 0)
        return owk_fail(OW_ERROR_ARGUMENT, "dropout_p is %g, which needs a seed", args->dropout_p);
    if (!args->seed)
        return OW_OK;
    if (owk_numel(args->seed) != 1)
        return owk_fail(OW_ERROR_SHAPE, "seed has shape %s, but must have one element",
                        owk_shape_text(args->seed).text);
    return args->seed->dtype == OW_UINT64 ? OW_OK : check_dtype("seed", args->seed, OW_INT64);
}

/* Nothing broadcasts here but the mask, so each gradient has a batch of its own. */
static ow_status check_forward(const owk_attention_forward_args *args, owk_geometry *output) {
    const ow_tensor *query = args->query, *key = args->key, *value = args->value;
    const int ndim = query->geometry.ndim;
    OWK_TRY(check_matrices(args));
    bool is_alike = key->geometry.ndim == ndim && value->geometry.ndim == ndim;
    for (int back = HEADS; back < ndim; back++)
        is_alike = is_alike && size_of(value, back) == size_of(key, back) &&
                   (back == HEADS || size_of(query, back) == size_of(key, back));
    if (!is_alike)
        return refuse_shapes(args, "only the heads of query may differ before the last two sizes");
    if (size_of(key, COLUMNS) == 0)
        return refuse_shapes(args, "the last size of query and key must be positive");
    OWK_TRY(find_output_shape(args, true, output));
    OWK_TRY(check_mask(args, output));
    return check_seed(args);
}

static ow_dtype logsumexp_dtype(const owk_call *call) {
    return owk_dtype_info(call->dtype).compute;
}

static ow_ints logsumexp_shape(const owk_geometry *output) {
    return (ow_ints){output->shape, (size_t)output->ndim - 1};
}

ow_status owk_attention_forward_shape(owk_call *call, const owk_attention_forward_args *args) {
    owk_geometry output;
    OWK_TRY(check_forward(args, &output));
    OWK_TRY(state_like(call, 0, owk_shape_of(&output), args->query));
    return owk_output(call, 1, logsumexp_dtype(call), logsumexp_shape(&output));
}

static ow_status check_tensor(const char *name, const ow_tensor *tensor, ow_dtype dtype,
                              ow_ints shape) {
    if (!owk_ints_equal(owk_shape(tensor), shape))
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but must have %s", name,
                        owk_shape_text(tensor).text, owk_ints_text(shape).text);
    return check_dtype(name, tensor, dtype);
}

static owk_attention_forward_args forward_of(const owk_attention_backward_args *args) {
    return (owk_attention_forward_args){args->query,     args->key,       args->value,
                                        args->attn_mask, args->dropout_p, args->is_causal,
                                        args->scale,     args->seed};
}

static ow_status check_backward(const owk_call *call, const owk_attention_backward_args *args,
                                owk_geometry *scores) {
    const owk_attention_forward_args forward = forward_of(args);
    owk_geometry output;
    OWK_TRY(check_forward(&forward, &output));
    OWK_TRY(check_tensor("grad_out", args->grad_out, call->dtype, owk_shape_of(&output)));
    OWK_TRY(check_tensor("output", args->output, call->dtype, owk_shape_of(&output)));
    *scores = scores_of(&forward, output);
    return check_tensor("logsumexp", args->logsumexp, logsumexp_dtype(call),
                        logsumexp_shape(&output));
}

ow_status owk_attention_backward_shape(owk_call *call, const owk_attention_backward_args *args) {
    const ow_tensor *inputs[] = {args->query, args->key, args->value}, *mask = args->attn_mask;
    owk_geometry scores;
    OWK_TRY(check_backward(call, args, &scores));
    if (args->mask_requires_grad && (!mask || mask->dtype == OW_BOOL))
        return owk_fail(OW_ERROR_ARGUMENT, "mask_requires_grad is true, but attn_mask is %s",
                        mask ? "bool" : "None");
    for (int i = 0; i < 3; i++)
        OWK_TRY(state_like(call, i, owk_shape(inputs[i]), inputs[i]));
    return args->mask_requires_grad ? owk_output(call, 3, mask->dtype, owk_shape_of(&scores))
                                    : OW_OK;
}

static ow_status check_flash(const owk_attention_forward_args *args, double dropout_p) {
    if (args->query->geometry.ndim != 4)
        return refuse_shapes(args, "each must be [batch, heads, rows, columns]");
    if (size_of(args->query, COLUMNS) != size_of(args->value, COLUMNS))
        return refuse_shapes(args, "all must have the same last size");
    if (dropout_p != 0)
        return owk_fail(OW_ERROR_ARGUMENT, "dropout_p is %g, but must be 0: no seed is kept",
                        dropout_p);
    return OW_OK;
}

ow_status owk_flash_attention_shape(owk_call *call, const owk_flash_attention_args *args) {
    const owk_attention_forward_args forward = owk_as_forward(args);
    owk_geometry output;
    OWK_TRY(check_flash(&forward, args->dropout_p));
    OWK_TRY(check_forward(&forward, &output));
    OWK_TRY(state_like(call, 0, owk_shape_of(&output), args->query));
    return state_by_rows(call, 1, logsumexp_dtype(call), logsumexp_shape(&output));
}

ow_status owk_flash_attention_backward_shape(owk_call *call,
                                             const owk_flash_attention_backward_args *args) {
    const owk_attention_backward_args backward = owk_as_backward(args);
    const owk_attention_forward_args forward = forward_of(&backward);
    const ow_tensor *inputs[] = {args->query, args->key, args->value};
    owk_geometry scores;
    OWK_TRY(check_flash(&forward, args->dropout_p));
    OWK_TRY(check_backward(call, &backward, &scores));
    for (int i = 0; i < 3; i++)
        OWK_TRY(state_by_rows(call, i, call->dtype, owk_shape(inputs[i])));
    return OW_OK;
}
