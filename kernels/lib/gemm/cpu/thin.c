/* A few rows times a matrix. Reading the matrix is the whole cost, so it is not packed, but read
 * once in the order of its memory, four lines at a time. Lines that are its columns each give a dot
 * product; lines that are its rows are scaled and added to the sums.
 *
 * A line's last vector overlaps the one before it. One that is shorter than a vector is copied, and
 * filled out with zeros. */
#include "kernels/lib/gemm/cpu/lanes.h"
#include "kernels/lib/simd/cache.h"

enum {
    LINES = 4,
    PIECE = 8192 / OWK_WIDTH, /* the longest line, and the most columns of a tile */
    COLUMN_GRAIN = 16,
    SHORTEST_DOT = 16,
};

typedef char piece[PIECE * OWK_WIDTH + 64];

typedef struct thin_workspace {
    piece totals[OWK_FEW_ROWS];
    piece sums[OWK_FEW_ROWS][OWK_PARTS]; /* of one piece of the depth */
    piece left[OWK_FEW_ROWS];
    piece widened[LINES];
} thin_workspace;

/* In what follows, `dtype` is a constant: what the lines hold. Lengths count lanes. */
typedef struct lines {
    const char *at[LINES];
    int64_t length;
    int64_t ahead; /* bytes to the next four, which the processor does not foresee */
} lines;

OWK_INLINE int size_of_lanes(ow_dtype dtype) { return owk_lane_size(owk_summed_in(dtype)); }

OWK_INLINE bool is_read_directly(ow_dtype dtype) {
    return dtype == owk_summed_in(dtype) || (OWK_COMPUTE == OW_FLOAT32 && vec_has_floats(dtype));
}

OWK_INLINE vec_u8 lanes_at(const char *line, int64_t i, const ow_dtype dtype) {
    const char *from = line + i * owk_lane_size(dtype);
    return dtype == owk_summed_in(dtype) ? vec_load_bytes(from)
                                         : (vec_u8)vec_load_floats(from, dtype);
}

OWK_INLINE void prefetch_lines(lines from, int64_t i, const ow_dtype dtype) {
#pragma GCC unroll 4
    for (int line = 0; line < LINES; line++)
        owk_prefetch_ahead(from.at[line], i * owk_lane_size(dtype) + from.ahead, 1);
}

/* A real dot product with these lanes gives that part of a complex one. */
OWK_INLINE vec_u8 factors_at(const char *left, int64_t i, const int part, const int size) {
    const vec_u8 lanes = vec_load_bytes(left + i * size);
    return OWK_PARTS == 1 ? lanes
           : part == 0    ? owk_conjugate_lanes(lanes, size)
                          : vec_swap_lanes(lanes, 1, size);
}

OWK_INLINE void add_dots(owk_lane_sums *dots, const char *left, lines from, int64_t i,
                         const int part, const ow_dtype dtype) {
    const int size = size_of_lanes(dtype);
    const vec_u8 factors = factors_at(left, i, part, size);
#pragma GCC unroll 4
    for (int line = 0; line < LINES; line++)
        owk_add_lane_products(dots + line, factors, lanes_at(from.at[line], i, dtype), size);
}

/* That part of sums[line] = the dot product of `left` and the line. */
OWK_INLINE void dot_lines(char *sums, const char *left, lines from, const int part,
                          const ow_dtype dtype) {
    const int size = size_of_lanes(dtype);
    const int64_t lanes = VEC_BYTES / size;
    owk_lane_sums low[LINES] = {0}, high[LINES] = {0};
    add_dots(high, left, from, from.length - lanes, part, dtype);
    const vec_mask overlap = vec_first_lanes(-from.length & (lanes - 1), size);
#pragma GCC unroll 4
    for (int line = 0; line < LINES; line++)
        high[line] =
            owk_as_sums(vec_select(overlap, (vec_u8){0}, owk_as_lanes(high + line, size), size));
    int64_t i = 0;
    for (; i + 2 * lanes < from.length; i += 2 * lanes) {
        prefetch_lines(from, i, dtype);
        add_dots(low, left, from, i, part, dtype);
        add_dots(high, left, from, i + lanes, part, dtype);
    }
    if (i + lanes < from.length)
        add_dots(low, left, from, i, part, dtype);
#pragma GCC unroll 4
    for (int64_t line = 0; line < LINES; line++) {
        vec_u8 dot =
            owk_add_lanes(owk_as_lanes(low + line, size), owk_as_lanes(high + line, size), size);
#pragma GCC unroll 4
        for (int distance = VEC_BYTES / size / 2; distance > 0; distance /= 2)
            dot = owk_add_lanes(dot, vec_swap_lanes(dot, distance, size), size);
        owk_store_bits(sums + (line * OWK_PARTS + part) * size, size,
                       size == 4 ? ((vec_u32)dot)[0] : ((vec_u64)dot)[0]);
    }
}

OWK_INLINE void add_scaled(char *sums, const vec_u8 *factors, lines from, int64_t i,
                           const ow_dtype dtype) {
    owk_lane_sums sum = owk_as_sums(vec_load_bytes(sums));
#pragma GCC unroll 4
    for (int line = 0; line < LINES; line++)
        owk_add_lane_products(&sum, factors[line], lanes_at(from.at[line], i, dtype),
                              size_of_lanes(dtype));
    vec_store_bytes(sums, owk_as_lanes(&sum, size_of_lanes(dtype)));
}

/* sums += each line times one part of left[line]. The sums of the last vector do not overlap, but
 * follow the others. */
OWK_INLINE void add_lines(char *sums, const char *left, lines from, const ow_dtype dtype) {
    const int size = size_of_lanes(dtype);
    const int64_t lanes = VEC_BYTES / size;
    vec_u8 factors[LINES];
#pragma GCC unroll 4
    for (int64_t line = 0; line < LINES; line++)
        factors[line] = owk_broadcast_lane(left + line * OWK_PARTS * size, size);
    int64_t i = 0;
    for (; i + 2 * lanes < from.length; i += 2 * lanes) {
        prefetch_lines(from, i, dtype);
        add_scaled(sums + i * size, factors, from, i, dtype);
        add_scaled(sums + (i + lanes) * size, factors, from, i + lanes, dtype);
    }
    if (i + lanes < from.length) {
        add_scaled(sums + i * size, factors, from, i, dtype);
        i += lanes;
    }
    add_scaled(sums + i * size, factors, from, from.length - lanes, dtype);
}

/* The right matrix, for one piece of the depth, as lines. */
typedef struct panel {
    owk_plane matrix; /* each of whose rows is a line */
    int64_t count, length;
    bool has_columns_as_lines, is_direct;
} panel;

/* Into pieces, which are at least a vector long. */
static void widen_lines(piece *to, owk_plane from, ow_dtype dtype, int64_t count, int64_t length) {
    const ow_dtype summed = owk_summed_in(dtype);
    for (int64_t i = 0; i < count; i++)
        vec_store_bytes(to[i], (vec_u8){0});
    owk_cast_plane((owk_plane){to[0], sizeof(piece), owk_size_of(summed)}, summed, from, dtype,
                   count, length);
}

/* Past the last line, a row is zeros, and a column, whose sum is dropped, is the first again. */
OWK_INLINE lines read_lines(const panel *right, ow_dtype dtype, int64_t first,
                            thin_workspace *workspace) {
    const int size = size_of_lanes(dtype);
    const int64_t count = owk_min(LINES, right->count - first);
    lines read = {.length = owk_max(right->length * OWK_PARTS, VEC_BYTES / size),
                  .ahead = right->is_direct ? LINES * right->matrix.row_stride : 0};
    if (!right->is_direct)
        widen_lines(workspace->widened, owk_submatrix(right->matrix, first, 0), dtype, count,
                    right->length);
#pragma GCC unroll 4
    for (int line = 0; line < LINES; line++) {
        read.at[line] = workspace->widened[line];
        if (line >= count && right->has_columns_as_lines)
            read.at[line] = read.at[0];
        else if (line >= count)
            memset(workspace->widened[line], 0, (size_t)(read.length * size));
        else if (right->is_direct)
            read.at[line] = owk_entry(right->matrix, first + line, 0);
    }
    return read;
}

OWK_INLINE void sum_panel(const owk_product *tile, owk_plane left, const panel *right,
                          thin_workspace *workspace, const ow_dtype read_as) {
    const int64_t size = size_of_lanes(read_as);
    for (int64_t first = 0; first < right->count; first += LINES) {
        const lines from = read_lines(right, owk_input_dtype(tile, OWK_RIGHT), first, workspace);
        for (int64_t row = 0; row < tile->rows; row++)
#pragma GCC unroll 2
            for (int part = 0; part < OWK_PARTS; part++) {
                if (right->has_columns_as_lines)
                    dot_lines(workspace->sums[row][0] + first * OWK_PARTS * size,
                              owk_entry(left, row, 0), from, part, read_as);
                else
                    add_lines(workspace->sums[row][part], owk_entry(left, row, first) + part * size,
                              from, read_as);
            }
    }
}

/* A function for each dtype that lines can hold, so that a call has the frame of only one. */
#define DEFINE_PANEL_SUM(name, dtype)                                                              \
    __attribute__((noinline)) static void name(const owk_product *tile, owk_plane left,            \
                                               const panel *right, thin_workspace *workspace) {    \
        if (is_read_directly(dtype))                                                               \
            sum_panel(tile, left, right, workspace, dtype);                                        \
    }
DEFINE_PANEL_SUM(sum_values, OWK_COMPUTE)
DEFINE_PANEL_SUM(sum_bfloat16, OW_BFLOAT16)
DEFINE_PANEL_SUM(sum_float16, OW_FLOAT16)
DEFINE_PANEL_SUM(sum_complex64, OW_COMPLEX64)

/* Where it is if that will do. Lines that are rows need a zero for each that read_lines adds. */
static owk_plane read_left(const owk_product *tile, bool by_columns, int64_t k, int64_t depth,
                           piece *workspace) {
    const ow_dtype dtype = owk_input_dtype(tile, OWK_LEFT), summed = owk_summed_in(dtype);
    const int64_t size = owk_size_of(summed);
    const owk_plane left = owk_submatrix(tile->matrices[OWK_LEFT], 0, k);
    if (by_columns && depth * size >= VEC_BYTES && owk_has_rows_of(summed, left, dtype))
        return left;
    widen_lines(workspace, left, dtype, tile->rows, depth);
    for (int64_t row = 0; row < tile->rows; row++)
        memset(workspace[row] + depth * size, 0, (size_t)(LINES - 1) * OWK_WIDTH);
    return (owk_plane){workspace[0], sizeof(piece), size};
}

/* Sets the workspace's sums to the products of `depth` depths, from `k` on. */
static void sum_piece(const owk_product *tile, bool by_columns, int64_t k, int64_t depth,
                      thin_workspace *workspace) {
    const ow_dtype dtype = owk_input_dtype(tile, OWK_RIGHT), summed = owk_summed_in(dtype);
    const owk_plane left = read_left(tile, by_columns, k, depth, workspace->left);
    const owk_plane matrix = owk_submatrix(tile->matrices[OWK_RIGHT], k, 0);
    panel right = by_columns ? (panel){owk_transposed(matrix), tile->columns, depth, true, false}
                             : (panel){matrix, depth, tile->columns, false, false};
    right.is_direct = is_read_directly(dtype) && right.matrix.column_stride == owk_size_of(dtype) &&
                      right.length * owk_size_of(summed) >= VEC_BYTES;
    if (right.is_direct && is_read_directly(OW_BFLOAT16) && dtype == OW_BFLOAT16)
        sum_bfloat16(tile, left, &right, workspace);
    else if (right.is_direct && is_read_directly(OW_FLOAT16) && dtype == OW_FLOAT16)
        sum_float16(tile, left, &right, workspace);
    else if (summed != OWK_COMPUTE)
        sum_complex64(tile, left, &right, workspace);
    else
        sum_values(tile, left, &right, workspace);
}

/* Adds one row's sums to its totals, which are `bytes` long. */
OWK_INLINE void add_to_totals(char *totals, piece *sums, int64_t bytes, bool by_columns,
                              const int size) {
    const int64_t last = (bytes - 1) & -(int64_t)VEC_BYTES;
    for (int part = 0; part < OWK_PARTS && !by_columns && last > 0; part++)
        vec_store_bytes(sums[part] + bytes - VEC_BYTES, vec_load_bytes(sums[part] + last));
    for (int64_t at = 0; at < bytes; at += VEC_BYTES) {
        vec_u8 sum = vec_load_bytes(sums[0] + at);
        if (OWK_PARTS == 2 && !by_columns)
            sum = owk_join_parts(sum, vec_load_bytes(sums[OWK_PARTS - 1] + at), size);
        vec_store_bytes(totals + at, owk_add_lanes(vec_load_bytes(totals + at), sum, size));
    }
}

static void multiply_thin(const owk_product *tile, bool by_columns, thin_workspace *workspace) {
    const ow_dtype summed = owk_summed_in(tile->dtype);
    const int64_t bytes = tile->columns * owk_size_of(summed),
                  padded = owk_round_up(bytes, VEC_BYTES);
    const owk_plane totals = {workspace->totals[0], sizeof(piece), owk_size_of(summed)};
    for (int64_t row = 0; row < tile->rows; row++)
        memset(workspace->totals[row], 0, (size_t)padded);
    for (int64_t k = 0; k < tile->depth; k += PIECE) {
        for (int64_t row = 0; row < tile->rows; row++)
            for (int part = 0; part < OWK_PARTS; part++)
                memset(workspace->sums[row][part], 0, (size_t)padded);
        sum_piece(tile, by_columns, k, owk_min(PIECE, tile->depth - k), workspace);
        for (int64_t row = 0; row < tile->rows; row++) {
            if (summed == OWK_COMPUTE)
                add_to_totals(workspace->totals[row], workspace->sums[row], bytes, by_columns,
                              size_of_lanes(OWK_COMPUTE));
            else
                add_to_totals(workspace->totals[row], workspace->sums[row], bytes, by_columns,
                              size_of_lanes(OW_COMPLEX64));
        }
        owk_limit_bools(tile, totals, tile->rows);
    }
    owk_finish_rows(tile, 0, tile->rows, totals, summed);
}

static void multiply_by_rows(const owk_product *tile, char *workspace) {
    multiply_thin(tile, false, (thin_workspace *)workspace);
}

static void multiply_by_columns(const owk_product *tile, char *workspace) {
    multiply_thin(tile, true, (thin_workspace *)workspace);
}

/* Cutting across rows shortens every run of memory, so that is done no more than it must be. Short
 * dot products would be mostly the adding of lanes, so their matrix is better packed. */
owk_gemm_plan owk_plan_thin(const owk_product *product, int64_t tiles) {
    const int64_t step = 2 * VEC_BYTES / owk_size_of(owk_summed_in(product->dtype));
    const bool has_short_rows = product->columns < step && product->depth >= 4 * step;
    const bool by_rows = !has_short_rows && owk_is_row_major(product->matrices[OWK_RIGHT],
                                                             product->depth, product->columns);
    if (!by_rows && product->depth < SHORTEST_DOT)
        return owk_plan_packed(product, tiles);
    const int64_t least = by_rows ? owk_ceil_div(tiles, OWK_TILES_PER_WORKER) : tiles;
    const int64_t across = owk_round_up(owk_ceil_div(product->columns, PIECE), least);
    return (owk_gemm_plan){by_rows ? multiply_by_rows : multiply_by_columns, product->rows,
                           owk_piece_size(product->columns, across, COLUMN_GRAIN),
                           sizeof(thin_workspace)};
}
