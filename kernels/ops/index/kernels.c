/* Turns each operator into a request. Every backend compiles this file. */
#include "index_kernels.h"
#include "kernels/lib/copy/temporary.h"
#include "kernels/lib/indexing/advanced.h"
#include "kernels/lib/indexing/nonzero.h"

ow_status OWK_KERNEL(gather)(owk_call *call, const owk_gather_args *args) {
    const ow_tensor *result = owk_result(call, 0);
    owk_indexing request;
    owk_request_elements(&request, args->self, args->dim, args->index, owk_data(result),
                         &result->geometry);
    return owk_gather(call, &request);
}

static ow_status select_slices(owk_call *call, const ow_tensor *table, int dim,
                               const ow_tensor *index, ow_ints index_shape, int name) {
    owk_indexing request;
    owk_item_layout layout;
    OWK_TRY(owk_slice_table(table, UINT64_C(1) << dim, dim, index_shape, &layout));
    owk_index_along(&request, table, dim, index, name);
    owk_request_slices(&request, &layout, owk_result(call, 0));
    return owk_gather(call, &request);
}

ow_status OWK_KERNEL(index_select)(owk_call *call, const owk_index_select_args *args) {
    return select_slices(call, args->self, owk_wrap_dim(args->dim, args->self->geometry.ndim),
                         args->index, OW_INTS(owk_numel(args->index)), OWK_NAMED_INDEX);
}

ow_status OWK_KERNEL(embedding)(owk_call *call, const owk_embedding_args *args) {
    return select_slices(call, args->weight, 0, args->indices, owk_shape(args->indices),
                         OWK_NAMED_INDICES);
}

ow_status OWK_KERNEL(index)(owk_call *call, const owk_index_args *args) {
    owk_indexing request;
    owk_item_layout layout;
    OWK_TRY(owk_join_indices(call, args->self, args->indices, &request, &layout));
    OWK_TRY(owk_output(call, 0, args->self->dtype, owk_shape_of(&layout.items)));
    owk_request_slices(&request, &layout, owk_result(call, 0));
    return owk_gather(call, &request);
}

ow_status OWK_KERNEL(nonzero)(owk_call *call, const owk_nonzero_args *args) {
    const ow_tensor *tested = args->self;
    owk_temporary flags;
    if (!owk_has_zero(tested->dtype)) /* the count goes by bits, and none of its patterns is zero */
        OWK_TRY(owk_cast_to_temporary(call, OW_BOOL, &tested, &flags));
    owk_nonzero_counts nonzeros;
    OWK_TRY(owk_count_nonzero(call, tested, &nonzeros));
    OWK_TRY(owk_output(call, 0, OW_INT64, OW_INTS(nonzeros.count, args->self->geometry.ndim)));
    return owk_list_nonzero(call, &nonzeros, owk_shape(args->self), owk_result(call, 0));
}

ow_status OWK_KERNEL(masked_scatter)(owk_call *call, const owk_masked_scatter_args *args) {
    const ow_tensor *result = owk_result(call, 0);
    if (owk_numel(result) == 0)
        return OW_OK;
    return owk_masked_scatter(call, result, args->self, args->mask, args->source);
}
