#include "kernels/ops/sampling/settings.h"
#include "sampling_kernels.h"

ow_status owk_fail_row(owk_row_fault fault, int64_t row, double value) {
    if (fault == OWK_ROW_HAS_NAN)
        return owk_fail(OW_ERROR_ARGUMENT, "row %" PRId64 " of self holds a NaN", row);
    if (fault == OWK_ROW_IS_ALL_MASKED)
        return owk_fail(OW_ERROR_ARGUMENT, "row %" PRId64 " of self is all -inf", row);
    owk_text where = {""};
    if (row >= 0)
        owk_append(&where, " of row %" PRId64, row);
    const owk_text given = owk_scalar_text(ow_float(value));
    if (fault == OWK_ROW_BAD_TEMPERATURE)
        return owk_fail(OW_ERROR_ARGUMENT, "temperature%s must be finite and at least 0, not %s",
                        where.text, given.text);
    return owk_fail(OW_ERROR_ARGUMENT, "%s%s must be from 0 to 1, not %s",
                    fault == OWK_ROW_BAD_TOP_P ? "top_p" : "min_p", where.text, given.text);
}

static ow_status batch_of(const ow_tensor *self, ow_ints *batch) {
    const int ndim = self->geometry.ndim;
    const int64_t length = ndim > 0 ? self->geometry.shape[ndim - 1] : 0;
    if (length < 1 || length > INT32_MAX)
        return owk_fail(OW_ERROR_SHAPE,
                        "self has shape %s, but needs a last dimension of 1 to 2^31 - 1 tokens",
                        owk_shape_text(self).text);
    *batch = (ow_ints){self->geometry.shape, (size_t)ndim - 1};
    return OW_OK;
}

ow_status owk_sample_logits_shape(owk_call *call, const owk_sample_logits_args *args) {
    ow_ints batch;
    OWK_TRY(batch_of(args->self, &batch));
    const owk_sampler sampler = {args->temperature, args->top_k, args->top_p, args->min_p};
    double value = 0;
    const owk_row_fault fault = owk_fault_of_sampler(&sampler, &value);
    if (fault != OWK_ROW_IS_SOUND)
        return owk_fail_row(fault, -1, value);
    return owk_output(call, 0, OW_INT64, batch);
}

static ow_status check_setting(const char *name, const ow_tensor *setting, bool is_float,
                               ow_ints batch) {
    if (!setting)
        return OW_OK;
    const owk_kind kind = owk_kind_of(setting->dtype);
    if (is_float ? kind != OWK_KIND_FLOAT : kind != OWK_KIND_SIGNED && kind != OWK_KIND_UNSIGNED)
        return owk_fail(OW_ERROR_TYPE, "%s must be of %s dtype, not %s", name,
                        is_float ? "a float" : "an integer", ow_dtype_name(setting->dtype));
    owk_geometry unused;
    return owk_broadcast_to(name, &setting->geometry, batch, &unused);
}

ow_status owk_sample_logits_by_row_shape(owk_call *call,
                                         const owk_sample_logits_by_row_args *args) {
    ow_ints batch;
    OWK_TRY(batch_of(args->self, &batch));
    OWK_TRY(check_setting("temperature", args->temperature, true, batch));
    OWK_TRY(check_setting("top_k", args->top_k, false, batch));
    OWK_TRY(check_setting("top_p", args->top_p, true, batch));
    OWK_TRY(check_setting("min_p", args->min_p, true, batch));
    OWK_TRY(check_setting("seed", args->seed, false, batch));
    OWK_TRY(check_setting("offset", args->offset, false, batch));
    if (args->offset && !args->seed)
        return owk_fail(OW_ERROR_ARGUMENT, "offset needs a seed");
    if (args->seed && args->generator)
        return owk_fail(OW_ERROR_ARGUMENT, "give either seed or generator, not both");
    return owk_output(call, 0, OW_INT64, batch);
}
