/* The dtype in which operands of two dtypes meet. */
#pragma once

#include "tests/harness/reference.h"

/* OW_DTYPE_NONE where there is none. */
ow_dtype promote(ow_dtype a, ow_dtype b);

/* Two dtypes that meet in `dtype`, for samples of its cell. */
void any_pair_promoting_to(ow_dtype dtype, ow_dtype *a, ow_dtype *b);
