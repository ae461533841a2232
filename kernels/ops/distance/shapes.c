#include "distance_kernels.h"

static ow_status check_p(double p) {
    return p >= 0 ? OW_OK : owk_fail(OW_ERROR_ARGUMENT, "p is %g, but must be 0 or more", p);
}

static ow_status check_points(const char *name, const ow_tensor *points) {
    if (points->geometry.ndim < 2)
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but needs at least 2 dimensions", name,
                        owk_shape_text(points).text);
    return OW_OK;
}

/* Dimension -1 is the last, and one that it lacks has size 1. */
static int64_t size_from_end(const ow_tensor *tensor, int dim) {
    const int d = tensor->geometry.ndim + dim;
    return d < 0 ? 1 : tensor->geometry.shape[d];
}

ow_status owk_cdist_shape(owk_call *call, const owk_cdist_args *args) {
    const ow_tensor *x1 = args->x1, *x2 = args->x2;
    OWK_TRY(check_p(args->p));
    if (args->compute_mode && (*args->compute_mode < 0 || *args->compute_mode > 2))
        return owk_fail(OW_ERROR_ARGUMENT, "compute_mode is %" PRId64 ", but must be 0, 1 or 2",
                        *args->compute_mode);
    if (x2->dtype != x1->dtype)
        return owk_fail(OW_ERROR_TYPE, "x2 is %s, but x1 is %s", ow_dtype_name(x2->dtype),
                        ow_dtype_name(x1->dtype));
    OWK_TRY(check_points("x1", x1));
    OWK_TRY(check_points("x2", x2));
    if (size_from_end(x1, -1) != size_from_end(x2, -1))
        return owk_fail(OW_ERROR_SHAPE, "x1 has shape %s and x2 %s, whose last sizes differ",
                        owk_shape_text(x1).text, owk_shape_text(x2).text);

    const int ndim = (int)owk_max(x1->geometry.ndim, x2->geometry.ndim);
    int64_t shape[OW_MAX_DIMS];
    for (int dim = -ndim; dim < -2; dim++) {
        const int64_t first = size_from_end(x1, dim), second = size_from_end(x2, dim);
        if (first != second && first != 1 && second != 1)
            return owk_fail(OW_ERROR_SHAPE,
                            "x1 has shape %s and x2 %s, whose batches do not broadcast",
                            owk_shape_text(x1).text, owk_shape_text(x2).text);
        shape[ndim + dim] = first == 1 ? second : first;
    }
    shape[ndim - 2] = size_from_end(x1, -2);
    shape[ndim - 1] = size_from_end(x2, -2);
    return owk_output(call, 0, x1->dtype, (ow_ints){shape, (size_t)ndim});
}

ow_status owk_pdist_shape(owk_call *call, const owk_pdist_args *args) {
    const ow_tensor *self = args->self;
    OWK_TRY(check_p(args->p));
    if (self->geometry.ndim != 2)
        return owk_fail(OW_ERROR_SHAPE, "self has shape %s, but needs 2 dimensions",
                        owk_shape_text(self).text);
    const int64_t points = self->geometry.shape[0];
    if (points > INT32_MAX)
        return owk_fail(OW_ERROR_OVERFLOW, "self has shape %s, whose rows make too many pairs",
                        owk_shape_text(self).text);
    return owk_output(call, 0, self->dtype, OW_INTS(points * (points - 1) / 2));
}
