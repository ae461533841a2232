#include <float.h>
#include <math.h>

#include "matmul_reference.h"
#include "tests/reference/rules.h"

typedef struct terms {
    const array *left, *right, *addend;
    ow_scalar alpha, beta;
} terms;

/* Narrow floats are scaled and summed in float32. */
static ow_dtype summed_in(ow_dtype dtype) {
    if (kind_of(dtype) == COMPLEX && size_of(dtype) == 4)
        return OW_COMPLEX64;
    return kind_of(dtype) == REAL && size_of(dtype) < 4 ? OW_FLOAT32 : dtype;
}

static array *reshaped(const array *a, ow_ints shape) {
    array *same = new_array(a->dtype, shape);
    same->elements = a->elements;
    return same;
}

/* The matrices of `a` in the batch's shape, or NULL where they do not broadcast to it. */
static const array *in_batch(const array *a, ow_ints batch) {
    ow_ints shape;
    int64_t *sizes = new_ints(batch.size + 2, &shape);
    for (size_t d = 0; d < shape.size; d++)
        sizes[d] = d < batch.size ? batch.data[d] : a->shape[a->ndim - (int)(shape.size - d)];
    return broadcast(a, shape);
}

static const number *numbers_of(const array *a) {
    number *numbers = allocate(a->count, sizeof *numbers);
    for (int64_t at = 0; at < a->count; at++)
        numbers[at] = number_at(a, at);
    return numbers;
}

/* Batches of the same length, in row-major order, and scales of the dtype that sums are in. */
typedef struct problem {
    const array *left, *right, *addend, *alpha, *beta;
    int64_t rows, columns, depth;
} problem;

static int64_t left_start(const problem *p, int64_t at) { return at / p->columns * p->depth; }

static int64_t right_start(const problem *p, int64_t at) {
    return at / (p->rows * p->columns) * p->depth * p->columns + at % p->columns;
}

static uint64_t wrapped(number n) {
    return n.real < 0 ? (uint64_t)(int64_t)n.real : (uint64_t)n.real;
}

static void multiply_integers(const problem *p, array *out) {
    const number *left = numbers_of(p->left), *right = numbers_of(p->right);
    for (int64_t at = 0; at < out->count; at++) {
        const number *row = left + left_start(p, at), *column = right + right_start(p, at);
        uint64_t sum = 0;
        for (int64_t k = 0; k < p->depth; k++)
            sum += wrapped(row[k]) * wrapped(column[k * p->columns]);
        sum *= wrapped(number_at(p->alpha, 0));
        if (p->addend)
            sum += wrapped(number_at(p->beta, 0)) * wrapped(number_at(p->addend, at));
        store_bits(element_at(out, at), out->dtype, out->dtype == OW_BOOL ? sum != 0 : sum);
    }
}

/* A sum, and what its rounding errors are relative to. */
typedef struct accumulator {
    number sum;
    long double magnitude;
} accumulator;

static long double magnitude_of(number n) { return fabsl(n.real) + fabsl(n.imaginary); }
static bool is_zero(number n) { return magnitude_of(n) == 0; }

static void add_product(accumulator *to, number a, number b, bool is_complex) {
    to->sum.real += a.real * b.real;
    if (is_complex) {
        to->sum.real -= a.imaginary * b.imaginary;
        to->sum.imaginary += a.real * b.imaginary + a.imaginary * b.real;
    }
    to->magnitude += magnitude_of(a) * magnitude_of(b);
}

static bool are_whole(const number *numbers, int64_t count) {
    for (int64_t at = 0; at < count; at++)
        if (numbers[at].real > floorl(numbers[at].real) ||
            numbers[at].imaginary > floorl(numbers[at].imaginary))
            return false;
    return true;
}

/* In any order, n roundings move a sum by at most about n half-epsilons of its terms' magnitudes.
 * Whole numbers with sums that fit the significand need none, and are rounded only at the end. */
static void multiply_floats(const problem *p, result *expected) {
    array *out = expected->tensor;
    const bool is_complex = kind_of(out->dtype) == COMPLEX;
    const number *left = numbers_of(p->left), *right = numbers_of(p->right);
    const number *addend = p->addend ? numbers_of(p->addend) : NULL;
    const number alpha = number_at(p->alpha, 0), beta = number_at(p->beta, 0);
    long double greatest = 0;
    for (int64_t at = 0; at < out->count; at++) {
        const number *row = left + left_start(p, at), *column = right + right_start(p, at);
        accumulator dot = {0}, total = {0};
        for (int64_t k = 0; k < p->depth; k++)
            add_product(&dot, row[k], column[k * p->columns], is_complex);
        if (p->depth > 0 && !is_zero(alpha)) {
            add_product(&total, alpha, dot.sum, is_complex);
            total.magnitude = magnitude_of(alpha) * dot.magnitude;
        }
        if (addend && !is_zero(beta))
            add_product(&total, beta, addend[at], is_complex);
        set_number(out, at, total.sum);
        if (isfinite(total.magnitude))
            greatest = fmaxl(greatest, total.magnitude);
    }
    const ow_dtype part = is_complex ? format_of(out->dtype)->part : summed_in(out->dtype);
    const long double epsilon = last_place(part, 1);
    const bool is_exact = greatest * epsilon < 1 && are_whole(left, p->left->count) &&
                          are_whole(right, p->right->count) && are_whole(&alpha, 1) &&
                          are_whole(&beta, 1) && (!addend || are_whole(addend, out->count));
    const int64_t roundings = (p->depth + 3) * (is_complex ? 2 : 1);
    expected->ulps = is_exact ? 0 : 1;
    /* The sign of a zero is not promised. */
    expected->margin = DBL_MIN + (is_exact ? 0 : (double)(roundings * epsilon / 2 * greatest));
}

static int64_t size_at(const array *a, int from_end) {
    return from_end <= a->ndim ? a->shape[a->ndim - from_end] : 1;
}

static ow_status multiply(terms given, result *expected) {
    const array *left = given.left, *right = given.right;
    const ow_dtype dtype = left->dtype;
    if (left->ndim == 0 || right->ndim == 0)
        return OW_ERROR_SHAPE;
    if (right->dtype != dtype || (given.addend && given.addend->dtype != dtype))
        return OW_ERROR_TYPE;
    if (left->ndim == 1)
        left = reshaped(left, OW_INTS(1, left->count));
    if (right->ndim == 1)
        right = reshaped(right, OW_INTS(right->count, 1));

    ow_ints batch;
    const int ndim = left->ndim > right->ndim ? left->ndim : right->ndim;
    int64_t *sizes = new_ints((size_t)ndim, &batch);
    batch.size -= 2;
    for (int d = 0; d < ndim - 2; d++)
        sizes[d] = size_at(size_at(left, ndim - d) == 1 ? right : left, ndim - d);
    problem p = {.left = in_batch(left, batch),
                 .right = in_batch(right, batch),
                 .alpha = fill_value(given.alpha, summed_in(dtype)),
                 .beta = fill_value(given.beta, summed_in(dtype)),
                 .rows = size_at(left, 2),
                 .columns = size_at(right, 1),
                 .depth = size_at(left, 1)};
    if (!p.left || !p.right || size_at(right, 2) != p.depth)
        return OW_ERROR_SHAPE;

    ow_ints shape = batch;
    if (given.left->ndim > 1)
        sizes[shape.size++] = p.rows;
    if (given.right->ndim > 1)
        sizes[shape.size++] = p.columns;
    expected->tensor = new_array(dtype, shape);
    if (given.addend && !(p.addend = broadcast(given.addend, shape)))
        return OW_ERROR_SHAPE;
    if (!p.alpha || !p.beta)
        return OW_ERROR_OVERFLOW;
    if (is_integer(dtype))
        multiply_integers(&p, expected->tensor);
    else
        multiply_floats(&p, expected);
    return OW_OK;
}

static terms unscaled(const array *left, const array *right, const array *addend) {
    return (terms){left, right, addend, ow_int(1), ow_int(1)};
}

ow_status mm_reference(const mm_args *args, result *results) {
    if (args->self->ndim != 2 || args->mat2->ndim != 2)
        return OW_ERROR_SHAPE;
    return multiply(unscaled(args->self, args->mat2, NULL), results);
}

ow_status bmm_reference(const bmm_args *args, result *results) {
    if (args->self->ndim != 3 || args->mat2->ndim != 3 ||
        args->self->shape[0] != args->mat2->shape[0])
        return OW_ERROR_SHAPE;
    return multiply(unscaled(args->self, args->mat2, NULL), results);
}

ow_status addmm_reference(const addmm_args *args, result *results) {
    if (args->mat1->ndim != 2 || args->mat2->ndim != 2)
        return OW_ERROR_SHAPE;
    return multiply((terms){args->mat1, args->mat2, args->self, args->alpha, args->beta}, results);
}

ow_status matmul_reference(const matmul_args *args, result *results) {
    return multiply(unscaled(args->self, args->other, NULL), results);
}

static const array *transposed(const array *a) {
    const int64_t rows = a->shape[0], columns = a->shape[1];
    array *turned = new_array(a->dtype, OW_INTS(columns, rows));
    for (int64_t at = 0; at < a->count; at++)
        copy_element(turned, at % columns * rows + at / columns, a, at);
    return turned;
}

ow_status linear_reference(const linear_args *args, result *results) {
    if (args->weight->ndim > 2)
        return OW_ERROR_SHAPE;
    const array *right = args->weight->ndim == 2 ? transposed(args->weight) : args->weight;
    const array *bias = args->bias;
    if (args->input->dtype == OW_FLOAT32 && summed_in(right->dtype) == OW_FLOAT32) {
        bias = bias && bias->dtype == right->dtype ? cast(bias, OW_FLOAT32) : bias;
        right = cast(right, OW_FLOAT32);
    }
    return multiply(unscaled(args->input, right, bias), results);
}

static ow_status check_bytes(const array *self, const array *mat2) {
    if (self->ndim != 2)
        return OW_ERROR_SHAPE;
    return mat2->dtype != OW_INT8 ? OW_ERROR_TYPE : mat2->ndim != 2 ? OW_ERROR_SHAPE : OW_OK;
}

ow_status int_mm_reference(const int_mm_args *args, result *results) {
    const ow_status status = check_bytes(args->self, args->mat2);
    if (status != OW_OK)
        return status;
    const ow_dtype own = args->self->dtype;
    const ow_dtype wide = size_of(own) == 8 ? own : own == OW_UINT32 ? OW_INT64 : OW_INT32;
    return multiply(unscaled(cast(args->self, wide), cast(args->mat2, wide), NULL), results);
}

ow_status weight_int8pack_mm_reference(const weight_int8pack_mm_args *args, result *results) {
    const ow_dtype dtype = args->self->dtype, summed = summed_in(dtype);
    ow_status status = check_bytes(args->self, args->mat2);
    if (status != OW_OK)
        return status;
    if (args->scales->dtype != dtype)
        return OW_ERROR_TYPE;
    if (!same_ints(shape_of(args->scales), OW_INTS(args->mat2->shape[0])))
        return OW_ERROR_SHAPE;
    result sums = {0};
    status = multiply(
        unscaled(cast(args->self, summed), cast(transposed(args->mat2), summed), NULL), &sums);
    if (status != OW_OK)
        return status;
    array *out = new_array(dtype, shape_of(sums.tensor));
    long double greatest = 1;
    for (int64_t at = 0; at < out->count; at++) {
        const long double scale = number_at(args->scales, at % out->shape[1]).real;
        set_number(out, at, real_number(number_at(sums.tensor, at).real * scale));
        greatest = fmaxl(greatest, fabsl(scale));
    }
    results[0] = (result){out, .ulps = 2 * sums.ulps, .margin = sums.margin * (double)greatest};
    return OW_OK;
}
