/* Adjacent elements of an array, as values of the compute type. `Storage` is an owk_storage_type,
 * and the array is aligned to the `Width` elements of a pack. */
#pragma once

#include "kernels/lib/cuda/storage.cuh"

namespace {

template <class Storage, int Width = OWK_PACK_BYTES / Storage::SIZE> struct owk_value_pack {
    static constexpr int WIDTH = Width, BYTES = Width * Storage::SIZE;
    using words = owk_pack<typename Storage::word, Width>;
    using single = owk_value_pack<Storage, 1>;

    owk_value at[Width];

    /* Both count in packs. */
    static OWK_DEVICE owk_value_pack load(const char *array, int64_t number) {
        const words stored = owk_load_pack<words>(array + number * BYTES);
        owk_value_pack pack;
#pragma unroll
        for (int i = 0; i < Width; i++)
            pack.at[i] = Storage::widen(stored.at[i]);
        return pack;
    }

    OWK_DEVICE void store(char *array, int64_t number) const {
        words stored;
#pragma unroll
        for (int i = 0; i < Width; i++)
            stored.at[i] = Storage::narrow(at[i]);
        owk_store_pack(array + number * BYTES, stored);
    }
};

inline bool owk_has_storage_type(ow_dtype dtype) {
    return owk_with_storage(
               dtype, [](auto) { return OW_OK; }, [] { return OW_ERROR_TYPE; }) == OW_OK;
}

/* Gives use(an owk_value_pack of the dtype, which has a storage type): a whole one if `is_whole`,
 * and else one of a single element. */
template <class Use> ow_status owk_with_value_pack(ow_dtype dtype, bool is_whole, Use use) {
    const auto choose = [&](auto storage) {
        using whole = owk_value_pack<decltype(storage)>;
        return is_whole ? use(whole{}) : use(typename whole::single{});
    };
    return owk_with_storage(dtype, choose, [] { return OW_ERROR_UNSUPPORTED; });
}

} // namespace
