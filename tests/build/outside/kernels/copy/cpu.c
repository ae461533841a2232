#include "copy_kernels.h"

ow_status OW_KERNEL(clone)(ow_context *call, const clone_args *args) {
    char value[OW_WIDTH];
    ow_rows rows;
    OW_TRY(ow_store_scalar("value", ow_context_dtype(call), value, args->value));
    OW_TRY(ow_rows_of(&rows, OW_TENSORS(args->self)));
    for (int64_t index = 0; index < rows.count; index++) {
        const ow_row row = ow_row_at(&rows, 0, index);
        for (int64_t i = 0; i < row.length; i++)
            memcpy(ow_element(row, i), value, OW_WIDTH);
    }
    return OW_OK;
}
