#include "runtime/platform/error.h"
#include "runtime/tensor/scope.h"
#include "runtime/tensor/tensor.h"

ow_status owk_tensor_list_create(size_t size, ow_tensor_list **list) {
    if (size > SIZE_MAX / (2 * sizeof(ow_tensor *)))
        return owk_fail(OW_ERROR_OVERFLOW, "a list of %zu tensors is too long", size);
    ow_tensor_list *made = owk_new(sizeof *made + size * sizeof(ow_tensor *));
    if (!made)
        return OW_ERROR_OUT_OF_MEMORY;
    made->size = size;
    made->items = (ow_tensor **)(made + 1);
    for (size_t i = 0; i < size; i++)
        made->items[i] = NULL;
    *list = made;
    return OW_OK;
}

size_t ow_tensor_list_size(const ow_tensor_list *list) { return list ? list->size : 0; }

ow_tensor *ow_tensor_list_get(const ow_tensor_list *list, size_t index) {
    return list && index < list->size ? list->items[index] : NULL;
}

void ow_tensor_list_release(ow_tensor_list *list) {
    if (owk_any_scope_is_open())
        owk_scope_note_release(list, true);
    owk_tensor_list_drop(list);
}

void owk_tensor_list_drop(ow_tensor_list *list) {
    if (!list)
        return;
    for (size_t i = 0; i < list->size; i++)
        owk_tensor_drop(list->items[i]);
    owk_delete(list);
}

void owk_value_drop(ow_value *value) {
    if (value->type == OW_TYPE_TENSOR)
        owk_tensor_drop(value->as.tensor);
    else if (value->type == OW_TYPE_TENSOR_LIST)
        owk_tensor_list_drop(value->as.tensor_list);
    memset(value, 0, sizeof *value);
}
