#include "tensors.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TENSORS = 64, MOST_ELEMENTS = 1 << 12 };

typedef struct region {
    unsigned char *bytes, *remembered;
    size_t size;
} region;

static struct {
    ow_tensor *tensors[MOST_TENSORS];
    region regions[MOST_TENSORS];
    int tensor_count, region_count;
    ow_dtype dtype;
    ow_ints shape;
} made;

static ow_dtype any_dtype(void) { return ow_dtype_at((size_t)choose(ow_dtype_count())); }

/* Only an empty tensor may have huge sizes, or one call could take for ever. */
static ow_ints any_shape(void) {
    static const int64_t usual[] = {1, 2, 3, 1, 2, 3, 4, 5, 2, 3, 0, 17, 33, 70};
    const size_t ndim = (size_t)(rarely() ? choose(OW_MAX_DIMS + 1) : choose(5));
    int64_t *sizes = temporary(ndim * sizeof *sizes), count = 1;
    for (size_t d = 0; d < ndim; count *= sizes[d] ? sizes[d] : 1, d++) {
        sizes[d] = usual[choose(COUNT_OF(usual))];
        if (count * sizes[d] > MOST_ELEMENTS)
            sizes[d] = 1;
    }
    if (ndim > 1 && rarely()) {
        sizes[choose(ndim)] = INT64_C(1) << (31 + choose(12));
        sizes[choose(ndim)] = 0;
    }
    return (ow_ints){sizes, ndim};
}

static ow_ints nearby_shape(void) {
    const size_t dropped = choose(2) ? 0 : (size_t)choose(made.shape.size + 1);
    const size_t ndim = made.shape.size - dropped;
    int64_t *sizes = temporary(ndim * sizeof *sizes);
    bool is_huge = false;
    for (size_t d = 0; d < ndim; d++) {
        sizes[d] = made.shape.data[dropped + d];
        is_huge |= sizes[d] > MOST_ELEMENTS;
    }
    if (ndim > 0)
        sizes[choose(ndim)] = choose(4);
    return is_huge ? made.shape : (ow_ints){sizes, ndim};
}

void begin_tensors(void) {
    made.tensor_count = made.region_count = 0;
    made.dtype = any_dtype();
    made.shape = any_shape();
}

void end_tensors(void) {
    while (made.tensor_count > 0)
        ow_tensor_release(made.tensors[--made.tensor_count]);
}

ow_dtype usual_dtype(void) { return made.dtype; }
ow_ints usual_shape(void) { return made.shape; }

/* Small integers, which make sound indices and masks; or any bytes at all. */
static void fill(region memory, size_t element_size, size_t shift) {
    const int style = choose(4);
    const unsigned bound = 1 + (unsigned)choose(4);
    uint32_t state = (uint32_t)choose(256);
    for (size_t at = shift; at < memory.size && style > 0; at += style == 3 ? 1 : element_size) {
        state = state * 1664525 + 1013904223;
        const unsigned byte = state >> 24;
        memory.bytes[at] = (unsigned char)(style < 3 ? byte % bound : byte % 4 ? byte : 0xff);
    }
}

static unsigned char *any_memory(size_t size, size_t element_size) {
    if (made.region_count > 0 && choose(8) == 7) {
        const region shared = made.regions[choose((size_t)made.region_count)];
        if (shared.size >= size)
            return shared.bytes + (size_t)choose(3) * (shared.size - size) / 2;
    }
    const size_t shift = rarely() ? (size_t)choose(16) : 0;
    const region fresh = {temporary(size + shift), temporary(size + shift), size + shift};
    fill(fresh, element_size, shift);
    made.regions[made.region_count++] = fresh;
    return fresh.bytes + shift;
}

static ow_ints any_strides(ow_ints shape) {
    int64_t *strides = temporary(shape.size * sizeof *strides), dense = 1;
    const int style = choose(6);
    for (size_t i = 0; i < shape.size; i++) {
        const size_t d = style == 3 ? i : shape.size - 1 - i;
        strides[d] = style == 4 ? choose(2) ? -dense : dense : style == 5 ? choose(15) - 7 : dense;
        dense *= shape.data[d] > 0 && shape.data[d] <= MOST_ELEMENTS * 1024 ? shape.data[d] : 1;
    }
    return (ow_ints){strides, shape.size};
}

ow_tensor *any_tensor_like(ow_dtype dtype, ow_ints shape) {
    if (made.tensor_count == MOST_TENSORS)
        return made.tensors[0];
    const ow_ints strides = any_strides(shape);
    int64_t below = 0, above = 1;
    bool is_empty = false;
    for (size_t d = 0; d < shape.size; d++)
        is_empty |= shape.data[d] == 0;
    for (size_t d = 0; d < shape.size && !is_empty; d++) {
        const int64_t reach = strides.data[d] * (shape.data[d] - 1);
        below -= reach < 0 ? reach : 0;
        above += reach > 0 ? reach : 0;
    }
    const size_t size = ow_dtype_size(dtype);
    unsigned char *memory = any_memory(is_empty ? 0 : (size_t)(below + above) * size, size);
    ow_tensor *tensor;
    if (ow_tensor_wrap_strided(memory + (size_t)below * size, dtype, shape, &strides, ow_cpu(),
                               rarely(), NULL, NULL, &tensor) != OW_OK)
        require(ow_tensor_empty(dtype, OW_INTS(0), ow_cpu(), &tensor) == OW_OK, "no tensor");
    return made.tensors[made.tensor_count++] = tensor;
}

ow_tensor *any_tensor(void) {
    if (made.tensor_count > 0 && rarely())
        return made.tensors[choose((size_t)made.tensor_count)];
    const ow_dtype dtypes[] = {made.dtype, made.dtype, made.dtype, made.dtype,
                               OW_INT64,   OW_INT64,   OW_BOOL,    any_dtype()};
    const ow_dtype dtype = dtypes[choose(COUNT_OF(dtypes))];
    const int style = choose(4);
    return any_tensor_like(dtype, style < 2    ? made.shape
                                  : style == 2 ? nearby_shape()
                                               : any_shape());
}

void remember_memory(void) {
    for (int i = 0; i < made.region_count; i++)
        memcpy(made.regions[i].remembered, made.regions[i].bytes, made.regions[i].size);
}

bool is_memory_unchanged(void) {
    for (int i = 0; i < made.region_count; i++)
        if (memcmp(made.regions[i].remembered, made.regions[i].bytes, made.regions[i].size) != 0)
            return false;
    return true;
}

void describe_tensor(const ow_tensor *tensor) {
    const ow_ints shape = ow_tensor_shape(tensor), strides = ow_tensor_strides(tensor);
    fprintf(stderr, " <%s at %p,", tensor ? ow_dtype_name(ow_tensor_dtype(tensor)) : "NULL",
            ow_tensor_data(tensor));
    for (size_t d = 0; d < shape.size; d++)
        fprintf(stderr, " %" PRId64 " by %" PRId64, shape.data[d], strides.data[d]);
    fputs(">", stderr);
}
