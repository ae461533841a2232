#include "composite_reference.h"
#include "filling.h"

ow_status composite_ones_reference(const composite_ones_args *args, result *results) {
    return expect_filled(args->size, 1, args->dtype, args->device, results);
}

void composite_ones_samples(ow_dtype dtype) { each_size(dtype, try_composite_ones); }
