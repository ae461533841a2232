/* Draws that read a tensor: a probability for each element, and dropout. */
#include "kernels/ops/random/cuda/quads.cuh"
#include "runtime/cuda/fault.cuh"

namespace {

struct chances_job {
    owk_draw draw;
    owk_adjacent chances, to;
    int size; /* of an element of `to` */
    outcomes either;
    owk_fault misfit;
};

/* As word < chance * 2^32, exactly. */
template <class Real> OWK_DEVICE bool happens(uint32_t word, Real chance) {
    const Real scaled = chance * static_cast<Real>(0x1p32);
    const bool is_certain = chance >= 1;
    const uint32_t whole = scaled > 0 && !is_certain ? static_cast<uint32_t>(scaled) : 0;
    return is_certain || word < whole || (word == whole && static_cast<Real>(whole) < scaled);
}

template <class Word>
OWK_DEVICE void store_flags(const chances_job &job, int64_t first, const bool (&flags)[QUAD]) {
    quad<Word> made;
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        made.at[i] = static_cast<Word>(flags[i] ? job.either.one : job.either.zero);
    made.store(job.to.data, first, job.to.count);
}

/* `Word` holds a probability. */
template <class Word>
__global__ void __launch_bounds__(OWK_BLOCK) chances_kernel(OWK_JOB chances_job job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    for_each_quad(job.to.count, [&](int64_t first, uint64_t number) {
        const auto chances = quad<Word>::load(job.chances.data, first, job.to.count);
        const owk_philox_block block = owk_philox(state, number);
        bool flags[QUAD];
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            const real_for<Word> chance = widened(chances.at[i], job.chances.dtype);
            if (!(chance >= 0 && chance <= 1))
                job.misfit.raise({static_cast<double>(chance), 0, 0});
            flags[i] = happens(block.words[i], chance);
        }
        switch (job.size) {
        case 1: return store_flags<uint8_t>(job, first, flags);
        case 2: return store_flags<uint16_t>(job, first, flags);
        case 4: return store_flags<uint32_t>(job, first, flags);
        default: return store_flags<uint64_t>(job, first, flags);
        }
    });
}

template <bool IsSelf> ow_status word_misfit(ow_dtype, owk_fault_detail found) {
    return owk_fail_probability(IsSelf ? "self" : "p", found.real);
}

template <class Real> struct dropout_job {
    owk_draw draw;
    owk_dropping dropping;
    int64_t elements;
    Real scale;
};

/* A quad of complex elements is two quads of numbers. */
template <class Word>
__global__ void __launch_bounds__(OWK_BLOCK)
    dropout_kernel(OWK_JOB dropout_job<real_for<Word>> job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    const owk_dropping &dropping = job.dropping;
    const owk_adjacent &input = dropping.input;
    for_each_quad(job.elements, [&](int64_t first, uint64_t number) {
        auto numbers = quad<Word>::load(input.data, first * dropping.parts, input.count);
        const owk_philox_block block = owk_philox(state, number);
        quad<uint8_t> mask;
        unsigned kept = 0; /* a bit for each number */
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            mask.at[i] = block.words[i] < dropping.threshold;
            kept |= mask.at[i] * (dropping.parts == 1 ? 1U << i : 3U << 2 * i);
        }
        mask.store(reinterpret_cast<char *>(dropping.mask), first, job.elements);

        const int64_t end = owk_min((first + QUAD) * dropping.parts, input.count);
#pragma unroll 1
        for (int64_t at = first * dropping.parts; at < end; at += QUAD, kept >>= QUAD) {
#pragma unroll
            for (int i = 0; i < QUAD; i++)
                numbers.at[i] = narrowed<Word>(widened(numbers.at[i], input.dtype) *
                                                   (kept >> i & 1 ? job.scale : 0),
                                               input.dtype);
            numbers.store(dropping.output, at, input.count);
            if (at + QUAD < end)
                numbers = quad<Word>::load(input.data, at + QUAD, input.count);
        }
    });
}

} // namespace

ow_status owk_fill_by_chances(owk_call *call, owk_draw draw, const char *name, owk_adjacent chances,
                              owk_adjacent to) {
    chances_job job = {draw, chances, to, owk_size_of(to.dtype), outcomes::in(to.dtype), {}};
    const bool is_self = strcmp(name, "self") == 0;
    OWK_TRY(owk_prepare_fault(call, is_self ? word_misfit<true> : word_misfit<false>, &job.misfit));
    return with_word(chances.dtype, [&](auto word) {
        return launch_for_quads(call, chances_kernel<decltype(word)>, to.count, job);
    });
}

ow_status owk_drop_out(owk_call *call, owk_draw draw, const owk_dropping *dropping) {
    const int64_t elements = dropping->input.count / dropping->parts;
    return with_word(dropping->input.dtype, [&](auto word) {
        using Real = real_for<decltype(word)>;
        const dropout_job<Real> job = {draw, *dropping, elements,
                                       static_cast<Real>(dropping->scale)};
        return launch_for_quads(call, dropout_kernel<decltype(word)>, elements, job);
    });
}
