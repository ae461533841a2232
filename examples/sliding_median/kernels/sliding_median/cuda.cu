/* A thread for each window. It finds the median's key a bit at a time, by counting, so it needs no
 * memory of its own, and neighbouring threads read neighbouring elements. */
#include "sliding_median_kernels.h"

namespace {

enum { SELF, VALUES, INDICES };

struct sliding {
    ow_rows rows;
    int64_t window, windows_in_row;
};

/* Counted up from the least key that the element's size holds. */
__device__ uint64_t rank_key(const ow_row &row, int64_t at) {
    const uint64_t half = uint64_t{1} << (8 * row.format.size - 1);
    return static_cast<uint64_t>(ow_load_key(row.format, ow_element(row, at))) + half;
}

__device__ int64_t find_median(const ow_row &row, int64_t start, int64_t end) {
    for (int64_t at = start; at < end; at++)
        if (ow_is_nan(row.format, ow_element(row, at)))
            return at;

    /* The median's is the greatest key that has no more than `rank` elements below it. */
    const int64_t rank = (end - start - 1) / 2;
    uint64_t key = 0;
    int64_t passed = 0;
    for (int bit = 8 * row.format.size - 1; bit >= 0; bit--) {
        const uint64_t tried = key | uint64_t{1} << bit;
        int64_t below = 0;
        for (int64_t at = start; at < end; at++)
            below += rank_key(row, at) < tried;
        if (below <= rank) {
            key = tried;
            passed = below;
        }
    }
    for (int64_t at = start;; at++)
        if (rank_key(row, at) == key && passed++ == rank)
            return at;
}

__global__ void slide(OW_JOB sliding job) {
    const int64_t items = job.rows.count * job.windows_in_row;
    for (int64_t item = ow_first_item(); item < items; item += ow_item_step()) {
        const int64_t row = item / job.windows_in_row, start = item % job.windows_in_row;
        const ow_row self = ow_row_at(&job.rows, SELF, row);
        const ow_row values = ow_row_at(&job.rows, VALUES, row);
        const ow_row indices = ow_row_at(&job.rows, INDICES, row);
        const int64_t median = find_median(self, start, start + job.window);
        ow_copy_element(self.format, ow_element(values, start), ow_element(self, median));
        ow_store_integer(indices.format, ow_element(indices, start), median);
    }
}

} // namespace

ow_status OW_KERNEL(sliding_median)(ow_context *call, const sliding_median_args *args) {
    sliding job;
    OW_TRY(ow_rows_along(&job.rows, args->dim,
                         OW_TENSORS(args->self, ow_result(call, 0), ow_result(call, 1))));
    job.window = args->window;
    job.windows_in_row = ow_row_at(&job.rows, VALUES, 0).length;
    return ow_launch_for_items(call, slide, job.rows.count * job.windows_in_row, job);
}
