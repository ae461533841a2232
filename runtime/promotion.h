/* The dtype in which two meet: PyTorch's rule, extended to the unsigned and 8-bit dtypes. */
#pragma once

#include "runtime/tensor.h"

OWK_BEGIN_C

/* OW_DTYPE_NONE for uint64 with a signed dtype, which nothing holds both of. */
ow_dtype owk_promote(ow_dtype a, ow_dtype b);

OWK_END_C
