/* Convolutions by cuDNN, which is loaded on first use and need not be there. */
#pragma once

#include "kernels/lib/convolution/pass.h"

struct owk_cudnn_plan {
    bool is_possible; /* false where cuDNN is absent, or has no algorithm that will do */
    int algorithm;
    int64_t workspace_bytes; /* its own */
    int64_t scratch_bytes;   /* with copies of the inputs that it cannot read where they lie */
};

ow_status owk_plan_cudnn(owk_call *call, const owk_convolution_pass &pass, owk_cudnn_plan *plan);

/* The scratch is aligned to 256 bytes. cuDNN may still refuse, and `is_done` is then false. */
ow_status owk_convolve_by_cudnn(owk_call *call, const owk_convolution_pass &pass,
                                const owk_cudnn_plan &plan, char *scratch, bool *is_done);
