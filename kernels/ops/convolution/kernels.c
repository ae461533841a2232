#include "kernels/lib/math/compute.h"
#include "kernels/ops/convolution/passes.h"

static ow_status convolve(owk_call *call, owk_convolution_passes passes) {
    return passes.count == 0 ? OW_OK : owk_run_passes(call, &passes);
}

ow_status OWK_KERNEL(convolution)(owk_call *call, const owk_convolution_args *args) {
    return convolve(call, owk_forward_passes(call, args));
}

#ifndef OWK_COMPUTES_INTEGER
ow_status OWK_KERNEL(convolution_backward)(owk_call *call,
                                           const owk_convolution_backward_args *args) {
    return convolve(call, owk_backward_passes(call, args));
}
#endif
