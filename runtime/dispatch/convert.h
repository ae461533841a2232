/* Converts a tagged value to the C form of a parameter. */
#pragma once

#include "runtime/dispatch/operator.h"
#include "runtime/tensor/tensor.h"

OWK_BEGIN_C

/* What a converted argument may point into, for the length of the call. */
typedef struct owk_converted {
    ow_value value;
    union {
        int64_t ints[OWK_MAX_FIXED_LENGTH];
        double floats[OWK_MAX_FIXED_LENGTH];
        bool bools[OWK_MAX_FIXED_LENGTH];
    } repeated;
} owk_converted;

/* A number that stands for a tensor: a 0-d one in the host's memory, which promotes as a scalar
 * does and goes with tensors on any device. It lasts for one call, and nothing may retain it. */
typedef struct owk_wrapped_number {
    ow_value value;
    ow_tensor tensor;
    owk_storage storage;
    ow_scalar number;
} owk_wrapped_number;

/* Gives a tensor's value if `given` is a number, and else `given`. */
const ow_value *owk_wrap_number(const ow_value *given, owk_wrapped_number *wrapped);

/* The other way: an argument in the kernel's struct, as a tagged value. */
ow_value owk_tagged_argument(const void *args, const owk_parameter *parameter);

ow_status owk_convert_any(const owk_parameter *parameter, const ow_value *given,
                          owk_converted *converted, void *args);

/* Stores the argument in `args`, the kernel's struct. The commonest need no converting. */
OWK_INLINE ow_status owk_convert(const owk_parameter *parameter, const ow_value *given,
                                 owk_converted *converted, void *args) {
    void *field = (char *)args + parameter->offset;
    const ow_type type = given->type == parameter->info.type && !parameter->is_pointed_to
                             ? given->type
                             : OW_TYPE_NONE;
    if (type == OW_TYPE_TENSOR)
        *(ow_tensor **)field = given->as.tensor;
    else if (type == OW_TYPE_INT)
        *(int64_t *)field = given->as.integer;
    else if (type == OW_TYPE_INTS)
        *(ow_ints *)field = given->as.ints;
    else if (type == OW_TYPE_SCALAR && given->as.scalar.kind != OW_SCALAR_NONE)
        *(ow_scalar *)field = given->as.scalar;
    else
        return owk_convert_any(parameter, given, converted, args);
    return OW_OK;
}

OWK_END_C
