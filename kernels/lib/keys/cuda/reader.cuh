/* How kernels see slices: as unsigned keys, whose bytes are digits in the order that is wanted. */
#pragma once

#include "kernels/lib/cuda/access.cuh"
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/keys/key.h"
#include "kernels/lib/slices/slices.h"

/* Each width has its own form of all this, so none of it may be linked across files. */
namespace {

using radix_key = owk_unsigned_key;

constexpr radix_key LAST_KEY = static_cast<radix_key>(-1);

/* Where one slice starts in each operand. */
using slice_start = owk_offsets<OWK_MAX_OPERANDS>;

struct slice_reader {
    char *data[OWK_MAX_OPERANDS];
    int64_t steps[OWK_MAX_OPERANDS]; /* from one element to the next, in a slice of one dimension */
    int64_t length, count;
    owk_key_format format;
    radix_key flip;
    bool is_plain;       /* one dimension, aligned, and no mask */
    int64_t interleaved; /* slices in a row that lie closer than their own elements do */
    owk_indexer<2> along;
    owk_indexer<OWK_MAX_OPERANDS> across;

    OWK_DEVICE radix_key key_of(radix_key bits) const {
        return static_cast<radix_key>(owk_key_of(format, static_cast<owk_key>(bits))) ^ flip;
    }

    OWK_DEVICE bool is_nan(radix_key key) const {
        return owk_has_nan_key(format) && static_cast<owk_key>(key ^ flip) == OWK_TOP_KEY;
    }

    OWK_DEVICE radix_key bits_at(int64_t start, int64_t position) const {
        return owk_load<radix_key>(data[OWK_INPUT] +
                                   (start + along.offsets(position).of[OWK_INPUT]));
    }

    OWK_DEVICE radix_key key_at(int64_t slice, int64_t position) const {
        return key_of(bits_at(across.offsets(slice).of[OWK_INPUT], position));
    }

    OWK_DEVICE bool is_kept(int64_t mask_start, int64_t position) const {
        return !data[OWK_MASK] || data[OWK_MASK][mask_start + along.offsets(position).of[OWK_MASK]];
    }

    /* Writes the element at `position`, and that position, as a slice's output number `place`. */
    OWK_DEVICE void output(const slice_start &start, int64_t place, int64_t position) const {
        if (data[OWK_VALUES])
            owk_store(data[OWK_VALUES] + (start.of[OWK_VALUES] + place * steps[OWK_VALUES]),
                      bits_at(start.of[OWK_INPUT], position));
        if (data[OWK_INDICES])
            owk_store(data[OWK_INDICES] + (start.of[OWK_INDICES] + place * steps[OWK_INDICES]),
                      static_cast<uint64_t>(position));
    }

    /* Calls visit(key, position - begin) for the kept elements at begin + lane, begin + lane +
     * lanes, and so on. Only `begin` needs 64 bits: a block's share is at most MOST_SHARE. */
    template <class Visit>
    OWK_DEVICE void for_each_key(const slice_start &start, int64_t begin, int share, int lane,
                                 int lanes, Visit visit) const {
        constexpr int BATCH = 8; /* loads in flight */
        int at = lane;
        for (; is_plain && at + (BATCH - 1) * lanes < share; at += BATCH * lanes) {
            const char *from =
                data[OWK_INPUT] + (start.of[OWK_INPUT] + (begin + at) * steps[OWK_INPUT]);
            radix_key bits[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++)
                bits[i] = owk_load_aligned<radix_key>(from + steps[OWK_INPUT] * lanes * i);
#pragma unroll
            for (int i = 0; i < BATCH; i++)
                visit(key_of(bits[i]), at + i * lanes);
        }
#pragma unroll 1
        for (; at < share; at += lanes)
            if (is_kept(start.of[OWK_MASK], begin + at))
                visit(key_of(bits_at(start.of[OWK_INPUT], begin + at)), at);
    }
};

constexpr int MOST_SHARE = 1 << 30;

inline slice_reader reader_of(const owk_slices &slices, bool is_descending = false) {
    slice_reader reader = {};
    memcpy(static_cast<void *>(reader.data), static_cast<const void *>(slices.data),
           sizeof reader.data);
    memcpy(reader.steps, slices.along.strides[0], sizeof reader.steps);
    reader.length = slices.length;
    reader.count = slices.count;
    reader.format = owk_key_format_of(slices.dtypes[OWK_INPUT]);
    reader.flip = static_cast<radix_key>(is_descending ? OWK_TOP_KEY : OWK_BOTTOM_KEY);
    reader.is_plain = slices.along.ndim == 1 && !slices.data[OWK_MASK] &&
                      owk_is_aligned(slices.data[OWK_INPUT], OWK_WIDTH);
    reader.interleaved = 1;
    for (int d = 0; d < slices.across.ndim; d++)
        if (owk_abs(slices.across.strides[d][OWK_INPUT]) < owk_abs(reader.steps[OWK_INPUT]))
            reader.interleaved *= slices.across.shape[d];
    reader.along = owk_indexer_of<2>(slices.along);
    reader.across = owk_indexer_of<OWK_MAX_OPERANDS>(slices.across);
    return reader;
}

} // namespace
