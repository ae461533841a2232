/* From an operator's arguments to the request. */
#include "kernels/lib/gemm/product.h"

/* Removes the last dimension. One that is missing, or of size 1, broadcasts. */
static int64_t take_last_stride(owk_geometry *geometry) {
    if (geometry->ndim == 0)
        return 0;
    const int last = --geometry->ndim;
    return geometry->shape[last] > 1 ? geometry->strides[last] : 0;
}

/* Adds a tensor's batch to the loop, and gives its matrix. That may lack either dimension: a vector
 * has one of them, and so has the result of a product with a vector. */
static owk_plane add_operand(owk_loop *batch, const ow_tensor *tensor, bool has_rows,
                             bool has_columns) {
    const int size = owk_size_of(tensor->dtype);
    owk_geometry rest;
    owk_geometry_copy(&rest, &tensor->geometry);
    owk_plane matrix = {owk_data(tensor), 0, 0};
    matrix.column_stride = has_columns ? take_last_stride(&rest) * size : 0;
    matrix.row_stride = has_rows ? take_last_stride(&rest) * size : 0;
    owk_loop_add(batch, &rest, size);
    return matrix;
}

/* Products that share a right matrix are one taller product, if their rows are evenly spaced. */
static void stack_rows(owk_products *products) {
    owk_product *first = &products->first;
    const int64_t *strides = products->batch.strides[0];
    if (products->batch.shape[0] == 1 || strides[OWK_RIGHT] != 0)
        return;
    for (int i = 0; i < OWK_MAX_OPERANDS; i++) {
        if (i != OWK_RIGHT && first->rows == 1)
            first->matrices[i].row_stride = strides[i];
        else if (i != OWK_RIGHT && strides[i] != first->matrices[i].row_stride * first->rows)
            return;
    }
    first->rows *= products->batch.shape[0];
    owk_loop_remove(&products->batch, 0);
}

static owk_element scale_of(ow_scalar scalar, ow_dtype dtype) {
    const ow_scalar rounded = owk_cast_scalar(scalar, owk_scale_dtype(dtype));
    return owk_scalar_to_element(rounded, owk_dtype_info(dtype).compute);
}

static bool is_zero(owk_element scale, ow_dtype dtype) {
    const ow_scalar scalar = owk_scalar_from_element(scale.bytes, owk_dtype_info(dtype).compute);
    return !owk_scalar_to_element(scalar, OW_BOOL).bytes[0];
}

static bool is_one(const ow_scalar *scale) {
    return !scale || (scale->kind == OW_SCALAR_INT && scale->as.integer == 1);
}

/* A term that is scaled by zero is left out, NaNs and all, and so is a sum of no products. */
static void set_scales(owk_product *product, const owk_factors *factors) {
    const owk_element one =
        owk_scalar_to_element(ow_int(1), owk_dtype_info(product->dtype).compute);
    product->alpha = product->beta = one;
    product->has_addend = factors->addend;
    product->is_scaled = !is_one(factors->alpha) || !is_one(factors->beta);
    if (!product->is_scaled)
        return;
    product->alpha = scale_of(*factors->alpha, product->dtype);
    product->beta = scale_of(*factors->beta, product->dtype);
    product->has_addend = !is_zero(product->beta, product->dtype);
    if (product->depth == 0 || is_zero(product->alpha, product->dtype)) {
        product->depth = 0;
        product->alpha = one;
    }
}

static ow_dtype dtype_unless(ow_dtype usual, const ow_tensor *input) {
    return input && input->dtype != usual ? input->dtype : OW_DTYPE_NONE;
}

bool owk_describe_products(const ow_tensor *result, const owk_factors *factors,
                           owk_products *products) {
    if (owk_numel(result) == 0)
        return false;
    const owk_geometry *left = &factors->left->geometry, *out = &result->geometry;
    const bool has_rows = left->ndim > 1, has_columns = factors->right->geometry.ndim > 1;
    const int batch_ndim = out->ndim - has_rows - has_columns;
    owk_product *first = &products->first;
    first->dtype = first->out_dtype = result->dtype;
    first->stored_as[OWK_OUT] = OW_DTYPE_NONE;
    first->stored_as[OWK_LEFT] = dtype_unless(result->dtype, factors->left);
    first->stored_as[OWK_RIGHT] = dtype_unless(result->dtype, factors->right);
    first->stored_as[OWK_ADDEND] = dtype_unless(result->dtype, factors->addend);
    first->multiplies_addend = factors->multiplies_addend;
    first->rows = has_rows ? out->shape[batch_ndim] : 1;
    first->columns = has_columns ? out->shape[out->ndim - 1] : 1;
    first->depth = left->shape[left->ndim - 1];
    set_scales(first, factors);
    products->result = result;
    products->addend = factors->addend;
    products->workspace = NULL;
    products->workspace_bytes = 0;

    /* The result stands in for what is never read, so that every address is a real one. */
    owk_loop *batch = &products->batch;
    owk_plane *matrices = first->matrices;
    owk_loop_init(batch, (ow_ints){out->shape, (size_t)batch_ndim});
    matrices[OWK_OUT] = add_operand(batch, result, has_rows, has_columns);
    if (first->depth > 0) {
        matrices[OWK_LEFT] = add_operand(batch, factors->left, has_rows, true);
        matrices[OWK_RIGHT] = add_operand(batch, factors->right, true, has_columns);
    } else {
        matrices[OWK_LEFT] = matrices[OWK_RIGHT] = (owk_plane){owk_data(result), 0, 0};
        batch->operand_count += 2;
    }
    matrices[OWK_ADDEND] =
        add_operand(batch, first->has_addend ? factors->addend : result, has_rows, has_columns);
    if (factors->transposes_right && has_columns)
        matrices[OWK_RIGHT] = owk_transposed(matrices[OWK_RIGHT]);
    owk_loop_merge(batch);
    stack_rows(products);
    return true;
}

void owk_transpose_products(owk_products *products) {
    owk_product *first = &products->first;
    const owk_product before = *first;
    first->rows = before.columns;
    first->columns = before.rows;
    for (int i = 0; i < OWK_MAX_OPERANDS; i++) {
        const int source = i == OWK_LEFT ? OWK_RIGHT : i == OWK_RIGHT ? OWK_LEFT : i;
        first->matrices[i] = owk_transposed(before.matrices[source]);
        first->stored_as[i] = before.stored_as[source];
    }
    for (int d = 0; d < products->batch.ndim; d++) {
        int64_t *strides = products->batch.strides[d];
        const int64_t left = strides[OWK_LEFT];
        strides[OWK_LEFT] = strides[OWK_RIGHT];
        strides[OWK_RIGHT] = left;
    }
}
