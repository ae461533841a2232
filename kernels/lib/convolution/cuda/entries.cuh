/* From an entry of a matrix of patches to its element. */
#pragma once

#include "kernels/lib/convolution/patches.h"
#include "kernels/lib/cuda/indexer.cuh"

/* A position or a tap, along each axis. */
struct owk_patch_index {
    int64_t along[OWK_PATCH_AXES];
};

struct owk_patch_column {
    int64_t channel;
    owk_patch_index tap;
};

struct owk_patch_entries {
    owk_patches patches;
    owk_divisor positions[OWK_PATCH_AXES], taps[OWK_PATCH_AXES], fast_channels;

    OWK_DEVICE owk_patch_index split_row(int64_t row) const {
        owk_patch_index position;
#pragma unroll
        for (int a = OWK_PATCH_AXES - 1; a > 0; a--) {
            const owk_quotient split = positions[a].divide(row);
            position.along[a] = split.remainder;
            row = split.quotient;
        }
        position.along[0] = row;
        return position;
    }

    /* The batch has one tap. */
    OWK_DEVICE owk_patch_column split_column(int64_t number) const {
        owk_quotient split = fast_channels.divide(number);
        owk_patch_column column = {split.remainder, {}};
#pragma unroll
        for (int a = OWK_PATCH_AXES - 1; a > 0; a--) {
            split = taps[a].divide(split.quotient);
            column.tap.along[a] = split.remainder;
        }
        column.channel += split.quotient;
        return column;
    }

    /* Null for padding. */
    OWK_DEVICE char *find(int64_t group, const owk_patch_index &position,
                          const owk_patch_column &column) const {
        int64_t offset = group * patches.group_step + column.channel * patches.channel_step;
#pragma unroll
        for (int a = 0; a < OWK_PATCH_AXES; a++) {
            const owk_patch_axis &axis = patches.axes[a];
            const int64_t element =
                axis.start + position.along[a] * axis.stride + column.tap.along[a] * axis.dilation;
            if (element < 0 || element >= axis.size)
                return nullptr;
            offset += element * axis.step;
        }
        return patches.data + offset;
    }

    OWK_DEVICE char *find(int64_t group, int64_t row, int64_t column) const {
        return find(group, split_row(row), split_column(column));
    }
};

inline owk_patch_entries owk_entries_of(const owk_patches &patches) {
    owk_patch_entries entries = {
        patches, {}, {}, owk_divisor_of(patches.has_channels_last ? patches.channels : 1)};
    for (int a = 0; a < OWK_PATCH_AXES; a++) {
        entries.positions[a] = owk_divisor_of(patches.axes[a].positions);
        entries.taps[a] = owk_divisor_of(patches.axes[a].taps);
    }
    return entries;
}
