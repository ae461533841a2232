/* What the fuzz targets share: choices drawn from the input's bytes, and memory that is watched. */
#pragma once

#include <opweave/opweave.h>

#define COUNT_OF(items) (sizeof(items) / sizeof((items)[0]))

/* libFuzzer calls this, or seeded.c does. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void fill_at_random(uint8_t *bytes, size_t size, uint64_t seed);

/* Starts one input. Past its end, every choice is 0. The library gets a few megabytes at most. */
void begin_input(const uint8_t *data, size_t size);

/* Frees what `temporary` gave, and stops the program if the library has leaked. */
void end_input(void);

/* Zeroed, and of exactly that size, so that a sanitizer sees any overrun. */
void *temporary(size_t size);

/* Prints the message and the library's last error, and aborts. */
void require(bool holds, const char *message);

/* Of up to 256. Compilers agree on an input only if its choices are made in a set order. */
int choose(size_t count);
static inline bool rarely(void) { return choose(16) == 15; }

/* Mostly small; now and then at the edge of some integer type. */
int64_t any_integer(void);
int64_t any_edge(void);
double any_real(void);
ow_scalar any_scalar(void);

/* Reads a tensor's lowest and highest element, which must be there. */
void touch_ends(const ow_tensor *tensor);
