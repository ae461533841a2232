/* One operation, rounded once in the compute type. A long double is wide enough to round again to a
 * float unharmed, but not to a double. */
#pragma once

#include "tests/reference/pointwise.h"

static inline long double plus(const point *at, long double a, long double b) {
    return at->compute == OW_FLOAT32 ? (float)(a + b) : (double)a + (double)b;
}

static inline long double times(const point *at, long double a, long double b) {
    return at->compute == OW_FLOAT32 ? (float)(a * b) : (double)a * (double)b;
}

static inline long double over(const point *at, long double a, long double b) {
    return at->compute == OW_FLOAT32 ? (float)(a / b) : (double)a / (double)b;
}

static inline wide_complex product(const point *at, wide_complex a, wide_complex b) {
    return complex_of(plus(at, times(at, creall(a), creall(b)), -times(at, cimagl(a), cimagl(b))),
                      plus(at, times(at, creall(a), cimagl(b)), times(at, cimagl(a), creall(b))));
}

static inline wide_complex sum(const point *at, wide_complex a, wide_complex b) {
    return complex_of(plus(at, creall(a), creall(b)), plus(at, cimagl(a), cimagl(b)));
}

/* A real factor scales each part alone. */
static inline wide_complex scaled(const point *at, wide_complex z, wide_complex factor) {
    if (cimagl(factor) != 0)
        return product(at, factor, z);
    return complex_of(times(at, creall(factor), creall(z)), times(at, creall(factor), cimagl(z)));
}
