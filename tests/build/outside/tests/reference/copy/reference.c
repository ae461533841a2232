#include "copy_reference.h"

/* Its samples' values are small whole numbers. */
ow_status clone_reference(const clone_args *args, ow_expected *results) {
    const ow_array *self = args->self;
    ow_array *painted = ow_array_new(ow_array_dtype(self), ow_array_shape(self), OW_FLOATS());
    for (int64_t at = 0; at < ow_array_count(painted); at++)
        ow_array_set(painted, at, args->value.as.integer, 0);
    ow_expect_view(results, 0, painted, self);
    return OW_OK;
}
