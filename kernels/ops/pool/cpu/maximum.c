/* Maxima and their indices, as the steps of a walk. The first of equal elements wins, and the last
 * NaN. An index rides beside its value, in a lane of the same size. */
#include "kernels/lib/separable/cpu/lanes.h"
#include "kernels/ops/pool/pool.h"

typedef int32_t half_i32 __attribute__((vector_size(VEC_BYTES / 2)));

typedef struct maxima {
    vec_u8 values, indices;
} maxima;

enum { VALUES, INDICES }; /* the buffers */
enum { UNROLL = 2 };

OWK_INLINE maxima choose(vec_mask wins, maxima next, maxima best, const int size) {
    return (maxima){vec_select(wins, next.values, best.values, size),
                    vec_select(wins, next.indices, best.indices, size)};
}

/* Where `next` wins, whichever of the two comes first in the window. */
OWK_INLINE vec_mask wins_in_any_order(maxima next, maxima best, const int size) {
    const vec_mask is_earlier = vec_less(next.indices, best.indices, size);
    const vec_mask follows_any_nan = vec_mask_not(vec_is_nan(best.values, size) & is_earlier, size);
    return vec_less_floats(best.values, next.values, size) |
           (vec_equal_floats(best.values, next.values, size) & is_earlier) |
           (vec_is_nan(next.values, size) & follows_any_nan);
}

OWK_INLINE void store_indices(int64_t *to, vec_u8 indices, int64_t left) {
    if (left >= VEC_DOUBLES)
        vec_store_bytes(to, indices);
    else
        vec_store_first(to, indices, left, 8);
}

OWK_INLINE vec_u8 widen_half(vec_u8 indices, int half) {
    half_i32 halves[2];
    memcpy(halves, &indices, sizeof halves);
    return (vec_u8) __builtin_convertvector(halves[half], vec_i64);
}

OWK_INLINE void store_results(const owk_images *images, ow_dtype dtype, int64_t at, maxima best,
                              int64_t left, const int size) {
    int64_t *indices = images->indices + at;
    lanes_store_as(images->to, at, dtype, best.values, left, size);
    store_indices(indices, size == 8 ? best.indices : widen_half(best.indices, 0), left);
    if (size == 4 && left > VEC_DOUBLES)
        store_indices(indices + VEC_DOUBLES, widen_half(best.indices, 1), left - VEC_DOUBLES);
}

/* Goes on from the buffers, unless these are the first taps. It leaves its maxima there, or with a
 * `result_at` that is not negative, in the results. */
OWK_INLINE void compare_vectors(owk_image_walker *walker, const char *from, int64_t at,
                                int64_t left, int64_t result_at, const ow_dtype dtype,
                                const int vectors) {
    const int size = lane_size_of(dtype), lanes = VEC_BYTES / size;
    const owk_image_tap *taps = walker->box.taps, *end = taps + walker->box.listed;
    char *values = owk_row_buffer(walker, VALUES) + at * size,
         *indices = owk_row_buffer(walker, INDICES) + at * size;
    maxima best[UNROLL];
#pragma GCC unroll 2
    for (int i = 0; i < vectors; i++)
        best[i] = walker->box.first_listed > 0 ? (maxima){vec_load_bytes(values + i * VEC_BYTES),
                                                          vec_load_bytes(indices + i * VEC_BYTES)}
                                               : (maxima){lanes_of_real(-INFINITY, size),
                                                          lanes_of_integer(taps->pixel, size)};
    for (const owk_image_tap *tap = taps; tap < end; tap++) {
#pragma GCC unroll 2
        for (int i = 0; i < vectors; i++) {
            const maxima next = {
                lanes_load(from + tap->bytes + (at + i * lanes) * owk_size_of(dtype), dtype, left),
                lanes_of_integer(tap->pixel, size)};
            const vec_mask wins =
                vec_less_floats(best[i].values, next.values, size) | vec_is_nan(next.values, size);
            best[i] = choose(wins, next, best[i], size);
        }
    }
#pragma GCC unroll 2
    for (int i = 0; i < vectors; i++)
        if (result_at >= 0) {
            store_results(walker->images, dtype, result_at + at + i * lanes, best[i], left, size);
        } else {
            vec_store_bytes(values + i * VEC_BYTES, best[i].values);
            vec_store_bytes(indices + i * VEC_BYTES, best[i].indices);
        }
}

OWK_INLINE void compare_listed_as(owk_image_walker *walker, const char *from, int64_t length,
                                  int64_t result_at, const ow_dtype dtype) {
    const int lanes = VEC_BYTES / lane_size_of(dtype);
    int64_t at = 0;
    for (; at + UNROLL * lanes <= length; at += UNROLL * lanes)
        compare_vectors(walker, from, at, lanes, result_at, dtype, UNROLL);
    for (; at < length; at += lanes)
        compare_vectors(walker, from, at, length - at, result_at, dtype, 1);
}

static void compare_taps(owk_image_walker *walker, const char *from, int64_t length,
                         int64_t result_at) {
    const ow_dtype dtype = walker->images->dtype;
    for (int64_t first = 0; first < walker->box.count; first += OWK_TAP_BATCH) {
        const int64_t at = first + OWK_TAP_BATCH < walker->box.count ? -1 : result_at;
        owk_need_image_taps(walker, first);
        if (dtype == OW_FLOAT32)
            compare_listed_as(walker, from, length, at, OW_FLOAT32);
        else if (dtype == OW_FLOAT64)
            compare_listed_as(walker, from, length, at, OW_FLOAT64);
        else if (vec_has_floats(OW_FLOAT16) && dtype == OW_FLOAT16)
            compare_listed_as(walker, from, length, at, OW_FLOAT16);
        else
            compare_listed_as(walker, from, length, at, OW_BFLOAT16);
    }
}

static void max_pixel(owk_image_walker *walker, const char *plane, int64_t at) {
    const int64_t channels = walker->images->channels;
    for (int64_t done = 0; done < channels; done += OWK_ROW_LANES)
        compare_taps(walker, plane + done * walker->element_size,
                     owk_min(OWK_ROW_LANES, channels - done), at + done);
}

OWK_INLINE void max_across(owk_image_walker *walker, int64_t at, const int size) {
    const owk_images *images = walker->images;
    const owk_strip_table *table = &walker->table;
    const char *values = owk_row_buffer(walker, VALUES), *rows = owk_row_buffer(walker, INDICES);
    const int64_t length = table->columns * images->channels;
    const int taps = table->taps, reach = table->reach;
    for (int64_t done = 0, entry = 0; done < length; done += VEC_BYTES / size) {
        maxima best = {lanes_of_real(-INFINITY, size), lanes_of_integer(INT32_MAX, size)};
        for (const int64_t end = entry + taps; entry < end; entry++) {
            const vec_u8 places = vec_load_bytes(table->places + entry * VEC_BYTES);
            const vec_u8 columns = vec_load_bytes(table->labels + entry * VEC_BYTES);
            const int64_t base = table->bases[entry] * size;
            const maxima next = {
                lanes_pick(values + base, places, reach, size),
                lanes_add_integers(lanes_pick(rows + base, places, reach, size), columns, size)};
            const vec_mask is_present = vec_less(lanes_of_integer(-1, size), places, size);
            best = choose(is_present & wins_in_any_order(next, best, size), next, best, size);
        }
        store_results(images, images->dtype, at + done, best, length - done, size);
    }
}

static void max_strip_of_lanes(owk_image_walker *walker, const char *plane, int64_t at) {
    compare_taps(walker, plane, walker->table.sources * walker->images->channels, -1);
    if (walker->lane_size == 8)
        max_across(walker, at, 8);
    else
        max_across(walker, at, 4);
}

/* Each lane keeps the best of its columns, and the lanes then meet. A dilated window reads one
 * column at a time. */
OWK_INLINE void max_along(owk_image_walker *walker, const char *plane, int64_t at, const int size) {
    const owk_axis_window across = walker->across;
    const int64_t lanes = VEC_BYTES / size, piece = across.step == 1 ? OWK_ROW_LANES : 1;
    const char *values = owk_row_buffer(walker, VALUES), *rows = owk_row_buffer(walker, INDICES);
    maxima best = {lanes_of_real(-INFINITY, size), lanes_of_integer(INT32_MAX, size)};
    for (int64_t done = 0; done < across.count; done += piece) {
        const int64_t now = owk_min(piece, across.count - done);
        const int64_t first = across.start + done * across.step;
        compare_taps(walker, plane + first * walker->element_size, now, -1);
        for (int64_t i = 0; i < now; i += lanes) {
            const vec_u8 columns =
                lanes_add_integers(vec_lane_numbers(size), lanes_of_integer(first + i, size), size);
            const maxima next = {
                vec_load_bytes(values + i * size),
                lanes_add_integers(vec_load_bytes(rows + i * size), columns, size)};
            const vec_mask is_present = vec_first_lanes(owk_min(now - i, lanes), size);
            best = choose(is_present & wins_in_any_order(next, best, size), next, best, size);
        }
    }
#pragma GCC unroll 4
    for (int distance = VEC_BYTES / size / 2; distance > 0; distance /= 2) {
        const maxima other = {vec_swap_lanes(best.values, distance, size),
                              vec_swap_lanes(best.indices, distance, size)};
        best = choose(wins_in_any_order(other, best, size), other, best, size);
    }
    store_results(walker->images, walker->images->dtype, at, best, 1, size);
}

static void max_window(owk_image_walker *walker, const char *plane, int64_t at) {
    if (walker->lane_size == 8)
        max_along(walker, plane, at, 8);
    else
        max_along(walker, plane, at, 4);
}

ow_status owk_max_pool_images(owk_call *call, const owk_images *images) {
    static const owk_image_steps steps = {VEC_BYTES, max_strip_of_lanes, NULL, max_pixel,
                                          max_window};
    return owk_walk_images(call, images, &steps);
}

ow_status owk_pool_plainly(owk_call *call, const owk_images *images) {
    return owk_pool_plainly_on_cpu(call, images);
}
