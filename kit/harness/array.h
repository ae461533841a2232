/* The tests' own tensor: elements in row-major order, for a reference to read, and the layout in
 * which the library will be given them. */
#pragma once

#include "kit/harness/numbers.h"

typedef struct array {
    ow_dtype dtype;
    int ndim;
    int64_t shape[OW_MAX_DIMS], count;
    unsigned char *elements;

    int64_t strides[OW_MAX_DIMS];
    int shift;         /* in bytes, from an aligned address */
    bool is_owned;     /* the library allocates its storage, so that it can grow */
    bool is_read_only; /* even where the operator writes it */
    bool is_on_host;   /* whichever device is being checked */
    /* A reference sets this for an argument that is updated, but is no result. */
    const struct result *afterwards;

    /* The memory that holds that layout, once make_image has run. */
    unsigned char *image;
    int64_t image_size, origin;
} array;

/* `Tensor[]`, and `Tensor?[]`, whose items may be NULL. */
typedef struct arrays {
    array **data;
    size_t size;
} arrays;

/* Zeroed memory that lasts, as every array does, until the present sample has been checked. */
void *allocate(int64_t count, size_t size);
void release_allocations(void);

/* Contiguous, and all zeros. */
array *new_array(ow_dtype dtype, ow_ints shape);
array *copy_of(const array *source);
array *array_of(ow_dtype dtype, ow_ints shape, ow_floats values);

/* A list of zeros for the caller to fill in. */
int64_t *new_ints(size_t size, ow_ints *list);

static inline ow_ints shape_of(const array *a) { return (ow_ints){a->shape, (size_t)a->ndim}; }
static inline ow_ints strides_of(const array *a) { return (ow_ints){a->strides, (size_t)a->ndim}; }
bool same_ints(ow_ints a, ow_ints b);
int64_t product_of(ow_ints sizes);

/* Elements are counted in row-major order. */
void *element_at(const array *a, int64_t at);
number number_at(const array *a, int64_t at);
void set_number(array *a, int64_t at, number value);
int64_t integer_at(const array *a, int64_t at);
void set_integer(array *a, int64_t at, int64_t value);
void copy_element(array *to, int64_t to_at, const array *from, int64_t from_at);

/* Steps an index in row-major order; false once it has wrapped round to all zeros. */
bool next_index(int64_t *index, ow_ints shape);
