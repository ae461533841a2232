/* A graph replays its kernels with the arguments that were captured. So a captured call gets a
 * count of its runs in device memory, which a kernel of one thread steps before the draw. */
#include "kernels/lib/random/draw.h"

#include <pthread.h>

#include "kernels/lib/cuda/launch.cuh"
#include "runtime/cuda/context.cuh"

namespace {

constexpr int PAGE_COUNTERS = 4096;

/* What is left of a device's latest page. None is freed: a graph may run at any later time. */
struct counter_page {
    uint64_t context;
    uint64_t *next;
    int left;
};

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
counter_page pages[OWK_MAX_CUDA_DEVICES];

cudaError_t renew(counter_page &page, uint64_t context) {
    void *counters = nullptr;
    cudaError_t error = cudaMalloc(&counters, PAGE_COUNTERS * sizeof(uint64_t));
    if (error == cudaSuccess)
        error = owk_cuda_clear_now(counters, PAGE_COUNTERS * sizeof(uint64_t));
    if (error == cudaSuccess)
        page = {context, static_cast<uint64_t *>(counters), PAGE_COUNTERS};
    else
        owk_cuda_succeeds(cudaFree(counters));
    return error;
}

ow_status new_counter(int32_t index, uint64_t **counter) {
    const uint64_t context = owk_cuda_context_id(index);
    counter_page &page = pages[index];
    ow_status status = OW_OK;
    pthread_mutex_lock(&lock);
    if (page.left == 0 || page.context != context)
        status = owk_set_up("allocate a graph's counter", [&] { return renew(page, context); });
    if (status == OW_OK) {
        *counter = page.next++;
        page.left--;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

struct count_job {
    uint64_t *runs;
};

__global__ void count_run(OWK_JOB count_job job) { ++*job.runs; }

} // namespace

ow_status owk_begin_draw(owk_call *call, ow_generator *generator, owk_draw *draw) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    OWK_TRY(owk_cuda_status(cudaStreamIsCapturing(owk_cuda_stream(call->device), &capture),
                            "look for a capture"));
    uint64_t *runs = nullptr;
    if (capture != cudaStreamCaptureStatusNone) {
        OWK_TRY(new_counter(call->device.index, &runs));
        OWK_TRY(owk_launch(call->device, count_run, 1, count_job{runs}, 1));
    }
    *draw = {owk_generator_advance(generator), runs};
    return OW_OK;
}
