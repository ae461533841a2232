/* The general product. A block of the right matrix is widened and packed into panels, which stay in
 * the second-level cache. Each strip of a few rows of the left then stays in the first, and meets
 * each panel in turn, with its sums in registers.
 *
 * A small product cannot repay such copies. So wherever their dtype and layout allow, the matrices
 * are read where they lie, and the sums are kept in the result. */
#include "kernels/lib/gemm/cpu/pairs.h"
#include "kernels/lib/gemm/cpu/quads.h"
#include "kernels/lib/simd/cache.h"

enum {
    PANEL_VECTORS = VEC_REGISTERS / 8,
    REAL_ROWS = 6, /* of sums in registers; a complex row takes two */
    STRIP_ROWS = REAL_ROWS / OWK_PARTS,
    PANEL_BYTES = PANEL_VECTORS * VEC_BYTES,
    BLOCK_DEPTH = OWK_BLOCK_DEPTH,
    BAND_ROWS = 8 * STRIP_ROWS, /* of either matrix, which are widened together */
    MOST_TILE_BYTES = 1024,     /* of a row */
    MOST_TILE_ROWS = 1056,
    /* The right matrix is not packed for so few rows of the left, or if its block is this small. */
    FEW_ROWS = 2 * STRIP_ROWS,
    SMALL_BLOCK_BYTES = 16384,
    PROMPT_ROWS = 128,
};

/* Where the parts of a thread's scratch begin, in bytes. The panels come first. */
typedef struct workspace_layout {
    int64_t band, sums, end;
    int64_t sums_stride;
} workspace_layout;

static workspace_layout lay_out(int64_t rows, int64_t columns, int64_t depth, int64_t size) {
    const int64_t block_depth = owk_min(depth, BLOCK_DEPTH);
    const int64_t band_rows = owk_max(BAND_ROWS, PANEL_BYTES / size); /* or a panel's columns */
    workspace_layout at = {.sums_stride = owk_round_up(columns * size, owk_max(PANEL_BYTES, 64))};
    at.band = at.sums_stride * block_depth;
    at.sums = at.band + owk_round_up(band_rows * owk_max(block_depth, columns) * size, 64);
    at.end = at.sums + at.sums_stride * (depth > BLOCK_DEPTH ? rows : STRIP_ROWS);
    return at;
}

/* With its rows as adjacent values: where it is if they are, and else in `workspace`. */
static owk_plane read_band(char *workspace, owk_plane matrix, ow_dtype dtype, int64_t rows,
                           int64_t columns) {
    const ow_dtype summed = owk_summed_in(dtype);
    if (owk_has_rows_of(summed, matrix, dtype))
        return matrix;
    const owk_plane band = owk_dense_plane(workspace, summed, columns);
    owk_cast_plane(band, summed, matrix, dtype, rows, columns);
    return band;
}

/* Rows of `bytes`. Zeros fill out the last vector. */
static void pack_band(char *panels, int64_t panel_stride, owk_plane band, int64_t rows,
                      int64_t bytes) {
    int64_t at = 0;
    for (; at + PANEL_BYTES <= bytes; at += PANEL_BYTES, panels += panel_stride)
        for (int64_t row = 0; row < rows; row++)
#pragma GCC unroll 4
            for (int64_t v = 0; v < PANEL_BYTES; v += VEC_BYTES)
                vec_store_bytes(panels + row * PANEL_BYTES + v,
                                vec_load_bytes(owk_entry(band, row, 0) + at + v));
    for (; at < bytes; at += VEC_BYTES, panels += VEC_BYTES)
        for (int64_t row = 0; row < rows; row++)
            vec_store_bytes(panels + row * PANEL_BYTES,
                            vec_load_first(owk_entry(band, row, 0) + at,
                                           owk_min(bytes - at, VEC_BYTES) / 4, 4));
}

/* Panels lie one after another. */
static void pack_panels(char *panels, owk_plane right, ow_dtype dtype, int64_t depth,
                        int64_t columns, char *staging) {
    const ow_dtype summed = owk_summed_in(dtype);
    const int64_t size = owk_size_of(summed), width = PANEL_BYTES / size,
                  panel_stride = depth * PANEL_BYTES;
    if (owk_is_row_major(right, depth, columns)) {
        for (int64_t k = 0; k < depth; k += BAND_ROWS) {
            const int64_t rows = owk_min(BAND_ROWS, depth - k);
            pack_band(panels + k * PANEL_BYTES, panel_stride,
                      read_band(staging, owk_submatrix(right, k, 0), dtype, rows, columns), rows,
                      columns * size);
        }
        return;
    }
    for (int64_t column = 0; column < columns; column += width, panels += panel_stride) {
        if (columns - column < width)
            memset(panels, 0, (size_t)panel_stride);
        owk_cast_plane(owk_dense_plane(panels, summed, width), summed,
                       owk_submatrix(right, 0, column), dtype, depth,
                       owk_min(width, columns - column));
    }
}

/* The same for bfloat16 in pairs. */
static void pack_paired_panels(char *panels, owk_plane right, int64_t depth, int64_t columns,
                               char *staging, owk_magnitudes *seen) {
    const int64_t width = PANEL_BYTES / 4, pairs = owk_ceil_div(depth, 2);
    if (right.column_stride == 2) {
        owk_magnitudes own = *seen;
        for (int64_t k = 0; k < depth; k += 2)
            for (int64_t column = 0; column < columns; column += VEC_FLOATS)
                vec_store_bytes(
                    panels + (column / width * pairs + k / 2) * PANEL_BYTES + column % width * 4,
                    owk_pair_across_rows(owk_entry(right, k, column),
                                         k + 1 < depth ? owk_entry(right, k + 1, column) : NULL,
                                         owk_min(columns - column, VEC_FLOATS), &own));
        *seen = own;
        return;
    }
    for (int64_t column = 0; column < columns; column += width, panels += pairs * PANEL_BYTES) {
        const int64_t count = owk_min(width, columns - column);
        const owk_plane band = owk_pair_along_rows(
            staging, owk_transposed(owk_submatrix(right, 0, column)), count, depth, seen);
        if (count < width)
            memset(panels, 0, (size_t)(pairs * PANEL_BYTES));
        owk_copy_plane((owk_plane){panels, PANEL_BYTES, 4}, owk_transposed(band), pairs, count, 4);
    }
}

/* The same for int8 in quads. */
static void pack_quad_panels(char *panels, owk_plane right, int64_t depth, int64_t columns,
                             char *staging) {
    const int64_t width = PANEL_BYTES / 4, quads = owk_ceil_div(depth, 4);
    if (right.column_stride == 1) {
        for (int64_t k = 0; k < depth; k += 4)
            for (int64_t column = 0; column < columns; column += VEC_FLOATS)
                vec_store_bytes(
                    panels + (column / width * quads + k / 4) * PANEL_BYTES + column % width * 4,
                    owk_quads_across_rows(owk_submatrix(right, k, column), owk_min(depth - k, 4),
                                          owk_min(columns - column, VEC_FLOATS)));
        return;
    }
    for (int64_t column = 0; column < columns; column += width, panels += quads * PANEL_BYTES) {
        const int64_t count = owk_min(width, columns - column);
        const owk_plane band = owk_quads_along_rows(
            staging, owk_transposed(owk_submatrix(right, 0, column)), count, depth, 0);
        if (count < width)
            memset(panels, 0, (size_t)(quads * PANEL_BYTES));
        owk_copy_plane((owk_plane){panels, PANEL_BYTES, 4}, owk_transposed(band), quads, count, 4);
    }
}

/* Some columns of a block of the right matrix, packed or not. */
typedef struct panels {
    const char *data;
    int64_t row_stride, panel_stride;
    int64_t bytes; /* of a row; whole vectors can be read */
} panels;

typedef struct strip {
    owk_plane left, sums;
    int64_t rows, depth;
    bool is_first; /* block of the depth, so that there are no sums to add to */
} strip;

/* The registers may have a row more than the strip, which repeats its last and is dropped. A lane
 * that is grouped holds a pair of bfloat16, or a quad of bytes. */
OWK_INLINE void multiply_panel(strip job, const char *panel, int64_t panel_row_stride, char *sums,
                               const int real_rows, const int vectors, const int size,
                               const bool is_grouped) {
    owk_lane_sums fresh[REAL_ROWS][PANEL_VECTORS];
    const char *left[REAL_ROWS];
#pragma GCC unroll 6
    for (int64_t i = 0; i < real_rows; i++) {
        const int64_t row = OWK_PARTS == 1 && i == real_rows - 1 ? job.rows - 1 : i / OWK_PARTS;
        left[i] = owk_entry(job.left, row, 0) + i % OWK_PARTS * size;
        __builtin_prefetch(sums + row * job.sums.row_stride, 1);
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
            fresh[i][v] = owk_as_sums((vec_u8){0});
    }
#ifndef OWK_COMPUTES_INTEGER
#pragma GCC unroll 2
#endif
    for (int64_t k = 0; k < job.depth; k++, panel += panel_row_stride) {
#pragma GCC unroll 6
        for (int i = 0; i < real_rows; i++) {
            const vec_u8 factor = owk_broadcast_lane(left[i] + k * OWK_PARTS * size, size);
#pragma GCC unroll 4
            for (int64_t v = 0; v < vectors; v++) {
                const vec_u8 factors = vec_load_bytes(panel + v * VEC_BYTES);
                if (is_grouped && OWK_HAS_QUADS)
                    owk_add_quad_products(&fresh[i][v], factor, factors);
                else if (is_grouped)
                    owk_add_pair_products(&fresh[i][v], factor, factors);
                else
                    owk_add_lane_products(&fresh[i][v], factor, factors, size);
            }
        }
    }
#pragma GCC unroll 6
    for (int64_t i = 0; i < real_rows; i += OWK_PARTS) {
        if (i == real_rows - 1 && i == job.rows)
            break;
#pragma GCC unroll 4
        for (int64_t v = 0; v < vectors; v++) {
            char *at = sums + i / OWK_PARTS * job.sums.row_stride + v * VEC_BYTES;
            vec_u8 sum = owk_as_lanes(&fresh[i][v], size);
            if (OWK_PARTS == 2)
                sum = owk_join_parts(sum, owk_as_lanes(&fresh[i | 1][v], size), size);
            vec_store_bytes(at, job.is_first ? sum : owk_add_lanes(vec_load_bytes(at), sum, size));
        }
    }
}

/* What is too narrow for a panel goes two vectors at a time, and then one. */
OWK_INLINE void multiply_panels(strip job, panels right, const int real_rows, const int size,
                                const bool is_grouped) {
    int64_t at = 0;
    for (; at + PANEL_BYTES - VEC_BYTES < right.bytes; at += PANEL_BYTES) {
        multiply_panel(job, right.data, right.row_stride, job.sums.data + at, real_rows,
                       PANEL_VECTORS, size, is_grouped);
        right.data += right.panel_stride;
    }
    if (PANEL_VECTORS > 2 && at + VEC_BYTES < right.bytes) {
        multiply_panel(job, right.data, right.row_stride, job.sums.data + at, real_rows, 2, size,
                       is_grouped);
        at += 2 * VEC_BYTES;
        right.data += 2 * VEC_BYTES;
    }
    if (at < right.bytes)
        multiply_panel(job, right.data, right.row_stride, job.sums.data + at, real_rows, 1, size,
                       is_grouped);
}

OWK_INLINE void multiply_strip_as(const strip *job, const panels *right, const int size,
                                  const bool is_grouped) {
    if (job->rows * OWK_PARTS > 4)
        multiply_panels(*job, *right, 6, size, is_grouped);
    else if (job->rows * OWK_PARTS > 2)
        multiply_panels(*job, *right, 4, size, is_grouped);
    else
        multiply_panels(*job, *right, 2, size, is_grouped);
}

/* These three are not inlined: the sums need every register. */
__attribute__((noinline)) static void multiply_values(const strip *job, const panels *right) {
    multiply_strip_as(job, right, owk_lane_size(OWK_COMPUTE), false);
}

__attribute__((noinline)) static void multiply_complex64(const strip *job, const panels *right) {
    multiply_strip_as(job, right, owk_lane_size(OW_COMPLEX64), false);
}

__attribute__((noinline)) static void multiply_groups(const strip *job, const panels *right) {
    multiply_strip_as(job, right, 4, true);
}

static void multiply_strip(const strip *job, const panels *right, ow_dtype dtype, bool is_grouped) {
    if (OWK_HAS_PAIRS && is_grouped)
        multiply_groups(job, right);
    else if (owk_summed_in(dtype) == OWK_COMPUTE)
        multiply_values(job, right);
    else
        multiply_complex64(job, right);
}

/* Two strips of four rows are quicker than one of six and one of two. */
static int64_t rows_of_strip(int64_t rows_left) {
    return rows_left > STRIP_ROWS && rows_left * OWK_PARTS <= 8 ? 4 / OWK_PARTS
                                                                : owk_min(rows_left, STRIP_ROWS);
}

/* With few rows, as in a prompt, waiting for the right matrix would be much of the time. So where
 * its columns are adjacent, some of the next block's are fetched before each panel is multiplied.
 */
typedef struct lookahead {
    owk_plane block;
    int64_t ahead, bytes; /* from a column of this block to the next block's, and its length */
    int64_t done, columns, each; /* the last is 0 where nothing is fetched */
} lookahead;

static lookahead look_ahead(const owk_product *tile, int64_t k, int64_t depth) {
    const owk_plane right = tile->matrices[OWK_RIGHT];
    const int64_t size = owk_size_of(owk_input_dtype(tile, OWK_RIGHT));
    if (tile->rows > PROMPT_ROWS || tile->depth <= BLOCK_DEPTH || right.row_stride != size)
        return (lookahead){0};
    const int64_t rest = tile->depth - k - depth; /* with none, the next tile is likely to follow */
    return (lookahead){right,
                       rest > 0 ? (k + depth) * size : tile->columns * right.column_stride,
                       owk_min(rest > 0 ? rest : BLOCK_DEPTH, BLOCK_DEPTH) * size,
                       0,
                       tile->columns,
                       owk_ceil_div(PANEL_BYTES / owk_size_of(owk_summed_in(tile->dtype)),
                                    owk_ceil_div(tile->rows, STRIP_ROWS))};
}

static void multiply_and_fetch(strip job, panels right, ow_dtype dtype, bool is_grouped,
                               lookahead *next) {
    for (int64_t left = right.bytes; left > 0; left -= PANEL_BYTES) {
        for (const int64_t end = owk_min(next->done + next->each, next->columns); next->done < end;
             next->done++)
            owk_prefetch_ahead(owk_entry(next->block, 0, next->done), next->ahead, next->bytes);
        right.bytes = owk_min(left, PANEL_BYTES);
        multiply_strip(&job, &right, dtype, is_grouped);
        job.sums.data += PANEL_BYTES;
        right.data += right.panel_stride;
    }
}

/* Adds the products of the depths from `k` on to each row's sums. The right matrix has its first
 * columns in place, and the rest packed. With `paired`, bfloat16 goes in pairs. */
static void multiply_block(const owk_product *tile, int64_t k, int64_t depth, owk_plane lefts,
                           const panels right[2], char *workspace, workspace_layout at,
                           owk_magnitudes *paired) {
    const ow_dtype summed = owk_summed_in(tile->dtype);
    const int64_t size = owk_size_of(summed);
    const bool sums_in_place = owk_has_rows_of(summed, tile->matrices[OWK_OUT], tile->out_dtype) &&
                               tile->columns * size % VEC_BYTES == 0,
               keeps_sums = sums_in_place || tile->depth > BLOCK_DEPTH;
    const owk_plane sums = sums_in_place ? tile->matrices[OWK_OUT]
                                         : (owk_plane){workspace + at.sums, at.sums_stride, size};
    lookahead next = look_ahead(tile, k, depth);
    for (int64_t first = 0; first < tile->rows; first += BAND_ROWS) {
        const int64_t band_rows = owk_min(BAND_ROWS, tile->rows - first);
        const owk_plane left = owk_submatrix(lefts, first, 0);
        const owk_plane band =
            OWK_HAS_PAIRS && paired
                ? owk_pair_along_rows(workspace + at.band, left, band_rows, depth, paired)
                : read_band(workspace + at.band, left, owk_input_dtype(tile, OWK_LEFT), band_rows,
                            depth);
        for (int64_t row = 0, rows; row < band_rows; row += rows) {
            rows = rows_of_strip(band_rows - row);
            const owk_plane own = owk_submatrix(sums, keeps_sums ? first + row : 0, 0);
            strip job = {owk_submatrix(band, row, 0), own, rows,
                         paired ? owk_ceil_div(depth, 2) : depth, k == 0};
            for (int i = 0; i < 2; job.sums.data += right[i++].bytes)
                if (next.each > 0)
                    multiply_and_fetch(job, right[i], tile->dtype, paired != NULL, &next);
                else if (right[i].bytes > 0)
                    multiply_strip(&job, right + i, tile->dtype, paired != NULL);
            owk_limit_bools(tile, own, rows);
            if (k + depth == tile->depth)
                owk_finish_rows(tile, first + row, rows, own, summed);
        }
    }
}

/* How many of a block's columns are read where they lie. */
static int64_t columns_in_place(const owk_product *tile, owk_plane right, int64_t depth) {
    const ow_dtype summed = owk_summed_in(tile->dtype);
    const int64_t size = owk_size_of(summed), bytes = tile->columns * size;
    if (!owk_has_rows_of(summed, right, owk_input_dtype(tile, OWK_RIGHT)) ||
        (tile->rows > FEW_ROWS && depth * owk_abs(right.row_stride) > SMALL_BLOCK_BYTES))
        return 0;
    return bytes % VEC_BYTES == 0 ? tile->columns : (bytes - bytes % PANEL_BYTES) / size;
}

/* Gives false if it met values that pairs do not suit. */
static bool multiply_in_pairs(const owk_product *tile, char *workspace, workspace_layout at,
                              owk_block_reader *read, const void *context) {
    owk_magnitudes seen = owk_no_magnitudes();
    owk_plane block[OWK_MAX_OPERANDS];
    for (int64_t k = 0; k < tile->depth && owk_are_ordinary(seen); k += BLOCK_DEPTH) {
        const int64_t depth = owk_min(BLOCK_DEPTH, tile->depth - k);
        const panels right[2] = {
            {workspace, PANEL_BYTES, owk_ceil_div(depth, 2) * PANEL_BYTES, tile->columns * 4}};
        read(context, k, depth, block);
        pack_paired_panels(workspace, block[OWK_RIGHT], depth, tile->columns, workspace + at.band,
                           &seen);
        multiply_block(tile, k, depth, block[OWK_LEFT], right, workspace, at, &seen);
    }
    return tile->depth > 0 && owk_are_ordinary(seen);
}

void owk_multiply_blocks(const owk_product *tile, char *workspace, owk_block_reader *read,
                         const void *context) {
    const int64_t size = owk_size_of(owk_summed_in(tile->dtype));
    const workspace_layout at = lay_out(tile->rows, tile->columns, tile->depth, size);
    if (owk_suits_pairs(tile) && multiply_in_pairs(tile, workspace, at, read, context))
        return;
    int64_t k = 0;
    do {
        const int64_t depth = owk_min(BLOCK_DEPTH, tile->depth - k);
        owk_plane matrices[OWK_MAX_OPERANDS];
        read(context, k, depth, matrices);
        const owk_plane block = matrices[OWK_RIGHT];
        const int64_t in_place = columns_in_place(tile, block, depth),
                      packed = tile->columns - in_place;
        const panels right[] = {{block.data, block.row_stride, PANEL_BYTES, in_place * size},
                                {workspace, PANEL_BYTES, depth * PANEL_BYTES, packed * size}};
        if (packed > 0)
            pack_panels(workspace, owk_submatrix(block, 0, in_place),
                        owk_input_dtype(tile, OWK_RIGHT), depth, packed, workspace + at.band);
        multiply_block(tile, k, depth, matrices[OWK_LEFT], right, workspace, at, NULL);
        k += depth;
    } while (k < tile->depth);
}

static void read_in_place(const void *context, int64_t k, int64_t depth, owk_plane *matrices) {
    (void)depth;
    const owk_product *tile = context;
    matrices[OWK_LEFT] = owk_submatrix(tile->matrices[OWK_LEFT], 0, k);
    matrices[OWK_RIGHT] = owk_submatrix(tile->matrices[OWK_RIGHT], k, 0);
}

static void multiply_packed(const owk_product *tile, char *workspace) {
    owk_multiply_blocks(tile, workspace, read_in_place, tile);
}

/* A signed left matrix is made unsigned by adding 128. One more row, of 128s alone, gives what that
 * adds to the sums. */
static void multiply_in_quads(const owk_product *tile, char *workspace) {
    const workspace_layout at = lay_out(tile->rows, tile->columns, tile->depth, 4);
    const uint8_t offset = owk_input_dtype(tile, OWK_LEFT) == OW_INT8 ? 128 : 0;
    const bool keeps_sums = tile->depth > 4 * BLOCK_DEPTH;
    const owk_plane sums = {workspace + at.sums, at.sums_stride, 4};
    char offsets[4 * BLOCK_DEPTH], excess[MOST_TILE_BYTES];
    for (int64_t k = 0; k < tile->depth; k += 4 * BLOCK_DEPTH) {
        const int64_t depth = owk_min(4 * BLOCK_DEPTH, tile->depth - k),
                      quads = owk_ceil_div(depth, 4);
        const panels right = {workspace, PANEL_BYTES, quads * PANEL_BYTES, tile->columns * 4};
        pack_quad_panels(workspace, owk_submatrix(tile->matrices[OWK_RIGHT], k, 0), depth,
                         tile->columns, workspace + at.band);
        memset(offsets, offset, (size_t)(4 * quads));
        multiply_groups(&(strip){{offsets, 0, 4}, {excess, 0, 4}, 1, quads, k == 0}, &right);
        for (int64_t first = 0; first < tile->rows; first += BAND_ROWS) {
            const int64_t band_rows = owk_min(BAND_ROWS, tile->rows - first);
            const owk_plane band = owk_quads_along_rows(
                workspace + at.band, owk_submatrix(tile->matrices[OWK_LEFT], first, k), band_rows,
                depth, offset);
            for (int64_t row = 0, rows; row < band_rows; row += rows) {
                rows = rows_of_strip(band_rows - row);
                const owk_plane own = owk_submatrix(sums, keeps_sums ? first + row : 0, 0);
                multiply_groups(&(strip){owk_submatrix(band, row, 0), own, rows, quads, k == 0},
                                &right);
                if (k + depth == tile->depth) {
                    owk_subtract_row(own, excess, rows, tile->columns);
                    owk_finish_rows(tile, first + row, rows, own, OWK_COMPUTE);
                }
            }
        }
    }
}

/* Each cut packs or reads one matrix again, so tiles are kept about square. */
owk_gemm_plan owk_plan_packed(const owk_product *product, int64_t tiles) {
    const int64_t size = owk_size_of(owk_summed_in(product->dtype));
    int64_t down = owk_ceil_div(product->rows, MOST_TILE_ROWS);
    int64_t across = owk_ceil_div(product->columns * size, MOST_TILE_BYTES);
    while (down * across < tiles) {
        if (product->rows / down > product->columns / across)
            down *= 2;
        else
            across *= 2;
    }
    const int64_t rows = owk_piece_size(product->rows, down, STRIP_ROWS);
    const int64_t columns = owk_piece_size(product->columns, across, PANEL_BYTES / size);
    return (owk_gemm_plan){owk_suits_quads(product) ? multiply_in_quads : multiply_packed, rows,
                           columns, lay_out(rows, columns, product->depth, size).end};
}
