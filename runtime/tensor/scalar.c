#include "runtime/tensor/scalar.h"

#include <math.h>

#include "runtime/platform/error.h"

/* Not inlined: for dtypes that are not constants, the cast is long. */
__attribute__((noinline)) static void cast(void *to, ow_dtype to_dtype, const void *from,
                                           ow_dtype from_dtype) {
    owk_cast_element(to, to_dtype, from, from_dtype);
}

ow_scalar owk_scalar_from_element(const void *element, ow_dtype dtype) {
    static const ow_scalar_kind kinds[] = {
        [OWK_KIND_BOOL] = OW_SCALAR_BOOL,       [OWK_KIND_UNSIGNED] = OW_SCALAR_INT,
        [OWK_KIND_SIGNED] = OW_SCALAR_INT,      [OWK_KIND_FLOAT] = OW_SCALAR_FLOAT,
        [OWK_KIND_COMPLEX] = OW_SCALAR_COMPLEX,
    };
    ow_scalar scalar = {.kind = dtype == OW_UINT64 ? OW_SCALAR_UINT : kinds[owk_kind_of(dtype)]};
    cast(&scalar.as, owk_payload_dtype(scalar.kind), element, dtype);
    return scalar;
}

owk_element owk_scalar_to_element(ow_scalar scalar, ow_dtype dtype) {
    owk_element element = {{0}};
    if (scalar.kind != OW_SCALAR_NONE)
        cast(element.bytes, dtype, &scalar.as, owk_payload_dtype(scalar.kind));
    return element;
}

double owk_largest_finite(ow_dtype dtype) {
    const owk_dtype_row row = owk_dtype_info(dtype);
    owk_element element;
    owk_store_bits(element.bytes, row.size, row.largest_bits);
    if (isinf(owk_load_double(element.bytes, dtype)))
        owk_store_bits(element.bytes, row.size, row.largest_bits - 1);
    return owk_load_double(element.bytes, dtype);
}

static bool real_fits(double value, ow_dtype dtype) {
    if (owk_kind_of(dtype) == OWK_KIND_FLOAT)
        return !isfinite(value) || (fabs(value) <= owk_largest_finite(dtype) &&
                                    (value >= 0 || owk_float_has_sign(dtype)));
    /* A 64-bit limit rounds up as a double, to the first value that does not fit. */
    const double largest = (double)owk_largest_integer(dtype);
    return value >= (double)owk_least_integer(dtype) &&
           (owk_size_of(dtype) == 8 ? value < largest : value <= largest);
}

static bool fits(ow_scalar scalar, ow_dtype dtype) {
    const ow_dtype part = owk_part_dtype(dtype);
    const bool is_float = owk_kind_of(part) == OWK_KIND_FLOAT;
    switch (scalar.kind) {
    case OW_SCALAR_INT:
        if (scalar.as.integer >= 0)
            return fits(ow_uint(scalar.as.unsigned_integer), dtype);
        return is_float ? real_fits((double)scalar.as.integer, part)
                        : scalar.as.integer >= owk_least_integer(dtype);
    case OW_SCALAR_UINT:
        return is_float ? real_fits((double)scalar.as.unsigned_integer, part)
                        : scalar.as.unsigned_integer <= owk_largest_integer(dtype);
    case OW_SCALAR_FLOAT: return real_fits(scalar.as.real, part);
    case OW_SCALAR_COMPLEX:
        return real_fits(scalar.as.parts[0], part) &&
               (part == dtype ? scalar.as.parts[1] == 0 : real_fits(scalar.as.parts[1], part));
    default: return true;
    }
}

ow_status owk_check_fill(const char *name, ow_scalar scalar, ow_dtype dtype) {
    if (owk_kind_of(dtype) == OWK_KIND_BOOL || fits(scalar, dtype))
        return OW_OK;
    return owk_fail(OW_ERROR_OVERFLOW, "%s %s does not fit in %s", name,
                    owk_scalar_text(scalar).text, ow_dtype_name(dtype));
}
