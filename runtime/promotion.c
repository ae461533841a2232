#include "runtime/promotion.h"

/* The first in the table, which puts float16 before bfloat16. */
static ow_dtype with_kind_and_size(owk_kind kind, int64_t size) {
    for (size_t i = 0; i < ow_dtype_count(); i++)
        if (owk_kind_of(ow_dtype_at(i)) == kind && owk_size_of(ow_dtype_at(i)) == size)
            return ow_dtype_at(i);
    return OW_DTYPE_NONE;
}

ow_dtype owk_promote(ow_dtype a, ow_dtype b) {
    if (a == b)
        return a;
    if (owk_kind_of(a) > owk_kind_of(b))
        return owk_promote(b, a);
    const owk_dtype_row low = owk_dtype_info(a), high = owk_dtype_info(b);
    if (low.kind == high.kind && low.size != high.size)
        return low.size > high.size ? a : b;
    /* These need twice the lower one's size to hold it: two floats of one size, an unsigned dtype
     * in a signed one, and a float as a part of a complex number. */
    const bool doubles = low.kind == high.kind ||
                         (low.kind == OWK_KIND_UNSIGNED && high.kind == OWK_KIND_SIGNED) ||
                         low.kind == OWK_KIND_FLOAT;
    return doubles && 2 * low.size > high.size
               ? with_kind_and_size(high.kind, 2 * (int64_t)low.size)
               : b;
}
