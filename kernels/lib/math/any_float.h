/* Single elements of an aligned array, whose float dtype is known only when running. The commonest
 * dtypes are inlined, and the others share a function. For the CPU and CUDA. */
#pragma once

#include "kernels/lib/math/compute.h"

#ifdef __CUDACC__
#define OWK_OUTLINED [[maybe_unused]] static __host__ __device__ __attribute__((noinline))
#else
#define OWK_OUTLINED static __attribute__((noinline, unused))
#endif

OWK_OUTLINED owk_value owk_rare_float_at(const void *array, ow_dtype dtype, int64_t at) {
    return owk_load_float((const char *)array + at * owk_size_of(dtype), dtype);
}

OWK_OUTLINED void owk_set_rare_float_at(void *array, ow_dtype dtype, int64_t at, double value) {
    const float odd = owk_double_to_odd_float(value);
    if (dtype == OW_BFLOAT16)
        owk_store_float((uint16_t *)array + at, OW_BFLOAT16, odd);
    else
        owk_store_float((char *)array + at * owk_size_of(dtype), dtype, odd);
}

/* The dtype is one that computes in this compute type. */
OWK_INLINE owk_value owk_float_at(const void *array, ow_dtype dtype, int64_t at) {
    if (OWK_WIDTH == 8 || dtype == OWK_COMPUTE)
        return ((const owk_value *)array)[at];
    if (dtype == OW_BFLOAT16)
        return owk_bits_float((uint32_t)((const uint16_t *)array)[at] << 16);
    return owk_rare_float_at(array, dtype, at);
}

OWK_INLINE void owk_set_float_at(void *array, ow_dtype dtype, int64_t at, double value) {
    if (OWK_WIDTH == 8 || dtype == OWK_COMPUTE)
        ((owk_value *)array)[at] = (owk_value)value;
    else
        owk_set_rare_float_at(array, dtype, at, value);
}
