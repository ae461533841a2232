#include <math.h>

#include "grid_reference.h"
#include "tests/reference/images.h"

/* Many fall on pixels, on the edges between them, or outside the image. */
static array *any_grid(ow_dtype dtype, ow_ints shape) {
    array *made = new_array(dtype, shape);
    for (int64_t at = 0; at < made->count; at++)
        set_number(made, at, real_number(random_between(-20, 20) / (one_in(8) ? 4.0L : 16.0L)));
    if (made->count > 0 && one_in(3))
        set_number(made, random_below(made->count), real_number(ONE_OF(double, NAN, INFINITY)));
    return one_in(2) ? made : in_any_layout(made);
}

static void try_shapes(ow_dtype dtype, ow_ints images, ow_ints grid, int64_t interpolation,
                       int64_t padding) {
    try_grid_sampler_2d(any_images(dtype, images), any_grid(dtype, grid), interpolation, padding,
                        one_in(2));
}

void grid_sampler_2d_samples(ow_dtype dtype) {
    const ow_ints images = OW_INTS(2, 3, 4, 5), grid = OW_INTS(2, 3, 7, 2);
    for (int modes = 0; modes < 9; modes++)
        try_shapes(dtype, images, grid, modes / 3, modes % 3);
    for (int i = 0; i < rounds(12); i++)
        try_shapes(dtype, OW_INTS(2, random_below(11), random_between(1, 6), random_between(1, 6)),
                   OW_INTS(2, random_below(4), random_between(1, 30), 2), random_below(3),
                   random_below(3));
    if (wants_large_images(dtype))
        try_shapes(dtype, OW_INTS(2, 9, 20, 30), OW_INTS(2, 30, 33, 2), 0, 0); /* threads */
    if (dtype != OW_FLOAT32)
        return;
    try_shapes(dtype, images, grid, ONE_OF(int64_t, -1, 3), 0);
    try_shapes(dtype, images, grid, 0, ONE_OF(int64_t, -1, 3));
    try_shapes(dtype, OW_INTS(2, 3, 0, 5), grid, 0, 0);
    try_shapes(dtype, OW_INTS(3, 4, 5), grid, 0, 0);
    try_shapes(dtype, images, OW_INTS(1, 3, 7, 2), 0, 0);
    try_shapes(dtype, images, OW_INTS(2, 3, 7, 3), 0, 0);
    try_grid_sampler_2d(any_images(dtype, images), any_grid(OW_FLOAT64, grid), 0, 0, false);
}
