#include <math.h>

#include "scatter_reference.h"
#include "tests/reference/indexing.h"

ow_status scatter_src_reference(const scatter_src_args *args, result *results) {
    array *picks;
    const ow_status status = pick_elements(args->self, args->dim, args->index, args->src, &picks);
    results[0].tensor = copy_of(args->self);
    if (status == OW_OK)
        overwrite(results[0].tensor, picks, corner_of(args->src, shape_of(picks)));
    return status;
}

ow_status scatter_value_reference(const scatter_value_args *args, result *results) {
    const array *value = fill_value(args->value, args->self->dtype);
    results[0].tensor = copy_of(args->self);
    if (!value)
        return OW_ERROR_OVERFLOW;
    array *picks;
    const ow_status status = pick_elements(args->self, args->dim, args->index, NULL, &picks);
    if (status == OW_OK)
        overwrite(results[0].tensor, picks, broadcast(value, shape_of(picks)));
    results[0].by_value = isnan(number_at(value, 0).real);
    return status;
}
