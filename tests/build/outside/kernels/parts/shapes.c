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
