/* A reduction is a fold: one header in folds/, which both backends compile. It defines
 *
 *   state                     what is known of part of a slice; it consists of `word`s
 *   start(centre)             the state of nothing
 *   take(state, value, position, options)   positions come in rising order, with gaps
 *   merge(a, b)               of two parts, which may be interleaved
 *   finish(state, options)    a `result`, whose dtype is RESULT, and which is cast to the output's
 *
 * The names are the same in each, so a C file includes one fold, and CUDA includes each in a
 * struct. For that reason a fold includes nothing itself. */
#pragma once

#include "kernels/reduce/rank.h"
#include "kernels/reduce/request.h"
#include "kernels/sweep/total.h"

/* The narrower dtype that is hot enough to have loops of its own, if there is one. */
#if OWK_WIDTH != 4
#define OWK_HOT OWK_COMPUTE
#elif defined(OWK_COMPUTES_FLOAT)
#define OWK_HOT OW_BFLOAT16
#else
#define OWK_HOT OW_BOOL
#endif

#define OWK_UNUSED __attribute__((unused))

OWK_BEGIN_C

/* Each backend provides these. There is at least one slice. */
typedef ow_status owk_reducer(owk_call *call, const owk_reduction *reduction);

#define owk_reduce_sum OWK_INSTANCE(owk_reduce_sum)
#define owk_reduce_product OWK_INSTANCE(owk_reduce_product)
#define owk_reduce_truth OWK_INSTANCE(owk_reduce_truth)
#define owk_reduce_extreme OWK_INSTANCE(owk_reduce_extreme)
#define owk_reduce_place OWK_INSTANCE(owk_reduce_place)
#define owk_reduce_spread OWK_INSTANCE(owk_reduce_spread)
#define owk_scan_sum OWK_INSTANCE(owk_scan_sum)
owk_reducer owk_reduce_sum, owk_reduce_product, owk_reduce_truth, owk_reduce_extreme,
    owk_reduce_place, owk_reduce_spread, owk_scan_sum;

OWK_END_C
