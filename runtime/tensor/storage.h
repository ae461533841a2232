/* The bytes that a tensor and its views share. */
#pragma once

#include "runtime/memory/allocator.h"

OWK_BEGIN_C

typedef struct owk_storage {
    owk_block self;
    int64_t references, exports; /* atomic */
    char *data;
    int64_t size;
    ow_device device;
    bool is_borrowed, is_read_only;
    bool is_wrapped_number; /* a number that a call by name gave for a tensor */
    bool is_placeholder;    /* it has a size, but no bytes */
    owk_block owned;
    ow_release_callback release; /* of borrowed memory */
    void *release_context;
} owk_storage;

void owk_storage_retain(owk_storage *storage);
void owk_storage_release(owk_storage *storage);

/* Grows it to at least `size` bytes; the new ones are zero. */
ow_status owk_storage_reserve(owk_storage *storage, int64_t size);

/* The counts are plain integers under these, since CUDA's C++ sees the structs too. */
static inline void owk_count_up(int64_t *count) { __atomic_add_fetch(count, 1, __ATOMIC_RELAXED); }

static inline int64_t owk_count_of(const int64_t *count) {
    return __atomic_load_n(count, __ATOMIC_ACQUIRE);
}

static inline int64_t owk_count_down(int64_t *count) {
    return __atomic_sub_fetch(count, 1, __ATOMIC_ACQ_REL);
}

OWK_END_C
