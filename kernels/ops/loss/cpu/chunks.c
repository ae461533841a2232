#include "kernels/ops/loss/cpu/chunks.h"

typedef struct job {
    owk_chunk_summer *sum;
    const void *request;
    int64_t count;
    owk_loss_sums *sums;
} job;

static void sum_chunks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const job *j = context;
    for (int64_t chunk = begin; chunk < end; chunk++) {
        const int64_t first = chunk * OWK_LOSS_CHUNK;
        const owk_loss_sums sums =
            j->sum(j->request, first, owk_min(first + OWK_LOSS_CHUNK, j->count));
        if (j->sums)
            j->sums[chunk] = sums;
    }
}

__attribute__((cold)) ow_status owk_sum_loss_chunks(owk_call *call, owk_chunk_summer *sum,
                                                    const void *request, int64_t count,
                                                    int64_t bytes, const owk_loss_total *total) {
    const int64_t chunks = owk_ceil_div(count, OWK_LOSS_CHUNK);
    owk_loss_sums only, whole = owk_no_loss();
    job j = {sum, request, count, total ? &only : NULL};
    if (total && chunks > 1 && !(j.sums = owk_scratch(call, chunks * (int64_t)sizeof only)))
        return OW_ERROR_OUT_OF_MEMORY;
    if (chunks > 0)
        owk_parallel_in_shares(owk_workers_for(owk_min(count, INT32_MAX) * bytes), chunks, 1,
                               sum_chunks, &j);
    if (!total)
        return OW_OK;
    for (int64_t chunk = 0; chunk < chunks; chunk++)
        whole = owk_add_losses(whole, j.sums[chunk]);
    owk_write_total(total, whole);
    return OW_OK;
}
