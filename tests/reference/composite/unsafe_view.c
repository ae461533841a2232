#include "composite_reference.h"
#include "tests/reference/common_samples.h"
#include "view_reference.h"

ow_status composite_unsafe_view_reference(const composite_unsafe_view_args *args, result *results) {
    return view_reference(&(view_args){args->self, args->size}, results);
}

void composite_unsafe_view_samples(ow_dtype dtype) {
    each_reshaping(dtype, try_composite_unsafe_view);
}
