/* A thread takes an element of the result. For col2im it finds the patches that cover it, and adds
 * them in the order of their taps, so there are no atomics. */
#include "kernels/ops/fold/fold.h"

#include "kernels/lib/convolution/cuda/entries.cuh"
#include "kernels/lib/cuda/values.cuh"

namespace {

struct fold_job {
    owk_fold fold;
    owk_patch_entries entries;
    int64_t count;
    owk_divisor sizes[3];   /* of the result's last dimensions, from the fastest */
    owk_divisor strides[2]; /* of the height and the width */
    owk_element zero;
    int size;
};

template <class Word> OWK_DEVICE void move(char *to, const char *from, const owk_element &zero) {
    owk_store(to, from ? owk_load<Word>(from) : owk_word_in<Word>(zero));
}

__global__ void __launch_bounds__(OWK_BLOCK, 2) im2col_kernel(OWK_JOB fold_job job) {
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const owk_quotient row = job.sizes[0].divide(item),
                           column = job.sizes[1].divide(row.quotient);
        const char *from = job.entries.find(column.quotient, row.remainder, column.remainder);
        char *to = owk_entry(job.fold.matrix, row.remainder, column.remainder) +
                   column.quotient * job.fold.matrix_step;
        if (job.size == 1)
            move<uint8_t>(to, from, job.zero);
        else if (job.size == 2)
            move<uint16_t>(to, from, job.zero);
        else if (job.size == 4)
            move<uint32_t>(to, from, job.zero);
        else if (OWK_WIDTH >= 8 && job.size == 8)
            move<uint64_t>(to, from, job.zero);
        else if (OWK_WIDTH == 16)
            move<owk_word16>(to, from, job.zero);
    }
}

/* The position at which that tap is that element; negative if there is none. */
OWK_DEVICE int64_t position_of(const owk_patch_axis &axis, const owk_divisor &stride,
                               int64_t element, int64_t tap) {
    const int64_t distance = element - axis.start - tap * axis.dilation;
    if (distance < 0)
        return -1;
    const owk_quotient position = stride.divide(distance);
    return position.remainder == 0 && position.quotient < axis.positions ? position.quotient : -1;
}

__global__ void __launch_bounds__(OWK_BLOCK, 2) col2im_kernel(OWK_JOB fold_job job) {
    const owk_patches &image = job.fold.patches;
    const owk_patch_axis &height = image.axes[OWK_FOLD_HEIGHT], &width = image.axes[OWK_FOLD_WIDTH];
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const owk_quotient x = job.sizes[0].divide(item), y = job.sizes[1].divide(x.quotient),
                           channel = job.sizes[2].divide(y.quotient);
        owk_plane matrix =
            owk_submatrix(job.fold.matrix, 0, channel.remainder * height.taps * width.taps);
        matrix.data += channel.quotient * job.fold.matrix_step;
        owk_value sum = owk_value_of(0);
#pragma unroll 1
        for (int64_t i = 0; i < height.taps; i++) {
            const int64_t row = position_of(height, job.strides[0], y.remainder, i);
#pragma unroll 1
            for (int64_t j = 0; j < width.taps && row >= 0; j++) {
                const int64_t column = position_of(width, job.strides[1], x.remainder, j);
                if (column < 0)
                    continue;
                const char *from =
                    owk_entry(matrix, row * width.positions + column, i * width.taps + j);
                sum = owk_add(sum, owk_read_own(from, image.dtype));
            }
        }
        owk_write_own(image.data + channel.quotient * image.group_step +
                          channel.remainder * image.channel_step + y.remainder * height.step +
                          x.remainder * width.step,
                      image.dtype, sum);
    }
}

ow_status launch(const owk_call *call, void (*kernel)(fold_job), const owk_fold &fold) {
    const ow_tensor *result = owk_result(call, 0);
    fold_job job = {fold,
                    owk_entries_of(fold.patches),
                    owk_numel(result),
                    {},
                    {owk_divisor_of(fold.patches.axes[OWK_FOLD_HEIGHT].stride),
                     owk_divisor_of(fold.patches.axes[OWK_FOLD_WIDTH].stride)},
                    owk_scalar_to_element(ow_int(0), result->dtype),
                    owk_size_of(result->dtype)};
    for (int i = 0; i < 3 && i < result->geometry.ndim; i++)
        job.sizes[i] = owk_divisor_of(result->geometry.shape[result->geometry.ndim - 1 - i]);
    return job.count > 0 ? owk_launch_for_items(call->device, kernel, job.count, job) : OW_OK;
}

} // namespace

ow_status OWK_KERNEL(im2col)(owk_call *call, const owk_im2col_args *args) {
    return launch(call, im2col_kernel, owk_describe_im2col(call, args));
}

ow_status OWK_KERNEL(col2im)(owk_call *call, const owk_col2im_args *args) {
    return launch(call, col2im_kernel, owk_describe_col2im(call, args));
}
