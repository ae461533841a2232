/* What the shape rules and the kernels both read from the arguments. */
#pragma once

#include "channel_norm_kernels.h"
#include "kernels/lib/views/channels_last.h"

/* Every form of batch norm is the first with some arguments fixed. */
static inline owk_batch_norm_args owk_from_legit(const owk_batch_norm_legit_args *args) {
    return (owk_batch_norm_args){args->input,        args->weight,      args->bias,
                                 args->running_mean, args->running_var, args->training,
                                 args->momentum,     args->eps};
}

static inline owk_batch_norm_args owk_from_no_stats(const owk_batch_norm_no_stats_args *args) {
    return (owk_batch_norm_args){args->input, args->weight,   args->bias,     NULL,
                                 NULL,        args->training, args->momentum, args->eps};
}

static inline owk_batch_norm_args
owk_from_no_training(const owk_batch_norm_no_training_args *args) {
    return (owk_batch_norm_args){args->input,        args->weight,      args->bias,
                                 args->running_mean, args->running_var, false,
                                 args->momentum,     args->eps};
}

/* PyTorch's choice for the result: channels last if the input's strides are in that order, unless
 * it is contiguous too. */
static inline ow_memory_format owk_format_of_channels(const ow_tensor *input) {
    const owk_geometry *own = &input->geometry;
    if ((own->ndim != 4 && own->ndim != 5) || owk_is_contiguous(own) ||
        !owk_suggests_channels_last(own))
        return OW_MEMORY_FORMAT_CONTIGUOUS;
    return own->ndim == 4 ? OW_MEMORY_FORMAT_CHANNELS_LAST : OW_MEMORY_FORMAT_CHANNELS_LAST_3D;
}

/* A group norm's input need only have N * C * HxW elements, in any shape. */
static inline ow_memory_format owk_format_of_groups(const ow_tensor *input, int64_t batches,
                                                    int64_t channels) {
    const owk_geometry *own = &input->geometry;
    const bool has_channels =
        own->ndim > 2 && own->shape[0] == batches && own->shape[1] == channels;
    return has_channels ? owk_format_of_channels(input) : OW_MEMORY_FORMAT_CONTIGUOUS;
}

/* The product of the sizes from dimension `first` up to `end`. */
static inline int64_t owk_size_of_dims(const ow_tensor *tensor, int first, int end) {
    int64_t size = 1;
    for (int d = first; d < end; d++)
        size *= tensor->geometry.shape[d];
    return size;
}
