/* Many small groups, as in a depthwise convolution, are too thin for a matrix product. Here each
 * lane of a vector takes a group, and sums its taps directly.
 *
 * A thread takes a box of positions, for a block of groups. Where the groups are adjacent in
 * memory, as with channels_last, the box is read and written where it lies. Otherwise it is
 * transposed into that form, and back. A box is cut into regions, in each of which the same taps
 * are padding, so that the loops test nothing. */
#include "kernels/ops/convolution/cpu/convolve.h"

#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4

#include "kernels/lib/simd/floats.h"

enum {
    POSITIONS = 4, /* by VECTORS of groups, whose sums stay in registers */
    VECTORS = 2,
    MOST_FILTERS = 8,    /* of a group */
    MOST_WEIGHTS = 1024, /* of a group */
    STAGED_GROUPS = 32,
    MOST_BLOCK_GROUPS = 256,
    MOST_BLOCK_WEIGHTS = 1 << 15,
    GOOD_BOX_BYTES = 256 << 10,
    MOST_BOX_BYTES = 1 << 20,
    LAST = OWK_PATCH_AXES - 1,
};

/* A tap of a channel that is not padding: bytes from the first such, and floats into the weights.
 */
typedef struct term {
    int64_t offset, weight;
} term;

/* Evenly spaced positions, for one filter. */
typedef struct line {
    const char *image;
    char *features;
    int64_t positions, image_step, features_step, groups;
    const term *terms;
    int64_t term_count;
    float *weights; /* or their sums */
    const float *bias;
} line;

/* In what follows, one vector may be partial, and two are whole. */
OWK_INLINE vec_f32 load(const void *from, int64_t groups, const int vectors, const ow_dtype dtype) {
    return vectors > 1 ? vec_load_floats(from, dtype) : vec_load_first_floats(from, dtype, groups);
}

OWK_INLINE void store(void *to, vec_f32 values, int64_t groups, const int vectors,
                      const ow_dtype dtype) {
    if (vectors > 1)
        vec_store_floats(to, dtype, values);
    else
        vec_store_first_floats(to, dtype, values, groups);
}

OWK_INLINE void find_features(const line *at, int64_t group, const int positions, const int vectors,
                              const ow_dtype dtype) {
    const int64_t size = owk_size_of(dtype), groups = owk_min(at->groups - group, VEC_FLOATS);
    vec_f32 sums[POSITIONS][VECTORS];
#pragma GCC unroll 8
    for (int i = 0; i < positions * vectors; i++)
        sums[i / vectors][i % vectors] =
            vec_load_floats(at->bias + group + i % vectors * VEC_FLOATS, OW_FLOAT32);
    for (const term *each = at->terms; each < at->terms + at->term_count; each++) {
#pragma GCC unroll 2
        for (int v = 0; v < vectors; v++) {
            const int64_t first = group + v * VEC_FLOATS;
            const vec_f32 weights = vec_load_floats(at->weights + each->weight + first, OW_FLOAT32);
            const char *from = at->image + (each->offset + first * size);
#pragma GCC unroll 4
            for (int p = 0; p < positions; p++)
                sums[p][v] = vec_multiply_add_f32(
                    load(from + p * at->image_step, groups, vectors, dtype), weights, sums[p][v]);
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < positions * vectors; i++)
        store(at->features + i / vectors * at->features_step +
                  (group + i % vectors * VEC_FLOATS) * size,
              sums[i / vectors][i % vectors], groups, vectors, dtype);
}

OWK_INLINE void add_to_weights(const line *at, int64_t group, const int positions,
                               const int vectors, const ow_dtype dtype) {
    const int64_t size = owk_size_of(dtype), groups = owk_min(at->groups - group, VEC_FLOATS);
    vec_f32 features[POSITIONS][VECTORS];
#pragma GCC unroll 8
    for (int i = 0; i < positions * vectors; i++)
        features[i / vectors][i % vectors] = load(at->features + i / vectors * at->features_step +
                                                      (group + i % vectors * VEC_FLOATS) * size,
                                                  groups, vectors, dtype);
    for (const term *each = at->terms; each < at->terms + at->term_count; each++) {
#pragma GCC unroll 2
        for (int v = 0; v < vectors; v++) {
            const int64_t first = group + v * VEC_FLOATS;
            float *sums = at->weights + each->weight + first;
            const char *from = at->image + (each->offset + first * size);
            vec_f32 sum = vec_load_floats(sums, OW_FLOAT32);
#pragma GCC unroll 4
            for (int p = 0; p < positions; p++)
                sum = vec_multiply_add_f32(load(from + p * at->image_step, groups, vectors, dtype),
                                           features[p][v], sum);
            vec_store_floats(sums, OW_FLOAT32, sum);
        }
    }
}

OWK_INLINE void sum_positions(const line *at, const int positions, const bool finds_weight,
                              const ow_dtype dtype) {
    int64_t group = 0;
    for (; group + VECTORS * VEC_FLOATS <= at->groups; group += VECTORS * VEC_FLOATS)
        if (finds_weight)
            add_to_weights(at, group, positions, VECTORS, dtype);
        else
            find_features(at, group, positions, VECTORS, dtype);
    for (; group < at->groups; group += VEC_FLOATS)
        if (finds_weight)
            add_to_weights(at, group, positions, 1, dtype);
        else
            find_features(at, group, positions, 1, dtype);
}

OWK_INLINE void sum_line_as(const line *whole, const bool finds_weight, const ow_dtype dtype) {
    line at = *whole;
    for (int64_t done = 0, count; done < at.positions; done += count) {
        at.image = whole->image + done * at.image_step;
        at.features = whole->features + done * at.features_step;
        count = at.positions - done >= POSITIONS ? POSITIONS : 1;
        if (count == POSITIONS)
            sum_positions(&at, POSITIONS, finds_weight, dtype);
        else
            sum_positions(&at, 1, finds_weight, dtype);
    }
}

__attribute__((noinline)) static void sum_line(const line *at, bool finds_weight, ow_dtype dtype) {
    if (!OWK_IS_FALLBACK && dtype == OW_BFLOAT16 && finds_weight)
        sum_line_as(at, true, OW_BFLOAT16);
    else if (!OWK_IS_FALLBACK && dtype == OW_BFLOAT16)
        sum_line_as(at, false, OW_BFLOAT16);
    else if (finds_weight)
        sum_line_as(at, true, OW_FLOAT32);
    else
        sum_line_as(at, false, OW_FLOAT32);
}

/* A box whose groups are adjacent, and the region of it that is being summed. */
typedef struct box {
    owk_patches image, features;
    int64_t groups, pitch; /* which is whole vectors */
    float *weights, *bias; /* a pitch for each column of each filter, and for each filter */
    term *terms;
    bool finds_weight;
    owk_unpadded positions[OWK_PATCH_AXES], taps[OWK_PATCH_AXES];
} box;

/* Lists the region's terms, and gives how many they are. */
static int64_t list_terms(const box *job) {
    const owk_patches *image = &job->image;
    const int64_t taps = owk_patch_taps(image);
    int64_t count = image->channels;
    int64_t spacing = job->pitch * (image->has_channels_last ? image->channels : 1);
    for (int64_t c = 0; c < count; c++)
        job->terms[c] =
            (term){c * image->channel_step, c * job->pitch * (image->has_channels_last ? 1 : taps)};
    for (int a = LAST; a >= 0; spacing *= image->axes[a--].taps) {
        const owk_unpadded own = job->taps[a];
        const int64_t step = owk_patch_step(&image->axes[a], image->axes[a].dilation);
        for (int64_t tap = own.end - own.begin - 1; tap >= 0; tap--)
            for (int64_t i = 0; i < count; i++)
                job->terms[tap * count + i] =
                    (term){job->terms[i].offset + tap * step,
                           job->terms[i].weight + (own.begin + tap) * spacing};
        count *= own.end - own.begin;
    }
    return count;
}

/* Lines run along the last axis, unless the region is a narrow edge. */
static void sum_region(const box *job) {
    line first = {.image = job->image.data,
                  .features = job->features.data,
                  .groups = job->groups,
                  .terms = job->terms,
                  .term_count = list_terms(job)};
    owk_loop lines = {.ndim = OWK_PATCH_AXES, .operand_count = 2};
    int along = 0;
    for (int a = LAST, d = 0; a >= 0; a--, d++) {
        const owk_patch_axis *axis = &job->image.axes[a], *written = &job->features.axes[a];
        const int64_t position = job->positions[a].begin;
        lines.shape[d] = job->positions[a].end - position;
        lines.strides[d][1] = written->step;
        first.features += (written->start + position) * written->step;
        if (first.term_count > 0) {
            lines.strides[d][0] = owk_patch_step(axis, axis->stride);
            first.image += axis->step * (axis->start + position * axis->stride +
                                         job->taps[a].begin * axis->dilation);
        }
        if (lines.shape[along] < POSITIONS && lines.shape[d] > lines.shape[along])
            along = d;
    }
    first.positions = lines.shape[along];
    first.image_step = lines.strides[along][0];
    first.features_step = lines.strides[along][1];
    owk_loop_remove(&lines, along);

    const int64_t filter_pitch = owk_patch_columns(&job->image) * job->pitch;
    owk_cursor at;
    owk_cursor_seek(&at, &lines, 0);
    for (int64_t left = owk_loop_count(&lines); left > 0; left--) {
        for (int64_t filter = 0; filter < job->features.channels; filter++) {
            line own = first;
            own.image += at.offsets[0];
            own.features += at.offsets[1] + filter * job->features.channel_step;
            own.weights = job->weights + filter * filter_pitch;
            own.bias = job->bias + filter * job->pitch;
            sum_line(&own, job->finds_weight, job->image.dtype);
        }
        owk_cursor_advance(&at, &lines, 1);
    }
}

/* The end of the positions, from `first` on, whose unpadded taps are `taps`. A position's first and
 * last of those stay inside for a while, and their neighbours outside. */
static int64_t end_of_region(const owk_patch_axis *axis, int64_t first, owk_unpadded taps) {
    if (taps.begin == taps.end)
        return first + 1;
    int64_t end = axis->positions;
    const int64_t edges[] = {taps.begin - 1, taps.begin, taps.end - 1, taps.end};
    for (size_t i = 0; i < OWK_COUNT(edges); i++) {
        if (edges[i] < 0 || edges[i] == axis->taps)
            continue;
        const owk_unpadded inside = owk_positions_of_tap(axis, edges[i]);
        const int64_t change = inside.begin > first ? inside.begin : inside.end;
        if (change > first)
            end = owk_min(end, change);
    }
    return end;
}

__attribute__((noinline)) static void sum_regions(box *job, int a) {
    const owk_patch_axis *axis = &job->image.axes[a];
    for (int64_t first = 0; first < axis->positions; first = job->positions[a].end) {
        job->taps[a] = owk_taps_at_position(axis, first);
        job->positions[a] = (owk_unpadded){first, end_of_region(axis, first, job->taps[a])};
        if (a == LAST)
            sum_region(job);
        else
            sum_regions(job, a + 1);
    }
}

typedef enum staging { ONLY_DESCRIBE, FILL, WRITE_BACK } staging;

/* Gives the patches of a copy at `buffer`, in which the groups are adjacent floats. The copy has
 * all that their taps reach. */
__attribute__((noinline)) static owk_patches stage(const owk_patches *own, int64_t groups,
                                                   char *buffer, staging action) {
    owk_patches copy = *own, reached = *own;
    copy.data = buffer;
    copy.dtype = OW_FLOAT32;
    copy.channel_step = STAGED_GROUPS * 4;
    int64_t step = own->channels * copy.channel_step;
    for (int a = LAST; a >= 0; a--) {
        const owk_patch_axis *axis = &own->axes[a];
        const int64_t begin = owk_max(owk_first_reached(axis), 0),
                      size = owk_max(owk_min(owk_last_reached(axis) + 1, axis->size) - begin, 0);
        owk_slide_along(&reached.axes[a], size, 1, 1, -begin, 1);
        copy.axes[a].start -= begin;
        copy.axes[a].size = size;
        copy.axes[a].step = step;
        step *= size;
    }
    if (action == ONLY_DESCRIBE || step == 0)
        return copy;
    /* Its groups are read as the channels of a matrix, and its channels as groups. */
    reached.channels = groups;
    reached.channel_step = own->group_step;
    reached.group_step = own->channel_step;
    const owk_patch_matrix matrix = owk_patch_matrix_of(&reached);
    for (int64_t c = 0; c < own->channels; c++) {
        const owk_patch_block block = {c, 0, owk_patch_rows(&reached), 0, groups};
        const owk_plane plane = {buffer + c * copy.channel_step, copy.axes[LAST].step, 4};
        if (action == FILL)
            owk_gather_patch_block(&matrix, block, plane, OW_FLOAT32);
        else
            owk_scatter_patch_block(&matrix, block, plane, OW_FLOAT32);
    }
    return copy;
}

typedef struct plan {
    const owk_pass_step *step;
    bool is_staged;
    int64_t filters, columns, block_groups; /* the last is whole vectors */
    int64_t box[OWK_PATCH_AXES], boxes;
    int64_t slabs, slab_boxes; /* to find the features, each box is a slab */
    float *sums;
    char *workspaces;
    int64_t terms_at, features_at, image_at, workspace_bytes; /* the weights and bias come first */
} plan;

static void sum_box(const plan *job, box *own, int64_t index, int64_t group, char *workspace) {
    owk_patches image = job->step->image, features = job->step->features;
    image.data += group * image.group_step;
    features.data += group * features.group_step;
    for (int a = LAST; a >= 0; a--) {
        const int64_t positions = image.axes[a].positions,
                      count = owk_ceil_div(positions, job->box[a]),
                      first = index % count * job->box[a];
        index /= count;
        image.axes[a].start += first * image.axes[a].stride;
        features.axes[a].start += first;
        image.axes[a].positions = features.axes[a].positions =
            owk_min(job->box[a], positions - first);
    }
    char *buffer = workspace + job->features_at;
    own->image =
        job->is_staged ? stage(&image, own->groups, workspace + job->image_at, FILL) : image;
    own->features = job->is_staged ? stage(&features, own->groups, buffer,
                                           own->finds_weight ? FILL : ONLY_DESCRIBE)
                                   : features;
    sum_regions(own, 0);
    if (job->is_staged && !own->finds_weight)
        stage(&features, own->groups, buffer, WRITE_BACK);
}

/* A filter's weights in the box, as a matrix with a row for each group. */
static owk_plane weights_of(const plan *job, const box *own, int64_t filter) {
    return (owk_plane){(char *)(own->weights + filter * job->columns * own->pitch), 4,
                       own->pitch * 4};
}

OWK_STEERS static void read_weights(const plan *job, const box *own, int64_t group) {
    const owk_pass_step *step = job->step;
    owk_patches across = step->weight; /* its rows are the groups, and its groups the filters */
    across.axes[0] = owk_plain_axis(step->groups, step->weight.group_step);
    across.group_step = step->weight.axes[0].step;
    const owk_patch_matrix matrix = owk_patch_matrix_of(&across);
    for (int64_t filter = 0; filter < job->filters; filter++) {
        owk_gather_patch_block(&matrix,
                               (owk_patch_block){filter, group, own->groups, 0, job->columns},
                               weights_of(job, own, filter), OW_FLOAT32);
        if (step->bias)
            owk_widen(own->bias + filter * own->pitch, OW_FLOAT32,
                      (owk_run){step->bias + (group * job->filters + filter) * step->bias_step,
                                job->filters * step->bias_step, step->weight.dtype},
                      own->groups);
    }
}

static void write_sums(const plan *job, const box *own, int64_t group, int64_t slab) {
    const int64_t each = job->filters * job->columns;
    owk_copy_plane(
        owk_dense_plane(job->sums + (slab * job->step->groups + group) * each, OW_FLOAT32, each),
        weights_of(job, own, 0), own->groups, each, 4);
}

static void sum_slabs(void *context, int64_t begin, int64_t end, int worker) {
    const plan *job = context;
    char *workspace = job->workspaces + worker * job->workspace_bytes;
    box own = {.pitch = job->block_groups,
               .weights = (float *)workspace,
               .bias = (float *)workspace + job->filters * job->columns * job->block_groups,
               .terms = (term *)(workspace + job->terms_at),
               .finds_weight = job->step->finds_weight};
    for (int64_t item = begin; item < end; item++) {
        const int64_t group = item / job->slabs * job->block_groups, slab = item % job->slabs;
        own.groups = owk_min(job->block_groups, job->step->groups - group);
        if (own.finds_weight || item == begin || slab == 0) {
            memset(workspace, 0, (size_t)job->terms_at);
            if (!own.finds_weight)
                read_weights(job, &own, group);
        }
        const int64_t last = owk_min((slab + 1) * job->slab_boxes, job->boxes);
        for (int64_t index = slab * job->slab_boxes; index < last; index++)
            sum_box(job, &own, index, group, workspace);
        if (own.finds_weight)
            write_sums(job, &own, group, slab);
    }
}

/* Of what a box reaches. It is a double, since a whole tensor's could overflow. */
static double staged_bytes(const plan *job, const owk_patches *patches) {
    double bytes = (double)patches->channels * (double)job->block_groups * 4;
    for (int a = 0; a < OWK_PATCH_AXES; a++) {
        owk_patch_axis axis = patches->axes[a];
        axis.positions = job->box[a];
        bytes *= (double)owk_min(owk_last_reached(&axis) - owk_first_reached(&axis) + 1, axis.size);
    }
    return bytes;
}

static double box_bytes(const plan *job) {
    return staged_bytes(job, &job->step->image) + staged_bytes(job, &job->step->features);
}

/* Halves the outer axes first. A wide window can leave little to gain from that. */
static bool choose_box(plan *job) {
    for (int a = 0; a < OWK_PATCH_AXES; a++)
        job->box[a] = job->step->features.axes[a].positions;
    job->boxes = 1;
    for (int a = 0; a < OWK_PATCH_AXES; a++) {
        for (double bytes; job->box[a] > 1 && (bytes = box_bytes(job)) > GOOD_BOX_BYTES;) {
            const int64_t before = job->box[a];
            job->box[a] = owk_ceil_div(before, 2);
            if (bytes <= MOST_BOX_BYTES && box_bytes(job) > 0.8 * bytes) {
                job->box[a] = before;
                break;
            }
        }
        job->boxes *= owk_ceil_div(job->step->features.axes[a].positions, job->box[a]);
    }
    return box_bytes(job) <= MOST_BOX_BYTES;
}

OWK_STEERS static bool make_plan(const owk_pass_step *step, plan *job) {
    const ow_dtype dtype = step->image.dtype;
    const int64_t filters = step->features.channels, columns = owk_patch_columns(&step->image);
    if (2 * filters > step->groups || filters > MOST_FILTERS || filters * columns == 0 ||
        filters * columns > MOST_WEIGHTS || owk_patch_rows(&step->features) == 0)
        return false;
    *job = (plan){.step = step, .filters = filters, .columns = columns};
    job->is_staged = (dtype != OW_FLOAT32 && (OWK_IS_FALLBACK || dtype != OW_BFLOAT16)) ||
                     step->image.group_step != owk_size_of(dtype) ||
                     step->features.group_step != owk_size_of(dtype);
    const int64_t most = owk_min(MOST_BLOCK_GROUPS, MOST_BLOCK_WEIGHTS / (filters * columns));
    job->block_groups =
        job->is_staged ? STAGED_GROUPS
                       : owk_round_up(owk_ceil_div(step->groups, owk_ceil_div(step->groups, most)),
                                      STAGED_GROUPS);
    if (!choose_box(job))
        return false;
    job->slab_boxes =
        step->finds_weight ? owk_ceil_div(job->boxes, owk_most_weight_slabs(step)) : 1;
    job->slabs = owk_ceil_div(job->boxes, job->slab_boxes);
    job->terms_at = filters * (columns + 1) * job->block_groups * 4;
    job->features_at = job->terms_at + owk_round_up(columns * (int64_t)sizeof(term), 64);
    job->image_at = job->workspace_bytes = job->features_at;
    if (job->is_staged) {
        job->image_at += (int64_t)staged_bytes(job, &step->features);
        job->workspace_bytes += (int64_t)box_bytes(job);
    }
    return true;
}

bool owk_convolve_directly(const owk_pass_step *step, owk_step_scratch *scratch) {
    plan job;
    if (!make_plan(step, &job))
        return false;
    const int64_t items = owk_ceil_div(step->groups, job.block_groups) * job.slabs;
    const int workers = owk_step_workers(scratch, (double)owk_patch_rows(&step->features) *
                                                      (double)owk_weight_count(step));
    const int64_t sums = step->finds_weight ? job.slabs * owk_weight_count(step) : 0;
    if (!owk_claim_scratch(scratch, workers * job.workspace_bytes + sums * 4))
        return true;
    job.workspaces = scratch->memory;
    job.sums = (float *)(scratch->memory + workers * job.workspace_bytes);
    owk_parallel(workers, items, 1, sum_slabs, &job);
    if (step->finds_weight)
        owk_join_weight_slabs(step, job.sums, job.slabs);
    return true;
}

#else

bool owk_convolve_directly(const owk_pass_step *step, owk_step_scratch *scratch) {
    (void)step, (void)scratch;
    return false;
}

#endif
