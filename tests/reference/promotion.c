#include "promotion.h"

static int category(ow_dtype dtype) {
    static const int categories[] = {
        [BOOLEAN] = 0, [UNSIGNED] = 1, [SIGNED] = 1, [REAL] = 2, [COMPLEX] = 3};
    return categories[kind_of(dtype)];
}

static bool has_each_value(ow_dtype wide, ow_dtype narrow) {
    const number_format *ours = format_of(wide), *theirs = format_of(narrow);
    const long double least = last_place(narrow, 0) / (theirs->lacks_zero ? 2 : 1);
    return ours->fraction_bits >= theirs->fraction_bits && last_place(wide, 0) <= least &&
           least_of(wide) <= least_of(narrow) && greatest_of(wide) >= greatest_of(narrow) &&
           (theirs->lacks_infinity || !ours->lacks_infinity);
}

/* An integer fits any float, and a float only one that is wider and has each of its values. */
static bool takes_in(ow_dtype wide, ow_dtype dtype) {
    if (wide == dtype)
        return true;
    if (is_integer(wide))
        return is_integer(dtype) && least_of(wide) <= least_of(dtype) &&
               greatest_of(wide) >= greatest_of(dtype);
    if (kind_of(wide) == COMPLEX)
        return takes_in(format_of(wide)->part,
                        kind_of(dtype) == COMPLEX ? format_of(dtype)->part : dtype);
    return is_integer(dtype) || (kind_of(dtype) == REAL && size_of(wide) > size_of(dtype) &&
                                 has_each_value(wide, dtype));
}

/* The first of the smallest standard ones that take both in, and are of the higher category. */
ow_dtype promote(ow_dtype a, ow_dtype b) {
    if (takes_in(a, b) || takes_in(b, a))
        return takes_in(a, b) ? a : b;
    const int wanted = category(a) > category(b) ? category(a) : category(b);
    ow_dtype best = OW_DTYPE_NONE;
    for (size_t i = 0; i < ow_dtype_count(); i++) {
        const ow_dtype wide = ow_dtype_at(i);
        if (is_standard(wide) && category(wide) == wanted && takes_in(wide, a) &&
            takes_in(wide, b) && (best == OW_DTYPE_NONE || size_of(wide) < size_of(best)))
            best = wide;
    }
    return best;
}

/* Of the dtypes that have an equal say. Integers that clash do not matter beside a float. */
typedef struct tier {
    ow_dtype dtype;
    bool has_clash;
} tier;

static void join(tier *operands, ow_dtype dtype) {
    const ow_dtype both = operands->dtype ? promote(operands->dtype, dtype) : dtype;
    operands->has_clash = both ? operands->has_clash && is_integer(both) : true;
    operands->dtype = both ? both : operands->dtype;
}

/* The lesser tier counts only if it is of a higher category. */
static tier combine(tier greater, tier lesser) {
    if (!greater.dtype || !lesser.dtype)
        return greater.dtype ? greater : lesser;
    if (category(lesser.dtype) <= category(greater.dtype))
        return greater;
    return kind_of(greater.dtype) == REAL ? (tier){promote(greater.dtype, OW_COMPLEX64), false}
                                          : lesser;
}

static ow_dtype counted_as(ow_scalar scalar) {
    if (scalar.kind == OW_SCALAR_BOOL)
        return OW_BOOL;
    if (scalar.kind == OW_SCALAR_FLOAT || scalar.kind == OW_SCALAR_COMPLEX)
        return scalar.kind == OW_SCALAR_FLOAT ? OW_FLOAT32 : OW_COMPLEX64;
    return scalar_number(scalar).real > greatest_of(OW_INT64) ? OW_UINT64 : OW_INT64;
}

ow_dtype promote_operands(arrays tensors, const ow_scalar *scalars, size_t scalar_count) {
    tier with_dimensions = {0}, without = {0}, numbers = {0};
    for (size_t i = 0; i < tensors.size; i++)
        if (tensors.data[i])
            join(tensors.data[i]->ndim ? &with_dimensions : &without, tensors.data[i]->dtype);
    for (size_t i = 0; i < scalar_count; i++)
        if (scalars[i].kind != OW_SCALAR_NONE)
            join(&numbers, counted_as(scalars[i]));
    const tier all = combine(with_dimensions, combine(without, numbers));
    return all.has_clash ? OW_DTYPE_NONE : all.dtype;
}

void any_pair_promoting_to(ow_dtype dtype, ow_dtype *a, ow_dtype *b) {
    do {
        *a = any_dtype();
        *b = any_dtype();
    } while (promote(*a, *b) != dtype);
}
