/* Both tensors are seen with their transformed dimensions last, which is how a fresh output lies in
 * memory. One that is not contiguous in that order goes through scratch. */
#include "kernels/lib/copy/temporary.h"
#include "kernels/lib/cuda/access.cuh"
#include "kernels/lib/vendor/cufft.cuh"
#include "kernels/lib/views/part.h"
#include "kernels/ops/fft/cuda/stockham.cuh"
#include "kernels/ops/fft/transform.h"

namespace {

struct batch {
    owk_fft_kind kind;
    bool is_inverse;
    double scale;
    batch_shape shape;
    ow_tensor input, output;
};

void permute(ow_tensor *view, const ow_tensor *tensor, const int *order) {
    owk_whole(view, tensor);
    for (int d = 0; d < tensor->geometry.ndim; d++) {
        view->geometry.shape[d] = tensor->geometry.shape[order[d]];
        view->geometry.strides[d] = tensor->geometry.strides[order[d]];
    }
}

batch batch_of(const owk_fft &fft) {
    batch made = {fft.kind, fft.is_inverse, fft.scale, {}, {}, {}};
    int order[OW_MAX_DIMS];
    owk_fft_layout(&fft, order);
    permute(&made.input, fft.input, order);
    permute(&made.output, fft.output, order);
    for (int i = 0; i < fft.dim_count; i++)
        if (owk_fft_length(&fft, i) > 1 || i == fft.dim_count - 1)
            made.shape.lengths[made.shape.rank++] = owk_fft_length(&fft, i);
    made.shape.points = owk_numel(fft.kind == OWK_COMPLEX_TO_REAL ? fft.output : fft.input);
    return made;
}

int64_t width_of(const ow_tensor &tensor) {
    return tensor.geometry.shape[tensor.geometry.ndim - 1];
}

template <class Real> bool suits_cufft(const ow_tensor &tensor, ow_dtype dtype) {
    return tensor.dtype == dtype && owk_is_contiguous(&tensor.geometry) &&
           owk_is_aligned(owk_data(&tensor), sizeof(number<Real>));
}

template <class Real> owk_cufft_shape cufft_shape_of(const batch &b) {
    using namespace owk_cufft;
    const int in_float[] = {C2C, R2C, C2R}, in_double[] = {Z2Z, D2Z, Z2D}; /* by owk_fft_kind */
    owk_cufft_shape shape = {
        (sizeof(Real) == 4 ? in_float : in_double)[b.kind], b.shape.rank, {}, b.shape.points};
    for (int d = 0; d < shape.rank; d++) {
        shape.lengths[d] = b.shape.lengths[d];
        shape.batch /= shape.lengths[d];
    }
    return shape;
}

/* Between contiguous arrays. The scale joins a kernel that is needed anyway, if there is one. */
template <class Real>
ow_status run_cufft(owk_call *call, const batch &b, void *to, void *from, bool *is_done) {
    const owk_cufft_shape shape = cufft_shape_of<Real>(b);
    const int64_t width = width_of(b.output), half_width = b.shape.half_width();
    if (b.kind == OWK_COMPLEX_TO_COMPLEX ||
        (b.kind == OWK_REAL_TO_COMPLEX && width == half_width)) {
        OWK_TRY(owk_transform_by_cufft(call, shape, to, from, b.is_inverse, is_done));
        return *is_done ? rescale<Real>(call->device, to, b.shape.rows() * width, b.scale) : OW_OK;
    }
    number<Real> *half = nullptr;
    OWK_TRY(owk_scratch_for(call, b.shape.rows() * half_width, &half));
    if (b.kind == OWK_COMPLEX_TO_REAL) {
        OWK_TRY(mirror<Real>(call->device, b.shape, half, half_width, from, b.scale));
        return owk_transform_by_cufft(call, shape, to, half, true, is_done);
    }
    OWK_TRY(owk_transform_by_cufft(call, shape, half, from, false, is_done));
    return *is_done ? mirror<Real>(call->device, b.shape, to, width, half, b.scale) : OW_OK;
}

template <class Real>
ow_status try_cufft(owk_call *call, const batch &b, ow_dtype dtype, bool *is_done) {
    const ow_dtype from = b.kind == OWK_REAL_TO_COMPLEX ? owk_part_dtype(dtype) : dtype;
    const ow_dtype to = b.kind == OWK_COMPLEX_TO_REAL ? owk_part_dtype(dtype) : dtype;
    const ow_tensor *input = &b.input, *output = &b.output;
    owk_temporary packed_input, packed_output;
    if (!suits_cufft<Real>(b.input, from))
        OWK_TRY(owk_cast_to_temporary(call, from, &input, &packed_input));
    if (!suits_cufft<Real>(b.output, to)) {
        OWK_TRY(owk_make_temporary(call, to, owk_shape(output), 1, &packed_output));
        output = &packed_output.tensor;
    }
    OWK_TRY(run_cufft<Real>(call, b, owk_data(output), owk_data(input), is_done));
    return *is_done && output != &b.output ? owk_copy(call, &b.output, output) : OW_OK;
}

/* `points` as a tensor like `model`, whose rows begin `pitch` apart. */
ow_status describe(owk_temporary *array, owk_complex *points, const ow_tensor &model,
                   int64_t pitch) {
    owk_geometry sizes = model.geometry, &geometry = array->tensor.geometry;
    sizes.shape[sizes.ndim - 1] = pitch;
    *array = {};
    OWK_TRY(owk_contiguous(owk_shape_of(&sizes), &geometry));
    array->tensor.dtype = OW_COMPLEX128;
    array->tensor.storage = &array->storage;
    array->storage.device = owk_device(&model);
    array->storage.data = reinterpret_cast<char *>(points);
    array->storage.size = owk_element_count(&geometry) * owk_size_of(OW_COMPLEX128);
    geometry.shape[geometry.ndim - 1] = width_of(model);
    return OW_OK;
}

ow_status run_own_kernels(owk_call *call, const batch &b) {
    const batch_shape &shape = b.shape;
    int64_t room = 0;
    for (int d = 0; d < shape.rank; d++)
        room = owk_max(room, shape.points / shape.lengths[d] * working_length(shape.lengths[d]));
    two_arrays arrays = {};
    OWK_TRY(owk_scratch_for(call, room, &arrays.points));
    OWK_TRY(owk_scratch_for(call, room, &arrays.spare));

    owk_temporary array;
    OWK_TRY(describe(&array, arrays.points, b.input, width_of(b.input)));
    OWK_TRY(owk_copy(call, &array.tensor, &b.input));
    if (b.kind == OWK_COMPLEX_TO_REAL) {
        OWK_TRY(mirror<double>(call->device, shape, arrays.spare, shape.last_length(),
                               arrays.points, 1));
        arrays.exchange();
    }
    int64_t inner = 1;
    for (int d = shape.rank - 1; d >= 0; inner *= shape.lengths[d--])
        OWK_TRY(transform_lines(call, arrays,
                                {shape.points / inner / shape.lengths[d], shape.lengths[d], inner},
                                b.is_inverse, d == shape.rank - 1 ? b.scale : 1));
    OWK_TRY(describe(&array, arrays.points, b.output, shape.last_length()));
    return owk_copy(call, &b.output, &array.tensor);
}

} // namespace

ow_status owk_run_fft(owk_call *call, const owk_fft *fft) {
    const batch b = batch_of(*fft);
    const ow_dtype dtype = owk_fft_dtype(fft->input->dtype);
    bool is_done = false;
    if (b.shape.rank <= owk_cufft::MOST_DIMS && b.shape.last_length() > 1 && owk_has_cufft())
        OWK_TRY(dtype == OW_COMPLEX64 ? try_cufft<float>(call, b, dtype, &is_done)
                                      : try_cufft<double>(call, b, dtype, &is_done));
    return is_done ? OW_OK : run_own_kernels(call, b);
}
