/* A loss is summed in chunks of a fixed length, whose sums are added in order. So the total does
 * not depend on the number of threads. */
#pragma once

#include "kernels/ops/loss/loss.h"
#include "runtime/threads/shares.h"

enum { OWK_LOSS_CHUNK = 8192 };

typedef owk_loss_sums owk_chunk_summer(const void *request, int64_t begin, int64_t end);

/* `bytes` is the cost of an item, as so much traffic. `total` may be NULL. */
#define owk_sum_loss_chunks OWK_INSTANCE(owk_sum_loss_chunks)
ow_status owk_sum_loss_chunks(owk_call *call, owk_chunk_summer *sum, const void *request,
                              int64_t count, int64_t bytes, const owk_loss_total *total);
