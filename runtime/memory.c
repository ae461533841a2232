#include "runtime/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/cuda.h"
#include "runtime/device.h"
#include "runtime/error.h"

enum {
    OBJECT_ALIGNMENT = 16,
    CACHE_LINE = 64,
    HUGE_PAGE = 2 << 20,
};

static void *default_allocate(void *context, size_t size, size_t alignment, ow_device device,
                              ow_stream stream) {
    (void)context;
    if (!owk_is_cpu(device))
        return owk_cuda_allocate(size, device.index, stream);
    if (alignment <= _Alignof(max_align_t))
        return malloc(size);
    /* Faulting in small pages would cost more than most kernels do. */
    const bool is_large = size >= HUGE_PAGE && alignment <= HUGE_PAGE;
    void *block;
    if (posix_memalign(&block, is_large ? HUGE_PAGE : alignment, size) != 0)
        return NULL;
    if (is_large)
        madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static void default_release(void *context, void *block, size_t size, size_t alignment,
                            ow_device device, ow_stream stream) {
    (void)context, (void)size, (void)alignment;
    if (owk_is_cpu(device))
        free(block);
    else
        owk_cuda_release(block, device.index, stream);
}

static const ow_allocator default_allocator = {NULL, default_allocate, default_release};
static ow_allocator current = {NULL, default_allocate, default_release};

const ow_allocator *ow_default_allocator(void) { return &default_allocator; }

ow_status ow_set_allocator(const ow_allocator *allocator) {
    if (allocator && (!allocator->allocate || !allocator->release))
        return owk_fail(OW_ERROR_ARGUMENT,
                        "ow_set_allocator: allocate and release must both be set");
    ow_trim_scratch();
    current = allocator ? *allocator : default_allocator;
    return OW_OK;
}

static ow_status refuse(size_t size, ow_device device) {
    return owk_fail(OW_ERROR_OUT_OF_MEMORY, "cannot allocate %zu bytes on %s", size,
                    owk_device_text(device).text);
}

ow_status owk_allocate(size_t size, ow_device device, owk_block *block) {
    const size_t alignment = size < 4 * (size_t)CACHE_LINE ? OBJECT_ALIGNMENT : CACHE_LINE;
    const ow_stream stream = owk_is_cpu(device) ? NULL : ow_stream_get(device);
    void *data = size ? current.allocate(current.context, size, alignment, device, stream) : NULL;
    if (size && !data)
        return refuse(size, device);
    *block = (owk_block){data, size, alignment, device, stream, current.context, current.release};
    return OW_OK;
}

void owk_free(owk_block block) {
    if (block.data)
        block.release(block.context, block.data, block.size, block.alignment, block.device,
                      block.stream);
}

void *owk_new(size_t size) {
    const ow_device cpu = {OW_DEVICE_CPU, 0};
    owk_block *block = current.allocate(current.context, size, OBJECT_ALIGNMENT, cpu, NULL);
    if (!block) {
        refuse(size, cpu);
        return NULL;
    }
    *block =
        (owk_block){block, size, OBJECT_ALIGNMENT, cpu, NULL, current.context, current.release};
    return block;
}

void owk_delete(void *object) {
    const owk_block *block = object;
    block->release(block->context, object, block->size, block->alignment, block->device, NULL);
}
