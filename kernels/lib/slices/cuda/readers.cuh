/* A reader turns the elements of some dtypes into the compute type. A kernel chooses one when it
 * runs, and has its inner loop once for each, so that all the rest of it is compiled only once.
 *
 *   word, SIZE      an element as it is loaded; SIZE is 0 if that is not how it is stored
 *   load(address)   it does not wait for memory, so that many can be in flight
 *   widen(word) */
#pragma once

#include "kernels/lib/cuda/storage.cuh"
#include "kernels/lib/cuda/values.cuh"

namespace {

template <class Storage> struct owk_storage_reader : Storage {
    static OWK_DEVICE typename Storage::word load(const char *from) {
        return owk_load_aligned<typename Storage::word>(from);
    }
};

/* For all the integers of a size under four bytes, and bool. */
template <int Size, class Value = owk_value> struct owk_small_integer_reader {
    static constexpr int SIZE = Size;
    using word = owk_word<Size>;
    int sign, greatest;

    OWK_DEVICE explicit owk_small_integer_reader(ow_dtype dtype)
        : sign(owk_kind_of(dtype) == OWK_KIND_SIGNED ? 1 << (8 * Size - 1) : 0),
          greatest(dtype == OW_BOOL ? 1 : INT32_MAX) {}

    static OWK_DEVICE word load(const char *from) { return owk_load_aligned<word>(from); }

    OWK_DEVICE Value widen(word bits) const {
        const int value = (bits ^ sign) - sign;
        return Size == 1 && greatest < value ? greatest : value;
    }
};

/* For any dtype, at any address. */
struct owk_any_reader {
    static constexpr int SIZE = 0;
    using word = owk_value;
    ow_dtype dtype;

    OWK_DEVICE word load(const char *from) const {
        if (dtype == OWK_COMPUTE && owk_is_aligned(from, OWK_WIDTH))
            return owk_bit_cast<word>(owk_load_aligned<owk_word<OWK_WIDTH>>(from));
        return owk_read_any(from, dtype);
    }

    static OWK_DEVICE owk_value widen(word value) { return value; }
};

#define OWK_READER_CASE(hot, name, size, kind, compute, ...)                                       \
    if constexpr (OWK_IS_HOT(size, kind, compute) && ((kind) >= OWK_KIND_FLOAT || (size) >= 4))    \
        if (dtype == (hot))                                                                        \
            return use(owk_storage_reader<owk_storage_type<hot, size>>{});

/* Calls `use` with the best reader for a tensor that has an element at `data`. */
template <class Use> OWK_DEVICE void owk_with_reader(const char *data, ow_dtype dtype, Use use) {
    const int size = owk_size_of(dtype);
    if ((owk_skew_of(data) & (size - 1)) == 0) {
        OWK_FOR_EACH_STANDARD_DTYPE(OWK_READER_CASE)
#if defined(OWK_COMPUTES_INTEGER) && OWK_WIDTH == 4
        if (size == 1)
            return use(owk_small_integer_reader<1>(dtype));
        if (size == 2)
            return use(owk_small_integer_reader<2>(dtype));
#endif
    }
    use(owk_any_reader{dtype});
}

} // namespace
