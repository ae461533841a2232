/* The C forms of schema types. Include <opweave/opweave.h>, not this. */
#ifndef OPWEAVE_TYPES_H
#define OPWEAVE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "opweave_dtypes.h"

#define OW_API __attribute__((visibility("default")))

/** The most dimensions that a tensor can have. */
#define OW_MAX_DIMS 32

#ifdef __cplusplus
extern "C" {
#endif

/** Later versions may add codes: treat any but OW_OK as a failure. */
typedef enum ow_status {
    OW_OK = 0,
    OW_ERROR_ARGUMENT = 1,       /**< A value that the function does not accept. */
    OW_ERROR_TYPE = 2,           /**< The wrong dtype, or arguments that do not fit the schema. */
    OW_ERROR_SHAPE = 3,          /**< Shapes or strides that do not fit. */
    OW_ERROR_INDEX = 4,          /**< An index, rank or dimension out of range. */
    OW_ERROR_OVERFLOW = 5,       /**< A value or a size that cannot be represented. */
    OW_ERROR_ZERO_DIVISION = 6,  /**< An integer divisor of zero. */
    OW_ERROR_UNSUPPORTED = 7,    /**< A dtype or a feature that this build does not offer. */
    OW_ERROR_NOT_FOUND = 8,      /**< No operator or dtype has that name. */
    OW_ERROR_OVERLAP = 9,        /**< An output shares memory with an argument or with itself. */
    OW_ERROR_READ_ONLY = 10,     /**< A write to read-only memory. */
    OW_ERROR_FIXED_STORAGE = 11, /**< Borrowed or exported memory would have to grow. */
    OW_ERROR_OUT_OF_MEMORY = 12,
    OW_ERROR_DEVICE = 13, /**< A device is missing or failed, or tensors are on different ones. */
    OW_ERROR_DATA_DEPENDENT = 14, /**< ow_infer cannot tell a result without the elements. */
    OW_STATUS_MAX_ENUM = 0x7fffffff
} ow_status;

/** A reference-counted handle on shared storage. `Tensor?` is NULL for None. */
typedef struct ow_tensor ow_tensor;

/** A `Tensor[]` result. */
typedef struct ow_tensor_list ow_tensor_list;

/**
 * `Generator?`, which is NULL for the process's default generator. One generator serves every
 * device, and threads may share it.
 */
typedef struct ow_generator ow_generator;

typedef enum ow_scalar_kind {
    OW_SCALAR_NONE = 0, /**< None, for a `Scalar?` argument. */
    OW_SCALAR_BOOL = 1,
    OW_SCALAR_INT = 2,
    OW_SCALAR_UINT = 3,
    OW_SCALAR_FLOAT = 4,
    OW_SCALAR_COMPLEX = 5,
    OW_SCALAR_KIND_MAX_ENUM = 0x7fffffff
} ow_scalar_kind;

/** An exact number: an integer is never squeezed through a double. */
typedef struct ow_scalar {
    ow_scalar_kind kind;
    union {
        bool boolean;
        int64_t integer;
        uint64_t unsigned_integer;
        double real;
        double parts[2]; /**< Real and imaginary. */
    } as;
} ow_scalar;

OW_API ow_scalar ow_none(void);
OW_API ow_scalar ow_bool(bool value);
OW_API ow_scalar ow_int(int64_t value);
OW_API ow_scalar ow_uint(uint64_t value);
OW_API ow_scalar ow_float(double value);
OW_API ow_scalar ow_complex(double real, double imaginary);

typedef enum ow_device_type {
    OW_DEVICE_CPU = 0,
    OW_DEVICE_CUDA = 1,
    OW_DEVICE_TYPE_MAX_ENUM = 0x7fffffff
} ow_device_type;

/** The CPU's index is 0, so a zeroed ow_device is the CPU. */
typedef struct ow_device {
    ow_device_type type;
    int32_t index;
} ow_device;

OW_API ow_device ow_cpu(void);
OW_API ow_device ow_cuda(int32_t index);

/** A cudaStream_t. NULL is the device's default stream. */
typedef void *ow_stream;

typedef enum ow_memory_format {
    OW_MEMORY_FORMAT_NONE = 0, /**< None: the operator's own choice. */
    OW_MEMORY_FORMAT_CONTIGUOUS = 1,
    OW_MEMORY_FORMAT_PRESERVE = 2,
    OW_MEMORY_FORMAT_CHANNELS_LAST = 3,
    OW_MEMORY_FORMAT_CHANNELS_LAST_3D = 4,
    OW_MEMORY_FORMAT_MAX_ENUM = 0x7fffffff
} ow_memory_format;

typedef enum ow_layout {
    OW_LAYOUT_NONE = 0,
    OW_LAYOUT_STRIDED = 1,
    OW_LAYOUT_MAX_ENUM = 0x7fffffff
} ow_layout;

/* Lists borrow their items for the length of a call. `data` may be NULL where `size` is 0. */

typedef struct ow_ints {
    const int64_t *data;
    size_t size;
} ow_ints;

typedef struct ow_floats {
    const double *data;
    size_t size;
} ow_floats;

typedef struct ow_bools {
    const bool *data;
    size_t size;
} ow_bools;

typedef struct ow_scalars {
    const ow_scalar *data;
    size_t size;
} ow_scalars;

typedef struct ow_strings {
    const char *const *data;
    size_t size;
} ow_strings;

/** `Tensor[]`, and `Tensor?[]`, whose items may be NULL. */
typedef struct ow_tensors {
    const ow_tensor *const *data;
    size_t size;
} ow_tensors;

/** `Tensor(a!)[]`. */
typedef struct ow_mutable_tensors {
    ow_tensor *const *data;
    size_t size;
} ow_mutable_tensors;

#ifdef __cplusplus
}

/* The temporary that holds a list's items in C++. These names are not part of the interface. */
extern "C++" {
template <class List, class Item, size_t Size> struct ow_list_literal_ {
    Item items[Size + 1];
    operator List() const { return List{items, Size}; }
};
template <class List, class Item, class... Values>
ow_list_literal_<List, Item, sizeof...(Values)> ow_make_list_literal_(Values... values) {
    return {{static_cast<Item>(values)...}};
}
}
#define OW_LIST_OF_(List, Item, ...)                                                               \
    static_cast<List>(ow_make_list_literal_<List, Item>(__VA_ARGS__))
#else
/* The leading 0 lets the list be empty. */
#define OW_LIST_OF_(List, Item, ...)                                                               \
    ((List){(Item[]){0, __VA_ARGS__} + 1, sizeof((Item[]){0, __VA_ARGS__}) / sizeof(Item) - 1})
#endif

/**
 * Lists written in place, as in `OW_INTS(2, 3)` or `OW_INTS()`. The items live to the end of the
 * block in C, and to the end of the statement in C++.
 */
#define OW_INTS(...) OW_LIST_OF_(ow_ints, int64_t, __VA_ARGS__)
#define OW_FLOATS(...) OW_LIST_OF_(ow_floats, double, __VA_ARGS__)
#define OW_TENSORS(...) OW_LIST_OF_(ow_tensors, const ow_tensor *, __VA_ARGS__)

#endif
