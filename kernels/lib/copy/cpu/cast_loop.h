/* The loop of a cast between adjacent elements, for two dtypes that the compiler knows. */
#pragma once

#include "kernels/lib/simd/floats.h"

OWK_INLINE void owk_cast_each(char *to, ow_dtype to_dtype, const char *from, ow_dtype from_dtype,
                              int64_t count) {
    const int64_t to_size = owk_size_of(to_dtype), from_size = owk_size_of(from_dtype);
    int64_t i = 0;
    if (vec_has_floats(to_dtype) && vec_has_floats(from_dtype))
#pragma GCC unroll 4
        for (; i + VEC_FLOATS <= count; i += VEC_FLOATS)
            vec_store_floats(to + i * to_size, to_dtype,
                             vec_load_floats(from + i * from_size, from_dtype));
    for (; i < count; i++)
        owk_cast_element(to + i * to_size, to_dtype, from + i * from_size, from_dtype);
}
