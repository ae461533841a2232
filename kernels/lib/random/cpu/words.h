/* Philox on the CPU, many blocks at a time. */
#pragma once

#include "kernels/lib/random/draw.h"

/* Writes the 4 * `count` words of the blocks from `first` on. */
#define owk_random_blocks OWK_PER_TARGET(owk_random_blocks)
void owk_random_blocks(ow_generator_state state, uint64_t first, int64_t count, uint32_t *words);
