#include <math.h>

#include "mix_reference.h"

ow_status convert_reference(const convert_args *args, ow_expected *results) {
    ow_array *to = ow_array_new(args->dtype, ow_array_shape(args->self), OW_FLOATS());
    for (int64_t at = 0; at < ow_array_count(to); at++)
        ow_array_set(to, at, (double)ow_array_real(args->self, at),
                     ow_array_imaginary(args->self, at));
    ow_expect_near(results, 0, to, 0, 0);
    return OW_OK;
}

/* In its samples, `other` has the last dimensions of `self`. */
ow_status is_less_reference(const is_less_args *args, ow_expected *results) {
    ow_array *is_less = ow_array_new(OW_BOOL, ow_array_shape(args->self), OW_FLOATS());
    const int64_t period = ow_array_count(args->other);
    if (period > 0 && ow_array_count(is_less) % period != 0)
        return OW_ERROR_SHAPE;
    for (int64_t at = 0; period > 0 && at < ow_array_count(is_less); at++) {
        const long double a = ow_array_real(args->self, at);
        const long double b = ow_array_real(args->other, at % period);
        ow_array_set(is_less, at, a < b || (isnan(b) && !isnan(a)), 0);
    }
    ow_expect(results, 0, is_less);
    return OW_OK;
}
