#include "kernels/lib/gemm/blas_form.h"

#include <limits.h>

/* The distance between the columns of a column-major matrix, or 0 if it is not one. */
static int leading_size(owk_plane matrix, int64_t rows, int64_t columns, int size) {
    const int64_t leading = columns == 1 ? rows : matrix.column_stride / size;
    const bool is_column_major = (rows == 1 || matrix.row_stride == size) && leading >= rows;
    return is_column_major && leading <= INT_MAX && columns <= INT_MAX ? (int)leading : 0;
}

static bool describe_matrices(const owk_product *product, owk_blas_form *form) {
    for (int i = 0; i < OWK_ADDEND; i++) {
        const int size = (int)owk_max(owk_size_of(owk_input_dtype(product, i)), 1);
        const owk_plane matrix = product->matrices[i];
        const int64_t height = i == OWK_RIGHT ? product->depth : product->rows;
        const int64_t width = i == OWK_LEFT ? product->depth : product->columns;
        form->leading[i] = leading_size(matrix, height, width, size);
        form->is_transposed[i] = form->leading[i] == 0;
        if (form->is_transposed[i])
            form->leading[i] = leading_size(owk_transposed(matrix), width, height, size);
        if (form->leading[i] == 0 || (uintptr_t)matrix.data % (uintptr_t)size != 0)
            return false;
    }
    return true;
}

static owk_element as_scale(owk_element value, ow_dtype dtype) {
    const ow_scalar scalar = owk_scalar_from_element(value.bytes, owk_dtype_info(dtype).compute);
    return owk_scalar_to_element(scalar, owk_scale_dtype(dtype));
}

bool owk_find_blas_form(owk_products *products, owk_blas_form *form) {
    const owk_product *first = &products->first;
    if (first->depth == 0 || first->multiplies_addend || !describe_matrices(first, form))
        return false;
    if (form->is_transposed[OWK_OUT]) {
        owk_transpose_products(products);
        describe_matrices(first, form);
    }
    form->rows = (int)first->rows;
    form->columns = (int)first->columns;
    form->depth = (int)first->depth;
    form->alpha = as_scale(first->alpha, first->dtype);
    form->beta = first->has_addend ? as_scale(first->beta, first->dtype) : (owk_element){{0}};
    return true;
}
