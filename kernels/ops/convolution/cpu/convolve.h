/* What the CPU's two ways to take a step share. */
#pragma once

#include "kernels/lib/convolution/cpu/blocks.h"
#include "kernels/lib/gemm/sums.h"
#include "kernels/ops/convolution/steps.h"

/* For what plans or steers, of which there is a copy for each compute type: compile it for size. */
#define OWK_STEERS __attribute__((cold, noinline))

/* A call must have all its scratch before it writes. So it goes through its steps twice: first with
 * no memory, when each only says what it needs. */
typedef struct owk_step_scratch {
    char *memory;
    int64_t bytes;
    int most_workers;
} owk_step_scratch;

/* Gives whether the step is to run now. */
static inline bool owk_claim_scratch(owk_step_scratch *scratch, int64_t bytes) {
    scratch->bytes = owk_max(scratch->bytes, bytes);
    return scratch->memory != NULL;
}

/* For work that takes as long as moving so many bytes. The pool is asked once for the call, so that
 * both times through agree. */
static inline int owk_step_workers(const owk_step_scratch *scratch, double bytes) {
    const double worth = bytes / (128 << 10);
    return worth < 1 ? 1 : worth < scratch->most_workers ? (int)worth : scratch->most_workers;
}

/* The second gives false, and does nothing, unless the step's groups are many and small. */
#define owk_convolve_by_products OWK_INSTANCE(owk_convolve_by_products)
#define owk_convolve_directly OWK_INSTANCE(owk_convolve_directly)
void owk_convolve_by_products(const owk_pass_step *step, owk_step_scratch *scratch);
bool owk_convolve_directly(const owk_pass_step *step, owk_step_scratch *scratch);

/* A weight is small, and a sum over many positions. So threads take slabs of the positions, each
 * with sums of its own: a row for each filter of each group. The shapes alone decide the slabs. */
static inline int64_t owk_weight_count(const owk_pass_step *step) {
    return step->groups * owk_patch_rows(&step->weight) * owk_patch_columns(&step->weight);
}

static inline int64_t owk_most_weight_slabs(const owk_pass_step *step) {
    enum { MOST_SLABS = 64, MOST_SUMS = 1 << 19 };
    return owk_max(owk_min(MOST_SUMS / owk_weight_count(step), MOST_SLABS), 1);
}

/* Adds the slabs in order, and rounds them into the weight. */
#define owk_join_weight_slabs OWK_INSTANCE(owk_join_weight_slabs)
void owk_join_weight_slabs(const owk_pass_step *step, owk_value *sums, int64_t slabs);
