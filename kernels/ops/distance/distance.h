/* The p-norms of the differences between rows, and what every backend computes them with. */
#pragma once

#include "kernels/lib/math/values.h"

OWK_BEGIN_C

typedef enum owk_distance_norm {
    OWK_HAMMING,   /* p = 0 */
    OWK_MANHATTAN, /* 1 */
    OWK_EUCLIDEAN, /* 2 */
    OWK_CHEBYSHEV, /* infinity */
    OWK_MINKOWSKI, /* any other */
} owk_distance_norm;

enum { OWK_DISTANCE_ROWS, OWK_DISTANCE_COLUMNS, OWK_DISTANCE_RESULT, OWK_DISTANCE_OPERANDS };

/* For each item of `batches`, a matrix of the distances from each of `rows` points to each of
 * `columns` points. The points are aligned arrays of `length` values, one after another. */
typedef struct owk_distances {
    const char *row_points, *column_points;
    int64_t rows, columns, length;
    owk_distance_norm norm;
    owk_value p;
    char *result;
    ow_dtype dtype;
    int64_t row_stride, column_stride; /* in bytes */
    bool is_condensed; /* only what lies above the diagonal is stored, `column_stride` apart */
} owk_distances;

#define owk_find_distances OWK_INSTANCE(owk_find_distances)
ow_status owk_find_distances(owk_call *call, const owk_distances *request, const owk_loop *batches);

OWK_END_C

/* In bytes, from the start of its matrix. */
OWK_INLINE int64_t owk_distance_offset(const owk_distances *request, int64_t row, int64_t column) {
    if (!request->is_condensed)
        return row * request->row_stride + column * request->column_stride;
    return (row * (2 * request->rows - row - 1) / 2 + column - row - 1) * request->column_stride;
}

#define OWK_LEAST_SOUND_SUM (OWK_WIDTH == 4 ? (owk_value)0x1p-100 : (owk_value)0x1p-960)

/* False where a sum of powers may have overflowed, or lost terms to underflow. */
OWK_INLINE bool owk_is_sound_sum(owk_value sum) {
    return sum >= OWK_LEAST_SOUND_SUM && sum < (owk_value)INFINITY;
}

/* For those: the differences are first divided by the greatest of them. */
OWK_INLINE owk_value owk_scaled_distance(const owk_value *x, const owk_value *y, int64_t length,
                                         owk_value p) {
    owk_value greatest = 0;
    for (int64_t k = 0; k < length; k++) {
        const owk_value difference = OWK_REAL(fabs)(x[k] - y[k]);
        if (owk_is_nan(difference))
            return difference;
        greatest = difference > greatest ? difference : greatest;
    }
    if (greatest == 0 || owk_is_infinite(greatest))
        return greatest;
    owk_value sum = 0, lost = 0;
    for (int64_t k = 0; k < length; k++) {
        const owk_value term = OWK_REAL(pow)(OWK_REAL(fabs)(x[k] - y[k]) / greatest, p) + lost;
        const owk_value before = sum;
        sum += term;
        lost = term - (sum - before);
    }
    return greatest * OWK_REAL(pow)(sum, 1 / p);
}
