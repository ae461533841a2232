/* Each gradient has a launch of its own, whose blocks find the weights again from the scores and
 * their logsumexp. That repeats some products, but no two blocks add to the same element. */
#pragma once

#include "kernels/ops/attention/cuda/tiles.cuh"

namespace {

/* With dW the gradient of the weights W, that of the scores is W (dW - delta). */
struct query_terms {
    owk_value logsumexp, delta;
};

struct backward_job : tile_job {
    int gradient;       /* GRAD_QUERY, GRAD_KEY or GRAD_VALUE */
    query_terms *terms; /* for each item and query */
};

/* A warp for each query, whose delta is its output times that output's gradient. */
template <class Cores> __global__ void terms_kernel(OWK_JOB backward_job job) {
    const owk_attention_layout &a = job.layout;
    for (int64_t row = owk_grid_thread() / OWK_WARP; row < a.items * a.queries;
         row += owk_grid_threads() / OWK_WARP) {
        const int64_t item = row / a.queries, query = row % a.queries;
        const owk_plane output = owk_matrix_of(&a, OUTPUT, item);
        const owk_plane grad = owk_matrix_of(&a, GRAD_OUTPUT, item);
        owk_value delta = 0;
        for (int64_t column = owk_lane(); column < a.width; column += OWK_WARP) {
            using word = typename Cores::word;
            delta += Cores::widen(owk_load_aligned<word>(owk_entry(output, query, column))) *
                     Cores::widen(owk_load_aligned<word>(owk_entry(grad, query, column)));
        }
        delta = owk_warp_reduce(delta, owk_plus{});
        const char *logsumexp = owk_entry(owk_matrix_of(&a, LOGSUMEXP, item), query, 0);
        if (owk_lane() == 0)
            job.terms[row] = {owk_load_aligned<owk_value>(logsumexp), delta};
    }
}

struct tile_terms {
    query_terms of[TILE_ROWS];
};

/* The barriers of the next product publish them. */
OWK_DEVICE void stage_terms(const backward_job &job, const score_tile &tile) {
    const int64_t query = (tile.owns_keys ? tile.other.first : tile.own.first) + owk_thread();
    if (owk_thread() < TILE_ROWS)
        owk_shared<tile_terms>().of[owk_thread()] =
            query < job.layout.queries ? job.terms[tile.item * job.layout.queries + query]
                                       : query_terms{};
}

OWK_DEVICE const query_terms &terms_of(const score_tile &tile, int i) {
    return owk_shared<tile_terms>()
        .of[tile.owns_keys ? thread_column() + column_of(i) : thread_row() + row_of(i)];
}

/* What a tile weighs the other side's rows by: the weights for the values' gradient, and else the
 * gradient of the scores. */
template <class Cores>
OWK_DEVICE fragment factors_of(const backward_job &job, const score_tile &tile, bool are_staged) {
    using tiles = tiles_of<Cores>;
    const owk_attention_layout &a = job.layout;
    const bool owns_keys = tile.owns_keys;
    stage_terms(job, tile);
    const unsigned kept = a.dropout_threshold ? draw_kept(a, tile) : ~0U;
    fragment weights = tiles::dots(job, owns_keys ? KEY : QUERY, tile.own, owns_keys ? QUERY : KEY,
                                   tile.other, 0, are_staged);
    finish_scores<Cores>(job, tile, weights);
#pragma unroll
    for (int i = 0; i < HELD; i++)
        weights.at[i] =
            weights.at[i] == HIDDEN ? 0 : exponential(weights.at[i] - terms_of(tile, i).logsumexp);
    if (job.gradient == GRAD_VALUE) {
        drop(job, kept, weights);
        return weights;
    }
    fragment grads =
        tiles::dots(job, owns_keys ? VALUE : GRAD_OUTPUT, tile.own, owns_keys ? GRAD_OUTPUT : VALUE,
                    tile.other, static_cast<int>(owk_ceil_div(a.depth, TILE_COLUMNS)), are_staged);
    drop(job, kept, grads);
#pragma unroll
    for (int i = 0; i < HELD; i++)
        grads.at[i] = weights.at[i] * (grads.at[i] - terms_of(tile, i).delta);
    return grads;
}

template <class Cores>
__global__ __launch_bounds__(THREADS) void backward_kernel(OWK_JOB backward_job job) {
    using tiles = tiles_of<Cores>;
    const owk_attention_layout &a = job.layout;
    const owk_head_matrices &result = a.operands[job.gradient];
    const bool owns_keys = job.gradient != GRAD_QUERY;
    const int weighed = !owns_keys ? KEY : job.gradient == GRAD_KEY ? QUERY : GRAD_OUTPUT;
    block_number block = {job.first_block + blockIdx.x};
    const range columns = {block.next(job.slabs) * SLAB, result.columns};
    const range own = {block.next(job.tiles) * TILE_ROWS, result.rows};
    const bool writes_scores =
        !owns_keys && a.operands[GRAD_SCORES].first.data && columns.first == 0;
    range others = {0, a.keys};
    if (owns_keys)
        others = {a.is_causal ? own.first : 0, a.queries};
    else if (!writes_scores)
        others.end = owk_keys_seen(&a, own.first + own.count(TILE_ROWS));

    fragment sums[SLAB_TILES] = {};
    score_tile tile = {block.rest * result.group, own, others, owns_keys};
    bool are_staged = false;
#pragma unroll 1
    for (int64_t left = a.queries > 0 ? result.group : 1; left > 0; left--, tile.item++) {
        enter_item(a, tile.item);
#pragma unroll 1
        for (tile.other = others; tile.other.first < others.end; tile.other.first += TILE_COLUMNS) {
            const fragment factors = factors_of<Cores>(job, tile, are_staged);
            are_staged = !writes_scores; /* a write takes the shared memory */
            if (writes_scores)
                tiles::write(factors, matrix_of(a, GRAD_SCORES), a.operands[GRAD_SCORES].dtype, own,
                             tile.other);
            tiles::add_rows(job, sums, own, factors, weighed, tile.other, columns);
        }
    }
#pragma unroll
    for (int i = 0; i < HELD; i++)
#pragma unroll
        for (fragment &each : sums)
            each.at[i] *= job.gradient == GRAD_VALUE ? 1 : job.scale;
    tiles::write_slab(sums, matrix_of(a, job.gradient), Cores::DTYPE, own, columns);
}

template <class Cores> ow_status run_backward(owk_call *call, const owk_attention_layout &a) {
    const int64_t own_tiles =
        owk_ceil_div(a.depth, TILE_COLUMNS) + owk_ceil_div(a.width, TILE_COLUMNS);
    backward_job job = {tile_job_of<Cores>(a, own_tiles), GRAD_QUERY, nullptr};
    if (const int64_t rows = a.items * a.queries; rows > 0) {
        OWK_TRY(owk_scratch_for(call, rows, &job.terms));
        OWK_TRY(owk_launch_for_items(call->device, terms_kernel<Cores>, rows * OWK_WARP, job));
    }
    for (; job.gradient <= GRAD_VALUE; job.gradient++) {
        const owk_head_matrices &result = a.operands[job.gradient];
        job.tiles = owk_ceil_div(job.gradient == GRAD_QUERY ? a.queries : a.keys, TILE_ROWS);
        job.slabs = owk_ceil_div(result.columns, SLAB);
        OWK_TRY(launch_tiles<Cores>(call->device, backward_kernel<Cores>, job,
                                    a.items / result.group * job.tiles * job.slabs));
    }
    return OW_OK;
}

} // namespace
