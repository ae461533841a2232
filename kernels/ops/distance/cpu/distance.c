/* As a matrix product is done: a panel of columns is transposed, so that each lane has one point,
 * and a few rows at a time meet it in registers. Differences are taken directly, since the shortcut
 * through a product loses the distances of close points. */
#include "kernels/ops/distance/distance.h"

#include "kernels/lib/copy/cpu/planes.h"
#include "kernels/lib/math/cpu/exp.h"
#include "kernels/lib/math/cpu/log.h"

enum {
    PANEL_VECTORS = 2,
    PANEL_COLUMNS = PANEL_VECTORS * VEC_REALS,
    PANEL_DEPTH = 256, /* coordinates, whose sum starts from 0: so long points do not drift */
    TILE_ROWS = VEC_REGISTERS / 4,
    BLOCK_ROWS = 256, /* that share a panel */
};

typedef struct workspace {
    vec_real panel[PANEL_DEPTH][PANEL_VECTORS];
    vec_real totals[BLOCK_ROWS][PANEL_VECTORS];
} workspace;

/* An item is one block of rows beside one panel, in one matrix. */
typedef struct distance_job {
    const owk_distances *request;
    const owk_loop *batches;
    workspace *workspaces;
    int64_t blocks, panels;
} distance_job;

static owk_value scalar_power(owk_value x, owk_value p) { return x == 0 ? 0 : OWK_REAL(pow)(x, p); }

/* Of numbers that are not negative. The logarithm needs fused multiply-add. */
__attribute__((noinline)) static vec_real power(vec_real x, owk_value p) {
    if (!VEC_HAS_FMA)
        return vec_or_else((vec_mask){0}, x, scalar_power, x, VEC_REAL(p));
    const vec_log_parts base = vec_log_split(x);
    const vec_pair logarithm = vec_normalized(vec_log_join(base.n, vec_log_fraction(base.f)));
    const vec_pair product = vec_product(VEC_REAL(p), logarithm.high);
    const vec_exp_parts parts =
        vec_exp_split((vec_pair){product.high, vec_fma(p, logarithm.low, product.low)});
    const vec_mask is_normal =
        vec_has_log_parts(x) & vec_below(vec_abs(product.high), OWK_EXP_IS_NORMAL);
    const vec_real result = vec_only(is_normal, vec_exp_fraction(parts) * vec_exp_power(parts, 0));
    return vec_or_else(is_normal | vec_same(x, 0), result, scalar_power, x, VEC_REAL(p));
}

/* The bits of magnitudes order as they do, with NaN last. */
OWK_INLINE vec_real combine(vec_real a, vec_real b, const owk_distance_norm norm) {
    return norm == OWK_CHEBYSHEV ? (vec_real)vec_max((vec_u8)a, (vec_u8)b, OWK_WIDTH) : a + b;
}

OWK_INLINE vec_real accumulate(vec_real sum, vec_real difference, owk_value p,
                               const owk_distance_norm norm) {
    const vec_real size = vec_abs(difference);
    switch (norm) {
    case OWK_HAMMING: return sum + vec_where(vec_below(0, size), 1, size);
    case OWK_EUCLIDEAN: return vec_fma(difference, difference, sum);
    case OWK_MINKOWSKI: return sum + power(size, p);
    default: return combine(sum, size, norm);
    }
}

OWK_INLINE void add_tile(const owk_distances *request, workspace *work, const owk_value *points,
                         int64_t row, int64_t depth, const owk_distance_norm norm, const int rows) {
    const int64_t length = request->length;
    vec_real sums[TILE_ROWS][PANEL_VECTORS] = {{{0}}};
    for (int64_t k = 0; k < depth; k++) {
#pragma GCC unroll 8
        for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
            for (int v = 0; v < PANEL_VECTORS; v++)
                sums[i][v] =
                    accumulate(sums[i][v], work->panel[k][v] - points[(row + i) * length + k],
                               request->p, norm);
    }
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
        for (int v = 0; v < PANEL_VECTORS; v++)
            work->totals[row + i][v] = combine(work->totals[row + i][v], sums[i][v], norm);
}

OWK_INLINE void add_rows_as(const owk_distances *request, workspace *work, const owk_value *points,
                            int64_t rows, int64_t depth, const owk_distance_norm norm,
                            const int tile_rows) {
    int64_t row = 0;
    for (; tile_rows > 1 && row + tile_rows <= rows; row += tile_rows)
        add_tile(request, work, points, row, depth, norm, tile_rows);
    for (; row < rows; row++)
        add_tile(request, work, points, row, depth, norm, 1);
}

/* Only the norms with the cheapest terms need many rows to keep the processor busy. */
static void add_rows(const owk_distances *request, workspace *work, const owk_value *points,
                     int64_t rows, int64_t depth) {
    switch (request->norm) {
    case OWK_EUCLIDEAN:
        add_rows_as(request, work, points, rows, depth, OWK_EUCLIDEAN, TILE_ROWS);
        break;
    case OWK_MANHATTAN: add_rows_as(request, work, points, rows, depth, OWK_MANHATTAN, 4); break;
    case OWK_HAMMING: add_rows_as(request, work, points, rows, depth, OWK_HAMMING, 1); break;
    case OWK_CHEBYSHEV: add_rows_as(request, work, points, rows, depth, OWK_CHEBYSHEV, 1); break;
    default: add_rows_as(request, work, points, rows, depth, OWK_MINKOWSKI, 1); break;
    }
}

/* Turns one row's sums of powers into distances. */
static void take_roots(const owk_distances *request, vec_real *totals, const owk_value *point,
                       const owk_value *others, int64_t columns) {
    for (int64_t v = 0; v * VEC_REALS < columns; v++) {
        const vec_real sums = totals[v];
        const vec_mask is_sound = vec_between(sums, OWK_LEAST_SOUND_SUM, INFINITY);
        const uint64_t present = (UINT64_C(1) << owk_min(columns - v * VEC_REALS, VEC_REALS)) - 1;
        totals[v] = request->norm == OWK_EUCLIDEAN ? vec_sqrt(sums) : power(sums, 1 / request->p);
        for (uint64_t rest = ~vec_mask_bits(is_sound, OWK_WIDTH) & present; rest;
             rest &= rest - 1) {
            const int lane = __builtin_ctzll(rest);
            const owk_value *other = others + (v * VEC_REALS + lane) * request->length;
            totals[v][lane] = owk_scaled_distance(point, other, request->length, request->p);
        }
    }
}

static void store_block(const owk_distances *request, char *matrix, workspace *work, int64_t top,
                        int64_t left, int64_t rows, int64_t columns) {
    const owk_plane totals = owk_dense_plane(work->totals, OWK_COMPUTE, PANEL_COLUMNS);
    if (!request->is_condensed) {
        const owk_plane to = {matrix, request->row_stride, request->column_stride};
        owk_cast_plane(owk_submatrix(to, top, left), request->dtype, totals, OWK_COMPUTE, rows,
                       columns);
        return;
    }
    for (int64_t row = 0; row < rows; row++) {
        const int64_t skipped = owk_max(top + row + 1 - left, 0);
        const owk_run to = {matrix + owk_distance_offset(request, top + row, left + skipped),
                            request->column_stride, request->dtype};
        owk_narrow(to, owk_entry(totals, row, skipped), OWK_COMPUTE, columns - skipped);
    }
}

static void find_block(const owk_distances *request, workspace *work, const int64_t *offsets,
                       int64_t top, int64_t left) {
    const int64_t length = request->length;
    const int64_t columns = owk_min(PANEL_COLUMNS, request->columns - left);
    const int64_t rows =
        owk_min(BLOCK_ROWS, (request->is_condensed ? left + columns - 1 : request->rows) - top);
    if (rows <= 0)
        return;
    const owk_value *points =
        (const owk_value *)(request->row_points + offsets[OWK_DISTANCE_ROWS]) + top * length;
    const owk_value *others =
        (const owk_value *)(request->column_points + offsets[OWK_DISTANCE_COLUMNS]) + left * length;
    memset(work->totals, 0, (size_t)rows * sizeof *work->totals);
    for (int64_t done = 0; done < length; done += PANEL_DEPTH) {
        const int64_t depth = owk_min(PANEL_DEPTH, length - done);
        if (columns < PANEL_COLUMNS)
            memset(work->panel, 0, (size_t)depth * sizeof *work->panel);
        owk_copy_plane(owk_dense_plane(work->panel, OWK_COMPUTE, PANEL_COLUMNS),
                       (owk_plane){(char *)(others + done), OWK_WIDTH, length * OWK_WIDTH}, depth,
                       columns, OWK_WIDTH);
        add_rows(request, work, points + done, rows, depth);
    }
    if (request->norm == OWK_EUCLIDEAN || request->norm == OWK_MINKOWSKI)
        for (int64_t row = 0; row < rows; row++)
            take_roots(request, work->totals[row], points + row * length, others, columns);
    store_block(request, request->result + offsets[OWK_DISTANCE_RESULT], work, top, left, rows,
                columns);
}

static void find_blocks(void *context, int64_t begin, int64_t end, int worker) {
    const distance_job *job = context;
    for (int64_t item = begin; item < end; item++) {
        const int64_t block = item / job->panels;
        owk_cursor matrix;
        owk_cursor_seek(&matrix, job->batches, block / job->blocks);
        find_block(job->request, &job->workspaces[worker], matrix.offsets,
                   block % job->blocks * BLOCK_ROWS, item % job->panels * PANEL_COLUMNS);
    }
}

ow_status owk_find_distances(owk_call *call, const owk_distances *request,
                             const owk_loop *batches) {
    enum { GRAIN_TERMS = 1 << 20 };
    distance_job job = {request, batches, NULL, owk_ceil_div(request->rows, BLOCK_ROWS),
                        owk_ceil_div(request->columns, PANEL_COLUMNS)};
    const int64_t items = owk_loop_count(batches) * job.blocks * job.panels;
    /* A term costs about as much as moving a byte. Capping these keeps their product in range. */
    const int64_t terms = owk_min(request->rows + TILE_ROWS, BLOCK_ROWS) * PANEL_COLUMNS *
                          owk_min(request->length + 8, GRAIN_TERMS);
    const int workers = (int)owk_min(owk_workers_for(owk_min(items, GRAIN_TERMS) * terms), items);
    if (!(job.workspaces = owk_scratch(call, workers * (int64_t)sizeof *job.workspaces)))
        return OW_ERROR_OUT_OF_MEMORY;
    owk_parallel(workers, items, owk_ceil_div(GRAIN_TERMS / 4, terms), find_blocks, &job);
    return OW_OK;
}
