#include <opweave/opweave.h>
#include <stdio.h>

int main(void) {
    uint8_t bits[] = {130, 125, 127, 140, 128}; /* 8, 0.25, 1, 8192 and 2 */
    ow_tensor *scales = NULL, *median = NULL;
    ow_scalar value;
    if (ow_tensor_wrap(bits, OW_FLOAT8_E8M0FNU, OW_INTS(5), &scales) != OW_OK ||
        ow_kthvalue(scales, 3, 0, false, &median, NULL) != OW_OK ||
        ow_tensor_get(median, OW_INTS(), &value) != OW_OK) {
        fprintf(stderr, "%s\n", ow_last_error());
        return 1;
    }
    printf("the median scale is %g\n", value.as.real);
    ow_tensor_release(median);
    ow_tensor_release(scales);
    return 0;
}
