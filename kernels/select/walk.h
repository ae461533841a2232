/* Visits slices one at a time, on the CPU. Where they lie across memory, a batch of neighbours is
 * first transposed into scratch, so that no cache line is read twice. */
#pragma once

#include "kernels/select/load.h"

typedef struct owk_visit {
    owk_source source;
    const int64_t *offsets; /* of the slice, in each operand */
    owk_lookahead ahead;    /* the next slice, if it is read in place */
    void *scratch;          /* for this slice alone */
    int workers;            /* that the visitor may use */
} owk_visit;

typedef void owk_visitor(const void *context, owk_visit *visit);

/* Threads take whole slices, unless those are too few to go round and long enough to share.
 * `cost` is the work on one element, in bytes of memory traffic that would take as long. */
static inline int owk_workers_per_slice(const owk_slices *slices, int64_t cost) {
    const int workers = owk_workers_for(slices->count * slices->length * cost);
    const int sharers = owk_workers_for(slices->length * cost / 2);
    const bool go_round = slices->count >= 4 * (int64_t)workers || slices->count % workers == 0;
    return go_round || sharers < owk_min(workers, slices->count) ? 1 : sharers;
}

typedef struct owk_walking {
    owk_visitor *visitor;
    const void *context;
    int64_t scratch_bytes, cost;
    int workers_per_slice;
} owk_walking;

#define owk_walk_slices OWK_INSTANCE(owk_walk_slices)
ow_status owk_walk_slices(owk_call *call, const owk_slices *slices, const owk_walking *walking);
