/* Complex transforms of one length, on arrays of points. A point is either a vector, with a number
 * from each of several lines, or a single number, in which case the array is one long line. */
#pragma once

#include "kernels/lib/simd/types.h"
#include "kernels/ops/fft/cpu/tables.h"

enum {
    OWK_LARGEST_RADIX = 97, /* beyond which a convolution is quicker than a butterfly */
    OWK_LEAST_LONG_LINE = 64,
};

typedef struct owk_fft_format {
    int size;         /* of a real or imaginary part */
    bool is_one_line; /* which needs OWK_LEAST_LONG_LINE points */
} owk_fft_format;

OWK_INLINE int64_t owk_point_bytes(owk_fft_format format) {
    return format.is_one_line ? 2 * format.size : VEC_BYTES;
}

/* `to` may be `from`. Only one long line may be misaligned. */
typedef struct owk_fft_step {
    char *to;
    const char *from;
    char *workspace;
    bool is_inverse;
    double scale;
} owk_fft_step;

typedef struct owk_fft_plan owk_fft_plan;
typedef void owk_fft_method(const owk_fft_plan *plan, owk_fft_step step);

struct owk_fft_plan {
    owk_fft_method *run;
    owk_fft_format format;
    int64_t length, workspace_bytes;
    const char *twiddles;
    owk_fft_plan *inner[2]; /* the transforms that it is made of, or NULL */

    /* In four steps. */
    const owk_roots *roots;
    int workers;
    int64_t pitch, worker_bytes;

    char *filter; /* of a convolution */
};

/* The order of `roots` is a multiple of the length. Several workers share only one long line. */
#define owk_plan_fft OWK_PER_TARGET(owk_plan_fft)
owk_fft_plan *owk_plan_fft(owk_fft_arena *arena, owk_fft_format format, int64_t length,
                           const owk_roots *roots, int workers);

/* Computes the tables that take a transform themselves, before the first run. */
#define owk_complete_fft_plan OWK_PER_TARGET(owk_complete_fft_plan)
void owk_complete_fft_plan(const owk_fft_plan *plan, char *workspace);

#define owk_run_stockham OWK_PER_TARGET(owk_run_stockham)
owk_fft_method owk_run_stockham;
