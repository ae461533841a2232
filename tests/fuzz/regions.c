#include "regions.h"

#include <string.h>

enum { PALETTE = 8 };

typedef struct region {
    unsigned char *bytes, *remembered, *claimed;
    size_t size;
} region;

static region regions[MOST_REGIONS];
static int region_count;

void forget_regions(void) { region_count = 0; }

/* Small integers make sound indices and masks, and fractions sound quantiles. A number that the
 * dtype cannot hold leaves a zero. */
static const unsigned char *any_palette(ow_dtype dtype) {
    unsigned char *elements = temporary(PALETTE * ow_dtype_size(dtype));
    ow_tensor *palette;
    require(ow_tensor_wrap(elements, dtype, OW_INTS(PALETTE), &palette) == OW_OK, "no palette");
    const int style = choose(4), bound = 1 + choose(4);
    for (int i = 0; i < PALETTE; i++)
        ow_tensor_set(palette, OW_INTS(i),
                      style < 2    ? ow_int(i % bound)
                      : style == 2 ? ow_float((double)i / (PALETTE - 1))
                                   : any_scalar());
    ow_tensor_release(palette);
    return elements;
}

static void fill(unsigned char *bytes, size_t size, ow_dtype dtype) {
    const unsigned char *palette = choose(4) == 3 ? NULL : any_palette(dtype);
    const size_t step = palette ? ow_dtype_size(dtype) : 1;
    uint32_t state = (uint32_t)choose(256);
    for (size_t at = 0; at < size; at += step) {
        state = state * 1664525 + 1013904223;
        const unsigned char byte = (unsigned char)(state >> 24);
        if (palette)
            memcpy(bytes + at, palette + (size_t)(byte % PALETTE) * step, step);
        else
            bytes[at] = state >> 22 & 3 ? byte : 0xff; /* which makes NaNs common */
    }
}

unsigned char *any_memory(size_t size, ow_dtype dtype) {
    if (region_count > 0 && choose(8) == 7) {
        const region shared = regions[choose((size_t)region_count)];
        if (shared.size >= size)
            return shared.bytes + (size_t)choose(3) * (shared.size - size) / 2;
    }
    const size_t shift = rarely() ? (size_t)choose(16) : 0, whole = shift + size;
    const region fresh = {temporary(whole), temporary(whole), temporary(whole), whole};
    fill(fresh.bytes + shift, size, dtype);
    regions[region_count++] = fresh;
    return fresh.bytes + shift;
}

void remember_memory(void) {
    for (const region *each = regions; each < regions + region_count; each++) {
        memcpy(each->remembered, each->bytes, each->size);
        memset(each->claimed, false, each->size);
    }
}

/* The claims on a tensor's element 0, or NULL if it has none or the library owns it. */
static unsigned char *claims_on(const ow_tensor *tensor) {
    for (int i = 0; i < region_count && ow_tensor_numel(tensor) > 0; i++) {
        const size_t offset = (uintptr_t)ow_tensor_data(tensor) - (uintptr_t)regions[i].bytes;
        if (offset < regions[i].size)
            return regions[i].claimed + offset;
    }
    return NULL;
}

static bool meets_a_claim(const ow_tensor *tensor, bool is_claiming) {
    unsigned char *first = claims_on(tensor);
    const ow_ints shape = ow_tensor_shape(tensor), strides = ow_tensor_strides(tensor);
    const int64_t size = (int64_t)ow_dtype_size(ow_tensor_dtype(tensor));
    bool is_met = false;
    for (int64_t at = 0, count = ow_tensor_numel(tensor); first && at < count; at++) {
        int64_t rest = at, offset = 0;
        for (size_t d = 0; d < shape.size; rest /= shape.data[d++])
            offset += rest % shape.data[d] * strides.data[d] * size;
        for (unsigned char *byte = first + offset; byte < first + offset + size; byte++) {
            is_met |= *byte;
            *byte |= is_claiming;
        }
    }
    return is_met;
}

bool claim(const ow_tensor *tensor) { return !meets_a_claim(tensor, true); }
bool is_partly_claimed(const ow_tensor *tensor) { return meets_a_claim(tensor, false); }

bool is_the_rest_unchanged(void) {
    for (const region *each = regions; each < regions + region_count; each++) {
        if (memcmp(each->bytes, each->remembered, each->size) == 0)
            continue;
        for (size_t at = 0; at < each->size; at++)
            if (!each->claimed[at] && each->bytes[at] != each->remembered[at])
                return false;
    }
    return true;
}
