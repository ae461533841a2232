/* The argument `normalized_shape` of a layer norm and its kin. */
#pragma once

#include "kernels/lib/slices/slices.h"

static inline ow_status owk_check_trailing(const ow_tensor *input, ow_ints shape) {
    const size_t ndim = (size_t)input->geometry.ndim;
    if (shape.size == 0)
        return owk_fail(OW_ERROR_SHAPE, "normalized_shape is [], but needs a dimension");
    if (shape.size > ndim ||
        !owk_ints_equal(shape, (ow_ints){input->geometry.shape + ndim - shape.size, shape.size}))
        return owk_fail(OW_ERROR_SHAPE,
                        "input has shape %s, which does not end in normalized_shape %s",
                        owk_shape_text(input).text, owk_ints_text(shape).text);
    return OW_OK;
}

/* The dimensions that a checked `normalized_shape` stands for. */
static inline owk_dims owk_trailing_dims(const ow_tensor *input, ow_ints normalized_shape) {
    return OWK_ALL_DIMS << ((size_t)input->geometry.ndim - normalized_shape.size);
}
