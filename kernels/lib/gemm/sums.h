/* The arithmetic of a product's sums, which the CPU and CUDA both compile. */
#pragma once

#include "kernels/lib/gemm/product.h"
#include "kernels/lib/math/compute.h"

#ifdef OWK_COMPUTES_FLOAT
enum { OWK_SCALES_SUMS = true }; /* only their products ever multiply by the addend */
#else
enum { OWK_SCALES_SUMS = false };
#endif

OWK_INLINE owk_value owk_value_at(const void *address) {
    owk_value value;
    memcpy(&value, address, sizeof value);
    return value;
}

OWK_INLINE owk_value owk_add_product(owk_value sum, owk_value a, owk_value b) {
    return owk_add(sum, owk_multiply(a, b));
}

/* A sum of bools is a count, which must not wrap round to false. So between blocks of the depth it
 * goes back to 0 or 1. */
OWK_INLINE bool owk_sums_bools(ow_dtype dtype) {
    return OWK_COMPUTE == owk_dtype_info(OW_BOOL).compute && dtype == OW_BOOL;
}

OWK_INLINE owk_value owk_as_bool(owk_value count) { return owk_value_of(!owk_is_zero(count)); }
