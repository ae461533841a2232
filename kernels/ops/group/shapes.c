/* The count of groups may depend on the labels, so the kernels state the result. */
#include "group_kernels.h"
#include "kernels/lib/interpolation/arguments.h"
#include "kernels/ops/group/group.h"

ow_status owk_fail_label(ow_dtype dtype, uint64_t label, int64_t limit) {
    if (owk_kind_of(dtype) == OWK_KIND_SIGNED && (int64_t)label < 0)
        return owk_fail(OW_ERROR_INDEX, "labels has %" PRId64 ", but a label cannot be negative",
                        (int64_t)label);
    if (limit == INT64_MAX)
        return owk_fail(OW_ERROR_OVERFLOW, "labels has %" PRIu64 ", which makes too many groups",
                        label);
    return owk_fail(OW_ERROR_INDEX, "labels has %" PRIu64 ", but num_groups is %" PRId64, label,
                    limit);
}

/* `q` is NULL where there is only one. */
static ow_status check_groups(owk_call *call, const owk_group_median_args *args,
                              const ow_tensor *q) {
    const ow_tensor *labels = args->labels;
    const owk_kind kind = owk_kind_of(labels->dtype);
    if (kind != OWK_KIND_SIGNED && kind != OWK_KIND_UNSIGNED)
        return owk_fail(OW_ERROR_TYPE, "labels is %s, but must be an integer",
                        ow_dtype_name(labels->dtype));
    if (!owk_ints_equal(owk_shape(labels), owk_shape(args->self)))
        return owk_fail(OW_ERROR_SHAPE, "labels has shape %s, but self has %s",
                        owk_shape_text(labels).text, owk_shape_text(args->self).text);
    if (args->num_groups && *args->num_groups < 0)
        return owk_fail(OW_ERROR_ARGUMENT, "num_groups %" PRId64 " is negative", *args->num_groups);
    if (call->mode != OWK_INFERS || !args->num_groups)
        return OW_OK;
    const int64_t groups = *args->num_groups;
    return owk_output(call, 0, owk_fractional_dtype(args->self->dtype),
                      q && q->geometry.ndim == 1 ? OW_INTS(owk_numel(q), groups) : OW_INTS(groups));
}

ow_status owk_group_median_shape(owk_call *call, const owk_group_median_args *args) {
    return check_groups(call, args, NULL);
}

ow_status owk_group_quantile_shape(owk_call *call, const owk_group_quantile_args *args) {
    OWK_TRY(owk_check_tensor_q(args->q));
    OWK_TRY(owk_check_interpolation(args->interpolation));
    return check_groups(call, &(owk_group_median_args){args->self, args->labels, args->num_groups},
                        args->q);
}

ow_status owk_group_quantile_scalar_shape(owk_call *call,
                                          const owk_group_quantile_scalar_args *args) {
    OWK_TRY(owk_check_q(args->q));
    OWK_TRY(owk_check_interpolation(args->interpolation));
    return owk_group_median_shape(
        call, &(owk_group_median_args){args->self, args->labels, args->num_groups});
}
