/* Which products reach cuBLAS, and what follows when it is absent, refuses or fails. It is built
 * twice: with the stand-in, and without. */
#include "kernels/lib/vendor/cublas_api.cuh"
#include "tests/cuda/support.h"
#include "tests/shim/cublas/stand_in.h"

namespace {

/* Small whole numbers, whose sums have the same bits in any order. */
tensor whole(ow_dtype dtype, ow_ints shape) {
    return packed_on(ow_cpu(), random_tensor(OW_INT8, shape, 3), dtype);
}

void expect_the_cpus_result(ow_dtype dtype, ow_device device = ow_cuda(0)) {
    const tensor x = whole(dtype, OW_INTS(2, 5, 9)), weight = whole(dtype, OW_INTS(7, 9));
    const tensor bias = whole(dtype, OW_INTS(7));
    tensor expected, result;
    MUST(ow_linear(x, weight, bias, expected.result()));
    MUST(ow_linear(packed_on(device, x), packed_on(device, weight), packed_on(device, bias),
                   result.result()));
    EXPECT(same_bits(result, expected));
}

/* It runs first, so that cuBLAS is loaded and started during the capture. */
void a_graph_replays_a_product() {
    const stream own;
    const tensor x = empty(OW_FLOAT32, OW_INTS(6, 6), ow_cuda(0));
    const tensor square = empty(OW_FLOAT32, OW_INTS(6, 6), ow_cuda(0));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    MUST_CUDA(cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal));
    MUST(ow_mm_out(x, x, square));
    MUST_CUDA(cudaStreamEndCapture(own, &graph));
    MUST_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    for (int i = 0; i < 2; i++) {
        ow_trim_scratch();
        const tensor values = whole(OW_FLOAT32, OW_INTS(6, 6));
        tensor expected;
        MUST(ow_mm(values, values, expected.result()));
        MUST(ow_copy_(x, values, nullptr));
        MUST_CUDA(cudaGraphLaunch(replay, own));
        EXPECT(same_bits(square, expected));
    }
    MUST_CUDA(cudaGraphExecDestroy(replay));
    MUST_CUDA(cudaGraphDestroy(graph));
}

constexpr ow_dtype ITS_DTYPES[] = {OW_FLOAT16, OW_BFLOAT16,  OW_FLOAT32,
                                   OW_FLOAT64, OW_COMPLEX64, OW_COMPLEX128};

#ifdef SHIM_HAS_CUBLAS
void it_does_what_it_can_with_a_handle_for_each_device() {
    const int before = shim::cublas().products;
    expect_the_cpus_result(OW_INT32);
    expect_the_cpus_result(OW_FLOAT8_E4M3FN);
    EXPECT(shim::cublas().products == before);
    expect_the_cpus_result(OW_FLOAT32, ow_cuda(1));
    EXPECT(shim::cublas().products == before + 1 && shim::cublas().handles == 2);
}

void it_does_bytes_in_aligned_fours() {
    for (const int64_t depth : {8, 7}) {
        const tensor x = whole(OW_INT8, OW_INTS(5, depth)), y = whole(OW_INT8, OW_INTS(depth, 4));
        const int before = shim::cublas().products;
        tensor expected, result;
        MUST(ow_int_mm(x, y, expected.result()));
        MUST(ow_int_mm(packed_on(ow_cuda(0), x), packed_on(ow_cuda(0), y), result.result()));
        EXPECT(same_bits(result, expected) && shim::cublas().products == before + (depth == 8));
    }
}

void the_tiled_kernel_does_what_it_refuses() {
    for (const int refusal : {owk_cublas::NOT_SUPPORTED, owk_cublas::ARCH_MISMATCH}) {
        shim::cublas().next_status = refusal;
        expect_the_cpus_result(OW_BFLOAT16);
        EXPECT(shim::cublas().next_status == owk_cublas::SUCCESS);
    }
}

void its_failure_is_reported() {
    const tensor x = packed_on(ow_cuda(0), whole(OW_FLOAT32, OW_INTS(3, 3)));
    shim::cublas().next_status = owk_cublas::ALLOC_FAILED;
    EXPECT(ow_mm(x, x, nullptr) == OW_ERROR_OUT_OF_MEMORY);
    EXPECT(error_has("mm: cuBLAS could not multiply: the resource allocation failed"));
    MUST(ow_mm(x, x, nullptr));
}
#endif

} // namespace

int main() {
    a_graph_replays_a_product();
    for (const ow_dtype dtype : ITS_DTYPES) {
        const stream own;
        expect_the_cpus_result(dtype);
    }
#ifdef SHIM_HAS_CUBLAS
    EXPECT(shim::cublas().products == 1 + static_cast<int>(std::size(ITS_DTYPES)));
    it_does_what_it_can_with_a_handle_for_each_device();
    it_does_bytes_in_aligned_fours();
    the_tiled_kernel_does_what_it_refuses();
    its_failure_is_reported();
#endif
    ow_trim_scratch();
    MUST(ow_stream_synchronize(ow_cuda(0)));
    MUST(ow_stream_synchronize(ow_cuda(1)));
}
