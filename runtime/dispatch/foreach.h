/* Operators that apply a pointwise one to each item of some lists. */
#pragma once

#include "runtime/dispatch/call.h"

OWK_BEGIN_C

/* Such an operator's shape rule, which also computes unless the call only infers.
 *
 * Its parameters are the first of the pointwise operator's, in that order. One that is a list has
 * an item for each call, and so has a Tensor that stands for a Scalar. */
ow_status owk_apply_to_each(owk_call *call, const ow_operator *pointwise);

ow_status owk_run_foreach(const ow_operator *op, const void *args, ow_value *results);

OWK_END_C
