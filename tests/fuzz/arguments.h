/* Arbitrary arguments, made from what an operator's table says of its parameters. */
#pragma once

#include "fuzz.h"

/* Nearly always of the parameter's type. */
ow_value any_argument(const ow_parameter *parameter);

/* Those of a tensor or a list of them; any other value has none. */
ow_tensors tensors_in(const ow_value *value);

/* One line, on the standard error. */
void describe(const ow_keyword *argument);
