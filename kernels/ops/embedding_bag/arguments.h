#pragma once

#include "embedding_bag_kernels.h"

static inline owk_embedding_bag_args
owk_from_forward_only(const owk_embedding_bag_forward_only_args *a) {
    return (owk_embedding_bag_args){a->weight,
                                    a->indices,
                                    a->offsets,
                                    a->scale_grad_by_freq,
                                    a->mode,
                                    a->sparse,
                                    a->per_sample_weights,
                                    a->include_last_offset,
                                    a->padding_idx};
}
