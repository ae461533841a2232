#include "fuzz.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ALLOCATED = 4 << 20, MOST_TEMPORARIES = 1024 };

static const uint8_t *next, *end;
static void *temporaries[MOST_TEMPORARIES];
static int temporary_count;
static atomic_int held;

void fill_at_random(uint8_t *bytes, size_t size, uint64_t seed) {
    uint64_t state = seed * UINT64_C(0xd6e8feb86659fd93);
    for (size_t i = 0; i < size; i++) {
        uint64_t mixed = state += UINT64_C(0x9e3779b97f4a7c15);
        mixed = (mixed ^ mixed >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
        bytes[i] = (uint8_t)(mixed >> 56);
    }
}

void require(bool holds, const char *message) {
    if (holds)
        return;
    fprintf(stderr, "%s; the last error is \"%s\"\n", message, ow_last_error());
    abort();
}

static void *allocate(void *context, size_t size, size_t alignment, ow_device device,
                      ow_stream stream) {
    void *block = size <= MOST_ALLOCATED
                      ? ow_default_allocator()->allocate(context, size, alignment, device, stream)
                      : NULL;
    held += block != NULL;
    return block;
}

static void release(void *context, void *block, size_t size, size_t alignment, ow_device device,
                    ow_stream stream) {
    held--;
    ow_default_allocator()->release(context, block, size, alignment, device, stream);
}

void begin_input(const uint8_t *data, size_t size) {
    next = data;
    end = data + size;
    const ow_allocator watched = {ow_default_allocator()->context, allocate, release};
    require(ow_set_allocator(&watched) == OW_OK, "the allocator is refused");
}

void end_input(void) {
    ow_trim_scratch();
    require(held == 0, "the library leaked");
    while (temporary_count > 0)
        free(temporaries[--temporary_count]);
}

void *temporary(size_t size) {
    void *block = calloc(size + (size == 0), 1);
    require(block && temporary_count < MOST_TEMPORARIES, "the target is out of memory");
    return temporaries[temporary_count++] = block;
}

int choose(size_t count) { return next < end ? (int)(*next++ % count) : 0; }

int64_t any_edge(void) {
    static const int bits[] = {7, 8, 15, 16, 31, 32, 53, 59, 62, 63};
    const uint64_t power = UINT64_C(1) << bits[choose(COUNT_OF(bits))];
    const uint64_t edge = power + (uint64_t)choose(3) - 1;
    return (int64_t)(choose(2) ? 0 - edge : edge);
}

int64_t any_integer(void) {
    static const int64_t small[] = {0, 1, -1, 2, 0, 1, -1, 2, 3, -2, 4, -3, 5, 7, -6};
    return rarely() ? any_edge() : small[choose(COUNT_OF(small))];
}

double any_real(void) {
    static const double awkward[] = {0.5,   0.25,   -0.0, -1.5,     1e-5,      1e-310, 65520,
                                     1e300, -1e300, 1e19, INFINITY, -INFINITY, NAN};
    return choose(2) ? awkward[choose(COUNT_OF(awkward))] : (double)any_integer();
}

ow_scalar any_scalar(void) {
    switch (choose(8)) {
    case 0: return ow_bool(choose(2));
    case 1: return ow_uint((uint64_t)any_integer());
    case 2: {
        const double real = any_real();
        return ow_complex(real, any_real());
    }
    case 3:
    case 4: return ow_float(any_real());
    default: return ow_int(any_integer());
    }
}

void touch_ends(const ow_tensor *tensor) {
    const ow_ints shape = ow_tensor_shape(tensor), strides = ow_tensor_strides(tensor);
    for (int upward = 0; upward < 2 && ow_tensor_numel(tensor) > 0; upward++) {
        int64_t index[OW_MAX_DIMS];
        for (size_t d = 0; d < shape.size; d++)
            index[d] = (strides.data[d] > 0) == upward ? shape.data[d] - 1 : 0;
        ow_scalar element;
        require(ow_tensor_get(tensor, (ow_ints){index, shape.size}, &element) == OW_OK,
                "an element cannot be read");
    }
}
