/**
 * What the header of a pointwise function is written with. That header is compiled once for each
 * compute type in use, for the CPU and for CUDA. Every later release keeps what is here.
 */
#ifndef OPWEAVE_POINTWISE_H
#define OPWEAVE_POINTWISE_H

#include <opweave/kernel.h>

/* A value of the compute type: float for float32 and every narrower float, int32_t for bool and the
 * narrow integers, and a pair of doubles for every complex dtype. */
#if defined(OW_COMPUTES_COMPLEX)
typedef struct ow_number {
    double real, imaginary;
} ow_number;
#elif defined(OW_COMPUTES_FLOAT) && OW_WIDTH == 4
typedef float ow_number;
#elif defined(OW_COMPUTES_FLOAT)
typedef double ow_number;
#elif defined(OW_COMPUTES_UNSIGNED)
typedef uint64_t ow_number;
#elif OW_WIDTH == 4
typedef int32_t ow_number;
#else
typedef int64_t ow_number;
#endif

/** The C library's function for a float compute type, as in OW_REAL(exp)(x). */
#if OW_WIDTH == 4
#define OW_REAL(name) name##f
#else
#define OW_REAL(name) name
#endif

#endif
