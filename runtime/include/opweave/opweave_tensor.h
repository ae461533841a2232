/* Making, reading and exchanging tensors. Include <opweave/opweave.h>, not this. */
#ifndef OPWEAVE_TENSOR_H
#define OPWEAVE_TENSOR_H

#include "opweave_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A contiguous tensor whose elements are not set. */
OW_API ow_status ow_tensor_empty(ow_dtype dtype, ow_ints shape, ow_device device,
                                 ow_tensor **tensor);

/**
 * A tensor with no elements behind it, for ow_infer; `strides` may be NULL, for contiguous ones.
 * Its data pointer is NULL, and whatever would read or write it gives OW_ERROR_ARGUMENT.
 */
OW_API ow_status ow_tensor_placeholder(ow_dtype dtype, ow_ints shape, const ow_ints *strides,
                                       ow_device device, ow_tensor **tensor);

/** Borrows contiguous CPU memory, which must outlive the tensor and its views. */
OW_API ow_status ow_tensor_wrap(void *data, ow_dtype dtype, ow_ints shape, ow_tensor **tensor);

typedef void (*ow_release_callback)(void *context);

/**
 * Borrows memory of any layout. `data` is the element at index 0. Strides count elements, and may
 * be zero or negative; NULL means contiguous. `release`, if given, is called once with `context`
 * by the thread that drops the last view of the memory, and not at all if this call fails.
 */
OW_API ow_status ow_tensor_wrap_strided(void *data, ow_dtype dtype, ow_ints shape,
                                        const ow_ints *strides, ow_device device, bool read_only,
                                        ow_release_callback release, void *context,
                                        ow_tensor **tensor);

/**
 * Copies a tensor to a device, or within one. The strides are kept, so all the memory that they
 * span is copied; ow_to_copy packs. A copy to the CPU is complete when this returns.
 */
OW_API ow_status ow_tensor_to_device(const ow_tensor *tensor, ow_device device, ow_tensor **copy);

/** Any thread may retain and release. Both accept NULL. */
OW_API ow_tensor *ow_tensor_retain(const ow_tensor *tensor);
OW_API void ow_tensor_release(ow_tensor *tensor);

/* Accessors give zero for NULL. Their pointers hold until the tensor is released or resized, and
 * the data pointer only until any view grows the storage. */
OW_API void *ow_tensor_data(const ow_tensor *tensor);
OW_API ow_dtype ow_tensor_dtype(const ow_tensor *tensor);
OW_API ow_device ow_tensor_device(const ow_tensor *tensor);
OW_API int64_t ow_tensor_ndim(const ow_tensor *tensor);
OW_API int64_t ow_tensor_numel(const ow_tensor *tensor);
OW_API ow_ints ow_tensor_shape(const ow_tensor *tensor);
OW_API ow_ints ow_tensor_strides(const ow_tensor *tensor);
/** In elements, from the lowest address of the storage. */
OW_API int64_t ow_tensor_storage_offset(const ow_tensor *tensor);
OW_API bool ow_tensor_is_contiguous(const ow_tensor *tensor);
OW_API bool ow_tensor_is_placeholder(const ow_tensor *tensor);
OW_API bool ow_tensor_is_read_only(const ow_tensor *tensor);
OW_API bool ow_tensor_shares_storage(const ow_tensor *first, const ow_tensor *second);

/** One element, exactly, on any device. Negative indices count from the end. */
OW_API ow_status ow_tensor_get(const ow_tensor *tensor, ow_ints index, ow_scalar *value);
/** A value that the dtype cannot hold is an error. */
OW_API ow_status ow_tensor_set(ow_tensor *tensor, ow_ints index, ow_scalar value);

OW_API size_t ow_tensor_list_size(const ow_tensor_list *list);
/** Borrowed from the list: retain it to keep it. NULL past the end. */
OW_API ow_tensor *ow_tensor_list_get(const ow_tensor_list *list, size_t index);
OW_API void ow_tensor_list_release(ow_tensor_list *list);

/* DLPack, with no copy. <dlpack/dlpack.h> defines these structs. */
struct DLManagedTensorVersioned;
struct DLManagedTensor;

/** Takes `managed` over: its deleter runs with the last view, or at once if this call fails. */
OW_API ow_status ow_tensor_from_dlpack(struct DLManagedTensorVersioned *managed,
                                       ow_tensor **tensor);
OW_API ow_status ow_tensor_from_dlpack_legacy(struct DLManagedTensor *managed, ow_tensor **tensor);

/**
 * Keeps the tensor's memory, once it is released, from being reused before the work that `stream`
 * holds now is done. It does not block, and does nothing for borrowed memory or on the CPU.
 */
OW_API ow_status ow_tensor_wait_stream(const ow_tensor *tensor, ow_stream stream);

/**
 * The storage lives, and cannot grow, until the consumer calls the deleter. A consumer on another
 * stream needs ow_stream_order before its work, and ow_tensor_wait_stream after it. The legacy
 * struct cannot carry a read-only tensor.
 */
OW_API ow_status ow_tensor_to_dlpack(const ow_tensor *tensor,
                                     struct DLManagedTensorVersioned **managed);
OW_API ow_status ow_tensor_to_dlpack_legacy(const ow_tensor *tensor,
                                            struct DLManagedTensor **managed);

#ifdef __cplusplus
}
#endif

#endif
