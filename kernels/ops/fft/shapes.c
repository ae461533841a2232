#include "fft_kernels.h"
#include "kernels/lib/views/part.h"
#include "kernels/ops/fft/transform.h"

/* Stable, and with the largest stride first. */
static void sort_by_stride(int *dims, int count, const int64_t *strides) {
    for (int i = 1; i < count; i++) {
        const int dim = dims[i];
        int at = i;
        for (; at > 0 && owk_abs(strides[dims[at - 1]]) < owk_abs(strides[dim]); at--)
            dims[at] = dims[at - 1];
        dims[at] = dim;
    }
}

void owk_order_fft_dims(owk_fft *fft, ow_ints dim) {
    const owk_geometry *input = &fft->input->geometry;
    fft->dim_count = (int)dim.size;
    for (size_t i = 0; i < dim.size; i++)
        fft->dims[i] = owk_wrap_dim(dim.data[i], input->ndim);
    const bool last_is_halved = fft->kind != OWK_COMPLEX_TO_COMPLEX;
    sort_by_stride(fft->dims, fft->dim_count - last_is_halved, input->strides);
}

void owk_fft_layout(const owk_fft *fft, int order[OW_MAX_DIMS]) {
    const owk_geometry *input = &fft->input->geometry;
    uint64_t transformed = 0;
    for (int i = 0; i < fft->dim_count; i++)
        transformed |= UINT64_C(1) << fft->dims[i];
    int count = 0;
    for (int d = 0; d < input->ndim; d++)
        if (!(transformed >> d & 1))
            order[count++] = d;
    sort_by_stride(order, count, input->strides);
    for (int i = 0; i < fft->dim_count; i++)
        order[count++] = fft->dims[i];
}

static ow_status check_transform(owk_fft *fft, ow_ints dim, int64_t normalization) {
    const ow_tensor *self = fft->input;
    uint64_t set;
    if (normalization < 0 || normalization > 2)
        return owk_fail(OW_ERROR_ARGUMENT,
                        "normalization is %" PRId64 ", but must be 0 (none), 1 (by the root of the "
                        "length) or 2 (by the length)",
                        normalization);
    if (dim.size == 0 && fft->kind != OWK_COMPLEX_TO_COMPLEX)
        return owk_fail(OW_ERROR_ARGUMENT, "dim is [], but needs a dimension");
    OWK_TRY(owk_check_dim_set("dim", dim, self->geometry.ndim, &set));
    if (dim.size > 0 && self->geometry.ndim == 0)
        return owk_fail(OW_ERROR_SHAPE, "dim is %s, but self is 0-d", owk_ints_text(dim).text);
    owk_order_fft_dims(fft, dim);
    for (int i = 0; i < fft->dim_count; i++)
        if (self->geometry.shape[fft->dims[i]] == 0)
            return owk_fail(OW_ERROR_SHAPE,
                            "self has shape %s, with no point to transform along dimension %d",
                            owk_shape_text(self).text, fft->dims[i]);
    return OW_OK;
}

static int64_t last_size_of(const owk_fft *fft) {
    return fft->input->geometry.shape[fft->dims[fft->dim_count - 1]];
}

static ow_status state_result(owk_call *call, const owk_fft *fft, ow_dtype dtype,
                              int64_t last_size) {
    owk_geometry sizes, geometry;
    int order[OW_MAX_DIMS];
    owk_geometry_copy(&sizes, &fft->input->geometry);
    sizes.shape[fft->dims[fft->dim_count - 1]] = last_size;
    OWK_TRY(owk_contiguous(owk_shape_of(&sizes), &geometry));
    owk_fft_layout(fft, order);
    int64_t stride = 1;
    for (int i = geometry.ndim - 1; i >= 0; i--) {
        geometry.strides[order[i]] = stride;
        stride *= owk_max(geometry.shape[order[i]], 1);
    }
    return owk_output_as(call, 0, dtype, &geometry, call->device);
}

ow_status owk_fft_r2c_shape(owk_call *call, const owk_fft_r2c_args *args) {
    owk_fft fft = {.kind = OWK_REAL_TO_COMPLEX, .input = args->self};
    OWK_TRY(check_transform(&fft, args->dim, args->normalization));
    const int64_t length = last_size_of(&fft);
    return state_result(call, &fft, owk_fft_dtype(call->dtype),
                        args->onesided ? length / 2 + 1 : length);
}

ow_status owk_fft_c2r_shape(owk_call *call, const owk_fft_c2r_args *args) {
    owk_fft fft = {.kind = OWK_COMPLEX_TO_REAL, .input = args->self};
    OWK_TRY(check_transform(&fft, args->dim, args->normalization));
    const int64_t length = args->last_dim_size, given = last_size_of(&fft);
    if (length < 1)
        return owk_fail(OW_ERROR_ARGUMENT, "last_dim_size is %" PRId64 ", but must be positive",
                        length);
    if (given != length / 2 + 1 && given != length)
        return owk_fail(OW_ERROR_SHAPE,
                        "last_dim_size %" PRId64 " takes %" PRId64
                        " coefficients along the last of dim, but self has shape %s",
                        length, length / 2 + 1, owk_shape_text(args->self).text);
    return state_result(call, &fft, owk_part_dtype(call->dtype), length);
}

ow_status owk_fft_c2c_shape(owk_call *call, const owk_fft_c2c_args *args) {
    owk_fft fft = {.kind = OWK_COMPLEX_TO_COMPLEX, .input = args->self};
    OWK_TRY(check_transform(&fft, args->dim, args->normalization));
    if (fft.dim_count == 0)
        return owk_output_like(call, 0, call->dtype, args->self, OW_MEMORY_FORMAT_PRESERVE,
                               call->device);
    return state_result(call, &fft, call->dtype, last_size_of(&fft));
}
