/* The samples of softmax.int and log_softmax.int. */
#pragma once

#include "tests/reference/slicing.h"

/* Half of them ask for the dtype, and have any other that this build can cast. */
static inline void each_logits(ow_dtype dtype,
                               void (*try_one)(array *self, int64_t dim, ow_dtype dtype)) {
    const ow_operator *to_copy;
    ow_operator_find("_to_copy", &to_copy);
    try_one(patterned(dtype, OW_INTS(2, 3), MODERATE), 1, OW_DTYPE_NONE);
    for (int i = 0; i < rounds(12); i++) {
        const ow_dtype other = any_dtype();
        const bool casts =
            i % 2 == 0 && ow_operator_supports(to_copy, other, checked_device().type);
        const ow_ints shape = any_shape(0, 4, 6);
        try_one(in_any_layout(patterned(casts ? other : dtype, shape, MODERATE)),
                any_dim((int)shape.size), casts ? dtype : OW_DTYPE_NONE);
    }
    try_one(patterned(dtype, OW_INTS(2, 3), MODERATE), 2, dtype);
}
