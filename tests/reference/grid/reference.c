/* Each point visits the pixels within its kernel's reach. The samples' coordinates are multiples of
 * a power of two, so that they are exact in any compute type. */
#include <math.h>

#include "grid_reference.h"
#include "tests/reference/images.h"

enum { BILINEAR, NEAREST, BICUBIC };
enum { ZEROS, BORDER, REFLECTION };

typedef struct neighbours {
    int count;
    long double positions[4], weights[4];
} neighbours;

static long double padded(const grid_sampler_2d_args *args, long double x, int64_t size) {
    const long double low = args->align_corners ? 0 : -0.5L, high = size - 1 - low;
    if (args->padding_mode == REFLECTION && !isfinite(x))
        return 0;
    while (args->padding_mode == REFLECTION && high > low && (x < low || x > high))
        x = 2 * (x < low ? low : high) - x;
    return args->padding_mode == ZEROS ? x : fminl(fmaxl(x, 0), size - 1);
}

static long double cubic_kernel(long double distance) {
    const long double d = fabsl(distance);
    return d <= 1 ? 1.25L * d * d * d - 2.25L * d * d + 1 : -0.75L * (d - 1) * (d - 2) * (d - 2);
}

static neighbours neighbours_of(const grid_sampler_2d_args *args, long double coordinate,
                                int64_t size) {
    const long double unit = (coordinate + 1) / 2;
    const long double x = args->align_corners ? unit * (size - 1) : unit * size - 0.5L;
    const long double moved = padded(args, x, size), below = floorl(moved);
    if (args->interpolation_mode == NEAREST)
        return (neighbours){1, {rintl(moved)}, {1}};
    if (args->interpolation_mode == BILINEAR)
        return (neighbours){2, {below, below + 1}, {below + 1 - moved, moved - below}};
    neighbours found = {.count = 4};
    for (int k = 0; k < 4; k++) {
        found.positions[k] = padded(args, floorl(x) + k - 1, size);
        found.weights[k] = cubic_kernel(floorl(x) + k - 1 - x);
    }
    return found;
}

static ow_status check(const grid_sampler_2d_args *args) {
    const array *input = args->input, *grid = args->grid;
    if (args->interpolation_mode < 0 || args->interpolation_mode > BICUBIC ||
        args->padding_mode < 0 || args->padding_mode > REFLECTION)
        return OW_ERROR_ARGUMENT;
    if (grid->dtype != input->dtype)
        return OW_ERROR_TYPE;
    const bool fits = input->ndim == 4 && input->shape[2] * input->shape[3] > 0 &&
                      grid->ndim == 4 && grid->shape[0] == input->shape[0] && grid->shape[3] == 2;
    return fits ? OW_OK : OW_ERROR_SHAPE;
}

ow_status grid_sampler_2d_reference(const grid_sampler_2d_args *args, result *results) {
    const array *input = args->input, *grid = args->grid;
    const ow_status status = check(args);
    if (status != OW_OK)
        return status;
    const int64_t channels = input->shape[1], height = input->shape[2], width = input->shape[3];
    const int64_t points = grid->shape[1] * grid->shape[2];
    weighted_sums sums = new_weighted_sums(
        input->dtype, OW_INTS(input->shape[0], channels, grid->shape[1], grid->shape[2]));
    for (int64_t point = 0; point < grid->count / 2; point++) {
        const neighbours columns = neighbours_of(args, number_at(grid, 2 * point).real, width),
                         rows = neighbours_of(args, number_at(grid, 2 * point + 1).real, height);
        for (int k = 0; k < rows.count * columns.count; k++) {
            const long double y = rows.positions[k / rows.count],
                              x = columns.positions[k % rows.count];
            const bool is_inside = y >= 0 && y < height && x >= 0 && x < width;
            const int64_t pixel = is_inside ? (int64_t)y * width + (int64_t)x : 0;
            for (int64_t c = 0, plane = point / points * channels; c < channels; c++, plane++)
                add_weighted(&sums, plane * points + point % points,
                             is_inside ? number_at(input, plane * height * width + pixel)
                                       : real_number(0),
                             rows.weights[k / rows.count] * columns.weights[k % rows.count]);
        }
    }
    results[0] = rounded_sums(&sums, 32);
    results[0].has_strides = true;
    return OW_OK;
}
