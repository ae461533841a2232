/* The operands of each loss that has a term for each element. */
#pragma once

#include "kernels/ops/loss/operands.h"
#include "loss_kernels.h"

static inline owk_loss_operands owk_of_mse(const owk_mse_loss_args *a) {
    return (owk_loss_operands){OWK_MSE, {a->self, a->target}, a->reduction, 0};
}

static inline owk_loss_operands owk_of_smooth_l1(const owk_smooth_l1_loss_args *a) {
    return (owk_loss_operands){OWK_SMOOTH_L1, {a->self, a->target}, a->reduction, a->beta};
}

static inline owk_loss_operands owk_of_huber(const owk_huber_loss_args *a) {
    return (owk_loss_operands){OWK_HUBER, {a->self, a->target}, a->reduction, a->delta};
}

static inline owk_loss_operands owk_of_bce(const owk_bce_args *a) {
    return (owk_loss_operands){OWK_BCE, {a->self, a->target, a->weight}, a->reduction, 0};
}

static inline owk_loss_operands owk_of_bce_with_logits(const owk_bce_with_logits_args *a) {
    return (owk_loss_operands){
        OWK_BCE_WITH_LOGITS, {a->self, a->target, a->weight, a->pos_weight}, a->reduction, 0};
}

static inline owk_loss_operands owk_of_mse_backward(const owk_mse_loss_backward_args *a) {
    return (owk_loss_operands){
        OWK_MSE_GRADIENT, {a->self, a->target, NULL, a->grad_output}, a->reduction, 0};
}

static inline owk_loss_operands
owk_of_smooth_l1_backward(const owk_smooth_l1_loss_backward_args *a) {
    return (owk_loss_operands){
        OWK_SMOOTH_L1_GRADIENT, {a->self, a->target, NULL, a->grad_output}, a->reduction, a->beta};
}

static inline owk_loss_operands owk_of_huber_backward(const owk_huber_loss_backward_args *a) {
    return (owk_loss_operands){
        OWK_HUBER_GRADIENT, {a->self, a->target, NULL, a->grad_output}, a->reduction, a->delta};
}

static inline owk_loss_operands owk_of_bce_backward(const owk_bce_backward_args *a) {
    return (owk_loss_operands){
        OWK_BCE_GRADIENT, {a->self, a->target, a->weight, a->grad_output}, a->reduction, 0};
}

/* The likelihood of images takes the arguments that the plain one does. */
static inline owk_nll_loss_args owk_from_2d(const owk_nll_loss2d_args *a) {
    return (owk_nll_loss_args){a->self, a->target, a->weight, a->reduction, a->ignore_index};
}

static inline owk_nll_loss_backward_args
owk_from_2d_backward(const owk_nll_loss2d_backward_args *a) {
    return (owk_nll_loss_backward_args){a->grad_output, a->self,         a->target,      a->weight,
                                        a->reduction,   a->ignore_index, a->total_weight};
}

static inline owk_nll_loss_args owk_forward_of(const owk_nll_loss_backward_args *a) {
    return (owk_nll_loss_args){a->self, a->target, a->weight, a->reduction, a->ignore_index};
}

/* One sample's loss is the same, whatever the reduction. */
static inline bool owk_keeps_each_likelihood(const owk_nll_loss_args *a) {
    return a->reduction == OWK_LOSS_NONE && a->self->geometry.ndim > 1;
}
