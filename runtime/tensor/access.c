/* The public accessors of a tensor and of its elements. */
#include "runtime/platform/error.h"
#include "runtime/tensor/device.h"
#include "runtime/tensor/origin.h"
#include "runtime/tensor/scalar.h"
#include "runtime/tensor/tensor.h"

void *ow_tensor_data(const ow_tensor *tensor) {
    return tensor && !tensor->storage->is_placeholder ? owk_data(tensor) : NULL;
}

ow_dtype ow_tensor_dtype(const ow_tensor *tensor) { return tensor ? tensor->dtype : OW_DTYPE_NONE; }
ow_device ow_tensor_device(const ow_tensor *tensor) {
    return tensor ? owk_device(tensor) : ow_cpu();
}
int64_t ow_tensor_ndim(const ow_tensor *tensor) { return tensor ? tensor->geometry.ndim : 0; }
int64_t ow_tensor_numel(const ow_tensor *tensor) { return tensor ? owk_numel(tensor) : 0; }
ow_ints ow_tensor_shape(const ow_tensor *tensor) {
    return tensor ? owk_shape(tensor) : (ow_ints){0};
}

ow_ints ow_tensor_strides(const ow_tensor *tensor) {
    return tensor ? owk_strides_of(&tensor->geometry) : (ow_ints){0};
}

int64_t ow_tensor_storage_offset(const ow_tensor *tensor) {
    return tensor ? tensor->offset / owk_max(owk_size_of(tensor->dtype), 1) : 0;
}

bool ow_tensor_is_contiguous(const ow_tensor *tensor) {
    return tensor && owk_is_contiguous(&tensor->geometry);
}

bool ow_tensor_is_placeholder(const ow_tensor *tensor) {
    return tensor && tensor->storage->is_placeholder;
}

bool ow_tensor_is_read_only(const ow_tensor *tensor) {
    return tensor && tensor->storage->is_read_only;
}

bool ow_tensor_shares_storage(const ow_tensor *first, const ow_tensor *second) {
    return first && second &&
           owk_storage_origin(first->storage) == owk_storage_origin(second->storage);
}

static ow_status locate(const ow_tensor *tensor, ow_ints index, char **element) {
    if (!tensor || (index.size && !index.data))
        return owk_fail(OW_ERROR_ARGUMENT, "%s is NULL", tensor ? "index" : "tensor");
    OWK_TRY(owk_check_elements("tensor", tensor));
    const owk_geometry *geometry = &tensor->geometry;
    bool is_inside = index.size == (size_t)geometry->ndim;
    int64_t offset = 0;
    for (int d = 0; is_inside && d < geometry->ndim; d++) {
        const int64_t at = index.data[d] < 0 ? index.data[d] + geometry->shape[d] : index.data[d];
        is_inside = at >= 0 && at < geometry->shape[d];
        offset += is_inside ? at * geometry->strides[d] : 0;
    }
    if (!is_inside)
        return owk_fail(OW_ERROR_INDEX, "index %s is not in shape %s", owk_ints_text(index).text,
                        owk_shape_text(tensor).text);
    *element = owk_data(tensor) + offset * owk_size_of(tensor->dtype);
    return OW_OK;
}

static ow_status get(const ow_tensor *tensor, ow_ints index, ow_scalar *value) {
    char *address;
    owk_element element;
    OWK_TRY(locate(tensor, index, &address));
    OWK_TRY(owk_copy_bytes(element.bytes, ow_cpu(), address, owk_device(tensor),
                           ow_dtype_size(tensor->dtype)));
    *value = owk_scalar_from_element(element.bytes, tensor->dtype);
    return OW_OK;
}

ow_status ow_tensor_get(const ow_tensor *tensor, ow_ints index, ow_scalar *value) {
    ow_scalar found = ow_none();
    const ow_status status = get(tensor, index, &found);
    if (value)
        *value = found;
    return owk_prefix_error("ow_tensor_get", status);
}

static ow_status set(ow_tensor *tensor, ow_ints index, ow_scalar value) {
    char *address;
    OWK_TRY(locate(tensor, index, &address));
    if (tensor->storage->is_read_only)
        return owk_fail(OW_ERROR_READ_ONLY, "the tensor is read-only");
    if (!owk_is_number(value))
        return owk_fail(OW_ERROR_ARGUMENT, "value is not a number");
    OWK_TRY(owk_check_fill("value", value, tensor->dtype));
    const owk_element element = owk_scalar_to_element(value, tensor->dtype);
    return owk_copy_bytes(address, owk_device(tensor), element.bytes, ow_cpu(),
                          ow_dtype_size(tensor->dtype));
}

ow_status ow_tensor_set(ow_tensor *tensor, ow_ints index, ow_scalar value) {
    return owk_prefix_error("ow_tensor_set", set(tensor, index, value));
}
