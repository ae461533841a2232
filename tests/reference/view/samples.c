#include "tests/reference/common_samples.h"
#include "view_reference.h"

void view_samples(ow_dtype dtype) { each_reshaping(dtype, try_view); }

void view_dtype_samples(ow_dtype dtype) {
    for (size_t i = 0; i < ow_dtype_count(); i++)
        try_view_dtype(patterned(dtype, OW_INTS(3, 16), ANY_BITS), ow_dtype_at(i));
    for (int i = 0; i < rounds(60); i++)
        try_view_dtype(any_array(dtype, any_shape(0, 3, 8)), any_dtype());
}

void permute_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(40); i++) {
        array *self =
            any_array(dtype, i == 1 ? any_shape(OW_MAX_DIMS, OW_MAX_DIMS, 1) : any_shape(0, 5, 4));
        ow_ints dims;
        int64_t *order = new_ints((size_t)self->ndim, &dims);
        random_order(order, self->ndim);
        for (int d = 0; d < self->ndim; d++)
            order[d] -= one_in(3) ? self->ndim : 0;
        try_permute(self, dims);
    }
    try_permute(any_array(dtype, OW_INTS(2, 3)), OW_INTS(0));
    try_permute(any_array(dtype, OW_INTS(2, 3)), OW_INTS(0, 1, 2));
    try_permute(any_array(dtype, OW_INTS(2, 3)), OW_INTS(0, 2));
    try_permute(any_array(dtype, OW_INTS(2, 3)), OW_INTS(-3, 0));
    try_permute(any_array(dtype, OW_INTS(2, 3)), OW_INTS(1, -1));
    try_permute(any_array(dtype, OW_INTS()), OW_INTS(0));
}

static array *resizable(ow_dtype dtype) {
    array *self = any_array(dtype, any_shape(0, 4, 5));
    self->is_owned = !one_in(3);
    return self;
}

void resize_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(80); i++) {
        array *self = resizable(dtype);
        const ow_ints size = one_in(4) ? shape_of(self) : any_shape(0, 5, 4);
        try_resize(self, size, any_memory_format((int)size.size));
    }
    try_resize(resizable(dtype), OW_INTS(300, 70), OW_MEMORY_FORMAT_NONE);
    try_resize(resizable(dtype), OW_INTS(2, -1), OW_MEMORY_FORMAT_NONE);
    try_resize(resizable(dtype), OW_INTS(INT64_C(1) << 62, 4), OW_MEMORY_FORMAT_NONE);
}

void resize_as_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(80); i++) {
        array *self = resizable(dtype);
        const ow_ints shape = one_in(4) ? shape_of(self) : any_shape(0, 5, 4);
        array *model = one_in(20) ? self : any_array(any_dtype(), shape);
        try_resize_as(self, model, any_memory_format(model->ndim));
    }
}
