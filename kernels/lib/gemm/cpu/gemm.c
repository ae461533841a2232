/* Picks a way to multiply, and deals the tiles of all the products out to the threads. */
#include "kernels/lib/gemm/cpu/gemm.h"

enum {
    TINY_VOLUME = 128, /* rows x columns x depth, up to which plain loops beat any preparation */
    ADDEND_PIECE = 256,
};

/* sums = alpha * sums + beta * addend, for part of a row. `addend` may be NULL. */
OWK_INLINE void scale_and_add(const owk_product *tile, char *restrict sums,
                              const owk_value *restrict addend, int64_t count,
                              const ow_dtype summed) {
    const owk_value alpha = owk_value_at(tile->alpha.bytes), beta = owk_value_at(tile->beta.bytes);
    const bool is_scaled = tile->is_scaled;
    const bool multiplies = OWK_SCALES_SUMS && tile->multiplies_addend;
    for (int64_t i = 0; i < count; i++) {
        owk_value sum;
        owk_cast_element(&sum, OWK_COMPUTE, sums + i * owk_size_of(summed), summed);
        if (is_scaled)
            sum = owk_multiply(alpha, sum);
        if (addend && multiplies)
            sum = owk_multiply(sum, addend[i]);
        else if (addend)
            sum = owk_add(sum, is_scaled ? owk_multiply(beta, addend[i]) : addend[i]);
        owk_cast_element(sums + i * owk_size_of(summed), summed, &sum, OWK_COMPUTE);
    }
}

/* An addend that is the same for every row is widened once. */
static void scale_and_add_rows(const owk_product *tile, int64_t first, int64_t rows, owk_plane sums,
                               ow_dtype summed) {
    owk_value workspace[ADDEND_PIECE];
    const ow_dtype dtype = owk_input_dtype(tile, OWK_ADDEND);
    for (int64_t done = 0; done < tile->columns; done += ADDEND_PIECE) {
        const int64_t count = owk_min(ADDEND_PIECE, tile->columns - done);
        const owk_plane rest = owk_submatrix(tile->matrices[OWK_ADDEND], first, done);
        const owk_value *addend = NULL;
        for (int64_t row = 0; row < rows; row++) {
            if (tile->has_addend && (row == 0 || rest.row_stride != 0))
                addend =
                    owk_read_block(workspace, OWK_COMPUTE, owk_row_of(rest, dtype, row), count);
            if (owk_summed_in(summed) == OWK_COMPUTE)
                scale_and_add(tile, owk_entry(sums, row, done), addend, count, OWK_COMPUTE);
            else
                scale_and_add(tile, owk_entry(sums, row, done), addend, count, OW_COMPLEX64);
        }
    }
}

void owk_finish_rows(const owk_product *tile, int64_t first, int64_t rows, owk_plane sums,
                     ow_dtype summed) {
    const owk_plane out = owk_submatrix(tile->matrices[OWK_OUT], first, 0);
    if (tile->is_scaled || tile->has_addend)
        scale_and_add_rows(tile, first, rows, sums, summed);
    if (out.data != sums.data)
        owk_cast_plane(out, tile->out_dtype, sums, summed, rows, tile->columns);
}

/* The matrix in the compute type: where it is if it has that, and else in `workspace`. */
static owk_plane as_values(owk_value *workspace, const owk_product *tile, int input, int64_t rows,
                           int64_t columns) {
    const owk_plane matrix = tile->matrices[input];
    const ow_dtype dtype = owk_input_dtype(tile, input);
    if (dtype == OWK_COMPUTE)
        return matrix;
    const owk_plane values = owk_dense_plane(workspace, OWK_COMPUTE, columns);
    owk_cast_plane(values, OWK_COMPUTE, matrix, dtype, rows, columns);
    return values;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void multiply_tiny(const owk_product *tile, char *workspace) {
    (void)workspace;
    owk_value lefts[TINY_VOLUME], rights[TINY_VOLUME], sums[TINY_VOLUME];
    const int64_t rows = tile->rows, columns = tile->columns, depth = tile->depth;
    const owk_plane left = as_values(lefts, tile, OWK_LEFT, rows, depth);
    const owk_plane right = as_values(rights, tile, OWK_RIGHT, depth, columns);
    const bool needs_finish = tile->dtype != OWK_COMPUTE || tile->has_addend || tile->is_scaled;
    const owk_plane to =
        needs_finish ? owk_dense_plane(sums, OWK_COMPUTE, columns) : tile->matrices[OWK_OUT];
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            owk_value sum = owk_value_of(0);
            for (int64_t k = 0; k < depth; k++)
                sum = owk_add_product(sum, owk_value_at(owk_entry(left, row, k)),
                                      owk_value_at(owk_entry(right, k, column)));
            memcpy(owk_entry(to, row, column), &sum, sizeof sum);
        }
    }
    if (needs_finish)
        owk_finish_rows(tile, 0, rows, to, OWK_COMPUTE);
}

typedef struct tiling {
    const owk_products *products;
    owk_gemm_plan method;
    int64_t tiles_each;
    char *workspaces;
} tiling;

static void multiply_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const tiling *job = context;
    const owk_product *first = &job->products->first;
    const owk_gemm_plan *method = &job->method;
    char *workspace = job->workspaces ? job->workspaces + worker * method->workspace_bytes : NULL;
    const int64_t across = owk_ceil_div(first->columns, method->tile_columns);
    int64_t row = begin % job->tiles_each / across * method->tile_rows;
    int64_t column = begin % across * method->tile_columns;
    owk_cursor at;
    owk_cursor_seek(&at, &job->products->batch, begin / job->tiles_each);

    owk_product tile = *first;
    for (int64_t item = begin; item < end; item++) {
        tile.rows = owk_min(method->tile_rows, first->rows - row);
        tile.columns = owk_min(method->tile_columns, first->columns - column);
        for (int i = 0; i < OWK_MAX_OPERANDS; i++)
            tile.matrices[i].data =
                at.offsets[i] +
                owk_entry(first->matrices[i], i == OWK_RIGHT ? 0 : row, i == OWK_LEFT ? 0 : column);
        method->multiply(&tile, workspace);

        column = column + tile.columns < first->columns ? column + tile.columns : 0;
        row += column == 0 ? tile.rows : 0;
        if (row == first->rows) {
            row = 0;
            owk_cursor_advance(&at, &job->products->batch, 1);
        }
    }
}

static int workers_for(const owk_product *product, int64_t count) {
    const double bytes = owk_cost_in_bytes(product, count);
    return owk_workers_for(bytes < INT32_MAX ? (int64_t)bytes : INT32_MAX);
}

ow_status owk_gemm(owk_call *call, owk_products *products) {
    const owk_product *first = &products->first;
    const int64_t count = owk_loop_count(&products->batch);
    const int workers = workers_for(first, count);
    const bool is_deep = owk_suits_split_k(first, count);
    const int64_t tiles =
        workers == 1 || is_deep ? 1 : owk_ceil_div((int64_t)workers * OWK_TILES_PER_WORKER, count);

    tiling job = {.products = products};
    if (first->rows * first->columns <= TINY_VOLUME / owk_max(first->depth, 1)) {
        job.method = (owk_gemm_plan){multiply_tiny, first->rows, first->columns, 0};
    } else if (owk_min(first->rows, first->columns) <= OWK_FEW_ROWS) {
        if (first->columns < first->rows)
            owk_transpose_products(products);
        if (!owk_plan_dots(first, tiles, &job.method))
            job.method = owk_plan_thin(first, tiles);
    } else {
        bool is_done = false;
        OWK_TRY(owk_multiply_by_cblas(call, products, &is_done));
        if (is_done)
            return OW_OK;
        if (!owk_plan_dots(first, tiles, &job.method))
            job.method = owk_plan_packed(first, tiles);
    }
    if (is_deep)
        return owk_multiply_split_k(call, products, job.method, workers);
    job.tiles_each = owk_ceil_div(first->rows, job.method.tile_rows) *
                     owk_ceil_div(first->columns, job.method.tile_columns);
    if (job.method.workspace_bytes &&
        !(job.workspaces = owk_scratch(call, workers * job.method.workspace_bytes)))
        return OW_ERROR_OUT_OF_MEMORY;
    owk_parallel(workers, count * job.tiles_each, 1, multiply_tiles, &job);
    return OW_OK;
}
