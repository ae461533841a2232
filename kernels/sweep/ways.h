/* On the CPU, the elements of a slice are dealt in rounds to so many running results, which the
 * compiler keeps in vectors. Its pragmas matter: a short loop that is unrolled early is never
 * vectorised, and one that fills an array becomes a slow memset unless it is unrolled. */
#pragma once

#include "runtime/base.h"

enum { OWK_WAYS = 32, OWK_CACHE_LINE = 64 };

/* Asks for `size` bytes that lie `ahead` of `data`. They may be past its end. */
OWK_INLINE void owk_fetch_ahead(const void *data, int64_t ahead, int64_t size) {
    const uintptr_t first = (uintptr_t)data + (uintptr_t)ahead;
    for (int64_t at = 0; at < size; at += OWK_CACHE_LINE)
        __builtin_prefetch((void *)(first + at)); /* NOLINT(performance-no-int-to-ptr) */
}
