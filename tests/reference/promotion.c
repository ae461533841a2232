#include "promotion.h"

static int category(ow_dtype dtype) {
    static const int categories[] = {
        [BOOLEAN] = 0, [UNSIGNED] = 1, [SIGNED] = 1, [REAL] = 2, [COMPLEX] = 3};
    return categories[kind_of(dtype)];
}

/* An integer fits any float, and a float only one that is wider. */
static bool takes_in(ow_dtype wide, ow_dtype dtype) {
    if (wide == dtype)
        return true;
    if (is_integer(wide))
        return is_integer(dtype) && least_of(wide) <= least_of(dtype) &&
               greatest_of(wide) >= greatest_of(dtype);
    if (kind_of(wide) == COMPLEX)
        return takes_in(format_of(wide)->part,
                        kind_of(dtype) == COMPLEX ? format_of(dtype)->part : dtype);
    return is_integer(dtype) || (kind_of(dtype) == REAL && size_of(wide) > size_of(dtype));
}

/* The first of the smallest that take both in, and are of the higher category. */
ow_dtype promote(ow_dtype a, ow_dtype b) {
    if (takes_in(a, b) || takes_in(b, a))
        return takes_in(a, b) ? a : b;
    const int wanted = category(a) > category(b) ? category(a) : category(b);
    ow_dtype best = OW_DTYPE_NONE;
    for (size_t i = 0; i < ow_dtype_count(); i++) {
        const ow_dtype wide = ow_dtype_at(i);
        if (category(wide) == wanted && takes_in(wide, a) && takes_in(wide, b) &&
            (best == OW_DTYPE_NONE || size_of(wide) < size_of(best)))
            best = wide;
    }
    return best;
}

void any_pair_promoting_to(ow_dtype dtype, ow_dtype *a, ow_dtype *b) {
    do {
        *a = any_dtype();
        *b = any_dtype();
    } while (promote(*a, *b) != dtype);
}
