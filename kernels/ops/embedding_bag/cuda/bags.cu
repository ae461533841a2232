/* A thread takes one pack of a bag's columns through all of its entries, in order. Neighbouring
 * threads have neighbouring packs, so each row is read whole. */
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/cuda/value_pack.cuh"
#include "kernels/lib/math/accumulator.h"
#include "kernels/lib/math/simd_real.h"
#include "kernels/lib/staging/staging.h"
#include "kernels/lib/vendor/cub_buffers.cuh"
#include "kernels/ops/embedding_bag/bags.h"
#include "runtime/cuda/fault.cuh"

namespace {

/* Strides count packs. */
struct reduce_job {
    owk_bags bags;
    owk_divisor packs; /* in a row; at least one thread takes a bag, for its size */
};

/* Calls visit(entry, its row's index, whether it is the first, this thread's pack of that row), and
 * gives how often. Bad starts and entries have been reported, and here are only kept in bounds. */
template <class Pack, class Visit>
OWK_DEVICE int64_t each_entry(const owk_bags &bags, int64_t bag, int64_t column, Visit visit) {
    const int64_t end = owk_min(owk_end_of_bag(&bags, bag), bags.entry_count);
    int64_t size = 0;
#pragma unroll 2
    for (int64_t entry = owk_max(bags.starts[bag], 0); entry < end; entry++) {
        const int64_t index = bags.entries[entry];
        if (index == bags.padding ||
            static_cast<uint64_t>(index) >= static_cast<uint64_t>(bags.table_rows))
            continue;
        if (bags.columns > 0)
            visit(entry, index, size == 0,
                  Pack::load(bags.table, index * bags.row_stride + column * bags.column_stride));
        size++;
    }
    return size;
}

template <class Pack>
OWK_DEVICE int64_t find_sum(const owk_bags &bags, int64_t bag, int64_t column, Pack &sums) {
    return each_entry<Pack>(bags, bag, column, [&](int64_t entry, int64_t, bool, const Pack &row) {
        const owk_value scale = bags.scales ? Pack::single::load(bags.scales, entry).at[0] : 1;
#pragma unroll
        for (int i = 0; i < Pack::WIDTH; i++)
            sums.at[i] = owk_simd_multiply_add(row.at[i], scale, sums.at[i]);
    });
}

template <class Pack>
OWK_DEVICE int64_t find_mean(const owk_bags &bags, int64_t bag, int64_t column, Pack &means) {
    owk_real_accumulator sums[Pack::WIDTH] = {};
    const int64_t size =
        each_entry<Pack>(bags, bag, column, [&](int64_t, int64_t, bool, const Pack &row) {
#pragma unroll
            for (int i = 0; i < Pack::WIDTH; i++)
                sums[i] = owk_real_accumulator_add(sums[i], row.at[i]);
        });
#pragma unroll
    for (int i = 0; i < Pack::WIDTH; i++)
        means.at[i] = static_cast<owk_value>(
            owk_real_accumulator_divide(sums[i], static_cast<double>(owk_max(size, 1))));
    return size;
}

template <class Pack>
OWK_DEVICE int64_t find_max(const owk_bags &bags, int64_t bag, int64_t column, Pack &maxima) {
    int64_t winners[Pack::WIDTH] = {};
    const int64_t size = each_entry<Pack>(
        bags, bag, column, [&](int64_t, int64_t index, bool is_first, const Pack &row) {
#pragma unroll
            for (int i = 0; i < Pack::WIDTH; i++)
                if (is_first || row.at[i] > maxima.at[i]) {
                    maxima.at[i] = row.at[i];
                    winners[i] = index;
                }
        });
#pragma unroll
    for (int i = 0; i < Pack::WIDTH; i++)
        if (bags.winners)
            bags.winners[bag * bags.columns + column * Pack::WIDTH + i] = winners[i];
    return size;
}

template <class Pack>
__global__ void __launch_bounds__(OWK_BLOCK, 2) reduce_kernel(OWK_JOB reduce_job job) {
    const owk_bags &bags = job.bags;
    const auto [bag, column] = job.packs.divide(owk_grid_thread());
    if (bag >= bags.count)
        return;
    Pack result = {};
    const int64_t size = bags.mode == OWK_BAG_SUM    ? find_sum(bags, bag, column, result)
                         : bags.mode == OWK_BAG_MEAN ? find_mean(bags, bag, column, result)
                                                     : find_max(bags, bag, column, result);
    if (bags.columns > 0)
        result.store(bags.result, owk_grid_thread());
#pragma unroll
    for (int64_t *sizes : bags.sizes)
        if (sizes && column == 0)
            sizes[bag] = size;
}

/* The first place from 0 to `count` at which is_before(place) is false. */
template <class IsBefore> OWK_DEVICE int64_t bisect(int64_t count, IsBefore is_before) {
    int64_t low = 0;
    for (int64_t high = count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (is_before(middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct open_job {
    owk_bags bags;
    int64_t *bag_numbers, zero_count;
    owk_fault bad_offset, bad_index;
};

__global__ void __launch_bounds__(OWK_BLOCK) open_kernel(OWK_JOB open_job job) {
    const owk_bags &bags = job.bags;
    for (int64_t at = owk_grid_thread(); at < bags.start_count; at += owk_grid_threads()) {
        if (!owk_is_sound_start(&bags, at))
            job.bad_offset.raise({0, bags.starts[at], bags.entry_count});
        if (at < job.zero_count)
            bags.sizes[0][at] = bags.sizes[1][at] = 0;
    }
    for (int64_t entry = owk_grid_thread(); entry < bags.entry_count; entry += owk_grid_threads()) {
        if (static_cast<uint64_t>(bags.entries[entry]) >= static_cast<uint64_t>(bags.table_rows))
            job.bad_index.raise({0, bags.entries[entry], bags.table_rows});
        if (job.bag_numbers)
            job.bag_numbers[entry] =
                bisect(bags.count, [&](int64_t bag) { return bags.starts[bag] <= entry; }) - 1;
    }
}

/* Each row's key is its bag, or one past the last. */
struct sort_job {
    const int64_t *indices;
    int64_t rows, count, left_out;
    bool has_wide_keys;
    void *keys;
    uint32_t *order;
    int64_t *starts, *entries;
    owk_fault bad_index;

    OWK_DEVICE int64_t key(int64_t at) const {
        return has_wide_keys ? static_cast<const int64_t *>(keys)[at]
                             : static_cast<const uint32_t *>(keys)[at];
    }
};

__global__ void __launch_bounds__(OWK_BLOCK) key_kernel(OWK_JOB sort_job job) {
    for (int64_t row = owk_grid_thread(); row < job.rows; row += owk_grid_threads()) {
        const int64_t index = job.indices[row];
        const bool is_bag = static_cast<uint64_t>(index) < static_cast<uint64_t>(job.count);
        if (!is_bag && index != job.left_out)
            job.bad_index.raise({0, index, job.count});
        const int64_t key = is_bag && index != job.left_out ? index : job.count;
        if (job.has_wide_keys)
            static_cast<int64_t *>(job.keys)[row] = key;
        else
            static_cast<uint32_t *>(job.keys)[row] = static_cast<uint32_t>(key);
        job.order[row] = static_cast<uint32_t>(row);
    }
}

__global__ void __launch_bounds__(OWK_BLOCK) start_kernel(OWK_JOB sort_job job) {
    for (int64_t bag = owk_grid_thread(); bag <= job.count; bag += owk_grid_threads())
        job.starts[bag] = bisect(job.rows, [&](int64_t at) { return job.key(at) < bag; });
    for (int64_t at = owk_grid_thread(); at < job.rows; at += owk_grid_threads())
        job.entries[at] = job.order[at];
}

ow_status word_index(ow_dtype, owk_fault_detail found) {
    return owk_fail_bag_index(found.integer, found.limit);
}
ow_status word_offset(ow_dtype, owk_fault_detail found) {
    return owk_fail_bag_offset(found.integer, found.limit);
}

ow_status sort_rows(owk_call *call, sort_job &job) {
    if (job.rows > UINT32_MAX)
        return owk_fail(OW_ERROR_OVERFLOW,
                        "indices has %" PRId64 " entries, but a card sorts fewer than 2^32",
                        job.rows);
    const int bits = 64 - __builtin_clzll(static_cast<uint64_t>(job.count) | 1);
    owk_pair_buffers pairs = {};
    OWK_TRY(owk_take_pair_buffers(call, job.rows, {owk_plan_for_pairs(job.rows, bits)}, &pairs));
    OWK_TRY(owk_scratch_for(call, job.rows, &job.entries));
    OWK_TRY(owk_prepare_fault(call, word_index, &job.bad_index));
    job.has_wide_keys = bits > 32;
    job.keys = pairs.keys[0];
    job.order = pairs.values[0];
    OWK_TRY(owk_launch_for_items(call->device, key_kernel, job.rows, job));
    OWK_TRY(owk_radix_sort_pairs(call->device, &pairs, job.rows, bits));
    job.keys = pairs.keys[0];
    job.order = pairs.values[0];
    return OW_OK;
}

} // namespace

bool owk_reads_bag_table(const ow_tensor *table) {
    return owk_has_storage_type(table->dtype) && owk_has_aligned_elements(table);
}

ow_status owk_open_bags(owk_call *call, const owk_bags *bags, int64_t *bag_numbers,
                        int64_t zero_count) {
    open_job job = {*bags, bag_numbers, zero_count, {}, {}};
    OWK_TRY(owk_prepare_fault(call, word_offset, &job.bad_offset));
    OWK_TRY(owk_prepare_fault(call, word_index, &job.bad_index));
    const int64_t items = owk_max(owk_max(bags->start_count, bags->entry_count), 1);
    return owk_launch_for_items(call->device, open_kernel, items, job);
}

ow_status owk_fill_bags(owk_call *call, const int64_t *indices, int64_t left_out, owk_bags *bags) {
    sort_job job = {indices, bags->table_rows, bags->count, left_out, false,
                    nullptr, nullptr,          nullptr,     nullptr,  {}};
    OWK_TRY(owk_scratch_for(call, job.count + 1, &job.starts));
    if (job.rows > 0)
        OWK_TRY(sort_rows(call, job));
    bags->starts = job.starts;
    bags->entries = job.entries;
    return owk_launch_for_items(call->device, start_kernel, owk_max(job.count + 1, job.rows), job);
}

ow_status owk_reduce_bags(owk_call *call, const owk_bags *bags) {
    const int width = OWK_PACK_BYTES / owk_size_of(bags->dtype);
    const bool is_whole = bags->column_stride == 1 && bags->columns % width == 0 &&
                          bags->row_stride % width == 0 && owk_skew_of(bags->table) == 0 &&
                          owk_skew_of(bags->result) == 0;
    return owk_with_value_pack(bags->dtype, is_whole, [&](auto pack) {
        using Pack = decltype(pack);
        reduce_job job = {*bags, owk_divisor_of(bags->columns / Pack::WIDTH)};
        job.bags.row_stride /= Pack::WIDTH;
        return owk_launch(call->device, reduce_kernel<Pack>,
                          owk_ceil_div(bags->count * job.packs.value, OWK_BLOCK), job);
    });
}
