/* The names that a slim build lacks, which the generator has packed: see packed_names.py. */
#include "runtime/dispatch/left_out.h"

#include <pthread.h>

enum { FIRST_PAIR = 128 };

typedef struct unpacking {
    char *earlier, *start, *end; /* the last name, and the one so far */
    bool is_between_names;
} unpacking;

/* NOLINTNEXTLINE(misc-no-recursion): a pair is made only of bytes that are below its own. */
static void unpack_byte(unpacking *at, uint8_t byte) {
    if (byte >= FIRST_PAIR) {
        const uint8_t *pair = &owk_left_out.pairs[(size_t)(byte - FIRST_PAIR) * 2];
        unpack_byte(at, pair[0]);
        unpack_byte(at, pair[1]);
    } else if (at->is_between_names) {
        at->earlier = at->start;
        at->start = at->end;
        memcpy(at->start, at->earlier, byte - 1U);
        at->end += byte - 1;
        at->is_between_names = false;
    } else {
        *at->end++ = (char)byte;
        at->is_between_names = byte == 0;
    }
}

static void unpack(void) {
    unpacking at = {owk_left_out.names, owk_left_out.names, owk_left_out.names, true};
    for (size_t i = 0; i < owk_left_out.packed_size; i++)
        unpack_byte(&at, owk_left_out.packed[i]);
}

const char *owk_left_out_names(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, unpack);
    return owk_left_out.names;
}
