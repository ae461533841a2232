#include "convert.h"
#include "mix_kernels.h"

static __global__ void convert_rows(OW_JOB ow_rows rows) {
    for (int64_t index = ow_first_item(); index < rows.count; index += ow_item_step())
        convert_row(&rows, index);
}

ow_status OW_KERNEL(convert)(ow_context *call, const convert_args *args) {
    ow_rows rows;
    OW_TRY(ow_rows_of(&rows, OW_TENSORS(ow_result(call, 0), args->self)));
    return ow_launch_for_items(call, convert_rows, rows.count, rows);
}
