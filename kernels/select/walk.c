#include "kernels/select/walk.h"

#include "kernels/common/transpose.h"

enum {
    BATCH_RUN_BYTES = 256, /* read in a row from the input */
    MOST_STAGED_BYTES = 16 << 20,
    CACHE_LINE = 64,
};

typedef struct walk {
    const owk_slices *slices;
    owk_walking walking;
    int64_t batch; /* 1 where slices are read in place */
    int64_t pitch; /* in elements, from one staged slice to the next */
    owk_loop staged_along;
    char *scratch;
    int64_t staged_bytes, worker_bytes;
} walk;

static void visit_in_place(const walk *job, const owk_cursor *at, bool is_last, void *scratch) {
    const owk_slices *slices = job->slices;
    owk_visit visit = {owk_source_at(slices, at->offsets),
                       at->offsets,
                       {NULL, 0},
                       scratch,
                       job->walking.workers_per_slice};
    if (!is_last && owk_is_adjacent(&visit.source) && owk_cursor_run(at, &slices->across) > 1)
        visit.ahead = (owk_lookahead){visit.source.self + slices->across.strides[0][OWK_SELF],
                                      slices->length * OWK_WIDTH};
    job->walking.visitor(job->walking.context, &visit);
}

static void stage(const walk *job, const owk_cursor *at, int operand, int size, int64_t count,
                  char *to) {
    const owk_slices *slices = job->slices;
    const owk_plane from = {slices->data[operand] + at->offsets[operand],
                            slices->across.strides[0][operand], slices->along.strides[0][operand]};
    owk_copy_plane((owk_plane){to, job->pitch * size, size}, from, count, slices->length, size);
}

static void visit_batch(const walk *job, owk_cursor *at, int64_t count, char *scratch) {
    char *staged = scratch, *staged_mask = scratch + job->batch * job->pitch * OWK_WIDTH;
    const bool has_mask = job->slices->data[OWK_MASK];
    stage(job, at, OWK_SELF, OWK_WIDTH, count, staged);
    if (has_mask)
        stage(job, at, OWK_MASK, 1, count, staged_mask);
    for (int64_t i = 0; i < count; i++) {
        const owk_source source = {staged + i * job->pitch * OWK_WIDTH,
                                   has_mask ? staged_mask + i * job->pitch : NULL,
                                   &job->staged_along, owk_key_format_of(job->slices->dtype)};
        owk_visit visit = {source,
                           at->offsets,
                           {NULL, 0},
                           scratch + job->staged_bytes,
                           job->walking.workers_per_slice};
        if (i + 1 < count)
            visit.ahead = (owk_lookahead){source.self + job->pitch * OWK_WIDTH,
                                          job->slices->length * OWK_WIDTH};
        job->walking.visitor(job->walking.context, &visit);
        owk_cursor_advance(at, &job->slices->across, 1);
    }
}

static void visit_range(void *context, int64_t begin, int64_t end, int worker) {
    const walk *job = context;
    const owk_loop *across = &job->slices->across;
    char *scratch = job->scratch + worker * job->worker_bytes;
    owk_cursor at;
    owk_cursor_seek(&at, across, begin);
    for (int64_t slice = begin, count; slice < end; slice += count) {
        count = owk_min(job->batch, owk_min(owk_cursor_run(&at, across), end - slice));
        if (job->batch > 1) {
            visit_batch(job, &at, count, scratch);
        } else {
            visit_in_place(job, &at, slice + 1 == end, scratch);
            owk_cursor_advance(&at, across, 1);
        }
    }
}

static void plan_batches(walk *job, int workers) {
    const owk_slices *slices = job->slices;
    const bool lies_across =
        slices->along.ndim == 1 &&
        owk_abs(slices->across.strides[0][OWK_SELF]) < owk_abs(slices->along.strides[0][OWK_SELF]);
    /* An odd number of cache lines apart, the staged slices do not compete for one set. */
    job->pitch = (owk_ceil_div(slices->length, CACHE_LINE) | 1) * CACHE_LINE;
    const int64_t slice_bytes = job->pitch * (OWK_WIDTH + (slices->data[OWK_MASK] != NULL));
    const int64_t room = owk_min(BATCH_RUN_BYTES / OWK_WIDTH, MOST_STAGED_BYTES / slice_bytes);
    const int64_t share = owk_min(slices->across.shape[0], owk_ceil_div(slices->count, workers));
    job->batch = lies_across ? owk_max(owk_min(room, share), 1) : 1;
    job->staged_bytes = job->batch > 1 ? job->batch * slice_bytes : 0;
    owk_loop_init(&job->staged_along, OW_INTS(slices->length));
    job->staged_along.strides[0][OWK_SELF] = OWK_WIDTH;
    job->staged_along.strides[0][OWK_MASK] = 1;
}

ow_status owk_walk_slices(owk_call *call, const owk_slices *slices, const owk_walking *walking) {
    const int worth = owk_workers_for(slices->count * slices->length * walking->cost);
    const int workers = walking->workers_per_slice > 1 ? 1 : (int)owk_min(worth, slices->count);
    walk job;
    job.slices = slices;
    job.walking = *walking;
    plan_batches(&job, workers);
    job.worker_bytes = job.staged_bytes + owk_round_up(walking->scratch_bytes, CACHE_LINE);
    if (!(job.scratch = owk_scratch(call, workers * job.worker_bytes)))
        return OW_ERROR_OUT_OF_MEMORY;
    owk_parallel(workers, slices->count, job.batch, visit_range, &job);
    return OW_OK;
}
