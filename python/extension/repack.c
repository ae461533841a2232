/* Copies a buffer that no tensor can describe: one in the other byte order, as FITS files hold, or
 * one whose strides are not whole elements, as a field of a packed record array has. */
#include "exchange.h"
#include "runtime/tensor/dtype.h"

typedef struct copy_plan {
    int ndim;
    int64_t shape[OW_MAX_DIMS], byte_strides[OW_MAX_DIMS]; /* from the outermost in memory */
    size_t element_size;
    size_t word_size; /* of each part whose bytes are reversed; 1 reverses nothing */
} copy_plan;

/* Inlined with a constant size, so that an element is one load and one store. */
__attribute__((always_inline)) static inline void gather(char *to, const char *from, int64_t count,
                                                         int64_t stride, size_t size) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + (size_t)i * size, from + i * stride, size);
}

static void gather_row(char *to, const char *from, int64_t count, int64_t stride, size_t size) {
    if (stride == (int64_t)size)
        memcpy(to, from, (size_t)count * size);
    else if (size == 2)
        gather(to, from, count, stride, 2);
    else if (size == 4)
        gather(to, from, count, stride, 4);
    else if (size == 8)
        gather(to, from, count, stride, 8);
    else
        gather(to, from, count, stride, size);
}

/* Gives the end of what it wrote. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than OW_MAX_DIMS
static char *gather_dimension(const copy_plan *plan, int dim, char *to, const char *from) {
    const int64_t count = plan->shape[dim], stride = plan->byte_strides[dim];
    if (dim == plan->ndim - 1) {
        gather_row(to, from, count, stride, plan->element_size);
        return to + (size_t)count * plan->element_size;
    }
    for (int64_t i = 0; i < count; i++)
        to = gather_dimension(plan, dim + 1, to, from + i * stride);
    return to;
}

static void reverse_bytes(void *words, size_t count, size_t word_size) {
    if (word_size == 2)
        for (uint16_t *word = words; count-- > 0; word++)
            *word = __builtin_bswap16(*word);
    else if (word_size == 4)
        for (uint32_t *word = words; count-- > 0; word++)
            *word = __builtin_bswap32(*word);
    else if (word_size == 8)
        for (uint64_t *word = words; count-- > 0; word++)
            *word = __builtin_bswap64(*word);
}

static void copy(const copy_plan *plan, const Py_buffer *view, char *to) {
    if (view->strides && plan->ndim > 0)
        gather_dimension(plan, 0, to, view->buf);
    else
        memcpy(to, view->buf, (size_t)view->len);
    reverse_bytes(to, (size_t)view->len / plan->word_size, plan->word_size);
}

/* The copy keeps the order that the dimensions have in memory. */
static void order_dimensions(const Py_buffer *view, int *order) {
    for (int d = 0; d < view->ndim; d++) {
        int at = d;
        for (; view->strides && at > 0 &&
               llabs(view->strides[order[at - 1]]) < llabs(view->strides[d]);
             at--)
            order[at] = order[at - 1];
        order[at] = d;
    }
}

bool owp_repack(const Py_buffer *view, ow_dtype dtype, bool is_swapped, ow_tensor **tensor) {
    const bool is_complex = owk_kind_of(dtype) == OWK_KIND_COMPLEX;
    copy_plan plan = {.ndim = view->ndim, .element_size = (size_t)view->itemsize, .word_size = 1};
    if (is_swapped)
        plan.word_size = is_complex ? plan.element_size / 2 : plan.element_size;
    int order[OW_MAX_DIMS];
    order_dimensions(view, order);
    for (int d = 0; d < plan.ndim; d++) {
        plan.shape[d] = view->shape[order[d]];
        plan.byte_strides[d] = view->strides ? view->strides[order[d]] : 0;
    }

    const size_t ndim = (size_t)plan.ndim;
    ow_tensor *dense;
    if (!owp_check(ow_tensor_empty(dtype, (ow_ints){plan.shape, ndim}, ow_cpu(), &dense)))
        return false;
    PyThreadState *thread =
        ow_tensor_numel(dense) > OWP_SHORT_CALL_ELEMENTS ? PyEval_SaveThread() : NULL;
    if (view->len > 0)
        copy(&plan, view, ow_tensor_data(dense));
    if (thread)
        PyEval_RestoreThread(thread);

    int64_t shape[OW_MAX_DIMS], strides[OW_MAX_DIMS];
    for (int d = 0; d < plan.ndim; d++) {
        shape[order[d]] = plan.shape[d];
        strides[order[d]] = ow_tensor_strides(dense).data[d];
    }
    const ow_status status = ow_tensor_wrap_strided(
        ow_tensor_data(dense), dtype, (ow_ints){shape, ndim}, &(ow_ints){strides, ndim}, ow_cpu(),
        true, owp_release_tensor, dense, tensor);
    if (status != OW_OK)
        ow_tensor_release(dense);
    return owp_check(status);
}
