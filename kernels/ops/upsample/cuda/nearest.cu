/* Copies pixels, in the widest words that their size and alignment allow. */
#include "kernels/lib/separable/cuda/items.cuh"
#include "kernels/ops/upsample/upsample.h"

namespace {

template <class Word>
__global__ void __launch_bounds__(OWK_BLOCK) copy_nearest_kernel(OWK_JOB owk_image_items items) {
    const owk_images &images = items.images;
    for (int64_t thread = owk_grid_thread(); thread < items.count; thread += owk_grid_threads()) {
        const owk_image_item<Word, false> item(items, thread);
        const auto source = [&](int d) {
            return owk_nearest_pixel(&images.axes[d], item.target[d]);
        };
        const int64_t pixel =
            items.row_start(source(OWK_DEPTH), source(OWK_HEIGHT)) + source(OWK_ACROSS);
        item.store(images.to, item.template load<Word>(images.from, pixel));
    }
}

} // namespace

ow_status owk_copy_nearest_pixels(owk_call *call, const owk_images *images) {
    const int64_t pixel_bytes = images->channels * owk_size_of(images->dtype);
    const int64_t bits =
        pixel_bytes | owk_skew_of(images->from) | owk_skew_of(images->to) | OWK_PACK_BYTES;
    const int size = static_cast<int>(bits & -bits);
    owk_images words = *images;
    words.channels = pixel_bytes / size;
    const owk_image_items items = owk_image_items_of(words, size, false);
    const auto kernel = size == 1   ? copy_nearest_kernel<uint8_t>
                        : size == 2 ? copy_nearest_kernel<uint16_t>
                        : size == 4 ? copy_nearest_kernel<uint32_t>
                        : size == 8 ? copy_nearest_kernel<uint64_t>
                                    : copy_nearest_kernel<owk_word16>;
    return owk_launch_for_items(call->device, kernel, items.count, items);
}
