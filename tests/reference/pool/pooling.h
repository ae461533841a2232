/* Any pool, forward or backward. The references and the samples of all the kernels go through it.
 */
#pragma once

#include "pool_reference.h"

typedef struct pooling {
    int rank;
    bool is_max, is_adaptive;
    array *self, *grad_output, *indices;
    ow_ints kernel_size, stride, padding, dilation, output_size;
    bool ceil_mode, count_include_pad;
    const int64_t *divisor_override;
} pooling;

/* Of the backward, if there is a grad_output. */
ow_status pool(const pooling *how, result *results);
