/* How one row is sampled, and what can be wrong with a row. */
#pragma once

#include <float.h>

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

typedef struct owk_sampler {
    double temperature;
    int64_t top_k; /* 0 or less keeps all */
    double top_p, min_p;
} owk_sampler;

typedef enum owk_row_fault {
    OWK_ROW_IS_SOUND,
    OWK_ROW_BAD_TEMPERATURE,
    OWK_ROW_BAD_TOP_P,
    OWK_ROW_BAD_MIN_P,
    OWK_ROW_HAS_NAN,
    OWK_ROW_IS_ALL_MASKED,
} owk_row_fault;

/* Sets `value` to the setting at fault, if there is one. */
OWK_INLINE owk_row_fault owk_fault_of_sampler(const owk_sampler *sampler, double *value) {
    if (!(sampler->temperature >= 0 && sampler->temperature <= DBL_MAX))
        return *value = sampler->temperature, OWK_ROW_BAD_TEMPERATURE;
    if (!(sampler->top_p >= 0 && sampler->top_p <= 1))
        return *value = sampler->top_p, OWK_ROW_BAD_TOP_P;
    if (!(sampler->min_p >= 0 && sampler->min_p <= 1))
        return *value = sampler->min_p, OWK_ROW_BAD_MIN_P;
    return OWK_ROW_IS_SOUND;
}

/* `row` is negative for a setting that all rows share. */
ow_status owk_fail_row(owk_row_fault fault, int64_t row, double value);

OWK_END_C
