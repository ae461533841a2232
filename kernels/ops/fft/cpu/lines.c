/* A transform is a pass along each of its dimensions. A pass takes several lines at a time, one in
 * each lane, unless they are too few for that or too long for the cache. */
#include "kernels/lib/copy/cpu/planes.h"
#include "kernels/lib/copy/temporary.h"
#include "kernels/lib/slices/slices.h"
#include "kernels/ops/fft/cpu/lanes.h"
#include "kernels/ops/fft/cpu/real.h"
#include "kernels/ops/fft/transform.h"

enum {
    MOST_GROUP_BYTES = 256 << 10,
    MOST_INTERLEAVED_BYTES = 2 << 20, /* such lines are slow to read one at a time */
    LEAST_SHARED_LINE_BYTES = 256 << 10,
    COST_PER_BYTE = 4, /* in bytes of plain memory traffic */
};

/* The input or the output of a pass. */
typedef struct side {
    char *data;
    ow_dtype dtype;
    int64_t count, stride; /* of a line's elements */
    bool is_paired;        /* two real elements make a point */
} side;

typedef struct pass {
    owk_fft_kind kind;
    bool is_inverse;
    double scale;
    int64_t length;
    side sides[2]; /* by OWK_INPUT and OWK_OUTPUT */
    owk_loop lines;
    ow_dtype dtype; /* that it computes in */
    const owk_fft_plan *plan;
    const char *untangling_roots; /* NULL unless a side is paired */
    int workers;
    int64_t lanes, array_bytes, worker_bytes;
    char *workspace;
} pass;

/* Moves `count` lines between a side and the lanes of `points`, from the lane `first` on. */
static void move_lines(const pass *p, int which, char *line, char *points, int64_t first,
                       int64_t count) {
    const side *s = &p->sides[which];
    const ow_dtype own = s->is_paired ? owk_part_dtype(p->dtype) : p->dtype;
    const owk_run run = {line, s->stride, s->dtype};
    const owk_plane theirs = {line, s->stride, p->lines.strides[0][which]};
    const owk_plane ours = owk_submatrix(owk_dense_plane(points, own, p->lanes), 0, first);
    if (p->lanes == 1 && which == OWK_INPUT)
        owk_widen(points, own, run, s->count);
    else if (p->lanes == 1)
        owk_narrow(run, points, own, s->count);
    else if (which == OWK_INPUT)
        owk_cast_plane(ours, own, theirs, s->dtype, s->count, count);
    else
        owk_cast_plane(theirs, s->dtype, ours, own, s->count, count);
}

/* The lines that are transformed together. */
typedef struct group {
    owk_cursor first;
    int64_t count;
} group;

static char *line_of(const pass *p, int which, const group *lines) {
    return p->sides[which].data + lines->first.offsets[which];
}

static bool move_directly(const pass *p, int which, const group *lines, vec_u8 *points) {
    const side *s = &p->sides[which];
    const owk_plane plane = {line_of(p, which, lines), s->stride, p->lines.strides[0][which]};
    if (p->plan->format.is_one_line ||
        owk_min(lines->count, owk_cursor_run(&lines->first, &p->lines)) < p->lanes)
        return false;
    if (s->is_paired && s->dtype == owk_part_dtype(p->dtype) &&
        plane.column_stride == p->plan->format.size) {
        if (which == OWK_INPUT)
            move_real_lanes((char *)points, plane, s->count, true);
        else
            move_real_lanes((char *)points, plane, s->count, false);
        return true;
    }
    if (s->dtype != p->dtype)
        return false;
    if (p->plan->format.size == 4)
        return which == OWK_INPUT ? move_lanes(points, plane, s->count, true, 4)
                                  : move_lanes(points, plane, s->count, false, 4);
    return which == OWK_INPUT ? move_lanes(points, plane, s->count, true, 8)
                              : move_lanes(points, plane, s->count, false, 8);
}

static void move_group(const pass *p, int which, const group *lines, char *points) {
    if (move_directly(p, which, lines, (vec_u8 *)points))
        return;
    owk_cursor at = lines->first;
    for (int64_t lane = 0, run; lane < lines->count; lane += run) {
        run = owk_min(lines->count - lane, owk_cursor_run(&at, &p->lines));
        move_lines(p, which, p->sides[which].data + at.offsets[which], points, lane, run);
        owk_cursor_advance(&at, &p->lines, run);
    }
}

static char *load(const pass *p, const group *lines, char *points) {
    const side *input = &p->sides[OWK_INPUT];
    const int64_t count = input->count / (input->is_paired ? 2 : 1);
    if (lines->count < p->lanes) /* an idle lane must not hold numbers that are slow */
        memset(points, 0, (size_t)(count * VEC_BYTES));
    move_group(p, OWK_INPUT, lines, points);
    if (input->is_paired && p->lanes > 1)
        owk_pair_parts(p->plan->format.size, points, count, false);
    return points;
}

static void store(const pass *p, const group *lines, char *points) {
    const side *output = &p->sides[OWK_OUTPUT];
    if (output->is_paired && p->lanes > 1)
        owk_pair_parts(p->plan->format.size, points, output->count / 2, true);
    move_group(p, OWK_OUTPUT, lines, points);
}

/* Whether a long line is an array of points as it is, and needs no copy. */
static bool is_array(const pass *p, int which) {
    const side *s = &p->sides[which];
    return p->plan->format.is_one_line && s->dtype == p->dtype &&
           s->stride == owk_size_of(p->dtype);
}

/* Each of these three gives the array that holds the result. That may be `output`, unless it is
 * NULL. `step` comes with the worker's own array as its target. */

static char *from_complex(const pass *p, const group *lines, owk_fft_step step, char *output) {
    step.from = is_array(p, OWK_INPUT) ? line_of(p, OWK_INPUT, lines) : load(p, lines, step.to);
    step.to = output ? output : step.to;
    p->plan->run(p->plan, step);
    return step.to;
}

static char *from_real(const pass *p, const group *lines, owk_fft_step step, char *output) {
    const owk_fft_format format = p->plan->format;
    const int64_t point = owk_point_bytes(format), half = p->length / 2;
    step.scale /= p->untangling_roots ? 2 : 1;
    char *spectrum = from_complex(p, lines, step, NULL);
    if (p->untangling_roots) {
        memcpy(step.to + half * point, step.to, (size_t)point);
        spectrum = output ? output : step.workspace;
        owk_untangle_spectrum(format, spectrum, step.to, half, p->untangling_roots, false);
    }
    owk_clear_imaginary_ends(format, spectrum, p->length);
    if (p->sides[OWK_OUTPUT].count == p->length)
        owk_mirror_spectrum(format, spectrum, p->length);
    return spectrum;
}

static char *to_real(const pass *p, const group *lines, owk_fft_step step, char *output) {
    const owk_fft_format format = p->plan->format;
    char *spectrum = load(p, lines, p->untangling_roots ? step.workspace : step.to);
    owk_clear_imaginary_ends(format, spectrum, p->length);
    if (p->untangling_roots)
        owk_untangle_spectrum(format, step.to, spectrum, p->length / 2, p->untangling_roots, true);
    else
        owk_mirror_spectrum(format, spectrum, p->length);
    step.from = step.to;
    step.to = output ? output : step.to;
    p->plan->run(p->plan, step);
    return step.to;
}

static void transform_lines(void *context, int64_t begin, int64_t end, int worker) {
    const pass *p = context;
    char *points = p->workspace + worker * p->worker_bytes;
    const owk_fft_step step = {points, NULL, points + p->array_bytes, p->is_inverse, p->scale};
    group lines;
    owk_cursor_seek(&lines.first, &p->lines, begin);
    for (int64_t first = begin; first < end; first += p->lanes) {
        lines.count = owk_min(p->lanes, end - first);
        char *output = is_array(p, OWK_OUTPUT) ? line_of(p, OWK_OUTPUT, &lines) : NULL;
        char *result = p->kind == OWK_REAL_TO_COMPLEX   ? from_real(p, &lines, step, output)
                       : p->kind == OWK_COMPLEX_TO_REAL ? to_real(p, &lines, step, output)
                                                        : from_complex(p, &lines, step, output);
        if (!output || result != output)
            store(p, &lines, result);
        for (int64_t left = lines.count, run; left > 0; left -= run) {
            run = owk_min(left, owk_cursor_run(&lines.first, &p->lines));
            owk_cursor_advance(&lines.first, &p->lines, run);
        }
    }
}

static side side_of(const pass *p, const ow_tensor *tensor, int dim) {
    const int size = owk_size_of(tensor->dtype);
    const int64_t count = tensor->geometry.shape[dim];
    const int64_t stride = count > 1 ? tensor->geometry.strides[dim] * size : size;
    const bool is_paired = owk_kind_of(tensor->dtype) != OWK_KIND_COMPLEX && count % 2 == 0;
    if (is_paired && tensor->dtype == owk_part_dtype(p->dtype) && stride == size)
        return (side){owk_data(tensor), p->dtype, count / 2, 2 * stride, false};
    return (side){owk_data(tensor), tensor->dtype, count, stride, is_paired};
}

/* It depends on the shape alone, since the two formats round differently. */
static owk_fft_format choose_format(const pass *p, const owk_slices *slices, int64_t points) {
    const int size = owk_size_of(p->dtype) / 2;
    const int64_t most = owk_slices_interleave(slices) ? MOST_INTERLEAVED_BYTES : MOST_GROUP_BYTES;
    const bool are_few = slices->count * 2 * size <= VEC_BYTES / 2;
    return (owk_fft_format){size, points >= OWK_LEAST_LONG_LINE &&
                                      (are_few || points * VEC_BYTES > most)};
}

/* `p` comes with what to compute, and gets the rest but its workspace. */
static bool plan_pass(owk_fft_arena *arena, pass *p, const ow_tensor *input,
                      const ow_tensor *output, int dim) {
    owk_slices slices;
    owk_describe_slices(&slices, (const ow_tensor *[OWK_MAX_OPERANDS]){input, output},
                        owk_one_dim(input, dim), true);
    p->lines = slices.across;
    p->sides[OWK_INPUT] = side_of(p, input, dim);
    p->sides[OWK_OUTPUT] = side_of(p, output, dim);
    const bool is_halved = p->kind != OWK_COMPLEX_TO_COMPLEX && p->length % 2 == 0;
    const int64_t points = is_halved ? p->length / 2 : p->length;
    const owk_fft_format format = choose_format(p, &slices, points);
    const int64_t point = owk_point_bytes(format), line_bytes = points * 2 * format.size;
    p->lanes = point / owk_size_of(p->dtype);

    const int workers = owk_workers_for(slices.count * line_bytes * COST_PER_BYTE);
    const bool shares_lines = format.is_one_line && line_bytes >= LEAST_SHARED_LINE_BYTES &&
                              slices.count < INT64_C(4) * workers && slices.count % workers != 0;
    p->workers = shares_lines ? 1 : (int)owk_min(workers, owk_ceil_div(slices.count, p->lanes));
    const owk_roots *roots = owk_make_roots(arena, p->length);
    p->plan = roots ? owk_plan_fft(arena, format, points, roots, shares_lines ? workers : 1) : NULL;
    if (!p->plan)
        return false;
    const int64_t spectrum_bytes = owk_max(points + 1, p->sides[OWK_OUTPUT].count) * point;
    p->array_bytes = owk_round_up((points + 1) * point, VEC_BYTES);
    p->worker_bytes =
        owk_round_up(p->array_bytes + owk_max(p->plan->workspace_bytes, spectrum_bytes), 64);
    if (is_halved)
        p->untangling_roots = owk_tabulate_roots(arena, roots, p->length,
                                                 owk_untangling_roots(format, points), format.size);
    return !is_halved || p->untangling_roots;
}

/* What the passes hand on: the output, if that has all of the precision. */
static ow_status find_intermediate(owk_call *call, const owk_fft *fft, ow_dtype dtype,
                                   owk_temporary *temporary, const ow_tensor **intermediate) {
    const ow_tensor *model = fft->kind == OWK_COMPLEX_TO_REAL ? fft->input : fft->output;
    *intermediate = fft->output;
    if (fft->dim_count == 1 || fft->output->dtype == dtype)
        return OW_OK;
    *intermediate = &temporary->tensor;
    OWK_TRY(owk_make_temporary(call, dtype, owk_shape(model), 1, temporary));
    return owk_dense(owk_shape(model), OW_MEMORY_FORMAT_PRESERVE, &model->geometry,
                     &temporary->tensor.geometry);
}

ow_status owk_run_fft(owk_call *call, const owk_fft *fft) {
    const ow_dtype dtype = owk_fft_dtype(fft->input->dtype);
    const int last = fft->dim_count - 1;
    owk_temporary temporary;
    const ow_tensor *intermediate;
    OWK_TRY(find_intermediate(call, fft, dtype, &temporary, &intermediate));

    owk_fft_arena arena = {.call = call};
    pass *passes = owk_fft_take(&arena, fft->dim_count * (int64_t)sizeof *passes);
    int64_t workspace_bytes = 0;
    for (int i = 0; passes && i <= last; i++) {
        const int which = fft->kind == OWK_COMPLEX_TO_REAL ? i : last - i;
        passes[i] = (pass){.kind = which == last ? fft->kind : OWK_COMPLEX_TO_COMPLEX,
                           .is_inverse = fft->is_inverse,
                           .scale = i == 0 ? fft->scale : 1,
                           .length = owk_fft_length(fft, which),
                           .dtype = dtype};
        if (!plan_pass(&arena, &passes[i], i == 0 ? fft->input : intermediate,
                       i == last ? fft->output : intermediate, fft->dims[which]))
            return OW_ERROR_OUT_OF_MEMORY;
        workspace_bytes = owk_max(workspace_bytes, passes[i].workers * passes[i].worker_bytes);
    }
    char *workspace = passes ? owk_fft_take(&arena, workspace_bytes) : NULL;
    if (!workspace)
        return OW_ERROR_OUT_OF_MEMORY;

    for (pass *p = passes; p <= passes + last; p++) {
        p->workspace = workspace;
        owk_complete_fft_plan(p->plan, workspace);
        owk_parallel(p->workers, owk_loop_count(&p->lines), p->lanes, transform_lines, p);
    }
    return OW_OK;
}
