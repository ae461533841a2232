/* Each output visits the corners of its cell, and a backward scatters along the same way.
 * Coordinates round as PyTorch's do on a CPU. */
#include <math.h>

#include "tests/reference/images.h"
#include "tests/reference/upsample/resizing.h"

typedef struct neighbours {
    int count;
    int64_t inputs[2];
    long double weights[2];
} neighbours;

static bool is_direct(const resizing *how) {
    const int64_t *outputs = how->output_size.data;
    return how->input_size || (how->rank == 2 && outputs[0] + outputs[1] <= 128) ||
           (how->rank > 1 && how->source->shape[1] > 3 && has_channels_last_strides(how->source));
}

/* scale * at - less, rounded once to the type. */
static double coordinate(const resizing *how, int d, int64_t inputs, bool is_double, double at,
                         double less) {
    const double *given = how->align_corners ? NULL : how->scales[d];
    const double from = (double)(inputs - how->align_corners),
                 to = (double)(how->output_size.data[d] - how->align_corners);
    const double scale = given && *given > 0 ? 1 / *given : to > 0 ? from / to : 0;
    return fmax(is_double ? fma(scale, at, -less) : fmaf((float)scale, (float)at, (float)-less), 0);
}

static neighbours neighbours_of(const resizing *how, int d, int64_t inputs, int64_t output) {
    const int64_t outputs = how->output_size.data[d];
    const ow_dtype dtype = how->source->dtype;
    const bool is_double = dtype == OW_FLOAT64 || dtype == OW_COMPLEX128;
    const double last = (double)(inputs - 1);
    if (how->mode == LINEARLY && inputs != outputs) {
        const double half = how->align_corners ? 0 : 0.5;
        const double x = coordinate(how, d, inputs, is_double, (double)output + half, half);
        const double lower = fmin(floor(x), last), past = fmin(x - lower, 1);
        if (how->input_size && lower == last)
            return (neighbours){1, {inputs - 1}, {1}};
        return (neighbours){
            2, {(int64_t)lower, (int64_t)fmin(lower + 1, last)}, {1.0L - past, past}};
    }
    if (how->mode == LINEARLY ||
        (how->mode == TO_NEAREST && is_direct(how) && (outputs == inputs || outputs == 2 * inputs)))
        return (neighbours){1, {output * inputs / outputs}, {1}};
    const double centre = how->mode == TO_NEAREST_EXACT ? 0.5 : 0,
                 less = is_direct(how) ? 0 : centre;
    const double x =
        coordinate(how, d, inputs, is_double && !is_direct(how), (double)output + centre, less);
    return (neighbours){1, {(int64_t)fmin(floorf((float)(x + less)), last)}, {1}};
}

static ow_status check(const resizing *how, ow_ints input_shape) {
    const size_t rank = (size_t)how->rank;
    if (how->output_size.size != rank || (how->input_size && input_shape.size != rank + 2))
        return OW_ERROR_ARGUMENT;
    if (input_shape.size != rank + 2 || (!how->input_size && input_shape.data[1] == 0))
        return OW_ERROR_SHAPE;
    for (size_t d = 0; d < rank; d++)
        if (input_shape.data[2 + d] <= 0 || how->output_size.data[d] <= 0)
            return OW_ERROR_SHAPE;
    const ow_ints output_shape = with_sides(input_shape, how->output_size);
    return how->input_size && !same_ints(shape_of(how->source), output_shape) ? OW_ERROR_SHAPE
                                                                              : OW_OK;
}

static void visit_corners(const resizing *how, const int64_t *sides, const neighbours *cell,
                          int64_t output, weighted_sums *sums) {
    const int64_t inputs = product_of((ow_ints){sides, (size_t)how->rank}),
                  outputs = product_of(how->output_size);
    const int64_t planes = how->source->shape[0] * how->source->shape[1];
    int64_t counts[3], corner[3] = {0};
    for (int d = 0; d < how->rank; d++)
        counts[d] = cell[d].count;
    do {
        int64_t input = 0;
        long double weight = 1;
        for (int d = 0; d < how->rank; d++) {
            input = input * sides[d] + cell[d].inputs[corner[d]];
            weight *= cell[d].weights[corner[d]];
        }
        for (int64_t plane = 0; plane < planes; plane++) {
            const int64_t small = plane * inputs + input, large = plane * outputs + output;
            if (how->input_size)
                add_weighted(sums, small, number_at(how->source, large), weight);
            else if (how->mode == LINEARLY)
                add_weighted(sums, large, number_at(how->source, small), weight);
            else
                copy_element(sums->result, large, how->source, small);
        }
    } while (next_index(corner, (ow_ints){counts, (size_t)how->rank}));
}

static ow_status resize(const resizing *how, result *results) {
    const ow_ints input_shape = how->input_size ? *how->input_size : shape_of(how->source);
    const ow_status status = check(how, input_shape);
    if (status != OW_OK)
        return status;
    weighted_sums sums = new_weighted_sums(
        how->source->dtype,
        how->input_size ? input_shape : with_sides(input_shape, how->output_size));
    int64_t at[3] = {0}, output = 0;
    do {
        neighbours cell[3];
        for (int d = 0; d < how->rank; d++)
            cell[d] = neighbours_of(how, d, input_shape.data[2 + d], at[d]);
        visit_corners(how, input_shape.data + 2, cell, output++, &sums);
    } while (next_index(at, how->output_size));
    const bool copies = how->mode != LINEARLY && !how->input_size;
    results[0] = copies ? (result){.tensor = sums.result} : rounded_sums(&sums, 32);
    expect_image_strides(results, how->source,
                         how->rank == 2 || (how->rank == 3 && (copies || how->mode == LINEARLY)));
    return OW_OK;
}

static ow_status resize_by_either(resizing how, const ow_ints *sizes, const ow_floats *factors,
                                  result *results) {
    if (!sizes == !factors || (factors && factors->size != 2))
        return OW_ERROR_ARGUMENT;
    int64_t *scaled = new_ints(2, &how.output_size);
    for (int d = 0; factors && d < 2; d++) {
        const double size = (double)how.source->shape[2 + d] * factors->data[d];
        if (size > 0x1p56)
            return OW_ERROR_OVERFLOW;
        scaled[d] = size > 0 ? (int64_t)size : 0;
        how.scales[d] = &factors->data[d];
    }
    how.output_size = sizes ? *sizes : how.output_size;
    return resize(&how, results);
}

ow_status upsample_nearest2d_vec_reference(const upsample_nearest2d_vec_args *args,
                                           result *results) {
    return resize_by_either((resizing){2, TO_NEAREST, .source = args->input}, args->output_size,
                            args->scale_factors, results);
}

ow_status upsample_bilinear2d_vec_reference(const upsample_bilinear2d_vec_args *args,
                                            result *results) {
    const resizing how = {2, LINEARLY, args->input, .align_corners = args->align_corners};
    return resize_by_either(how, args->output_size, args->scale_factors, results);
}

/* Defines the references of NAME and of its backward, from the fields that both have. */
#define DEFINE_REFERENCES(name, rank, mode, ...)                                                   \
    ow_status name##_reference(const name##_args *args, result *results) {                         \
        return resize(&(resizing){rank, mode, args->self, args->output_size, __VA_ARGS__},         \
                      results);                                                                    \
    }                                                                                              \
    ow_status name##_backward_reference(const name##_backward_args *args, result *results) {       \
        return resize(&(resizing){rank, mode, args->grad_output, args->output_size, __VA_ARGS__,   \
                                  .input_size = &args->input_size},                                \
                      results);                                                                    \
    }

#define SCALES_1D .scales = {args->scales}
#define SCALES_2D .scales = {args->scales_h, args->scales_w}
#define SCALES_3D .scales = {args->scales_d, args->scales_h, args->scales_w}

DEFINE_REFERENCES(upsample_nearest1d, 1, TO_NEAREST, SCALES_1D)
DEFINE_REFERENCES(upsample_nearest2d, 2, TO_NEAREST, SCALES_2D)
DEFINE_REFERENCES(upsample_nearest3d, 3, TO_NEAREST, SCALES_3D)
DEFINE_REFERENCES(upsample_nearest_exact1d, 1, TO_NEAREST_EXACT, SCALES_1D)
DEFINE_REFERENCES(upsample_nearest_exact2d, 2, TO_NEAREST_EXACT, SCALES_2D)
DEFINE_REFERENCES(upsample_nearest_exact3d, 3, TO_NEAREST_EXACT, SCALES_3D)
DEFINE_REFERENCES(upsample_linear1d, 1, LINEARLY, SCALES_1D, .align_corners = args->align_corners)
DEFINE_REFERENCES(upsample_bilinear2d, 2, LINEARLY, SCALES_2D, .align_corners = args->align_corners)
DEFINE_REFERENCES(upsample_trilinear3d, 3, LINEARLY, SCALES_3D,
                  .align_corners = args->align_corners)
