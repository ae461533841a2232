/* Checks that an argument in its C form is a value of its schema type. */
#include "runtime/dispatch/operator.h"
#include "runtime/platform/error.h"
#include "runtime/tensor/scalar.h"

static ow_status check_presence(const ow_parameter *parameter, bool is_present) {
    if (is_present || parameter->is_optional)
        return OW_OK;
    return owk_fail(OW_ERROR_ARGUMENT, "%s must not be NULL or None", parameter->name);
}

/* Every enum has 0 for None. */
static ow_status check_enum(const ow_parameter *parameter, const void *value, uint32_t last) {
    uint32_t number;
    memcpy(&number, value, sizeof number);
    if (number > last)
        return owk_fail(OW_ERROR_ARGUMENT, "%s has the unknown enum value %" PRId32,
                        parameter->name, (int32_t)number);
    return check_presence(parameter, number != 0);
}

static bool is_item_present(const ow_parameter *parameter, const void *items, size_t index) {
    switch (parameter->type) {
    case OW_TYPE_TENSORS:
        return parameter->has_optional_items || ((ow_tensor *const *)items)[index];
    case OW_TYPE_STRINGS: return ((const char *const *)items)[index];
    case OW_TYPE_SCALARS: return owk_is_number(((const ow_scalar *)items)[index]);
    default: return true;
    }
}

static ow_status check_list(const ow_parameter *parameter, const void *value) {
    struct {
        const void *data;
        size_t size;
    } list; /* every list has this layout */
    memcpy(&list, value, sizeof list);
    if (list.size && !list.data)
        return owk_fail(OW_ERROR_ARGUMENT, "%s has %zu items but no data", parameter->name,
                        list.size);
    for (size_t i = 0; i < list.size; i++)
        if (!is_item_present(parameter, list.data, i))
            return owk_fail(OW_ERROR_ARGUMENT, "%s[%zu] must not be NULL or None", parameter->name,
                            i);
    return OW_OK;
}

ow_status owk_check_argument(const ow_parameter *parameter, const void *value) {
    switch (parameter->type) {
    case OW_TYPE_TENSOR: return check_presence(parameter, *(const ow_tensor *const *)value);
    case OW_TYPE_STRING: return check_presence(parameter, *(const char *const *)value);
    case OW_TYPE_SCALAR: return check_enum(parameter, value, OW_SCALAR_COMPLEX);
    case OW_TYPE_DTYPE: /* a registry's own rows leave gaps among the values */
        return check_enum(parameter, value,
                          owk_size_of(*(const ow_dtype *)value) ? OWK_DTYPE_LIMIT : 0);
    case OW_TYPE_LAYOUT: return check_enum(parameter, value, OW_LAYOUT_STRIDED);
    case OW_TYPE_MEMORY_FORMAT:
        return check_enum(parameter, value, OW_MEMORY_FORMAT_CHANNELS_LAST_3D);
    case OW_TYPE_DEVICE: return owk_check_device(*(const ow_device *)value);
    case OW_TYPE_TENSORS:
    case OW_TYPE_SCALARS:
    case OW_TYPE_BOOLS:
    case OW_TYPE_INTS:
    case OW_TYPE_FLOATS:
    case OW_TYPE_STRINGS: return check_list(parameter, value);
    default: return OW_OK;
    }
}
