/* Which passes reach cuDNN, and what follows when it is absent, refuses or fails. It is built
 * twice: with the stand-in, and without. */
#include "kernels/lib/vendor/cudnn_api.cuh"
#include "tests/cuda/support.h"
#include "tests/shim/cudnn/stand_in.h"

namespace {

/* Small whole numbers, whose sums have the same bits in any order. */
tensor whole(ow_dtype dtype, ow_ints shape) {
    return packed_on(ow_cpu(), random_tensor(OW_INT8, shape, 3), dtype);
}

ow_status convolve(const ow_tensor *x, const ow_tensor *weight, const ow_tensor *bias,
                   ow_tensor **result) {
    return ow_convolution(x, weight, bias, OW_INTS(2, 1), OW_INTS(1), OW_INTS(1), false, OW_INTS(0),
                          1, result);
}

void expect_the_cpus_result(ow_dtype dtype, ow_device device = ow_cuda(0), int64_t filters = 6) {
    const tensor x = whole(dtype, OW_INTS(2, 3, 5, 4));
    const tensor weight = whole(dtype, OW_INTS(filters, 3, 3, 2));
    const tensor bias = whole(dtype, OW_INTS(filters));
    tensor expected, result;
    MUST(convolve(x, weight, bias, expected.result()));
    MUST(convolve(packed_on(device, x), packed_on(device, weight), packed_on(device, bias),
                  result.result()));
    EXPECT(same_bits(result, expected));
}

/* It runs first, so that cuDNN is loaded and started during the capture. */
void a_graph_replays_a_convolution() {
    const stream own;
    const tensor x = empty(OW_FLOAT32, OW_INTS(6, 2, 3), ow_cuda(0));
    const tensor out = empty(OW_FLOAT32, OW_INTS(6, 6, 3), ow_cuda(0));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    MUST_CUDA(cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal));
    MUST(ow_convolution_out(x, x, nullptr, OW_INTS(1), OW_INTS(1), OW_INTS(1), false, OW_INTS(0), 1,
                            out));
    MUST_CUDA(cudaStreamEndCapture(own, &graph));
    MUST_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    for (int i = 0; i < 2; i++) {
        ow_trim_scratch();
        const tensor values = whole(OW_FLOAT32, OW_INTS(6, 2, 3));
        tensor expected;
        MUST(ow_convolution(values, values, nullptr, OW_INTS(1), OW_INTS(1), OW_INTS(1), false,
                            OW_INTS(0), 1, expected.result()));
        MUST(ow_copy_(x, values, nullptr));
        MUST_CUDA(cudaGraphLaunch(replay, own));
        EXPECT(same_bits(out, expected));
    }
    MUST_CUDA(cudaGraphExecDestroy(replay));
    MUST_CUDA(cudaGraphDestroy(graph));
}

constexpr ow_dtype ITS_DTYPES[] = {OW_FLOAT16, OW_BFLOAT16, OW_FLOAT32, OW_FLOAT64};

#ifdef SHIM_HAS_CUDNN
void it_does_what_it_can_and_is_asked_once() {
    const shim::cudnn_state before = shim::cudnn();
    expect_the_cpus_result(OW_INT32);
    expect_the_cpus_result(OW_COMPLEX64);
    expect_the_cpus_result(OW_FLOAT32, ow_cuda(0), 5); /* for which it has no algorithm */
    EXPECT(shim::cudnn().passes == before.passes);
    expect_the_cpus_result(OW_FLOAT32);
    EXPECT(shim::cudnn().rankings == before.rankings + 1);
    expect_the_cpus_result(OW_FLOAT32, ow_cuda(1));
    EXPECT(shim::cudnn().passes == before.passes + 2 && shim::cudnn().handles == 2);
}

void it_finds_both_gradients() {
    const tensor x = packed_on(ow_cuda(0), whole(OW_FLOAT32, OW_INTS(2, 2, 3)));
    const bool mask[] = {true, true, true};
    const int before = shim::cudnn().passes;
    tensor of_input, of_weight, of_bias;
    MUST(ow_convolution_backward(x, x, x, nullptr, OW_INTS(1), OW_INTS(1), OW_INTS(1), false,
                                 OW_INTS(0), 1, {mask, 3}, of_input.result(), of_weight.result(),
                                 of_bias.result()));
    EXPECT(shim::cudnn().passes == before + 2);
}

void our_kernels_do_what_it_refuses() {
    shim::cudnn().next_status = owk_cudnn::NOT_SUPPORTED + 2;
    expect_the_cpus_result(OW_BFLOAT16);
    EXPECT(shim::cudnn().next_status == owk_cudnn::SUCCESS);
}

void its_failure_is_reported() {
    const tensor x = packed_on(ow_cuda(0), whole(OW_FLOAT32, OW_INTS(2, 2, 3, 3)));
    shim::cudnn().next_status = owk_cudnn::DEVICE_ALLOCATION_FAILED;
    EXPECT(convolve(x, x, nullptr, nullptr) == OW_ERROR_OUT_OF_MEMORY);
    EXPECT(error_has("convolution: cuDNN could not convolve: no device memory"));
    MUST(convolve(x, x, nullptr, nullptr));
}
#endif

} // namespace

int main() {
    a_graph_replays_a_convolution();
    for (const ow_dtype dtype : ITS_DTYPES) {
        const stream own;
        expect_the_cpus_result(dtype);
    }
#ifdef SHIM_HAS_CUDNN
    EXPECT(shim::cudnn().passes == 1 + static_cast<int>(std::size(ITS_DTYPES)));
    it_does_what_it_can_and_is_asked_once();
    it_finds_both_gradients();
    our_kernels_do_what_it_refuses();
    its_failure_is_reported();
    EXPECT(shim::cudnn().descriptors == 0);
#endif
    ow_trim_scratch();
    MUST(ow_stream_synchronize(ow_cuda(0)));
    MUST(ow_stream_synchronize(ow_cuda(1)));
}
