/* What can be wrong with a row of weights. */
#pragma once

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

ow_status owk_fail_weight(int64_t row, double weight);
ow_status owk_fail_too_few_weights(int64_t row, int64_t positives);

OWK_END_C
