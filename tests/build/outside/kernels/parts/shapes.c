#include "parts_kernels.h"

ow_status repeated_shape(ow_context *call, const repeated_args *args) {
    return ow_output_view(call, 0, args->self, OW_INTS(3), OW_INTS(0), args->offset);
}

ow_status survey_shape(ow_context *call, const survey_args *args) {
    const ow_ints shapes[] = {OW_INTS(0), OW_INTS(2, 0)};
    OW_TRY(ow_output_list(call, 0, OW_INT8, shapes, 2));
    if (ow_tensor_ndim(ow_result_item(call, 0, 1)) != 2 || ow_result_item(call, 0, 2))
        return ow_fail(OW_ERROR_INDEX, "the list is wrong");
    OW_TRY(ow_output_scalar(call, 1, ow_int(ow_tensor_ndim(args->self))));
    if (!args->mistake)
        return ow_output_scalar(call, 2, ow_bool(ow_tensor_numel(args->self) == 0));
    return *args->mistake < 0 ? OW_OK : ow_output_scalar(call, (int)*args->mistake, ow_int(0));
}

static ow_status make_mistake(ow_context *call, const ow_tensor *self, int64_t mistake) {
    int64_t wrapped;
    ow_rows rows;
    switch (mistake) {
    case 1: return ow_output(call, 0, OW_DTYPE_NONE, OW_INTS());
    case 2: return ow_output_view(call, 0, self, OW_INTS(1, 1), OW_INTS(1), 0);
    case 3: return ow_scratch(call, INT64_MAX, 8) ? OW_OK : OW_ERROR_OUT_OF_MEMORY;
    case 4: return ow_wrap_dim("dim", ow_tensor_ndim(self), self, &wrapped);
    case 5: return ow_rows_of(&rows, (ow_tensors){NULL, 0});
    case 6: return ow_store_scalar("value", OW_INT64, &wrapped, ow_none());
    default: {
        OW_TRY(ow_output(call, 0, OW_INT8, OW_INTS()));
        const ow_tensor *operands[] = {ow_result(call, 0), self};
        return ow_rows_of(&rows, (ow_tensors){operands, 2});
    }
    }
}

ow_status attempt_shape(ow_context *call, const attempt_args *args) {
    if (args->mistake)
        return make_mistake(call, args->self, args->mistake);
    if (ow_tensor_device(args->self).type != ow_context_device(call).type)
        return ow_fail(OW_ERROR_DEVICE, "the call is not where its argument is");
    OW_TRY(ow_output(call, 0, OW_INT8, OW_INTS()));
    ow_store_integer(ow_format_of(OW_INT8), ow_tensor_data(ow_result(call, 0)), 300);
    OW_TRY(ow_output_scalar(call, 1, ow_float(0.5)));
    return ow_output_scalar(call, 2, args->echo);
}
