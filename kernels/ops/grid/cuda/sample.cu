/* A thread finds the pixels of one point, and reads them in a few channels. Neighbouring threads
 * have neighbouring points, so they write adjacent elements and mostly read nearby ones. */
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/cuda/storage.cuh"
#include "kernels/ops/grid/grid.h"

namespace {

constexpr int CHANNELS_PER_THREAD = 8;

using own_dtypes = std::conditional_t<OWK_WIDTH == 8, owk_dtype_list<OW_FLOAT64>,
                                      owk_dtype_list<OW_FLOAT32, OW_BFLOAT16, OW_FLOAT16>>;

struct sampling_job {
    owk_grid_sampling how;
    owk_divisor points, channel_groups;
    int64_t count;
};

OWK_DEVICE owk_value pad(owk_grid_axis axis, owk_grid_padding padding, owk_value x) {
    if (padding == OWK_GRID_REFLECTION)
        x = owk_grid_reflect(axis, x);
    return padding == OWK_GRID_ZEROS ? x : owk_grid_clip(axis, x);
}

/* Along one dimension. A cubic's padding applies to each tap, not the point. */
template <int Count> struct taps {
    int32_t indices[Count];
    owk_value weights[Count];

    OWK_DEVICE taps(const owk_grid_sampling &how, int32_t size, owk_value coordinate) {
        constexpr bool IS_CUBIC = Count == 4;
        const owk_grid_axis axis = owk_grid_axis_of(size, how.aligns_corners);
        owk_value x = owk_grid_unnormalize(axis, coordinate);
        if constexpr (!IS_CUBIC)
            x = pad(axis, how.padding, x);
        const owk_value first = Count == 1 ? OWK_REAL(rint)(x) : OWK_REAL(floor)(x);
#pragma unroll
        for (int k = 0; k < Count; k++) {
            const owk_value position = first + static_cast<owk_value>(k - IS_CUBIC);
            indices[k] =
                owk_grid_index(axis, IS_CUBIC ? pad(axis, how.padding, position) : position);
            if constexpr (IS_CUBIC)
                weights[k] = owk_grid_cubic_weight(x - first, k);
            else
                weights[k] = Count == 1 ? 1 : k ? x - first : 1 - (x - first);
        }
    }
};

template <class Storage, int Count>
__global__ void __launch_bounds__(OWK_BLOCK, 1) sample_grid_kernel(OWK_JOB sampling_job job) {
    using word = typename Storage::word;
    const owk_grid_sampling &how = job.how;
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const owk_quotient point = job.points.divide(item);
        const owk_quotient group = job.channel_groups.divide(point.quotient);
        const int64_t image = group.quotient, first = group.remainder * CHANNELS_PER_THREAD;
        const word *coordinates =
            reinterpret_cast<const word *>(how.grid) + 2 * (image * how.points + point.remainder);
        const taps<Count> columns(how, how.width, Storage::widen(coordinates[0])),
            rows(how, how.height, Storage::widen(coordinates[1]));
#pragma unroll 1
        for (int64_t c = first; c < owk_min(first + CHANNELS_PER_THREAD, how.channels); c++) {
            const word *channel = reinterpret_cast<const word *>(how.input) +
                                  image * how.image_stride + c * how.channel_stride;
            owk_value sum = -0.0F;
#pragma unroll
            for (int k = 0; k < Count * Count; k++) {
                const int32_t row = rows.indices[k / Count], column = columns.indices[k % Count];
                const int64_t offset = row * how.row_stride + column * how.column_stride;
                const owk_value value = (row | column) < 0 ? 0 : Storage::widen(channel[offset]);
                sum += rows.weights[k / Count] * columns.weights[k % Count] * value;
            }
            const int64_t at = (image * how.channels + c) * how.points + point.remainder;
            reinterpret_cast<word *>(how.output)[at] = Storage::narrow(sum);
        }
    }
}

} // namespace

ow_dtype owk_grid_dtype(ow_dtype dtype) { return own_dtypes::has(dtype) ? dtype : OWK_COMPUTE; }

ow_status owk_sample_grid(owk_call *call, const owk_grid_sampling *sampling) {
    const int64_t groups = owk_ceil_div(sampling->channels, CHANNELS_PER_THREAD);
    const sampling_job job = {*sampling, owk_divisor_of(sampling->points), owk_divisor_of(groups),
                              sampling->batch * groups * sampling->points};
    void (*kernel)(sampling_job) = nullptr;
    own_dtypes::on_host(sampling->dtype, [&](auto traits) {
        using storage = owk_storage_type<decltype(traits)::DTYPE, decltype(traits)::SIZE>;
        const owk_grid_interpolation mode = sampling->interpolation;
        kernel = mode == OWK_GRID_NEAREST    ? sample_grid_kernel<storage, 1>
                 : mode == OWK_GRID_BILINEAR ? sample_grid_kernel<storage, 2>
                                             : sample_grid_kernel<storage, 4>;
    });
    return owk_launch_for_items(call->device, kernel, job.count, job);
}
