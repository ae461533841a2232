/* The transform of 2n real numbers is found from that of n complex ones, whose parts are the even
 * and the odd ones. Two lines never share a transform, since one would spoil the other's digits. */
#pragma once

#include "kernels/ops/fft/cpu/plan.h"

/* How many roots of order 2n the next function reads: those to a quarter turn, and a vector more.
 */
OWK_INLINE int64_t owk_untangling_roots(owk_fft_format format, int64_t half) {
    return half / 2 + VEC_BYTES / owk_point_bytes(format);
}

/* Forward, it turns the complex transform, with its first point again at its end, into twice the
 * first n + 1 coefficients. The inverse goes from those to what the complex transform inverts. The
 * two arrays are apart. */
#define owk_untangle_spectrum OWK_PER_TARGET(owk_untangle_spectrum)
void owk_untangle_spectrum(owk_fft_format format, char *to, const char *from, int64_t half,
                           const char *roots, bool is_inverse);

/* Fills the upper half of a spectrum with the conjugates of the lower. */
#define owk_mirror_spectrum OWK_PER_TARGET(owk_mirror_spectrum)
void owk_mirror_spectrum(owk_fft_format format, char *points, int64_t length);

/* Sets to zero the imaginary parts of the coefficients that are their own mirror images. */
#define owk_clear_imaginary_ends OWK_PER_TARGET(owk_clear_imaginary_ends)
void owk_clear_imaginary_ends(owk_fft_format format, char *points, int64_t length);

/* Between vectors with the real parts in their first halves, and vectors of complex numbers. */
#define owk_pair_parts OWK_PER_TARGET(owk_pair_parts)
void owk_pair_parts(int size, char *vectors, int64_t count, bool is_undone);
