/* The kernels that take a step where cuDNN does not. Two move patches to and from dense matrices,
 * for a matrix product. Two more sum directly, where the groups are too thin for that. */
#pragma once

#include "kernels/lib/convolution/cuda/entries.cuh"
#include "kernels/lib/gemm/cuda/elements.cuh"
#include "kernels/ops/convolution/steps.h"

namespace {

OWK_DEVICE owk_value read_element(const owk_patches &patches, const char *from) {
    owk_value value = OWK_COMPUTE == OW_FLOAT32 && patches.dtype == OW_FLOAT32
                          ? owk_read_as<OWK_COMPUTE, OWK_WIDTH>(from)
                          : owk_read_entry(from, patches.dtype);
#ifdef OWK_COMPUTES_COMPLEX
    value.imaginary = patches.is_conjugated ? -value.imaginary : value.imaginary;
#endif
    return value;
}

struct bias_vector {
    const char *data; /* or null */
    int64_t step;
    ow_dtype dtype;

    OWK_DEVICE owk_value added_to(owk_value sum, int64_t filter) const {
        return data ? owk_add(sum, owk_read_entry(data + filter * step, dtype)) : sum;
    }
};

struct entry {
    int64_t group, row, column;
};

/* The entries of some rows of each group's matrix, in the order of a dense copy of them. */
struct dense_order {
    int64_t count;
    owk_divisor fast, slow;
    bool is_row_major;

    OWK_DEVICE entry split(int64_t item) const {
        const owk_quotient inner = fast.divide(item), outer = slow.divide(inner.quotient);
        return is_row_major ? entry{outer.quotient, outer.remainder, inner.remainder}
                            : entry{outer.quotient, inner.remainder, outer.remainder};
    }
};

struct copy_job {
    owk_patch_entries entries;
    int64_t first_row;
    dense_order order;
    char *dense;
    ow_dtype dense_dtype;
    int dense_size;
    int64_t slabs; /* of dense sums, one after another */
    bias_vector bias;
};

__global__ void __launch_bounds__(OWK_BLOCK, 2) gather_kernel(OWK_JOB copy_job job) {
    for (int64_t item = owk_grid_thread(); item < job.order.count; item += owk_grid_threads()) {
        const entry at = job.order.split(item);
        const char *from = job.entries.find(at.group, job.first_row + at.row, at.column);
        owk_write_entry(job.dense + item * job.dense_size, job.dense_dtype,
                        from ? read_element(job.entries.patches, from) : owk_value_of(0));
    }
}

/* Adds the slabs in order, and the bias, and rounds once. */
__global__ void __launch_bounds__(OWK_BLOCK, 2) scatter_kernel(OWK_JOB copy_job job) {
    for (int64_t item = owk_grid_thread(); item < job.order.count; item += owk_grid_threads()) {
        const entry at = job.order.split(item);
        owk_value sum = owk_value_of(0);
#pragma unroll 1
        for (int64_t slab = 0; slab < job.slabs; slab++)
            sum = owk_add(
                sum, owk_read_entry(job.dense + (slab * job.order.count + item) * job.dense_size,
                                    job.dense_dtype));
        owk_write_entry(
            job.entries.find(at.group, job.first_row + at.row, at.column),
            job.entries.patches.dtype,
            job.bias.added_to(sum, at.group * job.entries.patches.channels + at.column));
    }
}

struct direct_job {
    owk_patch_entries features, image, weight;
    owk_divisor filters; /* of a group */
    int64_t all_filters, positions, columns;
    bias_vector bias;
    dense_order order; /* of the features, with the filters of all the groups as columns */
    int filters_at_once;
    int64_t slab_positions;
    owk_value *sums;
};

/* A thread takes a feature. */
__global__ void __launch_bounds__(OWK_BLOCK, 2) features_kernel(OWK_JOB direct_job job) {
    for (int64_t item = owk_grid_thread(); item < job.order.count; item += owk_grid_threads()) {
        const entry at = job.order.split(item);
        const owk_quotient filter = job.filters.divide(at.column);
        const owk_patch_index position = job.features.split_row(at.row);
        owk_value sum = owk_value_of(0);
#pragma unroll 1
        for (int64_t number = 0; number < job.columns; number++) {
            const owk_patch_column column = job.image.split_column(number);
            const char *from = job.image.find(filter.quotient, position, column);
            if (!from)
                continue;
            const char *weight = job.weight.find(filter.quotient, {{filter.remainder}}, column);
            sum = owk_add_product(sum, read_element(job.image.patches, from),
                                  read_element(job.weight.patches, weight));
        }
        owk_write_entry(job.features.find(filter.quotient, position, {filter.remainder, {}}),
                        job.features.patches.dtype, job.bias.added_to(sum, at.column));
    }
}

struct block_sums {
    owk_value of[OWK_BLOCK];
};

/* A block takes one column of the weight, for a slab of the positions. It takes one filter, or a
 * warp's worth where those are adjacent in memory, and adds its threads' sums by a fixed tree. */
__global__ void __launch_bounds__(OWK_BLOCK, 2) weight_kernel(OWK_JOB direct_job job) {
    const int across = job.filters_at_once, thread = owk_thread();
    const int64_t items = owk_ceil_div(job.all_filters, across) * job.columns;
    const int64_t first = blockIdx.y * job.slab_positions,
                  end = owk_min(first + job.slab_positions, job.positions);
    block_sums &sums = owk_shared<block_sums>();
    for (int64_t item = blockIdx.x; item < items; item += gridDim.x) {
        const int64_t own = item / job.columns * across + thread % across,
                      number = item % job.columns;
        const owk_quotient filter = job.filters.divide(own);
        const owk_patch_column column = job.image.split_column(number);
        owk_value sum = owk_value_of(0);
#pragma unroll 1
        for (int64_t row = first + thread / across; row < end && own < job.all_filters;
             row += OWK_BLOCK / across) {
            const owk_patch_index position = job.features.split_row(row);
            const owk_value feature =
                read_element(job.features.patches,
                             job.features.find(filter.quotient, position, {filter.remainder, {}}));
            if (!job.image.patches.data)
                sum = owk_add(sum, feature);
            else if (const char *from = job.image.find(filter.quotient, position, column))
                sum = owk_add_product(sum, feature, read_element(job.image.patches, from));
        }
        sums.of[thread] = sum;
        for (int half = OWK_BLOCK / 2; half >= across; half /= 2) {
            __syncthreads();
            if (thread < half)
                sums.of[thread] = sum = owk_add(sum, sums.of[thread + half]);
        }
        if (thread < across && own < job.all_filters)
            job.sums[(blockIdx.y * job.all_filters + own) * job.columns + number] = sum;
        __syncthreads();
    }
}

} // namespace
