/* A value of another dtype than the sequence's is first widened to 8 bytes, which is exact. That
 * leaves few pairs of dtypes, and the common ones are constants for the compiler. */
#include "kernels/ops/search/cpu/bounds.h"

void owk_make_search_keys(owk_sequence_format format, uint64_t *bits, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        bits[i] = owk_search_key(format, bits[i]);
}

OWK_INLINE void widen_floats(ow_dtype dtype, int64_t count, uint64_t *bits) {
    for (int64_t i = 0; i < count; i++) {
        const uint64_t narrow = bits[i];
        owk_store_double(&bits[i], OW_FLOAT64, owk_load_double(&narrow, dtype));
    }
}

/* Gives the dtype that the values then have. */
static ow_dtype widen(ow_dtype dtype, int64_t count, uint64_t *bits) {
    const owk_sequence_format format = owk_sequence_format_of(dtype);
    if (format.size == 8)
        return dtype;
    if (format.kind != OWK_KIND_FLOAT) {
        for (int64_t i = 0; i < count; i++)
            bits[i] = owk_search_key(format, bits[i]) - format.sign;
        return OW_INT64;
    }
    switch (dtype) {
    case OW_FLOAT32: widen_floats(OW_FLOAT32, count, bits); break;
    case OW_FLOAT16: widen_floats(OW_FLOAT16, count, bits); break;
    case OW_BFLOAT16: widen_floats(OW_BFLOAT16, count, bits); break;
    default: widen_floats(dtype, count, bits);
    }
    return OW_FLOAT64;
}

/* Turns int64 values into doubles, unless one of them is too large to be sure that it is exact. */
static bool become_doubles(int64_t count, uint64_t *bits) {
    uint64_t large = 0;
    for (int64_t i = 0; i < count; i++)
        large |= (bits[i] + (UINT64_C(1) << 53)) >> 54;
    for (int64_t i = 0; !large && i < count; i++)
        owk_store_double(&bits[i], OW_FLOAT64, (double)(int64_t)bits[i]);
    return !large;
}

typedef struct bounding {
    int64_t count;
    uint64_t *bits, *kept;
    bool right, rounds_sought;
} bounding;

OWK_INLINE void set_bound(bounding all, int64_t i, owk_neighbour neighbour) {
    const owk_bound bound =
        owk_bound_at(all.rounds_sought ? owk_as_rounded(neighbour) : neighbour, all.right);
    all.bits[i] = bound.last;
    all.kept[i] = (uint64_t)bound.is_first - 1;
}

OWK_INLINE void bound_each(bounding all, ow_dtype own, ow_dtype other) {
    const owk_sequence_format format = owk_sequence_format_of(own);
    for (int64_t i = 0; i < all.count; i++)
        set_bound(all, i, owk_neighbour_of(format, all.bits[i], other));
}

/* As owk_neighbour_of_real gives for int64, but with no branch that the sign or the fraction
 * decides. */
OWK_INLINE int64_t nearby_integer(double sought, int *side) {
    if (!(fabs(sought) < 0x1p63)) {
        *side = sought < -0x1p63 ? 1 : sought == -0x1p63 ? 0 : -1;
        return sought < 0 ? INT64_MIN : INT64_MAX;
    }
    const int64_t whole = (int64_t)sought;
    *side = ((double)whole > sought) - ((double)whole < sought);
    return whole;
}

/* A neighbour among the int64 is one in a narrower dtype too, once it is brought into range. */
OWK_INLINE void bound_in_integers(bounding all, owk_sequence_format format, const ow_dtype other) {
    const int64_t least = (int64_t)(0 - format.sign),
                  largest = (int64_t)((UINT64_MAX >> (64 - 8 * format.size)) - format.sign);
    for (int64_t i = 0; i < all.count; i++) {
        int side = 0;
        const int64_t value =
            other == OW_INT64 ? (int64_t)all.bits[i]
                              : nearby_integer(owk_load_double(&all.bits[i], OW_FLOAT64), &side);
        const int64_t nearest = owk_min(owk_max(value, least), largest);
        side = (nearest > value) - (nearest < value) + (nearest == value) * side;
        set_bound(all, i, owk_integer_neighbour(format, (uint64_t)nearest, side));
    }
}

static void bound_doubles_in_floats(bounding all, ow_dtype own) {
    switch (own) {
    case OW_FLOAT32: bound_each(all, OW_FLOAT32, OW_FLOAT64); break;
    case OW_FLOAT16: bound_each(all, OW_FLOAT16, OW_FLOAT64); break;
    case OW_BFLOAT16: bound_each(all, OW_BFLOAT16, OW_FLOAT64); break;
    default: bound_each(all, own, OW_FLOAT64);
    }
}

void owk_make_bounds(const owk_searching *job, int64_t count, uint64_t *restrict bits,
                     uint64_t *restrict kept) {
    const owk_sequence_format format = job->format;
    const bool in_floats = format.kind == OWK_KIND_FLOAT;
    ow_dtype other = job->sought_dtype;
    if (other != format.dtype)
        other = widen(other, count, bits);
    if (in_floats && other == OW_INT64 && become_doubles(count, bits))
        other = OW_FLOAT64;

    const bounding all = {count, bits, kept, job->right, job->rounds_sought};
    if (other == format.dtype) {
        const uint64_t left_out = !all.right;
        owk_make_search_keys(format, bits, count);
        for (int64_t i = 0; i < count; i++) { /* as owk_bound_at, in a form that vectorises */
            kept[i] = bits[i] < left_out ? 0 : UINT64_MAX;
            bits[i] -= left_out;
        }
    } else if (in_floats && other == OW_FLOAT64) {
        bound_doubles_in_floats(all, format.dtype);
    } else if (in_floats || format.dtype == OW_UINT64 || other == OW_UINT64) {
        bound_each(all, format.dtype, other);
    } else if (other == OW_FLOAT64) {
        bound_in_integers(all, format, OW_FLOAT64);
    } else {
        bound_in_integers(all, format, OW_INT64);
    }
}
