/* A cast goes through the source's compute type, which holds it exactly, a block at a time. So each
 * dtype needs one loop to its compute type and one from each compute type, not one for each pair.
 */
#include "kernels/lib/copy/cpu/cast.h"

#include "kernels/lib/copy/cpu/cast_loop.h"
#include "kernels/lib/copy/cpu/shortcuts.h"
#include "runtime/platform/small.h"

enum { BLOCK_BYTES = 4096, SHORTCUT_BLOCK = 512 };

/* A double that rounds to a narrow float as the value, or its real part, does. */
static double double_for_narrowing(const char *from, ow_dtype compute) {
    switch (compute) {
    case OW_INT32: return (double)owk_load_integer(from, OW_INT32);
    case OW_INT64: {
        const int64_t value = owk_load_integer(from, OW_INT64);
        return value < 0 ? -owk_integer_to_odd_double(0 - (uint64_t)value)
                         : owk_integer_to_odd_double((uint64_t)value);
    }
    case OW_UINT64: return owk_integer_to_odd_double(owk_load_bits(from, 8));
    case OW_FLOAT32: return owk_load_double(from, OW_FLOAT32);
    default: return owk_load_double(from, OW_FLOAT64);
    }
}

/* A dtype that is not standard has one loop, from float32. Any other cast to it comes this way. */
static __attribute__((noinline)) void
narrow_by_floats(char *to, ow_dtype to_dtype, const char *from, ow_dtype compute, int64_t count) {
    const ow_dtype part = owk_part_dtype(to_dtype);
    const int64_t parts = part == to_dtype ? 1 : 2, step = owk_size_of(compute);
    float block[2 * SHORTCUT_BLOCK];
    for (int64_t now; (now = owk_min(count, SHORTCUT_BLOCK)) > 0; count -= now) {
        for (int64_t i = 0; i < now; i++, from += step) {
            const double imaginary =
                compute == OW_COMPLEX128 ? owk_load_double(from + 8, OW_FLOAT64) : 0;
            block[parts * i] = owk_double_to_odd_float(double_for_narrowing(from, compute));
            if (parts == 2)
                block[2 * i + 1] = owk_double_to_odd_float(imaginary);
        }
        owk_cast(to, part, block, OW_FLOAT32, parts * now);
        to += now * owk_size_of(to_dtype);
    }
}

OWK_INLINE void narrow(char *to, ow_dtype to_dtype, const char *from, ow_dtype compute,
                       int64_t count) {
    if (!owk_set_has(OWK_STANDARD_DTYPES, to_dtype)) {
        if (compute == OW_FLOAT32 && owk_kind_of(to_dtype) == OWK_KIND_FLOAT)
            owk_cast_each(to, to_dtype, from, OW_FLOAT32, count);
        else
            narrow_by_floats(to, to_dtype, from, compute, count);
        return;
    }
    switch (compute) {
    case OW_INT32: owk_cast_each(to, to_dtype, from, OW_INT32, count); break;
    case OW_INT64: owk_cast_each(to, to_dtype, from, OW_INT64, count); break;
    case OW_UINT64: owk_cast_each(to, to_dtype, from, OW_UINT64, count); break;
    case OW_FLOAT32: owk_cast_each(to, to_dtype, from, OW_FLOAT32, count); break;
    case OW_FLOAT64: owk_cast_each(to, to_dtype, from, OW_FLOAT64, count); break;
    default: owk_cast_each(to, to_dtype, from, OW_COMPLEX128, count); break;
    }
}

OWK_INLINE void widen(char *to, ow_dtype compute, const char *from, ow_dtype dtype, int64_t count) {
    if (!owk_set_has(OWK_STANDARD_DTYPES, dtype) && compute == OW_COMPLEX128)
        owk_cast(to, OW_FLOAT64, from, owk_part_dtype(dtype), 2 * count);
    else
        owk_cast_each(to, compute, from, dtype, count);
}

#define DEFINE_LOOPS(dtype, name, size, kind, compute, ...)                                        \
    static void widen_##name(char *to, const char *from, int64_t count) {                          \
        widen(to, compute, from, dtype, count);                                                    \
    }                                                                                              \
    static void narrow_##name(char *to, const char *from, ow_dtype wide, int64_t count) {          \
        narrow(to, dtype, from, wide, count);                                                      \
    }
OWK_FOR_EACH_DTYPE(DEFINE_LOOPS)

#define LIST_LOOPS(dtype, name, ...) [dtype] = {widen_##name, narrow_##name},
static const struct {
    void (*widen)(char *to, const char *from, int64_t count);
    void (*narrow)(char *to, const char *from, ow_dtype wide, int64_t count);
} loops[OWK_DTYPE_LIMIT] = {OWK_FOR_EACH_DTYPE(LIST_LOOPS)};

static void from_compute(char *to, ow_dtype to_dtype, const char *from, ow_dtype compute,
                         int64_t count) {
    const shortcut way = shortcut_for(compute, to_dtype);
    if (OWK_IS_SMALL || !way.run) {
        loops[to_dtype].narrow(to, from, compute, count);
        return;
    }
    _Alignas(64) char block[SHORTCUT_BLOCK * sizeof(float)];
    for (int64_t now; (now = owk_min(count, SHORTCUT_BLOCK)) > 0; count -= now) {
        if (!way.run(way.dtype == to_dtype ? to : block, from, now))
            loops[to_dtype].narrow(to, from, compute, now);
        else if (way.dtype != to_dtype)
            loops[to_dtype].narrow(to, block, way.dtype, now);
        to += now * owk_size_of(to_dtype);
        from += now * owk_size_of(compute);
    }
}

static bool is_byte(ow_dtype dtype) { return dtype == OW_UINT8 || dtype == OW_INT8; }

OWK_INLINE void ones_where(char *restrict to, const char *restrict flags, int64_t count,
                           uint64_t one, const int size) {
    for (int64_t i = 0; i < count; i++)
        owk_store_bits(to + i * size, size, flags[i] ? one : 0);
}

/* For a dtype of 2, 4 or 8 bytes, whose zero has no bits set. */
static void widen_flags(char *to, ow_dtype dtype, const char *flags, int64_t count) {
    const int32_t truth = 1;
    char one[OWK_MAX_ELEMENT_SIZE] = {0};
    loops[dtype].narrow(one, (const char *)&truth, OW_INT32, 1);
    switch (owk_size_of(dtype)) {
    case 2: ones_where(to, flags, count, owk_load_bits(one, 2), 2); break;
    case 4: ones_where(to, flags, count, owk_load_bits(one, 4), 4); break;
    default: ones_where(to, flags, count, owk_load_bits(one, 8), 8); break;
    }
}

/* Masks and images have loops of their own. */
static bool cast_bytes(char *to, ow_dtype to_dtype, const char *from, ow_dtype from_dtype,
                       int64_t count) {
    if (from_dtype == OW_UINT8 && to_dtype == OW_FLOAT32)
        owk_cast_each(to, OW_FLOAT32, from, OW_UINT8, count);
    else if ((from_dtype == OW_BOOL && is_byte(to_dtype)) ||
             (is_byte(from_dtype) && to_dtype == OW_BOOL))
        owk_cast_each(to, OW_BOOL, from, OW_UINT8, count);
    else if (from_dtype == OW_BOOL && owk_size_of(to_dtype) >= 2 && owk_size_of(to_dtype) <= 8)
        widen_flags(to, to_dtype, from, count);
    else
        return false;
    return true;
}

void owk_cast(void *to, ow_dtype to_dtype, const void *from, ow_dtype from_dtype, int64_t count) {
    const ow_dtype compute = owk_dtype_info(from_dtype).compute;
    if (!OWK_IS_SMALL && cast_bytes(to, to_dtype, from, from_dtype, count))
        return;
    if (to_dtype != from_dtype && owk_kind_of(to_dtype) == OWK_KIND_COMPLEX &&
        owk_kind_of(from_dtype) == OWK_KIND_COMPLEX && !OWK_IS_SMALL) {
        owk_cast(to, owk_part_dtype(to_dtype), from, owk_part_dtype(from_dtype), 2 * count);
    } else if (from_dtype == compute) {
        from_compute(to, to_dtype, from, compute, count);
    } else if (to_dtype == compute) {
        loops[from_dtype].widen(to, from, count);
    } else {
        _Alignas(64) char block[BLOCK_BYTES];
        const int64_t most = BLOCK_BYTES / owk_max(owk_size_of(compute), 1);
        for (int64_t done = 0; done < count; done += most) {
            const int64_t now = owk_min(most, count - done);
            loops[from_dtype].widen(block, (const char *)from + done * owk_size_of(from_dtype),
                                    now);
            from_compute((char *)to + done * owk_size_of(to_dtype), to_dtype, block, compute, now);
        }
    }
}
