/* A loss that has a term for each element, as its shape rule and its kernel both see it. */
#pragma once

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

/* PyTorch's values of the argument `reduction`. */
enum { OWK_LOSS_NONE, OWK_LOSS_MEAN, OWK_LOSS_SUM };

typedef enum owk_loss_formula {
    OWK_MSE,
    OWK_SMOOTH_L1,
    OWK_HUBER,
    OWK_BCE,
    OWK_BCE_WITH_LOGITS,
    OWK_MSE_GRADIENT,
    OWK_SMOOTH_L1_GRADIENT,
    OWK_HUBER_GRADIENT,
    OWK_BCE_GRADIENT,
} owk_loss_formula;

/* The last is a backward step's grad_output, and otherwise pos_weight. */
enum { OWK_LOSS_SELF, OWK_LOSS_TARGET, OWK_LOSS_WEIGHT, OWK_LOSS_FACTOR, OWK_LOSS_INPUTS };

typedef struct owk_loss_operands {
    owk_loss_formula formula;
    const ow_tensor *inputs[OWK_LOSS_INPUTS]; /* the last two may be NULL */
    int64_t reduction;
    double threshold; /* beta or delta */
} owk_loss_operands;

OWK_INLINE bool owk_is_loss_gradient(owk_loss_formula formula) {
    return formula >= OWK_MSE_GRADIENT;
}

/* The dense geometry of the terms, which a result that is not reduced has too. */
ow_status owk_loss_layout(const owk_loss_operands *of, owk_geometry *layout);

ow_status owk_fail_bce_input(bool is_target, double value);
ow_status owk_fail_target(int64_t value, int64_t classes);

OWK_END_C
