/* The backward step of `unfold`: each result is the sum of the windows' elements that came from it.
 */
#pragma once

#include "kernels/lib/math/compute.h"

OWK_BEGIN_C

/* The loop's operands. The second stays in the first window, and the third counts the index along
 * the dimension that was unfolded. */
enum { OWK_WINDOW_SUM, OWK_WINDOWS, OWK_WINDOW_INDEX, OWK_WINDOW_OPERANDS };

/* Both tensors have the compute type. */
typedef struct owk_windows {
    char *sums;
    const char *data;
    int64_t count, size, step;
    int64_t window_stride, element_stride; /* in bytes */
} owk_windows;

/* There is at least one sum. */
#define owk_sum_windows OWK_INSTANCE(owk_sum_windows)
ow_status owk_sum_windows(owk_call *call, const owk_windows *windows, const owk_loop *loop);

OWK_END_C
