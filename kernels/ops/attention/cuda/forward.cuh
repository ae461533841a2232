/* A block's queries go through the keys a tile at a time, with an online softmax. Where the queries
 * are too few to fill the card, as in decoding, the keys are split among blocks too, and a second
 * kernel combines what those leave. */
#pragma once

#include "kernels/ops/attention/cuda/tiles.cuh"

namespace {

constexpr int64_t LEAST_SPLIT = 4 * TILE_COLUMNS, BLOCKS_PER_MULTIPROCESSOR = 4;

struct forward_job : tile_job {
    int64_t splits, split_keys;
    owk_value *partial; /* for each item, split and query: its sums, its max and its total */

    OWK_DEVICE owk_value *partial_row(int64_t item, int64_t split, int64_t query) const {
        return partial + ((item * splits + split) * layout.queries + query) * (layout.width + 2);
    }
};

/* What a softmax subtracts from the scores. While all are hidden, it must still be finite. */
OWK_DEVICE owk_value shift_for(owk_value max) { return max == HIDDEN ? 0 : max; }

OWK_DEVICE owk_value normalized(owk_value sum, owk_value total) {
    return total == 0 ? 0 : sum * (1 / total);
}

OWK_DEVICE void write_logsumexp(owk_plane matrix, int64_t query, owk_value max, owk_value total) {
#if OWK_WIDTH == 4
    const owk_value logarithm = logf(total);
#else
    const owk_value logarithm = log(total);
#endif
    if (matrix.data)
        owk_store_aligned(owk_entry(matrix, query, 0), total == 0 ? 0 : max + logarithm);
}

/* Of a thread's two rows. Each lane of the four keeps a total of its own. */
struct online_softmax {
    owk_value max[2] = {HIDDEN, HIDDEN}, total[2] = {};

    /* Turns the scores into weights, and brings what came before to the same scale. */
    OWK_DEVICE void weigh(fragment &scores, fragment (&sums)[SLAB_TILES]) {
        owk_value greatest[] = {max[0], max[1]}, shift[2], decay[2];
#pragma unroll
        for (int i = 0; i < HELD; i++)
            greatest[half_of(i)] = owk_greater{}(greatest[half_of(i)], scores.at[i]);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            greatest[half] = owk_reduce_lanes(greatest[half], owk_greater{}, QUAD);
            shift[half] = shift_for(greatest[half]);
            decay[half] = exponential(max[half] - shift[half]);
            max[half] = greatest[half];
            total[half] *= decay[half];
        }
#pragma unroll
        for (int i = 0; i < HELD; i++) {
            scores.at[i] = exponential(scores.at[i] - shift[half_of(i)]);
            total[half_of(i)] += scores.at[i];
#pragma unroll
            for (fragment &each : sums)
                each.at[i] *= decay[half_of(i)];
        }
    }
};

template <class Cores>
__global__ __launch_bounds__(THREADS, 2) void forward_kernel(OWK_JOB forward_job job) {
    using tiles = tiles_of<Cores>;
    const owk_attention_layout &a = job.layout;
    block_number block = {job.first_block + blockIdx.x};
    const range columns = {block.next(job.slabs) * SLAB, a.width};
    const int64_t split = block.next(job.splits);
    /* The last queries come first, since under a causal mask they take the longest. */
    const range queries = {(job.tiles - 1 - block.next(job.tiles)) * TILE_ROWS, a.queries};
    const int64_t first_key = split * job.split_keys;
    const int64_t seen = owk_keys_seen(&a, queries.first + queries.count(TILE_ROWS));
    score_tile tile = {
        block.rest, queries, {first_key, owk_min(first_key + job.split_keys, seen)}, false};
    enter_item(a, tile.item);

    online_softmax softmax;
    fragment sums[SLAB_TILES] = {};
#pragma unroll 1
    for (; tile.other.first < tile.other.end; tile.other.first += TILE_COLUMNS) {
        fragment scores =
            tiles::dots(job, QUERY, queries, KEY, tile.other, 0, tile.other.first > first_key);
        if (tiles::warp_has_rows(queries)) {
            finish_scores<Cores>(job, tile, scores);
            softmax.weigh(scores, sums);
            if (a.dropout_threshold)
                drop(job, draw_kept(a, tile), scores);
        }
        tiles::add_rows(job, sums, queries, scores, VALUE, tile.other, columns);
    }

    const bool is_whole = job.splits == 1;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int64_t query = queries.first + thread_row() + 8 * half;
        softmax.total[half] = owk_reduce_lanes(softmax.total[half], owk_plus{}, QUAD);
        if (query >= a.queries || thread_column() > 0 || columns.first > 0)
            continue;
        if (is_whole) {
            write_logsumexp(matrix_of(a, LOGSUMEXP), query, softmax.max[half], softmax.total[half]);
        } else {
            job.partial_row(tile.item, split, query)[a.width] = softmax.max[half];
            job.partial_row(tile.item, split, query)[a.width + 1] = softmax.total[half];
        }
    }
#pragma unroll
    for (int i = 0; i < HELD; i++)
#pragma unroll
        for (fragment &each : sums)
            each.at[i] = normalized(each.at[i], is_whole ? softmax.total[half_of(i)] : 1);
    const owk_plane output =
        is_whole ? matrix_of(a, OUTPUT)
                 : owk_plane{reinterpret_cast<char *>(job.partial_row(tile.item, split, 0)),
                             (a.width + 2) * OWK_WIDTH, OWK_WIDTH};
    tiles::write_slab(sums, output, is_whole ? Cores::DTYPE : OWK_COMPUTE, queries, columns);
}

/* A thread for each element of the output. */
template <class Cores> __global__ void combine_kernel(OWK_JOB forward_job job) {
    const owk_attention_layout &a = job.layout;
    const int64_t count = a.items * a.queries * a.width;
    for (int64_t at = owk_grid_thread(); at < count; at += owk_grid_threads()) {
        block_number place = {at};
        const int64_t column = place.next(a.width), query = place.next(a.queries),
                      item = place.rest;
        owk_value max = HIDDEN, total = 0, sum = 0;
        for (int64_t split = 0; split < job.splits; split++)
            max = owk_greater{}(max, job.partial_row(item, split, query)[a.width]);
        for (int64_t split = 0; split < job.splits; split++) {
            const owk_value *row = job.partial_row(item, split, query);
            const owk_value decay = exponential(row[a.width] - shift_for(max));
            total += decay * row[a.width + 1];
            sum += decay * row[column];
        }
        owk_store_aligned(owk_entry(owk_matrix_of(&a, OUTPUT, item), query, column),
                          Cores::narrow(normalized(sum, total)));
        if (column == 0)
            write_logsumexp(owk_matrix_of(&a, LOGSUMEXP, item), query, max, total);
    }
}

template <class Cores> ow_status run_forward(owk_call *call, const owk_attention_layout &a) {
    forward_job job = {tile_job_of<Cores>(a, owk_ceil_div(a.depth, TILE_COLUMNS)), 1, a.keys,
                       nullptr};
    job.tiles = owk_ceil_div(a.queries, TILE_ROWS);
    job.slabs = owk_max(owk_ceil_div(a.width, SLAB), 1);
    const int64_t blocks = a.items * job.tiles * job.slabs, seen = owk_keys_seen(&a, a.queries);
    const int64_t room = BLOCKS_PER_MULTIPROCESSOR * owk_cuda_multiprocessors(call->device.index);
    const int64_t splits = a.width > 0 ? owk_min(room / blocks, seen / LEAST_SPLIT) : 1;
    if (splits <= 1)
        return launch_tiles<Cores>(call->device, forward_kernel<Cores>, job, blocks);
    job.split_keys = owk_round_up(owk_ceil_div(seen, splits), TILE_COLUMNS);
    job.splits = owk_ceil_div(seen, job.split_keys);
    OWK_TRY(owk_scratch_for(call, a.items * job.splits * a.queries * (a.width + 2), &job.partial));
    OWK_TRY(launch_tiles<Cores>(call->device, forward_kernel<Cores>, job, blocks * job.splits));
    return owk_launch_for_items(call->device, combine_kernel<Cores>, a.items * a.queries * a.width,
                                job);
}

} // namespace
