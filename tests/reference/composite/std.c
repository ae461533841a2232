#include "composite_reference.h"
#include "reduce_reference.h"

ow_status composite_std_reference(const composite_std_args *args, result *results) {
    return std_dims_reference(&(std_dims_args){args->self, NULL, args->unbiased, false}, results);
}

void composite_std_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(6); i++)
        try_composite_std(in_any_layout(patterned(dtype, any_shape(0, 3, 6), MODERATE)), one_in(2));
}
