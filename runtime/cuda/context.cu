/* The thread's current device. CUDA's runtime cannot tell a thread that is on device 0 from one
 * that has chosen none, nor see a reset, so the driver is asked. */
#include "runtime/cuda/context.cuh"

#include <dlfcn.h>
#include <pthread.h>

#ifdef __CUDACC__
/* The runtime has loaded the driver by now. The test shim has its own form. */
static void *owk_driver_function(const char *name) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return library ? dlsym(library, name) : nullptr;
}
#endif

namespace {

constexpr int32_t UNCHANGED = -1, NO_CONTEXT = INT32_MAX;

/* Each gives 0 for success. Where one is missing, the runtime's view has to do. */
struct driver_functions {
    int (*get_current)(void **context);
    int (*set_current)(void *context);
    int (*get_id)(void *context, unsigned long long *id);
} functions;

template <class Function> void find(const char *name, Function *&function) {
    function = reinterpret_cast<Function *>(owk_driver_function(name));
}

const driver_functions &driver() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] {
        find("cuCtxGetCurrent", functions.get_current);
        find("cuCtxSetCurrent", functions.set_current);
        find("cuCtxGetId", functions.get_id);
    });
    return functions;
}

bool has_no_context() {
    void *context = nullptr;
    return driver().get_current && driver().set_current && driver().get_current(&context) == 0 &&
           !context;
}

} // namespace

/* A thread with no context counts as on device 0, but going back there with cudaSetDevice would
 * make a context on that card, which takes hundreds of megabytes. */
ow_status owk_cuda_enter(int32_t index, int32_t *previous) {
    OWK_TRY(owk_cuda_check(index));
    int current = NO_CONTEXT;
    if (!has_no_context())
        OWK_TRY(owk_cuda_status(cudaGetDevice(&current), "find the current device"));
    if (current != index)
        OWK_TRY(owk_cuda_status(cudaSetDevice(index), "switch to the device"));
    *previous = current == index || (current == NO_CONTEXT && index == 0) ? UNCHANGED : current;
    return OW_OK;
}

void owk_cuda_leave(int32_t previous) {
    if (previous == NO_CONTEXT)
        driver().set_current(nullptr);
    else if (previous != UNCHANGED)
        owk_cuda_succeeds(cudaSetDevice(previous));
}

uint64_t owk_cuda_context_id(int32_t index) {
    unsigned long long id = 0;
    /* After a reset there is none until the device is used again. */
    if (driver().get_id && driver().get_id(nullptr, &id) != 0 &&
        owk_cuda_succeeds(cudaSetDevice(index)))
        driver().get_id(nullptr, &id);
    return id;
}

cudaError_t owk_cuda_clear_now(void *memory, size_t size) {
    cudaStream_t own = nullptr;
    cudaError_t error = cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    if (error != cudaSuccess)
        return error;
    error = cudaMemsetAsync(memory, 0, size, own);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(own);
    owk_cuda_succeeds(cudaStreamDestroy(own));
    return error;
}
