/* One term of each elementwise loss, and of its gradient. */
#pragma once

#include "kernels/lib/math/simd_real.h"
#include "kernels/ops/loss/operands.h"

OWK_INLINE bool owk_is_probability(owk_value x) { return x >= 0 && x <= 1; }

/* As in PyTorch, a logarithm is at least -100. */
OWK_INLINE owk_simd owk_cross_entropy(owk_simd x, owk_simd target) {
    const owk_simd least = owk_simd_of(-100), log = owk_simd_log(x);
    const owk_simd of_rest = owk_simd_if_less(x, owk_simd_of(1), owk_simd_log1p(-x), least);
    return (target - 1) * of_rest - target * owk_simd_if_less(log, least, least, log);
}

/* Its two parts are log(1 + e^x) and log(1 + e^-x), in forms that neither overflow nor cancel. */
OWK_INLINE owk_simd owk_cross_entropy_of_logit(owk_simd x, owk_simd target, owk_simd pos_weight) {
    const owk_simd zero = owk_simd_of(0), tail = owk_simd_log1p(owk_simd_exp(-owk_simd_abs(x)));
    const owk_simd if_false = owk_simd_if_less(x, zero, zero, x) + tail;
    const owk_simd if_true = tail - owk_simd_if_less(zero, x, zero, x);
    return (1 - target) * if_false + pos_weight * target * if_true;
}

/* 1 or -1, which it is for zero too; or NaN. */
OWK_INLINE owk_simd owk_side_of(owk_simd x) {
    const owk_simd one = owk_simd_of(1);
    return owk_simd_if_less(owk_simd_of(0), x, one, owk_simd_if_less(x, one, -one, x));
}

/* `scale` is that of a gradient: 1, or for a mean 1 over the count. */
OWK_INLINE owk_simd owk_loss_term(owk_loss_formula formula, const owk_simd *inputs,
                                  owk_value threshold, owk_value scale) {
    const owk_simd x = inputs[OWK_LOSS_SELF], target = inputs[OWK_LOSS_TARGET];
    const owk_simd weight = inputs[OWK_LOSS_WEIGHT], factor = inputs[OWK_LOSS_FACTOR];
    const owk_simd error = x - target, size = owk_simd_abs(error), limit = owk_simd_of(threshold);
    const owk_simd beyond = size - limit / 2;
    switch (formula) {
    case OWK_MSE: return error * error;
    case OWK_SMOOTH_L1: return owk_simd_if_less(size, limit, size / 2 * (size / limit), beyond);
    case OWK_HUBER: return owk_simd_if_less(size, limit, size / 2 * size, limit * beyond);
    case OWK_BCE: return owk_cross_entropy(x, target) * weight;
    case OWK_BCE_WITH_LOGITS: return owk_cross_entropy_of_logit(x, target, factor) * weight;
    case OWK_MSE_GRADIENT: return error * (2 * scale) * factor;
    case OWK_SMOOTH_L1_GRADIENT:
        return owk_simd_if_less(size, limit, error / limit, owk_side_of(error)) * scale * factor;
    case OWK_HUBER_GRADIENT:
        return owk_simd_if_less(size, limit, error, limit * owk_side_of(error)) * scale * factor;
    default: {
        const owk_simd variance = (1 - x) * x, least = owk_simd_of(1e-12F);
        return error / owk_simd_if_less(variance, least, least, variance) * scale * factor * weight;
    }
    }
}
