/* For shape rules: results that have an element, or a few, for each slice. */
#pragma once

#include "kernels/lib/slices/slices.h"

OWK_BEGIN_C

/* Self's shape, but with `length` along each of `dims`, or without them if not `keeps_dims`. */
ow_status owk_output_per_slice(owk_call *call, int index, ow_dtype dtype, const ow_tensor *self,
                               owk_dims dims, int64_t length, bool keeps_dims);

static inline ow_status owk_output_reduced(owk_call *call, int index, ow_dtype dtype,
                                           const ow_tensor *self, owk_dims dims, bool keeps_dims) {
    return owk_output_per_slice(call, index, dtype, self, dims, 1, keeps_dims);
}

/* Two results: `length` values from each slice along `dim`, and their indices. */
ow_status owk_output_picks(owk_call *call, const ow_tensor *self, int dim, int64_t length,
                           bool keeps_dim);

/* The same for `k` elements, after checking `dim` and that a slice has that many. */
ow_status owk_output_k_picks(owk_call *call, const ow_tensor *self, int64_t k, int64_t dim);

/* The same for one element from each slice, after checking `dim` and that there is one to pick. */
ow_status owk_output_one_pick(owk_call *call, const ow_tensor *self, int64_t dim, bool keeps_dim);

OWK_END_C
