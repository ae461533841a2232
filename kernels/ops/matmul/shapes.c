#include "kernels/lib/gemm/product.h"
#include "matmul_kernels.h"

typedef struct operand {
    const char *name;
    const ow_tensor *tensor;
} operand;

static int ndim_of(operand a) { return a.tensor->geometry.ndim; }

/* Counted from the last dimension, which is 1. One that it lacks has size 1. */
static int64_t size_from_end(operand a, int place) {
    return place <= ndim_of(a) ? a.tensor->geometry.shape[ndim_of(a) - place] : 1;
}

static ow_status check_ndim(operand a, int least, int most, const char *wanted) {
    if (ndim_of(a) >= least && ndim_of(a) <= most)
        return OW_OK;
    return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but must %s", a.name,
                    owk_shape_text(a.tensor).text, wanted);
}

static ow_status check_matrix(operand a) { return check_ndim(a, 2, 2, "be a matrix"); }
static ow_status check_batch(operand a) { return check_ndim(a, 3, 3, "have 3 dimensions"); }

static ow_status check_has_dimension(operand a) {
    return check_ndim(a, 1, OW_MAX_DIMS, "have at least one dimension");
}

static ow_status check_same_dtype(operand a, operand b) {
    if (a.tensor->dtype == b.tensor->dtype)
        return OW_OK;
    return owk_fail(OW_ERROR_TYPE, "%s is %s, but %s is %s", a.name, ow_dtype_name(a.tensor->dtype),
                    b.name, ow_dtype_name(b.tensor->dtype));
}

static ow_status fail_sizes(operand left, operand right, const char *what, int64_t a, int64_t b) {
    return owk_fail(OW_ERROR_SHAPE,
                    "%s of shape %s and %s of shape %s cannot be multiplied: their %s sizes are "
                    "%" PRId64 " and %" PRId64,
                    left.name, owk_shape_text(left.tensor).text, right.name,
                    owk_shape_text(right.tensor).text, what, a, b);
}

/* By matmul's rule, of which the others are cases. The addend's tensor may be NULL. */
static ow_status state_result_as(owk_call *call, ow_dtype dtype, operand left, operand right,
                                 bool transposes_right, operand addend) {
    const bool has_rows = ndim_of(left) > 1, has_columns = ndim_of(right) > 1;
    const int64_t depth = size_from_end(right, has_columns && !transposes_right ? 2 : 1);
    if (size_from_end(left, 1) != depth)
        return fail_sizes(left, right, "inner", size_from_end(left, 1), depth);

    int64_t sizes[OW_MAX_DIMS];
    size_t ndim = 0;
    for (int place = (int)owk_max(ndim_of(left), ndim_of(right)); place > 2; place--) {
        const int64_t a = size_from_end(left, place), b = size_from_end(right, place);
        if (a != b && a != 1 && b != 1)
            return fail_sizes(left, right, "batch", a, b);
        sizes[ndim++] = a == 1 ? b : a;
    }
    if (has_rows)
        sizes[ndim++] = size_from_end(left, 2);
    if (has_columns)
        sizes[ndim++] = size_from_end(right, transposes_right ? 2 : 1);

    const ow_ints shape = {sizes, ndim};
    if (addend.tensor) {
        owk_geometry broadcast;
        if (addend.tensor->dtype != right.tensor->dtype)
            OWK_TRY(check_same_dtype(addend, left));
        OWK_TRY(owk_broadcast_to(addend.name, &addend.tensor->geometry, shape, &broadcast));
    }
    return owk_output(call, 0, dtype, shape);
}

static ow_status state_result(owk_call *call, operand left, operand right, bool transposes_right,
                              operand addend) {
    OWK_TRY(check_same_dtype(right, left));
    return state_result_as(call, call->dtype, left, right, transposes_right, addend);
}

static const operand no_addend = {NULL, NULL};

ow_status owk_mm_shape(owk_call *call, const owk_mm_args *args) {
    const operand left = {"self", args->self}, right = {"mat2", args->mat2};
    OWK_TRY(check_matrix(left));
    OWK_TRY(check_matrix(right));
    return state_result(call, left, right, false, no_addend);
}

ow_status owk_bmm_shape(owk_call *call, const owk_bmm_args *args) {
    const operand left = {"self", args->self}, right = {"mat2", args->mat2};
    OWK_TRY(check_batch(left));
    OWK_TRY(check_batch(right));
    if (size_from_end(left, 3) != size_from_end(right, 3))
        return fail_sizes(left, right, "batch", size_from_end(left, 3), size_from_end(right, 3));
    return state_result(call, left, right, false, no_addend);
}

ow_status owk_addmm_shape(owk_call *call, const owk_addmm_args *args) {
    const operand left = {"mat1", args->mat1}, right = {"mat2", args->mat2};
    OWK_TRY(check_matrix(left));
    OWK_TRY(check_matrix(right));
    OWK_TRY(owk_check_fill("beta", args->beta, owk_scale_dtype(call->dtype)));
    OWK_TRY(owk_check_fill("alpha", args->alpha, owk_scale_dtype(call->dtype)));
    return state_result(call, left, right, false, (operand){"self", args->self});
}

ow_status owk_matmul_shape(owk_call *call, const owk_matmul_args *args) {
    const operand left = {"self", args->self}, right = {"other", args->other};
    OWK_TRY(check_has_dimension(left));
    OWK_TRY(check_has_dimension(right));
    return state_result(call, left, right, false, no_addend);
}

ow_status owk_linear_shape(owk_call *call, const owk_linear_args *args) {
    const operand left = {"input", args->input}, right = {"weight", args->weight};
    OWK_TRY(check_has_dimension(left));
    OWK_TRY(check_ndim(right, 1, 2, "be a vector or a matrix"));
    if (call->dtype != OW_FLOAT32 || owk_dtype_info(args->weight->dtype).compute != OW_FLOAT32)
        OWK_TRY(check_same_dtype(right, left));
    return state_result_as(call, call->dtype, left, right, true, (operand){"bias", args->bias});
}

static ow_status check_int8_matrix(operand a) {
    if (a.tensor->dtype != OW_INT8)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be int8", a.name,
                        ow_dtype_name(a.tensor->dtype));
    return check_matrix(a);
}

/* The sums are in self's compute type, which for bytes is int32. */
ow_status owk_int_mm_shape(owk_call *call, const owk_int_mm_args *args) {
    const operand left = {"self", args->self}, right = {"mat2", args->mat2};
    OWK_TRY(check_matrix(left));
    OWK_TRY(check_int8_matrix(right));
    return state_result_as(call, owk_dtype_info(call->dtype).compute, left, right, false,
                           no_addend);
}

ow_status owk_weight_int8pack_mm_shape(owk_call *call, const owk_weight_int8pack_mm_args *args) {
    const operand left = {"self", args->self}, right = {"mat2", args->mat2};
    const operand scales = {"scales", args->scales};
    OWK_TRY(check_matrix(left));
    OWK_TRY(check_int8_matrix(right));
    OWK_TRY(check_same_dtype(scales, left));
    if (ndim_of(scales) != 1 || size_from_end(scales, 1) != size_from_end(right, 2))
        return owk_fail(OW_ERROR_SHAPE,
                        "scales has shape %s, but must be a vector with one for each of the "
                        "%" PRId64 " rows of mat2",
                        owk_shape_text(args->scales).text, size_from_end(right, 2));
    return state_result_as(call, call->dtype, left, right, true, no_addend);
}
