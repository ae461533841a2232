#include "convert.h"
#include "mix_kernels.h"

ow_status OW_KERNEL(convert)(ow_context *call, const convert_args *args) {
    ow_rows rows;
    OW_TRY(ow_rows_of(&rows, OW_TENSORS(ow_result(call, 0), args->self)));
    for (int64_t index = 0; index < rows.count; index++)
        convert_row(&rows, index);
    return OW_OK;
}

ow_status OW_KERNEL(is_less)(ow_context *call, const is_less_args *args) {
    ow_rows rows;
    OW_TRY(ow_rows_of(&rows, OW_TENSORS(ow_result(call, 0), args->self, args->other)));
    for (int64_t index = 0; index < rows.count; index++) {
        const ow_row to = ow_row_at(&rows, 0, index);
        const ow_row a = ow_row_at(&rows, 1, index), b = ow_row_at(&rows, 2, index);
        for (int64_t i = 0; i < to.length; i++)
            ow_store_integer(to.format, ow_element(to, i),
                             ow_load_key(a.format, ow_element(a, i)) <
                                 ow_load_key(b.format, ow_element(b, i)));
    }
    return OW_OK;
}
