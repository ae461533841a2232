#include "composite_reference.h"
#include "normalize_reference.h"

ow_status composite_layer_norm_reference(const composite_layer_norm_args *args, result *results) {
    result all[3] = {{0}};
    const ow_status status =
        layer_norm_reference(&(layer_norm_args){args->input, args->normalized_shape, args->weight,
                                                args->bias, args->eps},
                             all);
    results[0] = all[0];
    return status;
}

static array *moderate(ow_dtype dtype, ow_ints shape) {
    return in_any_layout(patterned(dtype, shape, MODERATE));
}

void composite_layer_norm_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(8); i++) {
        const ow_ints shape = i == 0 ? OW_INTS(3, 5) : any_shape(1, 4, 6);
        const size_t count = (size_t)random_between(1, (int64_t)shape.size);
        const ow_ints last = {shape.data + shape.size - count, count};
        try_composite_layer_norm(moderate(dtype, shape), last,
                                 one_in(3) ? NULL : moderate(dtype, last),
                                 one_in(3) ? NULL : moderate(dtype, last), 1e-5, one_in(2));
    }
    try_composite_layer_norm(moderate(dtype, OW_INTS(3)), OW_INTS(2), NULL, NULL, 1e-5, true);
}
