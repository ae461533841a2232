/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
 * (2011): a keyed bijection that turns a 128-bit counter into a block of four random words.
 *
 * The key is a generator's seed, and the counter's upper half is its offset. So one call owns all
 * 2^64 blocks of the lower half, and any thread can compute any of them. */
#pragma once

#include <opweave/opweave_random.h>

#include "runtime/platform/helpers.h"

enum { OWK_PHILOX_WORDS = 4, OWK_PHILOX_ROUNDS = 10 };

#define OWK_PHILOX_FIRST_FACTOR 0xd2511f53U
#define OWK_PHILOX_SECOND_FACTOR 0xcd9e8d57U
#define OWK_PHILOX_LOW_STEP 0x9e3779b9U /* of the key's halves, after each round */
#define OWK_PHILOX_HIGH_STEP 0xbb67ae85U

typedef struct owk_philox_block {
    uint32_t words[OWK_PHILOX_WORDS];
} owk_philox_block;

OWK_INLINE owk_philox_block owk_philox(ow_generator_state state, uint64_t block) {
    uint32_t a = (uint32_t)block, b = (uint32_t)(block >> 32);
    uint32_t c = (uint32_t)state.offset, d = (uint32_t)(state.offset >> 32);
    uint32_t low_key = (uint32_t)state.seed, high_key = (uint32_t)(state.seed >> 32);
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
    for (int round = 0; round < OWK_PHILOX_ROUNDS; round++) {
        const uint64_t first = (uint64_t)a * OWK_PHILOX_FIRST_FACTOR;
        const uint64_t second = (uint64_t)c * OWK_PHILOX_SECOND_FACTOR;
        a = (uint32_t)(second >> 32) ^ b ^ low_key;
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ high_key;
        d = (uint32_t)first;
        low_key += OWK_PHILOX_LOW_STEP;
        high_key += OWK_PHILOX_HIGH_STEP;
    }
    const owk_philox_block made = {{a, b, c, d}};
    return made;
}

/* An event of this probability, from 0 to 1, happens where a word is below the threshold. That is
 * rounded up, so only a probability of 0 never happens; 1 gives 2^32. */
OWK_INLINE uint64_t owk_word_threshold(double probability) {
    const double scaled = probability * 0x1p32;
    const uint64_t whole = (uint64_t)scaled;
    return whole + ((double)whole < scaled);
}
