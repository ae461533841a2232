#include "fold_reference.h"

typedef struct window {
    int64_t size[2], taps[2], dilation[2], padding[2], stride[2];
} window;

static int64_t room_along(const window *own, int d) {
    return own->size[d] - 1 + 2 * own->padding[d] - (own->taps[d] - 1) * own->dilation[d];
}

static window any_window(void) {
    window own;
    for (int d = 0; d < 2; d++) {
        own.size[d] = random_between(1, d ? 20 : 6);
        own.taps[d] = one_in(10) ? 8 : random_between(1, 3);
        own.dilation[d] = ONE_OF(int, 1, 1, 2, 3);
        own.stride[d] = ONE_OF(int, 1, 1, 2, 3);
        own.padding[d] = ONE_OF(int, 0, 0, 1, 2);
        while (room_along(&own, d) < 0)
            own.padding[d]++;
    }
    return own;
}

static ow_ints pair(const int64_t *values) { return (ow_ints){values, 2}; }

/* A batch of -1 is none. */
static void try_window(ow_dtype dtype, window own, int64_t batch, int64_t channels, bool folds) {
    const int64_t positions =
        (room_along(&own, 0) / own.stride[0] + 1) * (room_along(&own, 1) / own.stride[1] + 1);
    const int64_t image[] = {batch, channels, own.size[0], own.size[1]},
                  columns[] = {batch, channels * own.taps[0] * own.taps[1], positions};
    const size_t skipped = batch < 0;
    array *self = folds ? patterned(dtype, (ow_ints){columns + skipped, 3 - skipped},
                                    is_integer(dtype) ? ANY_BITS : MODERATE)
                        : patterned(dtype, (ow_ints){image + skipped, 4 - skipped}, ANY_BITS);
    if (one_in(2))
        in_any_layout(self);
    if (folds)
        try_col2im(self, pair(own.size), pair(own.taps), pair(own.dilation), pair(own.padding),
                   pair(own.stride));
    else
        try_im2col(self, pair(own.taps), pair(own.dilation), pair(own.padding), pair(own.stride));
}

static void try_windows(ow_dtype dtype, bool folds) {
    for (int i = 0; i < 1 + rounds(12); i++)
        try_window(dtype, any_window(), ONE_OF(int, -1, 1, 2, 2, 0), ONE_OF(int, 1, 2, 9), folds);
    if (rounds(1) && (dtype == OW_FLOAT32 || dtype == OW_BFLOAT16)) /* several blocks, or tiles */
        try_window(dtype, (window){{6, 1030}, {2, 2}, {1, 3}, {1, 1}, {1, 2}}, 1, 1, folds);
}

void im2col_samples(ow_dtype dtype) {
    try_windows(dtype, false);
    const ow_ints zero = OW_INTS(0, 0), one = OW_INTS(1, 1), image = OW_INTS(2, 3, 3);
    try_im2col(new_array(dtype, OW_INTS(3, 3)), one, one, zero, one);
    try_im2col(new_array(dtype, OW_INTS(1, 0, 3, 3)), one, one, zero, one);
    try_im2col(new_array(dtype, image), OW_INTS(4, 1), one, zero, one);
    try_im2col(new_array(dtype, image), zero, one, zero, one);
    try_im2col(new_array(dtype, image), one, one, OW_INTS(0, -1), one);
    try_im2col(new_array(dtype, image), one, one, zero, OW_INTS(1, 1, 1));
    try_im2col(new_array(dtype, image), one, one, OW_INTS(INT64_C(1) << 40, INT64_C(1) << 40), one);
}

void col2im_samples(ow_dtype dtype) {
    try_windows(dtype, true);
    const ow_ints zero = OW_INTS(0, 0), one = OW_INTS(1, 1), two = OW_INTS(2, 2);
    try_col2im(new_array(dtype, OW_INTS(4)), two, two, one, zero, one);
    try_col2im(new_array(dtype, OW_INTS(5, 1)), two, two, one, zero, one);
    try_col2im(new_array(dtype, OW_INTS(4, 2)), two, two, one, zero, one);
    try_col2im(new_array(dtype, OW_INTS(4, 1)), zero, two, one, one, one);
    try_col2im(new_array(dtype, OW_INTS(4, 1)), two, two, zero, zero, one);
    try_col2im(new_array(dtype, OW_INTS(4, 1)), OW_INTS(2, INT64_MAX), two, one, zero, one);
}
