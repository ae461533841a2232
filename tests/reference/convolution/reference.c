#include <float.h>
#include <math.h>

#include "convolution_reference.h"
#include "tests/reference/rules.h"

enum { MOST_DIMS = 3 };

/* The ordinary convolution y = x * w, of which a transposed one is the other way round. */
enum { Y, X, W, ROLES };

typedef struct window {
    int dims;
    int64_t stride[MOST_DIMS], padding[MOST_DIMS], dilation[MOST_DIMS], extra[MOST_DIMS], groups;
} window;

static ow_status read_list(ow_ints list, int dims, int64_t least, int64_t *values) {
    if (list.size != 1 && list.size != (size_t)dims)
        return OW_ERROR_ARGUMENT;
    for (int d = 0; d < dims; d++) {
        values[d] = list.data[list.size == 1 ? 0 : d];
        if (values[d] < least || values[d] > MOST_ELEMENTS)
            return values[d] < least ? OW_ERROR_ARGUMENT : OW_ERROR_OVERFLOW;
    }
    return OW_OK;
}

static ow_status read_window(const convolution_args *args, window *own) {
    *own = (window){.dims = args->weight->ndim - 2, .groups = args->groups};
    const ow_status statuses[] = {read_list(args->stride, own->dims, 1, own->stride),
                                  read_list(args->padding, own->dims, 0, own->padding),
                                  read_list(args->dilation, own->dims, 1, own->dilation),
                                  read_list(args->output_padding, own->dims, 0, own->extra)};
    for (int64_t i = 0; i < COUNT_OF(statuses); i++)
        if (statuses[i] != OW_OK)
            return statuses[i];
    return args->groups < 1 ? OW_ERROR_ARGUMENT : OW_OK;
}

static ow_status find_shape(const convolution_args *args, window *own, int64_t *shape) {
    const array *input = args->input, *weight = args->weight;
    if (weight->ndim < 3 || weight->ndim > 5 || input->ndim != weight->ndim)
        return OW_ERROR_SHAPE;
    if (weight->dtype != input->dtype)
        return OW_ERROR_TYPE;
    const ow_status status = read_window(args, own);
    if (status != OW_OK)
        return status;
    const int64_t sides[] = {weight->shape[1] * args->groups, weight->shape[0]};
    if (sides[1] == 0 || sides[1] % args->groups != 0 || input->shape[1] != sides[args->transposed])
        return OW_ERROR_SHAPE;
    shape[0] = input->shape[0];
    shape[1] = sides[!args->transposed];
    for (int d = 0; d < own->dims; d++) {
        const long double size = input->shape[d + 2], taps = weight->shape[d + 2];
        const long double excess = (taps - 1) * own->dilation[d] - 2.0L * own->padding[d];
        if (taps == 0 || (size == 0 && shape[0] > 0 && input->shape[1] > 0))
            return OW_ERROR_SHAPE;
        if (args->transposed && own->extra[d] >= own->stride[d] &&
            own->extra[d] >= own->dilation[d])
            return OW_ERROR_ARGUMENT;
        const long double last = args->transposed
                                     ? (size - 1) * own->stride[d] + excess + own->extra[d]
                                     : floorl((size - 1 - excess) / own->stride[d]);
        if (last < 0 || last > MOST_ELEMENTS)
            return last < 0 ? OW_ERROR_SHAPE : OW_ERROR_OVERFLOW;
        shape[d + 2] = (int64_t)last + 1;
    }
    return OW_OK;
}

/* A float's sum has what its rounding errors are relative to. An integer's wraps. */
typedef struct sum {
    double real, imaginary, magnitude;
    uint64_t wrapped;
    int64_t terms;
} sum;

/* Doubles are quick, and their own rounding is allowed for. */
static sum *terms_of(const array *a, bool conjugates) {
    sum *terms = allocate(a->count, sizeof *terms);
    for (int64_t at = 0; at < a->count; at++) {
        const number n = number_at(a, at);
        terms[at] = (sum){(double)n.real, (double)(conjugates ? -n.imaginary : n.imaginary),
                          (double)(fabsl(n.real) + fabsl(n.imaginary)), 0, 1};
        if (is_integer(a->dtype))
            terms[at].wrapped = n.real < 0 ? (uint64_t)(int64_t)n.real : (uint64_t)n.real;
    }
    return terms;
}

static void add_product(sum *to, const sum *a, const sum *b) {
    to->real += a->real * b->real - a->imaginary * b->imaginary;
    to->imaginary += a->real * b->imaginary + a->imaginary * b->real;
    to->magnitude += a->magnitude * b->magnitude;
    to->wrapped += a->wrapped * b->wrapped;
    to->terms++;
}

static ow_ints space_of(const array *a) { return (ow_ints){a->shape + 2, (size_t)a->ndim - 2}; }

/* Adds each product of two of the arrays to the third's sums. */
static void add_products(const array *const *of, sum **sums, int finds, const window *own) {
    const int64_t filters = of[W]->shape[0], channels = of[W]->shape[1];
    const int64_t sizes[] = {product_of(space_of(of[Y])), product_of(space_of(of[X])),
                             product_of(space_of(of[W]))};
    const int a = (finds + 1) % ROLES, b = (finds + 2) % ROLES;
    int64_t position[MOST_DIMS] = {0}, tap[MOST_DIMS] = {0};
    for (int64_t y = 0; y < sizes[Y]; y++, next_index(position, space_of(of[Y])))
        for (int64_t w = 0; w < sizes[W]; w++, next_index(tap, space_of(of[W]))) {
            int64_t x = 0;
            for (int d = 0; d < own->dims && x >= 0; d++) {
                const int64_t size = of[X]->shape[d + 2];
                const int64_t index =
                    position[d] * own->stride[d] + tap[d] * own->dilation[d] - own->padding[d];
                x = index < 0 || index >= size ? -1 : x * size + index;
            }
            for (int64_t i = 0; i < of[X]->shape[0] * filters && x >= 0; i++) {
                const int64_t filter = i % filters, group = filter / (filters / own->groups);
                const int64_t first = (i / filters * own->groups + group) * channels;
                for (int64_t c = 0; c < channels; c++) {
                    const int64_t at[] = {i * sizes[Y] + y, (first + c) * sizes[X] + x,
                                          (filter * channels + c) * sizes[W] + w};
                    add_product(sums[finds] + at[finds], sums[a] + at[a], sums[b] + at[b]);
                }
            }
        }
}

static bool is_whole(const array *a) {
    for (int64_t at = 0; a && at < a->count; at++) {
        const number n = number_at(a, at);
        if (n.real > floorl(n.real) || n.imaginary > floorl(n.imaginary))
            return false;
    }
    return true;
}

/* As for a matrix product: n roundings, in any order, unless the terms are whole and small. */
static result rounded(array *out, const sum *sums, bool are_whole) {
    if (is_integer(out->dtype)) {
        for (int64_t at = 0; at < out->count; at++)
            store_bits(element_at(out, at), out->dtype,
                       out->dtype == OW_BOOL ? sums[at].wrapped != 0 : sums[at].wrapped);
        return (result){.tensor = out};
    }
    const bool is_complex = kind_of(out->dtype) == COMPLEX;
    const ow_dtype part = is_complex ? format_of(out->dtype)->part : out->dtype;
    const double epsilon = size_of(part) == 8 ? DBL_EPSILON : FLT_EPSILON;
    double margin = 0;
    for (int64_t at = 0; at < out->count; at++) {
        set_number(out, at, (number){sums[at].real, is_complex ? sums[at].imaginary : 0});
        const double error = sums[at].magnitude * epsilon;
        if (isfinite(error) && !(are_whole && error < 1))
            margin = fmax(margin, error * (double)(sums[at].terms + 3) * (is_complex ? 2 : 1));
    }
    return (result){.tensor = out, .ulps = margin > 0, .margin = margin + DBL_MIN};
}

static result find(const array *const *of, array *out, int finds, const window *own,
                   const array *bias, int conjugated) {
    const array *all[ROLES];
    sum *sums[ROLES];
    bool are_whole = is_whole(bias);
    for (int role = 0; role < ROLES; role++) {
        all[role] = role == finds ? out : of[role];
        sums[role] = terms_of(all[role], role == conjugated);
        are_whole &= is_whole(all[role]);
    }
    const sum *biases = bias ? terms_of(bias, false) : NULL;
    for (int64_t at = 0; biases && at < out->count; at++)
        sums[finds][at] = biases[at / product_of(space_of(out)) % bias->count];
    if (all[X]->count > 0 && all[Y]->count > 0)
        add_products(all, sums, finds, own);
    return rounded(out, sums[finds], are_whole);
}

static bool has_format(const array *a, ow_memory_format format) {
    array *dense = new_array(a->dtype, shape_of(a));
    return apply_format(dense, format, NULL) == OW_OK &&
           same_ints(strides_of(a), strides_of(dense));
}

/* The strides are checked where each argument is plainly in one format or the other. */
static result formatted(result expected, const array *input, const array *weight) {
    const ow_memory_format last =
        input->ndim == 5 ? OW_MEMORY_FORMAT_CHANNELS_LAST_3D : OW_MEMORY_FORMAT_CHANNELS_LAST;
    const bool is_first[] = {has_format(input, OW_MEMORY_FORMAT_CONTIGUOUS),
                             has_format(weight, OW_MEMORY_FORMAT_CONTIGUOUS)};
    const bool is_last = (input->count > 0 && !is_first[0] && has_format(input, last)) ||
                         (weight->count > 0 && !is_first[1] && has_format(weight, last));
    expected.has_strides = input->ndim == 3 || is_last || (is_first[0] && is_first[1]);
    if (is_last)
        apply_format(expected.tensor, last, NULL);
    return expected;
}

ow_status convolution_reference(const convolution_args *args, result *results) {
    window own;
    int64_t shape[2 + MOST_DIMS];
    ow_status status = find_shape(args, &own, shape);
    if (status != OW_OK)
        return status;
    if (args->bias && args->bias->dtype != args->input->dtype)
        return OW_ERROR_TYPE;
    if (args->bias && !same_ints(shape_of(args->bias), OW_INTS(shape[1])))
        return OW_ERROR_SHAPE;
    shape[1] = args->input->shape[1] > 0 ? shape[1] : 0;
    const ow_ints size = {shape, (size_t)args->input->ndim};
    if ((status = check_size(size)) != OW_OK)
        return status;
    const array *of[] = {args->input, args->input, args->weight};
    results[0] = formatted(find(of, new_array(args->input->dtype, size), args->transposed ? X : Y,
                                &own, args->bias, -1),
                           args->input, args->weight);
    return OW_OK;
}

static result bias_gradient(const array *gradient, int64_t count) {
    array *out = new_array(gradient->dtype, OW_INTS(count));
    sum *sums = terms_of(out, false);
    const sum *terms = terms_of(gradient, false), one = {1, 0, 1, 1, 1};
    for (int64_t at = 0; at < gradient->count; at++)
        add_product(sums + at / product_of(space_of(gradient)) % count, terms + at, &one);
    return rounded(out, sums, is_whole(gradient));
}

ow_status convolution_backward_reference(const convolution_backward_args *args, result *results) {
    const array *input = args->input, *weight = args->weight, *gradient = args->grad_output;
    const convolution_args forward = {args->input,      args->weight,         NULL,
                                      args->stride,     args->padding,        args->dilation,
                                      args->transposed, args->output_padding, args->groups};
    window own;
    int64_t shape[2 + MOST_DIMS];
    if (args->output_mask.size != 3)
        return OW_ERROR_ARGUMENT;
    const ow_status status = find_shape(&forward, &own, shape);
    if (status != OW_OK)
        return status;
    if (gradient->dtype != input->dtype)
        return OW_ERROR_TYPE;
    const int64_t biases = shape[1];
    shape[1] = input->shape[1] > 0 ? shape[1] : 0;
    if (!same_ints(shape_of(gradient), (ow_ints){shape, (size_t)input->ndim}))
        return OW_ERROR_SHAPE;

    const int role = args->transposed ? Y : X;
    const array *of[] = {gradient, gradient, weight};
    of[role] = input;
    for (int i = 0; i < 3; i++) {
        if (!args->output_mask.data[i])
            results[i] = (result){.is_left_out = true};
        else if (i == 2)
            results[i] = bias_gradient(gradient, biases);
        else
            results[i] = formatted(find(of, new_array(input->dtype, shape_of(i ? weight : input)),
                                        i ? W : role, &own, NULL, i ? role : W),
                                   input, weight);
    }
    return OW_OK;
}
