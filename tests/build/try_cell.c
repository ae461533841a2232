/* Usage: try_cell OPERATOR DTYPE. Calls one of a few operators, and prints how it went. */
#include <opweave/opweave.h>

#include <stdio.h>
#include <string.h>

static ow_status call(const char *name, ow_tensor *x) {
    if (strcmp(name, "kthvalue") == 0)
        return ow_kthvalue(x, 2, 0, false, NULL, NULL);
    if (strcmp(name, "view") == 0)
        return ow_view(x, OW_INTS(2, 2), NULL);
    if (strcmp(name, "resize_as_") == 0)
        return ow_resize_as_(x, x, OW_MEMORY_FORMAT_NONE, NULL);
    const ow_value self = ow_value_tensor(x);
    return ow_call(name, &self, 1, NULL, 0, NULL, 0);
}

int main(int argc, char **argv) {
    double zeros[8] = {0};
    ow_dtype dtype;
    ow_tensor *x;
    if (argc != 3 || ow_dtype_from_name(argv[2], &dtype) != OW_OK ||
        ow_tensor_wrap(zeros, dtype, OW_INTS(4), &x) != OW_OK)
        return 2;
    const ow_status status = call(argv[1], x);
    printf("%s%s%s", ow_status_name(status), status == OW_OK ? "" : " ", ow_last_error());
    ow_tensor_release(x);
    return 0;
}
