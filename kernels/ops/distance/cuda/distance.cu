/* A block finds a square tile of distances. It brings a few coordinates of the tile's points into
 * shared memory at a time, and each thread meets four of the rows with four of the columns. */
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/cuda/values.cuh"
#include "kernels/ops/distance/distance.h"

namespace {

constexpr int SIDE_THREADS = 16, PER_THREAD = 4, SIDE = SIDE_THREADS * PER_THREAD, DEPTH = 16;
constexpr int RUN = 256; /* coordinates whose sum starts from 0, so that long points do not drift */
static_assert(SIDE_THREADS * SIDE_THREADS == OWK_BLOCK);

struct distance_job {
    owk_distances request;
    owk_indexer<OWK_DISTANCE_OPERANDS> batches;
    owk_divisor tiles_across, tiles_down;
    int64_t tiles;
};

/* The odd pitch spreads a point's coordinates over the banks. */
using slab = owk_value[DEPTH][SIDE + 1];
struct slabs {
    slab rows, columns;
};

/* What lies beyond the points is 0 on both sides, which adds to no norm. */
OWK_DEVICE void load_slab(slab &to, const owk_value *points, int64_t count, int64_t length,
                          int64_t first) {
#pragma unroll
    for (int i = 0; i < SIDE * DEPTH / OWK_BLOCK; i++) {
        const int point = (i * OWK_BLOCK + owk_thread()) / DEPTH, k = owk_thread() % DEPTH;
        to[k][point] = point < count && first + k < length ? points[point * length + first + k] : 0;
    }
}

__device__ __attribute__((noinline)) owk_value power(owk_value x, owk_value p) {
    return x == 0 ? 0 : OWK_REAL(pow)(x, p);
}

template <owk_distance_norm Norm> OWK_DEVICE owk_value combine(owk_value a, owk_value b) {
    if constexpr (Norm == OWK_CHEBYSHEV)
        return b > a || owk_is_nan(b) ? b : a;
    else
        return a + b;
}

template <owk_distance_norm Norm>
OWK_DEVICE owk_value accumulate(owk_value sum, owk_value difference, owk_value p) {
    const owk_value size = OWK_REAL(fabs)(difference);
    switch (Norm) {
    case OWK_HAMMING: return sum + (size > 0 ? 1 : size);
    case OWK_EUCLIDEAN: return OWK_REAL(fma)(difference, difference, sum);
    case OWK_MINKOWSKI: return sum + power(size, p);
    default: return combine<Norm>(sum, size);
    }
}

__device__ __attribute__((noinline)) void store_distance(const owk_distances &request, char *to,
                                                         owk_value total, const owk_value *x,
                                                         const owk_value *y) {
    const bool has_root = request.norm == OWK_EUCLIDEAN || request.norm == OWK_MINKOWSKI;
    if (has_root && !owk_is_sound_sum(total))
        total = owk_scaled_distance(x, y, request.length, request.p);
    else if (has_root)
        total = request.norm == OWK_EUCLIDEAN ? OWK_REAL(sqrt)(total) : power(total, 1 / request.p);
    owk_write_own(to, request.dtype, total);
}

struct thread_tile {
    owk_value at[PER_THREAD * PER_THREAD] = {};

    static OWK_DEVICE int row(int i) {
        return i / PER_THREAD * SIDE_THREADS + owk_thread() / SIDE_THREADS;
    }
    static OWK_DEVICE int column(int i) {
        return i % PER_THREAD * SIDE_THREADS + owk_thread() % SIDE_THREADS;
    }
};

template <owk_distance_norm Norm>
OWK_DEVICE thread_tile add_up(const owk_distances &request, const owk_value *rows,
                              int64_t row_count, const owk_value *columns, int64_t column_count) {
    slabs &shared = owk_shared<slabs>();
    thread_tile totals;
    for (int64_t run = 0; run < request.length; run += RUN) {
        thread_tile sums;
        for (int64_t first = run; first < owk_min(run + RUN, request.length); first += DEPTH) {
            __syncthreads();
            load_slab(shared.rows, rows, row_count, request.length, first);
            load_slab(shared.columns, columns, column_count, request.length, first);
            __syncthreads();
            const int depth = static_cast<int>(owk_min(DEPTH, request.length - first));
#pragma unroll 2
            for (int k = 0; k < depth; k++)
#pragma unroll
                for (int i = 0; i < PER_THREAD * PER_THREAD; i++) {
                    const owk_value difference = shared.rows[k][thread_tile::row(i)] -
                                                 shared.columns[k][thread_tile::column(i)];
                    sums.at[i] = accumulate<Norm>(sums.at[i], difference, request.p);
                }
        }
#pragma unroll
        for (int i = 0; i < PER_THREAD * PER_THREAD; i++)
            totals.at[i] = combine<Norm>(totals.at[i], sums.at[i]);
    }
    return totals;
}

template <owk_distance_norm Norm>
__global__ void __launch_bounds__(OWK_BLOCK, 1) distances_kernel(OWK_JOB distance_job job) {
    const owk_distances &request = job.request;
    const int64_t length = request.length;
    for (int64_t tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
        const owk_quotient across = job.tiles_across.divide(tile);
        const owk_quotient down = job.tiles_down.divide(across.quotient);
        const int64_t top = down.remainder * SIDE, left = across.remainder * SIDE;
        if (request.is_condensed && left < top)
            continue;
        const auto offsets = job.batches.offsets(down.quotient);
        const auto *rows =
            reinterpret_cast<const owk_value *>(request.row_points + offsets.of[OWK_DISTANCE_ROWS]);
        const auto *columns = reinterpret_cast<const owk_value *>(request.column_points +
                                                                  offsets.of[OWK_DISTANCE_COLUMNS]);
        const thread_tile totals = add_up<Norm>(request, rows + top * length, request.rows - top,
                                                columns + left * length, request.columns - left);
        char *matrix = request.result + offsets.of[OWK_DISTANCE_RESULT];
#pragma unroll
        for (int i = 0; i < PER_THREAD * PER_THREAD; i++) {
            const int64_t row = top + thread_tile::row(i), column = left + thread_tile::column(i);
            if (row < (request.is_condensed ? column : request.rows) && column < request.columns)
                store_distance(request, matrix + owk_distance_offset(&request, row, column),
                               totals.at[i], rows + row * length, columns + column * length);
        }
    }
}

} // namespace

ow_status owk_find_distances(owk_call *call, const owk_distances *request,
                             const owk_loop *batches) {
    const int64_t across = owk_ceil_div(request->columns, SIDE),
                  down = owk_ceil_div(request->rows, SIDE);
    const distance_job job = {*request, owk_indexer_of<OWK_DISTANCE_OPERANDS>(*batches),
                              owk_divisor_of(across), owk_divisor_of(down),
                              owk_loop_count(batches) * down * across};
    void (*const kernels[])(distance_job) = {
        distances_kernel<OWK_HAMMING>, distances_kernel<OWK_MANHATTAN>,
        distances_kernel<OWK_EUCLIDEAN>, distances_kernel<OWK_CHEBYSHEV>,
        distances_kernel<OWK_MINKOWSKI>};
    return owk_launch(call->device, kernels[request->norm], owk_grid_for(call->device, job.tiles),
                      job);
}
