#include <math.h>

#include "distance_reference.h"
#include "tests/reference/images.h"

static const double every_p[] = {2, 0, 1, INFINITY, 3, 0.5};

static double any_p(void) { return every_p[random_below(COUNT_OF(every_p))]; }

/* So large or so small that their squares and cubes are out of range. */
static array *extreme_points(ow_dtype dtype, ow_ints shape, bool are_large) {
    array *made = new_array(dtype, shape);
    const long double unit = are_large ? greatest_of(dtype) / 256 : 256 / greatest_of(dtype);
    for (int64_t at = 0; at < made->count; at++)
        set_number(made, at, real_number(random_between(-8, 8) * unit));
    return made;
}

static void try_points(ow_dtype dtype, ow_ints first, ow_ints second, double p) {
    try_cdist(any_images(dtype, first), any_images(dtype, second), p, NULL);
}

void cdist_samples(ow_dtype dtype) {
    for (int64_t i = 0; i < COUNT_OF(every_p); i++)
        try_points(dtype, OW_INTS(9, 3), OW_INTS(34, 3), every_p[i]);
    for (int i = 0; i < rounds(10); i++) {
        const int64_t length = random_below(7);
        try_points(dtype, OW_INTS(ONE_OF(int64_t, 1, 2), 1, random_below(7), length),
                   OW_INTS(ONE_OF(int64_t, 1, 3), random_below(7), length), any_p());
    }
    for (int i = 0; i < 4; i++)
        try_cdist(extreme_points(dtype, OW_INTS(2, 3), i % 2),
                  extreme_points(dtype, OW_INTS(3, 3), i % 2), 2 + (i > 1), &(int64_t){i % 3});
    if (wants_large_images(dtype)) {
        try_points(dtype, OW_INTS(260, 2), OW_INTS(270, 2), 1); /* threads, and several blocks */
        try_points(dtype, OW_INTS(9, 300), OW_INTS(2, 300), any_p()); /* deeper than a panel */
    }
    if (dtype != OW_FLOAT32)
        return;
    const ow_ints shape = OW_INTS(2, 2, 3);
    try_points(dtype, shape, shape, ONE_OF(double, -1, NAN));
    try_points(dtype, shape, OW_INTS(3), 2);
    try_points(dtype, shape, OW_INTS(2, 4), 2);
    try_points(dtype, shape, OW_INTS(3, 2, 3), 2);
    try_cdist(any_images(dtype, shape), any_images(dtype, shape), 2, &(int64_t){3});
    try_cdist(any_images(dtype, shape), any_images(OW_FLOAT64, shape), 2, NULL);
}

void pdist_samples(ow_dtype dtype) {
    try_pdist(any_images(dtype, OW_INTS(35, 3)), 2);
    for (int i = 0; i < rounds(10); i++)
        try_pdist(any_images(dtype, OW_INTS(random_below(12), random_below(7))), any_p());
    if (wants_large_images(dtype))
        try_pdist(any_images(dtype, OW_INTS(270, 2)), 2);
    try_pdist(any_images(dtype, OW_INTS(3, 2)), -1);
    try_pdist(any_images(dtype, OW_INTS(3, 2, 2)), 2);
}
