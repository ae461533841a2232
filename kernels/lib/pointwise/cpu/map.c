/* The pointwise engine on the CPU. It cuts the output into tiles, which do not depend on the number
 * of threads, and picks one of three tasks for them:
 *
 *   rows.c    nothing needs converting, and rows are not short
 *   strips.c  something needs converting or repeating, and rows are long and adjacent
 *   tiles.c   anything else */
#include "kernels/lib/pointwise/cpu/tiling.h"
#include "kernels/lib/pointwise/integers.h"
#include "kernels/lib/simd/stream.h"
#include "runtime/threads/shares.h"

enum {
    LEAST_TILE = 64,         /* elements, below which a tile's overhead is most of its cost */
    TRANSPOSED_COLUMNS = 32, /* of a tile, where an input is adjacent along the other dimension */
    LONG_ROW = 256,
    SHORT_ROW_BYTES = 256, /* below which a call of the loop for each row costs more than copies */
    SHORT_ROW_OF_VALUES = 32, /* the same in elements, where a value would have to be repeated */
    TRANSPOSED_RUN_BYTES = 256,
    UNCACHED_BYTES = 2 << 20, /* of one operand, from which fetching ahead pays */
    RUN_COLUMNS = 8192,       /* of a tile within a long row */
    SLOW_FACTOR = 16,         /* how much more than its traffic a slow function is taken to cost */
    ONE_THREAD_COUNT = 4096,  /* no call of so few elements is worth a second thread */
};

/* The dimension along which an input is adjacent, if the output is not; or else 0. */
static int transposed_dimension(const owk_tiling *plan) {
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

static bool has_long_rows(const owk_tiling *plan) {
    const owk_loop *loop = &plan->tiles;
    for (int i = 0; i < loop->operand_count; i++) {
        const int64_t stride = loop->strides[0][i];
        if ((stride != plan->operands[i].size && stride != 0) ||
            (i > 0 && plan->job->sources[i - 1].is_rounded))
            return false;
    }
    return loop->shape[0] >= LONG_ROW;
}

/* Of at most `most` elements. It has several rows where they are short, or transposed. */
static void shape_block(owk_tiling *plan, int64_t most) {
    const owk_loop *loop = &plan->tiles;
    const int transposed = transposed_dimension(plan);
    plan->row_dim = transposed ? transposed : loop->ndim > 1;
    if (plan->row_dim && loop->shape[0] * loop->shape[plan->row_dim] < LEAST_TILE)
        plan->row_dim = longest_outer_dimension(loop);
    plan->all_rows = plan->row_dim ? loop->shape[plan->row_dim] : 1;
    const int64_t widest = transposed ? owk_max(TRANSPOSED_COLUMNS, most / plan->all_rows) : most;
    plan->columns = owk_min(loop->shape[0], widest);
    plan->rows = owk_min(plan->all_rows, most / plan->columns);
}

/* The loop for rows.c, if it can serve. */
static owk_map_loop *loop_on_rows(const owk_tiling *plan, const owk_direct_loops *loops) {
    const owk_loop *loop = &plan->tiles;
    const owk_map_operand *output = &plan->operands[0];
    if (loop->strides[0][0] != output->size ||
        !owk_is_array_of(output->plane.data, output->dtype, loops->result) ||
        (plan->streams && has_long_rows(plan)))
        return NULL;
    unsigned arrays = 0;
    bool has_one_dtype = true;
    for (int i = 0; i < plan->job->array_count; i++) {
        const owk_map_operand *input = &plan->operands[1 + i];
        const bool is_array = loop->strides[0][1 + i] != 0;
        if (plan->job->sources[i].is_rounded ||
            !owk_is_array_of(input->plane.data, input->dtype,
                             is_array ? loops->dtype : input->dtype))
            return NULL;
        arrays |= (unsigned)is_array << i;
        has_one_dtype &= input->dtype == loops->dtype;
    }
    if (arrays + 1 == 1U << plan->job->array_count)
        return loop->shape[0] * owk_size_of(loops->dtype) >= SHORT_ROW_BYTES ? loops->on_arrays
                                                                             : NULL;
    if (loop->shape[0] < SHORT_ROW_OF_VALUES)
        return NULL;
    owk_map_loop *on_values = arrays == 1   ? loops->on_first_array
                              : arrays == 2 ? loops->on_second_array
                                            : NULL;
    /* The tiles of tiles.c are too small to read a transposed input well. */
    return on_values || !has_one_dtype || !transposed_dimension(plan) ? on_values
                                                                      : loops->on_arrays;
}

/* Whole rows where they fit, but at least a few cache lines' worth down a transposed input. */
static void shape_rows(owk_tiling *plan, int size) {
    const owk_loop *loop = &plan->tiles;
    int staged_size = 0;
    for (int i = 1; i < loop->operand_count; i++)
        if (owk_is_staged(plan, loop->strides[0][i], plan->operands[i].size))
            staged_size += plan->operands[i].size;
    const int transposed = transposed_dimension(plan);
    const int64_t most = staged_size ? OWK_STAGED_BYTES / staged_size : RUN_COLUMNS;
    plan->row_dim = transposed ? transposed : loop->ndim > 1;
    plan->all_rows = plan->row_dim ? loop->shape[plan->row_dim] : 1;
    const int64_t run = TRANSPOSED_RUN_BYTES / owk_max(size, 1);
    const int64_t least_rows = transposed ? owk_min(plan->all_rows, run) : 1;
    plan->columns = owk_min(loop->shape[0], most / least_rows);
    plan->rows = owk_min(plan->all_rows, most / plan->columns);
    plan->prefetches =
        transposed && plan->columns < loop->shape[0] && plan->job->count * size >= UNCACHED_BYTES;
}

/* Turns the loop over elements into one over tiles, and gives the task that maps them. */
static owk_task *cut_into_tiles(owk_tiling *plan, owk_map_loop *on_rows, int widest_size) {
    owk_loop *loop = &plan->tiles;
    owk_task *task = on_rows ? owk_map_rows : has_long_rows(plan) ? owk_map_strips : owk_map_tiles;
    plan->row_dim = 0;
    plan->columns = RUN_COLUMNS;
    plan->all_columns = loop->shape[0];
    if (on_rows) {
        plan->loop = on_rows;
        shape_rows(plan, widest_size);
    } else if (task == owk_map_tiles) {
        shape_block(plan, OWK_TILE_BYTES / widest_size);
    }
    for (int i = 0; i < loop->operand_count; i++) {
        plan->operands[i].plane.column_stride = loop->strides[0][i];
        plan->operands[i].plane.row_stride = plan->row_dim ? loop->strides[plan->row_dim][i] : 0;
    }
    step_by(loop, 0, plan->columns);
    if (plan->row_dim)
        step_by(loop, plan->row_dim, plan->rows);
    return task;
}

/* Only a caller's output is streamed to: a fresh page, or an input, is in the cache already. */
static bool is_worth_streaming(const owk_call *call, const owk_map_job *job, int64_t bytes) {
    for (int i = 0; i < job->array_count; i++)
        if (job->sources[i].tensor && owk_data(job->sources[i].tensor) == owk_data(job->output))
            return false;
    return OWK_CAN_STREAM && call->given && bytes >= OWK_STREAMED_BYTES;
}

static owk_direct_loops loops_on_compute_type(const owk_map_code *code, const owk_map_job *job) {
    return (owk_direct_loops){job->compute, code->gives_bool ? OW_BOOL : job->compute, code->loop,
                              NULL, NULL};
}

/* A function that gives bools may also have loops that give them as numbers. */
static owk_direct_loops loops_for(const owk_map_code *code, const owk_map_job *job) {
    for (const owk_direct_loops *each = code->direct; each && each->dtype; each++) {
        const bool gives_numbers = code->gives_bool && each->result != OW_BOOL;
        if (each->dtype == job->common && (!gives_numbers || each->result == job->output->dtype))
            return *each;
    }
    return loops_on_compute_type(code, job);
}

/* A narrow integer holds every operand. A narrow float would round a scalar, or round twice. */
static bool may_convert_to(const owk_map_job *job, ow_dtype dtype) {
    if (owk_is_integer_dtype(dtype))
        return true;
    for (int i = 0; i < job->array_count; i++)
        if (!job->sources[i].tensor || job->sources[i].tensor->dtype != dtype)
            return false;
    return job->output->dtype == dtype;
}

static void choose_loop(owk_tiling *plan, const owk_map_code *code, const owk_direct_loops *loops) {
    const bool is_direct = loops->on_arrays && may_convert_to(plan->job, loops->dtype);
    const owk_direct_loops chosen = is_direct ? *loops : loops_on_compute_type(code, plan->job);
    plan->loop = chosen.on_arrays;
    plan->compute = chosen.dtype;
    plan->result_dtype = chosen.result;
}

static void map_in_tiles(const owk_call *call, const owk_map_job *job, const owk_map_code *code) {
    owk_tiling plan;
    plan.job = job;
    const owk_direct_loops loops = loops_for(code, job);
    choose_loop(&plan, code, &loops);
    int64_t widest = owk_max(owk_size_of(plan.compute), 1), bytes = 0;
    for (int i = 0; i <= job->array_count; i++) {
        const ow_tensor *tensor = i ? job->sources[i - 1].tensor : job->output;
        owk_map_operand *each = &plan.operands[i];
        each->plane.data = tensor ? owk_data(tensor) : (char *)job->sources[i - 1].constant.bytes;
        each->dtype = tensor ? tensor->dtype : job->compute;
        each->size = owk_size_of(each->dtype);
        widest = owk_max(widest, each->size);
        bytes += tensor ? owk_numel(tensor) * each->size : 0;
    }
    owk_map_loop_of(job, &plan.tiles);
    plan.streams = is_worth_streaming(call, job, bytes);
    owk_map_loop *on_rows = loop_on_rows(&plan, &loops);
    plan.repeats_values = on_rows == loops.on_arrays;
    owk_task *task = cut_into_tiles(&plan, on_rows, (int)widest);
    const int64_t work = owk_min(job->count, INT32_MAX) * widest * (job->array_count + 1);
    const int workers = owk_workers_for(job->is_slow ? work * SLOW_FACTOR : work);
    owk_parallel_in_shares(workers, owk_loop_count(&plan.tiles), 1, task, &plan);
}

/* A small call on arrays of the compute type needs no tiles. */
static bool map_at_once(const owk_map_job *job, const owk_map_code *code) {
    char *to = owk_data(job->output);
    if (!job->is_flat || job->count > ONE_THREAD_COUNT ||
        !owk_is_array_of(to, job->output->dtype, code->gives_bool ? OW_BOOL : job->compute))
        return false;
    const void *inputs[OWK_MAP_INPUTS];
    for (int i = 0; i < job->input_count; i++) {
        const owk_map_source *source = &job->sources[i];
        inputs[i] =
            source->tensor ? owk_data(source->tensor) : (const char *)source->constant.bytes;
        if (i < job->array_count &&
            (!source->tensor || source->is_rounded ||
             !owk_is_array_of(inputs[i], source->tensor->dtype, job->compute)))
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
