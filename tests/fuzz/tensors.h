/* Arbitrary tensors for one operator. They tend to fit each other, and may share memory. */
#pragma once

#include "fuzz.h"

/* Draws the usual dtype, mostly one that the operator has, and the usual shape. */
void begin_tensors(const ow_operator *op);
void end_tensors(void);

ow_dtype usual_dtype(void);
ow_ints usual_shape(void);

/* Mostly the usual one, or one that is related to it. */
ow_ints any_shape(void);

ow_tensor *any_tensor(void);
ow_tensor *any_tensor_like(ow_dtype dtype, ow_ints shape);
