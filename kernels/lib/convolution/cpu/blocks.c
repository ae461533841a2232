/* A block moves as small planes: a run of its rows, by a strand of its columns. A strand is evenly
 * spaced both in the block and in memory. It is a run of columns where those are long, and else one
 * tap of several channels. */
#include "kernels/lib/convolution/cpu/blocks.h"

#include "kernels/lib/simd/cache.h"
#include "kernels/lib/simd/permute.h"

enum { LONG_RUN = 8, LAST = OWK_PATCH_AXES - 1 };

static bool is_padded(const owk_patch_axis *axis) {
    return owk_first_reached(axis) < 0 || owk_last_reached(axis) >= axis->size;
}

/* An axis with one tap and no padding becomes plain, and may then join the next that moves. */
static void merge_axes(owk_patches *patches) {
    owk_patch_axis *inner = NULL;
    for (int a = LAST; a >= 0; a--) {
        owk_patch_axis *axis = &patches->axes[a];
        if (axis->taps > 1 || is_padded(axis)) {
            inner = axis->positions > 1 ? NULL : inner;
            continue;
        }
        patches->data += axis->start * axis->step;
        *axis = owk_plain_axis(axis->positions, owk_patch_step(axis, axis->stride));
        if (inner && axis->step == inner->size * inner->step) {
            *inner = owk_plain_axis(axis->size * inner->size, inner->step);
            *axis = owk_plain_axis(1, 0);
        } else if (axis->size > 1) {
            inner = axis;
        }
    }
}

/* The few channels of a photograph with channels_last are, with the last axis, one long axis. */
static void merge_channels(owk_patches *patches) {
    owk_patch_axis *last = &patches->axes[LAST];
    const int64_t channels = patches->channels;
    if (!patches->has_channels_last || channels < 2 || channels >= LONG_RUN || last->taps == 1 ||
        last->dilation != 1 || last->step != channels * patches->channel_step)
        return;
    *last = (owk_patch_axis){last->size * channels,   patches->channel_step, last->positions,
                             last->stride * channels, last->taps * channels, 1,
                             last->start * channels};
    patches->channels = 1;
}

/* Lengthens the run of columns by a dimension outside it, and gives whether it could. */
static bool extend_run(owk_patch_matrix *matrix, int64_t count, int64_t step) {
    if (matrix->column_run == 1)
        matrix->column_step = step;
    if (count > 1 && step != matrix->column_run * matrix->column_step)
        return false;
    matrix->column_run *= owk_max(count, 1);
    return true;
}

static void find_column_run(owk_patch_matrix *matrix) {
    const owk_patches *patches = &matrix->patches;
    const bool channels_are_fastest = patches->has_channels_last || matrix->taps == 1;
    matrix->column_run = 1;
    if (channels_are_fastest)
        extend_run(matrix, patches->channels, patches->channel_step);
    const owk_patch_axis *last = &patches->axes[LAST];
    matrix->runs_through_padding = matrix->is_padded && matrix->column_run == 1 &&
                                   matrix->along == LAST && last->taps >= LONG_RUN &&
                                   last->stride > 1 && last->dilation == 1;
    if (matrix->runs_through_padding)
        extend_run(matrix, last->taps, last->step);
    if (matrix->is_padded)
        return;
    for (int a = LAST; a >= 0; a--) {
        const owk_patch_axis *axis = &patches->axes[a];
        if (!extend_run(matrix, axis->taps, owk_patch_step(axis, axis->dilation)))
            return;
    }
    if (!channels_are_fastest)
        extend_run(matrix, patches->channels, patches->channel_step);
}

owk_patch_matrix owk_patch_matrix_of(const owk_patches *patches) {
    owk_patch_matrix matrix = {.patches = *patches};
    merge_channels(&matrix.patches);
    matrix.taps = owk_patch_taps(&matrix.patches);
    merge_axes(&matrix.patches);
    for (int a = 0; a < OWK_PATCH_AXES; a++) {
        matrix.is_padded |= is_padded(&matrix.patches.axes[a]);
        if (matrix.patches.axes[a].positions > 1)
            matrix.along = a;
    }
    const owk_patch_axis *along = &matrix.patches.axes[matrix.along];
    matrix.row_run = along->positions;
    matrix.row_step = owk_patch_step(along, along->stride);
    find_column_run(&matrix);
    return matrix;
}

/* Divides `number`, and gives the remainder. Most of the sizes are 1. */
OWK_INLINE int64_t peel(int64_t *number, int64_t size) {
    if (size == 1)
        return 0;
    const int64_t rest = *number % size;
    *number /= size;
    return rest;
}

static void split_row(const owk_patches *patches, int64_t row, int64_t *positions) {
    for (int a = LAST; a >= 0; a--)
        positions[a] = peel(&row, patches->axes[a].positions);
}

/* Gives where its channel begins. */
static char *split_column(const owk_patches *patches, int64_t group, int64_t column,
                          int64_t *taps) {
    int64_t channel = patches->has_channels_last ? peel(&column, patches->channels) : 0;
    for (int a = LAST; a >= 0; a--)
        taps[a] = peel(&column, patches->axes[a].taps);
    channel += column;
    return patches->data + (group * patches->group_step + channel * patches->channel_step);
}

OWK_INLINE int64_t element_of(const owk_patch_axis *axis, int64_t position, int64_t tap) {
    return axis->start + position * axis->stride + tap * axis->dilation;
}

bool owk_find_patch_block(const owk_patch_matrix *matrix, owk_patch_block block, owk_plane *plane) {
    const owk_patches *patches = &matrix->patches;
    if (matrix->is_padded || patches->is_conjugated ||
        block.row % matrix->row_run + block.rows > matrix->row_run ||
        block.column % matrix->column_run + block.columns > matrix->column_run)
        return false;
    int64_t positions[OWK_PATCH_AXES], taps[OWK_PATCH_AXES], offset = 0;
    split_row(patches, block.row, positions);
    char *channel = split_column(patches, block.group, block.column, taps);
    for (int a = 0; a < OWK_PATCH_AXES; a++)
        offset += element_of(&patches->axes[a], positions[a], taps[a]) * patches->axes[a].step;
    *plane = (owk_plane){channel + offset, matrix->row_step, matrix->column_step};
    return true;
}

/* The even lanes, at the front. */
OWK_INLINE vec_u8 even_lanes(vec_u8 lanes, const int size) {
    return vec_permute(lanes, vec_lane_numbers(size) + vec_lane_numbers(size), size);
}

/* For a stride of 2, which is the common one. Nothing past a row's last element is read. */
OWK_INLINE void copy_every_other(owk_plane to, owk_plane from, int64_t rows, int64_t columns,
                                 const int size) {
    const int64_t width = VEC_BYTES / 2 / size;
    for (int64_t row = 0; row < rows; row++) {
        char *target = owk_entry(to, row, 0);
        const char *source = owk_entry(from, row, 0);
        int64_t left = columns;
        for (; left > width; left -= width, target += VEC_BYTES / 2, source += VEC_BYTES) {
            const vec_u8 even = even_lanes(vec_load_bytes(source), size);
            memcpy(target, &even, VEC_BYTES / 2);
        }
        if (VEC_HAS_MASK_REGISTERS)
            vec_store_first(target, even_lanes(vec_load_first(source, 2 * left - 1, size), size),
                            left, size);
        else
            for (int64_t i = 0; i < left; i++)
                memcpy(target + i * size, source + 2 * i * size, (size_t)size);
    }
}

/* The other way. Only a store with a mask can leave alone what lies between. */
OWK_INLINE void spread_rows(owk_plane to, owk_plane from, int64_t rows, int64_t columns,
                            const int size) {
#ifdef OWK_FOR_AVX512
    const int64_t width = VEC_BYTES / 2 / size;
    const vec_u8 halves = vec_lane_numbers(size) >> 1;
    const uint64_t even_bytes = size == 2 ? 0x3333333333333333 : 0x0f0f0f0f0f0f0f0f;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column += width) {
            const int64_t rest = (columns - column) * size,
                          bytes = rest < VEC_BYTES / 2 ? rest : VEC_BYTES / 2;
            const vec_u8 lanes = vec_load_first(owk_entry(from, row, column), bytes, 1);
            _mm512_mask_storeu_epi8(owk_entry(to, row, column),
                                    even_bytes & vec_first_lanes(2 * bytes, 1),
                                    (__m512i)vec_permute(lanes, halves, size));
        }
#else
    owk_copy_plane(to, from, rows, columns, size);
#endif
}

/* To every other element of each row, as the phases of a stride of 2 are. Elements that must first
 * be cast or transposed go through a buffer. */
static void scatter_every_other(owk_plane to, ow_dtype to_dtype, owk_plane from,
                                ow_dtype from_dtype, int64_t rows, int64_t columns) {
    enum { PIECE_ROWS = 32, PIECE_COLUMNS = 64 };
    _Alignas(64) char buffer[PIECE_ROWS * PIECE_COLUMNS * 4];
    const int size = owk_size_of(to_dtype);
    for (int64_t row = 0; row < rows; row += PIECE_ROWS)
        for (int64_t column = 0; column < columns; column += PIECE_COLUMNS) {
            const int64_t height = owk_min(PIECE_ROWS, rows - row),
                          width = owk_min(PIECE_COLUMNS, columns - column);
            owk_plane piece = owk_submatrix(from, row, column);
            if (from_dtype != to_dtype || from.column_stride != size) {
                const owk_plane dense = owk_dense_plane(buffer, to_dtype, width);
                owk_cast_plane(dense, to_dtype, piece, from_dtype, height, width);
                piece = dense;
            }
            if (size == 2)
                spread_rows(owk_submatrix(to, row, column), piece, height, width, 2);
            else
                spread_rows(owk_submatrix(to, row, column), piece, height, width, 4);
        }
}

typedef struct transfer {
    const owk_patch_matrix *matrix;
    owk_patch_block block;
    owk_plane plane;
    ow_dtype dtype; /* the plane's */
    int size, stored_size;
    bool scatters;
    int64_t first[OWK_PATCH_AXES]; /* the position of the block's first row */
} transfer;

static void move_plane(const transfer *job, owk_plane own, owk_plane memory, int64_t rows,
                       int64_t columns) {
    const ow_dtype stored = job->matrix->patches.dtype;
    const int64_t size = job->stored_size;
    const bool has_vectors = size == 2 || size == 4;
    if (job->scatters && has_vectors && memory.row_stride == 2 * size && rows >= LONG_RUN / 2 &&
        memory.column_stride != size) {
        scatter_every_other(owk_transposed(memory), stored, owk_transposed(own), job->dtype,
                            columns, rows);
        return;
    }
    if (job->plane.column_stride != job->size) {
        const int64_t height = columns;
        own = owk_transposed(own);
        memory = owk_transposed(memory);
        columns = rows;
        rows = height;
    }
    if (job->scatters)
        owk_cast_plane(memory, stored, own, job->dtype, rows, columns);
    else if (!has_vectors || stored != job->dtype || own.column_stride != size ||
             memory.column_stride != 2 * size)
        owk_cast_plane(own, job->dtype, memory, stored, rows, columns);
    else if (size == 2)
        copy_every_other(own, memory, rows, columns, 2);
    else
        copy_every_other(own, memory, rows, columns, 4);
}

/* `count` columns, which are `step` bytes apart in memory. */
typedef struct strand {
    int64_t count, step;
    int64_t tap;         /* of the first, along the axis of a run of rows */
    owk_unpadded inside; /* the positions at which none of it is padding */
} strand;

/* The positions [first, end) of a run of rows, whose axis begins at `line`. */
static void move_run(const transfer *job, const strand *columns, owk_plane own, char *line,
                     int64_t first, int64_t end) {
    const owk_patch_matrix *matrix = job->matrix;
    const owk_patch_axis *axis = &matrix->patches.axes[matrix->along];
    for (int64_t position = first, rows; position < end; position += rows) {
        const int64_t element = element_of(axis, position, columns->tap);
        owk_unpadded kept = {0, columns->count};
        if (position >= columns->inside.begin && position < columns->inside.end) {
            rows = owk_min(columns->inside.end, end) - position;
        } else if (matrix->runs_through_padding) {
            rows = 1;
            kept = owk_unpadded_of(element, 1, columns->count, axis->size);
        } else {
            rows = (position < columns->inside.begin ? columns->inside.begin : end) - position;
            continue;
        }
        if (kept.begin < kept.end)
            move_plane(job, owk_submatrix(own, position - first, kept.begin),
                       (owk_plane){line + (element + kept.begin) * axis->step, matrix->row_step,
                                   columns->step},
                       rows, kept.end - kept.begin);
    }
}

/* Its columns are `spacing` apart in the block. */
static void move_strand(const transfer *job, int64_t column, int64_t count, int64_t spacing,
                        int64_t step) {
    const owk_patch_matrix *matrix = job->matrix;
    const owk_patch_axis *axes = matrix->patches.axes, *along = &axes[matrix->along];
    int64_t positions[OWK_PATCH_AXES], taps[OWK_PATCH_AXES];
    memcpy(positions, job->first, sizeof positions);
    char *channel = split_column(&matrix->patches, job->block.group, column, taps);
    const int64_t tap = taps[matrix->along];
    strand columns = {count, step, tap, owk_positions_of_tap(along, tap)};
    if (matrix->runs_through_padding)
        columns.inside.end = owk_positions_of_tap(along, tap + count - 1).end;
    owk_plane own = owk_submatrix(job->plane, 0, column - job->block.column);
    own.column_stride *= spacing;

    for (int64_t row = 0, rows; row < job->block.rows; row += rows) {
        const int64_t first = positions[matrix->along];
        rows = owk_min(along->positions - first, job->block.rows - row);
        int64_t offset = 0;
        bool is_inside = true;
        for (int a = 0; a < OWK_PATCH_AXES && is_inside; a++) {
            const int64_t element =
                a == matrix->along ? 0 : element_of(&axes[a], positions[a], taps[a]);
            is_inside = element >= 0 && element < axes[a].size;
            offset += is_inside ? element * axes[a].step : 0;
        }
        if (is_inside)
            move_run(job, &columns, owk_submatrix(own, row, 0), channel + offset, first,
                     first + rows);
        positions[matrix->along] = 0;
        for (int a = matrix->along - 1; a >= 0 && ++positions[a] == axes[a].positions; a--)
            positions[a] = 0;
    }
}

/* A cast needs its side of the plane to stay adjacent. */
static bool moves_by_runs(const transfer *job) {
    const owk_patch_matrix *matrix = job->matrix;
    return matrix->column_run >= owk_min(LONG_RUN, matrix->patches.channels) ||
           (job->dtype != matrix->patches.dtype && job->plane.column_stride == job->size);
}

static void move_block(const owk_patch_matrix *matrix, owk_patch_block block, owk_plane plane,
                       ow_dtype dtype, bool scatters) {
    transfer job = {
        matrix,   block, plane, dtype, owk_size_of(dtype), owk_size_of(matrix->patches.dtype),
        scatters, {0}};
    split_row(&matrix->patches, block.row, job.first);
    const int64_t end = block.column + block.columns, run = matrix->column_run;
    if (moves_by_runs(&job))
        for (int64_t column = block.column, count; column < end; column += count) {
            count = owk_min(run - column % run, end - column);
            move_strand(&job, column, count, 1, matrix->column_step);
        }
    else
        for (int64_t column = block.column; column < owk_min(block.column + matrix->taps, end);
             column++)
            move_strand(&job, column, owk_ceil_div(end - column, matrix->taps), matrix->taps,
                        matrix->patches.channel_step);
}

void owk_gather_patch_block(const owk_patch_matrix *from, owk_patch_block block, owk_plane to,
                            ow_dtype dtype) {
    move_block(from, block, to, dtype, false);
    /* The last bit of a complex number is the sign of its imaginary part. */
    const int last = owk_size_of(dtype) - 1;
    for (int64_t row = 0; row < block.rows && from->patches.is_conjugated; row++)
        for (int64_t column = 0; column < block.columns; column++)
            ((uint8_t *)owk_entry(to, row, column))[last] ^= 0x80;
}

void owk_scatter_patch_block(const owk_patch_matrix *to, owk_patch_block block, owk_plane from,
                             ow_dtype dtype) {
    move_block(to, block, from, dtype, true);
}

/* The copy is adjacent along the way that memory is. A line between its rows, or columns, keeps
 * them out of each other's sets of the cache. */
owk_plane owk_read_patch_block(const owk_patch_matrix *matrix, owk_patch_block block,
                               char *workspace) {
    owk_plane plane = {workspace, 0, 0};
    if (block.rows == 0 || block.columns == 0 || owk_find_patch_block(matrix, block, &plane))
        return plane;
    const int size = owk_size_of(matrix->patches.dtype);
    const bool is_row_major =
        matrix->column_run >= LONG_RUN && matrix->column_step == size && matrix->row_step != size;
    const int64_t length = is_row_major ? block.columns : block.rows;
    const int64_t pitch = owk_round_up(length * size, OWK_CACHE_LINE) | OWK_CACHE_LINE;
    plane =
        is_row_major ? (owk_plane){workspace, pitch, size} : (owk_plane){workspace, size, pitch};
    if (matrix->is_padded)
        memset(workspace, 0, (size_t)(pitch * (is_row_major ? block.rows : block.columns)));
    owk_gather_patch_block(matrix, block, plane, matrix->patches.dtype);
    return plane;
}

enum { BLOCK_ROWS = 1024, BLOCK_COLUMNS = 64 };

typedef struct whole_copy {
    owk_patch_matrix from;
    owk_plane to;
    int64_t step, rows, columns, down, across;
} whole_copy;

static void gather_blocks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const whole_copy *job = context;
    const ow_dtype dtype = job->from.patches.dtype;
    owk_element zero = owk_scalar_to_element(ow_int(0), dtype);
    for (int64_t item = begin; item < end; item++) {
        const int64_t row = item % job->down * BLOCK_ROWS,
                      column = item / job->down % job->across * BLOCK_COLUMNS;
        const owk_patch_block block = {item / job->down / job->across, row,
                                       owk_min(BLOCK_ROWS, job->rows - row), column,
                                       owk_min(BLOCK_COLUMNS, job->columns - column)};
        owk_plane to = owk_submatrix(job->to, row, column);
        to.data += block.group * job->step;
        if (job->from.is_padded)
            owk_cast_plane(to, dtype, (owk_plane){(char *)zero.bytes, 0, 0}, dtype, block.rows,
                           block.columns);
        owk_gather_patch_block(&job->from, block, to, dtype);
    }
}

void owk_gather_all_patches(const owk_patches *from, int64_t groups, owk_plane to, int64_t step,
                            int workers) {
    const int64_t rows = owk_patch_rows(from), columns = owk_patch_columns(from);
    whole_copy job = {owk_patch_matrix_of(from),
                      to,
                      step,
                      rows,
                      columns,
                      owk_ceil_div(rows, BLOCK_ROWS),
                      owk_ceil_div(columns, BLOCK_COLUMNS)};
    owk_parallel(workers, groups * job.down * job.across, 1, gather_blocks, &job);
}
