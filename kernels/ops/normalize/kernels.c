/* Describes each normalisation. Every backend compiles this file. */
#include "kernels/lib/copy/copy.h"
#include "kernels/lib/copy/temporary.h"
#include "kernels/lib/slices/trailing.h"
#include "kernels/ops/normalize/normalization.h"
#include "normalize_kernels.h"

static ow_status normalize(owk_call *call, const ow_tensor *input, owk_dims dims,
                           owk_normalization *how) {
    const bool has_statistics = how->norm == OWK_LAYER_NORM;
    const ow_tensor *operands[] = {input, owk_result(call, 0),
                                   has_statistics ? owk_result(call, 1) : NULL,
                                   has_statistics ? owk_result(call, 2) : NULL};
    owk_slices slices;
    owk_describe_slices(&slices, operands, dims, true);
    if (slices.count == 0 || (slices.length == 0 && !has_statistics))
        return OW_OK;
    how->length = (double)slices.length;
    return owk_normalize(call, &slices, how);
}

ow_status OWK_KERNEL(softmax)(owk_call *call, const owk_softmax_args *args) {
    owk_normalization how = {.norm = OWK_SOFTMAX};
    return normalize(call, args->self, owk_one_dim(args->self, args->dim), &how);
}

ow_status OWK_KERNEL(log_softmax)(owk_call *call, const owk_log_softmax_args *args) {
    owk_normalization how = {.norm = OWK_LOG_SOFTMAX};
    return normalize(call, args->self, owk_one_dim(args->self, args->dim), &how);
}

static ow_status pack(owk_call *call, const ow_tensor *parameter, owk_affine *packed) {
    owk_temporary copy;
    if (!parameter)
        return OW_OK;
    if (!owk_is_contiguous(&parameter->geometry))
        OWK_TRY(owk_cast_to_temporary(call, OWK_COMPUTE, &parameter, &copy));
    *packed = (owk_affine){owk_data(parameter), parameter->dtype};
    return OW_OK;
}

ow_status OWK_KERNEL(layer_norm)(owk_call *call, const owk_layer_norm_args *args) {
    owk_normalization how = {.norm = OWK_LAYER_NORM, .eps = args->eps};
    OWK_TRY(pack(call, args->weight, &how.weight));
    OWK_TRY(pack(call, args->bias, &how.bias));
    return normalize(call, args->input, owk_trailing_dims(args->input, args->normalized_shape),
                     &how);
}

ow_status OWK_KERNEL(rms_norm)(owk_call *call, const owk_rms_norm_args *args) {
    const double epsilon = OWK_WIDTH == 4 ? FLT_EPSILON : DBL_EPSILON;
    owk_normalization how = {.norm = OWK_RMS_NORM, .eps = args->eps ? *args->eps : epsilon};
    OWK_TRY(pack(call, args->weight, &how.weight));
    return normalize(call, args->input, owk_trailing_dims(args->input, args->normalized_shape),
                     &how);
}
