/* The roots of unity that a call needs, and the memory for them. They are made anew by each call,
 * which is cheap: the n-th roots are products from two tables of about sqrt(n) entries. */
#pragma once

#include "kernels/lib/math/complex.h"
#include "runtime/dispatch/kernel.h"

/* Hands out the call's scratch in pieces. It starts with only `call` set. */
typedef struct owk_fft_arena {
    owk_call *call;
    char *next;
    int64_t left;
} owk_fft_arena;

/* A piece is aligned for any vector, and padded to whole ones. All that gives a pointer here gives
 * NULL when memory runs out. */
void *owk_fft_take(owk_fft_arena *arena, int64_t bytes);

/* e^(2 pi i k / order), for k below the order. */
typedef struct owk_roots {
    int64_t order;
    int fine_bits;
    const owk_complex *coarse, *fine;
} owk_roots;

const owk_roots *owk_make_roots(owk_fft_arena *arena, int64_t order);

OWK_INLINE owk_complex owk_root(const owk_roots *roots, int64_t k) {
    const int64_t coarse = k >> roots->fine_bits;
    return owk_complex_multiply(roots->coarse[coarse],
                                roots->fine[k - (coarse << roots->fine_bits)]);
}

/* In a table of complex numbers whose parts have `size` bytes. */
OWK_INLINE void owk_set_entry(char *table, int64_t at, owk_complex value, int size) {
    if (size == 4) {
        const float parts[] = {(float)value.real, (float)value.imaginary};
        memcpy(table + at * 8, parts, sizeof parts);
    } else {
        memcpy(table + at * 16, &value, sizeof value);
    }
}

/* The first `count` roots of an order that divides that of `roots`. */
const char *owk_tabulate_roots(owk_fft_arena *arena, const owk_roots *roots, int64_t order,
                               int64_t count, int size);

/* e^(i pi k^2 / length), for k below the length. */
const char *owk_tabulate_chirp(owk_fft_arena *arena, int64_t length, int size);
