#include "runtime/dispatch/call.h"

#include <stdio.h>

#include "runtime/cuda/seam.h"
#include "runtime/dispatch/entry.h"
#include "runtime/dispatch/promotion.h"
#include "runtime/dispatch/trace.h"
#include "runtime/platform/error.h"

static const char *const backend_names[OWK_BACKEND_COUNT] = {"cpu", "cuda"};

/* What the arguments say of the call, gathered in one walk over them. */
typedef struct argument_summary {
    const char *device_argument; /* the argument that gave the call its device */
    const ow_tensor *first_tensor;
} argument_summary;

/* All arguments are on one device, except in a copy, which runs on the first that is no CPU. */
static ow_status merge_device(owk_call *call, argument_summary *found, const char *name,
                              ow_device device) {
    if (!found->device_argument || (call->op->crosses_devices && owk_is_cpu(call->device))) {
        call->device = device;
        found->device_argument = name;
    } else if (!owk_same_device(device, call->device) && !call->op->crosses_devices) {
        return owk_fail(OW_ERROR_DEVICE, "%s is on %s, but %s is on %s", name,
                        owk_device_text(device).text, found->device_argument,
                        owk_device_text(call->device).text);
    }
    return OW_OK;
}

static ow_status summarise_argument(owk_call *call, const owk_parameter *parameter,
                                    argument_summary *found) {
    const void *value = owk_argument(call->args, parameter);
    if (!value)
        return OW_OK;
    OWK_TRY(owk_check_argument(&parameter->info, value));
    if (parameter->info.type == OW_TYPE_DEVICE)
        return merge_device(call, found, parameter->info.name, *(const ow_device *)value);
    const ow_tensors tensors = owk_tensors_in(call->args, parameter);
    for (size_t i = 0; i < tensors.size; i++) {
        if (!tensors.data[i])
            continue;
        if (tensors.data[i]->storage->is_placeholder && call->mode != OWK_INFERS)
            return owk_check_elements(parameter->info.name, tensors.data[i]);
        if (!tensors.data[i]->storage->is_wrapped_number)
            OWK_TRY(merge_device(call, found, parameter->info.name, owk_device(tensors.data[i])));
        if (!found->first_tensor)
            found->first_tensor = tensors.data[i];
    }
    return OW_OK;
}

/* Where the named argument is None or empty, the first tensor decides; failing that, float32. */
static ow_dtype dispatch_dtype(const owk_call *call, const ow_tensor *first_tensor) {
    const owk_parameter *parameter = &call->op->parameters[call->op->dispatch_parameter];
    const ow_tensors tensors = owk_tensors_in(call->args, parameter);
    if (tensors.size && tensors.data[0])
        return tensors.data[0]->dtype;
    if (parameter->info.type == OW_TYPE_DTYPE) {
        const ow_dtype requested = *(const ow_dtype *)owk_argument(call->args, parameter);
        if (requested != OW_DTYPE_NONE)
            return requested;
    }
    return first_tensor ? first_tensor->dtype : OW_FLOAT32;
}

static ow_status refuse_cell(const owk_call *call) {
    const ow_operator *op = call->op;
    const char *dtype = ow_dtype_name(call->dtype), *backend = backend_names[call->device.type];
    char offered[768] = ""; /* with a registry's own dtypes, the list outgrows an owk_text */
    for (size_t i = 0, used = 0; i < ow_dtype_count() && used < sizeof offered; i++)
        if (owk_set_has(op->offered[call->device.type], ow_dtype_at(i)))
            used += (size_t)snprintf(offered + used, sizeof offered - used, "%s%s",
                                     used ? ", " : "", ow_dtype_name(ow_dtype_at(i)));
    owk_text remedy = {""};
    if (owk_set_has(op->left_out[call->device.type], call->dtype))
        owk_append(&remedy,
                   "This slim build leaves it out: add %s to -Ddtypes, or `%s %s %s` to the "
                   "-Dselection file, and rebuild.",
                   dtype, op->name, dtype, backend);
    else if (owk_set_has(op->servable[call->device.type], call->dtype))
        owk_append(&remedy, "To add it, put `%s_%s: true` under %s in ops.yaml and rebuild.",
                   backend, dtype, op->derived_from ? op->derived_from : op->name);
    else
        owk_append(&remedy, "Its kernel cannot serve %s there.", dtype);
    return owk_fail(OW_ERROR_UNSUPPORTED, "%s is not supported on %s (supported: %s). %s", dtype,
                    backend, offered[0] ? offered : "nothing", remedy.text);
}

ow_status owk_call_begin(owk_call *call, const ow_operator *op, const void *args,
                         ow_tensor *const *given) {
    owk_call_init(call, op, args, given);
    return owk_check_call(call);
}

ow_status owk_check_call(owk_call *call) {
    const ow_operator *op = call->op;
    const owk_settings *settings = owk_get_settings();
    if (settings->problem[0])
        return owk_fail(OW_ERROR_ARGUMENT, "%s", settings->problem);
    argument_summary found = {NULL, NULL};
    for (size_t i = 0; i < op->parameter_count; i++)
        OWK_TRY(summarise_argument(call, &op->parameters[i], &found));
    if (!found.device_argument && call->given && call->given[0])
        call->device = owk_device(call->given[0]);

    if (op->promotion)
        OWK_TRY(owk_promote_arguments(op, call->args, &call->dtype));
    else
        call->dtype = dispatch_dtype(call, found.first_tensor);
    if (!owk_set_has(op->offered[call->device.type], call->dtype))
        return refuse_cell(call);
    if (settings->is_tracing)
        OWK_TRY(owk_trace_cell(op, call->dtype, call->device.type));
    call->target = owk_is_cpu(call->device) ? settings->isa : OWK_TARGET_CUDA;
    if (owk_is_cpu(call->device))
        return OW_OK;
    call->stream = ow_stream_get(call->device);
    return owk_cuda_enter(call->device.index, &call->previous_cuda_device);
}

ow_status owk_call_leave(owk_call *call, ow_status status) {
    if (call->scratch)
        owk_scratch_return(call->scratch);
    if (call->previous_cuda_device >= 0)
        owk_cuda_leave(call->previous_cuda_device);
    return status == OW_ERROR_OUT_OF_MEMORY ? call->scratch_failure : status;
}

ow_status owk_call_end(owk_call *call, ow_status status, ow_value *results) {
    if (status == OW_OK && results && owk_any_scope_is_open())
        status = owk_scope_adopt(call->results, call->op->result_count);
    for (size_t i = 0; i < call->op->result_count; i++) {
        if (status != OW_OK || !results)
            owk_value_drop(&call->results[i]);
        if (results)
            results[i] = call->results[i];
    }
    status = owk_call_leave(call, status);
    return status == OW_OK ? OW_OK : owk_prefix_error(call->op->name, status);
}

void *owk_scratch_on(owk_call *call, ow_device device, int64_t size) {
    const ow_status status = owk_scratch_take((size_t)size, device, &call->scratch);
    if (status == OW_OK)
        return call->scratch->memory.data;
    call->scratch_failure = status;
    return NULL;
}

void *owk_scratch(owk_call *call, int64_t size) { return owk_scratch_on(call, call->device, size); }
