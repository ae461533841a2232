#include "kernels/lib/random/cpu/words.h"
#include "kernels/lib/simd/wide_products.h"

enum { LANES = VEC_BYTES / 8, BLOCKS_PER_VECTOR = VEC_BYTES / sizeof(owk_philox_block) };

ow_status owk_begin_draw(owk_call *call, ow_generator *generator, owk_draw *draw) {
    (void)call;
    *draw = (owk_draw){owk_generator_advance(generator), NULL};
    return OW_OK;
}

/* As owk_philox, for a block in each lane. A word is a lane's lower half, and the upper is junk. */
OWK_INLINE void make_blocks(ow_generator_state state, vec_u64 numbers, vec_u8 made[2]) {
    vec_u64 a = numbers, b = numbers >> 32, c = state.offset + (vec_u64){0}, d = c >> 32;
    vec_u64 low_key = state.seed + (vec_u64){0}, high_key = low_key >> 32;
#pragma GCC unroll 10
    for (int round = 0; round < OWK_PHILOX_ROUNDS; round++) {
        const vec_u64 first = vec_multiply_lower_halves(a, OWK_PHILOX_FIRST_FACTOR);
        const vec_u64 second = vec_multiply_lower_halves(c, OWK_PHILOX_SECOND_FACTOR);
        a = second >> 32 ^ b ^ low_key;
        b = second;
        c = first >> 32 ^ d ^ high_key;
        d = first;
        low_key += OWK_PHILOX_LOW_STEP;
        high_key += OWK_PHILOX_HIGH_STEP;
    }
    const vec_u8 fronts = (vec_u8)((a & UINT32_MAX) | b << 32);
    const vec_u8 backs = (vec_u8)((c & UINT32_MAX) | d << 32);
    made[0] = vec_interleave_low(fronts, backs, 8);
    made[1] = vec_interleave_high(fronts, backs, 8);
}

void owk_random_blocks(ow_generator_state state, uint64_t first, int64_t count, uint32_t *words) {
    /* The even lanes come out in the first vector, and the odd ones in the second. */
    const vec_u64 lanes = (vec_u64)vec_lane_numbers(8);
    vec_u64 numbers = first + lanes / 2 + lanes % 2 * BLOCKS_PER_VECTOR;
    for (int64_t done = 0; done < count; done += LANES, numbers += LANES) {
        uint32_t *to = words + done * OWK_PHILOX_WORDS;
        vec_u8 made[2];
        make_blocks(state, numbers, made);
        if (count - done >= LANES) {
            vec_store_bytes(to, made[0]);
            vec_store_bytes(to + VEC_BYTES / 4, made[1]);
        } else {
            memcpy(to, (vec_u8[]){made[0], made[1]},
                   (size_t)(count - done) * sizeof(owk_philox_block));
        }
    }
}
