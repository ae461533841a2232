/* Between exact scalars and tensor elements. */
#pragma once

#include "runtime/element.h"

OWK_BEGIN_C

static inline bool owk_is_number(ow_scalar scalar) {
    return scalar.kind >= OW_SCALAR_BOOL && scalar.kind <= OW_SCALAR_COMPLEX;
}

ow_scalar owk_scalar_from_element(const void *element, ow_dtype dtype);

/* By the rules of a cast. None gives zero. */
owk_element owk_scalar_to_element(ow_scalar scalar, ow_dtype dtype);

/* Whether a tensor of `dtype` may be filled with it: a fraction truncates and non-zero is true,
 * but a value outside the dtype's range is an error that names the argument. None passes. */
ow_status owk_check_fill(const char *name, ow_scalar scalar, ow_dtype dtype);

OWK_END_C
