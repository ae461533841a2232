/* Each cell draws its own lengths and patterns from these, so the dtypes and operators that share a
 * kernel cover far more together than any one does. */
#include "ordering.h"

enum {
    LONGEST_NETWORK = 32,
    LONG_ROW = 1 << 16, /* from about here a row is sampled, and threads share it */
    THREADED_BYTES = 300 << 10,
};

typedef void try_slicing(array *self, int64_t dim);

int64_t any_rank(int64_t length) {
    const int64_t reach = ONE_OF(int64_t, 1, 10, 200, length, length);
    const int64_t offset = random_below(reach < length ? reach : length);
    return one_in(2) ? 1 + offset : length - offset;
}

static void try_dim(try_slicing *try_one, ow_dtype dtype, ow_ints shape, int64_t dim) {
    try_one(any_array(dtype, shape), one_in(2) ? dim : dim - (int64_t)shape.size);
}

/* About `count` slices, along the last dimension, the first or a middle one. */
static void try_slices(try_slicing *try_one, ow_dtype dtype, int64_t count, int64_t length) {
    switch (random_below(count == 1 ? 3 : 5)) {
    case 0:
    case 3: try_dim(try_one, dtype, OW_INTS(count, length), 1); break;
    case 1: try_dim(try_one, dtype, OW_INTS(length, count), 0); break;
    case 2:
        try_dim(try_one, dtype, count == 1 ? OW_INTS(length) : OW_INTS(2, count / 2, length),
                count == 1 ? 0 : 2);
        break;
    default: try_dim(try_one, dtype, OW_INTS(2, length, count / 2), 1);
    }
}

static int64_t near_power_of_two(int least, int most) {
    const int64_t power = INT64_C(1) << random_between(least, most);
    return power + (one_in(3) ? random_below(power) : random_between(-1, 1));
}

static void each_small_slicing(ow_dtype dtype, try_slicing *try_one) {
    for (int i = 0; i < rounds(24); i++) {
        const ow_ints shape = any_shape(1, 5, 5);
        try_dim(try_one, dtype, shape, random_below((int64_t)shape.size));
    }
    try_one(any_array(dtype, OW_INTS()), 0);
    try_one(any_array(dtype, OW_INTS()), -1);
    try_one(any_array(dtype, OW_INTS(0)), 0);
    try_one(any_array(dtype, OW_INTS(3, 0)), 0);
    try_one(any_array(dtype, OW_INTS(3, 0)), 1);
    try_one(any_array(dtype, OW_INTS(0, 0)), 1);
    try_one(any_array(dtype, any_shape(OW_MAX_DIMS, OW_MAX_DIMS, 1)), -1);

    try_one(any_array(dtype, OW_INTS()), 1);
    try_one(any_array(dtype, OW_INTS(2, 3)), 2);
    try_one(any_array(dtype, OW_INTS(2, 3)), ONE_OF(int64_t, -3, INT64_MIN, INT64_C(1) << 32));
}

void each_slicing(ow_dtype dtype, try_slicing *try_one) {
    each_small_slicing(dtype, try_one);

    int64_t lengths[LONGEST_NETWORK + 2];
    random_order(lengths, COUNT_OF(lengths));
    for (int i = 0; i < rounds(COUNT_OF(lengths)); i++)
        try_slices(try_one, dtype, near_power_of_two(3, 6), lengths[i] + 1);
    for (int i = 0; i < rounds(8); i++) /* too few to fill a vector's lanes */
        try_slices(try_one, dtype, random_between(1, 7), random_between(2, 70));
    for (int i = 0; i < rounds(4); i++)
        try_slices(try_one, dtype, near_power_of_two(3, 5), near_power_of_two(5, 8));
    for (int i = 0; i < rounds(12); i++)
        try_slices(try_one, dtype, random_between(1, 3), near_power_of_two(6, 11));
    for (int i = 0; i < rounds(2); i++)
        try_slices(try_one, dtype, random_between(1, 2), near_power_of_two(12, 14));

    for (int i = 0; i < rounds(1); i++) {
        const int64_t count = THREADED_BYTES / (size_of(dtype) < 4 ? 4 : size_of(dtype));
        const int64_t length =
            one_in(2) ? random_between(2, LONGEST_NETWORK) : near_power_of_two(5, 12);
        try_slices(try_one, dtype, count / length, length);
    }
    for (int i = 0; i < rounds(2); i++) {
        const int64_t length =
            i == 0 ? random_between(LONG_ROW + 2, 3 * LONG_ROW) : LONG_ROW + random_between(-1, 1);
        try_slices(try_one, dtype, i == 1 && one_in(4) ? 2 : 1, length);
    }
}
