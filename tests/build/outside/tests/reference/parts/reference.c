#include "parts_reference.h"

ow_status repeated_reference(const repeated_args *args, ow_expected *results) {
    if (args->offset < 0 || args->offset >= ow_array_count(args->self))
        return OW_ERROR_SHAPE;
    ow_array *view = ow_array_new(ow_array_dtype(args->self), OW_INTS(3), OW_FLOATS());
    for (int64_t at = 0; at < 3; at++)
        ow_array_copy_element(view, at, args->self, args->offset);
    ow_expect_view(results, 0, view, args->self);
    return OW_OK;
}

ow_status survey_reference(const survey_args *args, ow_expected *results) {
    if (args->mistake)
        return *args->mistake < 2 ? OW_ERROR_ARGUMENT : OW_ERROR_TYPE;
    ow_expected *items = ow_expect_list(results, 0, 2);
    ow_expect(items, 0, ow_array_new(OW_INT8, OW_INTS(0), OW_FLOATS()));
    ow_expect(items, 1, ow_array_new(OW_INT8, OW_INTS(2, 0), OW_FLOATS()));
    ow_expect_value(results, 1, ow_value_int((int64_t)ow_array_shape(args->self).size));
    ow_expect_value(results, 2, ow_value_bool(ow_array_count(args->self) == 0));
    return OW_OK;
}

ow_status attempt_reference(const attempt_args *args, ow_expected *results) {
    static const ow_status statuses[] = {
        OW_OK,          OW_ERROR_TYPE,     OW_ERROR_SHAPE, OW_ERROR_OUT_OF_MEMORY,
        OW_ERROR_INDEX, OW_ERROR_ARGUMENT, OW_ERROR_TYPE,  OW_ERROR_SHAPE};
    ow_expect(results, 0, ow_array_new(OW_INT8, OW_INTS(), OW_FLOATS(300 - 256)));
    ow_expect_value(results, 1, ow_value_float(0.5));
    ow_expect_value(results, 2, ow_value_scalar(args->echo));
    return statuses[args->mistake];
}
