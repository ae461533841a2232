/* Samples that several families draw on. */
#pragma once

#include "kit/harness/reference.h"

/* Mostly one that suits that many dimensions. */
ow_memory_format any_memory_format(int ndim);

/* New shapes for arrays in every layout: ones that need no copy, ones that do, and wrong ones. */
void each_reshaping(ow_dtype dtype, void (*try_one)(array *self, ow_ints size));

/* The arguments of zeros_like and its kin, with that dtype for the result. */
void each_likeness(ow_dtype dtype, void (*try_one)(array *self, ow_dtype dtype,
                                                   const ow_device *device, ow_memory_format));
