/* The bits that a call draws, for the references of random operators. */
#pragma once

#include "kit/harness/reference.h"

/* One of the four words of a block, for the next call on a generator. */
uint32_t drawn_from(ow_generator_state state, uint64_t block, int word);

/* Item `at`, where each takes one word or two. */
uint64_t drawn_bits(ow_generator_state state, int64_t at, int words);

/* The multiple of 2^-53 that 64 bits stand for. */
static inline long double drawn_fraction(uint64_t bits) { return (bits >> 11) * 0x1p-53L; }
