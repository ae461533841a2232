/* The CPU works a block of elements at a time: their words, their values in a compute type, and a
 * cast. */
#pragma once

#include "kernels/lib/copy/cpu/block.h"
#include "kernels/lib/random/cpu/words.h"
#include "kernels/ops/random/random.h"
#include "runtime/threads/shares.h"

enum { BLOCK = 512, WORK_PER_ELEMENT = 16 /* in bytes of memory traffic */ };

typedef union block_values {
    _Alignas(64) float floats[BLOCK];
    double doubles[BLOCK];
    int32_t ints[BLOCK];
    uint64_t longs[BLOCK];
} block_values;

static inline void in_blocks(int64_t count, owk_task *task, void *job) {
    owk_parallel_in_shares(owk_workers_for(count * WORK_PER_ELEMENT), count, BLOCK, task, job);
}

static inline owk_run run_from(owk_adjacent array, int64_t first) {
    const int size = owk_size_of(array.dtype);
    return (owk_run){array.data + first * size, size, array.dtype};
}

/* `first` is a multiple of 4, and the words are made up to one. */
static inline void make_words(ow_generator_state state, int64_t first, int count, uint32_t *words) {
    owk_random_blocks(state, (uint64_t)first / OWK_PHILOX_WORDS,
                      owk_ceil_div(count, OWK_PHILOX_WORDS), words);
}

/* As word < threshold, in lanes of 32 bits. */
OWK_INLINE bool is_below(uint32_t word, uint64_t threshold) {
    return (word < (uint32_t)threshold) | (threshold >> 32 != 0);
}

/* Writes zeros and ones, which it may change. A narrow float is cast fastest from a float. */
static inline void write_flags(owk_run to, block_values *flags, int count) {
    const bool is_float = owk_kind_of(to.dtype) == OWK_KIND_FLOAT;
    for (int i = 0; is_float && i < count; i++)
        flags->floats[i] = (float)flags->ints[i];
    owk_narrow(to, flags, is_float ? OW_FLOAT32 : OW_INT32, count);
}
