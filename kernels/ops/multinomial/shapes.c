#include "kernels/ops/multinomial/refusals.h"
#include "multinomial_kernels.h"

ow_status owk_multinomial_shape(owk_call *call, const owk_multinomial_args *args) {
    const owk_geometry *weights = &args->self->geometry;
    const int64_t draws = args->num_samples;
    if (weights->ndim < 1 || weights->ndim > 2)
        return owk_fail(OW_ERROR_SHAPE, "self must have 1 or 2 dimensions, not shape %s",
                        owk_shape_text(args->self).text);
    const int64_t length = weights->shape[weights->ndim - 1];
    if (draws < 1)
        return owk_fail(OW_ERROR_ARGUMENT, "num_samples must be at least 1, not %" PRId64, draws);
    if (length < 1 || length > INT32_MAX)
        return owk_fail(OW_ERROR_SHAPE,
                        "self must have from 1 to 2^31 - 1 categories, not %" PRId64, length);
    if (!args->replacement && draws > length)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "num_samples is %" PRId64 " without replacement, but self has only %" PRId64
                        " categories",
                        draws, length);
    return owk_output(call, 0, OW_INT64,
                      weights->ndim == 1 ? OW_INTS(draws) : OW_INTS(weights->shape[0], draws));
}

ow_status owk_fail_weight(int64_t row, double weight) {
    return owk_fail(OW_ERROR_ARGUMENT,
                    "row %" PRId64 " of self holds %s, but weights must be finite and at least 0",
                    row, owk_scalar_text(ow_float(weight)).text);
}

ow_status owk_fail_too_few_weights(int64_t row, int64_t positives) {
    if (positives == 0)
        return owk_fail(OW_ERROR_ARGUMENT, "row %" PRId64 " of self has no weight above 0", row);
    return owk_fail(OW_ERROR_ARGUMENT,
                    "row %" PRId64 " of self has only %" PRId64
                    " weights above 0, which is too few for num_samples without replacement",
                    row, positives);
}
