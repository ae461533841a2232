/* Both C and C++: a user's program, which prints the second smallest of three and its index. */
#include <opweave/opweave.h>

#include <stdio.h>

int main(void) {
    uint16_t bits[] = {0x4040, 0x3f80, 0x4000}; /* 3, 1 and 2 */
    ow_tensor *x, *value, *index;
    if (ow_tensor_wrap(bits, OW_BFLOAT16, OW_INTS(3), &x) != OW_OK ||
        ow_kthvalue(x, 2, 0, false, &value, &index) != OW_OK) {
        fprintf(stderr, "%s\n", ow_last_error());
        return 1;
    }
    printf("%#x at %d\n", (unsigned)*(const uint16_t *)ow_tensor_data(value),
           (int)*(const int64_t *)ow_tensor_data(index));
    ow_tensor_release(index);
    ow_tensor_release(value);
    ow_tensor_release(x);
    return 0;
}
