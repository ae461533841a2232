#include "kernels/lib/slices/outputs.h"
#include "kernels/lib/views/unfold.h"
#include "kernels/ops/reduce/reduction.h"
#include "reduce_kernels.h"

static ow_status check_dims(const ow_tensor *self, const ow_ints *list) {
    owk_dims dims;
    return list ? owk_check_dim_set("dim", *list, self->geometry.ndim, &dims) : OW_OK;
}

static ow_status output_reduced(owk_call *call, ow_dtype dtype, const ow_tensor *self,
                                const ow_ints *list, bool keepdim) {
    OWK_TRY(check_dims(self, list));
    return owk_output_reduced(call, 0, dtype, self, owk_listed_dims(self, list), keepdim);
}

/* Integers are summed in 64 bits, unless the caller names a dtype. */
static ow_dtype sum_dtype(const owk_call *call, ow_dtype requested) {
    const bool widens = requested == OW_DTYPE_NONE && owk_kind_of(call->dtype) < OWK_KIND_FLOAT;
    return widens && call->dtype != OW_UINT64 ? OW_INT64 : call->dtype;
}

ow_status owk_sum_shape(owk_call *call, const owk_sum_args *args) {
    return owk_output(call, 0, sum_dtype(call, args->dtype), OW_INTS());
}

ow_status owk_sum_dims_shape(owk_call *call, const owk_sum_dims_args *args) {
    return output_reduced(call, sum_dtype(call, args->dtype), args->self,
                          owk_none_if_empty(args->dim), args->keepdim);
}

ow_status owk_nansum_shape(owk_call *call, const owk_nansum_args *args) {
    return owk_sum_dims_shape(
        call, &(owk_sum_dims_args){args->self, args->dim, args->keepdim, args->dtype});
}

ow_status owk_unfold_backward_shape(owk_call *call, const owk_unfold_backward_args *args) {
    owk_geometry windows;
    OWK_TRY(owk_contiguous(args->input_sizes, &windows));
    OWK_TRY(owk_unfold(&windows, "dim", args->dim, args->size, args->step));
    if (!owk_ints_equal(owk_shape(args->grad_in), owk_shape_of(&windows)))
        return owk_fail(OW_ERROR_SHAPE, "grad_in has shape %s, but input_sizes %s unfolds to %s",
                        owk_shape_text(args->grad_in).text, owk_ints_text(args->input_sizes).text,
                        owk_ints_text(owk_shape_of(&windows)).text);
    return owk_output(call, 0, call->dtype, args->input_sizes);
}

ow_status owk_cumsum_shape(owk_call *call, const owk_cumsum_args *args) {
    OWK_TRY(check_dims(args->self, &OW_INTS(args->dim)));
    return owk_output(call, 0, sum_dtype(call, args->dtype), owk_shape(args->self));
}

ow_status owk_prod_shape(owk_call *call, const owk_prod_args *args) {
    return owk_output(call, 0, sum_dtype(call, args->dtype), OW_INTS());
}

ow_status owk_prod_dim_shape(owk_call *call, const owk_prod_dim_args *args) {
    return output_reduced(call, sum_dtype(call, args->dtype), args->self, &OW_INTS(args->dim),
                          args->keepdim);
}

ow_status owk_mean_shape(owk_call *call, const owk_mean_args *args) {
    return output_reduced(call, call->dtype, args->self, NULL, false);
}

ow_status owk_mean_dims_shape(owk_call *call, const owk_mean_dims_args *args) {
    return output_reduced(call, call->dtype, args->self, owk_none_if_empty(args->dim),
                          args->keepdim);
}

ow_status owk_nanmean_shape(owk_call *call, const owk_nanmean_args *args) {
    return owk_mean_dims_shape(
        call, &(owk_mean_dims_args){args->self, args->dim, args->keepdim, args->dtype});
}

ow_status owk_var_shape(owk_call *call, const owk_var_args *args) {
    return output_reduced(call, owk_part_dtype(call->dtype), args->self,
                          owk_none_if_empty(args->dim), args->keepdim);
}

ow_status owk_var_correction_shape(owk_call *call, const owk_var_correction_args *args) {
    if (args->correction.kind == OW_SCALAR_COMPLEX)
        return owk_fail(OW_ERROR_ARGUMENT, "correction %s is complex, but must be real",
                        owk_scalar_text(args->correction).text);
    return output_reduced(call, owk_part_dtype(call->dtype), args->self,
                          owk_none_if_empty(args->dim), args->keepdim);
}

ow_status owk_std_dims_shape(owk_call *call, const owk_std_dims_args *args) {
    return owk_var_shape(call,
                         &(owk_var_args){args->self, args->dim, args->unbiased, args->keepdim});
}

ow_status owk_std_correction_shape(owk_call *call, const owk_std_correction_args *args) {
    return owk_var_correction_shape(
        call, &(owk_var_correction_args){args->self, args->dim, args->correction, args->keepdim});
}

/* As in PyTorch, uint8 gives uint8. */
static ow_status output_any_all(owk_call *call, const ow_tensor *self, const ow_ints *list,
                                bool keepdim) {
    return output_reduced(call, self->dtype == OW_UINT8 ? OW_UINT8 : OW_BOOL, self, list, keepdim);
}

ow_status owk_any_shape(owk_call *call, const owk_any_args *args) {
    return output_any_all(call, args->self, NULL, false);
}

ow_status owk_any_dim_shape(owk_call *call, const owk_any_dim_args *args) {
    return output_any_all(call, args->self, &OW_INTS(args->dim), args->keepdim);
}

ow_status owk_any_dims_shape(owk_call *call, const owk_any_dims_args *args) {
    return output_any_all(call, args->self, args->dim, args->keepdim);
}

ow_status owk_all_shape(owk_call *call, const owk_all_args *args) {
    return output_any_all(call, args->self, NULL, false);
}

ow_status owk_all_dim_shape(owk_call *call, const owk_all_dim_args *args) {
    return output_any_all(call, args->self, &OW_INTS(args->dim), args->keepdim);
}

ow_status owk_all_dims_shape(owk_call *call, const owk_all_dims_args *args) {
    return output_any_all(call, args->self, args->dim, args->keepdim);
}

/* For a result that is one of a slice's elements, or its index. */
static ow_status output_selected(owk_call *call, int index, ow_dtype dtype, const ow_tensor *self,
                                 const ow_ints *list, bool keepdim) {
    OWK_TRY(check_dims(self, list));
    const owk_dims dims = owk_listed_dims(self, list);
    for (int d = 0; d < self->geometry.ndim; d++)
        if (owk_dims_have(dims, d) && self->geometry.shape[d] == 0)
            return owk_fail(OW_ERROR_INDEX,
                            "dim %d of self of shape %s is empty, so there is no element to choose",
                            d, owk_shape_text(self).text);
    return owk_output_reduced(call, index, dtype, self, dims, keepdim);
}

ow_status owk_greatest_shape(owk_call *call, const owk_greatest_args *args) {
    return output_selected(call, 0, call->dtype, args->self, NULL, false);
}

ow_status owk_least_shape(owk_call *call, const owk_least_args *args) {
    return output_selected(call, 0, call->dtype, args->self, NULL, false);
}

ow_status owk_amax_shape(owk_call *call, const owk_amax_args *args) {
    return output_selected(call, 0, call->dtype, args->self, owk_none_if_empty(&args->dim),
                           args->keepdim);
}

ow_status owk_amin_shape(owk_call *call, const owk_amin_args *args) {
    return owk_amax_shape(call, &(owk_amax_args){args->self, args->dim, args->keepdim});
}

ow_status owk_max_dim_shape(owk_call *call, const owk_max_dim_args *args) {
    OWK_TRY(output_selected(call, 0, call->dtype, args->self, &OW_INTS(args->dim), args->keepdim));
    return output_selected(call, 1, OW_INT64, args->self, &OW_INTS(args->dim), args->keepdim);
}

ow_status owk_min_dim_shape(owk_call *call, const owk_min_dim_args *args) {
    return owk_max_dim_shape(call, &(owk_max_dim_args){args->self, args->dim, args->keepdim});
}

ow_status owk_argmax_shape(owk_call *call, const owk_argmax_args *args) {
    return output_selected(call, 0, OW_INT64, args->self, args->dim ? &OW_INTS(*args->dim) : NULL,
                           args->keepdim);
}

ow_status owk_argmin_shape(owk_call *call, const owk_argmin_args *args) {
    return owk_argmax_shape(call, &(owk_argmax_args){args->self, args->dim, args->keepdim});
}
