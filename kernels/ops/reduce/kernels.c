/* Each operator as a reduction of slices. Every backend compiles this file. */
#include "kernels/lib/copy/temporary.h"
#include "kernels/ops/reduce/backend.h"
#include "kernels/ops/reduce/windows.h"
#include "reduce_kernels.h"

/* Values of `invert_mask`. */
enum { PLAIN = 0, INVERTED = -1 };

static void plan(owk_reduction *reduction, const ow_tensor *const operands[OWK_MAX_OPERANDS],
                 owk_dims dims, bool keeps_order, int invert_mask) {
    owk_describe_slices(&reduction->slices, operands, dims, keeps_order);
    reduction->options = (owk_reduce_options){
        .invert_mask = invert_mask, .divisor = 1, .length = (double)reduction->slices.length};
}

static ow_status run(owk_call *call, owk_reduce_function *function,
                     const owk_reduction *reduction) {
    return reduction->slices.count > 0 ? function(call, reduction) : OW_OK;
}

static ow_status reduce(owk_call *call, owk_reduce_function *function, const ow_tensor *self,
                        owk_dims dims, int invert_mask) {
    owk_reduction reduction;
    plan(&reduction, (const ow_tensor *[]){self, owk_result(call, 0), NULL, NULL}, dims, false,
         invert_mask);
    return run(call, function, &reduction);
}

static owk_dims listed_or_every(const ow_tensor *self, const ow_ints *list) {
    return owk_listed_dims(self, owk_none_if_empty(list));
}

/* A `dtype` argument casts the input first. That takes a copy, unless reading does the same. */
static ow_status cast_input(owk_call *call, const ow_tensor **self, owk_temporary *copy) {
    const ow_dtype own = (*self)->dtype;
    if (own == call->dtype || call->dtype == OWK_WIDE || call->dtype == owk_dtype_info(own).compute)
        return OW_OK;
    return owk_cast_to_temporary(call, call->dtype, self, copy);
}

static ow_status cast_and_reduce(owk_call *call, owk_reduce_function *function,
                                 const ow_tensor *self, owk_dims dims) {
    owk_temporary cast;
    OWK_TRY(cast_input(call, &self, &cast));
    return reduce(call, function, self, dims, PLAIN);
}

ow_status OWK_KERNEL(sum)(owk_call *call, const owk_sum_args *args) {
    return cast_and_reduce(call, owk_reduce_sum, args->self, OWK_ALL_DIMS);
}

ow_status OWK_KERNEL(sum_dims)(owk_call *call, const owk_sum_dims_args *args) {
    return cast_and_reduce(call, owk_reduce_sum, args->self,
                           listed_or_every(args->self, args->dim));
}

ow_status OWK_KERNEL(nansum)(owk_call *call, const owk_nansum_args *args) {
#ifdef OWK_COMPUTES_INTEGER
    owk_reduce_function *function = owk_reduce_sum;
#else
    owk_reduce_function *function = owk_reduce_nan_sum;
#endif
    return cast_and_reduce(call, function, args->self, listed_or_every(args->self, args->dim));
}

static ow_status sum_windows(owk_call *call, const ow_tensor *sums, const ow_tensor *windows,
                             const owk_unfold_backward_args *args) {
    const int ndim = sums->geometry.ndim, dim = owk_wrap_dim(args->dim, ndim);
    const owk_geometry *all = &windows->geometry;
    owk_geometry first, index;
    first.ndim = index.ndim = ndim;
    for (int d = 0; d < ndim; d++) {
        first.shape[d] = index.shape[d] = sums->geometry.shape[d];
        first.strides[d] = d == dim || owk_numel(windows) == 0 ? 0 : all->strides[d];
        index.strides[d] = d == dim;
    }
    owk_loop loop;
    owk_loop_init(&loop, owk_shape(sums));
    owk_loop_add_tensor(&loop, sums);
    owk_loop_add(&loop, &first, OWK_WIDTH);
    owk_loop_add(&loop, &index, 1);
    owk_loop_sort(&loop, OWK_WINDOW_SUM);
    owk_loop_merge(&loop);
    const int64_t count = ndim ? all->shape[dim] : 1;
    const owk_windows job = {owk_data(sums),
                             owk_data(windows),
                             count,
                             args->size,
                             owk_min(args->step, owk_size_along(sums, dim)),
                             count > 1 && args->size > 0 ? all->strides[dim] * OWK_WIDTH : 0,
                             args->size > 1 ? all->strides[ndim] * OWK_WIDTH : 0};
    return owk_sum_windows(call, &job, &loop);
}

ow_status OWK_KERNEL(unfold_backward)(owk_call *call, const owk_unfold_backward_args *args) {
    const ow_tensor *result = owk_result(call, 0), *windows = args->grad_in;
    if (owk_numel(result) == 0)
        return OW_OK;
    if (call->dtype == OWK_COMPUTE)
        return sum_windows(call, result, windows, args);
    owk_temporary cast, sums;
    OWK_TRY(owk_cast_to_temporary(call, OWK_COMPUTE, &windows, &cast));
    OWK_TRY(owk_make_temporary(call, OWK_COMPUTE, owk_shape(result), 1, &sums));
    OWK_TRY(sum_windows(call, &sums.tensor, windows, args));
    return owk_copy(call, result, &sums.tensor);
}

ow_status OWK_KERNEL(cumsum)(owk_call *call, const owk_cumsum_args *args) {
    if (owk_numel(args->self) == 0)
        return OW_OK;
    return cast_and_reduce(call, owk_scan_sum, args->self, owk_one_dim(args->self, args->dim));
}

ow_status OWK_KERNEL(prod)(owk_call *call, const owk_prod_args *args) {
    return cast_and_reduce(call, owk_reduce_product, args->self, OWK_ALL_DIMS);
}

ow_status OWK_KERNEL(prod_dim)(owk_call *call, const owk_prod_dim_args *args) {
    return cast_and_reduce(call, owk_reduce_product, args->self,
                           owk_one_dim(args->self, args->dim));
}

ow_status OWK_KERNEL(any)(owk_call *call, const owk_any_args *args) {
    return reduce(call, owk_reduce_any_all, args->self, OWK_ALL_DIMS, PLAIN);
}

ow_status OWK_KERNEL(any_dim)(owk_call *call, const owk_any_dim_args *args) {
    return reduce(call, owk_reduce_any_all, args->self, owk_one_dim(args->self, args->dim), PLAIN);
}

ow_status OWK_KERNEL(any_dims)(owk_call *call, const owk_any_dims_args *args) {
    return reduce(call, owk_reduce_any_all, args->self, owk_listed_dims(args->self, args->dim),
                  PLAIN);
}

ow_status OWK_KERNEL(all)(owk_call *call, const owk_all_args *args) {
    return reduce(call, owk_reduce_any_all, args->self, OWK_ALL_DIMS, INVERTED);
}

ow_status OWK_KERNEL(all_dim)(owk_call *call, const owk_all_dim_args *args) {
    return reduce(call, owk_reduce_any_all, args->self, owk_one_dim(args->self, args->dim),
                  INVERTED);
}

ow_status OWK_KERNEL(all_dims)(owk_call *call, const owk_all_dims_args *args) {
    return reduce(call, owk_reduce_any_all, args->self, owk_listed_dims(args->self, args->dim),
                  INVERTED);
}

#ifndef OWK_COMPUTES_INTEGER

static ow_status mean(owk_call *call, const ow_tensor *means, const ow_tensor *self,
                      owk_dims dims) {
    owk_temporary cast;
    owk_reduction reduction;
    OWK_TRY(cast_input(call, &self, &cast));
    plan(&reduction, (const ow_tensor *[]){self, means, NULL, NULL}, dims, false, PLAIN);
    reduction.options.divisor = reduction.options.length;
    return run(call, owk_reduce_sum, &reduction);
}

ow_status OWK_KERNEL(mean)(owk_call *call, const owk_mean_args *args) {
    return mean(call, owk_result(call, 0), args->self, OWK_ALL_DIMS);
}

ow_status OWK_KERNEL(mean_dims)(owk_call *call, const owk_mean_dims_args *args) {
    return mean(call, owk_result(call, 0), args->self, listed_or_every(args->self, args->dim));
}

ow_status OWK_KERNEL(nanmean)(owk_call *call, const owk_nanmean_args *args) {
    const ow_tensor *self = args->self;
    owk_temporary cast;
    owk_reduction reduction;
    OWK_TRY(cast_input(call, &self, &cast));
    plan(&reduction, (const ow_tensor *[]){self, owk_result(call, 0), NULL, NULL},
         listed_or_every(self, args->dim), false, PLAIN);
    reduction.options.averages = true;
    return run(call, owk_reduce_nan_sum, &reduction);
}

static ow_status variance(owk_call *call, const ow_tensor *self, const ow_ints *list,
                          double correction, bool takes_root) {
    const owk_dims dims = listed_or_every(self, list);
    const ow_tensor *variances = owk_result(call, 0);
    owk_temporary means;
    owk_reduction reduction;
    OWK_TRY(owk_make_temporary(call, OWK_WIDE, owk_shape(variances), 1, &means));
    OWK_TRY(mean(call, &means.tensor, self, dims));
    plan(&reduction, (const ow_tensor *[]){self, variances, NULL, &means.tensor}, dims, false,
         PLAIN);
    const double degrees_of_freedom = reduction.options.length - correction;
    reduction.options.divisor =
        degrees_of_freedom < 0 || reduction.slices.length == 0 ? 0 : degrees_of_freedom;
    reduction.options.takes_root = takes_root;
    return run(call, owk_reduce_variance, &reduction);
}

static double correction_of(ow_scalar given) {
    return given.kind == OW_SCALAR_NONE ? 1 : owk_cast_scalar(given, OW_FLOAT64).as.real;
}

ow_status OWK_KERNEL(var)(owk_call *call, const owk_var_args *args) {
    return variance(call, args->self, args->dim, args->unbiased, false);
}

ow_status OWK_KERNEL(var_correction)(owk_call *call, const owk_var_correction_args *args) {
    return variance(call, args->self, args->dim, correction_of(args->correction), false);
}

ow_status OWK_KERNEL(std_dims)(owk_call *call, const owk_std_dims_args *args) {
    return variance(call, args->self, args->dim, args->unbiased, true);
}

ow_status OWK_KERNEL(std_correction)(owk_call *call, const owk_std_correction_args *args) {
    return variance(call, args->self, args->dim, correction_of(args->correction), true);
}

#endif
#ifndef OWK_COMPUTES_COMPLEX

ow_status OWK_KERNEL(greatest)(owk_call *call, const owk_greatest_args *args) {
    return reduce(call, owk_reduce_min_max, args->self, OWK_ALL_DIMS, PLAIN);
}

ow_status OWK_KERNEL(least)(owk_call *call, const owk_least_args *args) {
    return reduce(call, owk_reduce_min_max, args->self, OWK_ALL_DIMS, INVERTED);
}

ow_status OWK_KERNEL(amax)(owk_call *call, const owk_amax_args *args) {
    return reduce(call, owk_reduce_min_max, args->self, listed_or_every(args->self, &args->dim),
                  PLAIN);
}

ow_status OWK_KERNEL(amin)(owk_call *call, const owk_amin_args *args) {
    return reduce(call, owk_reduce_min_max, args->self, listed_or_every(args->self, &args->dim),
                  INVERTED);
}

/* The indices are the last result, and the values, if they are wanted, the first. */
static ow_status arg_reduce(owk_call *call, const ow_tensor *self, const int64_t *dim,
                            bool has_values, int invert_mask) {
    const ow_tensor *operands[] = {self, owk_result(call, has_values),
                                   has_values ? owk_result(call, 0) : NULL, NULL};
    owk_reduction reduction;
    plan(&reduction, operands, dim ? owk_one_dim(self, *dim) : OWK_ALL_DIMS, true, invert_mask);
    return run(call, owk_reduce_argmax, &reduction);
}

ow_status OWK_KERNEL(max_dim)(owk_call *call, const owk_max_dim_args *args) {
    return arg_reduce(call, args->self, &args->dim, true, PLAIN);
}

ow_status OWK_KERNEL(min_dim)(owk_call *call, const owk_min_dim_args *args) {
    return arg_reduce(call, args->self, &args->dim, true, INVERTED);
}

ow_status OWK_KERNEL(argmax)(owk_call *call, const owk_argmax_args *args) {
    return arg_reduce(call, args->self, args->dim, false, PLAIN);
}

ow_status OWK_KERNEL(argmin)(owk_call *call, const owk_argmin_args *args) {
    return arg_reduce(call, args->self, args->dim, false, INVERTED);
}

#endif
