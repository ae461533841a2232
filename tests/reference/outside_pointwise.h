/* Checks an outside registry's pointwise function as the built-in ones are checked. The kit ships
 * this header for generated code, and has these functions in its harness. */
#pragma once

#include <opweave/check.h>

#include "tests/reference/pointwise.h"

/* As pointwise_samples and pointwise_expect, for a form whose one function has no reference. */
OW_API void ow_pointwise_samples_(const pointwise_form *form, const ow_pointwise_reference *given,
                                  ow_dtype dtype);
OW_API ow_status ow_pointwise_expect_(const pointwise_form *form,
                                      const ow_pointwise_reference *given,
                                      const pointwise_args *args, result *results);
