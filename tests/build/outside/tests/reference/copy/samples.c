#include "copy_reference.h"

void clone_samples(ow_dtype dtype) {
    for (int i = 0; i < ow_check_rounds(20); i++)
        try_clone(ow_array_writable(ow_array_random(dtype, ow_random_shape(0, 3, 6))),
                  ow_int(ow_random_between(0, 100)));
}
