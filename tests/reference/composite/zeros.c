#include "composite_reference.h"
#include "filling.h"

ow_status composite_zeros_reference(const composite_zeros_args *args, result *results) {
    return expect_filled(args->size, 0, args->dtype, args->device, results);
}

void composite_zeros_samples(ow_dtype dtype) { each_size(dtype, try_composite_zeros); }
