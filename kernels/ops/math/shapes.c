/* The refusals that are particular to one function. They are PyTorch's. */
#include "math_functions.h"

ow_status owk_elu_backward_check(const owk_call *call, const owk_map_input *inputs) {
    (void)call;
    return owk_map_check_invertible(&inputs[2], &inputs[5]);
}
