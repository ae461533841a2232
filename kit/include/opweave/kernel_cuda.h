/* Launching CUDA kernels. Include <opweave/kernel.h>, not this.
 *
 * Grids and blocks have one dimension, and a kernel takes one struct: `OW_JOB my_job job`. Written
 * so, and without <<< >>> or __shared__, it also runs under the test shim, with no card. */
#ifndef OPWEAVE_KERNEL_CUDA_H
#define OPWEAVE_KERNEL_CUDA_H

#include <cuda_runtime.h>

/** The job stays in constant memory, even where it is indexed or pointed to. */
#define OW_JOB const __grid_constant__

/** The block's one shared object of a type. It starts unset. */
template <class T> __device__ __forceinline__ T &ow_shared() {
#ifdef __CUDACC__
    __shared__ T object;
    return object;
#else
    static char identity;
    return *static_cast<T *>(shim::shared_object(&identity, sizeof(T)));
#endif
}

/** Queues a kernel on the call's stream. With no blocks it does nothing. */
template <class Job>
ow_status ow_launch(const ow_context *call, void (*kernel)(Job), int64_t blocks, int threads,
                    const Job &job) {
    static_assert(sizeof(Job) <= 4096, "a kernel's parameters are limited to 4 KB");
    if (blocks <= 0)
        return OW_OK;
    if (blocks > INT32_MAX)
        return ow_fail(OW_ERROR_OVERFLOW, "%" PRId64 " blocks are too many for a grid", blocks);
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(static_cast<unsigned>(blocks));
    config.blockDim = dim3(static_cast<unsigned>(threads));
    config.stream = static_cast<cudaStream_t>(ow_context_stream(call));
    const cudaError_t error = cudaLaunchKernelEx(&config, kernel, job);
    if (error == cudaSuccess)
        return OW_OK;
    cudaGetLastError(); /* or the next caller would find it */
    return ow_fail(OW_ERROR_DEVICE, "CUDA could not launch a kernel: %s",
                   cudaGetErrorString(error));
}

/** For a kernel whose threads take `items` in turn, from ow_first_item() by ow_item_step(). */
template <class Job>
ow_status ow_launch_for_items(const ow_context *call, void (*kernel)(Job), int64_t items,
                              const Job &job) {
    const int threads = 256;
    const int64_t most_blocks = 4096, blocks = items / threads + (items % threads > 0);
    return ow_launch(call, kernel, blocks < most_blocks ? blocks : most_blocks, threads, job);
}

static __device__ __forceinline__ int64_t ow_first_item() {
    return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ int64_t ow_item_step() { return int64_t{gridDim.x} * blockDim.x; }

#endif
