/* Stockham's form of the mixed-radix transform, on points that are vectors. Each stage goes from
 * one array to another, which leaves the result in order. The last can work in place. */
#include <math.h>

#include "kernels/ops/fft/cpu/numbers.h"
#include "kernels/ops/fft/cpu/plan.h"

enum { LARGEST_UNROLLED = 8 };

/* It splits each of `count` interleaved transforms into `radix` of the length `rest`. */
typedef struct stage {
    vec_u8 *to;
    const vec_u8 *from;
    const char *twiddles;
    int64_t count, rest;
    bool is_inverse;
    double scale;
} stage;

OWK_INLINE void butterfly2(vec_u8 *y, vec_u8 a, vec_u8 b, int apart, const int size) {
    y[0] = plus(a, b, size);
    y[apart] = minus(a, b, size);
}

/* Of x[0], x[apart], and so on. */
OWK_INLINE void butterfly4(vec_u8 *y, const vec_u8 *x, int64_t apart, vec_u8 direction,
                           const int size) {
    vec_u8 even[2], odd[2];
    butterfly2(even, x[0], x[2 * apart], 1, size);
    butterfly2(odd, x[apart], x[3 * apart], 1, size);
    butterfly2(y, even[0], odd[0], 2, size);
    butterfly2(y + 1, even[1], quarter_turned(odd[1], direction, size), 2, size);
}

OWK_INLINE vec_u8 eighth_turned(vec_u8 x, vec_u8 direction, const int size) {
    return times(plus(x, quarter_turned(x, direction, size), size), in_every_lane(M_SQRT1_2, size),
                 size);
}

OWK_INLINE void butterfly8(vec_u8 *y, const vec_u8 *x, int64_t apart, vec_u8 direction,
                           const int size) {
    vec_u8 even[4], odd[4];
    butterfly4(even, x, 2 * apart, direction, size);
    butterfly4(odd, x + apart, 2 * apart, direction, size);
    odd[3] = eighth_turned(odd[3], direction, size);
    butterfly2(y, even[0], odd[0], 4, size);
    butterfly2(y + 1, even[1], eighth_turned(odd[1], direction, size), 4, size);
    butterfly2(y + 2, even[2], quarter_turned(odd[2], direction, size), 4, size);
    butterfly2(y + 3, even[3], quarter_turned(odd[3], direction, size), 4, size);
}

/* Points j and radix - j meet conjugate roots, so their sum needs only the cosine and their
 * difference only the sine. Every `apart`-th twiddle is a root of that order. */
OWK_INLINE void odd_butterfly(vec_u8 *y, const vec_u8 *x, int64_t apart, const char *twiddles,
                              vec_u8 direction, vec_u8 *pairs, int radix, const int size) {
    y[0] = x[0];
#pragma GCC unroll 3
    for (int j = 1; j <= radix / 2; j++) {
        const vec_u8 a = x[j * apart], b = x[(radix - j) * apart];
        pairs[j] = plus(a, b, size);
        pairs[radix - j] = quarter_turned(minus(a, b, size), direction, size);
        y[0] = plus(y[0], pairs[j], size);
    }
#pragma GCC unroll 3
    for (int k = 1; k <= radix / 2; k++) {
        twiddle root = one_twiddle(twiddles, k * apart, size);
        vec_u8 even = times_plus(pairs[1], root.cosine, x[0], size);
        vec_u8 odd = times(pairs[radix - 1], root.sine, size);
        int power = k;
#pragma GCC unroll 2
        for (int j = 2; j <= radix / 2; j++) {
            power += power + k < radix ? k : k - radix;
            root = one_twiddle(twiddles, power * apart, size);
            even = times_plus(pairs[j], root.cosine, even, size);
            odd = times_plus(pairs[radix - j], root.sine, odd, size);
        }
        butterfly2(y + k, even, odd, radix - 2 * k, size);
    }
}

/* `y` and `pairs` have room for a butterfly. */
OWK_INLINE void run_stage(stage s, vec_u8 *y, vec_u8 *pairs, int radix, const int size) {
    const vec_u8 direction = direction_of(s.is_inverse, size), scale = in_every_lane(s.scale, size);
    const int64_t apart = s.count * s.rest;
    for (int64_t first = 0; first < apart; first += s.count)
        for (int64_t i = 0; i < s.count; i++) {
            const vec_u8 *x = s.from + first + i;
            vec_u8 *to = s.to + first * radix + i;
            if (radix % 2 != 0)
                odd_butterfly(y, x, apart, s.twiddles, direction, pairs, radix, size);
            else if (radix == 2)
                butterfly2(y, x[0], x[apart], 1, size);
            else if (radix == 4)
                butterfly4(y, x, apart, direction, size);
            else
                butterfly8(y, x, apart, direction, size);
            if (s.rest == 1) { /* every twiddle is 1, which leaves time to scale */
#pragma GCC unroll 8
                for (int k = 0; k < radix; k++)
                    to[k * s.count] = times(y[k], scale, size);
            } else {
                to[0] = y[0];
#pragma GCC unroll 8
                for (int k = 1; k < radix; k++)
                    to[k * s.count] =
                        turned(y[k], one_twiddle(s.twiddles, k * first, size), direction, size);
            }
        }
}

OWK_INLINE void run_unrolled_stage(stage s, const int radix, const int size) {
    vec_u8 y[LARGEST_UNROLLED], pairs[LARGEST_UNROLLED];
    run_stage(s, y, pairs, radix, size);
}

OWK_INLINE void run_any_stage(stage s, int radix, const int size) {
    vec_u8 y[OWK_LARGEST_RADIX], pairs[OWK_LARGEST_RADIX];
    switch (radix) {
    case 2: run_unrolled_stage(s, 2, size); break;
    case 3: run_unrolled_stage(s, 3, size); break;
    case 4: run_unrolled_stage(s, 4, size); break;
    case 5: run_unrolled_stage(s, 5, size); break;
    case 7: run_unrolled_stage(s, 7, size); break;
    case 8: run_unrolled_stage(s, 8, size); break;
    default: run_stage(s, y, pairs, radix | 1, size); break;
    }
}

static int next_radix(int64_t length) {
    if (length % 8 == 0 && length % 32 != 16) /* two fours are quicker than an eight and a two */
        return 8;
    if (length % 2 == 0)
        return length % 4 == 0 ? 4 : 2;
    int radix = length == 1 ? 1 : 3;
    while (length % radix != 0)
        radix += 2;
    return radix;
}

void owk_run_stockham(const owk_fft_plan *plan, owk_fft_step step) {
    vec_u8 *const result = (vec_u8 *)step.to, *const spare = (vec_u8 *)step.workspace;
    stage s = {NULL,         (const vec_u8 *)step.from, plan->twiddles, 1,
               plan->length, step.is_inverse,           step.scale};
    do {
        const int radix = next_radix(s.rest);
        s.rest /= radix;
        s.to = s.rest == 1 || s.from == spare ? result : spare;
        if (plan->format.size == 4)
            run_any_stage(s, radix, 4);
        else
            run_any_stage(s, radix, 8);
        s.from = s.to;
        s.count *= radix;
    } while (s.rest > 1);
}
