/* A running sum. In each round a block moves a tile through shared memory:
 *
 *   1. It loads the tile, with neighbouring threads on neighbouring addresses of the input.
 *   2. Each thread sums a run of consecutive items, and a scan of the sums tells it where to start.
 *   3. It stores the tile, with neighbouring threads on neighbouring addresses of the output.
 *
 * So rows and columns coalesce on either side, at any length and alignment. Where slices are too
 * few to fill a card, a first launch sums their chunks, and each starts from those before it. */
#pragma once

#include "kernels/ops/reduce/cuda/reduce.cuh"

namespace {

/* A slot holds an element, and then its result. Those of a narrow float are rounded to odd. */
#ifdef OWK_COMPUTES_INTEGER
using slot = owk_wide;
#else
using slot = owk_value;
#endif

constexpr int RUN = 64 / sizeof(slot);

/* Runs and slices lie an odd number of slots apart, to spread over the banks. */
struct scan_tile {
    slot slots[OWK_BLOCK * (RUN + 1) + OWK_BLOCK / 2];

    OWK_DEVICE slot &at(const owk_thread_groups &groups, int group, int position) {
        const unsigned place = static_cast<unsigned>(position);
        return slots[group * (groups.size * (RUN + 1) | 1) + place + place / RUN];
    }
};

struct scan_job {
    owk_thread_groups groups; /* `interleaves` is the input's */
    bool output_interleaves;
    owk_accumulator *partials;
};

/* How many of a round's positions the slice has. */
OWK_DEVICE int count_in_round(const owk_thread_groups &groups, const owk_group_thread &thread,
                              int64_t round) {
    return static_cast<int>(owk_max(owk_min(thread.end - round, RUN * groups.size), 0));
}

template <class Reader>
OWK_DEVICE void load_tile(const owk_thread_groups &groups, const owk_group_thread &thread,
                          int64_t round, Reader reader) {
    constexpr int IN_FLIGHT = Reader::SIZE > 0 ? RUN : 2;
    const int count = count_in_round(groups, thread, round);
    const int64_t stride = groups.along.strides[0][OWK_INPUT], step = groups.size * stride;
    const char *from = owk_slice_of(groups, thread, OWK_INPUT) + (round + thread.rank) * stride;
#pragma unroll 1
    for (int first = thread.rank; first < RUN * groups.size; first += IN_FLIGHT * groups.size) {
        typename Reader::word words[IN_FLIGHT] = {};
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++, from += step)
            if (first + i * groups.size < count)
                words[i] = reader.load(from);
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++)
            owk_shared<scan_tile>().at(groups, thread.group, first + i * groups.size) =
                reader.widen(words[i]);
    }
}

/* Calls store(address, result) for the thread's share. */
template <int Unrolled, class Store>
OWK_DEVICE void store_tile_by(const owk_thread_groups &groups, const owk_group_thread &thread,
                              int64_t round, Store store) {
    const int count = count_in_round(groups, thread, round);
    const int64_t stride = groups.along.strides[0][OWK_OUTPUT], step = groups.size * stride;
    char *to = owk_slice_of(groups, thread, OWK_OUTPUT) + (round + thread.rank) * stride;
#pragma unroll 1
    for (int first = thread.rank; first < count; first += Unrolled * groups.size) {
#pragma unroll
        for (int i = 0; i < Unrolled; i++, to += step)
            if (first + i * groups.size < count)
                store(to,
                      owk_shared<scan_tile>().at(groups, thread.group, first + i * groups.size));
    }
}

#define STORE_NARROW_CASE(hot, name, size, kind, compute, ...)                                     \
    if constexpr (OWK_IS_HOT(size, kind, compute) && (kind) == OWK_KIND_FLOAT && (size) == 2)      \
        if (dtype == (hot))                                                                        \
            return store_narrow_tile<owk_storage_type<hot, size>>(groups, thread, round);

template <class Storage>
OWK_DEVICE void store_narrow_tile(const owk_thread_groups &groups, const owk_group_thread &thread,
                                  int64_t round) {
    store_tile_by<RUN>(groups, thread, round, [](char *to, slot result) {
        owk_store_aligned(to, Storage::narrow(result));
    });
}

/* A template, so that the cases of the other compute types are not compiled. */
template <class Thread>
OWK_DEVICE void store_tile(const owk_thread_groups &groups, const Thread &thread, int64_t round) {
    const ow_dtype dtype = groups.dtypes[OWK_OUTPUT];
    if ((owk_skew_of(groups.data[OWK_OUTPUT]) & (owk_size_of(dtype) - 1)) == 0) {
        if (owk_size_of(dtype) == sizeof(slot))
            return store_tile_by<RUN>(groups, thread, round, [](char *to, slot result) {
                owk_store_aligned(to, owk_bit_cast<owk_word<sizeof(slot)>>(result));
            });
        OWK_FOR_EACH_STANDARD_DTYPE(STORE_NARROW_CASE)
    }
    store_tile_by<1>(groups, thread, round,
                     [=](char *to, slot result) { write_wide(to, dtype, result); });
}

/* Replaces a run by its running sums, from `so_far` on. */
template <class Narrow> OWK_DEVICE void scan_run(slot *run, owk_accumulator so_far, Narrow narrow) {
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        so_far = owk_accumulator_add(so_far, run[i]);
        run[i] = narrow(owk_accumulator_sum(so_far));
    }
}

OWK_DEVICE void finish_run(slot *run, owk_accumulator so_far, [[maybe_unused]] ow_dtype dtype) {
#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
    if (dtype != OW_FLOAT32)
        return scan_run(run, so_far, [](double result) { return owk_double_to_odd_float(result); });
#endif
    scan_run(run, so_far, [](owk_wide result) { return static_cast<slot>(result); });
}

__global__ void __launch_bounds__(OWK_BLOCK, RESIDENT_BLOCKS) scan_slices(OWK_JOB scan_job job) {
    const owk_thread_groups &groups = job.groups;
    const auto add = [](owk_accumulator a, owk_accumulator b) { return sum::combine(a, b); };
    const owk_group_thread loader = owk_this_group_thread(groups);
    const owk_group_thread adder = owk_group_thread_in(groups, false);
    const auto group = owk_group_of<OWK_BLOCK / OWK_WARP>(groups, adder);
    slot *run = &owk_shared<scan_tile>().at(groups, adder.group, adder.rank * RUN);

    owk_accumulator carried = owk_accumulator_zero();
    if (adder.chunk > 0) {
        owk_for_each_partial(
            groups, adder, job.partials, groups.chunks, adder.chunk,
            [&](owk_accumulator chunk, int64_t) { carried = add(carried, chunk); });
        carried = group.reduce(carried, add, owk_accumulator_zero());
    }
    const int64_t end = owk_min(adder.begin + groups.piece_length, groups.line_length);
#pragma unroll 1
    for (int64_t round = adder.begin; round < end; round += RUN * groups.size) {
        owk_with_reader(groups.data[OWK_INPUT], groups.dtypes[OWK_INPUT],
                        [&](auto reader) { load_tile(groups, loader, round, reader); });
        __syncthreads();
        owk_accumulator own = owk_accumulator_zero();
#pragma unroll
        for (int i = 0; i < RUN; i++)
            own = owk_accumulator_add(own, run[i]);
        const owk_scanned<owk_accumulator> runs = group.scan(own, add, owk_accumulator_zero());
        finish_run(run, add(carried, runs.before), groups.dtypes[OWK_OUTPUT]);
        carried = add(carried, runs.total);
        __syncthreads();
        store_tile(groups, owk_group_thread_in(groups, job.output_interleaves), round);
        __syncthreads();
    }
}

inline scan_job plan_scan(const owk_slices &slices) {
    scan_job job = {owk_thread_groups_of(slices), owk_output_interleaves(slices), nullptr};
    const bool interleaves = owk_slices_interleave(&slices);
    const int most_adjacent = interleaves != job.output_interleaves ? 16
                              : interleaves                         ? OWK_WARP
                                                                    : 1;
    const int adjacent = owk_power_of_two_for(slices.across.shape[0], most_adjacent);
    const int size = owk_power_of_two_for(owk_ceil_div(slices.length, RUN), OWK_BLOCK / adjacent);
    job.groups.arrange(size, OWK_BLOCK / size, interleaves);
    job.groups.cut(1, slices.length);
    return job;
}

inline ow_status scan(owk_call *call, const owk_reduction &reduction) {
    constexpr int64_t ENOUGH_BLOCKS = 256;
    scan_job job = plan_scan(reduction.slices);
    owk_thread_groups &groups = job.groups;
    const int64_t per_round = RUN * groups.size;
    if (groups.tiles < ENOUGH_BLOCKS && groups.line_length > 2 * per_round) {
        const int64_t chunks = owk_ceil_div(4 * ENOUGH_BLOCKS, groups.tiles);
        groups.cut(1, owk_round_up(owk_ceil_div(groups.line_length, chunks), per_round));
        reduce_job<sum> sums = {owk_plan_stream(reduction.slices), reduction.options, nullptr, 0};
        sums.plan.cut(1, groups.piece_length);
        OWK_TRY(reduce_chunks(call, sums));
        job.partials = sums.partials;
    }
    return owk_launch_thread_groups(call->device, scan_slices, groups, job);
}

} // namespace
