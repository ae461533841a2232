/* What each backend provides. There is at least one slice. */
#pragma once

#include "kernels/lib/math/wide.h"
#include "kernels/ops/reduce/reduction.h"

OWK_BEGIN_C

typedef ow_status owk_reduce_function(owk_call *call, const owk_reduction *reduction);

#define owk_reduce_sum OWK_INSTANCE(owk_reduce_sum)
#define owk_reduce_nan_sum OWK_INSTANCE(owk_reduce_nan_sum)
#define owk_reduce_product OWK_INSTANCE(owk_reduce_product)
#define owk_reduce_any_all OWK_INSTANCE(owk_reduce_any_all)
#define owk_reduce_min_max OWK_INSTANCE(owk_reduce_min_max)
#define owk_reduce_argmax OWK_INSTANCE(owk_reduce_argmax)
#define owk_reduce_variance OWK_INSTANCE(owk_reduce_variance)
#define owk_scan_sum OWK_INSTANCE(owk_scan_sum)
owk_reduce_function owk_reduce_sum, owk_reduce_nan_sum, owk_reduce_product, owk_reduce_any_all,
    owk_reduce_min_max, owk_reduce_argmax, owk_reduce_variance, owk_scan_sum;

OWK_END_C
