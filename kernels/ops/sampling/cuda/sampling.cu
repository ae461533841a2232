/* A block samples a row, in one launch. Each warp has a stretch of the row, which it reads again
 * from the cache for every pass. A draw goes to one stretch by the warps' masses, and the whole
 * block then scans that. Sums follow the row's length and never its address, so they repeat. */
#include "kernels/lib/cuda/row.cuh"
#include "kernels/lib/cuda/storage.cuh"
#include "kernels/lib/selection/cuda/find_rank.cuh"
#include "kernels/ops/sampling/sampling.h"
#include "runtime/cuda/fault.cuh"

namespace {

constexpr int PACKS_IN_FLIGHT = 4, LOGITS_PER_THREAD = 32;
constexpr owk_value MASKED = -static_cast<owk_value>(INFINITY);

struct sampling_job {
    owk_sampling sampling;
    key_coding coding;
    owk_fault fault;
};

template <class Storage> struct logits {
    using word = typename Storage::word;
    static constexpr int WIDTH = OWK_PER_PACK<word>;

    const char *data;
    unsigned length;

    OWK_DEVICE unsigned packs() const { return (length + WIDTH - 1) / WIDTH; }

    OWK_DEVICE unsigned packs_per_warp() const {
        const auto warps = static_cast<unsigned>(owk_one_warp::count());
        return (packs() + warps - 1) / warps;
    }

    OWK_DEVICE unsigned start_of_warp(int warp) const {
        return owk_lesser{}(static_cast<unsigned>(warp) * packs_per_warp(), packs());
    }

    OWK_DEVICE owk_value at(int64_t index) const {
        return Storage::widen(owk_load_aligned<word>(data + index * Storage::SIZE));
    }

    /* A pack that runs past the row's end is filled up with masked logits. */
    OWK_DEVICE owk_held load(unsigned pack) const {
        const char *from = data + size_t{pack} * OWK_PACK_BYTES;
        if (owk_is_aligned(data, OWK_PACK_BYTES) && pack < length / WIDTH)
            return owk_held::load<OWK_PACK_BYTES>(from);
        owk_pack<word> gathered;
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            gathered.at[i] = pack * WIDTH + i < length
                                 ? owk_load_aligned<word>(from + i * Storage::SIZE)
                                 : Storage::narrow(MASKED);
        return owk_held::of(gathered);
    }

    template <class Visit>
    static OWK_DEVICE void visit_pack(const owk_held &held, unsigned pack, Visit visit) {
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            visit(pack * WIDTH + i, Storage::widen(held.at<word>(i)));
    }

    /* Calls visit(index, logit) for this thread's share, and flush() after every few. */
    template <class Visit, class Flush> OWK_DEVICE void for_each(Visit visit, Flush flush) const {
        const unsigned end = start_of_warp(owk_warp() + 1);
#pragma unroll 1
        for (unsigned first = start_of_warp(owk_warp()) + owk_lane(); first < end;
             first += PACKS_IN_FLIGHT * OWK_WARP) {
            owk_held held[PACKS_IN_FLIGHT] = {};
#pragma unroll
            for (unsigned p = 0; p < PACKS_IN_FLIGHT; p++)
                if (first + p * OWK_WARP < end)
                    held[p] = load(first + p * OWK_WARP);
#pragma unroll
            for (unsigned p = 0; p < PACKS_IN_FLIGHT; p++)
                if (first + p * OWK_WARP < end)
                    visit_pack(held[p], first + p * OWK_WARP, visit);
            flush();
        }
    }

    template <class Visit> OWK_DEVICE void for_each(Visit visit) const {
        for_each(visit, [] {});
    }
};

/* Top-k. Entries ascend, so their keys are those of the negated logits. */

OWK_DEVICE order_key key_of(const key_coding &coding, owk_value logit) {
    return coding.key_of(owk_bit_cast<element_bits>(-logit));
}

template <class ForEach> struct entry_source {
    unsigned length;
    ForEach for_each;

    template <class Test, class Visit>
    OWK_DEVICE void for_each_where(Test test, Visit visit) const {
        for_each([&](entry own) {
            if (test(own))
                visit(own);
        });
    }
};

template <class ForEach>
OWK_DEVICE entry entry_at_rank(unsigned length, key_range range, unsigned rank, ForEach for_each) {
    return find_rank<owk_whole_block>(entry_source<ForEach>{length, for_each}, range, rank);
}

/* The threads' maxima are tokens too, so the one at the same rank among them is a lower bound. */
template <class Row>
OWK_DEVICE owk_cutoff token_at_rank(const Row &row, const key_coding &coding, owk_value greatest,
                                    owk_value own_greatest, unsigned rank) {
    key_range range = {key_of(coding, greatest), key_of(coding, MASKED)};
    if (rank < blockDim.x) {
        const entry own = {threadIdx.x, key_of(coding, own_greatest)};
        range.high = entry_at_rank(blockDim.x, range, rank, [&](auto visit) { visit(own); }).key;
    }
    const owk_value bound = -owk_bit_cast<owk_value>(coding.bits_of(range.high));
    const entry found = entry_at_rank(row.length, range, rank, [&](auto visit) {
        row.for_each([&](unsigned index, owk_value logit) {
            if (logit >= bound && index < row.length)
                visit(entry{index, key_of(coding, logit)});
        });
    });
    return {row.at(found.position), found.position};
}

/* Drawing */

struct weigher {
    owk_softener softener;
    owk_cutoff cutoff;

    /* No masked logit is weighed, so those past the row's end need no test of their own. */
    OWK_DEVICE float operator()(unsigned index, owk_value logit) const {
        const bool is_before =
            logit > cutoff.logit ||
            (logit == cutoff.logit && index < static_cast<unsigned>(cutoff.index));
        return is_before ? owk_weight_of(logit, softener) : 0;
    }
};

struct masses {
    double own;               /* of this thread's warp */
    owk_scanned<double> sums; /* over the warps, in each warp's first lane */
};

template <class Row> OWK_DEVICE masses weigh_row(const Row &row, const weigher &weigh) {
    double mass = 0;
    float recent = 0;
    row.for_each([&](unsigned index, owk_value logit) { recent += weigh(index, logit); },
                 [&] {
                     mass += static_cast<double>(recent);
                     recent = 0;
                 });
    mass = owk_warp_reduce(mass, owk_plus{});
    return {mass, owk_whole_block::scan(owk_lane() == 0 ? mass : 0, owk_plus{}, 0.0)};
}

/* The last token of any weight that has no more than `target` of the mass at lower indices. Where
 * sums round differently, that is still one of some weight. */
template <class Row>
OWK_DEVICE unsigned token_at_mass(const Row &row, const weigher &weigh, const masses &found,
                                  double target) {
    const bool is_reached = owk_lane() == 0 && found.own > 0 && found.sums.before <= target;
    const int warp = owk_whole_block::reduce(is_reached ? owk_warp() : 0, owk_greater{}, 0);
    double left = owk_whole_block::reduce(
        is_reached && owk_warp() == warp ? target - found.sums.before : 0, owk_plus{}, 0.0);

    unsigned token = 0;
    const unsigned end = row.start_of_warp(warp + 1);
#pragma unroll 1
    for (unsigned first = row.start_of_warp(warp); first < end && left >= 0; first += blockDim.x) {
        const unsigned pack = first + threadIdx.x;
        float weights[Row::WIDTH] = {}, mass = 0;
        if (pack < end)
            Row::visit_pack(row.load(pack), 0, [&](unsigned i, owk_value logit) {
                mass += weights[i] = weigh(pack * Row::WIDTH + i, logit);
            });
        const auto sums = owk_whole_block::scan(static_cast<double>(mass), owk_plus{}, 0.0);
        const double own_left = left - sums.before;
        auto within = own_left < 0 ? -1.0F : static_cast<float>(own_left);
#pragma unroll
        for (int i = 0; i < Row::WIDTH; within -= weights[i++])
            if (weights[i] > 0 && within >= 0)
                token = pack * Row::WIDTH + i;
        left -= sums.total;
    }
    return owk_whole_block::reduce(token, owk_greater{}, 0U);
}

template <class Row>
OWK_DEVICE unsigned draw_token(const Row &row, weigher weigh, const owk_sampler &sampler,
                               const owk_sampling &sampling, int64_t number) {
    unsigned token = 0;
    double nucleus = 0;
    bool is_likely = false;
#pragma unroll 1
    for (int round = 0;; round++) {
        const masses found = weigh_row(row, weigh);
        const double mass = found.sums.total;
        if (round == 0)
            nucleus = sampler.top_p * mass;
        if (mass == 0 || (is_likely && mass < nucleus))
            return token;
        const double uniform = owk_uniform_of_round(&sampling, number, round);
        token = token_at_mass(row, weigh, found, uniform * mass);
        weigh.cutoff = {row.at(token), token};
        const float weight = owk_weight_of(weigh.cutoff.logit, weigh.softener);
        is_likely = static_cast<double>(weight) >= sampler.min_p;
        if (is_likely && sampler.top_p == 1)
            return token;
    }
}

/* Rows */

template <class Row> OWK_DEVICE unsigned first_index_of(const Row &row, owk_value wanted) {
    unsigned first = UINT32_MAX;
    row.for_each([&](unsigned index, owk_value logit) {
        first = logit == wanted ? owk_lesser{}(first, index) : first;
    });
    return owk_whole_block::reduce(first, owk_lesser{}, UINT32_MAX);
}

/* A faulty row gives token 0, so that work which is already queued stays in bounds. */
template <class Row>
OWK_DEVICE unsigned sample_row(const sampling_job &job, const Row &row, int64_t number) {
    owk_value own_greatest = MASKED;
    bool has_nan = false;
    row.for_each([&](unsigned, owk_value logit) {
        has_nan |= owk_is_nan(logit);
        own_greatest = owk_greater{}(own_greatest, logit);
    });
    has_nan = __syncthreads_or(has_nan);
    const owk_value greatest = owk_whole_block::reduce(own_greatest, owk_greater{}, MASKED);

    const owk_sampler sampler = owk_sampler_of_row(&job.sampling, number);
    double value = 0;
    owk_row_fault fault = owk_fault_of_sampler(&sampler, &value);
    if (fault == OWK_ROW_IS_SOUND && (has_nan || greatest == MASKED))
        fault = has_nan ? OWK_ROW_HAS_NAN : OWK_ROW_IS_ALL_MASKED;
    if (fault != OWK_ROW_IS_SOUND) {
        if (owk_thread() == 0)
            job.fault.raise({value, number, fault});
        return 0;
    }
    if (owk_is_greedy(&sampler))
        return first_index_of(row, greatest);
    weigher weigh = {owk_softener_for(greatest, sampler.temperature), owk_no_cutoff()};
    if (sampler.top_k > 0 && sampler.top_k < row.length)
        weigh.cutoff = token_at_rank(row, job.coding, greatest, own_greatest,
                                     static_cast<unsigned>(sampler.top_k));
    return draw_token(row, weigh, sampler, job.sampling, number);
}

template <class Storage>
__global__ void __launch_bounds__(OWK_MOST_THREADS) sample_kernel(OWK_JOB sampling_job job) {
    const owk_sampling &sampling = job.sampling;
    for (int64_t number = blockIdx.x; number < sampling.rows; number += gridDim.x) {
        const logits<Storage> row = {sampling.logits + number * sampling.row_stride,
                                     static_cast<unsigned>(sampling.length)};
        const unsigned token = sample_row(job, row, number);
        if (owk_thread() == 0)
            sampling.tokens[number] = token;
    }
}

ow_status word_fault(ow_dtype, owk_fault_detail found) {
    return owk_fail_row(static_cast<owk_row_fault>(found.limit), found.integer, found.real);
}

} // namespace

ow_status owk_sample_rows(owk_call *call, const owk_sampling *sampling) {
    sampling_job job = {*sampling, coding_of(OWK_COMPUTE), {}};
    OWK_TRY(owk_prepare_fault(call, word_fault, &job.fault));
    auto *kernel = sample_kernel<owk_storage_type<OWK_COMPUTE, OWK_WIDTH>>;
#if OWK_WIDTH == 4
    if (sampling->dtype == OW_BFLOAT16)
        kernel = sample_kernel<owk_storage_type<OW_BFLOAT16, 2>>;
    else if (sampling->dtype == OW_FLOAT16)
        kernel = sample_kernel<owk_storage_type<OW_FLOAT16, 2>>;
#endif
    const int threads = owk_threads_for_row(
        owk_min(sampling->length, int64_t{OWK_MOST_THREADS} * LOGITS_PER_THREAD),
        LOGITS_PER_THREAD);
    return owk_launch(call->device, kernel, owk_grid_for(call->device, sampling->rows), job,
                      threads);
}
