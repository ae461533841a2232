/* A thread for each sum, so that no two write to one place. */
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/cuda/values.cuh"
#include "kernels/ops/reduce/windows.h"

namespace {

struct windows_job {
    owk_windows windows;
    owk_divisor step;
    int64_t count;
    owk_indexer<OWK_WINDOW_OPERANDS> items;
};

__global__ void __launch_bounds__(OWK_BLOCK) sum_windows(OWK_JOB windows_job job) {
    const owk_windows &w = job.windows;
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const auto offsets = job.items.offsets(item);
        const int64_t index = offsets.of[OWK_WINDOW_INDEX];
        int64_t window = owk_min(job.step.divide(index).quotient, w.count - 1);
        owk_value sum = owk_value_of(0);
        for (int64_t at = index - window * w.step; window >= 0 && at < w.size; at += w.step) {
            const int64_t offset = window-- * w.window_stride + at * w.element_stride;
            sum = owk_add(sum, owk_read_as<OWK_COMPUTE, OWK_WIDTH>(
                                   w.data + offsets.of[OWK_WINDOWS] + offset));
        }
        owk_write_as<OWK_COMPUTE, OWK_WIDTH>(w.sums + offsets.of[OWK_WINDOW_SUM], sum);
    }
}

} // namespace

ow_status owk_sum_windows(owk_call *call, const owk_windows *windows, const owk_loop *loop) {
    const windows_job job = {*windows, owk_divisor_of(windows->step), owk_loop_count(loop),
                             owk_indexer_of<OWK_WINDOW_OPERANDS>(*loop)};
    return owk_launch_for_items(call->device, sum_windows, job.count, job);
}
