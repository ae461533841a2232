/* A tensor's insides. Kernels read these fields; only the runtime writes them. */
#pragma once

#include "runtime/tensor/dtype.h"
#include "runtime/tensor/geometry.h"
#include "runtime/tensor/storage.h"

OWK_BEGIN_C

struct ow_tensor {
    owk_block self;
    int64_t references; /* atomic */
    owk_storage *storage;
    int64_t offset; /* of the element at index 0, in bytes; an empty tensor's may be past the end */
    ow_dtype dtype;
    owk_geometry geometry;
};

struct ow_tensor_list {
    owk_block self;
    size_t size;
    ow_tensor **items;
};

/* It may have any alignment: load and store through memcpy. */
static inline char *owk_data(const ow_tensor *tensor) {
    const owk_storage *storage = tensor->storage;
    return tensor->offset < storage->size ? storage->data + tensor->offset : storage->data;
}

static inline int64_t owk_numel(const ow_tensor *tensor) {
    return owk_element_count(&tensor->geometry);
}

static inline ow_ints owk_shape(const ow_tensor *tensor) { return owk_shape_of(&tensor->geometry); }
static inline ow_device owk_device(const ow_tensor *tensor) { return tensor->storage->device; }

/* A 0-d tensor counts as having one dimension. */
static inline int64_t owk_size_along(const ow_tensor *tensor, int dim) {
    return tensor->geometry.ndim ? tensor->geometry.shape[dim] : 1;
}

/* On fresh storage that covers its strides. */
ow_status owk_tensor_allocate(ow_dtype dtype, const owk_geometry *geometry, ow_device device,
                              ow_tensor **tensor);

/* The same, with no elements behind it. */
ow_status owk_tensor_placeholder(ow_dtype dtype, const owk_geometry *geometry, ow_device device,
                                 ow_tensor **tensor);

/* Refuses a placeholder. */
ow_status owk_check_elements(const char *name, const ow_tensor *tensor);

/* Retain and release for the library's own references, of which no scope knows. They take NULL. */
static inline ow_tensor *owk_tensor_hold(const ow_tensor *tensor) {
    ow_tensor *shared = (ow_tensor *)tensor;
    if (shared)
        owk_count_up(&shared->references);
    return shared;
}

void owk_tensor_drop(ow_tensor *tensor);
void owk_tensor_list_drop(ow_tensor_list *list);
void owk_value_drop(ow_value *value);

/* The caller answers for the view lying inside the storage. */
ow_status owk_tensor_view(owk_storage *storage, ow_dtype dtype, const owk_geometry *geometry,
                          int64_t offset, ow_tensor **tensor);

/* Gives it a dense geometry over its storage, which grows if it must. */
ow_status owk_tensor_resize(ow_tensor *tensor, const owk_geometry *geometry);

/* Its items start as NULL. */
ow_status owk_tensor_list_create(size_t size, ow_tensor_list **list);

/* Ends a public function that makes a tensor: `made` goes to `result`, or is discarded. */
ow_status owk_deliver(const char *function, ow_status status, ow_tensor *made, ow_tensor **result);

/* ow_tensor_wrap_strided, less the callback and the function's name in the message. */
ow_status owk_tensor_borrow(void *data, ow_dtype dtype, ow_ints shape, const ow_ints *strides,
                            ow_device device, bool read_only, ow_tensor **tensor);

OWK_END_C
