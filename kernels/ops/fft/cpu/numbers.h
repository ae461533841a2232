/* Vectors of complex numbers, each with its two parts in adjacent lanes. `size` is the bytes of a
 * part, and is always a constant. */
#pragma once

#include "kernels/lib/simd/floats.h"
#include "kernels/lib/simd/permute.h"

OWK_INLINE vec_u8 plus(vec_u8 a, vec_u8 b, const int size) {
    return size == 4 ? (vec_u8)((vec_f32)a + (vec_f32)b) : (vec_u8)((vec_f64)a + (vec_f64)b);
}

OWK_INLINE vec_u8 minus(vec_u8 a, vec_u8 b, const int size) {
    return size == 4 ? (vec_u8)((vec_f32)a - (vec_f32)b) : (vec_u8)((vec_f64)a - (vec_f64)b);
}

/* These two multiply lane by lane. */
OWK_INLINE vec_u8 times(vec_u8 a, vec_u8 b, const int size) {
    return size == 4 ? (vec_u8)((vec_f32)a * (vec_f32)b) : (vec_u8)((vec_f64)a * (vec_f64)b);
}

OWK_INLINE vec_u8 times_plus(vec_u8 a, vec_u8 b, vec_u8 c, const int size) {
    return size == 4 ? (vec_u8)vec_multiply_add_f32((vec_f32)a, (vec_f32)b, (vec_f32)c)
                     : (vec_u8)vec_multiply_add_f64((vec_f64)a, (vec_f64)b, (vec_f64)c);
}

OWK_INLINE vec_u8 in_every_lane(double value, const int size) {
    return size == 4 ? (vec_u8)((float)value - (vec_f32){0}) : (vec_u8)(value - (vec_f64){0});
}

OWK_INLINE vec_u8 imaginary_signs(const int size) {
    const vec_u8 lanes = vec_lane_numbers(size);
    return size == 4 ? (vec_u8)((vec_u32)lanes << 31) : (vec_u8)((vec_u64)lanes << 63);
}

OWK_INLINE vec_u8 conjugate(vec_u8 numbers, const int size) {
    return numbers ^ imaginary_signs(size);
}

/* The last number first. */
OWK_INLINE vec_u8 reversed(vec_u8 numbers, const int size) {
    const int flipped_bits = VEC_BYTES / 8 - size / 4;
    return vec_permute(numbers, (vec_u8)((vec_i64)vec_lane_numbers(8) ^ flipped_bits), 8);
}

/* The way that a transform turns, as sign bits, so that both ways share their code. */
OWK_INLINE vec_u8 direction_of(bool is_inverse, const int size) {
    return is_inverse ? vec_swap_lanes(imaginary_signs(size), 1, size) : imaginary_signs(size);
}

/* Times -i going forward, and times i going back. */
OWK_INLINE vec_u8 quarter_turned(vec_u8 numbers, vec_u8 direction, const int size) {
    return vec_swap_lanes(numbers, 1, size) ^ direction;
}

/* Complex factors, with each part in both lanes of its number. */
typedef struct twiddle {
    vec_u8 cosine, sine;
} twiddle;

/* Times the twiddle's conjugate going forward, and times the twiddle going back. */
OWK_INLINE vec_u8 turned(vec_u8 numbers, twiddle by, vec_u8 direction, const int size) {
    return times_plus(numbers, by.cosine,
                      times(quarter_turned(numbers, direction, size), by.sine, size), size);
}

/* One entry of a table, for every number. */
OWK_INLINE twiddle one_twiddle(const char *table, int64_t at, const int size) {
    const ow_dtype dtype = size == 4 ? OW_FLOAT32 : OW_FLOAT64;
    return (twiddle){in_every_lane(owk_load_double(table + 2 * at * size, dtype), size),
                     in_every_lane(owk_load_double(table + (2 * at + 1) * size, dtype), size)};
}

/* One factor for each number. */
OWK_INLINE twiddle twiddles_of(vec_u8 factors, const int size) {
    const vec_i32 words = (vec_i32)vec_lane_numbers(4);
    return (twiddle){vec_permute(factors, (vec_u8)(words & ~(size / 4)), 4),
                     vec_permute(factors, (vec_u8)(words | size / 4), 4)};
}

/* The next vector of an array that has `left` bytes to go. */
OWK_INLINE vec_u8 load_numbers(const char *from, int64_t left) {
    return left >= VEC_BYTES ? vec_load_bytes(from) : vec_load_first(from, left / 8, 8);
}

OWK_INLINE void store_numbers(char *to, int64_t left, vec_u8 numbers) {
    if (left >= VEC_BYTES)
        vec_store_bytes(to, numbers);
    else
        vec_store_first(to, numbers, left / 8, 8);
}
