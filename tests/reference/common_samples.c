#include "common_samples.h"

ow_memory_format any_memory_format(int ndim) {
    if ((ndim == 4 || ndim == 5) && one_in(2))
        return ndim == 4 ? OW_MEMORY_FORMAT_CHANNELS_LAST : OW_MEMORY_FORMAT_CHANNELS_LAST_3D;
    if (one_in(2))
        return OW_MEMORY_FORMAT_NONE;
    return (ow_memory_format)random_between(1, one_in(4) ? OW_MEMORY_FORMAT_CHANNELS_LAST_3D
                                                         : OW_MEMORY_FORMAT_PRESERVE);
}

/* Splits sizes into their factors, and joins neighbours again at random. */
static ow_ints regrouped(const array *self) {
    ow_ints shape;
    int64_t *sizes = new_ints(OW_MAX_DIMS, &shape);
    shape.size = 0;
    for (int d = 0; d < self->ndim; d++) {
        const int64_t size = self->shape[d], factor = size % 2 == 0 ? 2 : size % 3 == 0 ? 3 : 1;
        for (int part = 0; part < 2; part++) {
            const bool joins = one_in(part ? 2 : 4); /* across dimensions it may need a copy */
            if (shape.size == 0 || !joins)
                sizes[shape.size++] = 1;
            sizes[shape.size - 1] *= part ? size / factor : factor;
        }
    }
    if (shape.size > 0 && one_in(3))
        sizes[random_below((int64_t)shape.size)] = -1;
    return shape;
}

static ow_ints ones(size_t count) {
    ow_ints shape;
    int64_t *sizes = new_ints(count, &shape);
    for (size_t d = 0; d < count; d++)
        sizes[d] = 1;
    return shape;
}

void each_reshaping(ow_dtype dtype, void (*try_one)(array *self, ow_ints size)) {
    for (int i = 0; i < rounds(100); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 6));
        try_one(self, one_in(10) ? any_shape(0, 3, 4) : regrouped(self));
    }
    for (layout_kind how = 0; how < LAYOUT_COUNT; how++)
        try_one(laid_out(patterned(dtype, OW_INTS(4, 3, 6), ANY_BITS), how), OW_INTS(-1));
    try_one(any_array(dtype, OW_INTS()), ones(OW_MAX_DIMS));
    try_one(any_array(dtype, ones(OW_MAX_DIMS)), OW_INTS());
    try_one(any_array(dtype, OW_INTS(0, 3)), OW_INTS(5, -1, 2));

    try_one(any_array(dtype, OW_INTS(0, 3)), OW_INTS(-1, 0));
    try_one(any_array(dtype, OW_INTS(2, 3)), OW_INTS(-1, -1));
    try_one(any_array(dtype, OW_INTS(2, 3)), OW_INTS(-2, -3));
    try_one(any_array(dtype, OW_INTS(2, 3)), OW_INTS(-1, 4));
    try_one(any_array(dtype, OW_INTS(2, 3)), OW_INTS(-1, 0));
    try_one(any_array(dtype, OW_INTS()), ones(OW_MAX_DIMS + 1));
    /* The product of these wraps round to 4. */
    try_one(any_array(dtype, OW_INTS(4)), OW_INTS((INT64_C(1) << 62) + 1, 4));
}

void each_likeness(ow_dtype dtype, void (*try_one)(array *self, ow_dtype dtype,
                                                   const ow_device *device, ow_memory_format)) {
    try_one(any_array(dtype, OW_INTS(2, 3)), OW_DTYPE_NONE, NULL, OW_MEMORY_FORMAT_NONE);
    const ow_device devices[] = {ow_cpu(), checked_device()};
    for (int i = 0; i < rounds(8); i++) {
        array *self = any_array(one_in(2) ? dtype : any_dtype(), any_shape(0, 5, 3));
        self->is_on_host = one_in(4);
        try_one(self, self->dtype == dtype && one_in(2) ? OW_DTYPE_NONE : dtype,
                one_in(2) ? NULL : &devices[random_below(2)], any_memory_format(self->ndim));
    }
}
