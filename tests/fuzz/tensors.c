#include "tensors.h"

#include <string.h>

#include "regions.h"

/* The larger is enough for threads, and for the kernels of long rows. */
enum { USUAL_MOST_ELEMENTS = 1 << 11, MOST_ELEMENTS = 1 << 17 };

static struct {
    ow_tensor *tensors[MOST_REGIONS];
    int count;
    ow_dtype dtype;
    ow_ints shape;
    size_t trailing; /* how many of its last sizes other arguments tend to repeat */
    int64_t most_elements;
} made;

static ow_dtype any_dtype(void) { return ow_dtype_at((size_t)choose(ow_dtype_count())); }

static int64_t any_size(void) {
    static const int64_t sizes[] = {2, 3, 1, 2, 3, 1, 4, 5, 2, 3, 8, 0, 17, 33, 70};
    if (made.most_elements == MOST_ELEMENTS && choose(2)) {
        const int64_t power = INT64_C(1) << (6 + choose(11));
        return power + choose(3) - 1;
    }
    return rarely() ? 1 + 5 * choose(256) : sizes[choose(COUNT_OF(sizes))];
}

/* Only an empty tensor may have huge sizes, or one call could take for ever. */
static ow_ints within_limit(int64_t *sizes, size_t ndim) {
    int64_t count = 1;
    for (size_t d = 0; d < ndim; d++)
        count *= sizes[d] != 0;
    for (size_t d = 0; d < ndim && count > 0; count *= sizes[d++])
        if (sizes[d] > made.most_elements / count)
            sizes[d] = 1;
    return (ow_ints){sizes, ndim};
}

static ow_ints unrelated_shape(void) {
    static const size_t ranks[] = {1, 2, 3, 0, 1, 2, 3, 4, 2, 5};
    const size_t ndim = rarely() ? (size_t)choose(OW_MAX_DIMS + 1) : ranks[choose(COUNT_OF(ranks))];
    int64_t *sizes = temporary(ndim * sizeof *sizes);
    const bool is_square = choose(4) == 3;
    for (size_t d = 0; d < ndim; d++)
        sizes[d] = is_square && d > 0 && d == ndim - 1 ? sizes[d - 1] : any_size();
    if (ndim > 1 && rarely()) {
        const int huge = choose(ndim);
        sizes[huge] = INT64_C(1) << (31 + choose(32));
        sizes[choose(ndim)] = 0;
    }
    return within_limit(sizes, ndim);
}

/* That shape with another size somewhere; or as the other factor of a product has it. */
static ow_ints shape_near(ow_ints shape, bool is_factor) {
    const size_t ndim = shape.size;
    int64_t *sizes = temporary(ndim * sizeof *sizes);
    memcpy(sizes, shape.data, ndim * sizeof *sizes);
    if (ndim > 1 && is_factor) {
        sizes[ndim - 2] = sizes[ndim - 1];
        sizes[ndim - 1] = choose(2) ? made.shape.data[made.shape.size - 1] : any_size();
    } else if (ndim > 0) {
        const int changed = choose(ndim);
        sizes[changed] = choose(2) ? 1 : any_size();
    }
    return within_limit(sizes, ndim);
}

static ow_ints trailing_shape(size_t ndim) {
    int64_t *sizes = temporary(ndim * sizeof *sizes);
    memcpy(sizes, made.shape.data + made.shape.size - ndim, ndim * sizeof *sizes);
    return within_limit(sizes, ndim);
}

ow_ints any_shape(void) {
    const ow_tensor *earlier = made.count ? made.tensors[choose((size_t)made.count)] : NULL;
    const bool is_alike = earlier && ow_tensor_shape(earlier).size == made.shape.size;
    switch (choose(10)) {
    case 3: return shape_near(made.shape, false);
    case 4:
    case 5: return shape_near(is_alike ? ow_tensor_shape(earlier) : made.shape, true);
    case 6:
    case 7: return trailing_shape(made.trailing);
    case 8: return trailing_shape((size_t)choose(made.shape.size + 1));
    case 9: return unrelated_shape();
    default: return made.shape;
    }
}

void begin_tensors(const ow_operator *op) {
    forget_regions();
    made.count = 0;
    made.dtype = any_dtype();
    for (int tries = 0; tries < 3 && !ow_operator_supports(op, made.dtype, OW_DEVICE_CPU); tries++)
        made.dtype = any_dtype();
    made.most_elements = choose(256) == 255 ? MOST_ELEMENTS : USUAL_MOST_ELEMENTS;
    made.shape = unrelated_shape();
    made.trailing = made.shape.size ? 1 + (size_t)choose(made.shape.size) : 0;
}

void end_tensors(void) {
    while (made.count > 0)
        ow_tensor_release(made.tensors[--made.count]);
}

ow_dtype usual_dtype(void) { return made.dtype; }
ow_ints usual_shape(void) { return made.shape; }

/* Where a stride is never taken, it may be anything. */
static ow_ints any_strides(ow_ints shape, bool is_empty) {
    int64_t *strides = temporary(shape.size * sizeof *strides), dense = 1;
    const int style = choose(8);
    for (size_t i = 0; i < shape.size; i++) {
        const size_t d = style == 3 ? i : shape.size - 1 - i;
        if (style == 4 && i < 2)
            dense *= 1 + choose(2);
        strides[d] = style == 5 && choose(2) ? -dense : style == 6 ? choose(15) - 7 : dense;
        if (style == 7 && (is_empty || shape.data[d] == 1))
            strides[d] = any_edge();
        dense *= is_empty ? 1 : shape.data[d];
    }
    return (ow_ints){strides, shape.size};
}

static ow_tensor *borrowing_tensor(ow_dtype dtype, ow_ints shape) {
    bool is_empty = false;
    for (size_t d = 0; d < shape.size; d++)
        is_empty |= shape.data[d] == 0;
    const ow_ints strides = any_strides(shape, is_empty);
    int64_t below = 0, above = !is_empty;
    for (size_t d = 0; d < shape.size && !is_empty; d++) {
        const int64_t reach = strides.data[d] * (shape.data[d] - 1);
        below -= reach < 0 ? reach : 0;
        above += reach > 0 ? reach : 0;
    }
    const size_t size = ow_dtype_size(dtype);
    unsigned char *first = any_memory((size_t)(below + above) * size, dtype) + (size_t)below * size;
    const bool is_read_only = rarely();
    ow_tensor *tensor;
    if (ow_tensor_wrap_strided(is_empty && choose(2) ? NULL : first, dtype, shape, &strides,
                               ow_cpu(), is_read_only, NULL, NULL, &tensor) != OW_OK)
        require(ow_tensor_empty(dtype, OW_INTS(0), ow_cpu(), &tensor) == OW_OK, "no tensor");
    return tensor;
}

ow_tensor *any_tensor_like(ow_dtype dtype, ow_ints shape) {
    if (made.count == MOST_REGIONS)
        return made.tensors[0];
    ow_tensor *tensor = borrowing_tensor(dtype, shape), *owning;
    if (rarely() && ow_tensor_to_device(tensor, ow_cpu(), &owning) == OW_OK) {
        ow_tensor_release(tensor);
        tensor = owning;
    }
    return made.tensors[made.count++] = tensor;
}

ow_tensor *any_tensor(void) {
    if (made.count == 0 && !rarely())
        return any_tensor_like(made.dtype, made.shape);
    if (made.count > 0 && rarely())
        return made.tensors[choose((size_t)made.count)];
    const ow_dtype dtypes[] = {made.dtype, made.dtype, made.dtype, made.dtype,
                               OW_INT64,   OW_INT64,   OW_BOOL,    any_dtype()};
    const ow_dtype dtype = dtypes[choose(COUNT_OF(dtypes))];
    return any_tensor_like(dtype, any_shape());
}
