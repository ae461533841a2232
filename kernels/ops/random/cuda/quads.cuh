/* A thread works on a quad: four adjacent elements, which is what one Philox block serves. Kernels
 * are instantiated on the element's size, and tell the dtypes of a size apart as they run. */
#pragma once

#include "kernels/lib/cuda/conversion.cuh"
#include "kernels/ops/random/random.h"

namespace {

constexpr int QUAD = OWK_PHILOX_WORDS;

template <class Word> struct quad {
    static constexpr int WIDTH = sizeof(Word) == 8 ? 2 : QUAD;
    using pack = owk_pack<Word, WIDTH>;

    Word at[QUAD];

    static OWK_DEVICE bool is_packed(const char *start, int64_t left) {
        return left >= QUAD && owk_is_aligned(start, sizeof(pack));
    }

    /* Of an array of `count`. Elements past its end read as zeros, and are not written. */
    static OWK_DEVICE quad load(const char *array, int64_t first, int64_t count) {
        const char *start = array + first * sizeof(Word);
        quad loaded = {};
        if (is_packed(start, count - first)) {
#pragma unroll
            for (int i = 0; i < QUAD; i += WIDTH) {
                const pack part = owk_load_pack<pack>(start + i * sizeof(Word));
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
                    loaded.at[i + j] = part.at[j];
            }
            return loaded;
        }
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            if (first + i < count)
                loaded.at[i] = owk_load_aligned<Word>(start + i * sizeof(Word));
        return loaded;
    }

    OWK_DEVICE void store(char *array, int64_t first, int64_t count) const {
        char *start = array + first * sizeof(Word);
        if (is_packed(start, count - first)) {
#pragma unroll
            for (int i = 0; i < QUAD; i += WIDTH) {
                pack part;
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
                    part.at[j] = at[i + j];
                owk_store_pack(start + i * sizeof(Word), part);
            }
            return;
        }
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            if (first + i < count)
                owk_store_aligned(start + i * sizeof(Word), at[i]);
    }
};

/* Calls use(first, block) for each of this thread's quads. */
template <class Use> OWK_DEVICE void for_each_quad(int64_t count, Use use) {
    for (int64_t number = owk_grid_thread(); number * QUAD < count; number += owk_grid_threads())
        use(number * QUAD, static_cast<uint64_t>(number));
}

template <class Job>
ow_status launch_for_quads(owk_call *call, void (*kernel)(Job), int64_t count, const Job &job) {
    return owk_launch_for_items(call->device, kernel, owk_ceil_div(count, QUAD), job);
}

/* Gives use(Word{}) for a dtype that is not complex. */
template <class Use> ow_status with_word(ow_dtype dtype, Use use) {
    switch (owk_size_of(dtype)) {
    case 1: return use(uint8_t{});
    case 2: return use(uint16_t{});
    case 4: return use(uint32_t{});
    default: return use(uint64_t{});
    }
}

/* The two elements that a Bernoulli draw chooses between. */
struct outcomes {
    uint64_t zero, one;

    static outcomes in(ow_dtype dtype) {
        const int size = owk_size_of(dtype);
        return {owk_load_bits(owk_scalar_to_element(ow_int(0), dtype).bytes, size),
                owk_load_bits(owk_scalar_to_element(ow_int(1), dtype).bytes, size)};
    }
};

/* Floats of each size, and the type that they compute in. */
template <class Word> using real_for = std::conditional_t<sizeof(Word) == 8, double, float>;

[[maybe_unused]] __device__ __attribute__((noinline)) float widen_rare(uint32_t bits,
                                                                       ow_dtype dtype) {
    return owk_load_float(&bits, dtype);
}

[[maybe_unused]] __device__ __attribute__((noinline)) uint32_t narrow_rare(float value,
                                                                           ow_dtype dtype) {
    uint32_t bits = 0;
    owk_store_float(&bits, dtype, value);
    return bits;
}

template <class Word> OWK_DEVICE real_for<Word> widened(Word bits, ow_dtype dtype) {
    if constexpr (sizeof(Word) >= 4)
        return owk_bit_cast<real_for<Word>>(bits);
    else if (sizeof(Word) == 2 && dtype == OW_BFLOAT16)
        return __uint_as_float(owk_converted<OW_FLOAT32, OW_BFLOAT16>(bits));
    else if (sizeof(Word) == 2 && dtype == OW_FLOAT16)
        return __uint_as_float(owk_converted<OW_FLOAT32, OW_FLOAT16>(bits));
    else
        return widen_rare(bits, dtype);
}

template <class Word> OWK_DEVICE Word narrowed(real_for<Word> value, ow_dtype dtype) {
    if constexpr (sizeof(Word) >= 4)
        return owk_bit_cast<Word>(value);
    else if (sizeof(Word) == 2 && dtype == OW_BFLOAT16)
        return static_cast<Word>(owk_converted<OW_BFLOAT16, OW_FLOAT32>(__float_as_uint(value)));
    else if (sizeof(Word) == 2 && dtype == OW_FLOAT16)
        return static_cast<Word>(owk_converted<OW_FLOAT16, OW_FLOAT32>(__float_as_uint(value)));
    else
        return static_cast<Word>(narrow_rare(value, dtype));
}

} // namespace
