/* Keys as a search holds them in registers: unsigned, and at the top of a word of at least 32 bits.
 * They order as those of key.h do. One formula of four instructions serves every dtype, with
 * constants that the host works out, so no loop over elements branches on the dtype. */
#pragma once

#include "kernels/lib/cuda/bitonic.cuh"
#include "kernels/lib/cuda/pack.cuh"
#include "kernels/lib/keys/key.h"

/* Each width has its own form of all this, so none of it may be linked across files. */
namespace {

using element_bits = owk_unsigned_key;
using order_key = owk_word<OWK_WIDTH == 8 ? 8 : 4>;

constexpr int SPARE_BITS = 8 * static_cast<int>(sizeof(order_key)) - OWK_KEY_BITS;
constexpr order_key KEY_STEP = order_key{1} << SPARE_BITS;

/* Stands where there is no element, or a hidden one. The greatest integer of 32 or 64 bits has this
 * key too, and is told apart by its position. */
constexpr order_key ABSENT = ~order_key{0};

static_assert((OWK_HAS_FULL_FLOAT == 0 && OWK_HAS_UNSIGNED_FLOAT == 0) || SPARE_BITS > 0,
              "a NaN's key must be below ABSENT");

struct key_coding {
    order_key last_unmirrored, mirror; /* greater bits are a negative float's, which run backward */
    order_key zero;                    /* the key of the element whose bits are all 0 */
    order_key top;                     /* that of every NaN, or of true */
    bool has_nan;

    OWK_DEVICE order_key key_of(element_bits bits) const {
        const order_key raised = order_key{bits} << SPARE_BITS;
        return owk_lesser{}(raised > last_unmirrored ? mirror - raised : raised + zero, top);
    }

    OWK_DEVICE bool is_nan(order_key key) const { return has_nan && key == top; }

    /* Whether elements with different bits may have this key. */
    OWK_DEVICE bool is_shared(order_key key) const {
        return key == top || (has_nan && key == zero);
    }

    /* Of a key that is not shared. */
    OWK_DEVICE element_bits bits_of(order_key key) const {
        return static_cast<element_bits>((has_nan && key < zero ? mirror - key : key - zero) >>
                                         SPARE_BITS);
    }
};

inline key_coding coding_of(ow_dtype dtype) {
    constexpr order_key SIGN = ABSENT / 2 + 1;
    const owk_key_format format = owk_key_format_of(dtype);
    if (!owk_has_nan_key(format))
        return {ABSENT, 0, format.kind == OWK_KIND_SIGNED ? SIGN : 0,
                format.kind == OWK_KIND_BOOL ? KEY_STEP : ABSENT, false};
    if (OWK_HAS_UNSIGNED_FLOAT && format.kind == OWK_KIND_UNSIGNED)
        return {ABSENT, 0, 0, ABSENT << SPARE_BITS, true};
    /* A NaN of either sign lands above twice the largest magnitude, the negative by wrapping. */
    const bool is_full = owk_is_full_float(format.kind);
    const order_key largest = static_cast<order_key>(is_full ? OWK_TOP_KEY : format.largest)
                              << SPARE_BITS;
    return {is_full ? SIGN : SIGN - 1, SIGN + largest, largest, 2 * largest + KEY_STEP, true};
}

/* Entries order as a stable sort does, and no two of a slice are equal. */
struct alignas(2 * sizeof(order_key)) entry {
    unsigned position;
    order_key key;

    OWK_DEVICE bool operator<(const entry &other) const {
        if constexpr (sizeof(order_key) == 4)
            return (uint64_t{key} << 32 | position) < (uint64_t{other.key} << 32 | other.position);
        else
            return key < other.key || (key == other.key && position < other.position);
    }
};

/* An entry in the fewest registers, for a sorting network. Its position is below 65,535. */
#if OWK_WIDTH <= 2
using packed_entry = uint32_t;
OWK_DEVICE packed_entry packed(entry given) { return given.key | given.position; }
OWK_DEVICE entry unpacked(packed_entry given) { return {given & 0xffff, given & ~0xffffU}; }
#elif OWK_WIDTH == 4
using packed_entry = uint64_t;
OWK_DEVICE packed_entry packed(entry given) { return uint64_t{given.key} << 32 | given.position; }
OWK_DEVICE entry unpacked(packed_entry given) {
    return {static_cast<unsigned>(given), static_cast<order_key>(given >> 32)};
}
#else
using packed_entry = owk_wide_entry;
OWK_DEVICE packed_entry packed(entry given) { return packed_entry::of(given.key, given.position); }
OWK_DEVICE entry unpacked(packed_entry given) { return {given.position, given.key()}; }
#endif

/* It goes after every element's. */
OWK_DEVICE packed_entry packed_padding() { return packed({UINT32_MAX, ABSENT}); }

} // namespace
