#include "scatter_reference.h"
#include "tests/reference/indexing.h"

static void scatter_into(ow_dtype dtype, ow_ints shape, int64_t dim, array *index) {
    try_scatter_src(any_table(dtype, shape), dim, index,
                    any_table(dtype, any_shape_covering(index)));
}

static void try_source(ow_dtype dtype, array *src) {
    try_scatter_src(new_array(dtype, OW_INTS(3, 4)), 1, new_array(OW_INT64, OW_INTS(3, 2)), src);
}

void scatter_src_samples(ow_dtype dtype) {
    each_element_index(scatter_into, dtype);
    try_source(dtype, new_array(dtype, OW_INTS(3, 1)));
    try_source(dtype, new_array(dtype, OW_INTS(6)));
    try_source(dtype, new_array(dtype == OW_INT8 ? OW_UINT8 : OW_INT8, OW_INTS(3, 2)));
}

static void fill_into(ow_dtype dtype, ow_ints shape, int64_t dim, array *index) {
    try_scatter_value(any_table(dtype, shape), dim, index, ow_int(random_below(100)));
}

void scatter_value_samples(ow_dtype dtype) {
    each_element_index(fill_into, dtype);
    for (int i = 0; i < rounds(10); i++)
        try_scatter_value(any_table(dtype, OW_INTS(3, 4)), 1, any_index(OW_INTS(3, 1), 0, 4),
                          any_scalar(dtype));
}
