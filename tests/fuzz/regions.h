/* The memory that one input's tensors borrow, watched for what a call does to it. */
#pragma once

#include "fuzz.h"

enum { MOST_REGIONS = 64 };

void forget_regions(void);

/* With elements of that dtype; or, now and then, a part of what was given before. */
unsigned char *any_memory(size_t size, ow_dtype dtype);

/* Before a call. No byte is claimed. */
void remember_memory(void);

/* Claims a tensor's elements as written. False if a byte is claimed twice. */
bool claim(const ow_tensor *tensor);
bool is_partly_claimed(const ow_tensor *tensor);

/* Whether each byte is claimed, or as it was remembered. */
bool is_the_rest_unchanged(void);
