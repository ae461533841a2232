/* It needs the C++ library, so that the link does too. */
#include <algorithm>
#include <memory>

#include "layout_kernels.h"

ow_status OW_KERNEL(relu)(ow_context *call, const relu_args *args) {
    constexpr int64_t BLOCK = 256;
    const std::unique_ptr<float[]> block(new (std::nothrow) float[BLOCK]);
    if (!block)
        return ow_fail(OW_ERROR_OUT_OF_MEMORY, "out of memory");
    ow_rows rows;
    OW_TRY(ow_rows_of(&rows, OW_TENSORS(ow_result(call, 0), args->self)));
    for (int64_t index = 0; index < rows.count; index++) {
        const ow_row to = ow_row_at(&rows, 0, index), from = ow_row_at(&rows, 1, index);
        for (int64_t first = 0; first < to.length; first += BLOCK) {
            const int64_t count = std::min(BLOCK, to.length - first);
            ow_load_floats(&block[0], from, first, count);
            for (int64_t i = 0; i < count; i++)
                block[i] = block[i] < 0 ? 0 : block[i];
            ow_store_floats(to, first, &block[0], count);
        }
    }
    return OW_OK;
}
