/* The arguments of PyTorch's fused operators, as those of Opweave's more general ones. */
#pragma once

#include "attention_kernels.h"

static inline owk_attention_forward_args owk_as_forward(const owk_flash_attention_args *args) {
    return (owk_attention_forward_args){.query = args->query,
                                        .key = args->key,
                                        .value = args->value,
                                        .attn_mask = args->attn_mask,
                                        .is_causal = args->is_causal,
                                        .scale = args->scale};
}

static inline owk_attention_backward_args
owk_as_backward(const owk_flash_attention_backward_args *args) {
    return (owk_attention_backward_args){.grad_out = args->grad_out,
                                         .query = args->query,
                                         .key = args->key,
                                         .value = args->value,
                                         .output = args->output,
                                         .logsumexp = args->logsumexp,
                                         .attn_mask = args->attn_mask,
                                         .is_causal = args->is_causal,
                                         .scale = args->scale};
}
