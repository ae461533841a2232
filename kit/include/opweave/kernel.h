/**
 * All that the shape rules and kernels of your own registry need, in C, C++ and CUDA.
 *
 * Every later release keeps what is here, but for names and fields that end in an underscore. A
 * kernel may call these functions, and the makers of scalars and devices such as ow_int. From
 * <opweave/opweave.h> it may also call the built-in operators, and what docs/extending.md lists.
 */
#ifndef OPWEAVE_KERNEL_H
#define OPWEAVE_KERNEL_H

#include <inttypes.h>
#include <opweave/opweave_types.h>
#include <opweave/private/elements.h>

/** It grows with each addition. A library runs on any Opweave of its own version or later. */
#define OW_KERNEL_VERSION 2

/* A family's `cpu` and `cuda` sources are compiled once for each target, with OW_TARGET set to
 * portable, avx2, avx512, neon or cuda. If it is specialised, they are also compiled for each
 * variant in use, with OW_WIDTH set to the bytes of an element, or for `compute` to those of the
 * compute type, whose dtype is then OW_COMPUTE. */

#define OW_PASTE_(a, b) a##_##b
#define OW_JOIN_(a, b) OW_PASTE_(a, b)

/** A name of its own in each compilation, for a function that several sources share. */
#ifdef OW_VARIANT_
#define OW_INSTANCE(name) OW_JOIN_(OW_JOIN_(name, OW_VARIANT_), OW_TARGET)
#else
#define OW_INSTANCE(name) OW_JOIN_(name, OW_TARGET)
#endif

/** The function that is dispatched to for a kernel of kernels.yaml. */
#define OW_KERNEL(name) OW_INSTANCE(ow_kernel_##name)

/** For a function in a header that both C and CUDA kernels call. */
#define OW_INLINE OWK_INLINE

/** Returns from the calling function if `step` fails. */
#define OW_TRY(step) OWK_TRY((step))

#ifdef __cplusplus
extern "C" {
#endif

/** One call of an operator. */
typedef struct ow_context ow_context;

/** The dtype of its cell; the device that has its arguments; and there, the current stream. */
ow_dtype ow_context_dtype(const ow_context *call);
ow_device ow_context_device(const ow_context *call);
ow_stream ow_context_stream(const ow_context *call);

/** Sets the message, which gets the operator's name before it, and gives `status` back. */
__attribute__((cold, format(printf, 2, 3))) ow_status ow_fail(ow_status status, const char *format,
                                                              ...);

/* As in <opweave/opweave.h>. Data may have any strides and any alignment. */
// NOLINTBEGIN(readability-redundant-declaration)
void *ow_tensor_data(const ow_tensor *tensor);
ow_dtype ow_tensor_dtype(const ow_tensor *tensor);
ow_device ow_tensor_device(const ow_tensor *tensor);
int64_t ow_tensor_ndim(const ow_tensor *tensor);
int64_t ow_tensor_numel(const ow_tensor *tensor);
ow_ints ow_tensor_shape(const ow_tensor *tensor);
ow_ints ow_tensor_strides(const ow_tensor *tensor);
const char *ow_dtype_name(ow_dtype dtype);
// NOLINTEND(readability-redundant-declaration)

/** Checks the argument `name`, and counts a negative one from the end. 0-d counts as 1-d. */
ow_status ow_wrap_dim(const char *name, int64_t dim, const ow_tensor *tensor, int64_t *wrapped);

/* Results. The shape rule states each once, by its place in the schema; where a size or a value
 * depends on the data, the kernel does. */

/** Allocates it, or checks the tensor that the caller gave, which may have any strides. */
ow_status ow_output(ow_context *call, int index, ow_dtype dtype, ow_ints shape);

/** A `Tensor(a!)` argument. Each of those, and each item of a `Tensor(a!)[]`, has already been
 * found to be writable, and to overlap neither itself nor another argument. */
ow_status ow_output_in_place(ow_context *call, int index, ow_tensor *argument);

/** A view. Its strides and its offset from `base` count elements. */
ow_status ow_output_view(ow_context *call, int index, const ow_tensor *base, ow_ints shape,
                         ow_ints strides, int64_t offset);

/** A `Tensor[]` of fresh tensors, one for each shape. */
ow_status ow_output_list(ow_context *call, int index, ow_dtype dtype, const ow_ints *shapes,
                         size_t count);

/** A `Scalar`, or a `bool`, `int` or `float` from ow_bool, ow_int or ow_float. */
ow_status ow_output_scalar(ow_context *call, int index, ow_scalar value);

/** A tensor that has been stated, or one of a list; else NULL. */
ow_tensor *ow_result(const ow_context *call, int index);
ow_tensor *ow_result_item(const ow_context *call, int index, size_t item);

/**
 * Room for `count` items on the call's device until the call ends, aligned to 64 bytes. NULL is a
 * failure: return OW_ERROR_OUT_OF_MEMORY. Take it before the first write to a result, and not in a
 * task.
 */
void *ow_scratch(ow_context *call, int64_t count, size_t size);

/** How many threads are worth using for work like that of copying `bytes`. */
int ow_workers_for(int64_t bytes);

/** Handles items [begin, end). No two threads have the same `worker` at once. */
typedef void ow_task(void *job, int64_t begin, int64_t end, int worker);

/**
 * Covers [0, count) with ranges that start at multiples of `grain`, on at most `workers` threads,
 * numbered from 0. Results must not depend on how the items are divided.
 */
void ow_parallel(int workers, int64_t count, int64_t grain, ow_task *task, void *job);

#ifdef __cplusplus
}
#endif

#include "kernel_elements.h"
#include "kernel_rows.h"
#if defined(__CUDACC__) || defined(OW_UNDER_SHIM_)
#include "kernel_cuda.h"
#endif

#endif
