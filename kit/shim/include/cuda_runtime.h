/* Stands in for CUDA's header, so that the host's C++ compiler can build the .cu files. It declares
 * only what they and their tests use. docs/internals/cuda.md says what it checks. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "shim_atomics.h"
#include "shim_device.h"
#include "shim_intrinsics.h"
#include "shim_warp.h"

#pragma GCC visibility push(default)
extern "C" {

enum cudaError_t : uint16_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorInsufficientDriver = 35,
    cudaErrorInvalidDevice = 101,
    cudaErrorNoKernelImageForDevice = 209,
    cudaErrorUnsupportedPtxVersion = 222,
    cudaErrorInvalidResourceHandle = 400,
    cudaErrorIllegalAddress = 700,
    cudaErrorStreamCaptureUnsupported = 900,
    cudaErrorStreamCaptureInvalidated = 901,
    cudaErrorStreamCaptureIsolation = 905,
};

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();

/* Devices */

enum cudaDeviceAttr : uint8_t {
    cudaDevAttrMultiProcessorCount,
    cudaDevAttrComputeCapabilityMajor,
    cudaDevAttrComputeCapabilityMinor,
};

cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();

/* Streams, events and graphs */

using cudaStream_t = struct shim_stream *;
using cudaEvent_t = struct shim_event *;
using cudaGraph_t = struct shim_graph *;
using cudaGraphExec_t = struct shim_graph *;

#define cudaStreamLegacy (reinterpret_cast<cudaStream_t>(1))
#define cudaStreamPerThread (reinterpret_cast<cudaStream_t>(2))
constexpr unsigned cudaStreamNonBlocking = 1, cudaEventDisableTiming = 2;

enum cudaStreamCaptureMode : uint8_t { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed };
enum cudaStreamCaptureStatus : uint8_t {
    cudaStreamCaptureStatusNone,
    cudaStreamCaptureStatusActive
};

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventDestroy(cudaEvent_t event);

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);

/* Memory */

using cudaMemPool_t = struct shim_pool *;

enum cudaMemAllocationType : uint8_t { cudaMemAllocationTypePinned = 1 };
enum cudaMemLocationType : uint8_t { cudaMemLocationTypeDevice = 1 };
enum cudaMemPoolAttr : uint8_t { cudaMemPoolAttrReleaseThreshold };
enum cudaMemcpyKind : uint8_t {
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
};
constexpr unsigned cudaHostAllocPortable = 1, cudaHostAllocMapped = 2;

struct cudaMemPoolProps {
    cudaMemAllocationType allocType;
    struct {
        cudaMemLocationType type;
        int id;
    } location;
};

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept);
cudaError_t cudaMallocFromPoolAsync(void **block, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream);
cudaError_t cudaFreeAsync(void *block, cudaStream_t stream);
cudaError_t cudaMalloc(void **block, size_t size);
cudaError_t cudaFree(void *block);
cudaError_t cudaMemGetInfo(size_t *free, size_t *total);
cudaError_t cudaHostAlloc(void **block, size_t size, unsigned flags);
cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream);

} // extern "C"

/* Launches */

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};

struct cudaFuncAttributes {
    size_t sharedSizeBytes; /* 0 here, where static shared memory shows only as a block runs */
    int maxDynamicSharedSizeBytes;
    int ptxVersion = 90;
};

enum cudaFuncAttribute : uint8_t { cudaFuncAttributeMaxDynamicSharedMemorySize };

namespace shim {
using any_kernel = void (*)();

cudaError_t launch(any_kernel kernel, const cudaLaunchConfig_t &config, size_t parameter_bytes,
                   std::function<void()> thread);

/* On the current device. */
int allowed_shared_bytes(any_kernel kernel);
cudaError_t allow_shared_bytes(any_kernel kernel, int bytes);

/* Queues work that stands for a library's kernels: it can reach the current device's memory. */
cudaError_t queue_on_device(cudaStream_t stream, std::function<void()> work);

/* For tests. */
bool has_context(int device);
void fail_next_allocation(cudaError_t error);
void fail_next_launch(cudaError_t error);
} // namespace shim

/* Finds one of the driver's functions by its name. */
void *owk_driver_function(const char *name);

#pragma GCC visibility pop

template <class Parameter>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameter),
                               const Parameter &argument) {
    return shim::launch(reinterpret_cast<shim::any_kernel>(kernel), *config, sizeof argument,
                        [=] { kernel(argument); });
}

template <class Parameter>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)(Parameter)) {
    *attributes = {0, shim::allowed_shared_bytes(reinterpret_cast<shim::any_kernel>(kernel))};
    return cudaSuccess;
}

template <class Parameter>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameter), cudaFuncAttribute, int bytes) {
    return shim::allow_shared_bytes(reinterpret_cast<shim::any_kernel>(kernel), bytes);
}
