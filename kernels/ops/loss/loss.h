/* The two requests that each backend serves, and the arithmetic that they share. Their arrays are
 * aligned, and have the request's dtype. */
#pragma once

#include "kernels/lib/math/accumulator.h"
#include "kernels/lib/math/any_float.h"
#include "kernels/ops/loss/operands.h"

/* Where a loss goes once it is reduced, and the sum of the weights. Either may be NULL. */
typedef struct owk_loss_total {
    char *loss, *weight;
    ow_dtype dtype;
    bool is_mean;
} owk_loss_total;

typedef struct owk_loss_sums {
    owk_real_accumulator loss, weight;
} owk_loss_sums;

OWK_INLINE owk_loss_sums owk_no_loss(void) {
    const owk_loss_sums none = {owk_real_accumulator_zero(), owk_real_accumulator_zero()};
    return none;
}

OWK_INLINE owk_loss_sums owk_add_losses(owk_loss_sums a, owk_loss_sums b) {
    const owk_loss_sums both = {owk_real_accumulator_combine(a.loss, b.loss),
                                owk_real_accumulator_combine(a.weight, b.weight)};
    return both;
}

OWK_INLINE void owk_write_total(const owk_loss_total *total, owk_loss_sums sums) {
    const double weight = owk_real_accumulator_sum(sums.weight);
    if (total->loss)
        owk_set_float_at(total->loss, total->dtype, 0,
                         owk_real_accumulator_divide(sums.loss, total->is_mean ? weight : 1));
    if (total->weight)
        owk_set_float_at(total->weight, total->dtype, 0, weight);
}

/* A term for each of `count` elements, which are either kept or reduced. */
typedef struct owk_elementwise_loss {
    owk_loss_formula formula;
    ow_dtype dtype;
    int64_t count;
    const char *inputs[OWK_LOSS_INPUTS];
    bool is_single[OWK_LOSS_INPUTS]; /* it has one value; or it is NULL, and stands for 1 */
    owk_value threshold, gradient_scale;
    char *terms;
    owk_loss_total total;
} owk_elementwise_loss;

OWK_INLINE owk_value owk_single_input(const owk_elementwise_loss *loss, int input) {
    return loss->inputs[input] ? owk_float_at(loss->inputs[input], loss->dtype, 0) : 1;
}

/* The negative log likelihood of `count` targets, which lie as [batch, height, width]. The strides
 * count elements, and are those of the scores or of their gradients. */
typedef struct owk_likelihood {
    ow_dtype dtype;
    int64_t count, classes, height, width;
    int64_t batch_stride, class_stride, row_stride, column_stride;
    const int64_t *targets;
    int64_t ignore_index;
    const char *weights;

    const char *scores;
    char *terms; /* if they are kept, and then the total weight is 0 */
    owk_loss_total total;

    const char *dy, *divisor;
    bool has_one_dy;
    char *gradients;
} owk_likelihood;

OWK_INLINE bool owk_is_class(const owk_likelihood *nll, int64_t target) {
    return (uint64_t)target < (uint64_t)nll->classes;
}

/* Of the score of class 0. */
OWK_INLINE int64_t owk_place_of_item(const owk_likelihood *nll, int64_t item) {
    const int64_t row = item / nll->width;
    return row / nll->height * nll->batch_stride + row % nll->height * nll->row_stride +
           item % nll->width * nll->column_stride;
}

OWK_INLINE double owk_weight_of_class(const owk_likelihood *nll, int64_t target) {
    return nll->weights ? owk_float_at(nll->weights, nll->dtype, target) : 1;
}

/* Keeps an item's term, or adds it to `sums`. */
OWK_INLINE void owk_take_likelihood(const owk_likelihood *nll, int64_t item, int64_t place,
                                    owk_loss_sums *sums) {
    const int64_t target = nll->targets[item];
    double weight = 0, term = 0;
    if (target != nll->ignore_index) {
        weight = owk_weight_of_class(nll, target);
        term = -weight * owk_float_at(nll->scores, nll->dtype, place + target * nll->class_stride);
    }
    if (nll->terms) {
        owk_set_float_at(nll->terms, nll->dtype, item, term);
    } else {
        sums->loss = owk_real_accumulator_add(sums->loss, term);
        sums->weight = owk_real_accumulator_add(sums->weight, weight);
    }
}

/* An item's part of the incoming gradient. */
OWK_INLINE double owk_likelihood_share(const owk_likelihood *nll, int64_t item) {
    const double dy = owk_float_at(nll->dy, nll->dtype, nll->has_one_dy ? 0 : item);
    return nll->divisor ? dy / owk_float_at(nll->divisor, nll->dtype, 0) : dy;
}

/* The item's other gradients are zero. */
OWK_INLINE void owk_write_likelihood_gradient(const owk_likelihood *nll, int64_t item,
                                              int64_t place) {
    const int64_t target = nll->targets[item];
    if (target == nll->ignore_index)
        return;
    owk_set_float_at(nll->gradients, nll->dtype, place + target * nll->class_stride,
                     -owk_weight_of_class(nll, target) * owk_likelihood_share(nll, item));
}

OWK_BEGIN_C

/* Whether an elementwise loss may have this dtype, beside the compute type. */
#define owk_loss_takes OWK_INSTANCE(owk_loss_takes)
bool owk_loss_takes(ow_dtype dtype);

/* These three check the probabilities or the targets. */
#define owk_run_elementwise_loss OWK_INSTANCE(owk_run_elementwise_loss)
ow_status owk_run_elementwise_loss(owk_call *call, const owk_elementwise_loss *loss);

#define owk_run_likelihood OWK_INSTANCE(owk_run_likelihood)
ow_status owk_run_likelihood(owk_call *call, const owk_likelihood *nll);

#define owk_run_likelihood_backward OWK_INSTANCE(owk_run_likelihood_backward)
ow_status owk_run_likelihood_backward(owk_call *call, const owk_likelihood *nll);

OWK_END_C
