/* A linear layer whose weights are narrower than its sums, which cuBLAS does not take. Both factors
 * are adjacent along the depth. They are loaded eight elements at a time, and widened in registers.
 *
 * With few rows, reading the weights is the whole cost, and a warp takes two of their columns. With
 * more, a block takes a tile of 128 by 128, and each thread keeps 8 by 8 sums. */
#pragma once

#include <math.h>

#include "kernels/lib/cuda/conversion.cuh"
#include "kernels/lib/cuda/warp.cuh"
#include "kernels/lib/gemm/cuda/elements.cuh"

#if OWK_WIDTH == 4
namespace {
namespace mixed {

constexpr int EIGHT = 8;

struct stored_eight {
    owk_word16 low, high;
};

struct eight_values {
    owk_value at[EIGHT];
};

/* Of one factor, whose rows run along the depth. */
struct factor {
    const char *data;
    int64_t count, step;
    ow_dtype dtype;
    int size;

    /* A row past the last, whose sums are dropped, is the last again. */
    OWK_DEVICE stored_eight load(int64_t row, int64_t k) const {
        const char *from = data + owk_min(row, count - 1) * step + k * size;
        stored_eight stored = {};
        if (size == 1)
            stored.low.low = owk_load_aligned<uint64_t>(from);
        else
            stored.low = owk_load_aligned<owk_word16>(from);
        if (size == 4)
            stored.high = owk_load_aligned<owk_word16>(from + sizeof(owk_word16));
        return stored;
    }
};

struct layer {
    owk_product product;
    factor left, right;
};

template <ow_dtype Dtype> OWK_DEVICE eight_values widen_as(owk_word16 stored) {
    const auto elements = owk_bit_cast<owk_pack<owk_bits<Dtype>>>(stored);
    eight_values values;
#pragma unroll
    for (int i = 0; i < EIGHT; i++)
        values.at[i] = owk_bit_cast<owk_value>(owk_converted<OWK_COMPUTE, Dtype>(elements.at[i]));
    return values;
}

#define OWK_WIDEN_CASE(own, name, size, kind, compute, ...)                                        \
    if constexpr ((compute) == OWK_COMPUTE && (size) < 4)                                          \
        if (dtype == (own))                                                                        \
            return widen_as<(size) < 4 ? (own) : OW_INT8>(stored);

__device__ __attribute__((noinline)) eight_values widen_rare(owk_word16 stored, ow_dtype dtype) {
    OWK_FOR_EACH_DTYPE(OWK_WIDEN_CASE)
    return {};
}

OWK_DEVICE eight_values widen(stored_eight stored, ow_dtype dtype) {
    if (dtype == OWK_COMPUTE)
        return owk_bit_cast<eight_values>(stored);
    if (dtype == OW_INT8)
        return widen_as<OW_INT8>(stored.low);
    if (OWK_COMPUTE == OW_FLOAT32 && dtype == OW_BFLOAT16)
        return widen_as<OW_BFLOAT16>(stored.low);
    if (OWK_COMPUTE == OW_FLOAT32 && dtype == OW_FLOAT16)
        return widen_as<OW_FLOAT16>(stored.low);
    return widen_rare(stored.low, dtype);
}

/* The build contracts nothing by itself. */
OWK_DEVICE owk_value multiply_add(owk_value a, owk_value b, owk_value sum) {
#ifdef OWK_COMPUTES_FLOAT
    return fmaf(a, b, sum);
#else
    return owk_add_product(sum, a, b);
#endif
}

OWK_DEVICE void finish(const owk_product &product, int64_t row, int64_t column, owk_value sum) {
    if (row < product.rows && column < product.columns)
        owk_finish_entry(product, sum, owk_entry(product.matrices[OWK_ADDEND], row, column),
                         owk_entry(product.matrices[OWK_OUT], row, column));
}

constexpr int WARP_ROWS = 4, WARP_COLUMNS = 2, LOADS = 2, FEW_ROWS = 32;
constexpr int BLOCK_COLUMNS = OWK_BLOCK / OWK_WARP * WARP_COLUMNS, WARP_DEPTH = OWK_WARP * EIGHT;

__global__ void __launch_bounds__(OWK_BLOCK, 2) few_rows_kernel(OWK_JOB layer job) {
    const int64_t top = int64_t{blockIdx.y} * WARP_ROWS, depth = job.product.depth;
    const int64_t side = int64_t{blockIdx.x} * BLOCK_COLUMNS + owk_warp() * WARP_COLUMNS;
    owk_value sums[WARP_ROWS][WARP_COLUMNS] = {};
    for (int64_t first = owk_lane() * EIGHT; first < depth; first += LOADS * WARP_DEPTH) {
        stored_eight stored[LOADS][WARP_COLUMNS] = {};
#pragma unroll
        for (int i = 0; i < LOADS * WARP_COLUMNS; i++)
            if (const int64_t k = first + i / WARP_COLUMNS * WARP_DEPTH; k < depth)
                stored[i / WARP_COLUMNS][i % WARP_COLUMNS] =
                    job.right.load(side + i % WARP_COLUMNS, k);
#pragma unroll
        for (int load = 0; load < LOADS; load++) {
            const int64_t k = first + load * WARP_DEPTH;
            if (k >= depth)
                break;
            const eight_values weights[] = {widen(stored[load][0], job.right.dtype),
                                            widen(stored[load][1], job.right.dtype)};
#pragma unroll
            for (int row = 0; row < WARP_ROWS; row++) {
                if (top + row >= job.left.count)
                    break;
                const eight_values values = widen(job.left.load(top + row, k), job.left.dtype);
#pragma unroll
                for (int i = 0; i < EIGHT * WARP_COLUMNS; i++) {
                    owk_value &sum = sums[row][i % WARP_COLUMNS];
                    sum = multiply_add(values.at[i / WARP_COLUMNS],
                                       weights[i % WARP_COLUMNS].at[i / WARP_COLUMNS], sum);
                }
            }
        }
    }
    owk_value own = 0;
#pragma unroll
    for (int i = 0; i < WARP_ROWS * WARP_COLUMNS; i++) {
        if (top + i / WARP_COLUMNS >= job.left.count)
            break;
        const owk_value sum = owk_reduce_lanes(
            sums[i / WARP_COLUMNS][i % WARP_COLUMNS],
            [](owk_value a, owk_value b) { return owk_add(a, b); }, OWK_WARP);
        own = owk_lane() == i ? sum : own;
    }
    if (owk_lane() < WARP_ROWS * WARP_COLUMNS)
        finish(job.product, top + owk_lane() / WARP_COLUMNS, side + owk_lane() % WARP_COLUMNS, own);
}

constexpr int TILE = 128, SIDE = 16, TILE_DEPTH = 2 * EIGHT, FOUR = 4;

/* A thread's eight rows, or columns, are two fours, half a tile apart. */
using four_values = owk_pack<owk_value, FOUR>;
using slice = four_values[TILE_DEPTH][TILE / FOUR];

struct slices {
    slice left, right;
};

OWK_DEVICE int place_of(int thread, int i) {
    return i / FOUR * (TILE / 2) + thread * FOUR + i % FOUR;
}

OWK_DEVICE void store_eight(slice &to, eight_values values) {
    const int place = owk_thread() % TILE, first = owk_thread() / TILE * EIGHT;
#pragma unroll
    for (int i = 0; i < EIGHT; i++)
        to[first + i][place / FOUR].at[place % FOUR] = values.at[i];
}

OWK_DEVICE void add_slices(owk_value (&sums)[EIGHT][EIGHT], const slices &held) {
    const int row = owk_thread() / SIDE, column = owk_thread() % SIDE;
#pragma unroll 2
    for (int k = 0; k < TILE_DEPTH; k++) {
        const four_values left[] = {held.left[k][row], held.left[k][row + SIDE]};
        const four_values right[] = {held.right[k][column], held.right[k][column + SIDE]};
#pragma unroll
        for (int i = 0; i < EIGHT; i++)
#pragma unroll
            for (int j = 0; j < EIGHT; j++)
                sums[i][j] = multiply_add(left[i / FOUR].at[i % FOUR], right[j / FOUR].at[j % FOUR],
                                          sums[i][j]);
    }
}

/* The sums leave through shared memory, a row of each thread's at a time, so that neighbouring
 * threads write neighbouring results. */
OWK_DEVICE void finish_tile(const owk_product &product, const owk_value (&sums)[EIGHT][EIGHT],
                            slice &rows, int64_t top, int64_t side) {
#pragma unroll
    for (int i = 0; i < EIGHT; i++) {
#pragma unroll
        for (int j = 0; j < EIGHT; j++)
            rows[owk_thread() / SIDE][owk_thread() % SIDE + j / FOUR * SIDE].at[j % FOUR] =
                sums[i][j];
        __syncthreads();
        const int column = owk_thread() % TILE;
#pragma unroll 1
        for (int row = owk_thread() / TILE; row < SIDE; row += OWK_BLOCK / TILE)
            finish(product, top + place_of(row, i), side + column,
                   rows[row][column / FOUR].at[column % FOUR]);
        __syncthreads();
    }
}

/* The next slice's loads are in flight while this one is multiplied. */
__global__ void __launch_bounds__(OWK_BLOCK, 1) many_rows_kernel(OWK_JOB layer job) {
    const int64_t top = int64_t{blockIdx.y} * TILE, side = int64_t{blockIdx.x} * TILE;
    const int64_t depth = job.product.depth;
    const int place = owk_thread() % TILE, own_depth = owk_thread() / TILE * EIGHT;
    slices &held = owk_shared<slices>();
    owk_value sums[EIGHT][EIGHT] = {};
    for (int64_t k = 0; k < depth + TILE_DEPTH; k += TILE_DEPTH) {
        const bool is_inside = k + own_depth < depth;
        const stored_eight left =
            is_inside ? job.left.load(top + place, k + own_depth) : stored_eight{};
        const stored_eight right =
            is_inside ? job.right.load(side + place, k + own_depth) : stored_eight{};
        if (k > 0)
            add_slices(sums, held);
        __syncthreads();
        if (k >= depth)
            break;
        store_eight(held.left, widen(left, job.left.dtype));
        store_eight(held.right, widen(right, job.right.dtype));
        __syncthreads();
    }
    finish_tile(job.product, sums, held.left, top, side);
}

/* False unless each eight of it is adjacent and aligned. */
inline bool describe(owk_plane rows, int64_t count, ow_dtype dtype, factor *described) {
    const int size = owk_size_of(dtype), alignment = size == 1 ? EIGHT : OWK_PACK_BYTES;
    *described = {rows.data, count, rows.row_stride, dtype, size};
    return rows.column_stride == size && owk_is_aligned(rows.data, alignment) &&
           rows.row_stride % alignment == 0;
}

} // namespace mixed

/* A side that is short gives the rows. With none, the rows are adjacent in the result. */
bool is_better_transposed(const owk_product &product) {
    if (owk_min(product.rows, product.columns) <= mixed::FEW_ROWS)
        return product.columns < product.rows;
    const owk_plane out = product.matrices[OWK_OUT];
    return owk_abs(out.row_stride) < owk_abs(out.column_stride);
}

/* As owk_multiply_by_cublas. */
ow_status owk_multiply_mixed(owk_call *call, owk_products *products, bool *is_done) {
    const owk_product &first = products->first;
    *is_done = false;
    if (!owk_has_mixed_factors(&first) || owk_loop_count(&products->batch) > 1 ||
        first.depth == 0 || first.depth % mixed::EIGHT != 0)
        return OW_OK;
    if (is_better_transposed(first))
        owk_transpose_products(products);
    mixed::layer job = {first, {}, {}};
    const bool is_few = first.rows <= mixed::FEW_ROWS;
    const owk_launch_shape shape = {
        {owk_ceil_div(first.columns, is_few ? mixed::BLOCK_COLUMNS : mixed::TILE),
         owk_ceil_div(first.rows, is_few ? mixed::WARP_ROWS : mixed::TILE), 1},
        OWK_BLOCK,
        0};
    *is_done = shape.blocks[0] <= INT32_MAX && shape.blocks[1] <= OWK_MOST_BLOCKS_YZ &&
               mixed::describe(first.matrices[OWK_LEFT], first.rows,
                               owk_input_dtype(&first, OWK_LEFT), &job.left) &&
               mixed::describe(owk_transposed(first.matrices[OWK_RIGHT]), first.columns,
                               owk_input_dtype(&first, OWK_RIGHT), &job.right);
    if (!*is_done)
        return OW_OK;
    return owk_launch_shaped(call->device,
                             is_few ? mixed::few_rows_kernel : mixed::many_rows_kernel, shape, job);
}

} // namespace
#endif
