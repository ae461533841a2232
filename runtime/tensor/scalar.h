/* Between exact scalars and tensor elements. */
#pragma once

#include "runtime/tensor/element.h"

OWK_BEGIN_C

static inline bool owk_is_number(ow_scalar scalar) {
    return scalar.kind >= OW_SCALAR_BOOL && scalar.kind <= OW_SCALAR_COMPLEX;
}

/* The dtype whose element a number's payload is. */
static inline ow_dtype owk_payload_dtype(ow_scalar_kind kind) {
    switch (kind) {
    case OW_SCALAR_BOOL: return OW_BOOL;
    case OW_SCALAR_INT: return OW_INT64;
    case OW_SCALAR_UINT: return OW_UINT64;
    case OW_SCALAR_FLOAT: return OW_FLOAT64;
    default: return OW_COMPLEX128;
    }
}

ow_scalar owk_scalar_from_element(const void *element, ow_dtype dtype);

/* By the rules of a cast. None gives zero. */
owk_element owk_scalar_to_element(ow_scalar scalar, ow_dtype dtype);

/* The value that it would have as an element of `dtype`. */
static inline ow_scalar owk_cast_scalar(ow_scalar scalar, ow_dtype dtype) {
    const owk_element element = owk_scalar_to_element(scalar, dtype);
    return owk_scalar_from_element(element.bytes, dtype);
}

/* Of a float. */
double owk_largest_finite(ow_dtype dtype);

/* Whether a tensor of `dtype` may be filled with it: a fraction truncates and non-zero is true,
 * but a value outside the dtype's range is an error that names the argument. None passes. */
ow_status owk_check_fill(const char *name, ow_scalar scalar, ow_dtype dtype);

OWK_END_C
