/* For kernels on a dtype's own storage type, in a file that is specialised on the compute type. The
 * card converts the 16-bit floats in one instruction, which keeps a NaN but not its sign or
 * payload.
 */
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "kernels/lib/cuda/conversion.cuh"
#include "kernels/lib/math/compute.h"

/* Each compute type has its own form of all this, so none of it may be linked across files. */
namespace {

template <ow_dtype Dtype, int Size, class Value = owk_value> struct owk_storage_type {
    static constexpr ow_dtype DTYPE = Dtype;
    static constexpr int SIZE = Size;
    using word = owk_word<Size>;

    static OWK_DEVICE Value widen(word bits) {
        return owk_bit_cast<Value>(owk_converted<OWK_COMPUTE, Dtype>(bits));
    }

    static OWK_DEVICE word narrow(Value value) {
        if constexpr (Dtype == OW_FLOAT16) {
            return __half_as_ushort(__float2half_rn(value));
        } else if constexpr (Dtype == OW_BFLOAT16) {
            return __bfloat16_as_ushort(__float2bfloat16_rn(value));
        } else {
            word bits = {};
            owk_cast_element(&bits, Dtype, &value, OWK_COMPUTE);
            return bits;
        }
    }
};

/* Which dtypes are worth kernels of their own: the standard ones that compute in this type, but the
 * 8-bit floats, whose conversions would cost more than their loads. */
#define OWK_IS_HOT(size, kind, compute)                                                            \
    ((compute) == OWK_COMPUTE && ((size) > 1 || (kind) != OWK_KIND_FLOAT))

#define OWK_STORAGE_CASE(hot, name, size, kind, compute, ...)                                      \
    if constexpr (OWK_IS_HOT(size, kind, compute))                                                 \
        if (dtype == (hot))                                                                        \
            return use(owk_storage_type<hot, size>{});

/* Gives use(owk_storage_type<dtype>{}) if the dtype is hot, and otherwise(). */
template <class Use, class Otherwise>
ow_status owk_with_storage(ow_dtype dtype, Use use, Otherwise otherwise) {
    OWK_FOR_EACH_STANDARD_DTYPE(OWK_STORAGE_CASE)
    return otherwise();
}

} // namespace
