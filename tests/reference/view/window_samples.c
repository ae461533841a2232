#include "tests/reference/parts.h"
#include "view_reference.h"

static array *matrix(ow_dtype dtype) { return any_array(dtype, OW_INTS(3, 4)); }

static array *of_most_dims(ow_dtype dtype) {
    return any_array(dtype, any_shape(OW_MAX_DIMS, OW_MAX_DIMS, 1));
}

void alias_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(8); i++)
        try_alias(any_array(dtype, any_shape(0, 4, 4)));
}

void expand_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(20); i++) {
        const ow_ints shape = any_shape(0, 4, 4);
        try_expand(any_array(dtype, any_shape_within(shape)), shape, one_in(2));
    }
    try_expand(any_array(dtype, OW_INTS(3, 1)), OW_INTS(2, -1, 4), false);
    try_expand(any_array(dtype, OW_INTS(3, 1)), OW_INTS(-1, 0), false);
    try_expand(any_array(dtype, OW_INTS(3, 1)), OW_INTS(3, INT64_MAX), false);
    try_expand(any_array(dtype, OW_INTS(3, 1)), OW_INTS(3, -2), false);
    try_expand(matrix(dtype), OW_INTS(-1, 3, 4), false);
    try_expand(matrix(dtype), OW_INTS(3, 8), false);
    try_expand(matrix(dtype), OW_INTS(4), false);
    ow_ints too_many;
    new_ints(OW_MAX_DIMS + 1, &too_many);
    try_expand(any_array(dtype, OW_INTS()), too_many, false);
}

void squeeze_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(12); i++)
        try_squeeze(any_array(dtype, any_shape(0, 5, 2)));
    try_squeeze(of_most_dims(dtype));
}

void squeeze_dim_samples(ow_dtype dtype) {
    try_squeeze_dim(any_array(dtype, OW_INTS(1, 3, 1)), -1);
    for (int i = 0; i < rounds(16); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 2));
        try_squeeze_dim(self, any_dim_or_beyond(self->ndim));
    }
}

void squeeze_dims_samples(ow_dtype dtype) {
    try_squeeze_dims(any_array(dtype, OW_INTS(1, 3, 1, 1)), OW_INTS(-1, 0, 1));
    try_squeeze_dims(matrix(dtype), OW_INTS(1, -1));
    for (int i = 0; i < rounds(16); i++) {
        array *self = any_array(dtype, any_shape(0, 5, 2));
        try_squeeze_dims(self, any_dim_list(self->ndim));
    }
}

void unsqueeze_samples(ow_dtype dtype) {
    try_unsqueeze(matrix(dtype), -3);
    try_unsqueeze(of_most_dims(dtype), 0);
    for (int i = 0; i < rounds(16); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 3));
        try_unsqueeze(self, any_dim_or_beyond(self->ndim + 1));
    }
}

void swap_dims_samples(ow_dtype dtype) {
    try_swap_dims(matrix(dtype), 0, 1);
    for (int i = 0; i < rounds(20); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 4));
        try_swap_dims(self, any_dim_or_beyond(self->ndim), any_dim_or_beyond(self->ndim));
    }
}

void matrix_transpose_samples(ow_dtype dtype) {
    try_matrix_transpose(matrix(dtype));
    for (int ndim = 0; ndim <= 3; ndim++)
        try_matrix_transpose(any_array(dtype, any_shape(ndim, ndim, 4)));
}

static void try_on_ten(ow_dtype dtype, ow_ints size, ow_ints stride, int64_t offset) {
    try_as_strided(patterned(dtype, OW_INTS(10), ANY_BITS), size, stride, &offset);
}

void as_strided_samples(ow_dtype dtype) {
    for (int64_t offset = 2; offset <= 3; offset++) { /* to each end, and one past it */
        try_on_ten(dtype, OW_INTS(2, 3), OW_INTS(3, 2), offset);
        try_on_ten(dtype, OW_INTS(4), OW_INTS(-1), offset);
    }
    try_on_ten(dtype, OW_INTS(0), OW_INTS(1), 99);
    try_on_ten(dtype, OW_INTS(1), OW_INTS(1), -1);
    try_on_ten(dtype, OW_INTS(1), OW_INTS(1), INT64_MAX);
    try_on_ten(dtype, OW_INTS(3), OW_INTS(INT64_MIN), 0);
    try_on_ten(dtype, OW_INTS(-1), OW_INTS(1), 0);
    try_on_ten(dtype, OW_INTS(2, 2), OW_INTS(1), 0);
    for (int i = 0; i < rounds(30); i++) {
        const ow_ints size = any_shape(0, 3, 3);
        ow_ints stride;
        int64_t *steps = new_ints(size.size, &stride), offset = random_below(12);
        for (size_t d = 0; d < size.size; d++)
            steps[d] = random_between(-2, 4);
        try_as_strided(any_array(dtype, any_shape(1, 3, 6)), size, stride,
                       one_in(3) ? NULL : &offset);
    }
}

void diagonal_samples(ow_dtype dtype) {
    for (int64_t offset = -4; offset <= 5; offset++)
        try_diagonal(matrix(dtype), offset, 0, 1);
    try_diagonal(matrix(dtype), ONE_OF(int64_t, INT64_MIN, INT64_MAX), 1, 0);
    for (int i = 0; i < rounds(24); i++) {
        array *self = any_array(dtype, any_shape(i % 8 ? 3 : 0, 4, 4));
        try_diagonal(self, random_between(-2, 2), any_dim_or_beyond(self->ndim),
                     any_dim_or_beyond(self->ndim));
    }
}

void select_int_samples(ow_dtype dtype) {
    try_select_int(matrix(dtype), 1, -4);
    try_select_int(matrix(dtype), 1, INT64_MIN);
    for (int i = 0; i < rounds(30); i++) {
        array *self = any_array(dtype, any_shape(0, 4, 5));
        try_select_int(self, any_dim_or_beyond(self->ndim), random_between(-3, 2));
    }
}

void slice_view_samples(ow_dtype dtype) {
    try_slice_view(matrix(dtype), 0, NULL, NULL, INT64_MAX);
    try_slice_view(matrix(dtype), 0, NULL, NULL, ONE_OF(int64_t, 0, -1));
    for (int i = 0; i < rounds(40); i++) {
        array *self = any_array(dtype, any_shape(0, 3, 9));
        try_slice_view(self, any_dim_or_beyond(self->ndim), any_bound(), any_bound(),
                       random_between(1, 3));
    }
}

void split_with_sizes_samples(ow_dtype dtype) {
    for (int i = 0; i < rounds(12); i++) {
        array *self = any_array(dtype, any_shape(1, 3, 7));
        const int64_t dim = random_below(self->ndim);
        ow_ints sizes;
        int64_t *lengths = new_ints((size_t)random_between(1, 4), &sizes);
        for (int64_t at = 0; at < self->shape[dim]; at++)
            lengths[random_below((int64_t)sizes.size)]++;
        try_split_with_sizes(self, sizes, one_in(2) ? dim : dim - self->ndim);
    }
    try_split_with_sizes(any_array(dtype, OW_INTS(0)), OW_INTS(), 0);
    try_split_with_sizes(any_array(dtype, OW_INTS()), OW_INTS(1), 0);
    try_split_with_sizes(matrix(dtype), OW_INTS(3), 2);
    try_split_with_sizes(matrix(dtype), OW_INTS(1, 1), 0);
    try_split_with_sizes(matrix(dtype), OW_INTS(2, 2), 0);
    try_split_with_sizes(matrix(dtype), OW_INTS(-1, 4), 0);
    try_split_with_sizes(matrix(dtype), OW_INTS(INT64_MAX, INT64_MAX, 5), 0);
}

void unfold_samples(ow_dtype dtype) {
    try_unfold(any_array(dtype, OW_INTS(2, 7)), 1, 3, 2);
    for (int i = 0; i < rounds(24); i++)
        try_unfold(any_array(dtype, any_shape(0, 3, 7)), random_between(-3, 2),
                   random_between(-1, 4), ONE_OF(int64_t, 0, 1, 1, 2, 3, INT64_MAX));
}
