#include "composite_reference.h"
#include "factory_reference.h"
#include "tests/reference/common_samples.h"

ow_status composite_ones_like_reference(const composite_ones_like_args *args, result *results) {
    return full_like_reference(
        &(full_like_args){args->self, ow_int(1), args->dtype, args->device, args->memory_format},
        results);
}

void composite_ones_like_samples(ow_dtype dtype) { each_likeness(dtype, try_composite_ones_like); }
