/* The arithmetic that both backends share. A group goes through three stages:
 *
 * 1. Each channel gets two sums, of u and of u times d. Here d is x less a guess at the mean, and u
 *    is dy in a backward step, and d itself in a forward one.
 * 2. Those give the statistics or the parameters' gradients, and coefficients for each channel.
 * 3. Each result is a short formula in x, dy and the coefficients. */
#pragma once

#include <math.h>

#include "kernels/lib/math/any_float.h"
#include "kernels/lib/math/simd_real.h"
#include "kernels/ops/channel_norm/channel_norm.h"

typedef struct owk_norm_sums {
    double plain, product;
} owk_norm_sums;

OWK_INLINE owk_norm_sums owk_norm_sums_add(owk_norm_sums a, owk_norm_sums b) {
    const owk_norm_sums both = {a.plain + b.plain, a.product + b.product};
    return both;
}

/* d is x * prescale - mean, and the standardized x is d * rstd. The prescale is a power of two,
 * nearly always 1, which keeps d and what is made of it within the compute type's range. */
typedef struct owk_norm_frame {
    double prescale, mean, rstd;
} owk_norm_frame;

typedef struct owk_norm_coefficients {
    owk_value prescale, shift, scale, offset, dy_scale;
} owk_norm_coefficients;

/* float32 is summed in double, which has digits and range to spare. float64 may need its sums
 * again: once with a prescale, and once about a better guess. */
enum { OWK_NORM_ROUNDS = OWK_WIDTH == 8 ? 3 : 1 };

OWK_INLINE bool owk_finds_statistics(const owk_channel_norm *norm) {
    return norm->formula == OWK_NORM_FORWARD && !norm->is_frozen;
}

OWK_INLINE bool owk_needs_sums(const owk_channel_norm *norm) {
    return !norm->is_frozen || norm->weight_gradient || norm->bias_gradient;
}

OWK_INLINE double owk_group_size(const owk_channel_norm *norm) {
    return (double)(norm->outer * norm->width * norm->inner);
}

OWK_INLINE double owk_parameter_at(const owk_channel_norm *norm, const void *array, int64_t at) {
    return owk_float_at(array, norm->parameter_dtype, at);
}

OWK_INLINE double owk_weight_of(const owk_channel_norm *norm, int64_t channel) {
    return norm->weight ? owk_parameter_at(norm, norm->weight, channel) : 1;
}

OWK_INLINE owk_norm_frame owk_frame_of(double mean, double rstd) {
    const double most = OWK_WIDTH == 4 ? 0x1p126 : 0x1p1022;
    owk_norm_frame frame = {1, mean, rstd};
    if ((rstd > 0x1p-20 && rstd < 0x1p20) || !(rstd > 0 && fabs(mean * rstd) < most))
        return frame;
    const double bounded = rstd < 1 / most ? 1 / most : rstd > most ? most : rstd;
    frame.prescale = owk_bits_double(owk_double_bits(bounded) & UINT64_C(0x7ff) << 52);
    frame.mean *= frame.prescale;
    frame.rstd /= frame.prescale;
    return frame;
}

/* For the first stage. Groups are counted through all the batches, and `origin` is where this one's
 * first element is. That is the first guess at a mean: it is within the spread of the others, and
 * makes a constant group's deviations exactly zero. */
OWK_INLINE owk_norm_frame owk_first_frame(const owk_channel_norm *norm, int64_t group,
                                          int64_t origin) {
    owk_norm_frame frame = {1, 0, 1};
    if (norm->is_frozen)
        return owk_frame_of(owk_parameter_at(norm, norm->running_mean, group),
                            1 / sqrt(owk_parameter_at(norm, norm->running_var, group) + norm->eps));
    if (norm->formula == OWK_NORM_FORWARD && norm->inner > 0) {
        const double first = owk_float_at(norm->x, norm->dtype, origin);
        frame.mean = fabs(first) < HUGE_VAL ? first : 0;
    } else if (norm->formula == OWK_NORM_GRADIENT || norm->formula == OWK_LAYER_NORM_GRADIENT) {
        return owk_frame_of(owk_parameter_at(norm, norm->mean, group),
                            owk_parameter_at(norm, norm->rstd, group));
    }
    return frame;
}

/* Whether the sums will do for the statistics. If not, it changes the frame for another round. */
OWK_INLINE bool owk_accept_sums(const owk_channel_norm *norm, owk_norm_frame *frame,
                                owk_norm_sums sums) {
    const bool is_huge = !(sums.product < 0x1p1000);
    const bool is_tiny =
        sums.product < 0x1p-900 && fabs(frame->mean) < 0x1p-300 && fabs(norm->eps) < 0x1p-800;
    if (frame->prescale == 1 && (is_huge || is_tiny)) {
        frame->prescale = is_huge ? 0x1p-600 : 0x1p600;
        frame->mean *= frame->prescale;
        return false;
    }
    const double excess = sums.plain / owk_group_size(norm);
    const bool cancels = excess * sums.plain > 0.9 * sums.product; /* a guess 3 deviations off */
    if (cancels)
        frame->mean += excess;
    return !cancels;
}

OWK_INLINE void owk_update_running(const owk_channel_norm *norm, void *running, int64_t at,
                                   double value) {
    const double before = owk_parameter_at(norm, running, at);
    owk_set_float_at(running, norm->parameter_dtype, at,
                     norm->momentum * value + (1 - norm->momentum) * before);
}

/* Gives the frame for the third stage of a forward step. One caller for each group `writes` the
 * statistics. */
OWK_INLINE owk_norm_frame owk_find_statistics(const owk_channel_norm *norm, int64_t group,
                                              owk_norm_frame frame, owk_norm_sums sums,
                                              bool writes) {
    const double size = owk_group_size(norm), prescale = OWK_WIDTH == 8 ? frame.prescale : 1;
    const double excess = size > 0 ? sums.plain / size : 0;
    const double difference = (sums.product - excess * sums.plain) / size;
    const double variance = difference < 0 ? 0 : difference;
    const double padded = variance + norm->eps * prescale * prescale;
    frame.mean += excess;
    frame.rstd = norm->is_batch_norm && padded == 0 ? 0 : 1 / sqrt(padded); /* as PyTorch has it */
    if (writes) {
        owk_set_float_at(norm->mean, norm->parameter_dtype, group, frame.mean / prescale);
        owk_set_float_at(norm->rstd, norm->parameter_dtype, group, frame.rstd * prescale);
    }
    if (writes && norm->running_mean) {
        owk_update_running(norm, norm->running_mean, group, frame.mean / prescale);
        owk_update_running(norm, norm->running_var, group,
                           variance * (size / (size - 1)) / prescale / prescale);
    }
    return prescale == 1 ? owk_frame_of(frame.mean, frame.rstd) : frame;
}

/* Partial sums of the parameters' gradients. Each part is a row for the bias and then one for the
 * weight. */
typedef struct owk_gradient_parts {
    double *sums; /* NULL if neither gradient is wanted */
    int64_t count, length, pitch;
} owk_gradient_parts;

OWK_INLINE double *owk_gradient_part(const owk_gradient_parts *parts, int64_t part) {
    return parts->sums + 2 * part * parts->pitch;
}

static inline ow_status owk_take_gradient_parts(owk_call *call, const owk_channel_norm *norm,
                                                int64_t count, owk_gradient_parts *parts) {
    parts->sums = NULL;
    parts->count = count;
    parts->length = norm->formula == OWK_LAYER_NORM_GRADIENT ? norm->inner : norm->channels;
    parts->pitch = owk_round_up(parts->length, 16);
    if ((!norm->weight_gradient && !norm->bias_gradient) || parts->length == 0)
        return OW_OK;
    parts->sums = (double *)owk_scratch(call, 2 * owk_max(count, 1) * parts->pitch * 8);
    return parts->sums ? OW_OK : OW_ERROR_OUT_OF_MEMORY;
}

/* What a channel's sums add to its group's. For a batch or group norm's backward step, they are
 * also the batch's part of the parameters' gradients. */
OWK_INLINE owk_norm_sums owk_share_of_channel(const owk_channel_norm *norm,
                                              const owk_gradient_parts *parts, int64_t batch,
                                              int64_t channel, double rstd, owk_norm_sums sums) {
    if (norm->formula != OWK_NORM_GRADIENT)
        return sums;
    if (parts->sums) {
        double *own = owk_gradient_part(parts, batch) + channel;
        own[0] = sums.plain;
        own[parts->pitch] = sums.product * rstd;
    }
    const double weight = owk_weight_of(norm, channel);
    const owk_norm_sums weighted = {sums.plain * weight, sums.product * weight};
    return weighted;
}

/* `sums` are the group's. The offset makes up for the rounding of the mean to the shift. */
OWK_INLINE owk_norm_coefficients owk_coefficients_of(const owk_channel_norm *norm, int64_t channel,
                                                     owk_norm_frame frame, owk_norm_sums sums) {
    owk_norm_coefficients found = {1, 0, 0, 0, 0};
    if (norm->formula >= OWK_SOFTMAX_GRADIENT) {
        found.offset =
            (owk_value)(norm->formula == OWK_SOFTMAX_GRADIENT ? sums.product : sums.plain);
        return found;
    }
    const double weight = owk_weight_of(norm, channel), rstd = frame.rstd * frame.prescale;
    double scale = frame.rstd * weight, offset = 0;
    if (norm->formula == OWK_NORM_FORWARD) {
        offset = norm->bias ? owk_parameter_at(norm, norm->bias, channel) : 0;
    } else if (norm->is_frozen) { /* see owk_result_formula */
        found.scale = (owk_value)(rstd * weight);
        return found;
    } else {
        const double share = -rstd / owk_group_size(norm);
        scale = sums.product * frame.rstd * frame.rstd * share;
        offset = sums.plain * share;
        found.dy_scale = (owk_value)(rstd * weight);
    }
    found.prescale = (owk_value)frame.prescale;
    found.shift = (owk_value)frame.mean;
    found.scale = (owk_value)scale;
    const double lost = (double)found.shift - frame.mean;
    found.offset = (owk_value)(fabs(lost) > 0 ? offset + lost * scale : offset);
    return found;
}

/* With frozen statistics a backward step only scales dy. So its third stage is a forward one, on dy
 * in the place of x. */
OWK_INLINE owk_norm_formula owk_result_formula(const owk_channel_norm *norm) {
    return norm->is_frozen ? OWK_NORM_FORWARD : norm->formula;
}

OWK_INLINE const char *owk_result_source(const owk_channel_norm *norm) {
    return norm->is_frozen && norm->dy ? norm->dy : norm->x;
}

/* The coefficients, for as many elements as one instruction takes. */
typedef struct owk_simd_coefficients {
    owk_simd prescale, shift, scale, offset, dy_scale;
} owk_simd_coefficients;

OWK_INLINE owk_simd_coefficients owk_repeat_coefficients(owk_norm_coefficients of) {
    const owk_simd_coefficients repeated = {owk_simd_of(of.prescale), owk_simd_of(of.shift),
                                            owk_simd_of(of.scale), owk_simd_of(of.offset),
                                            owk_simd_of(of.dy_scale)};
    return repeated;
}

/* A layer norm's dy has been multiplied by the weights. */
OWK_INLINE owk_simd owk_norm_result(owk_norm_formula formula, owk_simd_coefficients by, owk_simd x,
                                    owk_simd dy) {
    if (formula == OWK_SOFTMAX_GRADIENT)
        return x * (dy - by.offset);
    if (formula == OWK_LOG_SOFTMAX_GRADIENT)
        return owk_simd_multiply_add(owk_simd_exp(x), -by.offset, dy);
    const owk_simd deviation = owk_simd_multiply_add(x, by.prescale, -by.shift);
    const owk_simd affine = owk_simd_multiply_add(deviation, by.scale, by.offset);
    /* This product is rounded as the offset was, so that a dy which equals its mean gives zero. */
    return formula == OWK_NORM_FORWARD ? affine : dy * by.dy_scale + affine;
}
