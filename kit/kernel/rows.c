/* The rows of <opweave/kernel.h>: the slices of the built-in kernels, kept in row-major order. */
#include "kernels/lib/slices/slices.h"

#include "kit/kernel/host.h"

_Static_assert(OW_MAX_OPERANDS == OWK_MAX_OPERANDS, "meson.build sets the second");

static ow_status check_operands(ow_tensors operands) {
    if (operands.size == 0 || operands.size > OW_MAX_OPERANDS || !operands.data[0])
        return ow_fail(OW_ERROR_ARGUMENT, "rows take 1 to %d operands, the first not NULL",
                       OW_MAX_OPERANDS);
    return OW_OK;
}

/* A 0-d tensor counts as having one dimension. */
static ow_ints shape_to_walk(const ow_tensor *tensor) {
    static const int64_t one = 1;
    const ow_ints shape = ow_tensor_shape(tensor);
    return shape.size ? shape : (ow_ints){&one, 1};
}

/* Gives a tensor the rank of `shape`, to which it must broadcast in all but the `dims`. */
static ow_status read_geometry(const ow_tensor *tensor, ow_ints shape, owk_dims dims,
                               owk_geometry *geometry) {
    const ow_ints sizes = ow_tensor_shape(tensor), strides = ow_tensor_strides(tensor);
    if (sizes.size > shape.size)
        return ow_fail(OW_ERROR_SHAPE, "a tensor of %zu dimensions does not broadcast to %zu",
                       sizes.size, shape.size);
    geometry->ndim = (int)shape.size;
    for (int d = geometry->ndim - 1, own = (int)sizes.size - 1; d >= 0; d--, own--) {
        const int64_t size = own >= 0 ? sizes.data[own] : 1;
        if (size != 1 && size != shape.data[d] && !owk_dims_have(dims, d))
            return ow_fail(OW_ERROR_SHAPE, "a size of %" PRId64 " does not broadcast to %" PRId64,
                           size, shape.data[d]);
        geometry->shape[d] = size;
        geometry->strides[d] = own >= 0 ? strides.data[own] : 0;
    }
    return OW_OK;
}

/* Describes the slices along one dimension or none, and gives each operand's first row. */
static ow_status describe(owk_slices *slices, ow_row first[OW_MAX_OPERANDS], ow_tensors operands,
                          owk_dims dims) {
    const ow_ints shape = shape_to_walk(operands.data[0]);
    owk_slices_init(slices, shape, dims);
    memset(first, 0, OW_MAX_OPERANDS * sizeof *first);
    for (int i = 0; i < (int)operands.size; i++) {
        const ow_tensor *tensor = operands.data[i];
        if (!tensor)
            continue;
        const ow_format format = ow_format_of(ow_tensor_dtype(tensor));
        if (format.size == 0)
            return ow_fail(OW_ERROR_UNSUPPORTED, "%s is newer than this library: rebuild it",
                           ow_dtype_name(format.dtype));
        owk_geometry geometry;
        OW_TRY(read_geometry(tensor, shape, dims, &geometry));
        owk_slices_add(slices, i, &geometry, format.size, dims);
        first[i] = (ow_row){ow_tensor_data(tensor), 1, 0, format};
        if (dims) {
            first[i].length = geometry.shape[__builtin_ctzll(dims)];
            first[i].stride = slices->along.strides[0][i];
        }
    }
    owk_loop_merge(&slices->across);
    return OW_OK;
}

static void keep_loop(ow_rows *rows, const owk_loop *across) {
    rows->count = owk_loop_count(across);
    rows->ndim_ = across->ndim;
    memcpy(rows->shape_, across->shape, (size_t)across->ndim * sizeof across->shape[0]);
    memcpy(rows->strides_, across->strides, (size_t)across->ndim * sizeof across->strides[0]);
}

ow_status ow_rows_along(ow_rows *rows, int64_t dim, ow_tensors operands) {
    owk_slices slices;
    OW_TRY(check_operands(operands));
    OW_TRY(ow_wrap_dim("dim", dim, operands.data[0], &dim));
    OW_TRY(describe(&slices, rows->first_, operands, (owk_dims)1 << dim));
    keep_loop(rows, &slices.across);
    return OW_OK;
}

/* Slices of one element each, whose fastest dimension then becomes the row. */
static ow_status rows_of(ow_rows *rows, ow_tensors operands, bool follows_memory) {
    owk_slices slices;
    owk_loop *elements = &slices.across;
    OW_TRY(check_operands(operands));
    OW_TRY(describe(&slices, rows->first_, operands, 0));
    if (follows_memory) {
        owk_loop_sort(elements, 0);
        owk_loop_merge(elements);
    }
    if (owk_loop_count(elements) > 0) {
        for (size_t i = 0; i < operands.size; i++) {
            rows->first_[i].length = operands.data[i] ? elements->shape[0] : 0;
            rows->first_[i].stride = elements->strides[0][i];
        }
        owk_loop_remove(elements, 0);
    }
    keep_loop(rows, elements);
    return OW_OK;
}

ow_status ow_rows_of(ow_rows *rows, ow_tensors operands) { return rows_of(rows, operands, false); }

ow_status owk_rows_in_memory_order(ow_rows *rows, ow_tensors operands) {
    return rows_of(rows, operands, true);
}
