/* What pointwise functions ask of a value of the compute type. */
#pragma once

#include <math.h>

#include "kernels/lib/math/compute.h"

/* The C library's function of that name, for the compute type. */
#if OWK_WIDTH == 4
#define OWK_REAL(name) name##f
#else
#define OWK_REAL(name) name
#endif

#if defined(OWK_COMPUTES_UNSIGNED)
OWK_INLINE bool owk_is_negative(owk_value x) { return (void)x, false; }
#elif !defined(OWK_COMPUTES_COMPLEX)
OWK_INLINE bool owk_is_negative(owk_value x) { return x < 0; }
#endif

#if defined(OWK_COMPUTES_COMPLEX)
OWK_INLINE bool owk_is_nan(owk_value x) { return isnan(x.real) || isnan(x.imaginary); }
OWK_INLINE bool owk_is_infinite(owk_value x) { return isinf(x.real) || isinf(x.imaginary); }
#elif defined(OWK_COMPUTES_FLOAT)
OWK_INLINE bool owk_is_nan(owk_value x) { return isnan(x); }
OWK_INLINE bool owk_is_infinite(owk_value x) { return OWK_REAL(fabs)(x) == (owk_value)INFINITY; }
#else
OWK_INLINE bool owk_is_nan(owk_value x) { return (void)x, false; }
OWK_INLINE bool owk_is_infinite(owk_value x) { return (void)x, false; }
#endif

#ifdef OWK_COMPUTES_COMPLEX
OWK_INLINE owk_value owk_conjugate(owk_value x) { return owk_complex_of(x.real, -x.imaginary); }
#else
OWK_INLINE owk_value owk_conjugate(owk_value x) { return x; }
#endif
