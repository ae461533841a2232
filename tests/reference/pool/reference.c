/* Every position of every padded window is visited, and a backward scatters along the same way. */
#include <math.h>

#include "tests/reference/images.h"
#include "tests/reference/pool/pooling.h"

typedef struct side {
    int64_t inputs, outputs, kernel, stride, padding, dilation;
} side;

/* A window's elements, as indices into a plane in row-major order. */
typedef struct window {
    int64_t count, with_padding, *pixels;
} window;

static bool read_option(ow_ints list, int rank, int d, int64_t least, int64_t *value) {
    if (list.size != 1 && list.size != (size_t)rank)
        return false;
    *value = list.data[list.size == 1 ? 0 : d];
    return *value >= least && *value <= INT32_MAX;
}

static ow_status measure_sliding(const pooling *how, int d, side *s) {
    if (!read_option(how->kernel_size, how->rank, d, 1, &s->kernel) ||
        !read_option(how->stride.size ? how->stride : how->kernel_size, how->rank, d, 1,
                     &s->stride) ||
        !read_option(how->padding, how->rank, d, 0, &s->padding) ||
        (how->is_max && !read_option(how->dilation, how->rank, d, 1, &s->dilation)) ||
        2 * s->padding > s->kernel)
        return OW_ERROR_ARGUMENT;
    const int64_t span = (s->kernel - 1) * s->dilation + 1, padded = s->inputs + 2 * s->padding;
    s->outputs = 0;
    for (int64_t start = 0; start + span <= padded; start += s->stride)
        s->outputs++;
    /* With ceil_mode, one more may hang over the end, if the others leave something uncovered. */
    if (how->ceil_mode && (s->outputs - 1) * s->stride + span < padded)
        s->outputs++;
    if (how->ceil_mode && (s->outputs - 1) * s->stride >= s->inputs + s->padding)
        s->outputs--;
    const bool must_fit = how->rank == 3 && !how->is_max;
    return s->outputs == 0 || (must_fit && s->inputs < s->kernel) ? OW_ERROR_SHAPE : OW_OK;
}

static ow_status measure(const pooling *how, side sides[3], ow_ints *pooled_shape) {
    const array *self = how->self;
    const int first = self->ndim - how->rank;
    if (first != 1 && first != 2)
        return OW_ERROR_SHAPE;
    for (int d = how->is_adaptive ? first : first - 1; d < self->ndim; d++)
        if (self->shape[d] == 0)
            return OW_ERROR_SHAPE;
    if (how->divisor_override && *how->divisor_override == 0)
        return OW_ERROR_ARGUMENT;
    if (how->is_adaptive && how->output_size.size != (size_t)how->rank)
        return OW_ERROR_ARGUMENT;
    int64_t outputs[3];
    for (int d = 0; d < 3; d++)
        sides[d] = (side){1, 1, 1, 1, 0, 1};
    for (int d = 0; d < how->rank; d++) {
        side *s = &sides[3 - how->rank + d];
        s->inputs = self->shape[first + d];
        const ow_status status = how->is_adaptive ? OW_OK : measure_sliding(how, d, s);
        if (status != OW_OK)
            return status;
        if (how->is_adaptive && (s->outputs = how->output_size.data[d]) < 0)
            return OW_ERROR_ARGUMENT;
        outputs[d] = s->outputs;
    }
    *pooled_shape = with_sides(shape_of(self), (ow_ints){outputs, (size_t)how->rank});
    return OW_OK;
}

static void find_window(const pooling *how, const side sides[3], int64_t output, window *found) {
    int64_t starts[3], sizes[3], step[3] = {0};
    for (int d = 2; d >= 0; output /= sides[d--].outputs) {
        const side *s = &sides[d];
        const int64_t at = output % s->outputs;
        starts[d] = how->is_adaptive ? at * s->inputs / s->outputs : at * s->stride - s->padding;
        sizes[d] = how->is_adaptive
                       ? ((at + 1) * s->inputs + s->outputs - 1) / s->outputs - starts[d]
                       : s->kernel;
    }
    found->count = found->with_padding = 0;
    do {
        int64_t pixel = 0;
        bool is_inside = true, is_padded = true;
        for (int d = 0; d < 3; d++) {
            const int64_t at = starts[d] + step[d] * sides[d].dilation;
            is_inside &= at >= 0 && at < sides[d].inputs;
            is_padded &= at < sides[d].inputs + sides[d].padding;
            pixel = pixel * sides[d].inputs + at;
        }
        found->with_padding += is_padded;
        if (is_inside)
            found->pixels[found->count++] = pixel;
    } while (next_index(step, (ow_ints){sizes, 3}));
}

static void take_maximum(const array *self, int64_t plane, const window *w, result *results,
                         int64_t at) {
    long double best = -INFINITY;
    int64_t index = -1;
    for (int64_t i = 0; i < w->count; i++) {
        const long double x = number_at(self, plane + w->pixels[i]).real;
        if (i == 0 || x > best || isnan(x))
            best = x, index = w->pixels[i];
    }
    set_number(results[0].tensor, at,
               real_number(index < 0 && kind_of(self->dtype) == BOOLEAN ? 0 : best));
    set_integer(results[1].tensor, at, index);
}

static void average_integers(const array *self, int64_t plane, const window *w, int64_t divisor,
                             array *averages, int64_t at) {
    __int128 sum = 0;
    for (int64_t i = 0; i < w->count; i++)
        sum += (__int128)number_at(self, plane + w->pixels[i]).real;
    store_bits(element_at(averages, at), self->dtype, divisor ? (uint64_t)(sum / divisor) : 0);
}

static ow_status route(const pooling *how, int64_t inputs, int64_t outputs, weighted_sums *sums) {
    for (int64_t at = 0; at < how->indices->count; at++) {
        const int64_t index = integer_at(how->indices, at);
        if (index < -1 || index >= inputs)
            return OW_ERROR_INDEX;
        if (index >= 0)
            add_weighted(sums, at / outputs * inputs + index, number_at(how->grad_output, at), 1);
    }
    return OW_OK;
}

static void visit_windows(const pooling *how, const side sides[3], int64_t inputs, int64_t outputs,
                          weighted_sums *sums, result *results) {
    const array *self = how->self;
    window w = {.pixels = allocate(inputs, sizeof(int64_t))};
    for (int64_t output = 0; output < outputs; output++) {
        find_window(how, sides, output, &w);
        const int64_t divisor = how->divisor_override    ? *how->divisor_override
                                : how->count_include_pad ? w.with_padding
                                                         : w.count;
        for (int64_t plane = 0, at = output; plane < self->count; plane += inputs, at += outputs)
            if (how->is_max)
                take_maximum(self, plane, &w, results, at);
            else if (is_integer(self->dtype))
                average_integers(self, plane, &w, divisor, results[0].tensor, at);
            else
                for (int64_t i = 0; i < w.count; i++)
                    add_weighted(sums, how->grad_output ? plane + w.pixels[i] : at,
                                 how->grad_output ? number_at(how->grad_output, at)
                                                  : number_at(self, plane + w.pixels[i]),
                                 1.0L / divisor);
    }
}

static ow_status check_backward(const pooling *how, ow_ints pooled_shape) {
    if (how->grad_output->dtype != how->self->dtype)
        return OW_ERROR_TYPE;
    if (!same_ints(shape_of(how->grad_output), pooled_shape))
        return OW_ERROR_SHAPE;
    if (how->is_max && !is_integer(how->indices->dtype))
        return OW_ERROR_TYPE;
    return how->is_max && !same_ints(shape_of(how->indices), pooled_shape) ? OW_ERROR_SHAPE : OW_OK;
}

ow_status pool(const pooling *how, result *results) {
    const array *self = how->self;
    side sides[3];
    ow_ints pooled_shape;
    ow_status status = measure(how, sides, &pooled_shape);
    if (status != OW_OK || (how->grad_output && (status = check_backward(how, pooled_shape))))
        return status;
    const int64_t inputs = sides[0].inputs * sides[1].inputs * sides[2].inputs,
                  outputs = sides[0].outputs * sides[1].outputs * sides[2].outputs;
    const bool gives_indices = how->is_max && !how->grad_output;
    weighted_sums sums =
        new_weighted_sums(self->dtype, how->grad_output ? shape_of(self) : pooled_shape);
    results[0] = (result){sums.result, .by_value = true};
    if (gives_indices)
        results[1] = (result){.tensor = new_array(OW_INT64, pooled_shape)};
    if (how->is_max && how->grad_output)
        status = route(how, inputs, outputs, &sums);
    else
        visit_windows(how, sides, inputs, outputs, &sums, results);
    if (!gives_indices && !is_integer(self->dtype))
        results[0] = rounded_sums(&sums, 32);
    for (int i = 0; i <= gives_indices && self->ndim == how->rank + 2; i++)
        expect_image_strides(&results[i], self,
                             how->rank < 3 || (how->is_max && !how->is_adaptive));
    return status;
}

/* Of the kernels' own structs, which have these fields under the same names. */
#define WINDOW_OF(args)                                                                            \
    .self = (args)->self, .kernel_size = (args)->kernel_size, .stride = (args)->stride,            \
    .padding = (args)->padding, .ceil_mode = (args)->ceil_mode
#define AVERAGE_OF(args)                                                                           \
    WINDOW_OF(args), .count_include_pad = (args)->count_include_pad,                               \
        .divisor_override = (args)->divisor_override
#define MAXIMUM_OF(args) .is_max = true, WINDOW_OF(args), .dilation = (args)->dilation

static ow_status adaptive(int rank, bool is_max, array *self, ow_ints output_size,
                          result *results) {
    return pool(&(pooling){rank, is_max, true, self, .output_size = output_size}, results);
}

static ow_status adaptive_backward(int rank, array *grad_output, array *self, array *indices,
                                   result *results) {
    const ow_ints sides = {grad_output->shape + grad_output->ndim - rank, (size_t)rank};
    return pool(
        &(pooling){rank, indices != NULL, true, self, grad_output, indices, .output_size = sides},
        results);
}

ow_status avg_pool1d_reference(const avg_pool1d_args *args, result *results) {
    return pool(&(pooling){1, WINDOW_OF(args), .count_include_pad = args->count_include_pad},
                results);
}

ow_status avg_pool2d_reference(const avg_pool2d_args *args, result *results) {
    return pool(&(pooling){2, AVERAGE_OF(args)}, results);
}

ow_status avg_pool2d_backward_reference(const avg_pool2d_backward_args *args, result *results) {
    return pool(&(pooling){2, AVERAGE_OF(args), .grad_output = args->grad_output}, results);
}

ow_status avg_pool3d_reference(const avg_pool3d_args *args, result *results) {
    return pool(&(pooling){3, AVERAGE_OF(args)}, results);
}

ow_status avg_pool3d_backward_reference(const avg_pool3d_backward_args *args, result *results) {
    return pool(&(pooling){3, AVERAGE_OF(args), .grad_output = args->grad_output}, results);
}

ow_status max_pool2d_reference(const max_pool2d_args *args, result *results) {
    return pool(&(pooling){2, MAXIMUM_OF(args)}, results);
}

ow_status max_pool2d_backward_reference(const max_pool2d_backward_args *args, result *results) {
    return pool(
        &(pooling){2, MAXIMUM_OF(args), .grad_output = args->grad_output, .indices = args->indices},
        results);
}

ow_status max_pool3d_reference(const max_pool3d_args *args, result *results) {
    return pool(&(pooling){3, MAXIMUM_OF(args)}, results);
}

ow_status max_pool3d_backward_reference(const max_pool3d_backward_args *args, result *results) {
    return pool(
        &(pooling){3, MAXIMUM_OF(args), .grad_output = args->grad_output, .indices = args->indices},
        results);
}

ow_status adaptive_avg_pool1d_reference(const adaptive_avg_pool1d_args *args, result *results) {
    return adaptive(1, false, args->self, args->output_size, results);
}

ow_status adaptive_avg_pool2d_reference(const adaptive_avg_pool2d_args *args, result *results) {
    return adaptive(2, false, args->self, args->output_size, results);
}

ow_status adaptive_avg_pool2d_backward_reference(const adaptive_avg_pool2d_backward_args *args,
                                                 result *results) {
    return adaptive_backward(2, args->grad_output, args->self, NULL, results);
}

ow_status adaptive_avg_pool3d_reference(const adaptive_avg_pool3d_args *args, result *results) {
    return adaptive(3, false, args->self, args->output_size, results);
}

ow_status adaptive_avg_pool3d_backward_reference(const adaptive_avg_pool3d_backward_args *args,
                                                 result *results) {
    return adaptive_backward(3, args->grad_output, args->self, NULL, results);
}

ow_status adaptive_max_pool2d_reference(const adaptive_max_pool2d_args *args, result *results) {
    return adaptive(2, true, args->self, args->output_size, results);
}

ow_status adaptive_max_pool2d_backward_reference(const adaptive_max_pool2d_backward_args *args,
                                                 result *results) {
    return adaptive_backward(2, args->grad_output, args->self, args->indices, results);
}

ow_status adaptive_max_pool3d_reference(const adaptive_max_pool3d_args *args, result *results) {
    return adaptive(3, true, args->self, args->output_size, results);
}

ow_status adaptive_max_pool3d_backward_reference(const adaptive_max_pool3d_backward_args *args,
                                                 result *results) {
    return adaptive_backward(3, args->grad_output, args->self, args->indices, results);
}
