/* The losses as their definitions have them, in long double. */
#include <float.h>
#include <math.h>

#include "loss_reference.h"
#include "tests/reference/pointwise.h"
#include "tests/reference/promotion.h"
#include "tests/reference/slicing.h"

enum { NONE, MEAN, SUM };
enum { SELF, TARGET, WEIGHT, FACTOR, INPUTS }; /* the factor is grad_output or pos_weight */

typedef struct loss {
    long double (*term)(const long double *inputs, long double threshold);
    const array *inputs[INPUTS];
    int64_t reduction;
    double threshold;
    ow_dtype dtype; /* of the result */
    bool is_gradient, takes_probabilities;
} loss;

static long double real_at(const array *a, int64_t at) { return number_at(a, at).real; }

static ow_dtype promoted(const array *self, const array *target) {
    array *both[] = {(array *)self, (array *)target};
    return promote_operands((arrays){both, 2}, (ow_scalar[]){ow_none(), ow_none()}, 2);
}

/* So many roundings in the compute type, and then that to the result's dtype. */
static result inexact(ow_dtype dtype, ow_ints shape, ow_dtype compute, double roundings) {
    const long double ratio = last_place(compute, 1) / last_place(dtype, 1);
    return (result){new_array(dtype, shape), .ulps = 1 + roundings * (double)ratio};
}

static ow_ints shape_of_terms(const loss *l) {
    const array *self = l->inputs[SELF],
                *target = l->takes_probabilities ? self : l->inputs[TARGET];
    ow_ints shape;
    const int ndim = self->ndim > target->ndim ? self->ndim : target->ndim;
    int64_t *sizes = new_ints((size_t)ndim, &shape);
    for (int back = 1; back <= ndim; back++) {
        const int64_t own = back <= self->ndim ? self->shape[self->ndim - back] : 1;
        sizes[ndim - back] =
            own != 1 || back > target->ndim ? own : target->shape[target->ndim - back];
    }
    return shape;
}

static ow_status spread_inputs(const loss *l, ow_ints shape, const array **spread) {
    if (l->reduction < NONE || l->reduction > SUM)
        return OW_ERROR_ARGUMENT;
    if (kind_of(l->dtype) != REAL)
        return OW_ERROR_TYPE;
    for (int i = 0; i < INPUTS; i++) {
        const array *input = l->inputs[i];
        if (!input)
            continue;
        if (kind_of(input->dtype) == COMPLEX ||
            (l->takes_probabilities && i != WEIGHT && input->dtype != l->dtype))
            return OW_ERROR_TYPE;
        if (!(spread[i] = broadcast(input, shape)))
            return OW_ERROR_SHAPE;
    }
    return OW_OK;
}

static ow_status elementwise(loss l, result *expected) {
    const ow_ints shape = shape_of_terms(&l);
    const array *spread[INPUTS] = {NULL};
    ow_status status = spread_inputs(&l, shape, spread);
    if (status != OW_OK)
        return status;
    const bool is_wide = promoted(l.inputs[SELF], l.inputs[TARGET]) == OW_FLOAT64;
    const ow_dtype compute = is_wide ? OW_FLOAT64 : OW_FLOAT32;
    const bool keeps_terms = l.is_gradient || l.reduction == NONE;
    *expected = inexact(l.dtype, keeps_terms ? shape : (ow_ints){NULL, 0}, compute, 12);
    const int64_t count = product_of(shape);
    const long double divisor = l.reduction != MEAN ? 1
                                : l.is_gradient     ? l.inputs[SELF]->count
                                                    : count;
    exact_sum sum = {0};
    long double magnitudes = 0;
    for (int64_t at = 0; at < count; at++) {
        long double inputs[INPUTS];
        for (int i = 0; i < INPUTS; i++)
            inputs[i] = spread[i] ? rounded_to(compute, real_at(spread[i], at)) : 1;
        for (int i = SELF; i <= TARGET && l.takes_probabilities && !l.is_gradient; i++)
            status = inputs[i] >= 0 && inputs[i] <= 1 ? status : OW_ERROR_ARGUMENT;
        const long double term = l.term(inputs, rounded_to(compute, l.threshold)) * inputs[WEIGHT];
        if (keeps_terms)
            set_number(expected->tensor, at,
                       real_number(l.is_gradient ? term * inputs[FACTOR] / divisor : term));
        add_term(&sum, term);
        magnitudes += fabsl(term);
    }
    if (!keeps_terms) {
        set_number(expected->tensor, 0, real_number(value_of_sum(sum) / divisor));
        const long double margin = 12 * last_place(compute, 1) * magnitudes / divisor;
        expected->margin = margin < DBL_MAX ? (double)margin : 0;
    }
    return status;
}

static long double error_of(const long double *in) { return in[SELF] - in[TARGET]; }

static long double mse(const long double *in, long double unused) {
    return (void)unused, error_of(in) * error_of(in);
}

static long double smooth_l1(const long double *in, long double beta) {
    const long double size = fabsl(error_of(in));
    return size < beta ? size * size / (2 * beta) : size - beta / 2;
}

static long double huber(const long double *in, long double delta) {
    return delta * smooth_l1(in, delta);
}

static long double bce(const long double *in, long double unused) {
    (void)unused;
    return -in[TARGET] * fmaxl(logl(in[SELF]), -100) -
           (1 - in[TARGET]) * fmaxl(log1pl(-in[SELF]), -100);
}

static long double bce_with_logits(const long double *in, long double unused) {
    (void)unused;
    return in[FACTOR] * in[TARGET] * log1pl(expl(-in[SELF])) +
           (1 - in[TARGET]) * log1pl(expl(in[SELF]));
}

static long double mse_slope(const long double *in, long double unused) {
    return (void)unused, 2 * error_of(in);
}

static long double smooth_l1_slope(const long double *in, long double beta) {
    return error_of(in) <= -beta ? -1 : error_of(in) >= beta ? 1 : error_of(in) / beta;
}

static long double huber_slope(const long double *in, long double delta) {
    return delta * smooth_l1_slope(in, delta);
}

static long double bce_slope(const long double *in, long double unused) {
    return (void)unused, error_of(in) / fmaxl(in[SELF] * (1 - in[SELF]), 1e-12F);
}

ow_status mse_loss_reference(const mse_loss_args *a, result *results) {
    return elementwise(
        (loss){mse, {a->self, a->target}, a->reduction, .dtype = promoted(a->self, a->target)},
        results);
}

ow_status smooth_l1_loss_reference(const smooth_l1_loss_args *a, result *results) {
    if (a->beta < 0)
        return OW_ERROR_ARGUMENT;
    return elementwise((loss){smooth_l1,
                              {a->self, a->target},
                              a->reduction,
                              a->beta,
                              .dtype = promoted(a->self, a->target)},
                       results);
}

ow_status huber_loss_reference(const huber_loss_args *a, result *results) {
    if (a->delta <= 0)
        return OW_ERROR_ARGUMENT;
    return elementwise(
        (loss){huber, {a->self, a->target}, a->reduction, a->delta, .dtype = a->self->dtype},
        results);
}

ow_status bce_reference(const bce_args *a, result *results) {
    return elementwise((loss){bce,
                              {a->self, a->target, a->weight},
                              a->reduction,
                              .dtype = a->self->dtype,
                              .takes_probabilities = true},
                       results);
}

ow_status bce_with_logits_reference(const bce_with_logits_args *a, result *results) {
    return elementwise((loss){bce_with_logits,
                              {a->self, a->target, a->weight, a->pos_weight},
                              a->reduction,
                              .dtype = a->target->dtype},
                       results);
}

ow_status mse_loss_backward_reference(const mse_loss_backward_args *a, result *results) {
    return elementwise((loss){mse_slope,
                              {a->self, a->target, NULL, a->grad_output},
                              a->reduction,
                              .dtype = a->self->dtype,
                              .is_gradient = true},
                       results);
}

ow_status smooth_l1_loss_backward_reference(const smooth_l1_loss_backward_args *a,
                                            result *results) {
    return elementwise((loss){smooth_l1_slope,
                              {a->self, a->target, NULL, a->grad_output},
                              a->reduction,
                              a->beta,
                              a->self->dtype,
                              .is_gradient = true},
                       results);
}

ow_status huber_loss_backward_reference(const huber_loss_backward_args *a, result *results) {
    return elementwise((loss){huber_slope,
                              {a->self, a->target, NULL, a->grad_output},
                              a->reduction,
                              a->delta,
                              a->self->dtype,
                              .is_gradient = true},
                       results);
}

ow_status bce_backward_reference(const bce_backward_args *a, result *results) {
    return elementwise((loss){bce_slope,
                              {a->self, a->target, a->weight, a->grad_output},
                              a->reduction,
                              0,
                              a->self->dtype,
                              true,
                              true},
                       results);
}

static int64_t classes_of(const array *self) { return self->shape[self->ndim > 1]; }

static ow_status check_likelihood(const nll_loss_args *args, bool is_of_images) {
    const array *self = args->self, *target = args->target;
    if (args->reduction < NONE || args->reduction > SUM)
        return OW_ERROR_ARGUMENT;
    const bool fits =
        is_of_images
            ? self->ndim == 4 && same_ints(shape_of(target),
                                           OW_INTS(self->shape[0], self->shape[2], self->shape[3]))
        : self->ndim == 2 ? same_ints(shape_of(target), OW_INTS(self->shape[0]))
                          : self->ndim == 1 && target->ndim <= 1 && target->count == 1;
    if (!fits || (args->weight && !same_ints(shape_of(args->weight), OW_INTS(classes_of(self)))))
        return OW_ERROR_SHAPE;
    if (!is_integer(target->dtype) || target->dtype == OW_BOOL)
        return OW_ERROR_TYPE;
    return args->weight && args->weight->dtype != self->dtype ? OW_ERROR_TYPE : OW_OK;
}

/* Where in self an item's target is; -1 if it is ignored. */
static int64_t place_of(const nll_loss_args *args, int64_t item, long double *weight,
                        ow_status *status) {
    const array *self = args->self;
    const int64_t target = integer_at(args->target, item), classes = classes_of(self);
    const int64_t pixels = self->ndim == 4 ? self->shape[2] * self->shape[3] : 1;
    if (target == args->ignore_index)
        return -1;
    if (target < 0 || target >= classes) {
        *status = OW_ERROR_INDEX;
        return -1;
    }
    *weight = args->weight ? real_at(args->weight, target) : 1;
    return (item / pixels * classes + target) * pixels + item % pixels;
}

static ow_status likelihood(const nll_loss_args *args, bool is_of_images, result *results) {
    ow_status status = check_likelihood(args, is_of_images);
    if (status != OW_OK)
        return status;
    const ow_dtype dtype = args->self->dtype;
    const bool keeps_terms = args->reduction == NONE && args->self->ndim > 1;
    results[0] = inexact(dtype, keeps_terms ? shape_of(args->target) : OW_INTS(), OW_FLOAT64, 4);
    results[1] = inexact(dtype, OW_INTS(), OW_FLOAT64, 1);
    exact_sum sum = {0}, weights = {0};
    long double magnitudes = 0;
    for (int64_t item = 0; item < args->target->count; item++) {
        long double weight = 0;
        const int64_t place = place_of(args, item, &weight, &status);
        const long double term = place < 0 ? 0 : -weight * real_at(args->self, place);
        if (keeps_terms)
            set_number(results[0].tensor, item, real_number(term));
        add_term(&sum, term);
        magnitudes += fabsl(term);
        add_term(&weights, weight);
    }
    if (keeps_terms)
        return status;
    const long double divisor = args->reduction == MEAN ? value_of_sum(weights) : 1;
    set_number(results[0].tensor, 0, real_number(value_of_sum(sum) / divisor));
    set_number(results[1].tensor, 0, real_number(value_of_sum(weights)));
    results[0].margin = divisor > 0 ? (double)(0x1p-52L * magnitudes / divisor) : 0;
    return status;
}

static ow_status likelihood_backward(const nll_loss_backward_args *args, bool is_of_images,
                                     result *expected) {
    const nll_loss_args forward = {args->self, args->target, args->weight, args->reduction,
                                   args->ignore_index};
    const array *dy = args->grad_output;
    ow_status status = check_likelihood(&forward, is_of_images);
    if (status != OW_OK)
        return status;
    if (dy->dtype != args->self->dtype || args->total_weight->dtype != dy->dtype)
        return OW_ERROR_TYPE;
    const bool keeps_terms = args->reduction == NONE && args->self->ndim > 1;
    if (args->total_weight->count != 1 ||
        (keeps_terms ? !same_ints(shape_of(dy), shape_of(args->target)) : dy->count != 1))
        return OW_ERROR_SHAPE;
    *expected = inexact(dy->dtype, shape_of(args->self), OW_FLOAT64, 1);
    const long double divisor = args->reduction == MEAN ? real_at(args->total_weight, 0) : 1;
    for (int64_t item = 0; item < args->target->count; item++) {
        long double weight = 0;
        const int64_t place = place_of(&forward, item, &weight, &status);
        if (place >= 0)
            set_number(expected->tensor, place,
                       real_number(-weight * real_at(dy, keeps_terms ? item : 0) / divisor));
    }
    return status;
}

ow_status nll_loss_reference(const nll_loss_args *args, result *results) {
    return likelihood(args, false, results);
}

ow_status nll_loss2d_reference(const nll_loss2d_args *a, result *results) {
    return likelihood(
        &(nll_loss_args){a->self, a->target, a->weight, a->reduction, a->ignore_index}, true,
        results);
}

ow_status nll_loss_backward_reference(const nll_loss_backward_args *args, result *results) {
    return likelihood_backward(args, false, results);
}

ow_status nll_loss2d_backward_reference(const nll_loss2d_backward_args *a, result *results) {
    return likelihood_backward(&(nll_loss_backward_args){a->grad_output, a->self, a->target,
                                                         a->weight, a->reduction, a->ignore_index,
                                                         a->total_weight},
                               true, results);
}
