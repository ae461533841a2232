#include "kernels/lib/slices/outputs.h"
#include "kernels/ops/partition/ranks.h"
#include "partition_kernels.h"

static ow_status output_partitioned(owk_call *call, const ow_tensor *self, ow_ints kth, int64_t dim,
                                    ow_dtype dtype) {
    int wrapped;
    OWK_TRY(owk_check_dim("dim", dim, self->geometry.ndim, &wrapped));
    const int64_t length = owk_size_along(self, wrapped);
    for (size_t i = 0; i < kth.size; i++)
        if (kth.data[i] < -length || kth.data[i] >= length)
            return owk_fail(OW_ERROR_INDEX,
                            "kth %" PRId64 " is out of range: dimension %d has %" PRId64
                            " elements",
                            kth.data[i], wrapped, length);
    return owk_output(call, 0, dtype, owk_shape(self));
}

ow_status owk_partition_shape(owk_call *call, const owk_partition_args *args) {
    return output_partitioned(call, args->self, args->kth, args->dim, args->self->dtype);
}

ow_status owk_argpartition_shape(owk_call *call, const owk_argpartition_args *args) {
    return output_partitioned(call, args->self, args->kth, args->dim, OW_INT64);
}

ow_status owk_topk_unsorted_shape(owk_call *call, const owk_topk_unsorted_args *args) {
    return owk_output_k_picks(call, args->self, args->k, args->dim);
}

/* Shell's sort, since qsort may allocate behind the caller's allocator. */
int64_t owk_list_ranks(ow_ints kth, int64_t length, int64_t *ranks) {
    const int64_t count = (int64_t)kth.size;
    for (int64_t i = 0; i < count; i++)
        ranks[i] = kth.data[i] < 0 ? kth.data[i] + length : kth.data[i];
    for (int64_t gap = count; gap > 1;) {
        gap = owk_max(gap * 5 / 11, 1);
        for (int64_t i = gap; i < count; i++) {
            const int64_t rank = ranks[i];
            int64_t at = i;
            for (; at >= gap && ranks[at - gap] > rank; at -= gap)
                ranks[at] = ranks[at - gap];
            ranks[at] = rank;
        }
    }
    int64_t distinct = 0;
    for (int64_t i = 0; i < count; i++)
        if (distinct == 0 || ranks[i] != ranks[distinct - 1])
            ranks[distinct++] = ranks[i];
    return distinct;
}
