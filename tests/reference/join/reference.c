#include "join_reference.h"
#include "tests/reference/promotion.h"
#include "tests/reference/rules.h"

static bool is_placeholder(const array *a) { return same_ints(shape_of(a), OW_INTS(0)); }

/* For each index of the dimensions in front of `dim`, the next share of every input in turn. */
static ow_status join(arrays tensors, ow_ints shape, int dim, result *results) {
    array *joined = new_array(promote_operands(tensors, NULL, 0), shape);
    const int64_t rows = product_of((ow_ints){shape.data, (size_t)dim});
    results[0] = (result){joined, .has_strides = true};
    for (int64_t row = 0, next = 0; row < rows; row++) {
        for (size_t i = 0; i < tensors.size; i++) {
            const array *input = tensors.data[i];
            const int64_t share = input->count / rows;
            for (int64_t at = row * share; at < (row + 1) * share; at++)
                copy_element(joined, next++, input, at);
            results[0].by_value |= input->dtype != joined->dtype && !is_integer(joined->dtype);
        }
    }
    return OW_OK;
}

static ow_status check_list(arrays tensors) {
    if (tensors.size == 0)
        return OW_ERROR_ARGUMENT;
    return promote_operands(tensors, NULL, 0) == OW_DTYPE_NONE ? OW_ERROR_TYPE : OW_OK;
}

ow_status cat_reference(const cat_args *args, result *results) {
    if (check_list(args->tensors) != OW_OK)
        return check_list(args->tensors);
    array joined = {.ndim = 1};
    bool has_shape = false;
    int dim = 0;
    for (size_t i = 0; i < args->tensors.size; i++) {
        const array *input = args->tensors.data[i];
        if (is_placeholder(input))
            continue;
        if (input->ndim == 0)
            return OW_ERROR_SHAPE;
        if (!has_shape && !wrap_dim(args->dim, input->ndim, &dim))
            return OW_ERROR_INDEX;
        array longer = *input;
        longer.shape[dim] = joined.shape[dim];
        if (has_shape && !same_ints(shape_of(&longer), shape_of(&joined)))
            return OW_ERROR_SHAPE;
        longer.shape[dim] += input->shape[dim];
        joined = longer;
        has_shape = true;
    }
    return join(args->tensors, shape_of(&joined), dim, results);
}

ow_status stack_reference(const stack_args *args, result *results) {
    if (check_list(args->tensors) != OW_OK)
        return check_list(args->tensors);
    const array *first = args->tensors.data[0];
    int dim;
    if (!wrap_dim(args->dim, first->ndim + 1, &dim))
        return OW_ERROR_INDEX;
    for (size_t i = 0; i < args->tensors.size; i++)
        if (!same_ints(shape_of(args->tensors.data[i]), shape_of(first)))
            return OW_ERROR_SHAPE;
    ow_ints shape;
    int64_t *sizes = new_ints((size_t)first->ndim + 1, &shape);
    for (int d = 0, source = 0; d <= first->ndim; d++)
        sizes[d] = d == dim ? (int64_t)args->tensors.size : first->shape[source++];
    return shape.size > OW_MAX_DIMS ? OW_ERROR_SHAPE : join(args->tensors, shape, dim, results);
}
