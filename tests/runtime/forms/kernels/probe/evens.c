/* A kernel whose output's size depends on the data. */
#include "probe_kernels.h"

ow_status OWK_KERNEL(evens)(owk_call *call, const owk_evens_args *args) {
    const int64_t length = owk_numel(args->self);
    int64_t *evens = owk_scratch(call, length * (int64_t)sizeof *evens), count = 0;
    if (!evens)
        return OW_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < length; i++) {
        ow_scalar element;
        OWK_TRY(ow_tensor_get(args->self, OW_INTS(i), &element));
        if (element.as.integer % 2 == 0)
            evens[count++] = element.as.integer;
    }
    OWK_TRY(owk_output(call, 0, OW_INT64, OW_INTS(count)));
    for (int64_t i = 0; i < count; i++)
        OWK_TRY(ow_tensor_set(owk_result(call, 0), OW_INTS(i), ow_int(evens[i])));
    return OW_OK;
}
