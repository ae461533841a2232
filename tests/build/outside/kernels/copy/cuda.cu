#include "copy_kernels.h"

namespace {

struct painting {
    ow_rows rows;
    char value[16];
};

__global__ void paint_row(OW_JOB painting job) {
    ow_row &row = ow_shared<ow_row>();
    if (threadIdx.x == 0)
        row = ow_row_at(&job.rows, 0, blockIdx.x);
    __syncthreads();
    for (int64_t i = threadIdx.x; i < row.length; i += blockDim.x)
        ow_copy_element(row.format, ow_element(row, i), job.value);
}

} // namespace

ow_status OW_KERNEL(clone)(ow_context *call, const clone_args *args) {
    painting job;
    OW_TRY(ow_store_scalar("value", ow_context_dtype(call), job.value, args->value));
    OW_TRY(ow_rows_of(&job.rows, OW_TENSORS(args->self)));
    return ow_launch(call, paint_row, job.rows.count, 32, job);
}
