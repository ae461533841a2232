/* Making, resizing and releasing tensors. */
#include "runtime/tensor/tensor.h"

#include "runtime/platform/error.h"
#include "runtime/tensor/device.h"
#include "runtime/tensor/scope.h"

enum { MOST_BYTES_WITHIN = 256 };

/* A new tensor is one block with its storage, and with its elements if they are few. The block goes
 * when the storage does. On the CPU even no elements have an address, since C allows no arithmetic
 * on NULL. */
typedef struct first_tensor {
    owk_storage storage;
    ow_tensor tensor;
    _Alignas(OWK_MAX_ELEMENT_SIZE) char elements[];
} first_tensor;

OWK_INLINE ow_tensor *describe(ow_tensor *tensor, owk_storage *storage, ow_dtype dtype,
                               const owk_geometry *geometry, int64_t offset) {
    tensor->references = 1;
    tensor->storage = storage;
    tensor->offset = offset;
    tensor->dtype = dtype;
    owk_geometry_copy(&tensor->geometry, geometry);
    return tensor;
}

/* Its storage has no data yet. NULL after a failure, which is OW_ERROR_OUT_OF_MEMORY. */
OWK_INLINE first_tensor *create(ow_dtype dtype, const owk_geometry *geometry, owk_span span,
                                ow_device device, int64_t bytes_within) {
    first_tensor *first = owk_new(sizeof *first + (size_t)bytes_within);
    if (!first)
        return NULL;
    owk_storage *storage = &first->storage;
    storage->references = 1;
    storage->exports = 0;
    storage->size = span.high - span.low;
    storage->device = device;
    storage->is_borrowed = storage->is_read_only = storage->is_wrapped_number = false;
    storage->is_placeholder = false;
    storage->owned.data = NULL;
    storage->release = NULL;
    first->tensor.self.data = NULL;
    describe(&first->tensor, storage, dtype, geometry, -span.low);
    return first;
}

ow_status owk_tensor_allocate(ow_dtype dtype, const owk_geometry *geometry, ow_device device,
                              ow_tensor **tensor) {
    owk_span span;
    OWK_TRY(owk_span_of(geometry, owk_size_of(dtype), &span));
    const int64_t size = span.high - span.low;
    const bool is_within = owk_is_cpu(device) && size < MOST_BYTES_WITHIN;
    first_tensor *first = create(dtype, geometry, span, device, is_within ? size : 0);
    if (!first)
        return OW_ERROR_OUT_OF_MEMORY;
    const ow_status status =
        is_within ? OW_OK : owk_allocate((size_t)size, device, &first->storage.owned);
    if (status != OW_OK) {
        owk_delete(first);
        return status;
    }
    first->storage.data = is_within ? first->elements : first->storage.owned.data;
    *tensor = &first->tensor;
    return OW_OK;
}

ow_status owk_tensor_placeholder(ow_dtype dtype, const owk_geometry *geometry, ow_device device,
                                 ow_tensor **tensor) {
    owk_span span;
    OWK_TRY(owk_span_of(geometry, owk_size_of(dtype), &span));
    first_tensor *first = create(dtype, geometry, span, device, 0);
    if (!first)
        return OW_ERROR_OUT_OF_MEMORY;
    first->storage.data = first->elements;
    first->storage.is_placeholder = true;
    *tensor = &first->tensor;
    return OW_OK;
}

ow_status owk_check_elements(const char *name, const ow_tensor *tensor) {
    if (tensor->storage->is_placeholder)
        return owk_fail(OW_ERROR_ARGUMENT, "%s is a placeholder, which has no elements", name);
    return OW_OK;
}

ow_status owk_tensor_view(owk_storage *storage, ow_dtype dtype, const owk_geometry *geometry,
                          int64_t offset, ow_tensor **tensor) {
    ow_tensor *view = owk_new(sizeof *view);
    if (!view)
        return OW_ERROR_OUT_OF_MEMORY;
    owk_count_up(&storage->references);
    *tensor = describe(view, storage, dtype, geometry, offset);
    return OW_OK;
}

ow_status owk_tensor_resize(ow_tensor *tensor, const owk_geometry *geometry) {
    const int64_t bytes = owk_element_count(geometry) * owk_size_of(tensor->dtype);
    if (bytes > 0)
        OWK_TRY(owk_storage_reserve(tensor->storage, tensor->offset + bytes));
    owk_geometry_copy(&tensor->geometry, geometry);
    return OW_OK;
}

ow_status owk_deliver(const char *function, ow_status status, ow_tensor *made, ow_tensor **result) {
    if (status == OW_OK && result && owk_any_scope_is_open())
        status = owk_scope_adopt(&(ow_value){OW_TYPE_TENSOR, .as.tensor = made}, 1);
    if (result)
        *result = status == OW_OK ? made : NULL;
    if (!result || status != OW_OK)
        owk_tensor_drop(made);
    return owk_prefix_error(function, status);
}

static ow_status check_description(ow_dtype dtype, ow_ints shape, const ow_ints *strides,
                                   ow_device device, owk_geometry *geometry) {
    OWK_TRY(owk_check_dtype(dtype));
    OWK_TRY(owk_contiguous(shape, geometry));
    OWK_TRY(owk_check_device(device));
    if (strides && (strides->size != shape.size || (strides->size && !strides->data)))
        return owk_fail(OW_ERROR_SHAPE, "shape %s needs %zu strides, not %zu",
                        owk_ints_text(shape).text, shape.size, strides->data ? strides->size : 0);
    for (int d = 0; strides && d < geometry->ndim; d++)
        geometry->strides[d] = strides->data[d];
    return OW_OK;
}

ow_status ow_tensor_empty(ow_dtype dtype, ow_ints shape, ow_device device, ow_tensor **tensor) {
    owk_geometry geometry;
    ow_tensor *made = NULL;
    ow_status status = check_description(dtype, shape, NULL, device, &geometry);
    if (status == OW_OK)
        status = owk_tensor_allocate(dtype, &geometry, device, &made);
    return owk_deliver("ow_tensor_empty", status, made, tensor);
}

ow_status ow_tensor_placeholder(ow_dtype dtype, ow_ints shape, const ow_ints *strides,
                                ow_device device, ow_tensor **tensor) {
    owk_geometry geometry;
    ow_tensor *made = NULL;
    ow_status status = check_description(dtype, shape, strides, device, &geometry);
    if (status == OW_OK)
        status = owk_tensor_placeholder(dtype, &geometry, device, &made);
    return owk_deliver("ow_tensor_placeholder", status, made, tensor);
}

ow_status owk_tensor_borrow(void *data, ow_dtype dtype, ow_ints shape, const ow_ints *strides,
                            ow_device device, bool read_only, ow_tensor **tensor) {
    owk_geometry geometry;
    OWK_TRY(check_description(dtype, shape, strides, device, &geometry));
    owk_span span;
    OWK_TRY(owk_span_of(&geometry, owk_size_of(dtype), &span));
    if (span.high > 0 && !data)
        return owk_fail(OW_ERROR_ARGUMENT, "data is NULL, but shape %s is not empty",
                        owk_ints_text(shape).text);
    if ((uintptr_t)data < (uintptr_t)-span.low ||
        (uintptr_t)data > UINTPTR_MAX - (uintptr_t)span.high)
        return owk_fail(OW_ERROR_OVERFLOW, "strides %s reach outside the address space",
                        owk_ints_text(owk_strides_of(&geometry)).text);

    first_tensor *first = create(dtype, &geometry, span, device, 0);
    if (!first)
        return OW_ERROR_OUT_OF_MEMORY;
    char *const nowhere = owk_is_cpu(device) ? first->elements : NULL;
    first->storage.data = data ? (char *)data + span.low : nowhere;
    first->storage.is_borrowed = true;
    first->storage.is_read_only = read_only;
    *tensor = &first->tensor;
    return OW_OK;
}

ow_status ow_tensor_wrap(void *data, ow_dtype dtype, ow_ints shape, ow_tensor **tensor) {
    ow_tensor *made = NULL;
    const ow_status status = owk_tensor_borrow(data, dtype, shape, NULL, ow_cpu(), false, &made);
    return owk_deliver("ow_tensor_wrap", status, made, tensor);
}

ow_status ow_tensor_wrap_strided(void *data, ow_dtype dtype, ow_ints shape, const ow_ints *strides,
                                 ow_device device, bool read_only, ow_release_callback release,
                                 void *context, ow_tensor **tensor) {
    ow_tensor *made = NULL;
    ow_status status = owk_scope_reserve(1); /* a later failure would call `release` */
    if (status == OW_OK)
        status = owk_tensor_borrow(data, dtype, shape, strides, device, read_only, &made);
    if (status == OW_OK) {
        made->storage->release = release;
        made->storage->release_context = context;
    }
    return owk_deliver("ow_tensor_wrap_strided", status, made, tensor);
}

static ow_status copy_to_device(const ow_tensor *tensor, ow_device device, ow_tensor **copy) {
    if (!tensor)
        return owk_fail(OW_ERROR_ARGUMENT, "tensor is NULL");
    OWK_TRY(owk_check_elements("tensor", tensor));
    OWK_TRY(owk_check_device(device));
    OWK_TRY(owk_tensor_allocate(tensor->dtype, &tensor->geometry, device, copy));
    const owk_storage *storage = (*copy)->storage;
    if (storage->size == 0)
        return OW_OK;
    return owk_copy_bytes(storage->data, device, owk_data(tensor) - (*copy)->offset,
                          owk_device(tensor), (size_t)storage->size);
}

ow_status ow_tensor_to_device(const ow_tensor *tensor, ow_device device, ow_tensor **copy) {
    ow_tensor *made = NULL;
    const ow_status status = copy_to_device(tensor, device, &made);
    return owk_deliver("ow_tensor_to_device", status, made, copy);
}

ow_tensor *ow_tensor_retain(const ow_tensor *tensor) {
    if (owk_any_scope_is_open())
        owk_scope_note_retain(tensor);
    return owk_tensor_hold(tensor);
}

void ow_tensor_release(ow_tensor *tensor) {
    if (owk_any_scope_is_open() && tensor)
        owk_scope_note_release(tensor, owk_count_of(&tensor->references) == 1);
    owk_tensor_drop(tensor);
}

void owk_tensor_drop(ow_tensor *tensor) {
    /* A sole owner races with nobody, and is spared the atomic write. */
    if (!tensor ||
        (owk_count_of(&tensor->references) > 1 && owk_count_down(&tensor->references) > 0))
        return;
    owk_storage *storage = tensor->storage;
    if (tensor->self.data)
        owk_delete(tensor);
    owk_storage_release(storage);
}
