#include <math.h>

#include "factory_reference.h"
#include "tests/reference/common_samples.h"
#include "tests/reference/promotion.h"

enum { THREADED_BYTES = 300 << 10 };

/* On the CPU, now and then None. */
static const ow_device *here(void) {
    static ow_device device;
    device = checked_device();
    return device.type == OW_DEVICE_CPU && one_in(2) ? NULL : &device;
}

/* Half of the time None, if that stands for it. */
static ow_dtype asking_for(ow_dtype dtype, ow_dtype by_default) {
    return dtype == by_default && one_in(2) ? OW_DTYPE_NONE : dtype;
}

void empty_samples(ow_dtype dtype) {
    try_empty(OW_INTS(2, 3), dtype, here(), OW_MEMORY_FORMAT_NONE);
    for (int i = 0; i < rounds(12); i++) {
        const ow_ints size = any_shape(0, 5, 3);
        try_empty(size, asking_for(dtype, OW_FLOAT32), here(), any_memory_format((int)size.size));
    }
    try_empty(OW_INTS(2, -1), dtype, here(), OW_MEMORY_FORMAT_NONE);
    try_empty(OW_INTS(INT64_MAX, 2), dtype, here(), OW_MEMORY_FORMAT_NONE);
}

void empty_strided_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(12); i++) {
        const array *model = any_array(dtype, any_shape(0, 4, 4));
        try_empty_strided(shape_of(model), strides_of(model), asking_for(dtype, OW_FLOAT32),
                          here());
    }
    try_empty_strided(OW_INTS(2, 3), OW_INTS(1), dtype, here());
    try_empty_strided(OW_INTS(-2), OW_INTS(1), dtype, here());
    try_empty_strided(OW_INTS(2), OW_INTS(INT64_MAX), dtype, here());
}

void full_samples(ow_dtype dtype) {
    try_full(OW_INTS(4, 16), ow_int(3), dtype, here());
    for (int i = 0; i < rounds(24); i++)
        try_full(any_shape(0, 3, 8), any_scalar(dtype), dtype, here());
    try_full(OW_INTS(THREADED_BYTES / size_of(dtype) + 1), ow_int(5), dtype, here());
    try_full(OW_INTS(2, -1), ow_int(1), dtype, here());
    /* Each in the cell that it picks, since a slim build may lack the others. */
    const ow_scalar inferred[] = {ow_bool(true),       ow_int(-7),    ow_uint(7),
                                  ow_uint(UINT64_MAX), ow_float(0.1), ow_float(1e99),
                                  ow_complex(1, -2)};
    for (int64_t i = 0; i < COUNT_OF(inferred); i++)
        if (promote_operands((arrays){0}, &inferred[i], 1) == dtype)
            try_full(OW_INTS(3), inferred[i], OW_DTYPE_NONE, here());
}

void scalar_tensor_samples(ow_dtype dtype) {
    try_scalar_tensor(ow_int(2), asking_for(dtype, OW_FLOAT32), here());
    for (int i = 0; i < rounds(16); i++)
        try_scalar_tensor(any_scalar(dtype), asking_for(dtype, OW_FLOAT32), here());
}

void full_like_samples(ow_dtype dtype) {
    try_full_like(any_array(dtype, OW_INTS(2, 3)), ow_int(1), OW_DTYPE_NONE, NULL,
                  OW_MEMORY_FORMAT_NONE);
    const ow_device devices[] = {ow_cpu(), checked_device()};
    for (int i = 0; i < rounds(24); i++) {
        array *self = any_array(one_in(2) ? dtype : any_dtype(), any_shape(0, 5, 3));
        self->is_on_host = one_in(4);
        try_full_like(self, any_scalar(dtype), asking_for(dtype, self->dtype),
                      one_in(2) ? NULL : &devices[random_below(2)], any_memory_format(self->ndim));
    }
}

void empty_like_samples(ow_dtype dtype) { each_likeness(dtype, try_empty_like); }

void zero_each_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(6); i++) {
        array *items[] = {in_writable_layout(patterned(dtype, any_shape(0, 3, 5), ANY_BITS)),
                          any_array(any_dtype(), any_shape(0, 3, 5))};
        items[1]->is_on_host = one_in(4);
        try_zero_each((arrays){items, i == 0 ? 1 : 2});
    }
    if (dtype == OW_FLOAT32)
        try_zero_each((arrays){NULL, 0});
}

static void each_fill(ow_dtype dtype, void (*try_one)(array *self, ow_scalar value)) {
    for (layout_kind how = 0; how < LAYOUT_COUNT; how++)
        try_one(laid_out(patterned(dtype, OW_INTS(3, 2, 16), ANY_BITS), how), ow_int(9));
    for (int i = 0; i < rounds(16); i++)
        try_one(any_array(dtype, any_shape(0, 3, 6)), any_scalar(dtype));
}

void filled_samples(ow_dtype dtype) { each_fill(dtype, try_filled); }

void fill_in_place_samples(ow_dtype dtype) {
    each_fill(dtype, try_fill_in_place);
    array *read_only = patterned(dtype, OW_INTS(3), ANY_BITS);
    read_only->is_read_only = true;
    try_fill_in_place(read_only, ow_int(0));
}

void arange_samples(ow_dtype dtype) {
    try_arange(ow_int(5), asking_for(dtype, OW_INT64), here());
    const ow_scalar ends[] = {ow_float(2.5), ow_int(0),     ow_int(-1),         ow_int(256),
                              ow_int(1500),  ow_float(NAN), ow_uint(UINT64_MAX)};
    for (int64_t i = 0; i < COUNT_OF(ends); i++)
        try_arange(ends[i], asking_for(dtype, OW_INT64), here());
    if (size_of(dtype) >= 4)
        try_arange(ow_int(THREADED_BYTES / 8 + 1), dtype, here());
}

void arange_start_samples(ow_dtype dtype) {
    try_arange_start(ow_int(2), ow_int(9), asking_for(dtype, OW_INT64), here());
    try_arange_start(ow_float(1.5), ow_int(9), asking_for(dtype, OW_FLOAT32), here());
    for (int i = 0; i < rounds(8); i++)
        try_arange_start(ow_int(random_between(-5, 20)), ow_int(random_between(0, 300)), dtype,
                         here());
}

static ow_scalar whole(long double value) {
    return value < 0 ? ow_int((int64_t)value) : ow_uint((uint64_t)value);
}

/* At both ends of an integer dtype, and across all of it. */
static void try_limits(ow_dtype dtype) {
    const long double least = least_of(dtype), greatest = greatest_of(dtype);
    const int64_t third = (int64_t)((greatest - least) / 3);
    try_arange_step(whole(greatest - 6), whole(greatest), ow_int(2), dtype, here());
    try_arange_step(whole(least + 7), whole(least), ow_int(-3), dtype, here());
    try_arange_step(whole(least), whole(greatest), ow_int(third), dtype, here());
    try_arange_step(whole(greatest), whole(least), ow_int(-third), dtype, here());
    try_arange_step(ow_int(0), ow_float(0x1p66), ow_int(INT64_MAX), dtype, here());
    for (int past = 1; past <= 2 && size_of(dtype) < 8; past++)
        try_arange_step(whole(greatest - 2), whole(greatest + past), ow_int(1), dtype, here());
}

static void try_complex_steps(ow_dtype dtype) {
    const ow_scalar start = ow_complex(1, -2);
    try_arange_step(start, ow_complex(4, 4), ow_complex(0.5, 1), asking_for(dtype, OW_COMPLEX64),
                    here());
    try_arange_step(start, ow_complex(4, 9), ow_complex(0.5, 1), dtype, here());
    try_arange_step(start, ow_complex(1, -9), ow_complex(0, -2), dtype, here());
    try_arange_step(start, ow_complex(7, -2), ow_int(2), dtype, here());
    try_arange_step(start, start, ow_int(0), dtype, here());
}

void arange_step_samples(ow_dtype dtype) {
    try_arange_step(ow_int(1), ow_int(12), ow_int(3), asking_for(dtype, OW_INT64), here());
    try_arange_step(ow_int(1), ow_int(12), ow_float(3), asking_for(dtype, OW_FLOAT32), here());
    for (int i = 0; i < rounds(16); i++) {
        const int64_t start = random_between(-9, 120), end = random_between(-9, 120);
        const int64_t step = random_between(1, 9) * ((end < start) == !one_in(8) ? -1 : 1);
        try_arange_step(ow_int(start), ow_int(end), ow_int(step), dtype, here());
        try_arange_step(ow_float((double)start / 7), ow_float((double)end / 7),
                        ow_float((double)step / (one_in(2) ? 1 : 90)), dtype, here());
    }
    if (is_integer(dtype))
        try_limits(dtype);
    if (kind_of(dtype) == COMPLEX)
        try_complex_steps(dtype);
    try_arange_step(ow_int(0), ow_int(3), ow_int(0), dtype, here());
    try_arange_step(ow_int(0), ow_float(INFINITY), ow_int(1), dtype, here());
    try_arange_step(ow_complex(0, 1), ow_int(3), ow_int(1), dtype, here());
    try_arange_step(ow_int(0), ow_float(1e300), ow_int(1), dtype, here());
    try_arange_step(ow_int(-1), ow_uint(UINT64_MAX), ow_int(1), OW_DTYPE_NONE, here());
}
