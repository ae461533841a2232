#include "kernels/lib/slices/outputs.h"
#include "kernels/lib/slices/trailing.h"
#include "normalize_kernels.h"

ow_status owk_softmax_shape(owk_call *call, const owk_softmax_args *args) {
    const ow_tensor *self = args->self;
    int dim;
    OWK_TRY(owk_check_dim("dim", args->dim, self->geometry.ndim, &dim));
    if (args->half_to_float && owk_size_of(self->dtype) >= owk_size_of(OW_FLOAT32))
        return owk_fail(OW_ERROR_TYPE,
                        "half_to_float needs a float narrower than float32, but self is %s",
                        ow_dtype_name(self->dtype));
    return owk_output(call, 0, args->half_to_float ? OW_FLOAT32 : self->dtype, owk_shape(self));
}

ow_status owk_log_softmax_shape(owk_call *call, const owk_log_softmax_args *args) {
    return owk_softmax_shape(call, &(owk_softmax_args){args->self, args->dim, args->half_to_float});
}

static ow_status check_parameter(const char *name, const ow_tensor *parameter, ow_ints shape) {
    if (parameter && !owk_ints_equal(owk_shape(parameter), shape))
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but normalized_shape is %s", name,
                        owk_shape_text(parameter).text, owk_ints_text(shape).text);
    if (parameter && owk_kind_of(parameter->dtype) != OWK_KIND_FLOAT)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be a float", name,
                        ow_dtype_name(parameter->dtype));
    return OW_OK;
}

/* The parameters have the input's dtype, or float32 beside a narrower input. So do the statistics.
 */
static ow_status find_statistics_dtype(const owk_layer_norm_args *args, ow_dtype *dtype) {
    const ow_tensor *first = args->weight ? args->weight : args->bias;
    const ow_dtype own = args->input->dtype;
    *dtype = first ? first->dtype : own;
    if (*dtype != own && *dtype != owk_dtype_info(own).compute)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but input is %s",
                        args->weight ? "weight" : "bias", ow_dtype_name(*dtype),
                        ow_dtype_name(own));
    if (args->bias && args->bias->dtype != *dtype)
        return owk_fail(OW_ERROR_TYPE, "bias is %s, but weight is %s",
                        ow_dtype_name(args->bias->dtype), ow_dtype_name(*dtype));
    return OW_OK;
}

ow_status owk_layer_norm_shape(owk_call *call, const owk_layer_norm_args *args) {
    const ow_tensor *input = args->input;
    ow_dtype dtype;
    OWK_TRY(owk_check_trailing(input, args->normalized_shape));
    OWK_TRY(check_parameter("weight", args->weight, args->normalized_shape));
    OWK_TRY(check_parameter("bias", args->bias, args->normalized_shape));
    OWK_TRY(find_statistics_dtype(args, &dtype));
    const owk_dims dims = owk_trailing_dims(input, args->normalized_shape);
    OWK_TRY(owk_output(call, 0, input->dtype, owk_shape(input)));
    OWK_TRY(owk_output_reduced(call, 1, dtype, input, dims, true));
    return owk_output_reduced(call, 2, dtype, input, dims, true);
}

ow_status owk_rms_norm_shape(owk_call *call, const owk_rms_norm_args *args) {
    OWK_TRY(owk_check_trailing(args->input, args->normalized_shape));
    OWK_TRY(check_parameter("weight", args->weight, args->normalized_shape));
    return owk_output(call, 0, args->input->dtype, owk_shape(args->input));
}
