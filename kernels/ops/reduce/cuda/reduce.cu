#include "kernels/ops/reduce/backend.h"
#include "kernels/ops/reduce/cuda/reduce.cuh"
#include "kernels/ops/reduce/cuda/scan.cuh"

ow_status owk_reduce_sum(owk_call *call, const owk_reduction *reduction) {
    return reduce<sum>(call, *reduction);
}

ow_status owk_reduce_product(owk_call *call, const owk_reduction *reduction) {
    return reduce<product>(call, *reduction);
}

ow_status owk_reduce_any_all(owk_call *call, const owk_reduction *reduction) {
    return reduce<any_all>(call, *reduction);
}

#ifndef OWK_COMPUTES_COMPLEX
ow_status owk_reduce_min_max(owk_call *call, const owk_reduction *reduction) {
    return reduce<min_max>(call, *reduction);
}

ow_status owk_reduce_argmax(owk_call *call, const owk_reduction *reduction) {
    return reduce<argmax>(call, *reduction);
}
#endif

#ifndef OWK_COMPUTES_INTEGER
ow_status owk_reduce_nan_sum(owk_call *call, const owk_reduction *reduction) {
    return reduce<nan_sum>(call, *reduction);
}

ow_status owk_reduce_variance(owk_call *call, const owk_reduction *reduction) {
    return reduce<variance>(call, *reduction);
}
#endif

ow_status owk_scan_sum(owk_call *call, const owk_reduction *reduction) {
    return scan(call, *reduction);
}
