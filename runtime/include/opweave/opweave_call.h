/* Calls by name, and introspection. Include <opweave/opweave.h>, not this. */
#ifndef OPWEAVE_CALL_H
#define OPWEAVE_CALL_H

#include "opweave_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The type of a value, or of a parameter. */
typedef enum ow_type {
    OW_TYPE_NONE = 0,
    OW_TYPE_TENSOR = 1,
    OW_TYPE_SCALAR = 2,
    OW_TYPE_BOOL = 3,
    OW_TYPE_INT = 4,
    OW_TYPE_FLOAT = 5,
    OW_TYPE_STRING = 6,
    OW_TYPE_DTYPE = 7,
    OW_TYPE_DEVICE = 8,
    OW_TYPE_STREAM = 9,
    OW_TYPE_LAYOUT = 10,
    OW_TYPE_MEMORY_FORMAT = 11,
    OW_TYPE_TENSORS = 12,
    OW_TYPE_SCALARS = 13,
    OW_TYPE_BOOLS = 14,
    OW_TYPE_INTS = 15,
    OW_TYPE_FLOATS = 16,
    OW_TYPE_STRINGS = 17,
    OW_TYPE_TENSOR_LIST = 18, /**< A `Tensor[]` result; it may be passed on as an argument. */
    OW_TYPE_GENERATOR = 19,
    OW_TYPE_MAX_ENUM = 0x7fffffff
} ow_type;

/** A tagged value. An argument borrows what it points to; a result owns it. */
typedef struct ow_value {
    ow_type type;
    union {
        ow_scalar scalar;
        ow_tensor *tensor;
        bool boolean;
        int64_t integer;
        double real;
        const char *string;
        ow_dtype dtype;
        ow_device device;
        ow_stream stream;
        ow_layout layout;
        ow_memory_format memory_format;
        ow_tensors tensors;
        ow_scalars scalars;
        ow_bools bools;
        ow_ints ints;
        ow_floats floats;
        ow_strings strings;
        ow_tensor_list *tensor_list;
        ow_generator *generator;
    } as;
} ow_value;

OW_API ow_value ow_value_none(void);
OW_API ow_value ow_value_tensor(const ow_tensor *tensor);
OW_API ow_value ow_value_scalar(ow_scalar scalar);
OW_API ow_value ow_value_bool(bool boolean);
OW_API ow_value ow_value_int(int64_t integer);
OW_API ow_value ow_value_float(double real);
OW_API ow_value ow_value_string(const char *string);
OW_API ow_value ow_value_dtype(ow_dtype dtype);
OW_API ow_value ow_value_device(ow_device device);
OW_API ow_value ow_value_stream(ow_stream stream);
OW_API ow_value ow_value_layout(ow_layout layout);
OW_API ow_value ow_value_memory_format(ow_memory_format memory_format);
OW_API ow_value ow_value_generator(ow_generator *generator);
OW_API ow_value ow_value_tensors(ow_tensors tensors);
OW_API ow_value ow_value_scalars(ow_scalars scalars);
OW_API ow_value ow_value_bools(ow_bools bools);
OW_API ow_value ow_value_ints(ow_ints ints);
OW_API ow_value ow_value_floats(ow_floats floats);
OW_API ow_value ow_value_strings(ow_strings strings);

/** Releases a result's tensor or tensor list, if it has one, and makes it None. */
OW_API void ow_value_release(ow_value *value);

typedef struct ow_keyword {
    const char *name;
    ow_value value;
} ow_keyword;

/**
 * Calls an operator by its full name, such as "median.dim". Arguments bind as in Python, with the
 * schema's defaults. A bool or an int serves for a `float`, any number for a `Scalar`, and one
 * item for a list of fixed length. A number also serves for a `Tensor` operand of add, sub, mul,
 * div, floor_divide and the copies, as in PyTorch. The keyword "out" takes the caller's outputs: a
 * tensor, or a list of them.
 *
 * `results` has room for `result_capacity` values. Each must be released, and all are None after a
 * failure. Results that do not fit are discarded.
 */
OW_API ow_status ow_call(const char *name, const ow_value *arguments, size_t argument_count,
                         const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                         size_t result_capacity);

/**
 * As ow_call, but it computes nothing, writes nothing and allocates no elements. Each tensor result
 * is a placeholder with the dtype, shape, strides and device that the call would give, and any
 * other result is None. Arguments may be placeholders too. Where the size of a result depends on
 * the elements, as for nonzero, the status is OW_ERROR_DATA_DEPENDENT.
 */
OW_API ow_status ow_infer(const char *name, const ow_value *arguments, size_t argument_count,
                          const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                          size_t result_capacity);

/** An operator. It and its strings live as long as the library. */
typedef struct ow_operator ow_operator;

/** An argument or a result. Only the library makes these: later versions may add fields. */
typedef struct ow_parameter {
    const char *name; /**< "" for a result with no name. */
    ow_type type;
    int32_t length;                /**< The 2 of `int[2]`, or 0. */
    const ow_value *default_value; /**< NULL where there is none. */
    bool is_optional;
    bool has_optional_items; /**< `Tensor?[]`. */
    bool is_keyword_only;
    bool is_written;   /**< `Tensor(a!)`. */
    bool takes_number; /**< A `Tensor` for which a call by name may give a number. */
} ow_parameter;

/** The operators of this build; ow_operator_at gives NULL past the end. */
OW_API size_t ow_operator_count(void);
OW_API const ow_operator *ow_operator_at(size_t index);
OW_API ow_status ow_operator_find(const char *name, const ow_operator **op);

/**
 * The full names of the operators that a slim build leaves out, and NULL past the end. To find or
 * call one is OW_ERROR_UNSUPPORTED.
 */
OW_API const char *ow_operator_left_out(size_t index);

/** As ow_call, with no look-up. */
OW_API ow_status ow_operator_call(const ow_operator *op, const ow_value *arguments,
                                  size_t argument_count, const ow_keyword *keywords,
                                  size_t keyword_count, ow_value *results, size_t result_capacity);

/** As ow_infer, with no look-up. */
OW_API ow_status ow_operator_infer(const ow_operator *op, const ow_value *arguments,
                                   size_t argument_count, const ow_keyword *keywords,
                                   size_t keyword_count, ow_value *results, size_t result_capacity);

/* These give zero for NULL, and for an index past the end. */
OW_API const char *ow_operator_name(const ow_operator *op);
OW_API const char *ow_operator_schema(const ow_operator *op);
OW_API const char *ow_operator_doc(const ow_operator *op);
OW_API bool ow_operator_has_out(const ow_operator *op);
/** Whether this build has the cell. It says nothing of whether such a device is present. */
OW_API bool ow_operator_supports(const ow_operator *op, ow_dtype dtype, ow_device_type backend);
OW_API size_t ow_operator_parameter_count(const ow_operator *op);
OW_API const ow_parameter *ow_operator_parameter(const ow_operator *op, size_t index);
OW_API size_t ow_operator_result_count(const ow_operator *op);
OW_API const ow_parameter *ow_operator_result(const ow_operator *op, size_t index);

#ifdef __cplusplus
}
#endif

#endif
