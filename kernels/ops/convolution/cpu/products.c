/* A step as a matrix product. A thread takes a tile of the result, and the product asks for its
 * factors a block at a time. Patches that are not a plain matrix in memory are gathered then, into
 * a buffer that stays in the cache. */
#include "kernels/lib/gemm/cpu/gemm.h"
#include "kernels/lib/simd/types.h"
#include "kernels/ops/convolution/cpu/convolve.h"

enum {
    MOST_TILE_ROWS = 1152 / OWK_WIDTH,
    LEAST_SLAB = 8 * OWK_BLOCK_DEPTH,
    TILES_PER_WORKER = 2, /* each more gathers some patches again */
};

typedef struct operand {
    owk_patch_matrix matrix;
    bool is_transposed;
    int64_t buffer; /* where its own begins, in a thread's scratch */
} operand;

typedef struct tiling {
    const owk_pass_step *step;
    owk_product whole; /* of one group */
    operand operands[OWK_ADDEND];
    int64_t tile_rows, tile_columns, down, across;
    int64_t slabs, slab_depth;
    owk_value *sums; /* of the slabs, if there are several */
    char *workspaces;
    int64_t workspace_bytes;
} tiling;

typedef struct tile_origin {
    const tiling *job;
    const owk_product *tile;
    int64_t group, row, column, k;
    char *workspace;
} tile_origin;

static owk_patch_block block_of(const operand *of, int64_t group, int64_t row, int64_t rows,
                                int64_t column, int64_t columns) {
    return of->is_transposed ? (owk_patch_block){group, column, columns, row, rows}
                             : (owk_patch_block){group, row, rows, column, columns};
}

static owk_plane turned(const operand *of, owk_plane plane) {
    return of->is_transposed ? owk_transposed(plane) : plane;
}

static void read_factors(const void *context, int64_t k, int64_t depth, owk_plane *matrices) {
    const tile_origin *at = context;
    const operand *left = &at->job->operands[OWK_LEFT], *right = &at->job->operands[OWK_RIGHT];
    const owk_patch_block lefts =
        block_of(left, at->group, at->row, at->tile->rows, at->k + k, depth);
    const owk_patch_block rights =
        block_of(right, at->group, at->k + k, depth, at->column, at->tile->columns);
    matrices[OWK_LEFT] =
        turned(left, owk_read_patch_block(&left->matrix, lefts, at->workspace + left->buffer));
    matrices[OWK_RIGHT] =
        turned(right, owk_read_patch_block(&right->matrix, rights, at->workspace + right->buffer));
}

static void multiply_tile(const tiling *job, int64_t item, char *workspace) {
    const owk_pass_step *step = job->step;
    const operand *out = &job->operands[OWK_OUT];
    owk_product tile = job->whole;
    const int64_t tiles = job->down * job->across, slab = item / tiles % job->slabs;
    const tile_origin at = {job,
                            &tile,
                            .group = item / tiles / job->slabs,
                            .row = item % tiles / job->across * job->tile_rows,
                            .column = item % job->across * job->tile_columns,
                            .k = slab * job->slab_depth,
                            .workspace = workspace};
    tile.rows = owk_min(job->tile_rows, tile.rows - at.row);
    tile.columns = owk_min(job->tile_columns, tile.columns - at.column);
    tile.depth = owk_min(job->slab_depth, tile.depth - at.k);
    const owk_patch_block block =
        block_of(out, at.group, at.row, tile.rows, at.column, tile.columns);
    if (step->bias) {
        const int64_t filter = at.group * step->features.channels + block.column;
        tile.matrices[OWK_ADDEND] =
            turned(out, (owk_plane){step->bias + filter * step->bias_step, 0, step->bias_step});
    }

    owk_plane to;
    bool is_buffered = false;
    if (job->slabs > 1) {
        const int64_t filters = owk_patch_rows(&step->weight);
        tile.out_dtype = OWK_COMPUTE;
        to =
            owk_submatrix(owk_dense_plane(job->sums, OWK_COMPUTE, owk_patch_columns(&step->weight)),
                          (slab * step->groups + at.group) * filters + block.row, block.column);
    } else if (!owk_find_patch_block(&out->matrix, block, &to)) {
        is_buffered = true;
        to = turned(out, owk_dense_plane(workspace + out->buffer, tile.dtype, tile.columns));
    }
    tile.matrices[OWK_OUT] = turned(out, to);
    owk_multiply_blocks(&tile, workspace, read_factors, &at);
    if (is_buffered)
        owk_scatter_patch_block(&out->matrix, block, to, tile.dtype);
}

static void multiply_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const tiling *job = context;
    for (int64_t item = begin; item < end; item++)
        multiply_tile(job, item, job->workspaces + worker * job->workspace_bytes);
}

/* Vectors run along the result's rows. So those are the way that its memory runs, unless they would
 * then be too short. */
static bool is_better_transposed(const owk_patch_matrix *result, int64_t rows, int64_t columns) {
    const int64_t lanes = VEC_BYTES / OWK_WIDTH;
    if (owk_min(rows, columns) < lanes)
        return rows > columns;
    return owk_abs(result->row_step) < owk_abs(result->column_step) &&
           result->column_run == columns;
}

/* A factor with no depth is never read. */
static operand factor_of(const owk_patches *patches, bool is_transposed, int64_t depth) {
    operand factor = {.is_transposed = is_transposed};
    if (depth > 0)
        factor.matrix = owk_patch_matrix_of(patches);
    return factor;
}

static void describe_product(const owk_pass_step *step, tiling *job) {
    const bool finds_weight = step->finds_weight;
    const owk_patches *result = finds_weight ? &step->weight : &step->features;
    const owk_patch_matrix out = owk_patch_matrix_of(result);
    const int64_t rows = owk_patch_rows(result), columns = owk_patch_columns(result);
    const int64_t depth =
        finds_weight ? owk_patch_rows(&step->image) : owk_patch_columns(&step->image);
    const bool flips = is_better_transposed(&out, rows, columns);
    job->whole = (owk_product){.dtype = result->dtype,
                               .out_dtype = result->dtype,
                               .rows = flips ? columns : rows,
                               .columns = flips ? rows : columns,
                               .depth = depth,
                               .has_addend = step->bias != NULL};
    job->operands[OWK_OUT] = (operand){.matrix = out, .is_transposed = flips};
    job->operands[flips ? OWK_RIGHT : OWK_LEFT] =
        factor_of(finds_weight ? &step->features : &step->image, finds_weight != flips, depth);
    job->operands[flips ? OWK_LEFT : OWK_RIGHT] =
        factor_of(finds_weight ? &step->image : &step->weight, finds_weight == flips, depth);
}

static void divide_into_slabs(tiling *job) {
    const int64_t depth = job->whole.depth;
    job->slabs = 1;
    job->slab_depth = depth;
    if (job->step->finds_weight && depth >= 2 * (int64_t)LEAST_SLAB) {
        const int64_t wanted = owk_min(depth / LEAST_SLAB, owk_most_weight_slabs(job->step));
        job->slab_depth = owk_piece_size(depth, wanted, OWK_BLOCK_DEPTH);
        job->slabs = owk_ceil_div(depth, job->slab_depth);
    }
}

static void divide_into_tiles(tiling *job, int workers) {
    owk_product band = job->whole;
    const int64_t bands = owk_ceil_div(band.rows, MOST_TILE_ROWS);
    band.rows = owk_ceil_div(band.rows, bands);
    const int64_t wanted = workers > 1 ? (int64_t)workers * TILES_PER_WORKER : 1;
    const owk_gemm_plan plan =
        owk_plan_packed(&band, owk_ceil_div(wanted, bands * job->slabs * job->step->groups));
    job->tile_rows = plan.tile_rows;
    job->tile_columns = plan.tile_columns;
    job->down = owk_ceil_div(job->whole.rows, plan.tile_rows);
    job->across = owk_ceil_div(job->whole.columns, plan.tile_columns);

    const int64_t depth = owk_min(band.depth, OWK_BLOCK_DEPTH);
    job->workspace_bytes = plan.workspace_bytes;
    for (int i = 0; i < OWK_ADDEND; i++) {
        job->operands[i].buffer = job->workspace_bytes;
        job->workspace_bytes += owk_patch_block_bytes(i == OWK_RIGHT ? depth : plan.tile_rows,
                                                      i == OWK_LEFT ? depth : plan.tile_columns,
                                                      owk_size_of(band.dtype));
    }
}

OWK_STEERS void owk_convolve_by_products(const owk_pass_step *step, owk_step_scratch *scratch) {
    tiling job = {.step = step};
    describe_product(step, &job);
    const int workers = owk_step_workers(scratch, owk_cost_in_bytes(&job.whole, step->groups));
    divide_into_slabs(&job);
    divide_into_tiles(&job, workers);
    const int64_t sums = job.slabs > 1 ? job.slabs * owk_weight_count(step) : 0;
    if (!owk_claim_scratch(scratch, workers * job.workspace_bytes + sums * OWK_WIDTH))
        return;
    job.workspaces = scratch->memory;
    job.sums = (owk_value *)(scratch->memory + workers * job.workspace_bytes);
    owk_parallel(workers, step->groups * job.slabs * job.down * job.across, 1, multiply_tiles,
                 &job);
    if (job.slabs > 1)
        owk_join_weight_slabs(step, job.sums, job.slabs);
}
