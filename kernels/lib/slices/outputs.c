#include "kernels/lib/slices/outputs.h"

ow_status owk_output_per_slice(owk_call *call, int index, ow_dtype dtype, const ow_tensor *self,
                               owk_dims dims, int64_t length, bool keeps_dims) {
    int64_t shape[OW_MAX_DIMS];
    size_t ndim = 0;
    for (int d = 0; d < self->geometry.ndim; d++)
        if (keeps_dims || !owk_dims_have(dims, d))
            shape[ndim++] = owk_dims_have(dims, d) ? length : self->geometry.shape[d];
    return owk_output(call, index, dtype, (ow_ints){shape, ndim});
}

ow_status owk_output_picks(owk_call *call, const ow_tensor *self, int dim, int64_t length,
                           bool keeps_dim) {
    const owk_dims dims = owk_one_dim(self, dim);
    OWK_TRY(owk_output_per_slice(call, 0, self->dtype, self, dims, length, keeps_dim));
    return owk_output_per_slice(call, 1, OW_INT64, self, dims, length, keeps_dim);
}

ow_status owk_output_one_pick(owk_call *call, const ow_tensor *self, int64_t dim, bool keeps_dim) {
    int wrapped;
    OWK_TRY(owk_check_dim("dim", dim, self->geometry.ndim, &wrapped));
    if (owk_size_along(self, wrapped) == 0)
        return owk_fail(OW_ERROR_INDEX, "dim %d of shape %s is empty, so there is no index to give",
                        wrapped, owk_shape_text(self).text);
    return owk_output_picks(call, self, wrapped, 1, keeps_dim);
}

ow_status owk_output_k_picks(owk_call *call, const ow_tensor *self, int64_t k, int64_t dim) {
    int wrapped;
    OWK_TRY(owk_check_dim("dim", dim, self->geometry.ndim, &wrapped));
    const int64_t length = owk_size_along(self, wrapped);
    if (k < 0 || k > length)
        return owk_fail(OW_ERROR_INDEX,
                        "k %" PRId64 " is out of range: dimension %d has %" PRId64 " elements", k,
                        wrapped, length);
    return owk_output_picks(call, self, wrapped, k, true);
}
