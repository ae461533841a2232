/* The kernels take aligned elements of the dtype that their cores multiply, at any strides. Any
 * other tensor goes through scratch. */
#include "kernels/lib/copy/temporary.h"
#include "kernels/ops/attention/cuda/backward.cuh"
#include "kernels/ops/attention/cuda/forward.cuh"

#if OWK_WIDTH == 4
#include "kernels/ops/attention/cuda/tensor_cores.cuh"
#endif

namespace {

bool is_written(const owk_attention &request, int operand) {
    return operand >= (request.tensors[GRAD_OUTPUT] ? GRAD_QUERY : OUTPUT);
}

ow_dtype dtype_for(int operand, ow_dtype own, ow_dtype of_cores) {
    if (operand != MASK && operand != GRAD_SCORES)
        return operand == LOGSUMEXP ? OWK_COMPUTE : of_cores;
    return own == OW_BOOL || own == of_cores ? own : OWK_COMPUTE;
}

/* What is broadcast stays so: an expanded mask must not become a whole matrix of scores. */
ow_status cast_unexpanded(owk_call *call, ow_dtype dtype, const ow_tensor *tensor,
                          owk_temporary *copy) {
    const owk_geometry &whole = tensor->geometry;
    ow_tensor distinct = {};
    distinct.storage = tensor->storage;
    distinct.offset = tensor->offset;
    distinct.dtype = tensor->dtype;
    owk_geometry_copy(&distinct.geometry, &whole);
    for (int d = 0; d < whole.ndim; d++)
        distinct.geometry.shape[d] = whole.strides[d] == 0 ? 1 : whole.shape[d];
    const ow_tensor *source = &distinct;
    OWK_TRY(owk_cast_to_temporary(call, dtype, &source, copy));
    for (int d = 0; d < whole.ndim; d++) {
        copy->tensor.geometry.shape[d] = whole.shape[d];
        copy->tensor.geometry.strides[d] *= whole.strides[d] != 0;
    }
    return OW_OK;
}

template <class Cores> ow_status run(owk_call *call, const owk_attention &request) {
    owk_attention served = request;
    owk_temporary copies[OPERAND_COUNT];
    for (int i = 0; i < OPERAND_COUNT; i++) {
        const ow_tensor *tensor = request.tensors[i];
        if (!tensor || owk_numel(tensor) == 0)
            continue;
        const ow_dtype dtype = dtype_for(i, tensor->dtype, Cores::DTYPE);
        if (tensor->dtype == dtype && owk_is_aligned(owk_data(tensor), owk_size_of(dtype)))
            continue;
        OWK_TRY(is_written(request, i)
                    ? owk_make_temporary(call, dtype, owk_shape(tensor), 1, &copies[i])
                    : cast_unexpanded(call, dtype, tensor, &copies[i]));
        served.tensors[i] = &copies[i].tensor;
    }
    owk_attention_layout layout;
    owk_describe_attention(&served, &layout);
    OWK_TRY(request.tensors[GRAD_OUTPUT] ? run_backward<Cores>(call, layout)
                                         : run_forward<Cores>(call, layout));
    for (int i = 0; i < OPERAND_COUNT; i++)
        if (served.tensors[i] != request.tensors[i] && is_written(request, i))
            OWK_TRY(owk_copy(call, request.tensors[i], served.tensors[i]));
    return OW_OK;
}

#if OWK_WIDTH == 4
/* It is the architecture that the kernel was compiled for that counts, and not the card's. */
template <ow_dtype Dtype> ow_status run_narrow(owk_call *call, const owk_attention &request) {
    cudaFuncAttributes attributes = {};
    OWK_TRY(owk_cuda_status(cudaFuncGetAttributes(&attributes, forward_kernel<tensor_cores<Dtype>>),
                            "describe a kernel"));
    return attributes.ptxVersion >= FIRST_WITH_TENSOR_CORES
               ? run<tensor_cores<Dtype>>(call, request)
               : run<plain_cores>(call, request);
}
#endif

} // namespace

ow_status owk_attend(owk_call *call, const owk_attention *request) {
#if OWK_WIDTH == 4
    if (call->dtype == OW_BFLOAT16)
        return run_narrow<OW_BFLOAT16>(call, *request);
    if (call->dtype == OW_FLOAT16)
        return run_narrow<OW_FLOAT16>(call, *request);
#endif
    return run<plain_cores>(call, *request);
}

ow_status owk_attend_backward(owk_call *call, const owk_attention *request) {
    return owk_attend(call, request);
}
