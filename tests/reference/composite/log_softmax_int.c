#include "composite_reference.h"
#include "logits.h"
#include "normalize_reference.h"

ow_status composite_log_softmax_int_reference(const composite_log_softmax_int_args *args,
                                              result *results) {
    array *self = args->dtype ? cast(args->self, args->dtype) : args->self;
    return log_softmax_reference(&(log_softmax_args){self, args->dim, false}, results);
}

void composite_log_softmax_int_samples(ow_dtype dtype) {
    each_logits(dtype, try_composite_log_softmax_int);
}
