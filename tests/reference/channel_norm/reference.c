/* The textbook formulas in long double. An error is allowed as so many roundings of the terms that
 * a result is made of, since those may cancel. */
#include <float.h>
#include <math.h>

#include "channel_norm_reference.h"
#include "tests/reference/slicing.h"

/* Element `at` has the parameters of channel at / inner % channels. A batch norm's groups are its
 * channels, and any other's are runs of elements. */
typedef struct norm {
    const array *x, *weight, *bias;
    int64_t channels, inner, groups;
    bool is_batch_norm;
    ow_dtype parameter_dtype;
    long double *means, *rstds, *variances;
} norm;

static int64_t channel_of(const norm *n, int64_t at) { return at / n->inner % n->channels; }
static long double group_size(const norm *n) { return (long double)n->x->count / n->groups; }

static int64_t group_of(const norm *n, int64_t at) {
    return n->is_batch_norm ? channel_of(n, at) : at / (n->x->count / n->groups);
}

static long double real_at(const array *a, int64_t at) { return number_at(a, at).real; }

static long double weight_at(const norm *n, int64_t at) {
    return n->weight ? real_at(n->weight, channel_of(n, at)) : 1;
}

static long double standardized(const norm *n, int64_t at) {
    return (real_at(n->x, at) - n->means[group_of(n, at)]) * n->rstds[group_of(n, at)];
}

static long double rounding_of(ow_dtype dtype) { return dtype == OW_FLOAT64 ? 0x1p-53L : 0x1p-24L; }

/* A few roundings in the compute type. Sums are plain ones in double, about a guess at the mean. */
static long double relative_error(ow_dtype dtype, long double length) {
    return 12 * rounding_of(dtype) + 10 * sqrtl(length) * DOUBLE_ROUNDING;
}

static result inexact(ow_dtype dtype, ow_ints shape) {
    return (result){new_array(dtype, shape), .ulps = 1};
}

static void expect(result *expected, int64_t at, long double value, long double error) {
    set_number(expected->tensor, at, real_number(value));
    if (isfinite(error) && error > expected->margin)
        expected->margin = (double)fminl(error, DBL_MAX);
}

static result like_input(const array *x, bool may_be_channels_last) {
    result expected = inexact(x->dtype, shape_of(x));
    array *last = new_array(x->dtype, shape_of(x));
    const ow_memory_format format =
        x->ndim == 4 ? OW_MEMORY_FORMAT_CHANNELS_LAST : OW_MEMORY_FORMAT_CHANNELS_LAST_3D;
    if (may_be_channels_last && apply_format(last, format, NULL) == OW_OK &&
        same_ints(strides_of(last), strides_of(x)))
        expected.tensor = last;
    expected.has_strides = same_ints(strides_of(expected.tensor), strides_of(x));
    return expected;
}

/* `counts` are the sizes that the parameters must have. */
static ow_status check_parameters(norm *n, arrays parameters, const int64_t *counts) {
    const ow_dtype own = n->x->dtype;
    n->parameter_dtype = OW_DTYPE_NONE;
    for (size_t i = 0; i < parameters.size; i++) {
        const array *each = parameters.data[i];
        if (!each)
            continue;
        if (each->count != counts[i])
            return OW_ERROR_SHAPE;
        const bool may_be_first =
            each->dtype == own || (each->dtype == OW_FLOAT32 && size_of(own) < 4);
        if (n->parameter_dtype ? each->dtype != n->parameter_dtype : !may_be_first)
            return OW_ERROR_TYPE;
        n->parameter_dtype = each->dtype;
    }
    n->parameter_dtype = n->parameter_dtype ? n->parameter_dtype : own;
    n->means = allocate(n->groups, sizeof *n->means);
    n->rstds = allocate(n->groups, sizeof *n->rstds);
    n->variances = allocate(n->groups, sizeof *n->variances);
    return OW_OK;
}

static void find_statistics(norm *n, double eps, ow_ints shape, result *results) {
    exact_sum *sums = allocate(n->groups, sizeof *sums),
              *squares = allocate(n->groups, sizeof *sums);
    for (int64_t at = 0; at < n->x->count; at++)
        add_term(&sums[group_of(n, at)], real_at(n->x, at));
    for (int64_t group = 0; group < n->groups && n->x->count > 0; group++)
        n->means[group] = value_of_sum(sums[group]) / group_size(n);
    for (int64_t at = 0; at < n->x->count; at++) {
        const long double deviation = real_at(n->x, at) - n->means[group_of(n, at)];
        add_term(&squares[group_of(n, at)], deviation * deviation);
    }
    const long double error = relative_error(n->x->dtype, group_size(n));
    results[1] = inexact(n->parameter_dtype, shape);
    results[2] = inexact(n->parameter_dtype, shape);
    results[2].ulps += (double)(error / last_place(n->parameter_dtype, 1) * 2);
    for (int64_t group = 0; group < n->groups; group++) {
        const long double variance = n->variances[group] =
            value_of_sum(squares[group]) / group_size(n);
        n->rstds[group] = n->is_batch_norm && variance + eps == 0 ? 0 : 1 / sqrtl(variance + eps);
        expect(&results[1], group, n->means[group], error * sqrtl(variance));
        expect(&results[2], group, n->rstds[group], 0);
    }
}

/* With `eps`, the second array holds variances. */
static void read_statistics(norm *n, const array *means, const array *spreads, const double *eps) {
    for (int64_t group = 0; group < n->groups; group++) {
        n->means[group] = real_at(means, group);
        n->rstds[group] = eps ? 1 / sqrtl(real_at(spreads, group) + *eps) : real_at(spreads, group);
    }
}

static void normalize(const norm *n, result *expected) {
    const long double error = relative_error(n->x->dtype, n->x->count ? group_size(n) : 0);
    const long double in_mean = n->x->dtype == OW_FLOAT64 ? 0x1p-52L : 0x1p-46L;
    for (int64_t at = 0; at < n->x->count; at++) {
        const int64_t group = group_of(n, at);
        const long double weight = weight_at(n, at), scaled = standardized(n, at) * weight;
        const long double bias = n->bias ? real_at(n->bias, channel_of(n, at)) : 0;
        expect(expected, at, scaled + bias,
               error * (fabsl(scaled) + fabsl(weight) + fabsl(bias)) +
                   in_mean * fabsl(n->means[group] * n->rstds[group] * weight));
    }
}

static void update_running(const norm *n, array *running, const long double *values,
                           long double factor, double momentum) {
    result *expected = allocate(1, sizeof *expected);
    *expected = inexact(running->dtype, shape_of(running));
    const long double error = 2 * relative_error(n->x->dtype, group_size(n));
    for (int64_t at = 0; at < running->count; at++) {
        const long double fresh = momentum * values[at] * factor,
                          old = (1 - momentum) * real_at(running, at);
        expect(expected, at, fresh + old,
               error * (fabsl(fresh) + fabsl(old) + sqrtl(n->variances[at])));
    }
    running->afterwards = expected;
}

static norm by_channels(const array *x, const array *weight, const array *bias) {
    return (norm){x,
                  weight,
                  bias,
                  .channels = x->shape[1],
                  .groups = x->shape[1],
                  .is_batch_norm = true,
                  .inner = product_of((ow_ints){x->shape + 2, (size_t)x->ndim - 2})};
}

ow_status batch_norm_reference(const batch_norm_args *args, result *results) {
    array *mean = (array *)args->running_mean, *var = (array *)args->running_var;
    if (args->input->ndim < 2)
        return OW_ERROR_SHAPE;
    norm n = by_channels(args->input, args->weight, args->bias);
    array *all[] = {(array *)args->weight, (array *)args->bias, mean, var};
    const int64_t size = n.channels;
    const ow_status status =
        check_parameters(&n, (arrays){all, 4}, OW_INTS(size, size, size, size).data);
    if (status != OW_OK)
        return status;
    if (!mean != !var || (!mean && !args->training))
        return OW_ERROR_ARGUMENT;
    if (args->training && n.x->count == 0)
        return OW_ERROR_SHAPE;
    results[0] = like_input(n.x, true);
    if (args->training) {
        find_statistics(&n, args->eps, OW_INTS(size), results);
    } else {
        read_statistics(&n, mean, var, &args->eps);
        results[1] = results[2] = inexact(n.parameter_dtype, OW_INTS(0));
    }
    normalize(&n, results);
    if (!args->training || !mean)
        return OW_OK;
    update_running(&n, mean, n.means, 1, args->momentum);
    update_running(&n, var, n.variances, group_size(&n) / (group_size(&n) - 1), args->momentum);
    if (check_writable(mean) != OW_OK)
        return check_writable(mean);
    return mean == var ? OW_ERROR_OVERLAP : check_writable(var);
}

ow_status batch_norm_legit_reference(const batch_norm_legit_args *a, result *results) {
    return batch_norm_reference(&(batch_norm_args){a->input, a->weight, a->bias, a->running_mean,
                                                   a->running_var, a->training, a->momentum,
                                                   a->eps},
                                results);
}

ow_status batch_norm_no_stats_reference(const batch_norm_no_stats_args *a, result *results) {
    if (!a->training)
        return OW_ERROR_ARGUMENT;
    return batch_norm_reference(
        &(batch_norm_args){a->input, a->weight, a->bias, NULL, NULL, true, a->momentum, a->eps},
        results);
}

ow_status batch_norm_no_training_reference(const batch_norm_no_training_args *a, result *results) {
    return batch_norm_reference(&(batch_norm_args){a->input, a->weight, a->bias, a->running_mean,
                                                   a->running_var, false, a->momentum, a->eps},
                                results);
}

static ow_status check_gradient(const array *dy, const array *x) {
    if (!same_ints(shape_of(dy), shape_of(x)))
        return OW_ERROR_SHAPE;
    return dy->dtype == x->dtype ? OW_OK : OW_ERROR_TYPE;
}

/* Sums of dy and of dy times the standardized x, and the sums of their terms' magnitudes. */
typedef struct moments {
    long double plain, product, plain_size, product_size;
} moments;

static void add_moments(moments *sums, long double dy, long double standard) {
    sums->plain += dy;
    sums->product += dy * standard;
    sums->plain_size += fabsl(dy);
    sums->product_size += fabsl(dy * standard);
}

/* The first result has its tensor. With frozen statistics, nothing flows back through them. */
static ow_status differentiate(const norm *n, const array *dy, bool is_frozen, ow_bools mask,
                               ow_ints weight_shape, result *results) {
    if (mask.size != 3)
        return OW_ERROR_ARGUMENT;
    moments *of_groups = allocate(n->groups, sizeof(moments)),
            *of_channels = allocate(n->channels, sizeof(moments));
    for (int64_t at = 0; at < dy->count; at++) {
        add_moments(&of_channels[channel_of(n, at)], real_at(dy, at), standardized(n, at));
        if (!is_frozen)
            add_moments(&of_groups[group_of(n, at)], real_at(dy, at) * weight_at(n, at),
                        standardized(n, at));
    }
    const long double error = relative_error(dy->dtype, 0) + 8 * DOUBLE_ROUNDING;
    for (int64_t at = 0; at < dy->count; at++) {
        const moments sums = of_groups[group_of(n, at)];
        const long double own = real_at(dy, at) * weight_at(n, at), standard = standardized(n, at);
        const long double rstd = n->rstds[group_of(n, at)], size = group_size(n);
        expect(results, at, rstd * (own - (sums.plain + standard * sums.product) / size),
               error * fabsl(rstd) *
                   (fabsl(own) + (sums.plain_size + fabsl(standard) * sums.product_size) / size));
    }
    results[1] = inexact(n->parameter_dtype, weight_shape);
    results[2] = inexact(n->parameter_dtype, weight_shape);
    for (int64_t channel = 0; channel < n->channels; channel++) {
        const moments sums = of_channels[channel];
        expect(&results[1], channel, sums.product, error * sums.product_size);
        expect(&results[2], channel, sums.plain, error * sums.plain_size);
    }
    for (int i = 0; i < 3; i++)
        if (!mask.data[i])
            results[i] = (result){.is_left_out = true};
    return OW_OK;
}

ow_status batch_norm_backward_reference(const batch_norm_backward_args *args, result *results) {
    ow_status status = check_gradient(args->grad_out, args->input);
    if (status != OW_OK || args->input->ndim < 2)
        return status != OW_OK ? status : OW_ERROR_SHAPE;
    norm n = by_channels(args->input, args->weight, NULL);
    array *all[] = {(array *)args->weight,
                    (array *)(args->train ? args->save_mean : args->running_mean),
                    (array *)(args->train ? args->save_invstd : args->running_var)};
    status =
        check_parameters(&n, (arrays){all, 3}, OW_INTS(n.channels, n.channels, n.channels).data);
    if (status != OW_OK || !all[1] || !all[2])
        return status != OW_OK ? status : OW_ERROR_ARGUMENT;
    read_statistics(&n, all[1], all[2], args->train ? NULL : &args->eps);
    results[0] = like_input(n.x, true);
    return differentiate(&n, args->grad_out, !args->train, args->output_mask, OW_INTS(n.channels),
                         results);
}

/* `sizes` are N, C and HxW. */
static ow_status by_groups(norm *n, const int64_t *sizes, int64_t groups, result *expected) {
    if (check_size((ow_ints){sizes, 3}) != OW_OK || product_of((ow_ints){sizes, 3}) != n->x->count)
        return OW_ERROR_SHAPE;
    if (groups < 1 || sizes[1] % groups != 0)
        return OW_ERROR_ARGUMENT;
    n->channels = sizes[1];
    n->inner = sizes[2];
    n->groups = sizes[0] * groups;
    *expected = like_input(n->x, n->x->shape[0] == sizes[0] && n->x->shape[1] == sizes[1]);
    return OW_OK;
}

ow_status group_norm_reference(const group_norm_args *args, result *results) {
    norm n = {.x = args->input, .weight = args->weight, .bias = args->bias};
    array *all[] = {(array *)args->weight, (array *)args->bias};
    ow_status status =
        by_groups(&n, OW_INTS(args->N, args->C, args->HxW).data, args->group, results);
    if (status == OW_OK)
        status = check_parameters(&n, (arrays){all, 2}, OW_INTS(args->C, args->C).data);
    if (status != OW_OK)
        return status;
    find_statistics(&n, args->eps, OW_INTS(args->N, args->group), results);
    normalize(&n, results);
    return OW_OK;
}

ow_status group_norm_backward_reference(const group_norm_backward_args *args, result *results) {
    norm n = {.x = args->input, .weight = args->weight};
    array *all[] = {(array *)args->weight, (array *)args->mean, (array *)args->rstd};
    ow_status status = check_gradient(args->grad_out, n.x);
    if (status == OW_OK)
        status = by_groups(&n, OW_INTS(args->N, args->C, args->HxW).data, args->group, results);
    if (status == OW_OK)
        status = check_parameters(&n, (arrays){all, 3}, OW_INTS(args->C, n.groups, n.groups).data);
    if (status != OW_OK)
        return status;
    read_statistics(&n, args->mean, args->rstd, NULL);
    return differentiate(&n, args->grad_out, false, args->output_mask, OW_INTS(args->C), results);
}

ow_status layer_norm_backward_reference(const layer_norm_backward_args *args, result *results) {
    const array *x = args->input;
    const ow_ints shape = args->normalized_shape;
    const int64_t first = x->ndim - (int64_t)shape.size;
    ow_status status = check_gradient(args->grad_out, x);
    if (status != OW_OK)
        return status;
    if (shape.size == 0 || first < 0 || !same_ints(shape, (ow_ints){x->shape + first, shape.size}))
        return OW_ERROR_SHAPE;
    norm n = {x, args->weight, .channels = product_of(shape), .inner = 1,
              .groups = product_of((ow_ints){x->shape, (size_t)first})};
    array *all[] = {(array *)args->weight, (array *)args->bias, (array *)args->mean,
                    (array *)args->rstd};
    status = check_parameters(&n, (arrays){all, 4},
                              OW_INTS(n.channels, n.channels, n.groups, n.groups).data);
    if (status != OW_OK)
        return status;
    read_statistics(&n, args->mean, args->rstd, NULL);
    results[0] = like_input(x, false);
    return differentiate(&n, args->grad_out, false, args->output_mask, shape, results);
}

static ow_status through_softmax(const softmax_backward_args *args, bool takes_log,
                                 result *expected) {
    const array *dy = args->grad_output, *y = args->output;
    slicing s;
    ow_status status = check_gradient(dy, y);
    if (status == OW_OK)
        status = slice_by_dims(y, &OW_INTS(args->dim), &s);
    if (status != OW_OK)
        return status;
    const bool narrows = y->dtype == OW_FLOAT32 && args->input_dtype == OW_FLOAT16;
    *expected = inexact(narrows ? OW_FLOAT16 : y->dtype, shape_of(y));
    for (int64_t slice = 0; slice < s.count; slice++) {
        moments sums = {0};
        for (int64_t i = 0; i < s.length; i++)
            add_moments(&sums, real_at(dy, flat_index(&s, slice, i)), number_in(&s, slice, i).real);
        for (int64_t i = 0; i < s.length; i++) {
            const int64_t at = flat_index(&s, slice, i);
            const long double own = real_at(dy, at),
                              share = takes_log ? expl(real_at(y, at)) : real_at(y, at);
            const long double size = takes_log ? fabsl(own) + share * sums.plain_size
                                               : fabsl(share) * (fabsl(own) + sums.product_size);
            expect(expected, at,
                   takes_log ? own - share * sums.plain : share * (own - sums.product),
                   relative_error(y->dtype, 0) * size);
        }
    }
    return OW_OK;
}

ow_status softmax_backward_reference(const softmax_backward_args *args, result *results) {
    return through_softmax(args, false, results);
}

ow_status log_softmax_backward_reference(const log_softmax_backward_args *a, result *results) {
    return through_softmax(
        &(softmax_backward_args){a->grad_output, a->output, a->dim, a->input_dtype}, true, results);
}
