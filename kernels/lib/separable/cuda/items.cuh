/* How the threads of a grid share the result of an owk_images. A thread finds the windows of one
 * pixel, and uses them for several elements: 16 bytes of adjacent channels where the layout allows
 * (`Packed`), and else one channel in each of four planes. Neighbouring threads write neighbouring
 * elements either way. */
#pragma once

#include "kernels/lib/cuda/conversion.cuh"
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/cuda/pack.cuh"
#include "kernels/lib/cuda/warp.cuh"
#include "kernels/lib/separable/separable.h"

constexpr int OWK_PLANES_PER_ITEM = 4;

using owk_image_floats = owk_dtype_list<OW_FLOAT32, OW_BFLOAT16, OW_FLOAT16, OW_FLOAT64>;

template <ow_dtype Dtype> struct owk_image_float {
    static constexpr ow_dtype COMPUTE = Dtype == OW_FLOAT64 ? OW_FLOAT64 : OW_FLOAT32;
    using word = owk_bits<Dtype>;
    using real = owk_number<COMPUTE>;

    static OWK_DEVICE real widen(word bits) {
        return owk_number_of<COMPUTE>(owk_converted<COMPUTE, Dtype>(bits));
    }
    static OWK_DEVICE word narrow(real value) {
        return owk_converted<Dtype, COMPUTE>(owk_bits_of<COMPUTE>(value));
    }
};

struct owk_image_items {
    owk_images images;
    owk_divisor channels, targets[OWK_IMAGE_AXES];
    int64_t height, width; /* of the source */
    int64_t count;
    bool is_packed;
    int sharer_bits; /* 2 to this power neighbouring threads share the columns of one window */

    /* Whole warps, since sharers shuffle. */
    __host__ __device__ int64_t threads() const {
        return owk_round_up(count << sharer_bits, OWK_WARP);
    }
    OWK_DEVICE int sharers() const { return 1 << sharer_bits; }
    OWK_DEVICE int64_t row_start(int64_t z, int64_t y) const { return (z * height + y) * width; }
};

inline owk_image_items owk_image_items_of(const owk_images &images, int size, bool may_pack) {
    owk_image_items items = {};
    items.images = images;
    items.is_packed = may_pack && images.channels * size % OWK_PACK_BYTES == 0 &&
                      !owk_skew_of(images.from) && !owk_skew_of(images.to) &&
                      !owk_skew_of(images.indices);
    items.channels =
        owk_divisor_of(items.is_packed ? images.channels * size / OWK_PACK_BYTES : images.channels);
    for (int d = 0; d < OWK_IMAGE_AXES; d++)
        items.targets[d] = owk_divisor_of(owk_axis_targets(&images.axes[d]));
    items.height = owk_axis_sources(&images.axes[OWK_HEIGHT]);
    items.width = owk_axis_sources(&images.axes[OWK_ACROSS]);
    items.count = owk_ceil_div(images.planes, items.is_packed ? 1 : OWK_PLANES_PER_ITEM) *
                  images.to_pixels * items.channels.value;
    return items;
}

inline int64_t owk_middle_window(const owk_axis &axis) {
    return owk_axis_window_at(&axis, owk_axis_targets(&axis) / 2).count;
}

/* Wide windows are shared where that makes a warp's loads adjacent, or the card would be idle. */
inline void owk_share_wide_windows(ow_device device, owk_image_items *items) {
    constexpr int LEAST_WIDTH = 6;
    const int64_t width = owk_middle_window(items->images.axes[OWK_ACROSS]);
    const bool is_idle = items->count < owk_resident_blocks(device) * OWK_BLOCK / 8;
    if (width >= LEAST_WIDTH && (items->images.channels == 1 || is_idle))
        while (1 << items->sharer_bits < owk_min(width, OWK_WARP))
            items->sharer_bits++;
}

/* One thread's elements. `Word` sets how many they are. */
template <class Word, bool Packed> struct owk_image_item {
    static constexpr int COUNT = Packed ? OWK_PER_PACK<Word> : OWK_PLANES_PER_ITEM;
    template <class T> struct each {
        T at[COUNT];
    };

    const owk_images &images;
    int64_t target[OWK_IMAGE_AXES], pixel, plane, channel;
    int sharer;
    bool writes;

    /* A thread beyond the last item repeats it, and writes nothing. */
    OWK_DEVICE owk_image_item(const owk_image_items &items, int64_t thread) : images(items.images) {
        const int64_t item = thread >> items.sharer_bits;
        sharer = static_cast<int>(thread) & (items.sharers() - 1);
        writes = item < items.count && sharer == 0;
        owk_quotient split = items.channels.divide(owk_min(item, items.count - 1));
        channel = split.remainder * (Packed ? COUNT : 1);
        pixel = split.quotient;
#pragma unroll
        for (int d = OWK_ACROSS; d >= 0; d--) {
            split = items.targets[d].divide(split.quotient);
            target[d] = split.remainder;
        }
        pixel -= split.quotient * images.to_pixels;
        plane = split.quotient * (Packed ? 1 : COUNT);
    }

    /* From an array that is laid out as the source. Planes beyond the last give 0. */
    template <class T> OWK_DEVICE each<T> load(const void *array, int64_t source_pixel) const {
        const T *first = static_cast<const T *>(array) +
                         (plane * images.from_pixels + source_pixel) * images.channels + channel;
        if constexpr (Packed) {
            owk_word16 words[sizeof(each<T>) / OWK_PACK_BYTES];
#pragma unroll
            for (size_t i = 0; i < OWK_COUNT(words); i++)
                words[i] = reinterpret_cast<const owk_word16 *>(first)[i];
            each<T> loaded;
            memcpy(&loaded, words, sizeof loaded);
            return loaded;
        } else {
            each<T> loaded = {};
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                if (plane + i < images.planes)
                    loaded.at[i] = first[i * images.from_pixels * images.channels];
            return loaded;
        }
    }

    /* To an array that is laid out as the result. */
    template <class T> OWK_DEVICE void store(void *array, const each<T> &values) const {
        T *first = static_cast<T *>(array) + (plane * images.to_pixels + pixel) * images.channels +
                   channel;
        if constexpr (Packed) {
            owk_word16 words[sizeof values / OWK_PACK_BYTES];
            memcpy(words, &values, sizeof words);
#pragma unroll
            for (size_t i = 0; i < OWK_COUNT(words); i++)
                if (writes)
                    reinterpret_cast<owk_word16 *>(first)[i] = words[i];
        } else {
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                if (writes && plane + i < images.planes)
                    first[i * images.to_pixels * images.channels] = values.at[i];
        }
    }
};
