/* cuBLAS does the products that it can, and mixed.cuh some more. For the rest, a block takes a
 * square tile of a result, and brings the two matrices through shared memory, widened, a square at
 * a time. */

#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/gemm/cuda/cublas.cuh"
#include "kernels/lib/gemm/cuda/mixed.cuh"

namespace {

constexpr int SIDE = 16, EACH = 2; /* SIDE x SIDE threads have EACH x EACH sums each */
constexpr int TILE = SIDE * EACH;
static_assert(SIDE * SIDE == OWK_BLOCK);

struct product_job {
    owk_product first;
    int64_t tiles;
    owk_divisor tiles_each, tiles_across;
    owk_indexer<OWK_MAX_OPERANDS> batch;
};

using square = owk_value[TILE][TILE + 1]; /* the extra one spreads a column over the banks */

struct squares {
    square left, right;
};

/* Neighbouring threads read along the shorter stride. Beyond the matrix it holds zeros. */
OWK_DEVICE void load_square(square &to, owk_plane from, ow_dtype dtype, int64_t rows,
                            int64_t columns) {
    const bool is_row_major = owk_abs(from.column_stride) <= owk_abs(from.row_stride);
#pragma unroll 1
    for (int i = owk_thread(); i < TILE * TILE; i += OWK_BLOCK) {
        const int row = is_row_major ? i / TILE : i % TILE;
        const int column = is_row_major ? i % TILE : i / TILE;
        to[row][column] = row < rows && column < columns
                              ? owk_read_entry(owk_entry(from, row, column), dtype)
                              : owk_value_of(0);
    }
}

OWK_DEVICE void add_squares(owk_value (&totals)[EACH][EACH], const squares &held, int depth,
                            ow_dtype dtype) {
    const int row = owk_thread() / SIDE, column = owk_thread() % SIDE;
    owk_value sums[EACH][EACH] = {};
#pragma unroll 2
    for (int k = 0; k < depth; k++)
        for (int i = 0; i < EACH; i++)
            for (int j = 0; j < EACH; j++)
                sums[i][j] = owk_add_product(sums[i][j], held.left[row + i * SIDE][k],
                                             held.right[k][column + j * SIDE]);
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++) {
            const owk_value total = owk_add(totals[i][j], sums[i][j]);
            totals[i][j] = owk_sums_bools(dtype) ? owk_as_bool(total) : total;
        }
}

OWK_DEVICE void multiply_tile(const product_job &job, int64_t tile) {
    const owk_product &product = job.first;
    const owk_quotient item = job.tiles_each.divide(tile);
    const owk_quotient place = job.tiles_across.divide(item.remainder);
    const owk_offsets<OWK_MAX_OPERANDS> offsets = job.batch.offsets(item.quotient);
    const auto corner = [&](int operand, int64_t row, int64_t column) {
        owk_plane matrix = owk_submatrix(product.matrices[operand], row, column);
        matrix.data += offsets.of[operand];
        return matrix;
    };
    const int64_t top = place.quotient * TILE, side = place.remainder * TILE;
    const int64_t rows = product.rows - top, columns = product.columns - side;
    const int own_row = owk_thread() / SIDE, own_column = owk_thread() % SIDE;

    squares &held = owk_shared<squares>();
    owk_value totals[EACH][EACH] = {};
    for (int64_t k = 0; k < product.depth; k += TILE) {
        const int depth = static_cast<int>(owk_min(TILE, product.depth - k));
        load_square(held.left, corner(OWK_LEFT, top, k), owk_input_dtype(&product, OWK_LEFT), rows,
                    depth);
        load_square(held.right, corner(OWK_RIGHT, k, side), owk_input_dtype(&product, OWK_RIGHT),
                    depth, columns);
        __syncthreads();
        if (own_row < rows && own_column < columns)
            add_squares(totals, held, depth, product.dtype);
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < EACH * EACH; i++) {
        const int row = own_row + i / EACH * SIDE, column = own_column + i % EACH * SIDE;
        if (row < rows && column < columns)
            owk_finish_entry(product, totals[i / EACH][i % EACH],
                             corner(OWK_ADDEND, top + row, side + column).data,
                             corner(OWK_OUT, top + row, side + column).data);
    }
}

__global__ void __launch_bounds__(OWK_BLOCK, 2) product_kernel(OWK_JOB product_job job) {
    for (int64_t tile = blockIdx.x; tile < job.tiles; tile += gridDim.x)
        multiply_tile(job, tile);
}

} // namespace

ow_status owk_gemm(owk_call *call, owk_products *products) {
    bool is_done = false;
    OWK_TRY(owk_multiply_by_cublas(call, products, &is_done));
#if OWK_WIDTH == 4
    if (!is_done)
        OWK_TRY(owk_multiply_mixed(call, products, &is_done));
#endif
    if (is_done)
        return OW_OK;
    const owk_product &first = products->first;
    const int64_t across = owk_ceil_div(first.columns, TILE);
    const int64_t each = owk_ceil_div(first.rows, TILE) * across;
    const product_job job = {first, each * owk_loop_count(&products->batch), owk_divisor_of(each),
                             owk_divisor_of(across),
                             owk_indexer_of<OWK_MAX_OPERANDS>(products->batch)};
    return owk_launch(call->device, product_kernel, owk_grid_for(call->device, job.tiles), job);
}
