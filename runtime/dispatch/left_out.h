/* The operators of the registry that a slim build lacks. */
#pragma once

#include "runtime/dispatch/operator.h"

typedef struct owk_packed_names {
    const uint8_t *packed, *pairs;
    size_t packed_size;
    char *names; /* zeros, with room for them all */
} owk_packed_names;

extern const owk_packed_names owk_left_out;

/* Each is ended by a NUL, and the last is followed by "". */
const char *owk_left_out_names(void);
