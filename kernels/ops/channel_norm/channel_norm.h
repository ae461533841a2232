/* The one request of this family. Its arrays are dense, with the shape
 *
 *     [batches, outer, channels, inner]
 *
 * and each `width` neighbouring channels of a batch are a group, which has one mean and deviation:
 *
 *                  batches   outer    channels   inner   width
 *   batch norm     1         N        C          HxW     1
 *   group norm     N         1        C          HxW     C / groups
 *   layer norm     1         1        rows       length  1
 *   softmax        1         1        rows       length  1
 *
 * With channels last, HxW moves from `inner` to `outer`. A softmax along any dimension but the last
 * has that dimension for `outer`. stages.h has the arithmetic. */
#pragma once

#include "kernels/lib/math/compute.h"

OWK_BEGIN_C

/* From OWK_NORM_GRADIENT on, they read dy. */
typedef enum owk_norm_formula {
    OWK_NORM_FORWARD,
    OWK_NORM_GRADIENT,
    OWK_LAYER_NORM_GRADIENT, /* the weights go by position along a row, and not by channel */
    OWK_SOFTMAX_GRADIENT,    /* x is the softmax's result */
    OWK_LOG_SOFTMAX_GRADIENT,
} owk_norm_formula;

/* Any pointer that a call has no use for is NULL. */
typedef struct owk_channel_norm {
    owk_norm_formula formula;
    bool is_batch_norm;
    bool is_frozen; /* it goes by the running statistics, which are constants */
    int64_t batches, outer, channels, inner, width;
    double eps, momentum;

    ow_dtype dtype;
    const char *x, *dy;
    char *result;

    ow_dtype parameter_dtype;
    const void *weight, *bias;
    void *mean,
        *rstd; /* of each group: a forward step writes them, and a backward step reads them */
    void *running_mean, *running_var;
    void *weight_gradient, *bias_gradient;
    const owk_value *position_weights; /* a layer norm's, in the place of `weight` */
} owk_channel_norm;

/* Each backend provides these. The first says whether `dtype` may be other than the compute type.
 * Where the arrays are empty, a backward step has no batches, and only zeroes the gradients. */
#define owk_channel_norm_takes OWK_INSTANCE(owk_channel_norm_takes)
bool owk_channel_norm_takes(ow_dtype dtype);

#define owk_run_channel_norm OWK_INSTANCE(owk_run_channel_norm)
ow_status owk_run_channel_norm(owk_call *call, const owk_channel_norm *norm);

OWK_END_C
