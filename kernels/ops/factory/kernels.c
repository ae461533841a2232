#include "factory_kernels.h"
#include "kernels/ops/factory/factory.h"

static ow_status fill(owk_call *call, const ow_tensor *tensor, ow_scalar value) {
    if (owk_numel(tensor) == 0)
        return OW_OK;
    return owk_write_constant(call, tensor, owk_scalar_to_element(value, tensor->dtype));
}

static ow_status fill_result(owk_call *call, ow_scalar value) {
    return fill(call, owk_result(call, 0), value);
}

ow_status OWK_KERNEL(full)(owk_call *call, const owk_full_args *args) {
    return fill_result(call, args->fill_value);
}

ow_status OWK_KERNEL(full_like)(owk_call *call, const owk_full_like_args *args) {
    return fill_result(call, args->fill_value);
}

ow_status OWK_KERNEL(scalar_tensor)(owk_call *call, const owk_scalar_tensor_args *args) {
    return fill_result(call, args->s);
}

ow_status OWK_KERNEL(filled)(owk_call *call, const owk_filled_args *args) {
    return fill_result(call, args->value);
}

ow_status OWK_KERNEL(fill_in_place)(owk_call *call, const owk_fill_in_place_args *args) {
    return fill_result(call, args->value);
}

ow_status OWK_KERNEL(zero_each)(owk_call *call, const owk_zero_each_args *args) {
    for (size_t i = 0; i < args->self.size; i++)
        OWK_TRY(fill(call, args->self.data[i], ow_int(0)));
    return OW_OK;
}

/* The real parts are one progression, and the imaginary parts another. */
static ow_status count_by_parts(owk_call *call, const ow_tensor *result, ow_scalar start,
                                ow_scalar step) {
    ow_tensor parts = {.storage = result->storage, .dtype = owk_part_dtype(result->dtype)};
    owk_geometry_copy(&parts.geometry, &result->geometry);
    parts.geometry.strides[0] *= 2;
    for (int part = 0; part < 2; part++) {
        parts.offset = result->offset + (int64_t)part * owk_size_of(parts.dtype);
        const owk_progression terms = owk_progression_of(owk_scalar_part(start, part),
                                                         owk_scalar_part(step, part), parts.dtype);
        OWK_TRY(owk_write_progression(call, &parts, terms));
    }
    return OW_OK;
}

static ow_status count_into_result(owk_call *call, ow_scalar start, ow_scalar step) {
    const ow_tensor *result = owk_result(call, 0);
    if (owk_numel(result) == 0)
        return OW_OK;
    if (owk_kind_of(result->dtype) == OWK_KIND_COMPLEX)
        return count_by_parts(call, result, start, step);
    return owk_write_progression(call, result, owk_progression_of(start, step, result->dtype));
}

ow_status OWK_KERNEL(arange)(owk_call *call, const owk_arange_args *args) {
    (void)args;
    return count_into_result(call, ow_int(0), ow_int(1));
}

ow_status OWK_KERNEL(arange_start)(owk_call *call, const owk_arange_start_args *args) {
    return count_into_result(call, args->start, ow_int(1));
}

ow_status OWK_KERNEL(arange_step)(owk_call *call, const owk_arange_step_args *args) {
    return count_into_result(call, args->start, args->step);
}
