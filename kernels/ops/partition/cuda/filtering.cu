/* A warp takes a chunk of a row. A first launch counts what each chunk has before the threshold and
 * at it, and the sums of those counts tell the second where its elements go. */
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/cuda/prefix_sums.cuh"
#include "kernels/ops/partition/filtering.h"

namespace {

constexpr int CHUNK = 2048;
constexpr int WARPS = OWK_BLOCK / OWK_WARP;

struct filter_job {
    owk_filtering filtering;
    owk_key_format format;
    owk_divisor chunks; /* of each row */
    int64_t *counts;    /* two owk_prefix_sums for each row: before the threshold, and at it */
    bool is_counting;
};

__global__ void __launch_bounds__(OWK_BLOCK) threshold_filter_kernel(OWK_JOB filter_job job) {
    const owk_array_rows &rows = job.filtering.rows;
    const auto [row, chunk] = job.chunks.divide(int64_t{blockIdx.x} * WARPS + owk_warp());
    if (row >= rows.count)
        return;
    const bool keeps_all = !job.filtering.thresholds;
    const owk_key threshold =
        keeps_all ? owk_key{0} : owk_key_of(job.format, job.filtering.thresholds[row]);
    int64_t *befores = job.counts + 2 * row * (job.chunks.value + 1);
    int64_t *equals = befores + job.chunks.value + 1;
    int64_t before = job.is_counting ? 0 : befores[chunk];
    int64_t equal = job.is_counting ? 0 : equals[chunk];
    const int64_t ties = job.is_counting ? 0 : rows.kept - befores[job.chunks.value];

    const owk_key *input = static_cast<const owk_key *>(rows.input) + row * rows.length;
    const int64_t end = owk_min((chunk + 1) * CHUNK, rows.length);
    for (int64_t first = chunk * CHUNK; first < end; first += OWK_WARP) {
        const int64_t position = first + owk_lane();
        const bool is_real = position < end;
        const owk_key element = is_real ? input[position] : owk_key{0};
        const owk_key key = owk_key_of(job.format, element);
        const bool is_before =
            is_real &&
            (keeps_all || (job.filtering.descending ? key > threshold : key < threshold));
        const bool is_equal = is_real && !keeps_all && key == threshold;
        const unsigned lanes_before = __ballot_sync(OWK_ALL_LANES, is_before);
        const unsigned lanes_equal = __ballot_sync(OWK_ALL_LANES, is_equal);
        const int64_t tie = equal + owk_votes_before_lane(lanes_equal);
        const int64_t place = before + owk_votes_before_lane(lanes_before) + owk_min(tie, ties);
        if (!job.is_counting && (is_before || (is_equal && tie < ties)) && place < rows.kept) {
            static_cast<owk_key *>(rows.values)[row * rows.kept + place] = element;
            rows.indices[row * rows.kept + place] = position;
        }
        before += __popc(lanes_before);
        equal += __popc(lanes_equal);
    }
    if (job.is_counting && owk_lane() == 0) {
        befores[chunk] = before;
        equals[chunk] = equal;
    }
}

} // namespace

ow_status owk_filter_by_thresholds(owk_call *call, const owk_filtering *filtering) {
    const owk_array_rows &rows = filtering->rows;
    const int64_t chunks = owk_ceil_div(rows.length, CHUNK);
    const int64_t blocks = owk_ceil_div(rows.count * chunks, WARPS);
    filter_job job = {*filtering, owk_key_format_of(rows.dtype), owk_divisor_of(chunks), nullptr,
                      true};
    OWK_TRY(owk_scratch_for(call, 2 * rows.count * (chunks + 1), &job.counts));
    OWK_TRY(owk_launch(call->device, threshold_filter_kernel, blocks, job));
    OWK_TRY(owk_sum_prefixes(call->device, {job.counts, 2 * rows.count, chunks}));
    job.is_counting = false;
    return owk_launch(call->device, threshold_filter_kernel, blocks, job);
}
