#include "tests/reference/images.h"

#include <float.h>
#include <math.h>

weighted_sums new_weighted_sums(ow_dtype dtype, ow_ints shape) {
    array *made = new_array(dtype, shape);
    return (weighted_sums){made, allocate(made->count, sizeof(number)),
                           allocate(made->count, sizeof(long double))};
}

void add_weighted(weighted_sums *to, int64_t at, number term, long double weight) {
    to->sums[at].real += weight * term.real;
    to->sums[at].imaginary += weight * term.imaginary;
    to->magnitudes[at] += isfinite(term.real) ? fabsl(weight * term.real) : 0;
    to->magnitudes[at] += isfinite(term.imaginary) ? fabsl(weight * term.imaginary) : 0;
}

result rounded_sums(const weighted_sums *sums, int roundings) {
    array *made = sums->result;
    const bool is_double = made->dtype == OW_FLOAT64 || made->dtype == OW_COMPLEX128;
    long double greatest = FLT_MIN;
    for (int64_t at = 0; at < made->count; at++) {
        const number sum = sums->sums[at];
        set_number(made, at, is_integer(made->dtype) ? real_number(roundl(sum.real)) : sum);
        greatest = sums->magnitudes[at] > greatest ? sums->magnitudes[at] : greatest;
    }
    const long double rounding = (is_double ? DBL_EPSILON : FLT_EPSILON) / 2;
    return (result){made, .ulps = 1, .margin = (double)(roundings * rounding * greatest)};
}

static array *in_channels_last(array *a) {
    int64_t order[OW_MAX_DIMS] = {0};
    for (int d = 1; d < a->ndim; d++)
        order[d] = d + 1 < a->ndim ? d + 1 : 1;
    set_dense_strides(a, order);
    return a;
}

static bool same_steps(const array *a, const array *b) {
    for (int d = 0; d < a->ndim; d++)
        if (a->shape[d] > 1 && a->strides[d] != b->strides[d])
            return false;
    return true;
}

bool has_channels_last_strides(const array *a) {
    array other = *a;
    return same_steps(a, in_channels_last(&other));
}

void expect_image_strides(result *expected, const array *model, bool keeps) {
    array contiguous = *model;
    const bool is_contiguous = same_steps(model, laid_out(&contiguous, CONTIGUOUS));
    const bool is_last = has_channels_last_strides(model);
    for (int d = 0; d < model->ndim; d++)
        if (model->shape[d] < 2)
            return;
    expected->has_strides = is_contiguous || is_last;
    if (is_last && keeps)
        in_channels_last(expected->tensor);
}

array *any_images(ow_dtype dtype, ow_ints shape) {
    array *made = patterned(dtype, shape, MODERATE);
    for (int i = 0; i < 2 && made->count > 0 && !is_integer(dtype) && one_in(3); i++)
        set_number(made, random_below(made->count),
                   real_number(ONE_OF(double, NAN, INFINITY, -INFINITY)));
    return one_in(4) ? in_any_layout(made) : one_in(2) ? in_channels_last(made) : made;
}

ow_ints any_image_shape(int rank) {
    ow_ints shape;
    int64_t *sizes = new_ints((size_t)rank + 2, &shape);
    sizes[1] = ONE_OF(int64_t, 1, 2, 3, 5, 8, 32, 67);
    sizes[0] = sizes[1] > 8 ? 1 : 2;
    for (int d = 0; d < rank; d++)
        sizes[2 + d] = random_between(1, d + 1 < rank || sizes[1] > 8 ? 4 : 40 / rank);
    return shape;
}

ow_ints with_sides(ow_ints shape, ow_ints sides) {
    ow_ints made;
    int64_t *sizes = new_ints(shape.size, &made);
    for (size_t d = 0; d < shape.size; d++)
        sizes[d] =
            d + sides.size < shape.size ? shape.data[d] : sides.data[d + sides.size - shape.size];
    return made;
}

bool wants_large_images(ow_dtype dtype) {
    if (rounds(1) == 0)
        return false;
    if (dtype == OW_FLOAT32)
        return is_full_pass() || one_in(2);
    return one_in(dtype == OW_FLOAT64 || dtype == OW_BFLOAT16 ? 3 : 24);
}
