#include "mix_reference.h"

void convert_samples(ow_dtype dtype) {
    for (size_t to = 0; to < ow_dtype_count(); to++) {
        try_convert(ow_array_moderate(dtype, OW_INTS(300)), ow_dtype_at(to));
        for (int i = 0; i < ow_check_rounds(8); i++)
            try_convert(ow_array_random(dtype, ow_random_shape(0, 3, 9)), ow_dtype_at(to));
    }
}

void is_less_samples(ow_dtype dtype) {
    for (int i = 0; i < ow_check_rounds(200); i++) {
        const ow_ints shape = ow_random_shape(0, 3, 9);
        const size_t dropped = (size_t)ow_random_between(0, (int64_t)shape.size);
        const ow_ints last = {shape.data + dropped, shape.size - dropped};
        try_is_less(ow_array_random(dtype, shape), ow_array_random(dtype, last));
    }
    try_is_less(ow_array_random(dtype, OW_INTS(5)), ow_array_random(dtype, OW_INTS(2)));
}
