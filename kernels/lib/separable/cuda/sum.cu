/* Weighted sums of windows. A thread walks its own window, which neighbours have in the cache too.
 * A `Large` window may be shared by several threads, and its sum is compensated. */
#include "kernels/lib/separable/cuda/items.cuh"

namespace {

constexpr int MOST_PLAIN_TERMS = 32;

struct sum_job {
    owk_image_items items;
    float mean_scale; /* for a second try, after an overflow */
};

/* How far an output lies past its lower input. */
template <class Real>
OWK_DEVICE Real fraction(const owk_axis &axis, int64_t output, int64_t lower) {
    Real past = -static_cast<Real>(lower);
    if constexpr (sizeof(Real) == 8)
        past += owk_axis_coordinate64(&axis, output);
    else
        past += owk_axis_coordinate32(&axis, output);
    return past < 1 ? past : 1;
}

/* Not inlined: a kernel would hold six copies of its divisions. */
template <class Real>
__device__ __attribute__((noinline)) Real backward_weight(const owk_axis &axis, int64_t input,
                                                          int64_t output) {
    if (axis.rule != OWK_AXIS_LINEAR)
        return 1 / static_cast<Real>(owk_axis_pool_window(&axis, output).divisor);
    const int64_t lower = owk_axis_source(&axis, output);
    const Real upper = fraction<Real>(axis, output, lower);
    return lower < input ? upper : lower + 1 < axis.inputs ? 1 - upper : 1;
}

template <class Real> struct weighted_window : owk_axis_window {
    const owk_axis &axis;
    int64_t target;

    OWK_DEVICE weighted_window(const owk_axis &along, int64_t at)
        : owk_axis_window(owk_axis_window_at(&along, at)), axis(along), target(at) {}

    OWK_DEVICE int64_t source(int64_t k) const { return start + k * step; }

    OWK_DEVICE Real weight(int64_t k) const {
        if (!owk_axis_has_weights(&axis))
            return 1;
        if (axis.is_backward)
            return backward_weight<Real>(axis, target, start + k);
        const Real upper = fraction<Real>(axis, target, start);
        return k ? upper : 1 - upper;
    }
};

template <class Real, bool Compensated> struct running_sum {
    Real high = 0, low = 0;

    OWK_DEVICE void add(Real term) {
        const Real sum = high + term, taken = sum - high;
        if constexpr (Compensated)
            low += (high - (sum - taken)) + (term - taken);
        high = sum;
    }

    /* Beside an infinity, the compensation is NaN. */
    OWK_DEVICE Real total() const { return Compensated && isfinite(low) ? high + low : high; }
};

template <ow_dtype Dtype, bool Packed, bool Large>
__global__ void __launch_bounds__(OWK_BLOCK, 1) sum_windows_kernel(OWK_JOB sum_job job) {
    using element = owk_image_float<Dtype>;
    using real = typename element::real;
    using word = typename element::word;
    using item_type = owk_image_item<word, Packed>;
    constexpr int COUNT = item_type::COUNT;
    const owk_image_items &items = job.items;
    const owk_images &images = items.images;
    const int sharers = Large ? items.sharers() : 1;
    for (int64_t thread = owk_grid_thread(); thread < items.threads();
         thread += owk_grid_threads()) {
        const item_type item(items, thread);
        const weighted_window<real> deep(images.axes[OWK_DEPTH], item.target[OWK_DEPTH]),
            down(images.axes[OWK_HEIGHT], item.target[OWK_HEIGHT]),
            across(images.axes[OWK_ACROSS], item.target[OWK_ACROSS]);
        const real divisor = static_cast<real>(images.divisor) * static_cast<real>(deep.divisor) *
                             static_cast<real>(down.divisor) * static_cast<real>(across.divisor);
        typename item_type::template each<word> results;
#pragma unroll 1
        for (real scale = 1;; scale = job.mean_scale) {
            running_sum<real, Large> sums[COUNT];
#pragma unroll 1
            for (int64_t z = 0; z < deep.count; z++) {
                const real plane_weight = scale * deep.weight(z);
#pragma unroll 1
                for (int64_t y = 0; y < down.count; y++) {
                    const int64_t row = items.row_start(deep.source(z), down.source(y));
                    const real row_weight = plane_weight * down.weight(y);
#pragma unroll 1
                    for (int64_t x = item.sharer; x < across.count; x += sharers) {
                        const auto terms =
                            item.template load<word>(images.from, row + across.source(x));
                        const real weight = row_weight * across.weight(x);
#pragma unroll
                        for (int i = 0; i < COUNT; i++)
                            sums[i].add(weight * element::widen(terms.at[i]));
                    }
                }
            }
            bool is_finite = true;
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                const real total = owk_reduce_lanes(sums[i].total(), owk_plus{}, sharers);
                const real result = total / (divisor * scale), half = result < 0 ? -0.5F : 0.5F;
                is_finite &= isfinite(result);
                results.at[i] = element::narrow(images.rounds ? result + half : result);
            }
            if (!images.is_mean || scale != 1 || (Large ? !owk_ballot(!is_finite) : is_finite))
                break;
        }
        item.store(images.to, results);
    }
}

template <ow_dtype Dtype> auto choose_kernel(bool is_packed, bool is_large) {
    if (is_packed)
        return is_large ? sum_windows_kernel<Dtype, true, true>
                        : sum_windows_kernel<Dtype, true, false>;
    return is_large ? sum_windows_kernel<Dtype, false, true>
                    : sum_windows_kernel<Dtype, false, false>;
}

} // namespace

bool owk_images_take_float(ow_dtype dtype) { return owk_image_floats::has(dtype); }

ow_status owk_sum_images(owk_call *call, const owk_images *images) {
    sum_job job = {owk_image_items_of(*images, owk_size_of(images->dtype), true),
                   images->is_mean ? static_cast<float>(1 / owk_images_headroom(images)) : 1};
    owk_share_wide_windows(call->device, &job.items);
    int64_t terms = 1;
    for (const owk_axis &axis : images->axes)
        terms *= owk_middle_window(axis);
    const bool is_large = terms > MOST_PLAIN_TERMS || job.items.sharer_bits > 0;
    void (*kernel)(sum_job) = nullptr;
    owk_image_floats::on_host(images->dtype, [&](auto traits) {
        kernel = choose_kernel<decltype(traits)::DTYPE>(job.items.is_packed, is_large);
    });
    return owk_launch_for_items(call->device, kernel, job.items.threads(), job);
}
