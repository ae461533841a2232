/* The windows of `unfold`, which its backward step must agree with. */
#pragma once

#include "kernels/lib/views/part.h"

/* Gives `geometry` a window for every `step` indices along `dim`, and the elements of each as a
 * last dimension. It checks the arguments, of which `dim` has the name `dim_name`. */
static inline ow_status owk_unfold(owk_geometry *geometry, const char *dim_name, int64_t dim,
                                   int64_t size, int64_t step) {
    int along;
    OWK_TRY(owk_check_dim(dim_name, dim, geometry->ndim, &along));
    const int last = geometry->ndim;
    const int64_t length = last ? geometry->shape[along] : 1;
    if (size < 0 || size > length)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "size is %" PRId64 ", but must be from 0 to the length %" PRId64
                        " of dimension %d",
                        size, length, along);
    if (step <= 0)
        return owk_fail(OW_ERROR_ARGUMENT, "step is %" PRId64 ", but must be positive", step);
    if (last == OW_MAX_DIMS)
        return owk_fail(OW_ERROR_SHAPE, "the windows need %d dimensions, and the limit is %d",
                        last + 1, OW_MAX_DIMS);
    geometry->ndim++;
    geometry->shape[last] = size;
    geometry->strides[last] = last ? geometry->strides[along] : 1;
    if (last) {
        geometry->shape[along] = (length - size) / step + 1;
        geometry->strides[along] = owk_stride_times(geometry->strides[along], step);
    }
    owk_geometry counted; /* windows that overlap may hold too many elements */
    return owk_contiguous(owk_shape_of(geometry), &counted);
}
