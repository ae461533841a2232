/* How threads share the packs of the channels. Each stage of a call takes the same walk, in which a
 * thread keeps to its own channels, and so holds their frames or coefficients in registers. */
#pragma once

#include "kernels/lib/cuda/cooperation.cuh"
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/ops/channel_norm/stages.h"

namespace {

constexpr int LEAST_PACKS = 4; /* that are worth a thread */
constexpr int MOST_CHUNKS = 1024;

inline int lanes_for(int64_t items, int most) {
    int lanes = 1;
    while (lanes < most && lanes < items)
        lanes *= 2;
    return lanes;
}

struct sums_adder {
    OWK_DEVICE owk_norm_sums operator()(owk_norm_sums a, owk_norm_sums b) const {
        return owk_norm_sums_add(a, b);
    }
};

/* Sizes count packs. */
struct walk_plan {
    bool is_in_columns;
    int64_t batches, outer, channels, inner;
    owk_divisor by_inner;
    int lanes;      /* the threads of a row's chunk; or the columns of a block */
    int64_t chunks; /* of each channel, which take its packs in turn */
    int64_t blocks;
};

inline walk_plan plan_walk(ow_device device, int64_t batches, int64_t outer, int64_t channels,
                           int64_t inner, int width, bool is_in_columns) {
    walk_plan plan = {is_in_columns, batches, outer, channels, inner, {}, 0, 0, 0};
    (is_in_columns ? plan.channels : plan.inner) /= width;
    plan.by_inner = owk_divisor_of(plan.inner);
    const int64_t length = outer * plan.inner;
    plan.lanes = lanes_for(is_in_columns ? plan.channels : length / LEAST_PACKS, OWK_WARP);

    const int64_t column_blocks = batches * owk_ceil_div(plan.channels, plan.lanes);
    const int64_t threads =
        is_in_columns ? column_blocks * OWK_BLOCK : batches * channels * plan.lanes;
    const int64_t across = is_in_columns ? OWK_BLOCK / plan.lanes : plan.lanes;
    const int64_t to_fill = owk_resident_blocks(device) * OWK_BLOCK / threads;
    plan.chunks =
        owk_max(owk_min(owk_min(to_fill, MOST_CHUNKS), length / (across * LEAST_PACKS)), 1);
    plan.blocks = owk_ceil_div(threads * plan.chunks, OWK_BLOCK);
    return plan;
}

/* One thread's share: of one channel's rows, or of a pack of columns. */
template <bool InColumns> struct walk {
    int64_t batch, channel, chunk; /* the channel counts packs, if in columns */
    int64_t first, step;
    bool is_active, is_leader; /* the leader gets the sums of its chunk */

    OWK_DEVICE explicit walk(const walk_plan &plan) {
        const int lane = owk_thread() % plan.lanes;
        if constexpr (InColumns) {
            const int64_t across = owk_ceil_div(plan.channels, plan.lanes), block = blockIdx.x;
            const int rows = OWK_BLOCK / plan.lanes;
            channel = block % across * plan.lanes + lane;
            chunk = block / across % plan.chunks;
            batch = block / across / plan.chunks;
            first = chunk * rows + owk_thread() / plan.lanes;
            step = plan.chunks * rows;
            is_active = channel < plan.channels;
            is_leader = is_active && owk_thread() < plan.lanes;
        } else {
            const int64_t unit = owk_grid_thread() / plan.lanes;
            chunk = unit % plan.chunks;
            channel = unit / plan.chunks % plan.channels;
            batch = unit / plan.chunks / plan.channels;
            first = chunk * plan.lanes + lane;
            step = plan.chunks * plan.lanes;
            is_active = batch < plan.batches;
            is_leader = is_active && lane == 0;
        }
    }

    /* Calls visit(a pack's number in the arrays, its index along `outer`). */
    template <class Visit> OWK_DEVICE void each_pack(const walk_plan &plan, Visit visit) const {
        const int64_t end = is_active ? plan.outer * plan.inner : 0;
        const int64_t origin = (batch * plan.outer * plan.channels + channel) * plan.inner;
#pragma unroll 1
        for (int64_t position = first; position < end; position += step) {
            const owk_quotient at =
                InColumns ? owk_quotient{position, 0} : plan.by_inner.divide(position);
            visit(origin + at.quotient * plan.channels * plan.inner + at.remainder, at.quotient);
        }
    }

    /* All the threads of the block call it together. */
    OWK_DEVICE owk_norm_sums total(const walk_plan &plan, owk_norm_sums own) const {
        if constexpr (InColumns) {
            struct block_sums {
                owk_norm_sums of[OWK_BLOCK];
            };
            owk_norm_sums *all = owk_shared<block_sums>().of;
#pragma unroll 1
            for (int half = OWK_BLOCK / 2; half >= plan.lanes; half /= 2) {
                if (owk_thread() >= half && owk_thread() < 2 * half)
                    all[owk_thread()] = own;
                __syncthreads();
                if (owk_thread() < half)
                    own = owk_norm_sums_add(own, all[owk_thread() + half]);
            }
            __syncthreads(); /* the next call writes there again */
            return own;
        } else {
            return owk_reduce_lanes(own, sums_adder{}, plan.lanes);
        }
    }
};

} // namespace
