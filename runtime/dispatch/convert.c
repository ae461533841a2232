#include "runtime/dispatch/convert.h"

#include "runtime/platform/error.h"
#include "runtime/tensor/scalar.h"

static const struct {
    const char *name;
    size_t size;
    ow_type item; /* of a list that one number can fill */
} types[] = {
    [OW_TYPE_NONE] = {.name = "None"},
    [OW_TYPE_TENSOR] = {"Tensor", .size = sizeof(ow_tensor *)},
    [OW_TYPE_SCALAR] = {"Scalar", .size = sizeof(ow_scalar)},
    [OW_TYPE_BOOL] = {"bool", .size = sizeof(bool)},
    [OW_TYPE_INT] = {"int", .size = sizeof(int64_t)},
    [OW_TYPE_FLOAT] = {"float", .size = sizeof(double)},
    [OW_TYPE_STRING] = {"str", .size = sizeof(const char *)},
    [OW_TYPE_DTYPE] = {"ScalarType", .size = sizeof(ow_dtype)},
    [OW_TYPE_DEVICE] = {"Device", .size = sizeof(ow_device)},
    [OW_TYPE_STREAM] = {"Stream", .size = sizeof(ow_stream)},
    [OW_TYPE_LAYOUT] = {"Layout", .size = sizeof(ow_layout)},
    [OW_TYPE_MEMORY_FORMAT] = {"MemoryFormat", .size = sizeof(ow_memory_format)},
    [OW_TYPE_TENSORS] = {"Tensor[]", .size = sizeof(ow_tensors)},
    [OW_TYPE_SCALARS] = {"Scalar[]", .size = sizeof(ow_scalars)},
    [OW_TYPE_BOOLS] = {"bool[]", .size = sizeof(ow_bools), .item = OW_TYPE_BOOL},
    [OW_TYPE_INTS] = {"int[]", .size = sizeof(ow_ints), .item = OW_TYPE_INT},
    [OW_TYPE_FLOATS] = {"float[]", .size = sizeof(ow_floats), .item = OW_TYPE_FLOAT},
    [OW_TYPE_STRINGS] = {"str[]", .size = sizeof(ow_strings)},
    [OW_TYPE_TENSOR_LIST] = {.name = "Tensor[]"},
    [OW_TYPE_GENERATOR] = {"Generator", .size = sizeof(ow_generator *)},
};

/* None if it is no number. */
static ow_scalar as_number(const ow_value *value) {
    switch (value->type) {
    case OW_TYPE_SCALAR: return value->as.scalar;
    case OW_TYPE_BOOL: return ow_bool(value->as.boolean);
    case OW_TYPE_INT: return ow_int(value->as.integer);
    case OW_TYPE_FLOAT: return ow_float(value->as.real);
    default: return ow_none();
    }
}

const ow_value *owk_wrap_number(const ow_value *given, owk_wrapped_number *wrapped) {
    const ow_scalar number = as_number(given);
    if (!owk_is_number(number))
        return given;
    memset(wrapped, 0, sizeof *wrapped);
    wrapped->number = number;
    wrapped->storage.data = (char *)&wrapped->number.as;
    wrapped->storage.size = sizeof number.as;
    wrapped->storage.is_wrapped_number = true;
    wrapped->tensor.storage = &wrapped->storage;
    wrapped->tensor.dtype = owk_payload_dtype(number.kind);
    wrapped->value = ow_value_tensor(&wrapped->tensor);
    return &wrapped->value;
}

/* A number converts only upward: bool, int, float, Scalar. Anything else gives None. */
static ow_value convert_number(ow_scalar number, ow_type wanted) {
    if (wanted == OW_TYPE_SCALAR && number.kind != OW_SCALAR_NONE)
        return ow_value_scalar(number);
    if (number.kind == OW_SCALAR_BOOL && wanted == OW_TYPE_BOOL)
        return ow_value_bool(number.as.boolean);
    if (number.kind == OW_SCALAR_BOOL)
        number = ow_int(number.as.boolean);
    if (number.kind == OW_SCALAR_UINT)
        number = number.as.integer >= 0 ? ow_int(number.as.integer)
                                        : ow_float((double)number.as.unsigned_integer);
    if (number.kind == OW_SCALAR_INT && wanted == OW_TYPE_INT)
        return ow_value_int(number.as.integer);
    if (number.kind == OW_SCALAR_INT)
        number = ow_float((double)number.as.integer);
    if (number.kind == OW_SCALAR_FLOAT && wanted == OW_TYPE_FLOAT)
        return ow_value_float(number.as.real);
    return ow_value_none();
}

static ow_value repeat_number(ow_scalar number, const ow_parameter *wanted,
                              owk_converted *converted) {
    const ow_value item = convert_number(number, types[wanted->type].item);
    const size_t size = types[item.type].size, length = (size_t)wanted->length;
    if (item.type == OW_TYPE_NONE)
        return item;
    for (size_t i = 0; i < length; i++)
        memcpy((char *)&converted->repeated + i * size, &item.as, size);
    /* Every list has the layout of ow_ints. */
    return (ow_value){wanted->type, .as.ints = {converted->repeated.ints, length}};
}

static ow_value coerce(const ow_value *given, const ow_parameter *wanted,
                       owk_converted *converted) {
    if (given->type == OW_TYPE_TENSOR_LIST && given->as.tensor_list) {
        const ow_tensor_list *list = given->as.tensor_list;
        return ow_value_tensors((ow_tensors){(const ow_tensor *const *)list->items, list->size});
    }
    if (wanted->length > 0)
        return repeat_number(as_number(given), wanted, converted);
    return convert_number(as_number(given), wanted->type);
}

static bool is_none(const ow_value *value) {
    return value->type == OW_TYPE_NONE ||
           (value->type == OW_TYPE_SCALAR && value->as.scalar.kind == OW_SCALAR_NONE);
}

static ow_status refuse(const ow_value *given, const ow_parameter *wanted) {
    const ow_scalar number = as_number(given);
    const char *type = (size_t)given->type < OWK_COUNT(types) ? types[given->type].name : "unknown";
    return owk_fail(OW_ERROR_TYPE, "%s must be %s%s, not %s%s%s", wanted->name,
                    types[wanted->type].name, wanted->is_optional ? " or None" : "",
                    is_none(given) ? "None" : type, number.kind ? " " : "",
                    number.kind ? owk_scalar_text(number).text : "");
}

ow_status owk_convert_any(const owk_parameter *parameter, const ow_value *given,
                          owk_converted *converted, void *args) {
    const ow_parameter *wanted = &parameter->info;
    char *field = (char *)args + parameter->offset;
    const size_t size = parameter->is_pointed_to ? sizeof(void *) : types[wanted->type].size;
    if (is_none(given) && wanted->is_optional) {
        memset(field, 0, size); /* None is zero in every form */
        return OW_OK;
    }
    const ow_value *value = given;
    if (given->type != wanted->type || is_none(given)) {
        converted->value = coerce(given, wanted, converted);
        value = &converted->value;
        if (value->type != wanted->type)
            return refuse(given, wanted);
    }
    const void *payload = &value->as;
    memcpy(field, parameter->is_pointed_to ? (const void *)&payload : payload, size);
    return OW_OK;
}

ow_value owk_tagged_argument(const void *args, const owk_parameter *parameter) {
    static const char zeros[sizeof(ow_scalar)];
    const ow_type type = parameter->info.type;
    const void *payload = owk_argument(args, parameter);
    ow_value value = {.type = OW_TYPE_NONE};
    const size_t telling_bytes = type == OW_TYPE_SCALAR ? sizeof(ow_scalar_kind) : types[type].size;
    if (!payload || (parameter->info.is_optional && !parameter->is_pointed_to &&
                     memcmp(payload, zeros, telling_bytes) == 0))
        return value;
    value.type = type;
    memcpy(&value.as, payload, types[type].size);
    return value;
}
