/* Tensors of one distribution. */
#include "kernels/ops/random/cuda/quads.cuh"

namespace {

/* Of items that take two words each. */
OWK_DEVICE quad<uint64_t> wide_items(ow_generator_state state, uint64_t number) {
    const owk_philox_block low = owk_philox(state, 2 * number);
    const owk_philox_block high = owk_philox(state, 2 * number + 1);
    return {{owk_join_words(low.words), owk_join_words(low.words + 2), owk_join_words(high.words),
             owk_join_words(high.words + 2)}};
}

OWK_DEVICE void make_variates(owk_distribution_kind kind, ow_generator_state state, uint64_t number,
                              float (&variates)[QUAD]) {
    const owk_philox_block block = owk_philox(state, number);
    if (kind == OWK_NORMAL) {
        owk_normal_pair_f32(block.words[0], block.words[1], variates);
        owk_normal_pair_f32(block.words[2], block.words[3], variates + 2);
    } else if (kind == OWK_EXPONENTIAL) {
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            variates[i] = owk_exponential_f32(block.words[i]);
    } else {
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            variates[i] = owk_unit_f32(block.words[i]);
    }
}

OWK_DEVICE void make_variates(owk_distribution_kind kind, ow_generator_state state, uint64_t number,
                              double (&variates)[QUAD]) {
    const quad<uint64_t> items = wide_items(state, number);
    if (kind == OWK_NORMAL) {
        owk_normal_pair_f64(items.at[0], items.at[1], variates);
        owk_normal_pair_f64(items.at[2], items.at[3], variates + 2);
    } else if (kind == OWK_EXPONENTIAL) {
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            variates[i] = owk_exponential_f64(items.at[i]);
    } else {
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            variates[i] = owk_unit_f64(items.at[i]);
    }
}

template <class Real> struct reals_job {
    owk_draw draw;
    owk_adjacent to;
    owk_distribution_kind kind;
    Real shift, scale, ceiling;
};

template <class Word>
__global__ void __launch_bounds__(OWK_BLOCK) reals_kernel(OWK_JOB reals_job<real_for<Word>> job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    for_each_quad(job.to.count, [&](int64_t first, uint64_t number) {
        real_for<Word> variates[QUAD];
        make_variates(job.kind, state, number, variates);
        quad<Word> made;
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            const real_for<Word> value = job.shift + job.scale * variates[i];
            const bool is_held = job.kind == OWK_UNIFORM && !(value < job.ceiling);
            made.at[i] = narrowed<Word>(is_held ? job.ceiling : value, job.to.dtype);
        }
        made.store(job.to.data, first, job.to.count);
    });
}

struct integers_job {
    owk_draw draw;
    owk_adjacent to;
    owk_distribution integers;
    bool is_float;
};

OWK_DEVICE quad<uint64_t> make_integers(const owk_distribution &integers, ow_generator_state state,
                                        uint64_t number) {
    const auto first = static_cast<int64_t>(number * QUAD);
    quad<uint64_t> made;
    if (integers.takes_two_words) {
        made = wide_items(state, number);
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            made.at[i] = owk_wide_integer(&integers, state, first + i, made.at[i]);
        return made;
    }
    const owk_philox_block block = owk_philox(state, number);
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        made.at[i] =
            static_cast<uint64_t>(integers.least) +
            owk_below_u32(state, first + i, block.words[i], static_cast<uint32_t>(integers.count),
                          static_cast<uint32_t>(integers.excess));
    return made;
}

template <class Word> OWK_DEVICE Word as_float(uint64_t integer, ow_dtype dtype) {
    if constexpr (sizeof(Word) >= 4)
        return owk_bit_cast<Word>(static_cast<real_for<Word>>(static_cast<int64_t>(integer)));
    else
        return narrowed<Word>(owk_float_for_narrowing<OW_INT64>(integer), dtype);
}

template <class Word>
__global__ void __launch_bounds__(OWK_BLOCK) integers_kernel(OWK_JOB integers_job job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    for_each_quad(job.to.count, [&](int64_t first, uint64_t number) {
        const quad<uint64_t> integers = make_integers(job.integers, state, number);
        quad<Word> made;
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            made.at[i] = job.is_float ? as_float<Word>(integers.at[i], job.to.dtype)
                                      : static_cast<Word>(integers.at[i]);
        made.store(job.to.data, first, job.to.count);
    });
}

struct flags_job {
    owk_draw draw;
    owk_adjacent to;
    uint64_t threshold;
    outcomes either;
};

template <class Word>
__global__ void __launch_bounds__(OWK_BLOCK) flags_kernel(OWK_JOB flags_job job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    for_each_quad(job.to.count, [&](int64_t first, uint64_t number) {
        const owk_philox_block block = owk_philox(state, number);
        quad<Word> made;
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            made.at[i] = static_cast<Word>(block.words[i] < job.threshold ? job.either.one
                                                                          : job.either.zero);
        made.store(job.to.data, first, job.to.count);
    });
}

} // namespace

ow_status owk_fill_at_random(owk_call *call, owk_draw draw, const owk_distribution *distribution,
                             owk_adjacent to) {
    const owk_distribution &wanted = *distribution;
    return with_word(to.dtype, [&](auto word) {
        using Word = decltype(word);
        using Real = real_for<Word>;
        if (wanted.kind == OWK_BERNOULLI)
            return launch_for_quads(call, flags_kernel<Word>, to.count,
                                    flags_job{draw, to, wanted.threshold, outcomes::in(to.dtype)});
        if (wanted.kind == OWK_INTEGERS)
            return launch_for_quads(
                call, integers_kernel<Word>, to.count,
                integers_job{draw, to, wanted, owk_kind_of(to.dtype) == OWK_KIND_FLOAT});
        return launch_for_quads(
            call, reals_kernel<Word>, to.count,
            reals_job<Real>{draw, to, wanted.kind, static_cast<Real>(wanted.shift),
                            static_cast<Real>(wanted.scale), static_cast<Real>(wanted.ceiling)});
    });
}
