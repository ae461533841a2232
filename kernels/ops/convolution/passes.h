/* Each operator as passes. One whose result is empty, or left out, has none. */
#pragma once

#include "convolution_kernels.h"
#include "kernels/lib/convolution/pass.h"

OWK_BEGIN_C

enum { OWK_MOST_PASSES = 3 };

typedef struct owk_convolution_passes {
    int count;
    owk_convolution_pass items[OWK_MOST_PASSES];
} owk_convolution_passes;

owk_convolution_passes owk_forward_passes(const owk_call *call, const owk_convolution_args *args);
owk_convolution_passes owk_backward_passes(const owk_call *call,
                                           const owk_convolution_backward_args *args);

/* Each backend provides this. There is at least one pass. */
#define owk_run_passes OWK_INSTANCE(owk_run_passes)
ow_status owk_run_passes(owk_call *call, const owk_convolution_passes *passes);

OWK_END_C
