/* Reading a product's inputs and writing its results, an element at a time. */
#pragma once

#include "kernels/lib/cuda/values.cuh"
#include "kernels/lib/gemm/sums.h"

namespace {

/* Not inlined: a kernel would hold every dtype's conversions several times. Weights may be int8
 * whatever the compute type. */
__device__ __attribute__((noinline)) owk_value owk_read_entry(const char *from, ow_dtype dtype) {
    return dtype == OW_INT8 ? owk_read_as<OW_INT8, 1>(from) : owk_read_own(from, dtype);
}

__device__ __attribute__((noinline)) void owk_write_entry(char *to, ow_dtype dtype,
                                                          owk_value value) {
    owk_write_own(to, dtype, value);
}

OWK_DEVICE void owk_finish_entry(const owk_product &product, owk_value sum, const char *addend,
                                 char *out) {
    if (product.is_scaled)
        sum = owk_multiply(owk_value_at(product.alpha.bytes), sum);
    if (product.has_addend) {
        const owk_value value = owk_read_entry(addend, owk_input_dtype(&product, OWK_ADDEND));
        if (OWK_SCALES_SUMS && product.multiplies_addend)
            sum = owk_multiply(sum, value);
        else if (product.is_scaled)
            sum = owk_add_product(sum, owk_value_at(product.beta.bytes), value);
        else
            sum = owk_add(sum, value);
    }
    owk_write_entry(out, product.dtype, sum);
}

} // namespace
