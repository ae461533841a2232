/* Compiled once for each instruction set, over the built-in kernels' vectors. */
#include "kit/kernel/casts.h"

#include "kernels/lib/copy/cpu/cast_loop.h"

OWK_INLINE void cast_as(owk_run to, ow_dtype to_dtype, owk_run from, ow_dtype from_dtype,
                        int64_t count) {
    char *restrict results = to.data;
    const char *restrict elements = from.data;
    if (to.stride == owk_size_of(to_dtype) && from.stride == owk_size_of(from_dtype))
        owk_cast_each(results, to_dtype, elements, from_dtype, count);
    else
        for (int64_t i = 0; i < count; i++)
            owk_cast_element(results + i * to.stride, to_dtype, elements + i * from.stride,
                             from_dtype);
}

/* One of the two runs has `dtype`. Gives false if the other is not one that has a loop. */
OWK_INLINE bool cast_with(ow_dtype dtype, owk_run to, owk_run from, int64_t count) {
    const ow_dtype compute = owk_dtype_info(dtype).compute;
    if (from.dtype == dtype && to.dtype == compute)
        cast_as(to, compute, from, dtype, count);
    else if (dtype != compute && to.dtype == dtype && from.dtype == compute)
        cast_as(to, dtype, from, compute, count);
    else if (compute != OW_FLOAT32 && from.dtype == dtype && to.dtype == OW_FLOAT32)
        cast_as(to, OW_FLOAT32, from, dtype, count);
    else
        return false;
    return true;
}

#define DEFINE_LOOPS(dtype, name, ...)                                                             \
    static bool cast_with_##name(owk_run to, owk_run from, int64_t count) {                        \
        return cast_with(dtype, to, from, count);                                                  \
    }
OWK_FOR_EACH_DTYPE(DEFINE_LOOPS)

#define LIST_LOOPS(dtype, name, ...) [dtype] = cast_with_##name,
static bool (*const loops[OWK_DTYPE_LIMIT])(owk_run to, owk_run from,
                                            int64_t count) = {OWK_FOR_EACH_DTYPE(LIST_LOOPS)};

void OWK_PER_TARGET(owk_cast_run)(owk_run to, owk_run from, int64_t count) {
    if (!loops[from.dtype](to, from, count) && !loops[to.dtype](to, from, count))
        owk_cast_run_plainly(to, from, count);
}
