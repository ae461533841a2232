/* Maxima, their backward, and the plain loop. In the backward, each input looks for its own index
 * among the windows that reach it, so nothing is scattered. */
#include "kernels/lib/separable/cuda/items.cuh"
#include "kernels/ops/pool/plain.h"
#include "runtime/cuda/fault.cuh"

namespace {

/* The first of equal elements wins, and the last NaN. */
template <class Real> struct candidate {
    Real value;
    int index;

    OWK_DEVICE bool beats(candidate other) const {
        if (isnan(value))
            return !isnan(other.value) || index > other.index;
        return value > other.value || (value == other.value && index < other.index);
    }
};

template <ow_dtype Dtype, bool Packed>
__global__ void __launch_bounds__(OWK_BLOCK, 1) max_pool_kernel(OWK_JOB owk_image_items items) {
    using element = owk_image_float<Dtype>;
    using word = typename element::word;
    using best_type = candidate<typename element::real>;
    using item_type = owk_image_item<word, Packed>;
    const owk_images &images = items.images;
    const auto better = [](best_type a, best_type b) { return b.beats(a) ? b : a; };
    for (int64_t thread = owk_grid_thread(); thread < items.threads();
         thread += owk_grid_threads()) {
        const item_type item(items, thread);
        const auto deep = owk_axis_pool_window(&images.axes[OWK_DEPTH], item.target[OWK_DEPTH]),
                   down = owk_axis_pool_window(&images.axes[OWK_HEIGHT], item.target[OWK_HEIGHT]),
                   across = owk_axis_pool_window(&images.axes[OWK_ACROSS], item.target[OWK_ACROSS]);
        best_type best[item_type::COUNT];
#pragma unroll
        for (best_type &one : best)
            one = {-INFINITY, INT32_MAX};
#pragma unroll 1
        for (int64_t z = 0; z < deep.count; z++)
#pragma unroll 1
            for (int64_t y = 0; y < down.count; y++) {
                const int64_t row =
                    items.row_start(deep.start + z * deep.step, down.start + y * down.step);
#pragma unroll 1
                for (int64_t x = item.sharer; x < across.count; x += items.sharers()) {
                    const int pixel = static_cast<int>(row + across.start + x * across.step);
                    const auto next = item.template load<word>(images.from, pixel);
#pragma unroll
                    for (int i = 0; i < item_type::COUNT; i++)
                        best[i] = better(best[i], {element::widen(next.at[i]), pixel});
                }
            }
#pragma unroll 1
        for (int distance = 1; distance < items.sharers(); distance *= 2)
#pragma unroll
            for (best_type &one : best)
                one = better(one, {owk_shuffle_xor(one.value, distance),
                                   owk_shuffle_xor(one.index, distance)});
        typename item_type::template each<word> values;
        typename item_type::template each<int64_t> indices;
#pragma unroll
        for (int i = 0; i < item_type::COUNT; i++) {
            values.at[i] = element::narrow(best[i].value);
            indices.at[i] = best[i].index;
        }
        item.store(images.to, values);
        item.store(images.indices, indices);
    }
}

struct routing_job {
    owk_image_items items;
    owk_fault fault;
};

ow_status word_bad_index(ow_dtype, owk_fault_detail found) {
    return owk_fail_pool_index(found.integer, found.limit);
}

OWK_DEVICE void check_indices(const owk_images &images, const owk_fault &fault) {
    const int64_t count = images.planes * images.from_pixels * images.channels;
#pragma unroll 1
    for (int64_t i = owk_grid_thread(); i < count; i += owk_grid_threads())
        if (!owk_is_pool_index(images.indices[i], images.to_pixels))
            fault.raise({0, images.indices[i], images.to_pixels});
}

template <ow_dtype Dtype, bool Packed>
__global__ void __launch_bounds__(OWK_BLOCK, 1) route_gradients_kernel(OWK_JOB routing_job job) {
    using element = owk_image_float<Dtype>;
    using word = typename element::word;
    using item_type = owk_image_item<word, Packed>;
    const owk_image_items &items = job.items;
    const owk_images &images = items.images;
    check_indices(images, job.fault);
    for (int64_t thread = owk_grid_thread(); thread < items.count; thread += owk_grid_threads()) {
        const item_type item(items, thread);
        const auto deep = owk_axis_pool_readers(&images.axes[OWK_DEPTH], item.target[OWK_DEPTH]),
                   down = owk_axis_pool_readers(&images.axes[OWK_HEIGHT], item.target[OWK_HEIGHT]),
                   across =
                       owk_axis_pool_readers(&images.axes[OWK_ACROSS], item.target[OWK_ACROSS]);
        typename element::real sums[item_type::COUNT] = {};
#pragma unroll 1
        for (int64_t z = deep.start; z < deep.start + deep.count; z++)
#pragma unroll 1
            for (int64_t y = down.start; y < down.start + down.count; y++)
#pragma unroll 1
                for (int64_t x = across.start; x < across.start + across.count; x++) {
                    const int64_t output = items.row_start(z, y) + x;
                    const auto indices = item.template load<int64_t>(images.indices, output);
                    const auto gradients = item.template load<word>(images.from, output);
#pragma unroll
                    for (int i = 0; i < item_type::COUNT; i++)
                        if (indices.at[i] == item.pixel)
                            sums[i] += element::widen(gradients.at[i]);
                }
        typename item_type::template each<word> results;
#pragma unroll
        for (int i = 0; i < item_type::COUNT; i++)
            results.at[i] = element::narrow(sums[i]);
        item.store(images.to, results);
    }
}

__global__ void __launch_bounds__(OWK_BLOCK, 1) plain_pool_kernel(OWK_JOB owk_image_items items) {
    const owk_images &images = items.images;
    const int64_t count = images.planes * images.to_pixels * images.channels;
    for (int64_t at = owk_grid_thread(); at < count; at += owk_grid_threads()) {
        const owk_quotient channel = items.channels.divide(at),
                           x = items.targets[OWK_ACROSS].divide(channel.quotient),
                           y = items.targets[OWK_HEIGHT].divide(x.quotient),
                           z = items.targets[OWK_DEPTH].divide(y.quotient);
        const int64_t target[] = {z.remainder, y.remainder, x.remainder};
        owk_pool_one(&images, images.dtype, owk_pool_box_at(&images, z.quotient, target),
                     channel.remainder, at);
    }
}

} // namespace

ow_status owk_max_pool_images(owk_call *call, const owk_images *images) {
    owk_image_items items = owk_image_items_of(*images, owk_size_of(images->dtype), true);
    owk_share_wide_windows(call->device, &items);
    void (*kernel)(owk_image_items) = nullptr;
    owk_image_floats::on_host(images->dtype, [&](auto traits) {
        constexpr ow_dtype DTYPE = decltype(traits)::DTYPE;
        kernel = items.is_packed ? max_pool_kernel<DTYPE, true> : max_pool_kernel<DTYPE, false>;
    });
    return owk_launch_for_items(call->device, kernel, items.threads(), items);
}

ow_status owk_route_pool_gradients(owk_call *call, const owk_images *images) {
    routing_job job = {owk_image_items_of(*images, owk_size_of(images->dtype), true), {}};
    OWK_TRY(owk_prepare_fault(call, word_bad_index, &job.fault));
    void (*kernel)(routing_job) = nullptr;
    owk_image_floats::on_host(images->dtype, [&](auto traits) {
        constexpr ow_dtype DTYPE = decltype(traits)::DTYPE;
        kernel = job.items.is_packed ? route_gradients_kernel<DTYPE, true>
                                     : route_gradients_kernel<DTYPE, false>;
    });
    return owk_launch_for_items(call->device, kernel, job.items.count, job);
}

ow_status owk_pool_plainly(owk_call *call, const owk_images *images) {
    return owk_launch_for_items(call->device, plain_pool_kernel,
                                images->planes * images->to_pixels * images->channels,
                                owk_image_items_of(*images, owk_size_of(images->dtype), false));
}
