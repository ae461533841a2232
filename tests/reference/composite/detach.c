#include "composite_reference.h"

ow_status composite_detach_reference(const composite_detach_args *args, result *results) {
    results[0] = (result){args->self, .has_strides = true, .view_of = args->self};
    return OW_OK;
}

void composite_detach_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(6); i++)
        try_composite_detach(any_array(dtype, any_shape(0, 4, 4)));
}
