/* The calls and results of <opweave/kernel.h>, through the copy of Opweave that hosts it. */
#include <opweave/private/context.h>

#include <stdarg.h>
#include <stdio.h>

#include "kit/kernel/host.h"

#pragma weak ow_register

_Static_assert(OW_KERNEL_VERSION == OWK_ATTACHMENT_VERSION, "they are one version");

const owk_host *owk_claimant, *owk_attached_host;

ow_status owk_run_outside(const owk_outside_operator *op, const void *args,
                          ow_tensor *const *outputs, ow_value *results) {
    if (!__atomic_load_n(&owk_attached_host, __ATOMIC_ACQUIRE)) {
        for (size_t i = 0; results && i < op->result_count; i++)
            memset(&results[i], 0, sizeof *results);
        OW_TRY(ow_register ? ow_register(&owk_outside_registry) : OW_ERROR_NOT_FOUND);
    }
    return owk_attached_host->run(*op->registered, args, outputs, results);
}

ow_dtype ow_context_dtype(const ow_context *call) { return call->checked->dtype; }
ow_device ow_context_device(const ow_context *call) { return call->checked->device; }
ow_stream ow_context_stream(const ow_context *call) { return call->checked->stream; }

ow_status ow_fail(ow_status status, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    owk_attached_host->set_message("%s", message);
    return status;
}

static bool has_result(const ow_context *call, int index, ow_type type) {
    return (size_t)index < call->op->result_count && call->op->results[index]->type == type;
}

static ow_status state(ow_context *call, int index, ow_type type) {
    if (!has_result(call, index, type))
        return ow_fail(OW_ERROR_TYPE,
                       "its kernel states result %d as what the schema does not have", index);
    if (call->stated >> index & 1)
        return ow_fail(OW_ERROR_ARGUMENT, "its kernel states result %d twice", index);
    call->stated |= 1U << index;
    return OW_OK;
}

ow_status owk_check_stated(const ow_context *call) {
    for (size_t i = 0; i < call->op->result_count; i++)
        if (!(call->stated >> i & 1))
            return ow_fail(OW_ERROR_ARGUMENT, "its kernel never states result %zu", i);
    return OW_OK;
}

ow_status ow_output(ow_context *call, int index, ow_dtype dtype, ow_ints shape) {
    OW_TRY(state(call, index, OW_TYPE_TENSOR));
    if (strcmp(ow_dtype_name(dtype), ow_dtype_name(OW_DTYPE_NONE)) == 0)
        return ow_fail(OW_ERROR_TYPE, "result %d cannot have dtype %d", index, (int)dtype);
    return owk_attached_host->output(call->checked->call, index, dtype, shape);
}

ow_status owk_output_in_order_of(ow_context *call, int index, ow_dtype dtype, ow_ints shape,
                                 const ow_tensor *model) {
    OW_TRY(state(call, index, OW_TYPE_TENSOR));
    return owk_attached_host->output_in_order_of(call->checked->call, index, dtype, shape, model);
}

ow_status ow_output_in_place(ow_context *call, int index, ow_tensor *argument) {
    OW_TRY(state(call, index, OW_TYPE_TENSOR));
    return owk_attached_host->output_in_place(call->checked->call, index, argument);
}

ow_status ow_output_view(ow_context *call, int index, const ow_tensor *base, ow_ints shape,
                         ow_ints strides, int64_t offset) {
    OW_TRY(state(call, index, OW_TYPE_TENSOR));
    if (strides.size != shape.size)
        return ow_fail(OW_ERROR_SHAPE, "the view has %zu sizes, but %zu strides", shape.size,
                       strides.size);
    return owk_attached_host->output_view(call->checked->call, index, base, shape, strides.data,
                                          offset);
}

ow_status ow_output_list(ow_context *call, int index, ow_dtype dtype, const ow_ints *shapes,
                         size_t count) {
    ow_tensor **items;
    OW_TRY(state(call, index, OW_TYPE_TENSOR_LIST));
    OW_TRY(owk_attached_host->output_list(call->checked->call, index, count, &items));
    call->lists[index].data = items;
    call->lists[index].size = count;
    for (size_t i = 0; i < count; i++)
        OW_TRY(owk_attached_host->tensor_empty(dtype, shapes[i], call->checked->device, &items[i]));
    return OW_OK;
}

ow_status ow_output_scalar(ow_context *call, int index, ow_scalar value) {
    ow_value made = {OW_TYPE_SCALAR, .as.scalar = value};
    if (value.kind == OW_SCALAR_BOOL && has_result(call, index, OW_TYPE_BOOL))
        made = (ow_value){OW_TYPE_BOOL, .as.boolean = value.as.boolean};
    else if (value.kind == OW_SCALAR_INT && has_result(call, index, OW_TYPE_INT))
        made = (ow_value){OW_TYPE_INT, .as.integer = value.as.integer};
    else if (value.kind == OW_SCALAR_FLOAT && has_result(call, index, OW_TYPE_FLOAT))
        made = (ow_value){OW_TYPE_FLOAT, .as.real = value.as.real};
    OW_TRY(state(call, index, made.type));
    call->checked->results[index] = made;
    return OW_OK;
}

ow_tensor *ow_result(const ow_context *call, int index) {
    return has_result(call, index, OW_TYPE_TENSOR) ? call->checked->results[index].as.tensor : NULL;
}

ow_tensor *ow_result_item(const ow_context *call, int index, size_t item) {
    const bool is_there =
        has_result(call, index, OW_TYPE_TENSOR_LIST) && item < call->lists[index].size;
    return is_there ? call->lists[index].data[item] : NULL;
}

void *ow_scratch(ow_context *call, int64_t count, size_t size) {
    int64_t bytes;
    if (count >= 0 && !__builtin_mul_overflow(count, size, &bytes))
        return owk_attached_host->scratch(call->checked->call, bytes ? bytes : 1);
    ow_fail(OW_ERROR_OUT_OF_MEMORY, "no scratch holds %" PRId64 " items of %zu bytes", count, size);
    return NULL;
}

int ow_workers_for(int64_t bytes) { return owk_attached_host->workers_for(bytes); }

void ow_parallel(int workers, int64_t count, int64_t grain, ow_task *task, void *job) {
    if (count > 0)
        owk_attached_host->parallel(workers < 1 ? 1 : workers, count, grain < 1 ? 1 : grain, task,
                                    job);
}
