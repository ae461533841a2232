/* A discrete Fourier transform over some dimensions, which each backend carries out. */
#pragma once

#include "runtime/dispatch/kernel.h"

OWK_BEGIN_C

typedef enum owk_fft_kind {
    OWK_COMPLEX_TO_COMPLEX,
    OWK_REAL_TO_COMPLEX, /* the output has all of the last dimension, or n / 2 + 1 of it */
    OWK_COMPLEX_TO_REAL, /* the input has n / 2 + 1 of the last dimension */
} owk_fft_kind;

/* It has a dimension, and its tensors are not empty. */
typedef struct owk_fft {
    owk_fft_kind kind;
    const ow_tensor *input, *output;
    int dims[OW_MAX_DIMS], dim_count; /* from the slowest in a fresh output to the fastest */
    bool is_inverse;
    double scale;
} owk_fft;

/* The complex dtype in which elements of `dtype` are transformed. */
static inline ow_dtype owk_fft_dtype(ow_dtype dtype) {
    return owk_part_dtype(dtype) == OW_FLOAT64 ? OW_COMPLEX128 : OW_COMPLEX64;
}

/* Of the transform along dims[i]. */
static inline int64_t owk_fft_length(const owk_fft *fft, int i) {
    const ow_tensor *whole = fft->kind == OWK_COMPLEX_TO_REAL ? fft->output : fft->input;
    return whole->geometry.shape[fft->dims[i]];
}

/* Sets `dims` from an argument that has been checked. */
void owk_order_fft_dims(owk_fft *fft, ow_ints dim);

/* All of the dimensions, from the slowest in a fresh output to the fastest. */
void owk_fft_layout(const owk_fft *fft, int order[OW_MAX_DIMS]);

#define owk_run_fft OWK_PER_TARGET(owk_run_fft)
ow_status owk_run_fft(owk_call *call, const owk_fft *fft);

OWK_END_C
