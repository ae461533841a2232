/* The backward steps of a layer norm, and of a softmax along the last dimension, in one launch. A
 * few threads, a warp or a block take a row through all three stages, and so read it the second
 * time from the cache. */
#pragma once

#include "kernels/lib/cuda/value_pack.cuh"
#include "kernels/ops/channel_norm/cuda/walks.cuh"

namespace {

struct row_job {
    owk_channel_norm norm;
    int lanes; /* of a row; if they are more than a warp, they are the block */
};

template <class Pack>
OWK_DEVICE Pack weighted_dy(const owk_channel_norm &norm, int64_t number, int64_t position) {
    constexpr int AT_ONCE = Pack::WIDTH > 1 ? OWK_PER_PACK<owk_value> : 1;
    Pack dy = Pack::load(norm.dy, number);
    if (!norm.position_weights)
        return dy;
#pragma unroll
    for (int first = 0; first < Pack::WIDTH; first += AT_ONCE) {
        const auto weights = owk_load_pack<owk_pack<owk_value, AT_ONCE>>(
            reinterpret_cast<const char *>(norm.position_weights + position * Pack::WIDTH + first));
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++)
            dy.at[first + i] *= weights.at[i];
    }
    return dy;
}

template <class Pack>
__global__ void __launch_bounds__(OWK_MOST_THREADS) whole_rows_kernel(OWK_JOB row_job job) {
    const owk_channel_norm &norm = job.norm;
    const int64_t row = int64_t{blockIdx.x} * (blockDim.x / job.lanes) + owk_thread() / job.lanes;
    const bool has_row = row < norm.channels;
    const int64_t length = has_row ? norm.inner / Pack::WIDTH : 0, origin = row * length;
    const int lane = owk_thread() % job.lanes;

    const owk_norm_frame frame = owk_first_frame(&norm, has_row ? row : 0, 0);
    const auto prescale = static_cast<owk_value>(frame.prescale),
               mean = static_cast<owk_value>(frame.mean);
    owk_norm_sums sums = {0, 0};
#pragma unroll 1
    for (int64_t at = lane; at < length; at += job.lanes) {
        const Pack x = Pack::load(norm.x, origin + at),
                   dy = weighted_dy<Pack>(norm, origin + at, at);
        owk_value plain = 0, product = 0; /* one pack's terms need no double */
#pragma unroll
        for (int i = 0; i < Pack::WIDTH; i++) {
            plain += dy.at[i];
            product = owk_simd_multiply_add(
                dy.at[i], owk_simd_multiply_add(x.at[i], prescale, -mean), product);
        }
        sums = owk_norm_sums_add(sums, {plain, product});
    }
    sums = job.lanes > OWK_WARP ? owk_whole_block::reduce(sums, sums_adder{}, owk_norm_sums{0, 0})
                                : owk_reduce_lanes(sums, sums_adder{}, job.lanes);

    const owk_simd_coefficients by =
        owk_repeat_coefficients(owk_coefficients_of(&norm, 0, frame, sums));
#pragma unroll 1
    for (int64_t at = lane; at < length; at += job.lanes) {
        const Pack x = Pack::load(norm.x, origin + at);
        Pack results = weighted_dy<Pack>(norm, origin + at, at);
#pragma unroll
        for (int i = 0; i < Pack::WIDTH; i++)
            results.at[i] = owk_norm_result(norm.formula, by, x.at[i], results.at[i]);
        results.store(norm.result, origin + at);
    }
}

template <class Pack> ow_status launch_whole_rows(ow_device device, const owk_channel_norm &norm) {
    const int lanes = lanes_for(norm.inner / Pack::WIDTH / LEAST_PACKS, OWK_MOST_THREADS);
    const int threads = lanes > OWK_WARP ? lanes : OWK_BLOCK;
    return owk_launch(device, whole_rows_kernel<Pack>, owk_ceil_div(norm.channels, threads / lanes),
                      row_job{norm, lanes}, threads);
}

struct position_job {
    owk_channel_norm norm;
    walk_plan plan;
    owk_gradient_parts parts;
};

/* The gradients of a layer norm's parameters are sums down the columns of those rows. */
template <class Pack>
__global__ void __launch_bounds__(OWK_BLOCK) position_sums_kernel(OWK_JOB position_job job) {
    const owk_channel_norm &norm = job.norm;
    const walk<true> own(job.plan);
    owk_value for_bias[Pack::WIDTH] = {}, for_weight[Pack::WIDTH] = {};
    own.each_pack(job.plan, [&](int64_t number, int64_t row) {
        const Pack x = Pack::load(norm.x, number), dy = Pack::load(norm.dy, number);
        const owk_value mean = owk_float_at(norm.mean, norm.parameter_dtype, row),
                        rstd = owk_float_at(norm.rstd, norm.parameter_dtype, row);
        /* Halves cannot overflow when they are subtracted. */
        const owk_value prescale = rstd < 1 ? 0.5F : 1, scale = rstd < 1 ? 2 * rstd : rstd;
#pragma unroll
        for (int i = 0; i < Pack::WIDTH; i++) {
            const owk_value deviation = owk_simd_multiply_add(x.at[i], prescale, -mean * prescale);
            for_bias[i] += dy.at[i];
            for_weight[i] = owk_simd_multiply_add(dy.at[i], deviation * scale, for_weight[i]);
        }
    });
#pragma unroll
    for (int i = 0; i < Pack::WIDTH; i++) {
        const owk_norm_sums sums = own.total(job.plan, {for_bias[i], for_weight[i]});
        if (own.is_leader) {
            double *to = owk_gradient_part(&job.parts, own.chunk) + own.channel * Pack::WIDTH + i;
            to[0] = sums.plain;
            to[job.parts.pitch] = sums.product;
        }
    }
}

} // namespace
