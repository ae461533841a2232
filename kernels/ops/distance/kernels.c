/* Describes each operator as matrices of distances. Every backend compiles this file. */
#include "distance_kernels.h"
#include "kernels/lib/copy/temporary.h"
#include "kernels/ops/distance/distance.h"

static owk_distance_norm norm_for(double p) {
    if (p == 0 || p == 1 || p == 2)
        return p == 0 ? OWK_HAMMING : p == 1 ? OWK_MANHATTAN : OWK_EUCLIDEAN;
    return owk_is_infinite((owk_value)p) ? OWK_CHEBYSHEV : OWK_MINKOWSKI;
}

/* Each point is read many times, so a copy costs little. Points with no coordinates may have no
 * address and any strides, so they get one too. */
static ow_status pack(owk_call *call, const ow_tensor **points, owk_temporary *copy) {
    if ((*points)->dtype == OWK_COMPUTE && owk_is_contiguous(&(*points)->geometry) &&
        (uintptr_t)owk_data(*points) % OWK_WIDTH == 0 && owk_numel(*points) > 0)
        return OW_OK;
    return owk_cast_to_temporary(call, OWK_COMPUTE, points, copy);
}

static void add_batches(owk_loop *loop, const ow_tensor *matrices) {
    owk_geometry batches;
    owk_geometry_copy(&batches, &matrices->geometry);
    batches.ndim = (int)owk_max(batches.ndim - 2, 0);
    owk_loop_add(loop, &batches, owk_size_of(matrices->dtype));
}

/* In bytes. A dimension of one element may have any stride, however large. */
static int64_t stride_from_end(const ow_tensor *tensor, int dim) {
    const int d = tensor->geometry.ndim + dim;
    return d < 0 || tensor->geometry.shape[d] == 1
               ? 0
               : tensor->geometry.strides[d] * owk_size_of(tensor->dtype);
}

static int64_t point_count(const ow_tensor *points) {
    return points->geometry.shape[points->geometry.ndim - 2];
}

/* The longer side gives the columns, which is where the backends have their lanes. */
static ow_status find(owk_call *call, const ow_tensor *x1, const ow_tensor *x2, double p) {
    const ow_tensor *result = owk_result(call, 0);
    const bool is_transposed = point_count(x1) > point_count(x2);
    const ow_tensor *rows = is_transposed ? x2 : x1, *columns = is_transposed ? x1 : x2;
    const owk_distances request = {
        .row_points = owk_data(rows),
        .column_points = owk_data(columns),
        .rows = point_count(rows),
        .columns = point_count(columns),
        .length = x1->geometry.shape[x1->geometry.ndim - 1],
        .norm = norm_for(p),
        .p = (owk_value)p,
        .result = owk_data(result),
        .dtype = result->dtype,
        .row_stride = stride_from_end(result, is_transposed ? -1 : -2),
        .column_stride = stride_from_end(result, is_transposed ? -2 : -1),
        .is_condensed = result->geometry.ndim == 1,
    };
    owk_loop batches;
    owk_loop_init(&batches,
                  (ow_ints){result->geometry.shape, (size_t)owk_max(result->geometry.ndim - 2, 0)});
    add_batches(&batches, rows);
    add_batches(&batches, columns);
    add_batches(&batches, result);
    owk_loop_merge(&batches);
    return owk_find_distances(call, &request, &batches);
}

__attribute__((cold)) ow_status OWK_KERNEL(cdist)(owk_call *call, const owk_cdist_args *args) {
    const ow_tensor *x1 = args->x1, *x2 = args->x2;
    owk_temporary first, second;
    if (owk_numel(owk_result(call, 0)) == 0)
        return OW_OK;
    OWK_TRY(pack(call, &x1, &first));
    OWK_TRY(pack(call, &x2, &second));
    return find(call, x1, x2, args->p);
}

__attribute__((cold)) ow_status OWK_KERNEL(pdist)(owk_call *call, const owk_pdist_args *args) {
    const ow_tensor *points = args->self;
    owk_temporary copy;
    if (owk_numel(owk_result(call, 0)) == 0)
        return OW_OK;
    OWK_TRY(pack(call, &points, &copy));
    return find(call, points, points, args->p);
}
