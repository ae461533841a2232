/* For kernels that work on dense, aligned arrays of one dtype. A tensor that is such an array is
 * used where it lies, and any other goes through scratch. */
#pragma once

#include "kernels/lib/copy/temporary.h"

OWK_BEGIN_C

/* For a function that only describes a call. It is compiled for each target and compute type, so
 * its size counts for more than its speed. */
#define OWK_PLANNING __attribute__((cold))

enum { OWK_MOST_STAGED_OUTPUTS = 5 };

typedef struct owk_staging {
    owk_call *call;
    ow_status status; /* of the first step that failed; those after it do nothing */
    int count;
    const ow_tensor *outputs[OWK_MOST_STAGED_OUTPUTS];
    owk_temporary copies[OWK_MOST_STAGED_OUTPUTS];
} owk_staging;

static inline void owk_begin_staging(owk_staging *staging, owk_call *call) {
    staging->call = call;
    staging->status = OW_OK;
    staging->count = 0;
}

static inline bool owk_has_aligned_elements(const ow_tensor *tensor) {
    return ((uintptr_t)owk_data(tensor) & ((uintptr_t)owk_size_of(tensor->dtype) - 1)) == 0;
}

/* Each of these gives an array, or NULL for a tensor that is NULL. The array has the dense geometry
 * `layout`, to which an input broadcasts; without one, it is the tensor in row-major order. */
typedef char *owk_stager(owk_staging *staging, const ow_tensor *tensor, ow_dtype dtype,
                         const owk_geometry *layout);
#define owk_stage_input OWK_PER_TARGET(owk_stage_input)
#define owk_stage_output OWK_PER_TARGET(owk_stage_output)
#define owk_stage_update OWK_PER_TARGET(owk_stage_update)
owk_stager owk_stage_input, owk_stage_output, owk_stage_update;

/* Once the outputs' arrays have been written. */
#define owk_finish_staging OWK_PER_TARGET(owk_finish_staging)
ow_status owk_finish_staging(const owk_staging *staging);

OWK_END_C
