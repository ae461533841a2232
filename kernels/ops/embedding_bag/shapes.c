#include "kernels/ops/embedding_bag/arguments.h"
#include "kernels/ops/embedding_bag/bags.h"

ow_status owk_fail_bag_index(int64_t value, int64_t rows) {
    return owk_fail(OW_ERROR_INDEX, "indices holds %" PRId64 ", which is outside [0, %" PRId64 ")",
                    value, rows);
}

ow_status owk_fail_bag_offset(int64_t value, int64_t entry_count) {
    return owk_fail(OW_ERROR_INDEX,
                    "offsets holds %" PRId64
                    ", but must start at 0, never fall, and end within the %" PRId64 " indices",
                    value, entry_count);
}

static ow_status check_integers(const char *name, const ow_tensor *tensor) {
    const owk_kind kind = owk_kind_of(tensor->dtype);
    if (kind != OWK_KIND_SIGNED && kind != OWK_KIND_UNSIGNED)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be an integer dtype", name,
                        ow_dtype_name(tensor->dtype));
    return OW_OK;
}

static ow_status check_rank(const char *name, const ow_tensor *tensor, int ndim) {
    if (tensor->geometry.ndim != ndim)
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but must have %d dimension%s", name,
                        owk_shape_text(tensor).text, ndim, ndim == 1 ? "" : "s");
    return OW_OK;
}

static ow_status check_scales(const owk_embedding_bag_args *args) {
    const ow_tensor *scales = args->per_sample_weights;
    if (args->mode != OWK_BAG_SUM)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "mode is %" PRId64 ", but per_sample_weights needs 0 (sum)", args->mode);
    if (scales->dtype != args->weight->dtype)
        return owk_fail(OW_ERROR_TYPE, "per_sample_weights is %s, but weight is %s",
                        ow_dtype_name(scales->dtype), ow_dtype_name(args->weight->dtype));
    if (!owk_ints_equal(owk_shape(scales), owk_shape(args->indices)))
        return owk_fail(OW_ERROR_SHAPE, "per_sample_weights has shape %s, but indices has %s",
                        owk_shape_text(scales).text, owk_shape_text(args->indices).text);
    return OW_OK;
}

static ow_status check_bags(const owk_embedding_bag_args *args) {
    OWK_TRY(check_rank("weight", args->weight, 2));
    OWK_TRY(check_rank("indices", args->indices, 1));
    OWK_TRY(check_rank("offsets", args->offsets, 1));
    OWK_TRY(check_integers("indices", args->indices));
    OWK_TRY(check_integers("offsets", args->offsets));
    if (args->mode < OWK_BAG_SUM || args->mode > OWK_BAG_MAX)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "mode is %" PRId64 ", but must be 0 (sum), 1 (mean) or 2 (max)",
                        args->mode);
    if (args->include_last_offset && owk_numel(args->offsets) == 0)
        return owk_fail(OW_ERROR_SHAPE, "offsets is empty, but include_last_offset is true");
    return args->per_sample_weights ? check_scales(args) : OW_OK;
}

/* Where PyTorch has a quick path for a sum, it leaves offset2bag for the backward step to find. */
static bool numbers_entries(const owk_embedding_bag_args *args) {
    const ow_tensor *scales = args->per_sample_weights;
    const int size = owk_size_of(args->weight->dtype);
    return args->mode != OWK_BAG_SUM || args->padding_idx >= 0 || (size != 2 && size != 4) ||
           args->weight->geometry.strides[1] != 1 || (scales && scales->geometry.strides[0] != 1);
}

/* The last three results have the shapes that they have on PyTorch's CPU. */
static ow_status bag_shape(owk_call *call, const owk_embedding_bag_args *args,
                           bool is_forward_only) {
    OWK_TRY(check_bags(args));
    const bool is_narrow = args->indices->dtype == OW_INT32 && args->offsets->dtype == OW_INT32;
    const ow_dtype integers = is_narrow ? OW_INT32 : OW_INT64;
    const int64_t starts = owk_numel(args->offsets), bags = starts - args->include_last_offset;
    const int64_t shape[] = {bags, args->weight->geometry.shape[1]};
    const int64_t sizes = is_forward_only && args->mode == OWK_BAG_SUM ? starts : bags;
    OWK_TRY(owk_output(call, 0, call->dtype, (ow_ints){shape, 2}));
    OWK_TRY(owk_output(call, 1, integers,
                       OW_INTS(numbers_entries(args) ? owk_numel(args->indices) : 0)));
    OWK_TRY(owk_output(call, 2, integers, OW_INTS(sizes)));
    return owk_output(call, 3, integers,
                      args->mode == OWK_BAG_MAX ? (ow_ints){shape, 2} : OW_INTS(sizes));
}

ow_status owk_embedding_bag_shape(owk_call *call, const owk_embedding_bag_args *args) {
    return bag_shape(call, args, false);
}

ow_status owk_embedding_bag_forward_only_shape(owk_call *call,
                                               const owk_embedding_bag_forward_only_args *args) {
    const owk_embedding_bag_args same = owk_from_forward_only(args);
    return bag_shape(call, &same, true);
}

ow_status owk_embedding_backward_shape(owk_call *call, const owk_embedding_backward_args *args) {
    const owk_geometry *gradient = &args->grad_output->geometry;
    OWK_TRY(check_integers("indices", args->indices));
    if (args->num_weights < 0)
        return owk_fail(OW_ERROR_ARGUMENT, "num_weights is %" PRId64 ", but must not be negative",
                        args->num_weights);
    const int64_t columns = gradient->ndim ? gradient->shape[gradient->ndim - 1] : 0;
    int64_t rows = 1;
    for (int d = 0; d < gradient->ndim - 1; d++)
        rows *= gradient->shape[d];
    if (gradient->ndim == 0 || rows != owk_numel(args->indices))
        return owk_fail(OW_ERROR_SHAPE,
                        "grad_output has shape %s, but needs a row for each of indices of shape %s",
                        owk_shape_text(args->grad_output).text, owk_shape_text(args->indices).text);
    return owk_output(call, 0, call->dtype, OW_INTS(args->num_weights, columns));
}
