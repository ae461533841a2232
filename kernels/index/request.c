/* Checking the arguments that indexing operators share, and making requests of them. */
#include "kernels/index/indexing.h"

static owk_text name_text(int name) {
    owk_text text = {""};
    if (name >= 0)
        owk_append(&text, "indices[%d]", name);
    else
        owk_append(&text, name == OWK_NAMED_INDEX ? "index" : "indices");
    return text;
}

ow_status owk_fail_index(int name, int64_t value, int64_t extent) {
    return owk_fail(OW_ERROR_INDEX,
                    "%s holds %" PRId64 ", which is outside [%" PRId64 ", %" PRId64 ")",
                    name_text(name).text, value, name >= 0 ? -extent : 0, extent);
}

ow_status owk_check_index_dtype(int name, const ow_tensor *index) {
    if (index->dtype == OW_INT64 || index->dtype == OW_INT32)
        return OW_OK;
    return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be %sint32 or int64", name_text(name).text,
                    ow_dtype_name(index->dtype), name >= 0 ? "bool, uint8, " : "");
}

ow_status owk_check_same_dtype(const char *name, const ow_tensor *tensor, const ow_tensor *self) {
    if (tensor->dtype == self->dtype)
        return OW_OK;
    return owk_fail(OW_ERROR_TYPE, "%s is %s, but self is %s", name, ow_dtype_name(tensor->dtype),
                    ow_dtype_name(self->dtype));
}

/* A 0-d tensor counts as having one dimension. */
static int64_t size_along(const ow_tensor *tensor, int dim) {
    return tensor->geometry.ndim ? tensor->geometry.shape[dim] : 1;
}

ow_status owk_check_index_within(const ow_tensor *index, const char *name, const ow_tensor *tensor,
                                 int except) {
    const int64_t ndim = owk_max(index->geometry.ndim, 1);
    if (ndim != owk_max(tensor->geometry.ndim, 1))
        return owk_fail(OW_ERROR_SHAPE,
                        "index of shape %s must have as many dimensions as %s of shape %s",
                        owk_shape_text(index).text, name, owk_shape_text(tensor).text);
    for (int d = 0; d < ndim; d++)
        if (d != except && size_along(index, d) > size_along(tensor, d))
            return owk_fail(OW_ERROR_SHAPE,
                            "index of shape %s is longer than %s of shape %s in dimension %d",
                            owk_shape_text(index).text, name, owk_shape_text(tensor).text, d);
    return OW_OK;
}

void owk_index_along(owk_indexing *request, const ow_tensor *table, int dim, const ow_tensor *index,
                     int name) {
    const int64_t extent = size_along(table, dim);
    const int64_t stride = extent > 1 && owk_numel(table) > 0 ? table->geometry.strides[dim] : 0;
    request->table = owk_data(table);
    request->dtype = table->dtype;
    request->index = (owk_index){owk_data(index), owk_size_of(index->dtype), name, extent,
                                 stride * owk_size_of(table->dtype)};
    owk_geometry_copy(&request->index_geometry, &index->geometry);
}

static void set_loop(owk_indexing *request, ow_ints shape, const owk_geometry *items,
                     const owk_geometry *table, const owk_geometry *index) {
    owk_loop_init(&request->loop, shape);
    if (owk_loop_count(&request->loop) == 0)
        return;
    owk_loop_add(&request->loop, items, owk_size_of(request->dtype));
    owk_loop_add(&request->loop, table, owk_size_of(request->dtype));
    owk_loop_add(&request->loop, index, request->index.size);
    owk_loop_merge(&request->loop);
}

void owk_loop_over_index(const owk_indexing *request, owk_loop *loop) {
    owk_loop_init(loop, owk_shape_of(&request->index_geometry));
    loop->operand_count = OWK_INDEX;
    owk_loop_add(loop, &request->index_geometry, request->index.size);
    for (int d = 0; d < loop->ndim; d++)
        if (loop->strides[d][OWK_INDEX] == 0)
            loop->shape[d] = 1;
    owk_loop_sort(loop, OWK_INDEX);
    owk_loop_merge(loop);
}

void owk_request_elements(owk_indexing *request, const ow_tensor *table, int64_t dim,
                          const ow_tensor *index, char *items, const owk_geometry *item_geometry) {
    const int along = owk_wrap_dim(dim, table->geometry.ndim);
    owk_index_along(request, table, along, index, OWK_NAMED_INDEX);
    owk_geometry others;
    owk_geometry_copy(&others, &table->geometry);
    others.shape[along] = 1;
    request->items = items;
    set_loop(request, owk_shape(index), item_geometry, &others, &index->geometry);
}

static void append(owk_geometry *geometry, int64_t size, int64_t stride) {
    geometry->shape[geometry->ndim] = size;
    geometry->strides[geometry->ndim++] = stride;
}

ow_status owk_slice_table(const ow_tensor *table, uint64_t indexed, int leading, ow_ints shape,
                          owk_slicing *slicing) {
    owk_geometry kept, *items = &slicing->items;
    kept.ndim = items->ndim = 0;
    for (int d = 0; d < table->geometry.ndim; d++)
        if (!(indexed >> d & 1))
            append(&kept, table->geometry.shape[d], table->geometry.strides[d]);
    if (kept.ndim + (int)shape.size > OW_MAX_DIMS)
        return owk_fail(OW_ERROR_SHAPE, "the indices select %d dimensions, and the limit is %d",
                        kept.ndim + (int)shape.size, OW_MAX_DIMS);
    for (int d = 0; d <= kept.ndim; d++) {
        for (size_t i = 0; d == leading && i < shape.size; i++)
            append(items, shape.data[i], 0);
        if (d < kept.ndim)
            append(items, kept.shape[d], kept.strides[d]);
    }
    slicing->trailing = kept.ndim - leading;
    return owk_contiguous(owk_shape_of(items), &kept); /* so that the items can be counted */
}

void owk_request_slices(owk_indexing *request, const owk_slicing *slicing, const ow_tensor *items) {
    owk_geometry index;
    owk_geometry_copy(&index, &request->index_geometry);
    for (int d = 0; d < slicing->trailing; d++)
        append(&index, 1, 0);
    request->items = owk_data(items);
    set_loop(request, owk_shape_of(&slicing->items), &items->geometry, &slicing->items, &index);
}
