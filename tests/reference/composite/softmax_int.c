#include "composite_reference.h"
#include "logits.h"
#include "normalize_reference.h"

ow_status composite_softmax_int_reference(const composite_softmax_int_args *args, result *results) {
    array *self = args->dtype ? cast(args->self, args->dtype) : args->self;
    return softmax_reference(&(softmax_args){self, args->dim, false}, results);
}

void composite_softmax_int_samples(ow_dtype dtype) {
    each_logits(dtype, try_composite_softmax_int);
}
