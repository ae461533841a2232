/* Vectors of float32 or float64, by the `size` of a lane. It and a dtype are always constants. */
#pragma once

#include "kernels/lib/separable/cpu/walk.h"
#include "kernels/lib/simd/floats.h"
#include "kernels/lib/simd/permute.h"

OWK_INLINE vec_u8 lanes_of_real(double x, const int size) {
    return size == 8 ? (vec_u8)(x - (vec_f64){0}) : (vec_u8)((float)x - (vec_f32){0});
}

OWK_INLINE vec_u8 lanes_of_integer(int64_t x, const int size) {
    return size == 8 ? (vec_u8)(x + (vec_i64){0}) : (vec_u8)((int32_t)x + (vec_i32){0});
}

OWK_INLINE vec_u8 lanes_add_integers(vec_u8 a, vec_u8 b, const int size) {
    return size == 8 ? (vec_u8)((vec_u64)a + (vec_u64)b) : (vec_u8)((vec_u32)a + (vec_u32)b);
}

OWK_INLINE vec_u8 lanes_multiply_add(vec_u8 a, vec_u8 b, vec_u8 c, const int size) {
    return size == 8 ? (vec_u8)vec_multiply_add_f64((vec_f64)a, (vec_f64)b, (vec_f64)c)
                     : (vec_u8)vec_multiply_add_f32((vec_f32)a, (vec_f32)b, (vec_f32)c);
}

OWK_INLINE vec_u8 lanes_multiply(vec_u8 a, vec_u8 b, const int size) {
    return size == 8 ? (vec_u8)((vec_f64)a * (vec_f64)b) : (vec_u8)((vec_f32)a * (vec_f32)b);
}

OWK_INLINE vec_u8 lanes_divide(vec_u8 a, vec_u8 b, const int size) {
    return size == 8 ? (vec_u8)((vec_f64)a / (vec_f64)b) : (vec_u8)((vec_f32)a / (vec_f32)b);
}

/* The next vector of an array that has `left` elements to go. Lanes beyond those are 0. */
OWK_INLINE vec_u8 lanes_load(const char *from, const ow_dtype dtype, int64_t left) {
    if (dtype == OW_FLOAT64)
        return left >= VEC_DOUBLES ? vec_load_bytes(from) : vec_load_first(from, left, 8);
    return (vec_u8)(left >= VEC_FLOATS ? vec_load_floats(from, dtype)
                                       : vec_load_first_floats(from, dtype, left));
}

OWK_INLINE void lanes_store(char *to, const ow_dtype dtype, vec_u8 lanes, int64_t left) {
    if (dtype == OW_FLOAT64 && left >= VEC_DOUBLES)
        vec_store_bytes(to, lanes);
    else if (dtype == OW_FLOAT64)
        vec_store_first(to, lanes, left, 8);
    else if (left >= VEC_FLOATS)
        vec_store_floats(to, dtype, (vec_f32)lanes);
    else
        vec_store_first_floats(to, dtype, (vec_f32)lanes, left);
}

/* To element `at` of an array whose dtype is known only now. */
OWK_INLINE void lanes_store_as(char *array, int64_t at, ow_dtype dtype, vec_u8 lanes, int64_t left,
                               const int size) {
    if (size == 8 || dtype == OW_FLOAT32)
        lanes_store(array + at * size, lane_dtype(size), lanes, left);
    else if (vec_has_floats(OW_FLOAT16) && dtype == OW_FLOAT16)
        lanes_store(array + at * 2, OW_FLOAT16, lanes, left);
    else
        lanes_store(array + at * 2, OW_BFLOAT16, lanes, left);
}

/* Lane i gets element `places[i]` of an array, where every place is from -1 to `reach`. What a
 * place of -1 gets is unspecified. The array has room for one element before it, and two vectors
 * after. */
OWK_INLINE vec_u8 lanes_pick(const char *array, vec_u8 places, int reach, const int size) {
    const int lanes = VEC_BYTES / size;
    if (VEC_BYTES == 16 || reach >= 2 * lanes)
        return vec_gather(array, places, size);
    const vec_u8 near = vec_permute(vec_load_bytes(array), places, size);
    if (reach < lanes)
        return near;
    return vec_select(vec_less(places, lanes_of_integer(lanes, size), size), near,
                      vec_permute(vec_load_bytes(array + VEC_BYTES), places, size), size);
}
