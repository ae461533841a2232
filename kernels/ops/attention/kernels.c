#include "kernels/ops/attention/arguments.h"
#include "kernels/ops/attention/attention.h"

ow_status OWK_KERNEL(attention)(owk_call *call, const owk_attention_args *args) {
    owk_attention request = {
        .tensors = {args->query, args->key, args->value, args->attn_mask, owk_result(call, 0)},
        .scale = args->scale,
        .is_causal = args->is_causal,
        .dropout_p = args->dropout_p,
    };
    if (owk_numel(request.tensors[OUTPUT]) == 0)
        return OW_OK;
    if (args->dropout_p == 0)
        return owk_attend(call, &request);
    OWK_TRY(owk_begin_draw(call, NULL, &request.draw));
    return owk_end_draw(NULL, &request.draw, owk_attend(call, &request));
}

ow_status OWK_KERNEL(attention_forward)(owk_call *call, const owk_attention_forward_args *args) {
    const owk_attention request = {
        .tensors = {args->query, args->key, args->value, args->attn_mask, owk_result(call, 0),
                    owk_result(call, 1)},
        .scale = args->scale,
        .is_causal = args->is_causal,
        .dropout_p = args->dropout_p,
        .seed = args->seed,
    };
    return owk_numel(request.tensors[LOGSUMEXP]) == 0 ? OW_OK : owk_attend(call, &request);
}

ow_status OWK_KERNEL(attention_backward)(owk_call *call, const owk_attention_backward_args *args) {
    const owk_attention request = {
        .tensors = {args->query, args->key, args->value, args->attn_mask, args->output,
                    args->logsumexp, args->grad_out, owk_result(call, 0), owk_result(call, 1),
                    owk_result(call, 2), args->mask_requires_grad ? owk_result(call, 3) : NULL},
        .scale = args->scale,
        .is_causal = args->is_causal,
        .dropout_p = args->dropout_p,
        .seed = args->seed,
    };
    const bool is_empty = owk_numel(args->query) == 0 && owk_numel(args->key) == 0;
    return is_empty ? OW_OK : owk_attend_backward(call, &request);
}

ow_status OWK_KERNEL(flash_attention)(owk_call *call, const owk_flash_attention_args *args) {
    const owk_attention_forward_args forward = owk_as_forward(args);
    return OWK_KERNEL(attention_forward)(call, &forward);
}

ow_status OWK_KERNEL(flash_attention_backward)(owk_call *call,
                                               const owk_flash_attention_backward_args *args) {
    const owk_attention_backward_args backward = owk_as_backward(args);
    return OWK_KERNEL(attention_backward)(call, &backward);
}
