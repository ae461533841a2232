#include "runtime/tensor/origin.h"

#include "runtime/tensor/device.h"

void owk_storage_pin(owk_storage *storage) {
    owk_storage_retain(storage);
    owk_count_up(&storage->exports);
}

void owk_storage_unpin(owk_storage *storage) {
    owk_count_down(&storage->exports);
    owk_storage_release(storage);
}

static void release_origin(void *origin) { owk_storage_unpin(origin); }

owk_storage *owk_storage_origin(owk_storage *storage) {
    return storage->release == release_origin ? storage->release_context : storage;
}

bool owk_storage_contains(const owk_storage *outer, const owk_storage *inner) {
    const uintptr_t start = (uintptr_t)inner->data - (uintptr_t)outer->data;
    return owk_same_device(outer->device, inner->device) && inner->size <= outer->size &&
           (inner->size == 0 || start <= (uintptr_t)(outer->size - inner->size));
}

ow_status owk_attach_to_origin(ow_tensor **borrowed, owk_storage *exported) {
    ow_tensor *tensor = *borrowed;
    owk_storage *part = tensor->storage, *origin = owk_storage_origin(exported);
    if (part->size == origin->size && part->is_read_only == origin->is_read_only) {
        OWK_TRY(
            owk_tensor_view(origin, tensor->dtype, &tensor->geometry, tensor->offset, borrowed));
        owk_tensor_drop(tensor);
        return OW_OK;
    }
    /* A storage of its own keeps resize_ and as_strided within what was lent, and keeps its flag.
     */
    owk_storage_pin(origin);
    part->release = release_origin;
    part->release_context = origin;
    return OW_OK;
}
