#include "tests/reference/images.h"
#include "tests/reference/pool/pooling.h"

/* Calls one kernel's try_ function. */
typedef void attempt(const pooling *how);

typedef struct kind {
    int rank;
    bool is_max, is_adaptive, is_backward;
    attempt *try_one;
} kind;

/* Ties are what a maximum gets wrong, and large integers what an average does. */
static array *any_input(const kind *of, ow_dtype dtype, ow_ints shape) {
    const bool is_exact = of->is_max || is_integer(dtype);
    if (is_exact && one_in(2))
        return in_any_layout(
            patterned(dtype, shape, ONE_OF(pattern, FEW_VALUES, SPECIAL, NUMBERS)));
    return any_images(dtype, shape);
}

/* Gives a backward its gradient and indices, from the forward's reference. */
static pooling completed(const kind *of, pooling how) {
    how.rank = of->rank;
    how.is_max = of->is_max;
    how.is_adaptive = of->is_adaptive;
    if (of->rank == 1 || of->is_max || of->is_adaptive)
        how.divisor_override = NULL;
    if (of->is_backward) {
        result forward[2] = {{.tensor = how.self}, {.tensor = how.self}};
        (void)pool(&how, forward);
        how.grad_output = any_images(how.self->dtype, shape_of(forward[0].tensor));
        how.indices = forward[1].tensor;
    }
    return how;
}

static void try_pooling(const kind *of, pooling how) {
    how = completed(of, how);
    of->try_one(&how);
}

static pooling any_pooling(const kind *of, ow_dtype dtype) {
    static const int64_t divisors[] = {1, 4, -3};
    ow_ints shape = any_image_shape(of->rank);
    pooling how = {.ceil_mode = one_in(2),
                   .count_include_pad = one_in(2),
                   .divisor_override = one_in(4) ? &divisors[random_below(3)] : NULL};
    const size_t rank = (size_t)of->rank;
    int64_t *kernel = new_ints(rank, &how.kernel_size), *stride = new_ints(rank, &how.stride),
            *padding = new_ints(rank, &how.padding), *dilation = new_ints(rank, &how.dilation),
            *outputs = new_ints(rank, &how.output_size);
    for (size_t d = 0; d < rank; d++) {
        const int64_t size = shape.data[2 + d];
        kernel[d] = random_between(1, size < 7 ? size + one_in(4) : 7);
        stride[d] = random_between(1, 3);
        padding[d] = random_between(0, kernel[d] / 2);
        dilation[d] = one_in(4) ? 2 : 1;
        outputs[d] = random_between(1, size + 2);
    }
    how.stride.size = one_in(6) ? 0 : rank;
    if (one_in(5))
        shape = (ow_ints){shape.data + 1, shape.size - 1};
    how.self = any_input(of, dtype, shape);
    return how;
}

/* [1, channels, depth, height, width], less the dimensions that the rank lacks. Its windows are as
 * large, and about as many, whether they slide or adapt. */
static pooling large_pooling(const kind *of, ow_dtype dtype, int64_t channels, ow_ints sides,
                             ow_ints kernel, int64_t stride) {
    const size_t rank = (size_t)of->rank;
    pooling how = {.count_include_pad = one_in(2)};
    ow_ints shape;
    int64_t *sizes = new_ints(rank + 2, &shape), *window = new_ints(rank, &how.kernel_size),
            *padding = new_ints(rank, &how.padding), *outputs = new_ints(rank, &how.output_size);
    const int64_t depth = channels * product_of(sides) < 200 ? 2 : 1;
    sizes[0] = 1;
    sizes[1] = channels;
    for (size_t d = 0; d < rank; d++) {
        const bool is_given = d + 2 >= rank;
        sizes[2 + d] = is_given ? sides.data[d + 2 - rank] : depth;
        window[d] = is_given ? kernel.data[d + 2 - rank] : depth;
        padding[d] = window[d] > 2;
        outputs[d] = (sizes[2 + d] - window[d]) / stride + 1;
    }
    *new_ints(1, &how.stride) = stride;
    *new_ints(1, &how.dilation) = 1;
    how.self = any_images(dtype, shape);
    return how;
}

static void try_large(const kind *of, ow_dtype dtype) {
    static const struct {
        int64_t channels, sides[2], kernel[2], stride;
    } regimes[] = {
        {2, {13, 2600}, {3, 3}, 2},    /* threads, and several strips */
        {1, {1, 4200}, {1, 2}, 1},     /* inner strips, which share a table */
        {2, {2, 150}, {2, 40}, 37},    /* too wide for a table */
        {1, {1, 4500}, {1, 4400}, 99}, /* and for a buffer */
        {2, {70, 9}, {68, 2}, 2},      /* more rows than a batch of taps */
        {16, {66, 5}, {2, 2}, 2},      /* whole vectors of channels, in a table */
        {36, {9, 11}, {9, 9}, 2},      /* and more pixels */
        {1, {1, 90}, {1, 70}, 1},      /* which a backward has too */
        {1100, {1, 66}, {1, 66}, 3},   /* and more channels than a piece */
    };
    for (int64_t i = 0; i < COUNT_OF(regimes); i++)
        if ((of->rank == 2 || one_in(3)) && wants_large_images(dtype))
            try_pooling(of, large_pooling(of, dtype, regimes[i].channels,
                                          (ow_ints){regimes[i].sides, 2},
                                          (ow_ints){regimes[i].kernel, 2}, regimes[i].stride));
}

static pooling simple_pooling(const kind *of, ow_dtype dtype) {
    return large_pooling(of, dtype, 2, OW_INTS(4, 6), OW_INTS(2, 2), 2);
}

static void try_refusals(const kind *of, ow_dtype dtype) {
    for (int i = 0; i < 7 && rounds(1); i++) {
        pooling how = completed(of, simple_pooling(of, dtype));
        const ow_ints four = OW_INTS(1, 1, 1, 1),
                      negative = {OW_INTS(-1, -1, -1).data, (size_t)of->rank};
        switch (i) {
        case 0: how.self = patterned(dtype, OW_INTS(3), MODERATE); break;
        case 1:
            how.self = patterned(dtype, with_sides(shape_of(how.self), OW_INTS(0)), MODERATE);
            break;
        case 2: how.kernel_size = how.output_size = four; break;
        case 3: how.stride = how.output_size = negative; break;
        case 4: *new_ints(1, &how.padding) = ONE_OF(int64_t, 2, -1, INT64_MAX); break;
        case 5: how.grad_output = patterned(dtype, shape_of(how.self), MODERATE); break;
        default:
            if (of->is_max && of->is_backward)
                set_integer(how.indices, how.indices->count - 1,
                            ONE_OF(int64_t, -2, 48, INT64_MAX));
        }
        of->try_one(&how);
    }
}

/* The mean is in range, though the sum is not. */
static void try_huge_mean(const kind *of, ow_dtype dtype) {
    pooling how = simple_pooling(of, dtype);
    for (int64_t at = 0; at < how.self->count; at++)
        set_number(how.self, at, real_number(greatest_of(dtype) * 0.75L));
    try_pooling(of, how);
}

static void try_kind(kind of, ow_dtype dtype) {
    try_pooling(&of, simple_pooling(&of, dtype));
    for (int i = 0; i < rounds(8); i++)
        try_pooling(&of, any_pooling(&of, dtype));
    if (!of.is_max && !of.is_backward && kind_of(dtype) != COMPLEX)
        try_huge_mean(&of, dtype);
    if (of.is_backward) /* inputs with no gradient, and runs of them with the same one */
        try_pooling(&of, large_pooling(&of, dtype, 2, OW_INTS(10, 6), OW_INTS(5, 6), 5));
    if (dtype == OW_FLOAT32)
        try_refusals(&of, dtype);
    try_large(&of, dtype);
}

/* Defines NAME_samples. The kernel's arguments are expressions of `how`. */
#define DEFINE_SAMPLES(name, traits, ...)                                                          \
    static void attempt_##name(const pooling *how) { try_##name(__VA_ARGS__); }                    \
    void name##_samples(ow_dtype dtype) {                                                          \
        try_kind((kind){traits, .try_one = attempt_##name}, dtype);                                \
    }

#define SLIDING(rank, is_max, is_backward) rank, is_max, false, is_backward
#define ADAPTIVE(rank, is_max, is_backward) rank, is_max, true, is_backward
#define WINDOW how->self, how->kernel_size, how->stride, how->padding
#define AVERAGE WINDOW, how->ceil_mode, how->count_include_pad, how->divisor_override
#define MAXIMUM WINDOW, how->dilation, how->ceil_mode

DEFINE_SAMPLES(avg_pool1d, SLIDING(1, false, false), WINDOW, how->ceil_mode, how->count_include_pad)
DEFINE_SAMPLES(avg_pool2d, SLIDING(2, false, false), AVERAGE)
DEFINE_SAMPLES(avg_pool2d_backward, SLIDING(2, false, true), how->grad_output, AVERAGE)
DEFINE_SAMPLES(avg_pool3d, SLIDING(3, false, false), AVERAGE)
DEFINE_SAMPLES(avg_pool3d_backward, SLIDING(3, false, true), how->grad_output, AVERAGE)
DEFINE_SAMPLES(max_pool2d, SLIDING(2, true, false), MAXIMUM)
DEFINE_SAMPLES(max_pool2d_backward, SLIDING(2, true, true), how->grad_output, MAXIMUM, how->indices)
DEFINE_SAMPLES(max_pool3d, SLIDING(3, true, false), MAXIMUM)
DEFINE_SAMPLES(max_pool3d_backward, SLIDING(3, true, true), how->grad_output, MAXIMUM, how->indices)
DEFINE_SAMPLES(adaptive_avg_pool1d, ADAPTIVE(1, false, false), how->self, how->output_size)
DEFINE_SAMPLES(adaptive_avg_pool2d, ADAPTIVE(2, false, false), how->self, how->output_size)
DEFINE_SAMPLES(adaptive_avg_pool2d_backward, ADAPTIVE(2, false, true), how->grad_output, how->self)
DEFINE_SAMPLES(adaptive_avg_pool3d, ADAPTIVE(3, false, false), how->self, how->output_size)
DEFINE_SAMPLES(adaptive_avg_pool3d_backward, ADAPTIVE(3, false, true), how->grad_output, how->self)
DEFINE_SAMPLES(adaptive_max_pool2d, ADAPTIVE(2, true, false), how->self, how->output_size)
DEFINE_SAMPLES(adaptive_max_pool2d_backward, ADAPTIVE(2, true, true), how->grad_output, how->self,
               how->indices)
DEFINE_SAMPLES(adaptive_max_pool3d, ADAPTIVE(3, true, false), how->self, how->output_size)
DEFINE_SAMPLES(adaptive_max_pool3d_backward, ADAPTIVE(3, true, true), how->grad_output, how->self,
               how->indices)
