/* The vector layer. A vector has VEC_BYTES bytes: 16, 32 or 64. What the operators of types.h
 * cannot say is in one small header for each instruction set. `size` is the bytes in a lane, and is
 * always a constant. Loads and stores need no alignment.
 *
 * Masks
 *   vec_less, vec_equal(a, b, size)      of signed lanes
 *   vec_first_lanes(count, size)         for a count from 0 to all
 *   vec_mask_not(mask, size)
 *   vec_mask_of(lanes, size)             from lanes of all ones or none, such as `a < b` gives
 *   vec_mask_lanes(mask, size)           and back
 *   vec_nonzero_flags(p, size)           from a byte in memory for each lane
 *   vec_any(mask), vec_count(mask, size)
 *   vec_mask_bits(mask, size)            a bit for each lane
 *   vec_group_bits(masks, size)          the same for `size` masks, in order
 *   vec_select(mask, yes, no, size)
 *   vec_zero_where(mask, lanes, size)    quicker than selecting a zero
 *   vec_count_where(counts, mask, size)  adds 1 to those lanes
 *
 * Parts of a vector, which touch no memory beyond their lanes
 *   vec_load_first(p, count, size)       the other lanes are 0
 *   vec_store_first(p, v, count, size)
 *   vec_load_pieces(p, distance, count)  16 bytes from each of `count` places: all, or half of them
 *
 * Lanes
 *   vec_min, vec_max(a, b, size)         of signed lanes
 *   vec_apply_sign(m, s, size)           m, negated where s is negative; m must be 0 where s is
 *   vec_sum_bytes(v)                     of all its unsigned bytes
 *   vec_interleave_low, _high            lanes from two vectors in turn, within each 16 bytes
 *   vec_low_bytes(vectors, size)         `size` vectors of lanes in [0, 255], as one of bytes
 *   vec_widen_mask(p, size)              bytes in memory as the lanes' low bytes; 0 and -1 fill
 * theirs
 *
 * floats.h, sums.h, permute.h and stream.h have the rest. */
#pragma once

#include "kernels/lib/simd/types.h"

#if defined(OWK_FOR_AVX512)
#include "kernels/lib/simd/avx512.h"
#elif defined(OWK_FOR_AVX2)
#include "kernels/lib/simd/avx2.h"
#elif defined(OWK_FOR_NEON)
#include "kernels/lib/simd/neon.h"
#else
#include "kernels/lib/simd/portable.h"
#endif

OWK_INLINE int vec_count(vec_mask mask, const int size) {
    return __builtin_popcountll(vec_mask_bits(mask, size));
}

OWK_INLINE vec_mask vec_nonzero_flags(const void *flags, const int size) {
    return vec_mask_not(vec_equal(vec_widen_mask(flags, size), (vec_u8){0}, size), size);
}

/* For so few bytes that memcpy's call and its choice of method would be much of the time. */
OWK_INLINE void vec_copy_short(char *to, const char *from, int64_t bytes) {
    if (bytes >= VEC_BYTES)
        for (int64_t next = 0; next < bytes; next += VEC_BYTES) {
            const int64_t at = owk_min(next, bytes - VEC_BYTES);
            vec_store_bytes(to + at, vec_load_bytes(from + at));
        }
    else if (VEC_HAS_MASK_REGISTERS)
        vec_store_first(to, vec_load_first(from, bytes, 1), bytes, 1);
    else
        memcpy(to, from, (size_t)bytes);
}
