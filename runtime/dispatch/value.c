/* Tagged values. */
#include "runtime/platform/base.h"

#define VALUE(tag, member) ((ow_value){OW_TYPE_##tag, .as.member = (member)})

ow_value ow_value_none(void) { return (ow_value){.type = OW_TYPE_NONE}; }
ow_value ow_value_scalar(ow_scalar scalar) { return VALUE(SCALAR, scalar); }
ow_value ow_value_bool(bool boolean) { return VALUE(BOOL, boolean); }
ow_value ow_value_int(int64_t integer) { return VALUE(INT, integer); }
ow_value ow_value_float(double real) { return VALUE(FLOAT, real); }
ow_value ow_value_string(const char *string) { return VALUE(STRING, string); }
ow_value ow_value_dtype(ow_dtype dtype) { return VALUE(DTYPE, dtype); }
ow_value ow_value_device(ow_device device) { return VALUE(DEVICE, device); }
ow_value ow_value_stream(ow_stream stream) { return VALUE(STREAM, stream); }
ow_value ow_value_layout(ow_layout layout) { return VALUE(LAYOUT, layout); }
ow_value ow_value_generator(ow_generator *generator) { return VALUE(GENERATOR, generator); }
ow_value ow_value_tensors(ow_tensors tensors) { return VALUE(TENSORS, tensors); }
ow_value ow_value_scalars(ow_scalars scalars) { return VALUE(SCALARS, scalars); }
ow_value ow_value_bools(ow_bools bools) { return VALUE(BOOLS, bools); }
ow_value ow_value_ints(ow_ints ints) { return VALUE(INTS, ints); }
ow_value ow_value_floats(ow_floats floats) { return VALUE(FLOATS, floats); }
ow_value ow_value_strings(ow_strings strings) { return VALUE(STRINGS, strings); }

ow_value ow_value_memory_format(ow_memory_format memory_format) {
    return VALUE(MEMORY_FORMAT, memory_format);
}

ow_value ow_value_tensor(const ow_tensor *tensor) {
    return (ow_value){OW_TYPE_TENSOR, .as.tensor = (ow_tensor *)tensor};
}

void ow_value_release(ow_value *value) {
    if (!value)
        return;
    if (value->type == OW_TYPE_TENSOR)
        ow_tensor_release(value->as.tensor);
    else if (value->type == OW_TYPE_TENSOR_LIST)
        ow_tensor_list_release(value->as.tensor_list);
    memset(value, 0, sizeof *value);
}
