/* Each operator as a draw into arrays. An element's bits follow from its row-major index, so any
 * other layout goes through scratch. Every backend compiles this file. */
#include "kernels/lib/slices/arrays.h"
#include "kernels/lib/views/part.h"
#include "kernels/ops/random/random.h"
#include "random_kernels.h"

static int parts_of(ow_dtype dtype) { return owk_kind_of(dtype) == OWK_KIND_COMPLEX ? 2 : 1; }

__attribute__((cold)) static owk_adjacent numbers_in(const owk_array *array) {
    const ow_dtype dtype = array->view.dtype;
    return (owk_adjacent){array->data, owk_part_dtype(dtype),
                          owk_numel(&array->view) * parts_of(dtype)};
}

__attribute__((cold)) static ow_status fill_tensor(owk_call *call, owk_draw draw,
                                                   const owk_distribution *distribution,
                                                   const ow_tensor *to) {
    owk_array array;
    OWK_TRY(owk_open_output_array(call, to, 0, 0, &array));
    OWK_TRY(owk_fill_at_random(call, draw, distribution, numbers_in(&array)));
    return owk_close_output_array(call, &array);
}

__attribute__((cold)) static ow_status fill_result(owk_call *call, owk_draw draw,
                                                   const owk_distribution *distribution) {
    const ow_tensor *result = owk_result(call, 0);
    if (owk_numel(result) == 0)
        return OW_OK;
    if (owk_same_device(owk_device(result), call->device))
        return fill_tensor(call, draw, distribution, result);
    /* A `_like` operator runs on its model's card, wherever its result goes. */
    owk_temporary made;
    OWK_TRY(owk_make_temporary(call, result->dtype, owk_shape(result), 1, &made));
    OWK_TRY(fill_tensor(call, draw, distribution, &made.tensor));
    return owk_copy(call, result, &made.tensor);
}

__attribute__((cold)) static ow_status fill(owk_call *call, ow_generator *generator,
                                            owk_distribution distribution) {
    owk_draw draw;
    OWK_TRY(owk_begin_draw(call, generator, &draw));
    return owk_end_draw(generator, &draw, fill_result(call, draw, &distribution));
}

/* Uniform, normal and exponential numbers */

static ow_status fill_uniform(owk_call *call, ow_generator *generator) {
    return fill(call, generator, owk_uniform_between(0, 1, call->dtype));
}

static ow_status fill_normal(owk_call *call, ow_generator *generator) {
    return fill(call, generator, owk_normal_about(0, 1, call->dtype));
}

ow_status OWK_KERNEL(rand)(owk_call *call, const owk_rand_args *args) {
    (void)args;
    return fill_uniform(call, NULL);
}

ow_status OWK_KERNEL(rand_generator)(owk_call *call, const owk_rand_generator_args *args) {
    return fill_uniform(call, args->generator);
}

ow_status OWK_KERNEL(rand_like)(owk_call *call, const owk_rand_like_args *args) {
    (void)args;
    return fill_uniform(call, NULL);
}

ow_status OWK_KERNEL(rand_like_generator)(owk_call *call,
                                          const owk_rand_like_generator_args *args) {
    return fill_uniform(call, args->generator);
}

ow_status OWK_KERNEL(uniform_in_place)(owk_call *call, const owk_uniform_in_place_args *args) {
    return fill(call, args->generator, owk_uniform_between(args->from, args->to, call->dtype));
}

ow_status OWK_KERNEL(randn)(owk_call *call, const owk_randn_args *args) {
    (void)args;
    return fill_normal(call, NULL);
}

ow_status OWK_KERNEL(randn_generator)(owk_call *call, const owk_randn_generator_args *args) {
    return fill_normal(call, args->generator);
}

ow_status OWK_KERNEL(randn_like)(owk_call *call, const owk_randn_like_args *args) {
    (void)args;
    return fill_normal(call, NULL);
}

ow_status OWK_KERNEL(randn_like_generator)(owk_call *call,
                                           const owk_randn_like_generator_args *args) {
    return fill_normal(call, args->generator);
}

ow_status OWK_KERNEL(normal_in_place)(owk_call *call, const owk_normal_in_place_args *args) {
    return fill(call, args->generator, owk_normal_about(args->mean, args->std, call->dtype));
}

ow_status OWK_KERNEL(exponential_in_place)(owk_call *call,
                                           const owk_exponential_in_place_args *args) {
    return fill(call, args->generator, owk_exponential_at(args->lambd));
}

/* Integers */

static ow_status fill_integers(owk_call *call, ow_generator *generator, int64_t from,
                               const int64_t *to) {
    owk_distribution integers;
    OWK_TRY(owk_integers_between(from, to, call->dtype, &integers));
    return fill(call, generator, integers);
}

ow_status OWK_KERNEL(randint)(owk_call *call, const owk_randint_args *args) {
    return fill_integers(call, NULL, 0, &args->high);
}

ow_status OWK_KERNEL(randint_generator)(owk_call *call, const owk_randint_generator_args *args) {
    return fill_integers(call, args->generator, 0, &args->high);
}

ow_status OWK_KERNEL(randint_low)(owk_call *call, const owk_randint_low_args *args) {
    return fill_integers(call, NULL, args->low, &args->high);
}

ow_status OWK_KERNEL(randint_low_generator)(owk_call *call,
                                            const owk_randint_low_generator_args *args) {
    return fill_integers(call, args->generator, args->low, &args->high);
}

ow_status OWK_KERNEL(randint_like)(owk_call *call, const owk_randint_like_args *args) {
    return fill_integers(call, NULL, 0, &args->high);
}

ow_status OWK_KERNEL(randint_like_generator)(owk_call *call,
                                             const owk_randint_like_generator_args *args) {
    return fill_integers(call, args->generator, 0, &args->high);
}

ow_status OWK_KERNEL(randint_like_low)(owk_call *call, const owk_randint_like_low_args *args) {
    return fill_integers(call, NULL, args->low, &args->high);
}

ow_status OWK_KERNEL(randint_like_low_generator)(owk_call *call,
                                                 const owk_randint_like_low_generator_args *args) {
    return fill_integers(call, args->generator, args->low, &args->high);
}

ow_status OWK_KERNEL(random_in_place)(owk_call *call, const owk_random_in_place_args *args) {
    return fill_integers(call, args->generator, 0, NULL);
}

ow_status OWK_KERNEL(random_to)(owk_call *call, const owk_random_to_args *args) {
    return fill_integers(call, args->generator, 0, &args->to);
}

ow_status OWK_KERNEL(random_from)(owk_call *call, const owk_random_from_args *args) {
    return fill_integers(call, args->generator, args->from, args->to);
}

__attribute__((cold)) static ow_status permute_result(owk_call *call, owk_draw draw) {
    const ow_tensor *result = owk_result(call, 0);
    const int64_t count = owk_numel(result);
    if (count == 0)
        return OW_OK;
    if (result->dtype == OW_INT64) {
        owk_array array;
        OWK_TRY(owk_open_output_array(call, result, 0, 0, &array));
        OWK_TRY(owk_fill_permutation(call, draw, (int64_t *)array.data, count));
        return owk_close_output_array(call, &array);
    }
    owk_temporary wide;
    OWK_TRY(owk_make_temporary(call, OW_INT64, owk_shape(result), 1, &wide));
    OWK_TRY(owk_fill_permutation(call, draw, (int64_t *)wide.storage.data, count));
    return owk_copy(call, result, &wide.tensor);
}

static ow_status permute(owk_call *call, ow_generator *generator) {
    owk_draw draw;
    OWK_TRY(owk_begin_draw(call, generator, &draw));
    return owk_end_draw(generator, &draw, permute_result(call, draw));
}

ow_status OWK_KERNEL(randperm)(owk_call *call, const owk_randperm_args *args) {
    (void)args;
    return permute(call, NULL);
}

ow_status OWK_KERNEL(randperm_generator)(owk_call *call, const owk_randperm_generator_args *args) {
    return permute(call, args->generator);
}

/* Zeros and ones */

__attribute__((cold)) static ow_status toss_result(owk_call *call, owk_draw draw, const char *name,
                                                   const ow_tensor *p) {
    const ow_tensor *result = owk_result(call, 0);
    if (owk_numel(result) == 0)
        return OW_OK;
    ow_tensor broadcast;
    owk_whole(&broadcast, p);
    OWK_TRY(owk_broadcast_to(name, &p->geometry, owk_shape(result), &broadcast.geometry));
    owk_array chances, to;
    OWK_TRY(owk_open_input_array(call, &broadcast, 0, 0, &chances));
    OWK_TRY(owk_open_output_array(call, result, 0, 0, &to));
    OWK_TRY(owk_fill_by_chances(call, draw, name, numbers_in(&chances), numbers_in(&to)));
    return owk_close_output_array(call, &to);
}

static ow_status toss(owk_call *call, ow_generator *generator, const char *name,
                      const ow_tensor *p) {
    owk_draw draw;
    OWK_TRY(owk_begin_draw(call, generator, &draw));
    return owk_end_draw(generator, &draw, toss_result(call, draw, name, p));
}

ow_status OWK_KERNEL(bernoulli)(owk_call *call, const owk_bernoulli_args *args) {
    return toss(call, args->generator, "self", args->self);
}

ow_status OWK_KERNEL(bernoulli_tensor)(owk_call *call, const owk_bernoulli_tensor_args *args) {
    return toss(call, args->generator, "p", args->p);
}

ow_status OWK_KERNEL(bernoulli_p)(owk_call *call, const owk_bernoulli_p_args *args) {
    return fill(call, args->generator, owk_bernoulli_with(args->p));
}

ow_status OWK_KERNEL(bernoulli_float)(owk_call *call, const owk_bernoulli_float_args *args) {
    return fill(call, args->generator, owk_bernoulli_with(args->p));
}

__attribute__((cold)) static ow_status drop_out(owk_call *call, owk_draw draw,
                                                const ow_tensor *tensor, double p) {
    if (owk_numel(tensor) == 0)
        return OW_OK;
    owk_array input, output, mask;
    OWK_TRY(owk_open_input_array(call, tensor, 0, 0, &input));
    OWK_TRY(owk_open_output_array(call, owk_result(call, 0), 0, 0, &output));
    OWK_TRY(owk_open_output_array(call, owk_result(call, 1), 0, 0, &mask));
    const owk_dropping dropping = {numbers_in(&input),        output.data,
                                   (uint8_t *)mask.data,      parts_of(tensor->dtype),
                                   owk_word_threshold(1 - p), p < 1 ? 1 / (1 - p) : 0};
    OWK_TRY(owk_drop_out(call, draw, &dropping));
    OWK_TRY(owk_close_output_array(call, &output));
    return owk_close_output_array(call, &mask);
}

ow_status OWK_KERNEL(native_dropout)(owk_call *call, const owk_native_dropout_args *args) {
    owk_draw draw = {{0, 0}, NULL};
    if (args->train && !*args->train) /* any bits keep every element */
        return drop_out(call, draw, args->input, 0);
    OWK_TRY(owk_begin_draw(call, NULL, &draw));
    return owk_end_draw(NULL, &draw, drop_out(call, draw, args->input, args->p));
}
