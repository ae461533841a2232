/* Visits slices one at a time, on the CPU. Where they lie across memory, a batch of neighbours is
 * first transposed into scratch, so that no cache line is read twice. */
#pragma once

#include "kernels/select/load.h"

typedef struct owk_visit {
    owk_source source;
    const int64_t *offsets; /* of the slice, in each operand */
    owk_lookahead ahead;    /* the next slice, if it is read in place */
    void *scratch;          /* this thread's */
} owk_visit;

typedef void owk_visitor(const void *context, owk_visit *visit);

/* `cost` is the work on one element, in bytes of memory traffic that would take as long. */
#define owk_walk_slices OWK_INSTANCE(owk_walk_slices)
ow_status owk_walk_slices(owk_call *call, const owk_slices *slices, int64_t scratch_bytes,
                          int64_t cost, owk_visitor *visitor, const void *context);
