/* The kit's pointwise engine on CUDA, for one compute type. A `Function` has the counts `arrays`
 * and `inputs`, the flag `gives_bool`, and `of`, which maps one element's inputs. */
#pragma once

#include <opweave/pointwise.h>
#include <opweave/private/mapping.h>

namespace {

constexpr int OWK_PACK_BYTES = 16;

/* Not inlined: for dtypes that are not constants, a cast is long. */
__device__ __noinline__ ow_number owk_load_any(const void *element, ow_dtype dtype) {
    ow_number value;
    owk_cast_element(&value, OW_COMPUTE, element, dtype);
    return value;
}

__device__ __noinline__ void owk_store_any(void *element, ow_dtype dtype, ow_number value) {
    owk_cast_element(element, dtype, &value, OW_COMPUTE);
}

OWK_DEVICE bool owk_holds_number(const void *element, ow_dtype dtype) {
    return dtype == OW_COMPUTE && reinterpret_cast<uintptr_t>(element) % alignof(ow_number) == 0;
}

template <class Function> OWK_DEVICE void owk_load_constants(ow_number *x, const owk_mapping &job) {
#pragma unroll
    for (int i = 0; i < Function::inputs; i++)
        memcpy(&x[i], job.constants[i].bytes, sizeof x[i]);
}

/* As a value of the compute type, in which true is 1. */
template <class Function> OWK_DEVICE ow_number owk_apply(const ow_number *x) {
    const auto result = Function::of(x);
    ow_number value;
    if constexpr (Function::gives_bool)
        owk_cast_element(&value, OW_COMPUTE, &result, OW_BOOL);
    else
        value = result;
    return value;
}

/* Any dtypes and strides, an element to a thread. */
template <class Function> __global__ void owk_map_elements(OW_JOB owk_mapping job) {
    const int64_t length = job.rows.first_[0].length;
    ow_number x[Function::inputs];
    owk_load_constants<Function>(x, job);
    for (int64_t item = ow_first_item(); item < job.count; item += ow_item_step()) {
        const int64_t row = item / length, at = item - row * length;
#pragma unroll
        for (int i = 0; i < Function::arrays; i++) {
            const ow_row from = ow_row_at(&job.rows, 1 + i, row);
            if (from.length == 0)
                continue;
            const void *element = ow_element(from, at);
            x[i] = owk_holds_number(element, from.format.dtype)
                       ? *static_cast<const ow_number *>(element)
                       : owk_load_any(element, from.format.dtype);
            if (job.is_rounded[i]) {
                owk_element rounded;
                owk_store_any(rounded.bytes, job.common, x[i]);
                x[i] = owk_load_any(rounded.bytes, job.common);
            }
        }
        const ow_row to = ow_row_at(&job.rows, 0, row);
        void *element = ow_element(to, at);
        const ow_number result = owk_apply<Function>(x);
        if (owk_holds_number(element, to.format.dtype))
            *static_cast<ow_number *>(element) = result;
        else
            owk_store_any(element, to.format.dtype, result);
    }
}

/* Maps `lanes` adjacent elements, which each array moves in one instruction. */
template <class Function, ow_dtype dtype, int size, int lanes>
OWK_DEVICE void owk_map_pack(ow_number *x, const owk_mapping &job, int64_t first) {
    struct alignas(size * lanes) pack {
        unsigned char bytes[size * lanes];
    };
    pack packs[Function::arrays] = {}, results;
#pragma unroll
    for (int i = 0; i < Function::arrays; i++)
        if (const ow_row &from = job.rows.first_[1 + i]; from.length != 0)
            packs[i] = *reinterpret_cast<const pack *>(from.data + first * size);
#pragma unroll
    for (int lane = 0; lane < lanes; lane++) {
#pragma unroll
        for (int i = 0; i < Function::arrays; i++)
            if (job.rows.first_[1 + i].length != 0)
                owk_cast_element(&x[i], OW_COMPUTE, &packs[i].bytes[lane * size], dtype);
        const ow_number result = owk_apply<Function>(x);
        owk_cast_element(&results.bytes[lane * size], dtype, &result, OW_COMPUTE);
    }
    *reinterpret_cast<pack *>(job.rows.first_[0].data + first * size) = results;
}

template <class Function, ow_dtype dtype, int size>
__global__ void owk_map_packs(OW_JOB owk_mapping job) {
    constexpr int lanes = OWK_PACK_BYTES / size;
    const int64_t packs = job.count / lanes, last = packs * lanes + ow_first_item();
    ow_number x[Function::inputs];
    owk_load_constants<Function>(x, job);
    for (int64_t pack = ow_first_item(); pack < packs; pack += ow_item_step())
        owk_map_pack<Function, dtype, size, lanes>(x, job, pack * lanes);
    if (last < job.count)
        owk_map_pack<Function, dtype, size, 1>(x, job, last);
}

/* Whether every tensor is one aligned run of elements of this dtype. */
inline bool owk_is_in_packs(const owk_mapping &job, ow_dtype dtype) {
    for (int i = 0; i <= job.array_count; i++) {
        const ow_row &row = job.rows.first_[i];
        if (row.length != 0 && (row.format.dtype != dtype || row.stride != row.format.size ||
                                reinterpret_cast<uintptr_t>(row.data) % OWK_PACK_BYTES != 0))
            return false;
    }
    return job.rows.count == 1;
}

template <class Function> ow_status owk_map_on_cuda(ow_context *call, const owk_mapping &job) {
    void (*in_packs)(owk_mapping) = nullptr;
    if (owk_is_in_packs(job, OW_COMPUTE))
        in_packs = owk_map_packs<Function, OW_COMPUTE, OW_WIDTH>;
    if constexpr (OW_COMPUTE == OW_FLOAT32) {
        if (owk_is_in_packs(job, OW_BFLOAT16))
            in_packs = owk_map_packs<Function, OW_BFLOAT16, 2>;
        if (owk_is_in_packs(job, OW_FLOAT16))
            in_packs = owk_map_packs<Function, OW_FLOAT16, 2>;
    }
    if (!in_packs)
        return ow_launch_for_items(call, owk_map_elements<Function>, job.count, job);
    const int lanes = OWK_PACK_BYTES / job.rows.first_[0].format.size;
    return ow_launch_for_items(call, in_packs, owk_ceil_div(job.count, lanes), job);
}

} // namespace
