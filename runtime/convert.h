/* Converts a tagged value to the C form of a parameter. */
#pragma once

#include "runtime/operator.h"

OWK_BEGIN_C

/* What a converted argument may point into, for the length of the call. */
typedef struct owk_converted {
    ow_value value;
    union {
        int64_t ints[OWK_MAX_FIXED_LENGTH];
        double floats[OWK_MAX_FIXED_LENGTH];
        bool bools[OWK_MAX_FIXED_LENGTH];
    } repeated;
} owk_converted;

/* Stores the argument in `args`, the kernel's struct. */
ow_status owk_convert(const owk_parameter *parameter, const ow_value *given, owk_converted *room,
                      void *args);

OWK_END_C
