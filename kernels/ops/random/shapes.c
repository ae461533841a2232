#include <math.h>

#include "kernels/ops/random/distributions.h"
#include "random_kernels.h"

static ow_status output_sized(owk_call *call, ow_ints size) {
    return owk_output(call, 0, call->dtype, size);
}

static ow_status output_like(owk_call *call, const ow_tensor *self, const ow_device *device,
                             ow_memory_format format) {
    return owk_output_like(call, 0, call->dtype, self, format, device ? *device : owk_device(self));
}

static ow_status refuse(const char *name, const char *requirement, double value) {
    return owk_fail(OW_ERROR_ARGUMENT, "%s must be %s, not %s", name, requirement,
                    owk_scalar_text(ow_float(value)).text);
}

/* Uniform, normal and exponential numbers */

ow_status owk_rand_shape(owk_call *call, const owk_rand_args *args) {
    return output_sized(call, args->size);
}

ow_status owk_rand_generator_shape(owk_call *call, const owk_rand_generator_args *args) {
    return output_sized(call, args->size);
}

ow_status owk_rand_like_shape(owk_call *call, const owk_rand_like_args *args) {
    return output_like(call, args->self, args->device, args->memory_format);
}

ow_status owk_rand_like_generator_shape(owk_call *call, const owk_rand_like_generator_args *args) {
    return output_like(call, args->self, args->device, args->memory_format);
}

static ow_status check_finite_in(const char *name, double value, ow_dtype dtype) {
    if (!isfinite(value))
        return refuse(name, "finite", value);
    return owk_check_fill(name, ow_float(value), dtype);
}

ow_status owk_uniform_in_place_shape(owk_call *call, const owk_uniform_in_place_args *args) {
    OWK_TRY(check_finite_in("from", args->from, call->dtype));
    OWK_TRY(check_finite_in("to", args->to, call->dtype));
    if (args->from > args->to)
        return owk_fail(OW_ERROR_ARGUMENT, "from is %s, which is above to, %s",
                        owk_scalar_text(ow_float(args->from)).text,
                        owk_scalar_text(ow_float(args->to)).text);
    OWK_TRY(check_finite_in("to - from", args->to - args->from, call->dtype));
    return owk_output_in_place(call, 0, args->self);
}

ow_status owk_randn_shape(owk_call *call, const owk_randn_args *args) {
    return output_sized(call, args->size);
}

ow_status owk_randn_generator_shape(owk_call *call, const owk_randn_generator_args *args) {
    return output_sized(call, args->size);
}

ow_status owk_randn_like_shape(owk_call *call, const owk_randn_like_args *args) {
    return output_like(call, args->self, args->device, args->memory_format);
}

ow_status owk_randn_like_generator_shape(owk_call *call,
                                         const owk_randn_like_generator_args *args) {
    return output_like(call, args->self, args->device, args->memory_format);
}

ow_status owk_normal_in_place_shape(owk_call *call, const owk_normal_in_place_args *args) {
    if (!(args->std >= 0))
        return refuse("std", "at least 0", args->std);
    return owk_output_in_place(call, 0, args->self);
}

ow_status owk_exponential_in_place_shape(owk_call *call,
                                         const owk_exponential_in_place_args *args) {
    if (!(args->lambd > 0))
        return refuse("lambd", "above 0", args->lambd);
    return owk_output_in_place(call, 0, args->self);
}

/* Integers */

static ow_status check_integers(const owk_call *call, int64_t from, const int64_t *to) {
    owk_distribution unused;
    return owk_integers_between(from, to, call->dtype, &unused);
}

ow_status owk_randint_shape(owk_call *call, const owk_randint_args *args) {
    OWK_TRY(check_integers(call, 0, &args->high));
    return output_sized(call, args->size);
}

ow_status owk_randint_generator_shape(owk_call *call, const owk_randint_generator_args *args) {
    OWK_TRY(check_integers(call, 0, &args->high));
    return output_sized(call, args->size);
}

ow_status owk_randint_low_shape(owk_call *call, const owk_randint_low_args *args) {
    OWK_TRY(check_integers(call, args->low, &args->high));
    return output_sized(call, args->size);
}

ow_status owk_randint_low_generator_shape(owk_call *call,
                                          const owk_randint_low_generator_args *args) {
    OWK_TRY(check_integers(call, args->low, &args->high));
    return output_sized(call, args->size);
}

ow_status owk_randint_like_shape(owk_call *call, const owk_randint_like_args *args) {
    OWK_TRY(check_integers(call, 0, &args->high));
    return output_like(call, args->self, args->device, args->memory_format);
}

ow_status owk_randint_like_generator_shape(owk_call *call,
                                           const owk_randint_like_generator_args *args) {
    OWK_TRY(check_integers(call, 0, &args->high));
    return output_like(call, args->self, args->device, args->memory_format);
}

ow_status owk_randint_like_low_shape(owk_call *call, const owk_randint_like_low_args *args) {
    OWK_TRY(check_integers(call, args->low, &args->high));
    return output_like(call, args->self, args->device, args->memory_format);
}

ow_status owk_randint_like_low_generator_shape(owk_call *call,
                                               const owk_randint_like_low_generator_args *args) {
    OWK_TRY(check_integers(call, args->low, &args->high));
    return output_like(call, args->self, args->device, args->memory_format);
}

ow_status owk_random_in_place_shape(owk_call *call, const owk_random_in_place_args *args) {
    return owk_output_in_place(call, 0, args->self);
}

ow_status owk_random_to_shape(owk_call *call, const owk_random_to_args *args) {
    OWK_TRY(check_integers(call, 0, &args->to));
    return owk_output_in_place(call, 0, args->self);
}

ow_status owk_random_from_shape(owk_call *call, const owk_random_from_args *args) {
    OWK_TRY(check_integers(call, args->from, args->to));
    return owk_output_in_place(call, 0, args->self);
}

static ow_status output_permutation(owk_call *call, int64_t n) {
    if (n < 0)
        return owk_fail(OW_ERROR_ARGUMENT, "n must be at least 0, not %" PRId64, n);
    const uint64_t last = owk_last_exact_integer(call->dtype);
    if (n > 0 && (uint64_t)n - 1 > last)
        return owk_fail(OW_ERROR_OVERFLOW,
                        "n is %" PRId64 ", but %s holds every integer only up to %" PRIu64, n,
                        ow_dtype_name(call->dtype), last);
    return output_sized(call, OW_INTS(n));
}

ow_status owk_randperm_shape(owk_call *call, const owk_randperm_args *args) {
    return output_permutation(call, args->n);
}

ow_status owk_randperm_generator_shape(owk_call *call, const owk_randperm_generator_args *args) {
    return output_permutation(call, args->n);
}

/* Zeros and ones */

static ow_status check_p(double p) {
    return owk_is_probability(p) ? OW_OK : owk_fail_probability("p", p);
}

ow_status owk_bernoulli_shape(owk_call *call, const owk_bernoulli_args *args) {
    return output_sized(call, owk_shape(args->self));
}

ow_status owk_bernoulli_p_shape(owk_call *call, const owk_bernoulli_p_args *args) {
    OWK_TRY(check_p(args->p));
    return output_sized(call, owk_shape(args->self));
}

ow_status owk_bernoulli_float_shape(owk_call *call, const owk_bernoulli_float_args *args) {
    OWK_TRY(check_p(args->p));
    return owk_output_in_place(call, 0, args->self);
}

ow_status owk_bernoulli_tensor_shape(owk_call *call, const owk_bernoulli_tensor_args *args) {
    if (owk_kind_of(args->p->dtype) != OWK_KIND_FLOAT)
        return owk_fail(OW_ERROR_TYPE, "p must be of a float dtype, not %s",
                        ow_dtype_name(args->p->dtype));
    owk_geometry unused;
    OWK_TRY(owk_broadcast_to("p", &args->p->geometry, owk_shape(args->self), &unused));
    return owk_output_in_place(call, 0, args->self);
}

ow_status owk_native_dropout_shape(owk_call *call, const owk_native_dropout_args *args) {
    const ow_tensor *input = args->input;
    if (!args->train || *args->train)
        OWK_TRY(check_p(args->p));
    OWK_TRY(owk_output_like(call, 0, input->dtype, input, OW_MEMORY_FORMAT_PRESERVE, call->device));
    return owk_output_like(call, 1, OW_BOOL, input, OW_MEMORY_FORMAT_PRESERVE, call->device);
}
