/* Complex numbers, as a struct that C and CUDA both compile. */
#pragma once

#include "runtime/base.h"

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

OWK_INLINE owk_complex owk_complex_multiply(owk_complex a, owk_complex b) {
    return owk_complex_of(a.real * b.real - a.imaginary * b.imaginary,
                          a.real * b.imaginary + a.imaginary * b.real);
}
