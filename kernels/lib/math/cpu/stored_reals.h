/* Vectors of a float compute type, from and to arrays that may have a narrower dtype. That dtype is
 * always a constant. `left` counts the elements from `at` on: lanes beyond those are read as 0, and
 * are not written. */
#pragma once

#include "kernels/lib/math/cpu/reals.h"
#include "kernels/lib/simd/sums.h"
#include "runtime/platform/small.h"

/* Whether a 16-bit float is worth loops of its own here. It folds to a constant for a constant. */
OWK_INLINE bool vec_has_narrow_loops(ow_dtype dtype) {
    return OWK_WIDTH == 4 && VEC_HAS_FMA && !OWK_IS_SMALL &&
           (dtype == OW_BFLOAT16 || dtype == OW_FLOAT16);
}

OWK_INLINE vec_real vec_load_stored(const void *array, int64_t at, int64_t left,
                                    const ow_dtype dtype) {
    const char *from = (const char *)array + at * owk_size_of(dtype);
    if (__builtin_expect(left >= VEC_REALS, true))
        return OWK_WIDTH == 8 ? (vec_real)vec_load_bytes(from)
                              : (vec_real)vec_load_floats(from, dtype);
    return OWK_WIDTH == 8 ? (vec_real)vec_load_first(from, left, 8)
                          : (vec_real)vec_load_first_floats(from, dtype, left);
}

OWK_INLINE void vec_store_stored(void *array, int64_t at, int64_t left, const ow_dtype dtype,
                                 vec_real values) {
    char *to = (char *)array + at * owk_size_of(dtype);
    if (dtype == OWK_COMPUTE)
        vec_store_reals((owk_value *)to, left, values);
    else if (__builtin_expect(left >= VEC_REALS, true))
        vec_store_floats(to, dtype, (vec_f32)values);
    else
        vec_store_first_floats(to, dtype, (vec_f32)values, left);
}

/* A vector of the compute type is so many of doubles. */
enum { VEC_WIDE_PARTS = 8 / OWK_WIDTH };

OWK_INLINE vec_f64 vec_wide_part(vec_real values, const int part) {
    return vec_load_doubles((const char *)&values + part * (VEC_BYTES / 2), OWK_COMPUTE);
}
