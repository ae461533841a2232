/* The context that holds a device's state. cudaDeviceReset destroys it, with all that was set up in
 * it, so what is set up once is kept under its context's ID. */
#pragma once

#include "runtime/cuda/seam.cuh"

/* No two contexts of a process have the same. The device is the thread's current one. */
uint64_t owk_cuda_context_id(int32_t index);

/* Zeroes device memory on a stream of its own, which has nothing to wait for and is in no capture.
 */
cudaError_t owk_cuda_clear_now(void *memory, size_t size);

/* For a call whose failure nobody can be told of. CUB would later take it as its own. */
inline bool owk_cuda_succeeds(cudaError_t error) {
    if (error != cudaSuccess)
        cudaGetLastError();
    return error == cudaSuccess;
}
