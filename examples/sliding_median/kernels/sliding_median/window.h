/* Two heaps, back to back, that keep a window's median between them. Place 0 is the median. Greater
 * entries are at places 1 to `above`, lesser ones at -1 to -`below`, and the parent of a place is
 * half of it. To replace an entry takes O(log window) steps. */
#pragma once

#include <opweave/kernel.h>

typedef struct entry {
    int64_t key, position;
    int64_t slot; /* the position modulo the window, so an entry takes that of the one it evicts */
} entry;

typedef struct heaps {
    entry *at;
    int64_t *place_of_slot;
    int64_t below, above;
} heaps;

/* Whether `a` belongs nearer the median than `b` on a side, 1 or -1. Ties go by position. */
static inline bool is_nearer(entry a, entry b, int64_t side) {
    return (a.key < b.key || (a.key == b.key && a.position < b.position)) == (side > 0);
}

static inline void put(heaps *window, int64_t place, entry item) {
    window->at[place] = item;
    window->place_of_slot[item.slot] = place;
}

/* It starts full of placeholders, which the first `size` entries evict. */
static inline heaps new_heaps(entry *entries, int64_t *places, int64_t size) {
    heaps window = {entries + (size - 1) / 2, places, (size - 1) / 2, size / 2};
    for (int64_t slot = 0; slot < size; slot++)
        put(&window, slot - window.below, (entry){0, slot - size, slot});
    return window;
}

static inline void replace(heaps *window, entry item) {
    const entry *at = window->at;
    int64_t place = window->place_of_slot[item.slot];
    for (; place != 0 && is_nearer(item, at[place / 2], place); place /= 2)
        put(window, place, at[place / 2]);

    const bool goes_up = place ? place > 0 : window->above > 0 && is_nearer(at[1], item, 1);
    const int64_t side = goes_up ? 1 : -1, last = goes_up ? window->above : window->below;
    for (int64_t child = place ? 2 * place : side; child * side <= last; child = 2 * place) {
        if (place != 0 && child * side < last && is_nearer(at[child + side], at[child], side))
            child += side;
        if (!is_nearer(at[child], item, side))
            break;
        put(window, place, at[child]);
        place = child;
    }
    put(window, place, item);
}
