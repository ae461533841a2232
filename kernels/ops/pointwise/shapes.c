/* The refusals that are particular to one function. They are PyTorch's. */
#include "pointwise_functions.h"

ow_status owk_add_check(const owk_call *call, const owk_map_input *inputs) {
    const ow_scalar alpha = inputs[2].scalar;
    if ((alpha.kind == OW_SCALAR_BOOL && call->dtype != OW_BOOL) ||
        (alpha.kind == OW_SCALAR_FLOAT && owk_kind_of(call->dtype) < OWK_KIND_FLOAT))
        return owk_fail(OW_ERROR_TYPE, "%s %s is a %s, but the operands are %s", inputs[2].name,
                        owk_scalar_text(alpha).text,
                        alpha.kind == OW_SCALAR_BOOL ? "bool" : "float",
                        ow_dtype_name(call->dtype));
    return OW_OK;
}

static ow_dtype dtype_of(const owk_map_input *input) {
    return input->tensor ? input->tensor->dtype : owk_payload_dtype(input->scalar.kind);
}

ow_status owk_sub_check(const owk_call *call, const owk_map_input *inputs) {
    for (int i = 0; i < 2; i++)
        if (dtype_of(&inputs[i]) == OW_BOOL)
            return owk_fail(OW_ERROR_TYPE, "%s is bool, which has no subtraction", inputs[i].name);
    return owk_add_check(call, inputs);
}

ow_status owk_pow_check(const owk_call *call, const owk_map_input *inputs) {
    const ow_scalar exponent = inputs[1].scalar;
    if (owk_kind_of(call->dtype) < OWK_KIND_FLOAT && exponent.kind == OW_SCALAR_INT &&
        exponent.as.integer < 0)
        return owk_fail(OW_ERROR_ARGUMENT, "%s is %" PRId64 ", and %s has no negative powers",
                        inputs[1].name, exponent.as.integer, ow_dtype_name(call->dtype));
    return OW_OK;
}

ow_status owk_addcdiv_check(const owk_call *call, const owk_map_input *inputs) {
    (void)call;
    const ow_dtype dividend = dtype_of(&inputs[1]), divisor = dtype_of(&inputs[2]);
    if (owk_kind_of(dividend) < OWK_KIND_FLOAT && owk_kind_of(divisor) < OWK_KIND_FLOAT)
        return owk_fail(OW_ERROR_TYPE, "%s is %s and %s is %s, but one must not be an integer",
                        inputs[1].name, ow_dtype_name(dividend), inputs[2].name,
                        ow_dtype_name(divisor));
    return OW_OK;
}

/* Only a weight with no dimensions is promoted. */
ow_status owk_lerp_check(const owk_call *call, const owk_map_input *inputs) {
    (void)call;
    const ow_tensor *self = inputs[0].tensor;
    for (int i = 1; i < 3 && self; i++) {
        const ow_tensor *other = inputs[i].tensor;
        if (other && other->dtype != self->dtype && (i == 1 || other->geometry.ndim > 0))
            return owk_fail(OW_ERROR_TYPE, "%s is %s, but %s is %s", inputs[i].name,
                            ow_dtype_name(other->dtype), inputs[0].name,
                            ow_dtype_name(self->dtype));
    }
    return OW_OK;
}

ow_status owk_lerp_scalar_check(const owk_call *call, const owk_map_input *inputs) {
    return owk_lerp_check(call, inputs);
}

ow_status owk_leaky_relu_backward_check(const owk_call *call, const owk_map_input *inputs) {
    (void)call;
    return owk_map_check_invertible(&inputs[2], &inputs[3]);
}
