#include "kernels/ops/fft/cpu/real.h"

#include "kernels/ops/fft/cpu/numbers.h"

/* The conjugates of a vector's points, with the last first. */
OWK_INLINE vec_u8 mirrored(vec_u8 points, bool is_one_line, const int size) {
    return conjugate(is_one_line ? reversed(points, size) : points, size);
}

/* The last vectors from either end of a long line may overlap. */
OWK_INLINE void untangle(owk_fft_format format, char *to, const char *from, int64_t half,
                         const char *roots, bool is_inverse, const int size) {
    const vec_u8 direction = direction_of(is_inverse, size);
    const int64_t point = owk_point_bytes(format), last = (half + 1) * point - VEC_BYTES;
    for (int64_t at = 0; at <= half / 2 * point; at += VEC_BYTES) {
        const twiddle by = format.is_one_line ? twiddles_of(vec_load_bytes(roots + at), size)
                                              : one_twiddle(roots, at / VEC_BYTES, size);
        const vec_u8 low = vec_load_bytes(from + at);
        const vec_u8 high = mirrored(vec_load_bytes(from + last - at), format.is_one_line, size);
        const vec_u8 even = plus(low, high, size);
        const vec_u8 odd =
            turned(quarter_turned(minus(low, high, size), direction, size), by, direction, size);
        vec_store_bytes(to + last - at, mirrored(minus(even, odd, size), format.is_one_line, size));
        vec_store_bytes(to + at, plus(even, odd, size));
    }
}

void owk_untangle_spectrum(owk_fft_format format, char *to, const char *from, int64_t half,
                           const char *roots, bool is_inverse) {
    if (format.size == 4)
        untangle(format, to, from, half, roots, is_inverse, 4);
    else
        untangle(format, to, from, half, roots, is_inverse, 8);
}

void owk_mirror_spectrum(owk_fft_format format, char *points, int64_t length) {
    const int64_t point = owk_point_bytes(format), end = (length + 1) / 2 * point;
    for (int64_t next = point; next < end; next += VEC_BYTES) {
        const int64_t at = owk_min(next, end - VEC_BYTES);
        const vec_u8 low = vec_load_bytes(points + at);
        vec_store_bytes(points + (length + 1) * point - VEC_BYTES - at,
                        format.size == 4 ? mirrored(low, format.is_one_line, 4)
                                         : mirrored(low, format.is_one_line, 8));
    }
}

void owk_clear_imaginary_ends(owk_fft_format format, char *points, int64_t length) {
    const int64_t point = owk_point_bytes(format);
    const vec_u8 real_parts = (vec_u8)(((vec_i32)vec_lane_numbers(4) & format.size / 4) == 0);
    char *middle = points + length / 2 * point;
    store_numbers(points, point, load_numbers(points, point) & real_parts);
    if (length % 2 == 0)
        store_numbers(middle, point, load_numbers(middle, point) & real_parts);
}

/* Lane i comes from the lane whose number is i with its bits rotated by one. */
OWK_INLINE vec_u8 shuffled(vec_u8 parts, const bool is_undone, const int size) {
    const int words = size / 4, half = VEC_BYTES / size / 2;
    const vec_i32 word = (vec_i32)vec_lane_numbers(4), lane = word / words;
    const vec_i32 source = is_undone ? lane % half * 2 + lane / half : lane / 2 + lane % 2 * half;
    return vec_permute(parts, (vec_u8)(source * words + word % words), 4);
}

void owk_pair_parts(int size, char *vectors, int64_t count, bool is_undone) {
    for (vec_u8 *v = (vec_u8 *)vectors; count > 0; count--, v++) {
        if (size == 4)
            *v = is_undone ? shuffled(*v, true, 4) : shuffled(*v, false, 4);
        else
            *v = is_undone ? shuffled(*v, true, 8) : shuffled(*v, false, 8);
    }
}
