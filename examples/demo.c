/* A tour of Opweave, on dtypes that libraries tend to leave out. `./dev demo` runs it. */
#include <opweave/opweave.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 9, HEIGHT = 11, WIDTH = 30 };

static void check(ow_status status) {
    if (status != OW_OK) {
        fprintf(stderr, "%s: %s\n", ow_status_name(status), ow_last_error());
        exit(EXIT_FAILURE);
    }
}

static ow_scalar element(const ow_tensor *tensor, ow_ints index) {
    ow_scalar value;
    check(ow_tensor_get(tensor, index, &value));
    return value;
}

static void print_matrix(const char *title, const ow_tensor *matrix) {
    const int64_t rows = ow_tensor_shape(matrix).data[0], columns = ow_tensor_shape(matrix).data[1];
    printf("  %s: %s [%" PRId64 ", %" PRId64 "]\n", title, ow_dtype_name(ow_tensor_dtype(matrix)),
           rows, columns);
    for (int64_t row = 0; row < rows; row++) {
        printf("   ");
        for (int64_t column = 0; column < columns; column++) {
            const ow_scalar value = element(matrix, OW_INTS(row, column));
            if (value.kind == OW_SCALAR_BOOL)
                printf(" %c", value.as.boolean ? '#' : '.');
            else
                printf(" %4g", value.as.real);
        }
        printf("\n");
    }
}

/* A new tensor of any dtype, from floats. */
static ow_tensor *from_floats(float *data, ow_ints shape, ow_dtype dtype) {
    ow_tensor *borrowed, *cast;
    check(ow_tensor_wrap(data, OW_FLOAT32, shape, &borrowed));
    check(ow_to_copy(borrowed, dtype, NULL, OW_MEMORY_FORMAT_NONE, &cast));
    ow_tensor_release(borrowed);
    return cast;
}

static void pad_a_mask(void) {
    puts("Padding a bool mask");
    bool data[] = {true, false, false, false, true, false};
    ow_tensor *mask, *framed;
    check(ow_tensor_wrap(data, OW_BOOL, OW_INTS(2, 3), &mask));
    check(ow_pad(mask, OW_INTS(2, 2, 1, 1), "constant", ow_bool(true), &framed));
    print_matrix("mask", mask);
    print_matrix("padded with true", framed);
    ow_tensor_release(framed);
    ow_tensor_release(mask);
}

static void view_and_resize_halves(void) {
    puts("\nViewing and resizing half tensors");
    ow_tensor *halves = from_floats((float[]){0.5F, 1, 1.5F, 2, 2.5F, 3}, OW_INTS(6), OW_FLOAT16);
    ow_tensor *view, *model;
    check(ow_view(halves, OW_INTS(2, -1), &view));
    print_matrix("a view of six", view);

    check(ow_tensor_empty(OW_FLOAT16, OW_INTS(2, 4), ow_cpu(), &model));
    check(ow_resize_as_(halves, model, OW_MEMORY_FORMAT_NONE, NULL));
    check(ow_tensor_set(view, OW_INTS(0, 0), ow_float(-8)));
    print_matrix("grown, then written through that view", halves);
    ow_tensor_release(model);
    ow_tensor_release(view);
    ow_tensor_release(halves);
}

static float random_fraction(void) {
    static uint32_t state = 2;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 24) / 256;
}

/* A bright ring, under grain, dead and hot pixels, and a trail that moves from frame to frame. */
static float expose(int frame, int y, int x) {
    const int dy = 2 * y - (HEIGHT - 1), dx = x - WIDTH / 2, squared = dy * dy + dx * dx;
    const float scene = squared > 36 && squared < 100 ? 0.875F : 0.125F;
    if (x == 2 * y + 3 * frame)
        return 1;
    if (random_fraction() < 0.25F)
        return random_fraction();
    return scene + (random_fraction() - 0.5F) / 4;
}

static char shade(ow_scalar brightness) {
    static const char shades[] = " +o##";
    return shades[(int)(brightness.as.real * 4)];
}

static void stack_frames(void) {
    static float exposures[FRAMES * HEIGHT * WIDTH];
    for (int i = 0; i < FRAMES * HEIGHT * WIDTH; i++)
        exposures[i] = expose(i / (HEIGHT * WIDTH), i / WIDTH % HEIGHT, i % WIDTH);
    ow_tensor *frames = from_floats(exposures, OW_INTS(FRAMES, HEIGHT, WIDTH), OW_BFLOAT16);
    ow_tensor *stacked;
    check(ow_median_dim(frames, 0, false, &stacked, NULL));

    printf("\nMedian-stacking %d noisy %s frames\n", FRAMES, ow_dtype_name(OW_BFLOAT16));
    printf("   %-*s    the median of them all\n", WIDTH, "the first");
    for (int y = 0; y < HEIGHT; y++) {
        char noisy[WIDTH + 1] = "", clean[WIDTH + 1] = "";
        for (int x = 0; x < WIDTH; x++) {
            noisy[x] = shade(element(frames, OW_INTS(0, y, x)));
            clean[x] = shade(element(stacked, OW_INTS(y, x)));
        }
        printf("  |%s|  |%s|\n", noisy, clean);
    }
    ow_tensor_release(stacked);
    ow_tensor_release(frames);
}

static void make_a_mistake(void) {
    puts("\nPadding uint8 with 300");
    ow_tensor *bytes = from_floats((float[]){1, 2}, OW_INTS(2), OW_UINT8);
    const ow_status status = ow_constant_pad_nd(bytes, OW_INTS(1, 1), ow_int(300), NULL);
    printf("  %s: %s\n", ow_status_name(status), ow_last_error());
    ow_tensor_release(bytes);
}

int main(void) {
    pad_a_mask();
    view_and_resize_halves();
    stack_frames();
    make_a_mistake();
    return EXIT_SUCCESS;
}
