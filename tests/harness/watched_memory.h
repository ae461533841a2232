/* An allocator that counts the library's host memory, and fills each fresh block with junk so that
 * no result is right by being left over from an earlier call. */
#pragma once

#include <stdint.h>

void watch_memory(void);

/* The number of blocks that are still held. */
int64_t stop_watching_memory(void);
