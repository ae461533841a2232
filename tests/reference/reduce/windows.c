/* unfold_backward, as a scatter of each window's elements. */
#include <math.h>

#include "reduce_reference.h"
#include "tests/reference/rules.h"

static ow_status check_windows(const unfold_backward_args *args, int *dim) {
    const ow_ints sizes = args->input_sizes;
    const ow_status status = check_size(sizes);
    if (status != OW_OK)
        return status;
    if (!wrap_dim(args->dim, (int)sizes.size, dim))
        return OW_ERROR_INDEX;
    const int64_t length = sizes.size ? sizes.data[*dim] : 1;
    if (args->size < 0 || args->size > length || args->step <= 0)
        return OW_ERROR_ARGUMENT;
    ow_ints shape;
    int64_t *wanted = new_ints(sizes.size + 1, &shape);
    for (size_t d = 0; d < sizes.size; d++)
        wanted[d] = (int)d == *dim ? (length - args->size) / args->step + 1 : sizes.data[d];
    wanted[sizes.size] = args->size;
    return same_ints(shape, shape_of(args->grad_in)) ? OW_OK : OW_ERROR_SHAPE;
}

ow_status unfold_backward_reference(const unfold_backward_args *args, result *results) {
    int dim;
    const ow_status status = check_windows(args, &dim);
    if (status != OW_OK)
        return status;
    const array *windows = args->grad_in;
    array *sums = new_array(windows->dtype, args->input_sizes);
    number *totals = allocate(sums->count, sizeof *totals);
    int64_t index[OW_MAX_DIMS] = {0};
    for (int64_t at = 0; at < windows->count; at++, next_index(index, shape_of(windows))) {
        int64_t place = 0;
        for (int d = 0; d < sums->ndim; d++)
            place += sums->strides[d] *
                     (d == dim ? index[d] * args->step + index[sums->ndim] : index[d]);
        totals[place].real += number_at(windows, at).real;
        totals[place].imaginary += number_at(windows, at).imaginary;
    }
    for (int64_t at = 0; at < sums->count; at++) {
        const int64_t whole = (int64_t)totals[at].real;
        if (is_integer(sums->dtype))
            cast_element(element_at(sums, at), sums->dtype, &whole, OW_INT64);
        else
            set_number(sums, at, totals[at]);
    }
    results[0] = (result){sums, .by_value = true, .has_strides = true};
    return OW_OK;
}

/* Floats are quarters, so that every sum is exact until it is rounded to the dtype. */
static void try_windows(ow_dtype dtype, ow_ints sizes, int64_t dim, int64_t size, int64_t step) {
    ow_ints shape;
    int64_t *lengths = new_ints(sizes.size + 1, &shape);
    for (size_t d = 0; d < sizes.size; d++)
        lengths[d] = (int64_t)d == dim ? (sizes.data[d] - size) / step + 1 : sizes.data[d];
    lengths[sizes.size] = size;
    array *windows = patterned(dtype, shape, MODERATE);
    for (int64_t at = 0; !is_integer(dtype) && at < windows->count; at++)
        set_number(windows, at,
                   (number){(long double)random_between(-40, 40) / 4, random_between(0, 3)});
    try_unfold_backward(in_any_layout(windows), sizes, one_in(2) ? dim : dim - (int64_t)sizes.size,
                        size, step);
}

void unfold_backward_samples(ow_dtype dtype) {
    try_windows(dtype, OW_INTS(2, 9), 1, 4, 2);
    for (int i = 0; i < rounds(16); i++) {
        const ow_ints sizes = any_shape(0, 3, 9);
        const int64_t dim = random_below((int64_t)sizes.size);
        try_windows(dtype, sizes, dim, random_between(0, sizes.size ? sizes.data[dim] : 1),
                    ONE_OF(int64_t, 1, 1, 2, 3, 7, INT64_MAX));
    }
    if (dtype == OW_FLOAT32 && rounds(1))
        try_windows(dtype, OW_INTS(7, 3001), 1, 3, 2);
    try_unfold_backward(new_array(dtype, OW_INTS(2, 2)), OW_INTS(9), 0, 2, 1);
    try_unfold_backward(new_array(dtype, OW_INTS(2, 2)), OW_INTS(3), 1, 2, 1);
    try_unfold_backward(new_array(dtype, OW_INTS(2, 2)), OW_INTS(3), 0, 4, 1);
    try_unfold_backward(new_array(dtype, OW_INTS(2, 2)), OW_INTS(3), 0, 2, 0);
    try_unfold_backward(new_array(dtype, OW_INTS(2, 2)), OW_INTS(-3), 0, 2, 1);
}
