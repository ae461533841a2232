/* The start and end of a call, for generated entry points. An operator's table is a constant there,
 * so a plain call on the CPU folds to a few tests. Any other, and every error, goes through call.c.
 */
#pragma once

#include "runtime/dispatch/call.h"
#include "runtime/tensor/scalar.h"
#include "runtime/tensor/scope.h"

/* The instruction set plus 1, once plain calls may take the short way; until then 0. */
extern int owk_plain_target;

OWK_INLINE void owk_call_init(owk_call *call, const ow_operator *op, const void *args,
                              ow_tensor *const *given) {
    call->op = op;
    call->args = args;
    call->given = given;
    call->device = (ow_device){OW_DEVICE_CPU, 0};
    call->stream = NULL;
    call->scratch = NULL;
    call->previous_cuda_device = -1;
    call->scratch_failure = OW_ERROR_OUT_OF_MEMORY;
    call->mode = OWK_RUNS;
    call->is_in_place = false;
    for (size_t i = 0; i < op->result_count; i++)
        call->results[i] = (ow_value){.type = op->results[i].type};
}

/* Whether it can be seen at a glance to be sound, and not to need another device. */
OWK_INLINE bool owk_is_plain_argument(const ow_parameter *parameter, const void *value) {
    const ow_tensor *const *tensor = value;
    const ow_scalar *scalar = value;
    switch (parameter->type) {
    case OW_TYPE_BOOL:
    case OW_TYPE_INT:
    case OW_TYPE_GENERATOR:
    case OW_TYPE_FLOAT: return true;
    case OW_TYPE_TENSOR:
        if (!*tensor)
            return parameter->is_optional;
        return owk_is_cpu(owk_device(*tensor)) && !(*tensor)->storage->is_placeholder &&
               !(parameter->takes_number && (*tensor)->storage->is_wrapped_number);
    case OW_TYPE_SCALAR:
        return owk_is_number(*scalar) || (parameter->is_optional && scalar->kind == OW_SCALAR_NONE);
    case OW_TYPE_INTS: return ((const ow_ints *)value)->data != NULL;
    case OW_TYPE_STRING: return *(const char *const *)value || parameter->is_optional;
    case OW_TYPE_DTYPE:
    case OW_TYPE_MEMORY_FORMAT: return parameter->is_optional && owk_load_bits(value, 4) == 0;
    default: return false;
    }
}

/* The least kind of dtype that a scalar does not widen. */
OWK_INLINE owk_kind owk_kind_holding(ow_scalar_kind kind) {
    return kind == OW_SCALAR_COMPLEX ? OWK_KIND_COMPLEX
           : kind == OW_SCALAR_FLOAT ? OWK_KIND_FLOAT
                                     : OWK_KIND_UNSIGNED;
}

/* The cell's dtype, or none if the call is not plain. In a plain one nothing needs promoting. */
OWK_INLINE ow_dtype owk_plain_dtype(const ow_operator *op, const void *args) {
    ow_dtype dtype = OW_DTYPE_NONE;
    owk_kind least = OWK_KIND_BOOL;
#pragma GCC unroll 8
    for (size_t i = 0; i < op->parameter_count; i++) {
        const owk_parameter *parameter = &op->parameters[i];
        const void *value = owk_argument(args, parameter);
        if (value && !owk_is_plain_argument(&parameter->info, value))
            return OW_DTYPE_NONE;
        if (!value || !(op->promotion ? parameter->is_promoted : i == op->dispatch_parameter))
            continue;
        if (parameter->info.type == OW_TYPE_SCALAR) {
            least = (owk_kind)owk_max(least, owk_kind_holding(((const ow_scalar *)value)->kind));
        } else if (parameter->info.type == OW_TYPE_TENSOR) {
            const ow_tensor *tensor = *(const ow_tensor *const *)value;
            if (!tensor || (dtype && tensor->dtype != dtype))
                return OW_DTYPE_NONE;
            dtype = tensor->dtype;
        }
    }
    const bool is_widened = least > OWK_KIND_BOOL &&
                            (op->promotion >= OWK_PROMOTION_WIDENING || owk_kind_of(dtype) < least);
    return is_widened ? OW_DTYPE_NONE : dtype;
}

OWK_INLINE bool owk_takes_plain_calls(void) {
    return __atomic_load_n(&owk_plain_target, __ATOMIC_RELAXED) != 0;
}

/* Whether owk_call_begin is sure to accept it, and has nothing to record. */
OWK_INLINE bool owk_is_plain_call(const ow_operator *op, const void *args) {
    return owk_takes_plain_calls() &&
           owk_set_has(op->offered[OW_DEVICE_CPU], owk_plain_dtype(op, args));
}

/* As owk_call_begin. */
OWK_INLINE ow_status owk_enter(owk_call *call, const ow_operator *op, const void *args,
                               ow_tensor *const *given) {
    const int target = __atomic_load_n(&owk_plain_target, __ATOMIC_RELAXED) - 1;
    const ow_dtype dtype = owk_plain_dtype(op, args);
    if (target < 0 || !owk_set_has(op->offered[OW_DEVICE_CPU], dtype))
        return owk_call_begin(call, op, args, given);
    owk_call_init(call, op, args, given);
    call->dtype = dtype;
    call->target = (owk_target)target;
    return OW_OK;
}

/* As owk_call_end. */
OWK_INLINE ow_status owk_leave(owk_call *call, const ow_operator *op, ow_status status,
                               ow_value *results) {
    if (status != OW_OK || !results || op->result_count != 1 ||
        op->results[0].type != OW_TYPE_TENSOR || call->scratch || call->previous_cuda_device >= 0 ||
        owk_any_scope_is_open())
        return owk_call_end(call, status, results);
    results->type = OW_TYPE_TENSOR;
    results->as.tensor = call->results[0].as.tensor;
    return OW_OK;
}
