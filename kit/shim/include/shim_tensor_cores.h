/* Two instructions of PTX, by the layouts in its manual. Each lane offers the warp an address. If
 * that is on its stack, a second offer keeps it there until all have read it. */
#pragma once

#include "cuda_fp16.h"
#include "shim_warp.h"

namespace shim {

/* The offers lie in the scheduler's memory, which is out of the sanitizers' sight. */
template <class T>
__attribute__((no_sanitize("thread"))) const T *offered_by(const uint64_t *offers,
                                                           unsigned from_lane) {
    return __builtin_bit_cast(const T *, offers[from_lane]);
}

/* ldmatrix.m8n8.x4.b16, perhaps .trans. Lane 8i + j points at row j of matrix i. */
inline void load_matrices(uint32_t *to, const void *row, bool is_transposed) {
    struct alignas(16) matrix_row {
        uint16_t at[8];
    };
    const uint64_t *offers = offer_to_warp(0xffffffff, reinterpret_cast<uintptr_t>(row), __LINE__);
    const unsigned group = lane() / 4, pair = lane() % 4 * 2;
    for (unsigned i = 0; i < 4; i++) {
        to[i] = 0;
        for (unsigned half = 0; half < 2; half++) {
            const auto *from =
                offered_by<matrix_row>(offers, 8 * i + (is_transposed ? pair + half : group));
            to[i] |= uint32_t{from->at[is_transposed ? group : pair + half]} << 16 * half;
        }
    }
}

/* mma.m16n8k16.row.col.f32, of float16 or bfloat16. */
__attribute__((no_sanitize("thread", "address", "undefined"), noinline)) inline void
multiply_matrices(float *sums, const uint32_t *a, uint32_t b0, uint32_t b1, bool is_bfloat16) {
    const uint32_t registers[] = {a[0], a[1], a[2], a[3], b0, b1};
    float own[6][2];
    for (unsigned i = 0; i < 12; i++) {
        const auto bits = static_cast<unsigned short>(registers[i / 2] >> i % 2 * 16);
        own[i / 2][i % 2] =
            is_bfloat16 ? __uint_as_float(unsigned{bits} << 16) : __half2float({bits});
    }
    const uint64_t *offers = offer_to_warp(0xffffffff, reinterpret_cast<uintptr_t>(own), __LINE__);
    for (unsigned i = 0; i < 4; i++)
        for (unsigned holder = 0; holder < 4; holder++) {
            const auto *row = offered_by<float[2]>(offers, lane() / 4 * 4 + holder);
            const auto *column =
                offered_by<float[2]>(offers, (lane() % 4 * 2 + i % 2) * 4 + holder);
            for (unsigned k = 0; k < 4; k++)
                sums[i] += row[i / 2 + k / 2 * 2][k % 2] * column[4 + k / 2][k % 2];
        }
    offer_to_warp(0xffffffff, 0, __LINE__);
}

} // namespace shim
