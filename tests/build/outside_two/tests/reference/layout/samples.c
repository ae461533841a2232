#include "layout_reference.h"

void relu_samples(ow_dtype dtype) {
    try_relu(ow_array_random(dtype, OW_INTS(2, 300)));
    for (int i = 0; i < ow_check_rounds(12); i++)
        try_relu(ow_array_random(dtype, ow_random_shape(0, 2, 40)));
}

void transposed_samples(ow_dtype dtype) {
    try_transposed(ow_array_random(dtype, OW_INTS(3, 5)));
    for (int i = 0; i < ow_check_rounds(12); i++)
        try_transposed(ow_array_random(dtype, ow_random_shape(1, 2, 6)));
}
