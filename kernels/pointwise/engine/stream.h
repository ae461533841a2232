/* Stores that go past the cache, and so spare reading each line before it is written. */
#pragma once

#include "kernels/vec/bytes.h"

#ifdef OWK_FOR_AVX2
enum { OWK_CAN_STREAM = true };

OWK_INLINE void owk_stream_vector(char *to, vec_u8 bytes) {
    _mm256_stream_si256((__m256i *)to, (__m256i)bytes);
}

/* Before another thread may read what was streamed. */
OWK_INLINE void owk_end_streaming(void) { _mm_sfence(); }
#else
enum { OWK_CAN_STREAM = false };

OWK_INLINE void owk_stream_vector(char *to, vec_u8 bytes) { vec_store_bytes(to, bytes); }
OWK_INLINE void owk_end_streaming(void) {}
#endif

/* Only whole cache lines are streamed. */
static inline void owk_stream_bytes(char *to, const char *from, int64_t size) {
    const int64_t head = owk_min(size, (int64_t)(-(uintptr_t)to % 64));
    const int64_t tail = head + (size - head) / 64 * 64;
    memcpy(to, from, (size_t)head);
    for (int64_t at = head; at < tail; at += VEC_BYTES)
        owk_stream_vector(to + at, vec_load_bytes(from + at));
    memcpy(to + tail, from + tail, (size_t)(size - tail));
}
