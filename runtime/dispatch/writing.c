#include "runtime/dispatch/writing.h"

#include "runtime/platform/error.h"
#include "runtime/tensor/overlap.h"

/* The argument that writing to `output` would spoil, if any. It may itself be a written argument,
 * but only once. */
static const char *spoiled_argument(const owk_call *call, const ow_tensor *output) {
    bool is_met = false;
    for (size_t i = 0; i < call->op->parameter_count; i++) {
        const owk_parameter *parameter = &call->op->parameters[i];
        const bool is_written = parameter->info.is_written;
        const ow_tensors inputs = owk_tensors_in(call->args, parameter);
        for (size_t j = 0; j < inputs.size; j++) {
            const ow_tensor *input = inputs.data[j];
            if (input == output && is_written && !is_met)
                is_met = true;
            else if (input &&
                     !(call->op->is_pointwise && !is_written && owk_same_elements(input, output)) &&
                     owk_overlap(input, output))
                return parameter->info.name;
        }
    }
    return NULL;
}

ow_status owk_check_writable(const ow_tensor *output) {
    if (output->storage->is_read_only)
        return owk_fail(OW_ERROR_READ_ONLY, "is read-only");
    if (owk_overlaps_itself(output))
        return owk_fail(OW_ERROR_OVERLAP, "overlaps itself: its shape is %s and its strides are %s",
                        owk_shape_text(output).text, owk_ints_text(ow_tensor_strides(output)).text);
    return OW_OK;
}

ow_status owk_check_writing(const owk_call *call, const ow_tensor *output) {
    if (output->storage->is_placeholder && call->mode != OWK_INFERS)
        return owk_fail(OW_ERROR_ARGUMENT, "is a placeholder, which has no elements");
    OWK_TRY(owk_check_writable(output));
    const char *spoiled = spoiled_argument(call, output);
    return spoiled ? owk_fail(OW_ERROR_OVERLAP, "overlaps %s", spoiled) : OW_OK;
}

ow_status owk_check_written_arguments(const owk_call *call) {
    for (size_t i = 0; i < call->op->parameter_count; i++) {
        const ow_parameter *info = &call->op->parameters[i].info;
        const ow_tensors tensors = owk_tensors_in(call->args, &call->op->parameters[i]);
        for (size_t j = 0; j < tensors.size && info->is_written; j++) {
            const ow_status status =
                tensors.data[j] ? owk_check_writing(call, tensors.data[j]) : OW_OK;
            if (status != OW_OK && info->type == OW_TYPE_TENSORS)
                return owk_fail(status, "%s[%zu] %s", info->name, j, ow_last_error());
            if (status != OW_OK)
                return owk_fail(status, "%s %s", info->name, ow_last_error());
        }
    }
    return OW_OK;
}
