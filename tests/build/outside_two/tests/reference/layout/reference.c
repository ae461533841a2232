#include "layout_reference.h"

ow_status relu_reference(const relu_args *args, ow_expected *results) {
    ow_array *result =
        ow_array_new(ow_array_dtype(args->self), ow_array_shape(args->self), OW_FLOATS());
    for (int64_t at = 0; at < ow_array_count(result); at++) {
        const float value = (float)ow_array_real(args->self, at);
        ow_array_set(result, at, value < 0 ? 0 : value, 0);
    }
    ow_expect_near(results, 0, result, 0, 0);
    return OW_OK;
}

ow_status transposed_reference(const transposed_args *args, ow_expected *results) {
    const ow_ints shape = ow_array_shape(args->self);
    if (shape.size != 2)
        return OW_ERROR_SHAPE;
    const int64_t rows = shape.data[0], columns = shape.data[1];
    ow_array *result =
        ow_array_new(ow_array_dtype(args->self), OW_INTS(columns, rows), OW_FLOATS());
    for (int64_t at = 0; at < rows * columns; at++)
        ow_array_copy_element(result, at % columns * rows + at / columns, args->self, at);
    ow_expect(results, 0, result);
    return OW_OK;
}
