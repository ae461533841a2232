/* The smallest use of an installed Opweave:
 *
 *     cc median.c $(pkg-config --cflags --libs opweave) && ./a.out
 */
#include <opweave/opweave.h>

#include <stdio.h>

int main(void) {
    float data[] = {3, 1, 2, 9, 7, 8};
    ow_tensor *x, *values, *indices, *padded;
    ow_tensor_wrap(data, OW_FLOAT32, OW_INTS(2, 3), &x); /* borrows; no copy */
    if (ow_median_dim(x, 1, false, &values, &indices) != OW_OK) {
        fprintf(stderr, "%s\n", ow_last_error());
        return 1;
    }
    const float *medians = ow_tensor_data(values);
    printf("medians: %g %g\n", medians[0], medians[1]);

    ow_constant_pad_nd(x, OW_INTS(1, 1), ow_float(0.5), &padded); /* or ow_bool, ow_int, ow_uint */
    const float *row = ow_tensor_data(padded);
    printf("first padded row: %g %g %g %g %g\n", row[0], row[1], row[2], row[3], row[4]);

    ow_tensor_release(padded);
    ow_tensor_release(indices);
    ow_tensor_release(values);
    ow_tensor_release(x);
    return 0;
}
