/* The products of plain_cores, for float16 and bfloat16 from sm_80 on. Sums are in float32. A
 * weight goes in as two narrow numbers, its nearest and what that misses, and so keeps twice the
 * digits. */
#pragma once

#include "kernels/ops/attention/cuda/fragments.cuh"

#ifndef __CUDACC__
#include <shim_tensor_cores.h>
#endif

namespace {

constexpr int FIRST_WITH_TENSOR_CORES = 80;

template <ow_dtype Dtype> struct tensor_cores : owk_storage_type<Dtype, 2> {
    using word = uint16_t;
    using storage = owk_storage_type<Dtype, 2>;
    static constexpr int MOST_OWN_TILES = 4;

    /* 16 x 16 elements, as pairs of its quarters: upper left, lower left, upper and lower right. */
    struct square {
        uint32_t at[4];
    };

    /* Where it is transposed, each quarter is, in its place. */
    template <bool IsTransposed> static OWK_DEVICE square load(const word *corner) {
        [[maybe_unused]] const word *row =
            corner + owk_lane() % 16 * PITCH<word> + owk_lane() / 16 * 8;
        square s = {};
#ifndef __CUDACC__
        shim::load_matrices(s.at, row, IsTransposed);
#elif __CUDA_ARCH__ >= 800
        const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(row));
        if constexpr (IsTransposed)
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(s.at[0]), "=r"(s.at[1]), "=r"(s.at[2]), "=r"(s.at[3])
                         : "r"(address)
                         : "memory");
        else
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(s.at[0]), "=r"(s.at[1]), "=r"(s.at[2]), "=r"(s.at[3])
                         : "r"(address)
                         : "memory");
#endif
        return s;
    }

    /* Adds `a` times 16 x 8 elements, whose upper and lower halves are given by columns. */
    static OWK_DEVICE void multiply([[maybe_unused]] float *sums, [[maybe_unused]] square a,
                                    [[maybe_unused]] uint32_t upper,
                                    [[maybe_unused]] uint32_t lower) {
#ifndef __CUDACC__
        shim::multiply_matrices(sums, a.at, upper, lower, Dtype == OW_BFLOAT16);
#elif __CUDA_ARCH__ >= 800
        if constexpr (Dtype == OW_BFLOAT16)
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                         "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                         : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(upper),
                           "r"(lower));
        else
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                         "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                         : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(upper),
                           "r"(lower));
#endif
    }

    static OWK_DEVICE void add_dots(fragment &sums, const word *rows, const word *others,
                                    int depth) {
#pragma unroll 1
        for (int k = 0; k < depth; k += 16) {
            const square own = load<false>(rows + k);
#pragma unroll
            for (int i = 0; i < HELD; i += 8) {
                const square other = load<false>(others + column_of(i) * PITCH<word> + k);
                multiply(sums.at + i, own, other.at[0], other.at[2]);
                multiply(sums.at + i + 4, own, other.at[1], other.at[3]);
            }
        }
    }

    static OWK_DEVICE uint32_t paired(float first, float second) {
        if constexpr (Dtype == OW_BFLOAT16)
            return owk_bit_cast<uint32_t>(__floats2bfloat162_rn(first, second));
        else
            return owk_bit_cast<uint32_t>(__floats2half2_rn(first, second));
    }

    static OWK_DEVICE void add_weighted(fragment &sums, const fragment &weights, const word *others,
                                        int count) {
#pragma unroll
        for (int first = 0; first < HELD; first += 8) {
            if (column_of(first) >= count)
                break;
            square nearest, rest;
#pragma unroll
            for (int q = 0; q < 4; q++) {
                const float a = weights.at[first + 2 * q], b = weights.at[first + 2 * q + 1];
                nearest.at[q] = paired(a, b);
                rest.at[q] = paired(a - storage::widen(static_cast<word>(nearest.at[q])),
                                    b - storage::widen(static_cast<word>(nearest.at[q] >> 16)));
            }
#pragma unroll
            for (int i = 0; i < HELD; i += 8) {
                const square other =
                    load<true>(others + column_of(first) * PITCH<word> + column_of(i));
                multiply(sums.at + i, rest, other.at[0], other.at[1]);
                multiply(sums.at + i + 4, rest, other.at[2], other.at[3]);
                multiply(sums.at + i, nearest, other.at[0], other.at[1]);
                multiply(sums.at + i + 4, nearest, other.at[2], other.at[3]);
            }
        }
    }
};

} // namespace
