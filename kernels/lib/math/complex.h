/* Complex numbers, as a struct that C and CUDA both compile. */
#pragma once

#include "runtime/platform/base.h"

typedef struct owk_complex {
    double real, imaginary;
} owk_complex;

OWK_INLINE owk_complex owk_complex_of(double real, double imaginary) {
    const owk_complex number = {real, imaginary};
    return number;
}

OWK_INLINE owk_complex owk_complex_add(owk_complex a, owk_complex b) {
    return owk_complex_of(a.real + b.real, a.imaginary + b.imaginary);
}

/* GCC 12 fuses a vectorised difference and sum of products even with contraction off, and then a
 * loop's body rounds unlike its tail. It does not see a difference in a flipped sign bit. */
OWK_INLINE owk_complex owk_complex_multiply(owk_complex a, owk_complex b) {
    const double negated = owk_bits_double(owk_double_bits(a.imaginary) ^ UINT64_C(1) << 63);
    return owk_complex_of(a.real * b.real + negated * b.imaginary,
                          a.real * b.imaginary + a.imaginary * b.real);
}
