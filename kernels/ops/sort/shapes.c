#include "kernels/lib/slices/outputs.h"
#include "sort_kernels.h"

static ow_status output_sorted(owk_call *call, const ow_tensor *self, int64_t dim) {
    int wrapped;
    OWK_TRY(owk_check_dim("dim", dim, self->geometry.ndim, &wrapped));
    return owk_output_picks(call, self, wrapped, owk_size_along(self, wrapped), true);
}

ow_status owk_sort_shape(owk_call *call, const owk_sort_args *args) {
    return output_sorted(call, args->self, args->dim);
}

ow_status owk_sort_stable_shape(owk_call *call, const owk_sort_stable_args *args) {
    return output_sorted(call, args->self, args->dim);
}

ow_status owk_sort_values_shape(owk_call *call, const owk_sort_values_args *args) {
    int dim;
    OWK_TRY(owk_check_dim("dim", args->dim, args->self->geometry.ndim, &dim));
    return owk_output(call, 0, args->self->dtype, owk_shape(args->self));
}

ow_status owk_argsort_shape(owk_call *call, const owk_argsort_args *args) {
    int dim;
    OWK_TRY(owk_check_dim("dim", args->dim, args->self->geometry.ndim, &dim));
    return owk_output(call, 0, OW_INT64, owk_shape(args->self));
}

ow_status owk_argsort_stable_shape(owk_call *call, const owk_argsort_stable_args *args) {
    return owk_argsort_shape(call, &(owk_argsort_args){args->self, args->dim, args->descending});
}

ow_status owk_topk_shape(owk_call *call, const owk_topk_args *args) {
    return owk_output_k_picks(call, args->self, args->k, args->dim);
}

ow_status owk_mode_shape(owk_call *call, const owk_mode_args *args) {
    return owk_output_one_pick(call, args->self, args->dim, args->keepdim);
}
