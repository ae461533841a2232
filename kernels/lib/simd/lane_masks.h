/* What the instruction sets without mask registers share. bytes.h says what each function does. */
#pragma once

#include "kernels/lib/simd/types.h"

OWK_INLINE vec_mask vec_less(vec_u8 a, vec_u8 b, const int size) {
    return size == 1   ? (vec_mask)((vec_i8)a < (vec_i8)b)
           : size == 2 ? (vec_mask)((vec_i16)a < (vec_i16)b)
           : size == 4 ? (vec_mask)((vec_i32)a < (vec_i32)b)
                       : (vec_mask)((vec_i64)a < (vec_i64)b);
}

OWK_INLINE vec_mask vec_equal(vec_u8 a, vec_u8 b, const int size) {
    return size == 1   ? (vec_mask)(a == b)
           : size == 2 ? (vec_mask)((vec_u16)a == (vec_u16)b)
           : size == 4 ? (vec_mask)((vec_u32)a == (vec_u32)b)
                       : (vec_mask)((vec_u64)a == (vec_u64)b);
}

OWK_INLINE vec_mask vec_first_lanes(int64_t count, const int size) {
    return vec_less(vec_lane_numbers(1), (vec_u8){0} + (uint8_t)(count * size), 1);
}

OWK_INLINE vec_mask vec_mask_not(vec_mask mask, const int size) {
    (void)size;
    return ~mask;
}

OWK_INLINE vec_mask vec_mask_of(vec_u8 lanes, const int size) {
    (void)size;
    return lanes;
}

OWK_INLINE vec_u8 vec_mask_lanes(vec_mask mask, const int size) {
    (void)size;
    return mask;
}

OWK_INLINE vec_u8 vec_zero_where(vec_mask mask, vec_u8 lanes, const int size) {
    (void)size;
    return lanes & ~mask;
}

OWK_INLINE vec_u8 vec_count_where(vec_u8 counts, vec_mask mask, const int size) {
    return vec_subtract(counts, mask, size);
}

OWK_INLINE vec_u8 vec_negate_where_negative(vec_u8 lanes, vec_u8 signs, const int size) {
    const vec_mask flips = vec_less(signs, (vec_u8){0}, size);
    return vec_subtract(lanes ^ flips, flips, size);
}

OWK_INLINE vec_u8 vec_load_by_copy(const void *from, int64_t bytes) {
    vec_u8 lanes = {0};
    memcpy(&lanes, from, (size_t)bytes);
    return lanes;
}
