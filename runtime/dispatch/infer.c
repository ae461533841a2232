/* What a call would give, from its checks and its shape rule alone. */
#include "runtime/dispatch/entry.h"
#include "runtime/dispatch/output.h"
#include "runtime/platform/error.h"

/* A view, or an argument that is returned, still has the caller's elements. */
static ow_status make_placeholder(ow_tensor **tensor) {
    ow_tensor *real = *tensor;
    if (real->storage->is_placeholder)
        return OW_OK;
    OWK_TRY(owk_tensor_placeholder(real->dtype, &real->geometry, owk_device(real), tensor));
    (*tensor)->storage->size = real->storage->size;
    (*tensor)->storage->is_read_only = real->storage->is_read_only;
    (*tensor)->offset = real->offset;
    owk_tensor_drop(real);
    return OW_OK;
}

static bool has_output_mask(const ow_operator *op) {
    for (size_t i = 0; i < op->parameter_count; i++)
        if (op->parameters[i].info.type == OW_TYPE_BOOLS)
            return true;
    return false;
}

/* What the shape rule has not stated is left out by a mask, or else is the kernel's to state. */
static ow_status finish_result(const ow_operator *op, ow_value *result) {
    if (result->type == OW_TYPE_TENSOR && !result->as.tensor)
        return has_output_mask(op) ? OW_OK : owk_fail_for_data();
    if (result->type == OW_TYPE_TENSOR)
        return make_placeholder(&result->as.tensor);
    if (result->type != OW_TYPE_TENSOR_LIST) {
        *result = ow_value_none();
        return OW_OK;
    }
    const ow_tensor_list *list = result->as.tensor_list;
    if (!list)
        return owk_fail_for_data();
    for (size_t i = 0; i < list->size; i++)
        OWK_TRY(list->items[i] ? make_placeholder(&list->items[i]) : owk_fail_for_data());
    return OW_OK;
}

static ow_status infer(owk_call *call) {
    const ow_operator *op = call->op;
    if (!op->shape_rule)
        return owk_fail(OW_ERROR_UNSUPPORTED,
                        "its library is too old to give shapes without computing; rebuild it");
    if (!op->is_foreach)
        OWK_TRY(owk_check_call(call));
    OWK_TRY(op->shape_rule(call, call->args));
    for (size_t i = 0; i < op->result_count; i++)
        OWK_TRY(finish_result(op, &call->results[i]));
    return OW_OK;
}

ow_status owk_infer(const ow_operator *op, const void *args, ow_tensor *const *outputs,
                    ow_value *results) {
    owk_call call;
    owk_call_init(&call, op, args, outputs);
    call.mode = OWK_INFERS;
    ow_scope *scope = owk_scope_pause();
    const ow_status status = infer(&call);
    owk_scope_resume(scope);
    return owk_call_end(&call, status, results);
}

ow_status owk_fail_for_data(void) {
    return owk_fail(OW_ERROR_DATA_DEPENDENT,
                    "the size of a result depends on the data, so only the call can tell it");
}
