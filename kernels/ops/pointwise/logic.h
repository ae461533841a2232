/* Comparisons, bits, truth values, and the functions that pick one of their inputs. */
#pragma once

#include "kernels/lib/math/values.h"

#ifdef OWK_COMPUTES_COMPLEX
OWK_INLINE bool eq_of(owk_value a, owk_value b) {
    return a.real == b.real && a.imaginary == b.imaginary;
}
#else
OWK_INLINE bool eq_of(owk_value a, owk_value b) { return a == b; }
OWK_INLINE bool lt_of(owk_value a, owk_value b) { return a < b; }
OWK_INLINE bool le_of(owk_value a, owk_value b) { return a <= b; }
OWK_INLINE bool gt_of(owk_value a, owk_value b) { return a > b; }
OWK_INLINE bool ge_of(owk_value a, owk_value b) { return a >= b; }

#ifdef OWK_COMPUTES_INTEGER
OWK_INLINE owk_value maximum_of(owk_value a, owk_value b) { return a > b ? a : b; }
OWK_INLINE owk_value minimum_of(owk_value a, owk_value b) { return a < b ? a : b; }
#else
/* The sum of two zeros is -0.0 only if both are. */
OWK_INLINE owk_value maximum_of(owk_value a, owk_value b) {
    const owk_value greater = a > b || owk_is_nan(a) ? a : b;
    return a == 0 && b == 0 ? a + b : greater;
}

OWK_INLINE owk_value minimum_of(owk_value a, owk_value b) {
    const owk_value lesser = a < b || owk_is_nan(a) ? a : b;
    return a == 0 && b == 0 ? -(-a - b) : lesser;
}
#endif

/* Where the bounds cross, the upper one wins. NaN bounds are set apart, so that a loop with the
 * same bounds throughout is left with a maximum and a minimum. */
OWK_INLINE owk_value clamp_of(owk_value x, owk_value low, owk_value high) {
    const owk_value raised = x < low ? low : x, within = raised > high ? high : raised;
    return owk_is_nan(high) ? high : owk_is_nan(low) ? low : within;
}

OWK_INLINE owk_value hardtanh_of(owk_value x, owk_value low, owk_value high) {
    return clamp_of(x, low, high);
}

OWK_INLINE owk_value relu_of(owk_value x) { return owk_is_negative(x) ? 0 : x; }
#endif

OWK_INLINE bool ne_of(owk_value a, owk_value b) { return !eq_of(a, b); }
OWK_INLINE bool isnan_of(owk_value x) { return owk_is_nan(x); }
OWK_INLINE bool isinf_of(owk_value x) { return owk_is_infinite(x); }

#ifdef OWK_COMPUTES_FLOAT
OWK_INLINE bool isfinite_of(owk_value x) { return OWK_REAL(fabs)(x) < (owk_value)INFINITY; }
#else
OWK_INLINE bool isfinite_of(owk_value x) { return !owk_is_nan(x) && !owk_is_infinite(x); }
#endif

#ifdef OWK_COMPUTES_COMPLEX
OWK_INLINE double substituted(double x, double nan, double posinf, double neginf) {
    return isnan(x) ? nan : !isinf(x) ? x : x > 0 ? posinf : neginf;
}

OWK_INLINE owk_value nan_to_num_of(owk_value x, owk_value nan, owk_value posinf, owk_value neginf) {
    return owk_complex_of(substituted(x.real, nan.real, posinf.real, neginf.real),
                          substituted(x.imaginary, nan.real, posinf.real, neginf.real));
}
#else
OWK_INLINE owk_value nan_to_num_of(owk_value x, owk_value nan, owk_value posinf, owk_value neginf) {
    const owk_value for_infinity = owk_is_negative(x) ? neginf : posinf;
    const owk_value for_number = owk_is_infinite(x) ? for_infinity : x;
    return owk_is_nan(x) ? nan : for_number;
}
#endif

OWK_INLINE bool logical_not_of(owk_value x) { return owk_is_zero(x); }
OWK_INLINE bool logical_and_of(owk_value a, owk_value b) {
    return !owk_is_zero(a) && !owk_is_zero(b);
}
OWK_INLINE bool logical_or_of(owk_value a, owk_value b) {
    return !owk_is_zero(a) || !owk_is_zero(b);
}
OWK_INLINE bool logical_xor_of(owk_value a, owk_value b) {
    return owk_is_zero(a) != owk_is_zero(b);
}

OWK_INLINE owk_value where_of(owk_value yes, owk_value no, bool condition) {
    return condition ? yes : no;
}

OWK_INLINE owk_value masked_fill_of(owk_value x, bool mask, owk_value fill) {
    return mask ? fill : x;
}

#ifdef OWK_COMPUTES_INTEGER
OWK_INLINE owk_value bitwise_and_of(owk_value a, owk_value b) { return a & b; }
OWK_INLINE owk_value bitwise_or_of(owk_value a, owk_value b) { return a | b; }
OWK_INLINE owk_value bitwise_xor_of(owk_value a, owk_value b) { return a ^ b; }
OWK_INLINE owk_value bitwise_not_of(owk_value x) { return ~x; }
#endif
