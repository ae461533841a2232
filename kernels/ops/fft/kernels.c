#include <math.h>

#include "fft_kernels.h"
#include "kernels/lib/copy/copy.h"
#include "kernels/lib/views/part.h"
#include "kernels/ops/fft/transform.h"

static ow_status transform(owk_call *call, owk_fft fft, ow_ints dim, int64_t normalization) {
    fft.output = owk_result(call, 0);
    if (owk_numel(fft.output) == 0)
        return OW_OK;
    owk_order_fft_dims(&fft, dim);
    double points = 1;
    for (int i = 0; i < fft.dim_count; i++)
        points *= (double)owk_fft_length(&fft, i);
    fft.scale = normalization == 0 ? 1 : 1 / (normalization == 1 ? sqrt(points) : points);
    return owk_run_fft(call, &fft);
}

ow_status OWK_KERNEL(fft_r2c)(owk_call *call, const owk_fft_r2c_args *args) {
    const owk_fft fft = {.kind = OWK_REAL_TO_COMPLEX, .input = args->self};
    return transform(call, fft, args->dim, args->normalization);
}

ow_status OWK_KERNEL(fft_c2r)(owk_call *call, const owk_fft_c2r_args *args) {
    ow_tensor half;
    owk_whole(&half, args->self);
    owk_narrow_dim(&half, owk_wrap_dim(args->dim.data[args->dim.size - 1], half.geometry.ndim), 0,
                   args->last_dim_size / 2 + 1);
    const owk_fft fft = {.kind = OWK_COMPLEX_TO_REAL, .input = &half, .is_inverse = true};
    return transform(call, fft, args->dim, args->normalization);
}

ow_status OWK_KERNEL(fft_c2c)(owk_call *call, const owk_fft_c2c_args *args) {
    if (args->dim.size == 0)
        return owk_copy(call, owk_result(call, 0), args->self);
    const owk_fft fft = {
        .kind = OWK_COMPLEX_TO_COMPLEX, .input = args->self, .is_inverse = !args->forward};
    return transform(call, fft, args->dim, args->normalization);
}
