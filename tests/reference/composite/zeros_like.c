#include "composite_reference.h"
#include "factory_reference.h"
#include "tests/reference/common_samples.h"

ow_status composite_zeros_like_reference(const composite_zeros_like_args *args, result *results) {
    return full_like_reference(
        &(full_like_args){args->self, ow_int(0), args->dtype, args->device, args->memory_format},
        results);
}

void composite_zeros_like_samples(ow_dtype dtype) {
    each_likeness(dtype, try_composite_zeros_like);
}
