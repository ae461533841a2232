/* The pointwise engine on the CPU.
 *
 * The output is cut into tiles that stay in the first-level cache. For each tile, every input is
 * brought to an array of the compute type, the function's loop runs, and its results are narrowed.
 * What is such an array already is used where it lies, and an input that has not moved since the
 * last tile (a scalar, a broadcast row) is not read again. A tile has several rows where rows are
 * short, or where an input is transposed. The tiles do not depend on the number of threads. */
#include "kernels/pointwise/engine/cpu.h"

#include "kernels/common/block.h"
#include "kernels/common/cast.h"
#include "kernels/common/transpose.h"
#include "kernels/vec/stream.h"

enum {
    ROOM_BYTES = 4096,
    LEAST_TILE = 64,         /* elements, below which a tile's overhead is most of its cost */
    TRANSPOSED_COLUMNS = 32, /* of a tile, where an input is adjacent along the other dimension */
    SLOW_FACTOR = 16,        /* how much more than its traffic a slow function is taken to cost */
    ONE_THREAD_COUNT = 4096, /* no call of so few elements is worth a second thread */
};

typedef struct operand {
    owk_plane plane;
    ow_dtype dtype;
    int size;
} operand;

typedef struct tiling {
    const owk_map_job *job;
    owk_map_loop *loop;
    ow_dtype result_dtype;              /* as the loop writes it */
    operand operands[OWK_MAX_OPERANDS]; /* the output is first */
    int64_t rows, columns, all_rows, all_columns;
    int row_dim;
    bool streams;
    owk_loop tiles;
} tiling;

typedef struct tile {
    int64_t rows, columns;
} tile;

typedef struct room {
    _Alignas(64) char bytes[ROOM_BYTES];
} room;

static bool is_dense(const operand *of, tile extent) {
    return of->plane.column_stride == of->size &&
           (extent.rows == 1 || of->plane.row_stride == extent.columns * of->size);
}

static bool is_array_of(const void *data, ow_dtype dtype, ow_dtype wanted) {
    return dtype == wanted &&
           ((uintptr_t)data & ((uintptr_t)owk_size_of(owk_part_dtype(wanted)) - 1)) == 0;
}

static owk_plane dense_plane(char *data, tile extent, int size) {
    return (owk_plane){data, extent.columns * size, size};
}

static owk_plane plane_at(const operand *of, char *data) {
    return (owk_plane){data, of->plane.row_stride, of->plane.column_stride};
}

static const void *read_tile(const tiling *plan, int input, char *data, tile extent, room *values,
                             room *spare) {
    const operand *from = &plan->operands[1 + input];
    const ow_dtype compute = plan->job->compute, common = plan->job->common;
    const int64_t count = extent.rows * extent.columns;
    const bool is_rounded = plan->job->sources[input].is_rounded;
    if (!is_dense(from, extent)) {
        char *packed = from->dtype == compute ? values->bytes : spare->bytes;
        owk_copy_plane(dense_plane(packed, extent, from->size), plane_at(from, data), extent.rows,
                       extent.columns, from->size);
        data = packed;
    }
    if (!is_rounded && is_array_of(data, from->dtype, compute))
        return data;
    if (data != values->bytes)
        owk_cast(values->bytes, compute, data, from->dtype, count);
    if (is_rounded) {
        owk_cast(spare->bytes, common, values->bytes, compute, count);
        owk_cast(values->bytes, compute, spare->bytes, common, count);
    }
    return values->bytes;
}

static void write_tile(const tiling *plan, char *data, tile extent, room *results, room *spare) {
    const operand *to = &plan->operands[0];
    const int64_t count = extent.rows * extent.columns;
    const bool is_adjacent = is_dense(to, extent);
    char *elements = results->bytes;
    if (to->dtype != plan->result_dtype) {
        elements = is_adjacent && !plan->streams ? data : spare->bytes;
        owk_cast(elements, to->dtype, results->bytes, plan->result_dtype, count);
    }
    if (is_adjacent && plan->streams)
        owk_stream_bytes(data, elements, count * to->size);
    else if (elements != data)
        owk_copy_plane(plane_at(to, data), dense_plane(elements, extent, to->size), extent.rows,
                       extent.columns, to->size);
}

static void map_tiles(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const tiling *plan = context;
    const owk_map_job *job = plan->job;
    room values[OWK_MAP_ARRAYS], results, spare;
    const void *inputs[OWK_MAP_INPUTS];
    for (int i = job->array_count; i < job->input_count; i++)
        inputs[i] = job->sources[i].constant.bytes;
    int64_t held_offsets[OWK_MAP_ARRAYS] = {0};
    tile held = {0, 0};

    owk_cursor at;
    owk_cursor_seek(&at, &plan->tiles, begin);
    for (int64_t left = end - begin; left > 0; left--, owk_cursor_advance(&at, &plan->tiles, 1)) {
        const int64_t row = plan->row_dim ? at.index[plan->row_dim] * plan->rows : 0;
        const tile extent = {
            owk_min(plan->rows, plan->all_rows - row),
            owk_min(plan->columns, plan->all_columns - at.index[0] * plan->columns)};
        const bool is_as_held = extent.rows == held.rows && extent.columns == held.columns;
        for (int i = 0; i < job->array_count; i++) {
            const int64_t offset = at.offsets[1 + i];
            if (!is_as_held || offset != held_offsets[i])
                inputs[i] = read_tile(plan, i, plan->operands[1 + i].plane.data + offset, extent,
                                      &values[i], &spare);
            held_offsets[i] = offset;
        }
        held = extent;

        const operand *output = &plan->operands[0];
        char *to = output->plane.data + at.offsets[0];
        const bool is_direct = !plan->streams && is_dense(output, extent) &&
                               is_array_of(to, output->dtype, plan->result_dtype);
        plan->loop(is_direct ? to : results.bytes, inputs, extent.rows * extent.columns);
        if (!is_direct)
            write_tile(plan, to, extent, &results, &spare);
    }
    if (plan->streams)
        owk_end_streaming();
}

/* The dimension along which an input is adjacent, if the output is not; or else 0. */
static int transposed_dimension(const tiling *plan) {
    const owk_loop *loop = &plan->tiles;
    for (int i = 1; i < loop->operand_count; i++)
        for (int d = 1; d < loop->ndim && owk_abs(loop->strides[0][i]) >= 64; d++)
            if (loop->strides[d][i] == plan->operands[i].size)
                return d;
    return 0;
}

static int longest_outer_dimension(const owk_loop *loop) {
    int longest = 1;
    for (int d = 2; d < loop->ndim; d++)
        longest = loop->shape[d] > loop->shape[longest] ? d : longest;
    return longest;
}

static void step_by(owk_loop *loop, int dim, int64_t step) {
    loop->shape[dim] = owk_ceil_div(loop->shape[dim], step);
    for (int i = 0; i < loop->operand_count; i++)
        loop->strides[dim][i] *= step;
}

/* Turns the loop over elements into one over tiles of at most `most` of them. */
static void cut_into_tiles(tiling *plan, int64_t most) {
    owk_loop *loop = &plan->tiles;
    const int transposed = transposed_dimension(plan);
    plan->row_dim = transposed ? transposed : loop->ndim > 1;
    if (plan->row_dim && loop->shape[0] * loop->shape[plan->row_dim] < LEAST_TILE)
        plan->row_dim = longest_outer_dimension(loop);
    plan->all_columns = loop->shape[0];
    plan->all_rows = plan->row_dim ? loop->shape[plan->row_dim] : 1;
    const int64_t widest = transposed ? owk_max(TRANSPOSED_COLUMNS, most / plan->all_rows) : most;
    plan->columns = owk_min(plan->all_columns, widest);
    plan->rows = owk_min(plan->all_rows, most / plan->columns);
    for (int i = 0; i < loop->operand_count; i++) {
        plan->operands[i].plane.column_stride = loop->strides[0][i];
        plan->operands[i].plane.row_stride = plan->row_dim ? loop->strides[plan->row_dim][i] : 0;
    }
    step_by(loop, 0, plan->columns);
    if (plan->row_dim)
        step_by(loop, plan->row_dim, plan->rows);
}

/* Only a caller's output is streamed to: a fresh page, or an input, is in the cache already. */
static bool is_worth_streaming(const owk_call *call, const owk_map_job *job, int64_t bytes) {
    for (int i = 0; i < job->array_count; i++)
        if (job->sources[i].tensor && owk_data(job->sources[i].tensor) == owk_data(job->output))
            return false;
    return OWK_CAN_STREAM && call->given && bytes >= OWK_STREAMED_BYTES;
}

static void map_in_tiles(const owk_call *call, const owk_map_job *job, const owk_map_code *code) {
    tiling plan;
    plan.job = job;
    plan.loop = code->loop;
    plan.result_dtype = code->result_dtype;
    int64_t widest = owk_size_of(job->compute), bytes = 0;
    for (int i = 0; i <= job->array_count; i++) {
        const ow_tensor *tensor = i ? job->sources[i - 1].tensor : job->output;
        operand *each = &plan.operands[i];
        each->plane.data = tensor ? owk_data(tensor) : (char *)job->sources[i - 1].constant.bytes;
        each->dtype = tensor ? tensor->dtype : job->compute;
        each->size = owk_size_of(each->dtype);
        widest = owk_max(widest, each->size);
        bytes += tensor ? owk_numel(tensor) * each->size : 0;
    }
    owk_map_loop_of(job, &plan.tiles);
    cut_into_tiles(&plan, ROOM_BYTES / widest);
    plan.streams = is_worth_streaming(call, job, bytes);
    const int64_t work = owk_min(job->count, INT32_MAX) * widest * (job->array_count + 1);
    const int workers = owk_workers_for(job->is_slow ? work * SLOW_FACTOR : work);
    owk_parallel(workers, owk_loop_count(&plan.tiles), 1, map_tiles, &plan);
}

/* A small call on arrays of the compute type needs no tiles. */
static bool map_at_once(const owk_map_job *job, const owk_map_code *code) {
    char *to = owk_data(job->output);
    if (!job->is_flat || job->count > ONE_THREAD_COUNT ||
        !is_array_of(to, job->output->dtype, code->result_dtype))
        return false;
    const void *inputs[OWK_MAP_INPUTS];
    for (int i = 0; i < job->input_count; i++) {
        const owk_map_source *source = &job->sources[i];
        inputs[i] =
            source->tensor ? owk_data(source->tensor) : (const char *)source->constant.bytes;
        if (i < job->array_count && (!source->tensor || source->is_rounded ||
                                     !is_array_of(inputs[i], source->tensor->dtype, job->compute)))
            return false;
    }
    code->loop(to, inputs, job->count);
    return true;
}

ow_status owk_map_run(owk_call *call, const owk_map_job *job, const owk_map_code *code) {
    if (!map_at_once(job, code))
        map_in_tiles(call, job, code);
    return OW_OK;
}
