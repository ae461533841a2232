/* Both C and C++: exits with 0 if lists that are written in place hold what they should. */
#include <opweave/opweave.h>

static int64_t digits(ow_ints list) {
    int64_t number = 0;
    for (size_t i = 0; i < list.size; i++)
        number = 10 * number + list.data[i];
    return 10 * number + (int64_t)list.size;
}

static double last_float(ow_floats list) { return list.data[list.size - 1]; }
static const ow_tensor *last_tensor(ow_tensors list) { return list.data[list.size - 1]; }

int main(void) {
    int evaluations = 0;
    const int64_t once = digits(OW_INTS(++evaluations));
    const size_t unsigned_size = 3;
    ow_tensor *x;
    if (ow_tensor_empty(OW_INT8, OW_INTS(2, unsigned_size), ow_cpu(), &x) != OW_OK)
        return 1;
    const bool is_right = digits(ow_tensor_shape(x)) == 232 && digits(OW_INTS()) == 0 &&
                          once == 11 && evaluations == 1 && last_float(OW_FLOATS(1, 0.5)) == 0.5 &&
                          last_tensor(OW_TENSORS(x, x)) == x;
    ow_tensor_release(x);
    return is_right ? 0 : 1;
}
