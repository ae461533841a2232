#include "composite_reference.h"
#include "factory_reference.h"

ow_status composite_zero__reference(const composite_zero__args *args, result *results) {
    return fill_in_place_reference(&(fill_in_place_args){args->self, ow_int(0)}, results);
}

void composite_zero__samples(ow_dtype dtype) {
    for (layout_kind how = 0; how < LAYOUT_COUNT; how++)
        try_composite_zero_(laid_out(patterned(dtype, OW_INTS(3, 2, 5), ANY_BITS), how));
}
