/* Walking tensors of any strides, a row at a time. Include <opweave/kernel.h>, not this. */
#ifndef OPWEAVE_KERNEL_ROWS_H
#define OPWEAVE_KERNEL_ROWS_H

/** The most tensors in one ow_rows. */
#define OW_MAX_OPERANDS 6

/** Elements at equal steps. The stride counts bytes, and may be zero or negative. */
typedef struct ow_row {
    char *data;
    int64_t length, stride;
    ow_format format;
} ow_row;

/** The matching rows of several tensors, in row-major order. It may be copied into a CUDA job. */
typedef struct ow_rows {
    int64_t count;

    int ndim_; /* these three are the loop from row to row, with the fastest dimension first */
    int64_t shape_[OW_MAX_DIMS], strides_[OW_MAX_DIMS][OW_MAX_OPERANDS];
    ow_row first_[OW_MAX_OPERANDS];
} ow_rows;

#ifdef __cplusplus
extern "C" {
#endif

/* In both of these the other operands broadcast to the first, and a NULL one has empty rows. */

/** The slices along a dimension of the first. Along it, each operand has a length of its own. */
ow_status ow_rows_along(ow_rows *rows, int64_t dim, ow_tensors operands);

/** Every element, in rows of one length, which are as long as the strides allow. */
ow_status ow_rows_of(ow_rows *rows, ow_tensors operands);

/**
 * On the CPU: casts `count` elements of a row, from `first` on, to floats or from them. These use
 * the vectors of the built-in casts, so a few hundred at a time is the fast way to compute in
 * float.
 */
void ow_load_floats(float *to, ow_row from, int64_t first, int64_t count);
void ow_store_floats(ow_row to, int64_t first, const float *from, int64_t count);

#ifdef __cplusplus
}
#endif

/** An operand's row, below `count`. Even with no rows, 0 gives length and format. */
OW_INLINE ow_row ow_row_at(const ow_rows *rows, int operand, int64_t index) {
    ow_row row = rows->first_[operand];
    for (int d = 0; d < rows->ndim_ && index > 0 && row.length > 0; d++) {
        row.data += index % rows->shape_[d] * rows->strides_[d][operand];
        index /= rows->shape_[d];
    }
    return row;
}

OW_INLINE void *ow_element(ow_row row, int64_t at) { return row.data + at * row.stride; }

#endif
