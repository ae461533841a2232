#include "kernels/ops/fft/cpu/tables.h"

#include <math.h>

enum { ALIGNMENT = 64, BLOCK_BYTES = 64 << 10 };

void *owk_fft_take(owk_fft_arena *arena, int64_t bytes) {
    bytes = owk_round_up(bytes, ALIGNMENT);
    if (bytes >= BLOCK_BYTES)
        return owk_scratch(arena->call, bytes);
    if (bytes > arena->left) {
        arena->next = owk_scratch(arena->call, BLOCK_BYTES);
        if (!arena->next)
            return NULL;
        arena->left = BLOCK_BYTES;
    }
    arena->left -= bytes;
    return arena->next + arena->left;
}

/* The nearest quarter turn is taken out in integers, so the angle that is rounded is small. */
static owk_complex root_of(int64_t k, int64_t order) {
    const int64_t quarters = (4 * k + order / 2) / order;
    const double angle = M_PI_2 * ((double)(4 * k - quarters * order) / (double)order);
    const double cosine = cos(angle), sine = sin(angle);
    switch (quarters % 4) {
    case 0: return owk_complex_of(cosine, sine);
    case 1: return owk_complex_of(-sine, cosine);
    case 2: return owk_complex_of(-cosine, -sine);
    default: return owk_complex_of(sine, -cosine);
    }
}

const owk_roots *owk_make_roots(owk_fft_arena *arena, int64_t order) {
    const int bits = (64 - __builtin_clzll((uint64_t)order)) / 2;
    const int64_t fine = INT64_C(1) << bits, coarse = owk_ceil_div(order, fine);
    owk_roots *roots = owk_fft_take(arena, (int64_t)sizeof *roots +
                                               (fine + coarse) * (int64_t)sizeof *roots->fine);
    if (!roots)
        return NULL;
    owk_complex *entries = (owk_complex *)(roots + 1);
    for (int64_t k = 0; k < coarse; k++)
        entries[k] = root_of(k * fine, order);
    for (int64_t k = 0; k < fine; k++)
        entries[coarse + k] = root_of(k, order);
    *roots = (owk_roots){order, bits, entries, entries + coarse};
    return roots;
}

const char *owk_tabulate_roots(owk_fft_arena *arena, const owk_roots *roots, int64_t order,
                               int64_t count, int size) {
    const owk_roots own = *roots; /* which no store to the table can change */
    const int64_t step = own.order / order;
    char *table = owk_fft_take(arena, count * 2 * size);
    for (int64_t k = 0; table && k < count; k++)
        owk_set_entry(table, k, owk_root(&own, k * step), size);
    return table;
}

const char *owk_tabulate_chirp(owk_fft_arena *arena, int64_t length, int size) {
    const owk_roots *roots = owk_make_roots(arena, 2 * length);
    char *table = roots ? owk_fft_take(arena, length * 2 * size) : NULL;
    int64_t square = 0; /* modulo twice the length */
    for (int64_t k = 0; table && k < length; k++) {
        owk_set_entry(table, k, owk_root(roots, square), size);
        square += 2 * k + 1;
        square -= square >= 2 * length ? 2 * length : 0;
    }
    return table;
}
