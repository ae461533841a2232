/* Most data has no NaN and no mask, so the first pass only converts and finds the extremes. Those
 * show whether a second is needed, to bring NaNs to the top key and count what is there. */
#include "kernels/lib/keys/cpu/load.h"

#include "kernels/lib/copy/transpose.h"
#include "kernels/lib/simd/cache.h"
#include "runtime/platform/small.h"

enum { MASK_BLOCK = 2048, LONGEST_CELL = 256, BYTES_AHEAD = 2048 };

/* Copies the runs that make up `cell` elements from `at` on, and the same runs of the `cells` - 1
 * cells that follow along dimension `outer`. */
OWK_INLINE void gather_cells(const owk_source *source, int operand, owk_cursor *at, int64_t cell,
                             int64_t cells, int outer, char *to) {
    const owk_loop *along = source->along;
    const char *from = operand == OWK_INPUT ? source->self : source->mask;
    const int size = operand == OWK_INPUT ? OWK_WIDTH : 1;
    for (int64_t done = 0, run; done < cell; done += run) {
        run = owk_min(owk_cursor_run(at, along), cell - done);
        owk_copy_plane((owk_plane){to + done * size, cell * size, size},
                       (owk_plane){(char *)from + at->offsets[operand],
                                   along->strides[outer][operand], along->strides[0][operand]},
                       cells, run, size);
        owk_cursor_advance(at, along, run);
    }
}

/* Short inner dimensions make a cell, and many cells are copied at once, so that the cost of a
 * run is not paid every few elements. */
void owk_gather_elements(const owk_source *source, int operand, int64_t begin, int64_t count,
                         char *to) {
    const owk_loop *along = source->along;
    const int size = operand == OWK_INPUT ? OWK_WIDTH : 1;
    int outer = 0;
    int64_t cell = 1;
    while (!OWK_IS_SMALL && outer + 1 < along->ndim && along->shape[outer] <= LONGEST_CELL / cell)
        cell *= along->shape[outer++];
    for (int64_t done = 0; done < count;) {
        owk_cursor at;
        owk_cursor_seek(&at, along, begin + done);
        const int64_t left = count - done;
        const int64_t now = outer ? owk_min(cell - (begin + done) % cell, left) : left;
        const int64_t cells =
            outer && now == cell ? owk_min(left / cell, along->shape[outer] - at.index[outer]) : 1;
        gather_cells(source, operand, &at, now, cells, outer, to + done * size);
        done += cells * now;
    }
}

/* `elements` may be `keys`. */
OWK_INLINE owk_key_summary convert_kind(const owk_kind kind, const char *elements, int64_t count,
                                        owk_key *keys) {
    /* The last vector is filled out with the first element, which changes no extreme. */
    const int64_t whole = count - count % KEY_LANES;
    const vec_key first = keys_broadcast((owk_key)owk_load_bits(elements, OWK_WIDTH));
    const vec_key last =
        (vec_key)vec_load_first(elements + whole * OWK_WIDTH, count - whole, OWK_WIDTH);
    const vec_key tail = keys_with_raw_nans(
        kind, keys_select(vec_first_lanes(count - whole, OWK_WIDTH), last, first));

    vec_key least = tail, greatest = tail;
    int64_t i = 0;
    /* Four at a time, so that the extremes are not one long chain of dependent steps. */
    for (; !OWK_IS_FALLBACK && i + 4 * (int64_t)KEY_LANES <= whole; i += 4 * (int64_t)KEY_LANES) {
        vec_key some[4];
        owk_prefetch_ahead(elements + i * OWK_WIDTH, BYTES_AHEAD, 4 * (int64_t)VEC_BYTES);
        for (int64_t v = 0; v < 4; v++)
            some[v] =
                keys_with_raw_nans(kind, keys_load(elements + (i + v * KEY_LANES) * OWK_WIDTH));
        for (int64_t v = 0; v < 4; v++)
            keys_store(keys + i + v * KEY_LANES, some[v]);
        least = keys_min(least, keys_min(keys_min(some[0], some[1]), keys_min(some[2], some[3])));
        greatest =
            keys_max(greatest, keys_max(keys_max(some[0], some[1]), keys_max(some[2], some[3])));
    }
    for (; i < whole; i += KEY_LANES) {
        const vec_key some = keys_with_raw_nans(kind, keys_load(elements + i * OWK_WIDTH));
        keys_store(keys + i, some);
        least = keys_min(least, some);
        greatest = keys_max(greatest, some);
    }
    if (whole < count)
        keys_store(keys + whole, tail);
    pad_keys(keys, count);
    return (owk_key_summary){keys_least(least), keys_greatest(greatest), 0, 0};
}

static owk_key_summary convert(owk_kind kind, const char *elements, int64_t count, owk_key *keys) {
    if (kind == OWK_KIND_FLOAT)
        return convert_kind(OWK_KIND_FLOAT, elements, count, keys);
    if (owk_is_full_float(kind))
        return convert_kind(OWK_KIND_FULL_FLOAT, elements, count, keys);
    if (kind == OWK_KIND_UNSIGNED)
        return convert_kind(OWK_KIND_UNSIGNED, elements, count, keys);
    if (OWK_WIDTH == 1 && kind == OWK_KIND_BOOL)
        return convert_kind(OWK_KIND_BOOL, elements, count, keys);
    return convert_kind(OWK_KIND_SIGNED, elements, count, keys);
}

/* Gives how many it hid. */
static int64_t hide(const owk_source *source, int64_t begin, int64_t count, owk_key *keys) {
    char mask[MASK_BLOCK];
    int64_t hidden = 0;
    for (int64_t done = 0; done < count; done += MASK_BLOCK) {
        const int64_t now = owk_min(MASK_BLOCK, count - done);
        owk_gather_elements(source, OWK_MASK, begin + done, now, mask);
        memset(mask + now, 1, (size_t)(padded(now) - now));
        vec_u8 counts = {0};
        for (int64_t i = 0; i < now; i += VEC_BYTES)
            counts =
                vec_count_where(counts, vec_equal(vec_load_bytes(mask + i), (vec_u8){0}, 1), 1);
        hidden += vec_sum_bytes(counts);
        for (int64_t i = 0; i < now; i += KEY_LANES)
            keys_store(keys + done + i, keys_hide(keys_load(keys + done + i), mask + i));
    }
    return hidden;
}

/* Gives the top key to all outside [low, high], and summarises. */
static owk_key_summary raise_outliers(owk_key *keys, int64_t count, owk_key low, owk_key high) {
    const vec_key top = keys_broadcast(OWK_TOP_KEY), bottom = keys_broadcast(OWK_BOTTOM_KEY);
    vec_key least = top, greatest = bottom;
    for (int64_t i = 0; i < count; i += KEY_LANES) {
        const vec_key raw = keys_load(keys + i);
        const vec_mask is_outside = keys_below(raw, low) | keys_above(raw, high);
        const vec_key raised = keys_select(is_outside, top, raw);
        keys_store(keys + i, raised);
        least = keys_min(least, raised);
        greatest = keys_max(greatest, keys_select(is_outside, bottom, raw));
    }
    const int64_t tops = count - count_below(keys, count, OWK_TOP_KEY);
    return (owk_key_summary){keys_least(least), keys_greatest(greatest), tops, 0};
}

owk_key_summary owk_summarise_keys(owk_key *keys, int64_t count) {
    pad_keys(keys, count);
    return raise_outliers(keys, count, OWK_BOTTOM_KEY, OWK_TOP_KEY - 1);
}

owk_key_summary owk_load_keys(const owk_source *source, int64_t begin, int64_t count,
                              owk_key *keys) {
    const char *elements = (const char *)keys;
    if (owk_is_adjacent(source))
        elements = source->self + begin * OWK_WIDTH;
    else
        owk_gather_elements(source, OWK_INPUT, begin, count, (char *)keys);
    owk_key_summary summary = convert(source->format.kind, elements, count, keys);

    const bool is_float = source->format.kind == OWK_KIND_FLOAT;
    const owk_key high = (owk_key)(is_float ? source->format.largest : OWK_TOP_KEY - 1);
    const owk_key low = (owk_key)(is_float ? -high : OWK_BOTTOM_KEY);
    const int64_t hidden = source->mask ? hide(source, begin, count, keys) : 0;
    if (hidden > 0 || summary.least < low || summary.greatest > high)
        summary = raise_outliers(keys, count, low, high);
    summary.missing = owk_has_nan_key(source->format) ? summary.tops : hidden;
    return summary;
}
