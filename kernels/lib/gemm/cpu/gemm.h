/* What the CPU's ways to multiply share. Each computes a tile of a result on one thread, and sums
 * along the depth in an order that does not depend on where the tile begins or ends. */
#pragma once

#include "kernels/lib/copy/cpu/planes.h"
#include "kernels/lib/gemm/sums.h"

enum { OWK_PARTS = OWK_WIDTH == 16 ? 2 : 1 }; /* of a number: a complex one has two */
enum { OWK_FEW_ROWS = 4, OWK_TILES_PER_WORKER = 4, OWK_LEAST_SLAB = 8192, OWK_BLOCK_DEPTH = 256 };

/* Vectors sum in the compute type, except that complex64 keeps its own, which is twice as fast. */
OWK_INLINE ow_dtype owk_summed_in(ow_dtype dtype) {
    return OWK_PARTS == 2 && dtype == OW_COMPLEX64 ? OW_COMPLEX64 : OWK_COMPUTE;
}

typedef struct owk_gemm_plan {
    void (*multiply)(const owk_product *tile, char *workspace);
    int64_t tile_rows, tile_columns;
    int64_t workspace_bytes; /* a multiple of 64 */
} owk_gemm_plan;

/* These divide a product into about `tiles`, or more if it is large. The second takes at most
 * OWK_FEW_ROWS. */
#define owk_plan_packed OWK_INSTANCE(owk_plan_packed)
#define owk_plan_thin OWK_INSTANCE(owk_plan_thin)
owk_gemm_plan owk_plan_packed(const owk_product *product, int64_t tiles);
owk_gemm_plan owk_plan_thin(const owk_product *product, int64_t tiles);

/* False, with no plan, unless the product is one that dots.c is for. */
#define owk_plan_dots OWK_INSTANCE(owk_plan_dots)
bool owk_plan_dots(const owk_product *product, int64_t tiles, owk_gemm_plan *plan);

/* For factors that are made as they are needed, such as a convolution's patches. It sets the left
 * and the right of `matrices` to at most OWK_BLOCK_DEPTH of the depth, from `k` on. */
typedef void owk_block_reader(const void *context, int64_t k, int64_t depth, owk_plane *matrices);

/* Multiplies a tile of owk_plan_packed's, whose factors come from `read`. */
#define owk_multiply_blocks OWK_INSTANCE(owk_multiply_blocks)
void owk_multiply_blocks(const owk_product *tile, char *workspace, owk_block_reader *read,
                         const void *context);

/* Of `count` such products. Sixteen multiplications take about as long as moving one value. */
OWK_INLINE double owk_cost_in_bytes(const owk_product *product, int64_t count) {
    const double rows = (double)product->rows, columns = (double)product->columns,
                 depth = (double)product->depth;
    const double values = rows * columns * (1 + depth / 16) + (rows + columns) * depth;
    return values * (double)count * OWK_WIDTH;
}

/* A few small results with a long depth, which is all that threads can share. */
OWK_INLINE bool owk_suits_split_k(const owk_product *product, int64_t count) {
    return product->depth >= 2 * (int64_t)OWK_LEAST_SLAB && count <= 4 &&
           owk_max(product->rows, product->columns) <= 64;
}

/* For those, by a method whose one tile is a whole result. */
#define owk_multiply_split_k OWK_INSTANCE(owk_multiply_split_k)
ow_status owk_multiply_split_k(owk_call *call, const owk_products *products, owk_gemm_plan method,
                               int workers);

/* Scales the sums of the rows from `first` on, adds the addend, and rounds them into the result.
 * They are adjacent along their rows, and may be the result's own memory. */
#define owk_finish_rows OWK_INSTANCE(owk_finish_rows)
void owk_finish_rows(const owk_product *tile, int64_t first, int64_t rows, owk_plane sums,
                     ow_dtype summed);

OWK_INLINE void owk_limit_bools(const owk_product *tile, owk_plane sums, int64_t rows) {
    for (int64_t row = 0; row < rows && owk_sums_bools(tile->dtype); row++) {
        owk_value *counts = (owk_value *)owk_entry(sums, row, 0);
        for (int64_t i = 0; i < tile->columns; i++)
            counts[i] = owk_as_bool(counts[i]);
    }
}

/* Does nothing, and leaves `is_done` false, unless the build has a CBLAS that can do them. */
#define owk_multiply_by_cblas OWK_INSTANCE(owk_multiply_by_cblas)
ow_status owk_multiply_by_cblas(owk_call *call, owk_products *products, bool *is_done);

OWK_INLINE owk_run owk_row_of(owk_plane matrix, ow_dtype dtype, int64_t row) {
    return (owk_run){owk_entry(matrix, row, 0), matrix.column_stride, dtype};
}

/* Whether its rows are adjacent values of `wanted`. */
OWK_INLINE bool owk_has_rows_of(ow_dtype wanted, owk_plane matrix, ow_dtype dtype) {
    return dtype == wanted && matrix.column_stride == owk_size_of(wanted);
}

/* Whether a row's entries lie closer together than a column's. */
OWK_INLINE bool owk_is_row_major(owk_plane matrix, int64_t rows, int64_t columns) {
    return rows == 1 ||
           (columns > 1 && owk_abs(matrix.column_stride) <= owk_abs(matrix.row_stride));
}

/* The size, a multiple of `step`, of the pieces when there are `count` of them. */
OWK_INLINE int64_t owk_piece_size(int64_t size, int64_t count, int64_t step) {
    return owk_round_up(owk_ceil_div(size, count), step);
}
