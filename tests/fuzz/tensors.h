/* Arbitrary tensors for one call. They tend to agree in shape and dtype, and may share memory. */
#pragma once

#include "fuzz.h"

void begin_tensors(void);
void end_tensors(void);

ow_dtype usual_dtype(void);
ow_ints usual_shape(void);

ow_tensor *any_tensor(void);
ow_tensor *any_tensor_like(ow_dtype dtype, ow_ints shape);

/* Whether all their memory is as it was when they were made, or last remembered. */
void remember_memory(void);
bool is_memory_unchanged(void);

/* With OPWEAVE_FUZZ_VERBOSE set, this says what a failing input holds. */
void describe_tensor(const ow_tensor *tensor);
