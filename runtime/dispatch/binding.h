/* Tagged arguments, bound to an operator's parameters and converted to its kernel's struct. */
#pragma once

#include "runtime/dispatch/convert.h"

OWK_BEGIN_C

typedef struct owk_binding {
    const ow_value *values[OWK_MAX_ARGUMENTS];
    const ow_value *out;
    owk_converted converted[OWK_MAX_ARGUMENTS];
    owk_wrapped_number numbers[2];     /* only the first two parameters may take one */
    ow_scalar args[OWK_MAX_ARGUMENTS]; /* holds the kernel's struct: no C form is larger */
    ow_tensor *outputs[OWK_MAX_RESULTS];
} owk_binding;

/* From one value for each parameter, keyword-only ones too. */
ow_status owk_bind_all(const ow_operator *op, const ow_value *values, owk_binding *bound);

OWK_END_C
