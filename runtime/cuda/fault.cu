#include "runtime/cuda/fault.cuh"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/cuda/context.cuh"

namespace {

/* Never freed: a captured graph may write its record at any later time. */
struct stream_record {
    owk_fault_record *fault;
    int *is_claimed;
    int32_t device;
    uint64_t context;
    ow_stream stream;
    pthread_t thread;
    stream_record *next;
};

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
stream_record *records;

/* The default stream has two handles, and one handle names a different stream on each thread. */
ow_stream canonical(ow_stream stream) { return stream == cudaStreamLegacy ? nullptr : stream; }

stream_record *find(int32_t device, uint64_t context, ow_stream stream) {
    for (stream_record *record = records; record; record = record->next)
        if (record->device == device && record->context == context &&
            record->stream == canonical(stream) &&
            (stream != cudaStreamPerThread || pthread_equal(record->thread, pthread_self())))
            return record;
    return nullptr;
}

/* With unified addressing, mapped memory has the same address on the host and on the device. */
cudaError_t add(int32_t device, uint64_t context, ow_stream stream, stream_record **record) {
    void *fault = nullptr, *is_claimed = nullptr, *added = malloc(sizeof **record);
    cudaError_t error = added ? cudaMalloc(&is_claimed, sizeof(int)) : cudaErrorMemoryAllocation;
    if (error == cudaSuccess)
        error = owk_cuda_clear_now(is_claimed, sizeof(int));
    if (error == cudaSuccess)
        error = cudaHostAlloc(&fault, sizeof(owk_fault_record),
                              cudaHostAllocPortable | cudaHostAllocMapped);
    if (error != cudaSuccess) {
        owk_cuda_succeeds(cudaFree(is_claimed));
        free(added);
        return error;
    }
    *record = static_cast<stream_record *>(added);
    **record = {static_cast<owk_fault_record *>(fault),
                static_cast<int *>(is_claimed),
                device,
                context,
                canonical(stream),
                pthread_self(),
                records};
    *(*record)->fault = {};
    records = *record;
    return cudaSuccess;
}

/* Leaves `fault` as it is if the stream has none. */
ow_status take_fault(int32_t index, ow_stream stream, owk_fault_record *fault) {
    const uint64_t context = owk_cuda_context_id(index);
    ow_status status = OW_OK;
    pthread_mutex_lock(&lock);
    const stream_record *record = find(index, context, stream);
    if (record && __atomic_load_n(&record->fault->is_written, __ATOMIC_ACQUIRE)) {
        *fault = *record->fault;
        __atomic_store_n(&record->fault->is_written, 0, __ATOMIC_RELEASE);
        status = owk_set_up("clear a stream's error record",
                            [=] { return owk_cuda_clear_now(record->is_claimed, sizeof(int)); });
    }
    pthread_mutex_unlock(&lock);
    return status;
}

} // namespace

ow_status owk_prepare_fault(const owk_call *call, owk_fault_formatter wording, owk_fault *fault) {
    const int32_t index = call->device.index;
    const uint64_t context = owk_cuda_context_id(index);
    ow_status status = OW_OK;
    pthread_mutex_lock(&lock);
    stream_record *record = find(index, context, call->stream);
    if (!record)
        status = owk_set_up("allocate a stream's error record",
                            [&] { return add(index, context, call->stream, &record); });
    pthread_mutex_unlock(&lock);
    if (record)
        *fault = {record->is_claimed, record->fault, call->op->name, wording, call->dtype};
    return status;
}

ow_status owk_report_fault(int32_t index, ow_stream stream) {
    owk_fault_record fault = {};
    OWK_TRY(owk_on_device(index, [&] { return take_fault(index, stream, &fault); }));
    if (!fault.is_written)
        return OW_OK;
    const ow_status status = fault.wording(fault.dtype, fault.found);
    return owk_prefix_error("an earlier call on this stream failed",
                            owk_prefix_error(fault.operator_name, status));
}
