#include "rearrange_reference.h"
#include "tests/reference/parts.h"

enum { THREADED_BYTES = 300 << 10 };

static array *matrix(ow_dtype dtype) { return any_array(dtype, OW_INTS(3, 4)); }

void flip_samples(ow_dtype dtype) {
    try_flip(patterned(dtype, OW_INTS(3, 101), ANY_BITS), OW_INTS(-1));
    try_flip(matrix(dtype), OW_INTS(0, -2));
    for (int i = 0; i < rounds(24); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 5));
        try_flip(self, any_dim_list(self->ndim));
    }
}

void repeat_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(20); i++) {
        array *self = any_array(dtype, any_shape(0, 3, 3));
        try_repeat(self, any_shape(self->ndim, self->ndim + 2, 3));
    }
    try_repeat(matrix(dtype), any_shape(OW_MAX_DIMS, OW_MAX_DIMS, 1));
    try_repeat(any_array(dtype, OW_INTS(3)), OW_INTS(300));
    try_repeat(matrix(dtype), OW_INTS(2));
    try_repeat(matrix(dtype), OW_INTS(2, -1));
    try_repeat(matrix(dtype), OW_INTS(1, INT64_MAX));
}

static void each_triangle(ow_dtype dtype, void (*try_one)(array *self, int64_t diagonal)) {
    for (int64_t diagonal = -4; diagonal <= 5; diagonal++)
        try_one(matrix(dtype), diagonal);
    try_one(matrix(dtype), INT64_MIN);
    try_one(matrix(dtype), INT64_MAX);
    for (int i = 0; i < rounds(12); i++)
        try_one(any_array(dtype, any_shape(2, 4, 5)), random_between(-2, 2));
    for (int i = 0; i < rounds(size_of(dtype) >= 8); i++)
        try_one(any_array(dtype, OW_INTS(THREADED_BYTES / size_of(dtype) / 4000, 50, 81)), 3);
    try_one(any_array(dtype, any_shape(0, 1, 3)), 0);
}

void tril_samples(ow_dtype dtype) { each_triangle(dtype, try_tril); }
void triu_samples(ow_dtype dtype) { each_triangle(dtype, try_triu); }

static array *any_source(ow_dtype dtype, ow_ints shape) {
    return any_array(one_in(4) ? any_dtype() : dtype, shape);
}

void overwritten_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(20); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 4));
        array *src = any_source(dtype, any_shape_within(shape_of(self)));
        self->is_on_host = i > 0 && one_in(4);
        src->is_on_host = one_in(4);
        try_overwritten(self, src);
    }
    try_overwritten(matrix(dtype), any_array(dtype, OW_INTS(3)));
}

void select_scatter_samples(ow_dtype dtype) {
    try_select_scatter(matrix(dtype), any_source(dtype, OW_INTS(3)), 1, -1);
    try_select_scatter(matrix(dtype), any_source(dtype, OW_INTS(1)), 1, 0);
    for (int i = 0; i < rounds(24); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 5));
        const int64_t dim = any_dim_or_beyond(self->ndim), index = random_between(-2, 1);
        window w = window_on(self);
        select_window(&w, dim, index);
        try_select_scatter(self, any_source(dtype, shape_of(array_in(w, dtype))), dim, index);
    }
}

void slice_scatter_samples(ow_dtype dtype) {
    try_slice_scatter(matrix(dtype), any_source(dtype, OW_INTS(3, 2)), 1, NULL, NULL, 2);
    try_slice_scatter(matrix(dtype), any_source(dtype, OW_INTS(3, 1)), 1, NULL, NULL, 2);
    try_slice_scatter(matrix(dtype), matrix(dtype), 1, NULL, NULL, 0);
    for (int i = 0; i < rounds(24); i++) {
        array *self = any_array(dtype, any_shape(0, 3, 8));
        const int64_t dim = any_dim_or_beyond(self->ndim), step = random_between(1, 3);
        const int64_t *start = any_bound(), *end = any_bound();
        window w = window_on(self);
        slice_window(&w, dim, start, end, step);
        try_slice_scatter(self, any_source(dtype, shape_of(array_in(w, dtype))), dim, start, end,
                          step);
    }
}

void only_element_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(12); i++) {
        const pattern what = i % 2 ? NUMBERS : EXTREMES;
        try_only_element(in_any_layout(patterned(dtype, i % 3 ? OW_INTS() : OW_INTS(1, 1), what)));
    }
    try_only_element(any_array(dtype, OW_INTS(0)));
    try_only_element(any_array(dtype, OW_INTS(2)));
}
