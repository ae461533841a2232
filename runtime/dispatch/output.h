/* How a shape rule states its tensor results. A kernel whose output size depends on the data calls
 * owk_output itself, once it knows. A result that is never stated is left out: it stays NULL. */
#pragma once

#include "runtime/dispatch/call.h"

OWK_BEGIN_C

/* Allocates result `index`, contiguous, or checks the caller's tensor for it, which may have any
 * strides. */
ow_status owk_output(owk_call *call, int index, ow_dtype dtype, ow_ints shape);

/* The same, with the strides and the device that a fresh one gets. */
ow_status owk_output_as(owk_call *call, int index, ow_dtype dtype, const owk_geometry *geometry,
                        ow_device device);

/* The same, with the shape of `model`, and the strides that owk_dense gives for it. */
ow_status owk_output_like(owk_call *call, int index, ow_dtype dtype, const ow_tensor *model,
                          ow_memory_format format, ow_device device);

/* A view of `base`'s storage, whose element 0 is `offset` bytes from base's. */
ow_status owk_output_view(owk_call *call, int index, const ow_tensor *base, ow_dtype dtype,
                          const owk_geometry *geometry, int64_t offset);

/* An argument whose elements the kernel writes. */
ow_status owk_output_in_place(owk_call *call, int index, ow_tensor *argument);

/* An argument that is returned with its elements untouched. */
void owk_output_argument(owk_call *call, int index, const ow_tensor *argument);

/* A `Tensor[]` result, whose items the shape rule then makes. */
ow_status owk_output_list(owk_call *call, int index, size_t size, ow_tensor ***items);

/* Refuses a caller's tensor for result `index` that cannot be written, whatever its shape. */
ow_status owk_check_output(const owk_call *call, int index, const ow_tensor *output);

/* What a composite gives to its calls in place of an output. It has a device, but no dtype. */
typedef struct owk_blank {
    ow_tensor tensor;
    owk_storage storage;
    owk_call *lender; /* in whose scratch the result is made; if NULL, it is allocated */
} owk_blank;

static inline void owk_blank_init(owk_blank *blank, ow_device device, owk_call *lender) {
    blank->tensor.dtype = OW_DTYPE_NONE;
    blank->tensor.storage = &blank->storage;
    blank->storage.device = device;
    blank->lender = lender;
}

static inline bool owk_is_blank(const ow_tensor *output) {
    return output && output->dtype == OW_DTYPE_NONE;
}

/* Makes the tensor that a blank stands for. */
ow_status owk_fill_blank(const owk_call *call, const owk_blank *blank, ow_dtype dtype,
                         const owk_geometry *geometry, ow_device device, ow_tensor **tensor);

static inline ow_tensor *owk_result(const owk_call *call, int index) {
    return call->results[index].as.tensor;
}

OWK_END_C
