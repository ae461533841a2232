#include <math.h>

#include "tests/reference/images.h"
#include "tests/reference/upsample/resizing.h"

/* Calls one kernel's try_ function. */
typedef void attempt(const resizing *how);

typedef struct kind {
    int rank;
    resizing_mode mode;
    bool is_backward;
    attempt *try_one;
} kind;

/* Integers are compared exactly, so their weights must be too. */
static bool needs_exact_weights(const kind *of, ow_dtype dtype) {
    return of->mode == LINEARLY && is_integer(dtype);
}

static resizing resizing_of(const kind *of, ow_dtype dtype, ow_ints shape, ow_ints output_size) {
    resizing how = {of->rank, of->mode, .output_size = output_size};
    how.source = any_images(dtype, of->is_backward ? with_sides(shape, output_size) : shape);
    how.align_corners = of->mode == LINEARLY && !is_integer(dtype) && one_in(3);
    ow_ints *input_size = allocate(1, sizeof *input_size);
    *input_size = shape;
    how.input_size = input_size;
    return how;
}

static void try_any(const kind *of, ow_dtype dtype) {
    const ow_ints shape = any_image_shape(of->rank);
    const bool has_scales = one_in(2);
    ow_ints output_size;
    int64_t *outputs = new_ints((size_t)of->rank, &output_size);
    double scales[3];
    for (int d = 0; d < of->rank; d++) {
        scales[d] = needs_exact_weights(of, dtype) ? ONE_OF(double, 1, 2, 2, d == 0 ? 4 : 1)
                                                   : ONE_OF(double, 0.2, 0.6, 1, 1.1, 1.7, 2, 2.1);
        outputs[d] = (int64_t)fmax((double)shape.data[2 + d] * scales[d], 1);
    }
    resizing how = resizing_of(of, dtype, shape, output_size);
    for (int d = 0; d < of->rank && has_scales; d++)
        how.scales[d] = &scales[d];
    of->try_one(&how);
}

/* From [1, channels, 1, height, width], less the dimensions that the rank lacks. */
static resizing flat_resizing(const kind *of, ow_dtype dtype, int64_t channels, const int64_t *from,
                              const int64_t *to) {
    ow_ints shape, output_size;
    int64_t *sizes = new_ints((size_t)of->rank + 2, &shape),
            *outputs = new_ints((size_t)of->rank, &output_size);
    sizes[0] = 1;
    sizes[1] = channels;
    for (int d = 0; d < of->rank; d++) {
        const int given = d + 2 - of->rank;
        sizes[2 + d] = given < 0 ? 1 : from[given];
        outputs[d] = given < 0 ? 1 : to[given];
    }
    return resizing_of(of, dtype, shape, output_size);
}

static void try_large(const kind *of, ow_dtype dtype) {
    static const struct {
        int64_t channels, from[2], to[2];
    } regimes[] = {
        {2, {7, 1300}, {15, 2300}}, /* threads, and several strips */
        {2, {2, 3}, {3, 220}},      /* a backward's windows are too wide for a table */
        {33, {1, 2}, {9, 20}},      /* or have more pixels than a batch of taps */
        {1, {1, 9000}, {2, 2}},     /* a strip reads more than a buffer holds */
    };
    for (int64_t i = 0; i < COUNT_OF(regimes) && !needs_exact_weights(of, dtype); i++)
        if ((of->rank == 2 || one_in(3)) && wants_large_images(dtype)) {
            const resizing how =
                flat_resizing(of, dtype, regimes[i].channels, regimes[i].from, regimes[i].to);
            of->try_one(&how);
        }
}

static resizing simple_resizing(const kind *of, ow_dtype dtype) {
    return flat_resizing(of, dtype, 2, (int64_t[]){2, 3}, (int64_t[]){4, 6});
}

static void try_odd_arguments(const kind *of, ow_dtype dtype) {
    static const double odd_scales[] = {1e-300, 1e300, -1, NAN};
    for (int i = 0; i < 4 && rounds(1); i++) {
        resizing how = simple_resizing(of, dtype);
        switch (i) {
        case 0: how.output_size.size--; break;
        case 1:
            how.output_size = with_sides(how.output_size, OW_INTS(ONE_OF(int64_t, 0, -1)));
            break;
        case 2: how.source = any_images(dtype, with_sides(*how.input_size, OW_INTS(0))); break;
        default: how.scales[0] = &odd_scales[random_below(COUNT_OF(odd_scales))];
        }
        of->try_one(&how);
    }
}

static void try_kind(kind of, ow_dtype dtype) {
    const resizing simple = simple_resizing(&of, dtype);
    of.try_one(&simple);
    for (int i = 0; i < rounds(4); i++)
        try_any(&of, dtype);
    if (dtype == OW_FLOAT32)
        try_odd_arguments(&of, dtype);
    try_large(&of, dtype);
}

typedef void either_attempt(array *input, const ow_ints *output_size, const ow_floats *factors);

static void try_either(ow_dtype dtype, either_attempt *try_one) {
    const ow_ints shape = OW_INTS(2, 3, 3, 5), sizes = OW_INTS(6, 10);
    try_one(any_images(dtype, shape), &sizes, NULL);
    try_one(any_images(dtype, shape), NULL, &OW_FLOATS(2, is_integer(dtype) ? 0.5 : 1.7));
    if (dtype != OW_FLOAT32)
        return;
    try_one(any_images(dtype, shape), NULL, NULL);
    try_one(any_images(dtype, shape), &sizes, &OW_FLOATS(2, 2));
    try_one(any_images(dtype, shape), NULL, &OW_FLOATS(2));
    try_one(any_images(dtype, shape), NULL, &OW_FLOATS(2, ONE_OF(double, NAN, -1, 0.1)));
    try_one(any_images(dtype, shape), NULL, &OW_FLOATS(1e300, 2));
}

static void try_bilinear_either(array *input, const ow_ints *sizes, const ow_floats *factors) {
    try_upsample_bilinear2d_vec(input, sizes, !is_integer(input->dtype) && one_in(2), factors);
}

void upsample_nearest2d_vec_samples(ow_dtype dtype) {
    try_either(dtype, try_upsample_nearest2d_vec);
}
void upsample_bilinear2d_vec_samples(ow_dtype dtype) { try_either(dtype, try_bilinear_either); }

/* Defines the samples of NAME and of its backward. Their last arguments are expressions of `how`.
 */
#define DEFINE_SAMPLES(name, rank, mode, ...)                                                      \
    static void forward_##name(const resizing *how) {                                              \
        try_##name(how->source, how->output_size, __VA_ARGS__);                                    \
    }                                                                                              \
    static void backward_##name(const resizing *how) {                                             \
        try_##name##_backward(how->source, how->output_size, *how->input_size, __VA_ARGS__);       \
    }                                                                                              \
    void name##_samples(ow_dtype dtype) {                                                          \
        try_kind((kind){rank, mode, false, forward_##name}, dtype);                                \
    }                                                                                              \
    void name##_backward_samples(ow_dtype dtype) {                                                 \
        try_kind((kind){rank, mode, true, backward_##name}, dtype);                                \
    }

#define SCALES_1D how->scales[0]
#define SCALES_2D SCALES_1D, how->scales[1]
#define SCALES_3D SCALES_2D, how->scales[2]

DEFINE_SAMPLES(upsample_nearest1d, 1, TO_NEAREST, SCALES_1D)
DEFINE_SAMPLES(upsample_nearest2d, 2, TO_NEAREST, SCALES_2D)
DEFINE_SAMPLES(upsample_nearest3d, 3, TO_NEAREST, SCALES_3D)
DEFINE_SAMPLES(upsample_nearest_exact1d, 1, TO_NEAREST_EXACT, SCALES_1D)
DEFINE_SAMPLES(upsample_nearest_exact2d, 2, TO_NEAREST_EXACT, SCALES_2D)
DEFINE_SAMPLES(upsample_nearest_exact3d, 3, TO_NEAREST_EXACT, SCALES_3D)
DEFINE_SAMPLES(upsample_linear1d, 1, LINEARLY, how->align_corners, SCALES_1D)
DEFINE_SAMPLES(upsample_bilinear2d, 2, LINEARLY, how->align_corners, SCALES_2D)
DEFINE_SAMPLES(upsample_trilinear3d, 3, LINEARLY, how->align_corners, SCALES_3D)
