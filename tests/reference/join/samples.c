#include "join_reference.h"
#include "tests/reference/promotion.h"

enum { BATCH = 64, LONGEST_PIECE = 256 << 10 };

#define LIST(...) ((arrays){(array *[]){__VA_ARGS__}, (size_t)COUNT_OF(((array *[]){__VA_ARGS__}))})

typedef void try_joining(arrays tensors, int64_t dim);

/* Mostly contiguous, since only plain rows are batched. */
static array *input(ow_dtype dtype, ow_ints shape) {
    array *made = patterned(dtype, shape, ANY_BITS);
    return one_in(3) ? in_any_layout(made) : made;
}

/* With `varied` a dimension, the inputs' lengths differ along it. The first two may be of other
 * dtypes. A long list repeats a few tensors. */
static arrays inputs(ow_dtype dtype, size_t count, ow_ints shape, int64_t varied) {
    ow_dtype dtypes[2] = {dtype, dtype};
    if (count > 1 && one_in(4))
        any_pair_promoting_to(dtype, &dtypes[0], &dtypes[1]);
    const arrays list = {(array **)allocate((int64_t)count, sizeof(array *)), count};
    ow_ints own;
    int64_t *sizes = new_ints(shape.size, &own);
    for (size_t i = 0; i < count; i++) {
        for (int64_t d = 0; d < (int64_t)shape.size; d++)
            sizes[d] = d == varied ? random_between(0, 5) : shape.data[d];
        list.data[i] = i < 7 ? input(i < 2 ? dtypes[i] : dtype, own) : list.data[random_below(7)];
    }
    return list;
}

static void each_joining(ow_dtype dtype, try_joining *try_one, bool stacks) {
    try_one(LIST(input(dtype, OW_INTS(2, 3)), input(dtype, OW_INTS(2, 3))), 1);
    for (int i = 0; i < rounds(30); i++) {
        const ow_ints shape = any_shape(!stacks, 4, i % 2 ? 4 : 8);
        const int64_t ndim = (int64_t)shape.size + stacks, dim = random_below(ndim);
        try_one(inputs(dtype, (size_t)random_between(1, 4), shape, stacks ? -1 : dim),
                one_in(2) ? dim : dim - ndim);
    }
    for (int64_t dim = 0; dim < 2; dim++)
        try_one(inputs(dtype, (size_t)random_between(BATCH, 3 * BATCH), OW_INTS(3, 4),
                       stacks ? -1 : dim),
                dim);
    for (int i = 0; i < rounds(size_of(dtype) >= 4); i++) { /* many bands, on several threads */
        array *column = patterned(dtype, OW_INTS(LONGEST_PIECE / 2 / size_of(dtype), 1), ANY_BITS);
        try_one(LIST(column, patterned(dtype, shape_of(column), ANY_BITS), column), 1);
    }
    try_one(LIST(input(dtype, OW_INTS(2, 3)), input(dtype, OW_INTS(3, 2))), 0);
    try_one(LIST(input(dtype, OW_INTS(2, 3)), input(dtype, OW_INTS(2))), 0);
    try_one(LIST(input(dtype, OW_INTS(2, 3))), ONE_OF(int64_t, 2 + stacks, -3 - stacks));
    try_one(LIST(input(dtype, OW_INTS()), input(dtype, OW_INTS())), 0);
    try_one(LIST(input(dtype, any_shape(OW_MAX_DIMS, OW_MAX_DIMS, 1))), -1);
    try_one(LIST(input(dtype, OW_INTS(0)), input(dtype, OW_INTS(2, 3)), input(dtype, OW_INTS(0))),
            -1);
    try_one(LIST(input(dtype, OW_INTS(0)), input(dtype, OW_INTS(0))), 1);
    try_one(LIST(input(OW_UINT64, OW_INTS(2)), input(OW_INT8, OW_INTS(2))), 0);
    if (dtype == OW_FLOAT32)
        try_one((arrays){0}, 0);
}

void cat_samples(ow_dtype dtype) {
    each_joining(dtype, try_cat, false);
    try_cat(LIST(input(OW_BOOL, OW_INTS(2, 2)), input(dtype, OW_INTS(0))), 0);
    for (int i = 0; i < rounds(size_of(dtype) >= 8); i++)
        try_cat(LIST(input(dtype, OW_INTS(3)),
                     patterned(dtype, OW_INTS(LONGEST_PIECE / size_of(dtype) + 1), ANY_BITS),
                     input(dtype, OW_INTS(2))),
                0);
}

void stack_samples(ow_dtype dtype) { each_joining(dtype, try_stack, true); }
