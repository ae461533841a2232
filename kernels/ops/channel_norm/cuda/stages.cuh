/* A launch for each stage: the sums of each chunk, then each group's coefficients, then the
 * results.
 */
#pragma once

#include "kernels/lib/cuda/value_pack.cuh"
#include "kernels/ops/channel_norm/cuda/walks.cuh"

namespace {

struct group_state {
    owk_norm_frame frame;
    bool is_accepted;
};

/* Channels and groups are counted through all the batches. */
struct stage_job {
    owk_channel_norm norm;
    walk_plan plan;
    owk_gradient_parts parts;
    owk_divisor by_width;
    owk_norm_sums *sums; /* for each channel, those of its chunks */
    owk_norm_coefficients *coefficients;
    group_state *states; /* for each group, after a round that may not be the last */
    int rounds_done;
    int group_lanes,
        chunk_lanes; /* that settle a group, and among those that add a channel's sums */
};

/* Outlined, since it is long and a thread may need it for eight channels. */
__device__ __attribute__((noinline)) group_state state_of(const stage_job &job, int64_t batch,
                                                          int64_t channel) {
    const owk_channel_norm &norm = job.norm;
    const owk_quotient group = job.by_width.divide(batch * norm.channels + channel);
    if (OWK_NORM_ROUNDS > 1 && job.rounds_done > 0)
        return job.states[group.quotient];
    const int64_t origin =
        (batch * norm.outer * norm.channels + channel - group.remainder) * norm.inner;
    return {owk_first_frame(&norm, group.quotient, origin), false};
}

template <class Pack, bool InColumns>
__global__ void __launch_bounds__(OWK_BLOCK) chunk_sums_kernel(OWK_JOB stage_job job) {
    constexpr int CHANNELS = InColumns ? Pack::WIDTH : 1;
    const owk_channel_norm &norm = job.norm;
    walk<InColumns> own(job.plan);
    double prescales[CHANNELS] = {}, means[CHANNELS] = {};
    bool is_accepted = true;
#pragma unroll
    for (int i = 0; i < CHANNELS; i++)
        if (own.is_active) {
            const group_state state = state_of(job, own.batch, own.channel * CHANNELS + i);
            prescales[i] = state.frame.prescale;
            means[i] = state.frame.mean;
            is_accepted &= state.is_accepted;
        }
    if (is_accepted) /* the sums of an earlier round stay */
        own.is_active = own.is_leader = false;

    owk_norm_sums sums[CHANNELS] = {};
    own.each_pack(job.plan, [&](int64_t number, int64_t) {
        const Pack x = Pack::load(norm.x, number), dy = norm.dy ? Pack::load(norm.dy, number) : x;
#pragma unroll
        for (int i = 0; i < Pack::WIDTH; i++) {
            const int c = InColumns ? i : 0;
            const double deviation = fma(static_cast<double>(x.at[i]), prescales[c], -means[c]);
            const double factor = norm.dy ? static_cast<double>(dy.at[i]) : deviation;
            sums[c] = {sums[c].plain + factor, fma(factor, deviation, sums[c].product)};
        }
    });
#pragma unroll
    for (int i = 0; i < CHANNELS; i++) {
        const owk_norm_sums total = own.total(job.plan, sums[i]);
        const int64_t channel = own.batch * norm.channels + own.channel * CHANNELS + i;
        if (own.is_leader)
            job.sums[channel * job.plan.chunks + own.chunk] = total;
    }
}

/* Every lane of the group gets them. `first` is its first channel within the batch. */
OWK_DEVICE owk_norm_sums sums_of_group(const stage_job &job, bool has_group, int64_t batch,
                                       int64_t first, double rstd) {
    const owk_channel_norm &norm = job.norm;
    const int lane = owk_thread() % job.group_lanes, chunk_lane = lane % job.chunk_lanes;
    owk_norm_sums total = {0, 0};
    for (int64_t done = 0; done < norm.width; done += job.group_lanes / job.chunk_lanes) {
        const int64_t channel = first + done + lane / job.chunk_lanes;
        const bool has_channel = has_group && channel < first + norm.width;
        owk_norm_sums own = {0, 0};
        for (int64_t chunk = chunk_lane; has_channel && chunk < job.plan.chunks;
             chunk += job.chunk_lanes)
            own = owk_norm_sums_add(
                own, job.sums[(batch * norm.channels + channel) * job.plan.chunks + chunk]);
        own = owk_reduce_lanes(own, sums_adder{}, job.chunk_lanes);
        if (has_channel && chunk_lane == 0)
            total = owk_norm_sums_add(
                total, owk_share_of_channel(&norm, &job.parts, batch, channel, rstd, own));
    }
    return owk_reduce_lanes(total, sums_adder{}, job.group_lanes);
}

__global__ void __launch_bounds__(OWK_BLOCK) settle_kernel(OWK_JOB stage_job job) {
    const owk_channel_norm &norm = job.norm;
    const int64_t group = owk_grid_thread() / job.group_lanes;
    const int64_t batch = group * norm.width / norm.channels,
                  first = group * norm.width % norm.channels;
    const int lane = owk_thread() % job.group_lanes;
    const bool has_group = batch < norm.batches;
    group_state state = has_group ? state_of(job, batch, first) : group_state{};
    __syncwarp(); /* before a lane writes the state */
    const owk_norm_sums sums = owk_needs_sums(&norm)
                                   ? sums_of_group(job, has_group, batch, first, state.frame.rstd)
                                   : owk_norm_sums{0, 0};
    if (!has_group)
        return;
    if (owk_finds_statistics(&norm) && job.rounds_done + 1 < OWK_NORM_ROUNDS) {
        state.is_accepted = owk_accept_sums(&norm, &state.frame, sums);
        if (lane == 0)
            job.states[group] = state;
        return;
    }
    if (owk_finds_statistics(&norm))
        state.frame = owk_find_statistics(&norm, group, state.frame, sums, lane == 0);
    for (int64_t channel = first + lane; channel < first + norm.width; channel += job.group_lanes)
        job.coefficients[batch * norm.channels + channel] =
            owk_coefficients_of(&norm, channel, state.frame, sums);
}

template <class Pack, bool InColumns>
__global__ void __launch_bounds__(OWK_BLOCK) results_kernel(OWK_JOB stage_job job) {
    constexpr int CHANNELS = InColumns ? Pack::WIDTH : 1;
    const owk_channel_norm &norm = job.norm;
    const walk<InColumns> own(job.plan);
    if (!own.is_active)
        return;
    owk_simd_coefficients by[CHANNELS];
#pragma unroll
    for (int i = 0; i < CHANNELS; i++)
        by[i] = owk_repeat_coefficients(
            job.coefficients[own.batch * norm.channels + own.channel * CHANNELS + i]);
    const owk_norm_formula formula = owk_result_formula(&norm);
    own.each_pack(job.plan, [&](int64_t number, int64_t) {
        const Pack x = Pack::load(owk_result_source(&norm), number);
        Pack results = formula == OWK_NORM_FORWARD ? x : Pack::load(norm.dy, number);
#pragma unroll
        for (int i = 0; i < Pack::WIDTH; i++)
            results.at[i] = owk_norm_result(formula, by[InColumns ? i : 0], x.at[i], results.at[i]);
        results.store(norm.result, number);
    });
}

template <class Pack>
ow_status launch_stages(owk_call *call, const owk_channel_norm &norm,
                        const owk_gradient_parts &parts) {
    const ow_device device = call->device;
    const bool in_columns = norm.inner == 1;
    stage_job job = {};
    job.norm = norm;
    job.plan = plan_walk(device, norm.batches, norm.outer, norm.channels, norm.inner, Pack::WIDTH,
                         in_columns);
    job.parts = parts;
    job.by_width = owk_divisor_of(norm.width);
    job.chunk_lanes = lanes_for(job.plan.chunks, OWK_WARP);
    job.group_lanes = lanes_for(job.chunk_lanes * norm.width, OWK_WARP);

    const int64_t channels = norm.batches * norm.channels, groups = channels / norm.width;
    const int rounds = owk_finds_statistics(&norm) ? OWK_NORM_ROUNDS : 1;
    OWK_TRY(owk_scratch_for(call, channels * job.plan.chunks, &job.sums));
    OWK_TRY(owk_scratch_for(call, channels, &job.coefficients));
    if (rounds > 1)
        OWK_TRY(owk_scratch_for(call, groups, &job.states));

    const auto sum = in_columns ? chunk_sums_kernel<Pack, true> : chunk_sums_kernel<Pack, false>;
    for (; job.rounds_done < rounds; job.rounds_done++) {
        if (owk_needs_sums(&norm))
            OWK_TRY(owk_launch(device, sum, job.plan.blocks, job));
        OWK_TRY(owk_launch(device, settle_kernel, owk_ceil_div(groups * job.group_lanes, OWK_BLOCK),
                           job));
    }
    if (!norm.result)
        return OW_OK;
    return owk_launch(device, in_columns ? results_kernel<Pack, true> : results_kernel<Pack, false>,
                      job.plan.blocks, job);
}

} // namespace
