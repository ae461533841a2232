#include "kernels/ops/fft/cpu/plan.h"

#include <math.h>

#include "kernels/lib/copy/transpose.h"
#include "kernels/ops/fft/bluestein.h"
#include "kernels/ops/fft/cpu/numbers.h"

/* A long line is split into rows unless they would be fewer than this, or far longer than many. */
enum { FEWEST_ROWS = 4, MOST_COLUMNS_PER_ROW = 1024 };

static int64_t lanes_of(owk_fft_format format) { return VEC_BYTES / (2 * format.size); }

static int64_t array_bytes(const owk_fft_plan *plan) {
    return owk_round_up(plan->length * owk_point_bytes(plan->format), VEC_BYTES);
}

/* Bluestein's convolution */

OWK_INLINE void turn_points(const owk_fft_plan *plan, char *to, const char *from, const char *table,
                            bool is_inverse, const int size) {
    const vec_u8 direction = direction_of(is_inverse, size);
    const int64_t bytes = plan->length * owk_point_bytes(plan->format);
    const bool is_one_line = plan->format.is_one_line;
    for (int64_t at = 0; at < bytes; at += VEC_BYTES) {
        const twiddle by = is_one_line ? twiddles_of(load_numbers(table + at, bytes - at), size)
                                       : one_twiddle(table, at / VEC_BYTES, size);
        store_numbers(to + at, bytes - at,
                      turned(load_numbers(from + at, bytes - at), by, direction, size));
    }
}

/* Each of the plan's points, by its own entry of the table. */
static void turn_by_table(const owk_fft_plan *plan, char *to, const char *from, const char *table,
                          bool is_inverse) {
    if (plan->format.size == 4)
        turn_points(plan, to, from, table, is_inverse, 4);
    else
        turn_points(plan, to, from, table, is_inverse, 8);
}

static void run_convolution(const owk_fft_plan *plan, owk_fft_step step) {
    const owk_fft_plan *inner = plan->inner[0];
    char *padded = step.workspace, *workspace = padded + array_bytes(inner);
    const int64_t used = plan->length * owk_point_bytes(plan->format);
    turn_by_table(plan, padded, step.from, plan->twiddles, step.is_inverse);
    memset(padded + used, 0, (size_t)(array_bytes(inner) - used));
    inner->run(inner, (owk_fft_step){padded, padded, workspace, step.is_inverse, step.scale});
    turn_by_table(inner, padded, padded, plan->filter, !step.is_inverse);
    inner->run(inner, (owk_fft_step){padded, padded, workspace, !step.is_inverse, 1});
    turn_by_table(plan, step.to, padded, plan->twiddles, step.is_inverse);
}

/* The transform of the chirp, whose negative places wrap round. It takes the first lane. */
static void make_filter(const owk_fft_plan *plan, char *workspace) {
    const owk_fft_plan *inner = plan->inner[0];
    const int entry = 2 * plan->format.size;
    const int64_t point = owk_point_bytes(plan->format), length = inner->length;
    const owk_plane chirp = {(char *)plan->twiddles, 0, entry}, points = {workspace, 0, point};
    const owk_plane backward = {workspace + (length - 1) * point, 0, -point};
    memset(workspace, 0, (size_t)array_bytes(inner));
    owk_copy_plane(points, chirp, 1, plan->length, entry);
    owk_copy_plane(backward, owk_submatrix(chirp, 0, 1), 1, plan->length - 1, entry);
    inner->run(inner, (owk_fft_step){workspace, workspace, workspace + array_bytes(inner), false,
                                     1 / (double)length});
    owk_copy_plane((owk_plane){plan->filter, 0, entry}, points, 1, length, entry);
}

static bool plan_convolution(owk_fft_arena *arena, owk_fft_plan *plan) {
    const int64_t length = owk_convolution_length(plan->length);
    const owk_roots *roots = owk_make_roots(arena, length);
    if (!roots ||
        !(plan->inner[0] = owk_plan_fft(arena, plan->format, length, roots, plan->workers)) ||
        !(plan->twiddles = owk_tabulate_chirp(arena, plan->length, plan->format.size)))
        return false;
    plan->run = run_convolution;
    plan->workspace_bytes = array_bytes(plan->inner[0]) + plan->inner[0]->workspace_bytes;
    plan->filter = owk_fft_take(arena, length * 2 * plan->format.size);
    return plan->filter != NULL;
}

/* One long line, in four steps. Seen as a matrix, its columns are transformed, a vector of them at
 * a time. They are twiddled and transposed into the workspace, whose columns come next. */

typedef struct four_steps {
    const owk_fft_plan *plan;
    owk_fft_step step;
} four_steps;

/* Transforms the columns that begin `at` bytes along the rows, and gives them as vectors. */
static char *transform_columns(const four_steps *job, int half, const char *matrix, int64_t pitch,
                               int64_t at, int worker) {
    const owk_fft_plan *plan = job->plan, *inner = plan->inner[half];
    const int64_t rows = inner->length;
    const int64_t left = plan->inner[!half]->length * owk_point_bytes(plan->format) - at;
    char *columns =
        job->step.workspace + plan->inner[1]->length * plan->pitch + worker * plan->worker_bytes;
    for (int64_t row = 0; row < rows; row++)
        vec_store_bytes(columns + row * VEC_BYTES, load_numbers(matrix + row * pitch + at, left));
    inner->run(inner, (owk_fft_step){columns, columns, columns + array_bytes(inner),
                                     job->step.is_inverse, half == 0 ? job->step.scale : 1});
    return columns;
}

/* Row k of column j takes the root to the power jk: the first column's, times its lane's. */
OWK_INLINE void twiddle_columns(const four_steps *job, vec_u8 *columns, int64_t first,
                                const int size) {
    const owk_roots roots = *job->plan->roots;
    const vec_u8 direction = direction_of(job->step.is_inverse, size);
    const vec_u8 *by_lane = (const vec_u8 *)job->plan->twiddles;
    const int64_t rows = job->plan->inner[0]->length;
    const int64_t step = first * (roots.order / job->plan->length);
    for (int64_t k = 1; k < rows; k++) {
        const owk_complex root = owk_root(&roots, k * step);
        const twiddle by = {in_every_lane(root.real, size), in_every_lane(root.imaginary, size)};
        columns[k] = turned(turned(columns[k], twiddles_of(by_lane[k], size), direction, size), by,
                            direction, size);
    }
}

static void run_first_half(void *context, int64_t begin, int64_t end, int worker) {
    const four_steps *job = context;
    const owk_fft_plan *plan = job->plan;
    const int64_t point = owk_point_bytes(plan->format), lanes = lanes_of(plan->format);
    const owk_plane transposed = {job->step.workspace, plan->pitch, point};
    for (int64_t first = begin; first < end; first += lanes) {
        char *columns = transform_columns(job, 0, job->step.from, plan->inner[1]->length * point,
                                          first * point, worker);
        if (plan->format.size == 4)
            twiddle_columns(job, (vec_u8 *)columns, first, 4);
        else
            twiddle_columns(job, (vec_u8 *)columns, first, 8);
        owk_copy_plane(owk_submatrix(transposed, first, 0), (owk_plane){columns, point, VEC_BYTES},
                       owk_min(lanes, end - first), plan->inner[0]->length, (int)point);
    }
}

static void run_second_half(void *context, int64_t begin, int64_t end, int worker) {
    const four_steps *job = context;
    const owk_fft_plan *plan = job->plan;
    const int64_t point = owk_point_bytes(plan->format), rows = plan->inner[1]->length;
    const int64_t row_bytes = plan->inner[0]->length * point;
    char *const result = job->step.to;
    for (int64_t at = begin * point; at < end * point; at += VEC_BYTES) {
        const char *columns =
            transform_columns(job, 1, job->step.workspace, plan->pitch, at, worker);
        for (int64_t row = 0; row < rows; row++)
            store_numbers(result + row * row_bytes + at, row_bytes - at,
                          vec_load_bytes(columns + row * VEC_BYTES));
    }
}

static void run_four_steps(const owk_fft_plan *plan, owk_fft_step step) {
    four_steps job = {plan, step};
    const int64_t grain = 4 * lanes_of(plan->format);
    owk_parallel(plan->workers, plan->inner[1]->length, grain, run_first_half, &job);
    owk_parallel(plan->workers, plan->inner[0]->length, grain, run_second_half, &job);
}

static bool plan_four_steps(owk_fft_arena *arena, owk_fft_plan *plan, int64_t rows) {
    const owk_fft_format format = {plan->format.size, false};
    const int64_t lengths[] = {rows, plan->length / rows}, lanes = lanes_of(format);
    for (int half = 0; half < 2; half++) {
        owk_fft_plan *inner = owk_plan_fft(arena, format, lengths[half], plan->roots, 1);
        if (!inner)
            return false;
        plan->inner[half] = inner;
        plan->worker_bytes =
            owk_max(plan->worker_bytes, array_bytes(inner) + inner->workspace_bytes);
    }
    char *by_lane = owk_fft_take(arena, rows * VEC_BYTES);
    const int64_t step = plan->roots->order / plan->length;
    for (int64_t k = 0; by_lane && k < rows; k++)
        for (int64_t lane = 0; lane < lanes; lane++)
            owk_set_entry(by_lane, k * lanes + lane, owk_root(plan->roots, k * lane * step),
                          format.size);
    plan->run = run_four_steps;
    plan->twiddles = by_lane;
    /* An odd number of vectors, so that a column does not fall into a few sets of the cache. */
    plan->pitch = (owk_ceil_div(rows, lanes) | 1) * VEC_BYTES;
    plan->workspace_bytes = lengths[1] * plan->pitch + plan->workers * plan->worker_bytes;
    return by_lane != NULL;
}

static int64_t divisor_below_root(int64_t length) {
    int64_t divisor = (int64_t)sqrt((double)length);
    while (length % divisor != 0)
        divisor--;
    return divisor;
}

static bool choose_method(owk_fft_arena *arena, owk_fft_plan *plan) {
    const int64_t length = plan->length;
    if (plan->format.is_one_line) {
        const int64_t rows = divisor_below_root(length);
        const bool splits = rows >= FEWEST_ROWS && length / rows <= MOST_COLUMNS_PER_ROW * rows;
        return splits ? plan_four_steps(arena, plan, rows) : plan_convolution(arena, plan);
    }
    if (!owk_has_small_factors(length, OWK_LARGEST_RADIX))
        return plan_convolution(arena, plan);
    plan->run = owk_run_stockham;
    plan->workspace_bytes = array_bytes(plan);
    plan->twiddles = owk_tabulate_roots(arena, plan->roots, length, length, plan->format.size);
    return plan->twiddles != NULL;
}

owk_fft_plan *owk_plan_fft(owk_fft_arena *arena, owk_fft_format format, int64_t length,
                           const owk_roots *roots, int workers) {
    owk_fft_plan *plan = owk_fft_take(arena, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (owk_fft_plan){.format = format, .length = length, .roots = roots, .workers = workers};
    return choose_method(arena, plan) ? plan : NULL;
}

void owk_complete_fft_plan(const owk_fft_plan *plan, char *workspace) {
    for (int i = 0; i < 2 && plan->inner[i]; i++)
        owk_complete_fft_plan(plan->inner[i], workspace);
    if (plan->inner[0] && plan->filter)
        make_filter(plan, workspace);
}
