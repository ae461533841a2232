/* It calls built-in operators, but only those that are quick to build. None copies, so on a card
 * it gets no further than the shim, which lacks them. */
#include <opweave/opweave.h>

#include "layout_kernels.h"

static ow_status copy(ow_tensor *to, const ow_tensor *from) {
    /* These change nothing. They take keywords and an output, and give a list. */
    const ow_device device = ow_tensor_device(to);
    const ow_ints shape = ow_tensor_shape(to);
    ow_tensor_list *parts;
    OW_TRY(
        ow_empty_memory_format_out(shape, ow_tensor_dtype(to), &device, OW_MEMORY_FORMAT_NONE, to));
    OW_TRY(ow_split_with_sizes(from, OW_INTS(0, shape.data[0]), 0, &parts));

    ow_rows rows;
    const ow_status status = ow_rows_of(&rows, OW_TENSORS(to, ow_tensor_list_get(parts, 1)));
    for (int64_t index = 0; status == OW_OK && index < rows.count; index++) {
        const ow_row target = ow_row_at(&rows, 0, index), source = ow_row_at(&rows, 1, index);
        for (int64_t i = 0; i < target.length; i++)
            memcpy(ow_element(target, i), ow_element(source, i), OW_WIDTH);
    }
    ow_tensor_list_release(parts);
    return status;
}

ow_status OW_KERNEL(transposed)(ow_context *call, const transposed_args *args) {
    ow_tensor *view;
    OW_TRY(ow_transpose_int(args->self, 0, 1, &view));
    const ow_status status = copy(ow_result(call, 0), view);
    ow_tensor_release(view);
    return status;
}
