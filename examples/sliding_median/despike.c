#include <stdio.h>

#include "smooth_ops.h"

int main(void) {
    float readings[] = {1, 2, 90, 4, 5, -70, 7};
    ow_tensor *signal = NULL, *medians = NULL;
    if (ow_register(smooth_registry()) != OW_OK ||
        ow_tensor_wrap(readings, OW_FLOAT32, OW_INTS(7), &signal) != OW_OK ||
        smooth_sliding_median(signal, 3, -1, &medians, NULL) != OW_OK) {
        fprintf(stderr, "%s\n", ow_last_error());
        return 1;
    }
    const float *data = ow_tensor_data(medians);
    for (int64_t i = 0; i < ow_tensor_numel(medians); i++)
        printf("%s%g", i ? " " : "", data[i]);
    printf("\n");

    const ow_value arguments[] = {ow_value_tensor(signal), ow_value_int(8)};
    if (ow_call("sliding_median", arguments, 2, NULL, 0, NULL, 0) != OW_OK)
        printf("%s\n", ow_last_error());
    ow_tensor_release(medians);
    ow_tensor_release(signal);
    return 0;
}
