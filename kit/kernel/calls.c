/* What a kernel needs of <opweave/opweave.h> to call built-in operators, through the copy of
 * Opweave that hosts it. The operators' own functions are generated. */
#include <opweave/opweave.h>

#include "kit/kernel/host.h"

const char *ow_last_error(void) { return owk_attached_host->last_error(); }

ow_status ow_call(const char *name, const ow_value *arguments, size_t argument_count,
                  const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                  size_t result_capacity) {
    return owk_attached_host->call(name, arguments, argument_count, keywords, keyword_count,
                                   results, result_capacity);
}

ow_status ow_tensor_empty(ow_dtype dtype, ow_ints shape, ow_device device, ow_tensor **tensor) {
    return owk_attached_host->tensor_empty(dtype, shape, device, tensor);
}

ow_status ow_tensor_wrap_strided(void *data, ow_dtype dtype, ow_ints shape, const ow_ints *strides,
                                 ow_device device, bool read_only, ow_release_callback release,
                                 void *context, ow_tensor **tensor) {
    return owk_attached_host->tensor_wrap_strided(data, dtype, shape, strides, device, read_only,
                                                  release, context, tensor);
}

ow_status ow_tensor_wrap(void *data, ow_dtype dtype, ow_ints shape, ow_tensor **tensor) {
    return ow_tensor_wrap_strided(data, dtype, shape, NULL, ow_cpu(), false, NULL, NULL, tensor);
}

ow_tensor *ow_tensor_retain(const ow_tensor *tensor) {
    return owk_attached_host->tensor_retain(tensor);
}

void ow_tensor_release(ow_tensor *tensor) { owk_attached_host->tensor_release(tensor); }

bool ow_tensor_is_contiguous(const ow_tensor *tensor) {
    return owk_attached_host->tensor_is_contiguous(tensor);
}

ow_status ow_tensor_get(const ow_tensor *tensor, ow_ints index, ow_scalar *value) {
    return owk_attached_host->tensor_get(tensor, index, value);
}

size_t ow_tensor_list_size(const ow_tensor_list *list) {
    return owk_attached_host->tensor_list_size(list);
}

ow_tensor *ow_tensor_list_get(const ow_tensor_list *list, size_t index) {
    return owk_attached_host->tensor_list_get(list, index);
}

void ow_tensor_list_release(ow_tensor_list *list) { owk_attached_host->tensor_list_release(list); }
