/* Which transforms reach cuFFT, how its plans are kept, and what follows when it is absent, refuses
 * or fails. It is built twice: with the stand-in, and without. */
#include <cmath>

#include "kernels/lib/vendor/cufft_api.cuh"
#include "tests/cuda/support.h"
#include "tests/shim/cufft/stand_in.h"

namespace {

tensor signal_of(ow_dtype dtype, ow_ints shape) {
    return packed_on(ow_cpu(), random_tensor(OW_INT8, shape), dtype);
}

bool are_close(const ow_tensor *first, const ow_tensor *second) {
    const tensor a = packed_on(ow_cpu(), first, OW_COMPLEX128);
    const tensor b = packed_on(ow_cpu(), second, OW_COMPLEX128);
    const auto *x = static_cast<const double *>(ow_tensor_data(a));
    const auto *y = static_cast<const double *>(ow_tensor_data(b));
    bool holds = bytes_of(a) == bytes_of(b);
    for (size_t i = 0; holds && i < bytes_of(a) / sizeof *x; i++)
        holds = std::fabs(x[i] - y[i]) < 1e-3;
    return holds;
}

/* Three transforms: forward, forward again, and back from what is no real signal's spectrum. */
void expect_the_cpus_results(ow_dtype dtype, ow_ints shape, ow_ints dim,
                             ow_device device = ow_cuda(0)) {
    const tensor signal = signal_of(dtype, shape);
    const int64_t length = shape.data[dim.data[dim.size - 1]];
    tensor results[2][3];
    for (int i = 0; i < 2; i++) {
        tensor *own = results[i];
        MUST(ow_fft_r2c(packed_on(i ? device : ow_cpu(), signal), dim, 1, true, own[0].result()));
        MUST(ow_fft_c2c(own[0], dim, 1, true, own[1].result()));
        MUST(ow_fft_c2r(own[1], dim, 1, length, own[2].result()));
    }
    for (int step = 0; step < 3; step++)
        EXPECT(are_close(results[0][step], results[1][step]));
}

constexpr int MORE_THAN_ARE_KEPT = 40;

void transform_many_lengths(int64_t rows) {
    for (int64_t length = 2; length < 2 + MORE_THAN_ARE_KEPT; length++)
        MUST(ow_fft_r2c(empty(OW_FLOAT32, OW_INTS(rows, length), ow_cuda(0)), OW_INTS(1), 0, true,
                        nullptr));
}

/* It runs first, so that cuFFT is loaded and plans during the capture. */
void a_graph_keeps_its_plan() {
    const stream own;
    const tensor x = empty(OW_COMPLEX64, OW_INTS(2, 6), ow_cuda(0));
    const tensor spectrum = empty(OW_COMPLEX64, OW_INTS(2, 6), ow_cuda(0));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    MUST_CUDA(cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal));
    MUST(ow_fft_c2c_out(x, OW_INTS(1), 2, true, spectrum));
    MUST_CUDA(cudaStreamEndCapture(own, &graph));
    MUST_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    transform_many_lengths(1);
    for (int i = 0; i < 2; i++) {
        ow_trim_scratch();
        const tensor values = signal_of(OW_COMPLEX64, OW_INTS(2, 6));
        tensor expected;
        MUST(ow_fft_c2c(values, OW_INTS(1), 2, true, expected.result()));
        MUST(ow_copy_(x, values, nullptr));
        MUST_CUDA(cudaGraphLaunch(replay, own));
        EXPECT(are_close(spectrum, expected));
    }
    MUST_CUDA(cudaGraphExecDestroy(replay));
    MUST_CUDA(cudaGraphDestroy(graph));
}

#ifdef SHIM_HAS_CUFFT
void it_does_what_it_can_with_plans_for_each_device() {
    const shim::cufft_state before = shim::cufft();
    expect_the_cpus_results(OW_FLOAT32, OW_INTS(2, 2, 2, 4), OW_INTS(0, 1, 2, 3));
    EXPECT(shim::cufft().transforms == before.transforms);
    for (const int device : {0, 1, 0, 1})
        expect_the_cpus_results(OW_BFLOAT16, OW_INTS(3, 1, 4, 4), OW_INTS(0, 1, 2, 3),
                                ow_cuda(device));
    EXPECT(shim::cufft().transforms == before.transforms + 4 * 3);
    EXPECT(shim::cufft().plans == before.plans + 2 * 3);
}

void old_plans_are_destroyed() {
    const shim::cufft_state before = shim::cufft();
    transform_many_lengths(2);
    EXPECT(shim::cufft().plans - before.plans == MORE_THAN_ARE_KEPT);
    EXPECT(shim::cufft().destroyed - before.destroyed == MORE_THAN_ARE_KEPT);
}

void the_own_kernels_do_what_it_cannot_plan() {
    const int not_supported = 16, before = shim::cufft().transforms;
    shim::cufft().next_planning = not_supported;
    expect_the_cpus_results(OW_FLOAT32, OW_INTS(5, 9), OW_INTS(1));
    EXPECT(shim::cufft().transforms == before + 2);
}

void its_failures_are_reported() {
    const int exec_failed = 6;
    const tensor x = packed_on(ow_cuda(0), signal_of(OW_COMPLEX64, OW_INTS(11)));
    shim::cufft().next_planning = owk_cufft::ALLOC_FAILED;
    EXPECT(ow_fft_c2c(x, OW_INTS(0), 0, true, nullptr) == OW_ERROR_OUT_OF_MEMORY);
    EXPECT(error_has("_fft_c2c: cuFFT could not plan: it is out of memory"));
    shim::cufft().next_transforming = exec_failed;
    EXPECT(ow_fft_c2c(x, OW_INTS(0), 0, true, nullptr) == OW_ERROR_DEVICE);
    EXPECT(error_has("cuFFT could not transform: its cufftResult is 6"));
    MUST(ow_fft_c2c(x, OW_INTS(0), 0, true, nullptr));
}
#endif

} // namespace

int main() {
    a_graph_keeps_its_plan();
    for (const ow_dtype dtype : {OW_FLOAT32, OW_FLOAT64}) {
        const stream own;
        expect_the_cpus_results(dtype, OW_INTS(3, 120), OW_INTS(1));
        expect_the_cpus_results(dtype, OW_INTS(37, 2, 13), OW_INTS(2, 0));
        expect_the_cpus_results(dtype, OW_INTS(41, 4), OW_INTS(0, 1));
    }
#ifdef SHIM_HAS_CUFFT
    it_does_what_it_can_with_plans_for_each_device();
    old_plans_are_destroyed();
    the_own_kernels_do_what_it_cannot_plan();
    its_failures_are_reported();
#endif
    ow_trim_scratch();
    MUST(ow_stream_synchronize(ow_cuda(0)));
    MUST(ow_stream_synchronize(ow_cuda(1)));
}
