/* Turns each operator into the family's request. Every backend compiles this file. */
#include "kernels/lib/math/compute.h"
#include "kernels/lib/staging/staging.h"
#include "kernels/ops/embedding_bag/arguments.h"
#include "kernels/ops/embedding_bag/bags.h"

OWK_PLANNING static const int64_t *read_integers(owk_staging *staging, const ow_tensor *tensor) {
    return (const int64_t *)owk_stage_input(staging, tensor, OW_INT64, NULL);
}

OWK_PLANNING static int64_t *integer_result(owk_staging *staging, int index) {
    const ow_tensor *result = owk_result(staging->call, index);
    return owk_numel(result) ? (int64_t *)owk_stage_output(staging, result, OW_INT64, NULL) : NULL;
}

/* A copy of the table has adjacent rows. */
OWK_PLANNING static void stage_table(owk_staging *staging, const ow_tensor *table,
                                     bool may_be_strided, owk_bags *bags) {
    const owk_geometry *own = &table->geometry;
    const bool is_readable = owk_reads_bag_table(table), stays = is_readable && may_be_strided;
    bags->dtype = is_readable ? table->dtype : OWK_COMPUTE;
    bags->table = stays ? owk_data(table) : owk_stage_input(staging, table, bags->dtype, NULL);
    bags->columns = own->shape[own->ndim - 1];
    bags->row_stride = stays ? own->strides[0] : bags->columns;
    bags->column_stride = stays ? own->strides[1] : 1;
    bags->result = owk_stage_output(staging, owk_result(staging->call, 0), bags->dtype, NULL);
}

OWK_PLANNING ow_status OWK_KERNEL(embedding_bag)(owk_call *call,
                                                 const owk_embedding_bag_args *args) {
    owk_bags bags = {.mode = (int)args->mode,
                     .table_rows = args->weight->geometry.shape[0],
                     .count = owk_result(call, 0)->geometry.shape[0],
                     .entry_count = owk_numel(args->indices),
                     .start_count = owk_numel(args->offsets),
                     .padding = args->padding_idx};
    owk_staging staging;
    owk_begin_staging(&staging, call);
    stage_table(&staging, args->weight, true, &bags);
    bags.starts = read_integers(&staging, args->offsets);
    bags.entries = read_integers(&staging, args->indices);
    bags.scales = owk_stage_input(&staging, args->per_sample_weights, bags.dtype, NULL);
    int64_t *bag_numbers = integer_result(&staging, 1);
    bags.sizes[0] = integer_result(&staging, 2);
    *(bags.mode == OWK_BAG_MAX ? &bags.winners : &bags.sizes[1]) = integer_result(&staging, 3);
    OWK_TRY(staging.status);

    const bool is_sum = bags.mode == OWK_BAG_SUM; /* whose sizes PyTorch gives as zeros */
    OWK_TRY(owk_open_bags(call, &bags, bag_numbers, is_sum ? owk_numel(owk_result(call, 2)) : 0));
    if (is_sum)
        bags.sizes[0] = bags.sizes[1] = NULL;
    if (bags.count > 0)
        OWK_TRY(owk_reduce_bags(call, &bags));
    return owk_finish_staging(&staging);
}

OWK_PLANNING ow_status OWK_KERNEL(embedding_bag_forward_only)(
    owk_call *call, const owk_embedding_bag_forward_only_args *args) {
    const owk_embedding_bag_args same = owk_from_forward_only(args);
    return OWK_KERNEL(embedding_bag)(call, &same);
}

OWK_PLANNING ow_status OWK_KERNEL(embedding_backward)(owk_call *call,
                                                      const owk_embedding_backward_args *args) {
    if (owk_result(call, 0)->geometry.shape[1] == 0)
        return OW_OK;
    owk_bags bags = {.mode = args->scale_grad_by_freq ? OWK_BAG_MEAN : OWK_BAG_SUM,
                     .table_rows = owk_numel(args->indices),
                     .count = args->num_weights,
                     .entry_count = owk_numel(args->indices),
                     .start_count = args->num_weights + 1,
                     .padding = -1};
    owk_staging staging;
    owk_begin_staging(&staging, call);
    stage_table(&staging, args->grad_output, false, &bags);
    const int64_t *indices = read_integers(&staging, args->indices);
    OWK_TRY(staging.status);
    OWK_TRY(owk_fill_bags(call, indices, args->padding_idx, &bags));
    if (bags.count > 0)
        OWK_TRY(owk_reduce_bags(call, &bags));
    return owk_finish_staging(&staging);
}
