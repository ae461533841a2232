#include "kit/harness/compare.h"

#include <math.h>
#include <string.h>

#include "kit/harness/placement.h"
#include "kit/harness/report.h"

bool has_status(ow_status actual, ow_status expected) {
    return actual == expected ||
           fail("the status is %s, not %s (%s)", ow_status_name(actual), ow_status_name(expected),
                actual == OW_OK ? "no message" : ow_last_error());
}

static bool is_within(long double actual, long double expected, long double tolerance) {
    if (isnan(actual) || isnan(expected))
        return isnan(actual) && isnan(expected);
    if (tolerance == 0 || isinf(expected))
        return actual == expected && !signbit(actual) == !signbit(expected);
    return fabsl(actual - expected) <= tolerance;
}

/* Both parts of a complex number are measured in the last place of the greater finite one. */
static long double tolerance_at(const result *expected, number value) {
    const ow_dtype dtype = expected->tensor->dtype;
    const long double size = fmaxl(isfinite(value.real) ? fabsl(value.real) : 0,
                                   isfinite(value.imaginary) ? fabsl(value.imaginary) : 0);
    if (is_integer(dtype))
        return 0;
    const ow_dtype part = kind_of(dtype) == COMPLEX ? format_of(dtype)->part : dtype;
    return expected->margin + expected->ulps * last_place(part, size);
}

static bool element_matches(const array *actual, const result *expected, int64_t at) {
    const size_t size = (size_t)size_of(actual->dtype);
    if (memcmp(element_at(actual, at), element_at(expected->tensor, at), size) == 0)
        return true;
    if (!expected->by_value && expected->ulps == 0 && expected->margin == 0)
        return false;
    const number given = number_at(actual, at), wanted = number_at(expected->tensor, at);
    const long double tolerance = tolerance_at(expected, wanted);
    return is_within(given.real, wanted.real, tolerance) &&
           is_within(given.imaginary, wanted.imaginary, tolerance);
}

/* A stride matters only where there is a step to take. */
static bool same_steps(const array *a, ow_ints strides) {
    for (int d = 0; d < a->ndim; d++)
        if (a->count > 0 && a->shape[d] > 1 && a->strides[d] != strides.data[d])
            return false;
    return true;
}

bool compare_description(const char *name, const ow_tensor *actual, const result *expected,
                         bool chose_strides) {
    if (!actual)
        return fail("%s is NULL", name);
    const array *wanted = expected->tensor;
    const ow_dtype dtype = ow_tensor_dtype(actual);
    const ow_ints shape = ow_tensor_shape(actual), strides = ow_tensor_strides(actual);
    if (dtype != wanted->dtype || !same_ints(shape, shape_of(wanted)))
        return fail("%s is %s %s, not %s %s", name, ow_dtype_name(dtype), ints_text(shape).chars,
                    ow_dtype_name(wanted->dtype), ints_text(shape_of(wanted)).chars);
    if (ow_tensor_device(actual).type != device_of(wanted).type)
        return fail("%s is on the wrong device", name);
    if (chose_strides && expected->has_strides && !same_steps(wanted, strides))
        return fail("%s has strides %s, not %s", name, ints_text(strides).chars,
                    ints_text(strides_of(wanted)).chars);
    return true;
}

bool compare_tensor(const char *name, const ow_tensor *actual, const result *expected,
                    bool chose_strides) {
    if (!compare_description(name, actual, expected, chose_strides))
        return false;
    const array *given = read_tensor(actual), *wanted = expected->tensor;
    if (!wanted->elements) /* the reference leaves them unspecified */
        return true;
    if (!memcmp(given->elements, wanted->elements, (size_t)(given->count * size_of(given->dtype))))
        return true;
    for (int64_t at = 0; at < given->count; at++)
        if (!element_matches(given, expected, at))
            return fail("element %" PRId64 " of %s is %s, not %s", at, name,
                        element_text(given, at).chars, element_text(wanted, at).chars);
    return true;
}

bool compare_value(const char *name, ow_value actual, const result *expected) {
    const ow_value wanted = expected->value;
    if (actual.type != wanted.type ||
        (actual.type == OW_TYPE_SCALAR && actual.as.scalar.kind != wanted.as.scalar.kind))
        return fail("%s has the wrong type", name);
    /* The text has digits enough to tell any two numbers apart. */
    const text given = value_text(actual), right = value_text(wanted);
    return strcmp(given.chars, right.chars) == 0 ||
           fail("%s is %s, not %s", name, given.chars, right.chars);
}
