#include "index_kernels.h"
#include "kernels/lib/indexing/advanced.h"

ow_status owk_gather_shape(owk_call *call, const owk_gather_args *args) {
    int dim;
    OWK_TRY(owk_check_dim("dim", args->dim, args->self->geometry.ndim, &dim));
    if (owk_numel(args->index) > 0) {
        OWK_TRY(owk_check_index_dtype(OWK_NAMED_INDEX, args->index));
        OWK_TRY(owk_check_index_within(args->index, "self", args->self, dim));
    }
    return owk_output(call, 0, call->dtype, owk_shape(args->index));
}

ow_status owk_index_select_shape(owk_call *call, const owk_index_select_args *args) {
    const int64_t count = owk_numel(args->index);
    int dim;
    OWK_TRY(owk_check_dim("dim", args->dim, args->self->geometry.ndim, &dim));
    OWK_TRY(owk_check_index_dtype(OWK_NAMED_INDEX, args->index));
    if (args->index->geometry.ndim > 1)
        return owk_fail(OW_ERROR_SHAPE, "index has shape %s, but must have at most one dimension",
                        owk_shape_text(args->index).text);
    if (args->self->geometry.ndim == 0 && count != 1)
        return owk_fail(OW_ERROR_SHAPE, "index has %" PRId64 " elements, but a 0-d self needs one",
                        count);
    owk_geometry result;
    owk_geometry_copy(&result, &args->self->geometry);
    result.shape[dim] = count;
    return owk_output(call, 0, args->self->dtype, owk_shape_of(&result));
}

ow_status owk_embedding_shape(owk_call *call, const owk_embedding_args *args) {
    if (args->weight->geometry.ndim != 2)
        return owk_fail(OW_ERROR_SHAPE, "weight has shape %s, but must have two dimensions",
                        owk_shape_text(args->weight).text);
    OWK_TRY(owk_check_index_dtype(OWK_NAMED_INDICES, args->indices));
    owk_item_layout rows;
    OWK_TRY(owk_slice_table(args->weight, 1, 0, owk_shape(args->indices), &rows));
    return owk_output(call, 0, args->weight->dtype, owk_shape_of(&rows.items));
}

/* Widens `joint` until the index broadcasts to it. */
static ow_status include_index(owk_geometry *joint, const ow_tensor *index, int number) {
    owk_geometry wider;
    wider.ndim = (int)owk_max(joint->ndim, index->geometry.ndim);
    for (int back = 1; back <= wider.ndim; back++) {
        const int own = index->geometry.ndim - back;
        const int64_t size = own < 0 ? 1 : index->geometry.shape[own];
        const int64_t known = back > joint->ndim ? 1 : joint->shape[joint->ndim - back];
        if (size != 1 && known != 1 && size != known)
            return owk_fail(OW_ERROR_SHAPE, "indices[%d] of shape %s does not broadcast with %s",
                            number, owk_shape_text(index).text,
                            owk_ints_text(owk_shape_of(joint)).text);
        wider.shape[wider.ndim - back] = size == 1 ? known : size;
    }
    return owk_contiguous(owk_shape_of(&wider), joint);
}

/* Without a mask, the result's shape follows from those of the indices. */
static ow_status infer_indexed(owk_call *call, const ow_tensor *self, ow_tensors indices) {
    owk_geometry joint = {.ndim = 0};
    uint64_t indexed = 0;
    int leading = 0;
    for (int i = 0; i < (int)indices.size; i++) {
        if (!indices.data[i])
            continue;
        if (owk_is_mask(indices.data[i]))
            return owk_fail_for_data();
        leading = !indexed ? i : indices.data[i - 1] ? leading : 0;
        indexed |= UINT64_C(1) << i;
        OWK_TRY(include_index(&joint, indices.data[i], i));
    }
    owk_item_layout layout;
    OWK_TRY(owk_slice_table(self, indexed, leading, owk_shape_of(&joint), &layout));
    return owk_output(call, 0, self->dtype, owk_shape_of(&layout.items));
}

/* The kernels of these two state the result, whose size may depend on the data. */
ow_status owk_index_shape(owk_call *call, const owk_index_args *args) {
    OWK_TRY(owk_check_indices(args->self, args->indices));
    return call->mode == OWK_INFERS ? infer_indexed(call, args->self, args->indices) : OW_OK;
}

ow_status owk_nonzero_shape(owk_call *call, const owk_nonzero_args *args) {
    (void)call;
    (void)args;
    return OW_OK;
}

ow_status owk_masked_scatter_shape(owk_call *call, const owk_masked_scatter_args *args) {
    if (args->mask->dtype != OW_BOOL)
        return owk_fail(OW_ERROR_TYPE, "mask is %s, but must be bool",
                        ow_dtype_name(args->mask->dtype));
    OWK_TRY(owk_check_same_dtype("source", args->source, args->self));
    const owk_geometry *self = &args->self->geometry, *mask = &args->mask->geometry;
    const owk_geometry *other = self->ndim < mask->ndim ? self : mask;
    owk_geometry result;
    owk_geometry_copy(&result, other == self ? mask : self);
    for (int d = 0; d < other->ndim; d++) {
        int64_t *size = &result.shape[result.ndim - other->ndim + d];
        if (*size == 1)
            *size = other->shape[d];
        else if (other->shape[d] != 1 && other->shape[d] != *size)
            return owk_fail(OW_ERROR_SHAPE,
                            "mask of shape %s does not broadcast with self of shape %s",
                            owk_shape_text(args->mask).text, owk_shape_text(args->self).text);
    }
    return owk_output(call, 0, args->self->dtype, owk_shape_of(&result));
}
