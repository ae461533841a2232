/* Operators that are made of calls to others. */
#pragma once

#include "runtime/dispatch/call.h"
#include "runtime/dispatch/recipe.h"

OWK_BEGIN_C

/* In place of a shape rule and a kernel. */
ow_status owk_compose(owk_call *call, const owk_recipe *recipe);

/* A composite that only passes its arguments on calls its callee's `run` directly, between these.
 * The first makes the composite's own checks, and ends the call if they fail. The second takes the
 * callee's failure, and words it as the composite's. */
ow_status owk_check_before_passing(const ow_operator *op, const void *args,
                                   ow_tensor *const *outputs, ow_value *results);
ow_status owk_fail_as(const ow_operator *op, const void *args, ow_tensor *const *outputs,
                      const owk_recipe_step *step, ow_status status);

/* The same composite's shape rule, with the callee's struct of arguments. */
ow_status owk_infer_by_passing(owk_call *call, const owk_recipe_step *step, const void *args);

OWK_END_C
