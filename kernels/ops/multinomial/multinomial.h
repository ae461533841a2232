/* Both ways to draw categories, and what each backend provides for them.
 *
 * With replacement, weights become integer masses, whose sums are exact in any order. A draw
 * bisects the running sums of chunks, and then walks one chunk.
 *
 * Without, each category gets the key weight / E for an exponential E. The descending order of the
 * keys is distributed as successive draws are (Efraimidis and Spirakis), so it is a top-k. */
#pragma once

#include "kernels/lib/math/values.h"
#include "kernels/lib/random/draw.h"
#include "kernels/lib/random/variates.h"
#include "kernels/ops/multinomial/refusals.h"

OWK_BEGIN_C

enum { OWK_WEIGHTS_PER_CHUNK = 16 };

/* At least one row, in an aligned array. */
typedef struct owk_weights {
    const owk_value *data;
    int64_t rows, length;
} owk_weights;

/* Both check the weights first. Each row of `picks` has `draws` of them. */
#define owk_draw_with_replacement OWK_INSTANCE(owk_draw_with_replacement)
ow_status owk_draw_with_replacement(owk_call *call, owk_draw draw, owk_weights weights,
                                    int64_t draws, int64_t *picks);

#define owk_make_race_keys OWK_INSTANCE(owk_make_race_keys)
ow_status owk_make_race_keys(owk_call *call, owk_draw draw, owk_weights weights, int64_t draws,
                             int64_t *keys);

OWK_INLINE bool owk_is_weight(owk_value value) {
    return (value >= 0) & (value < (owk_value)INFINITY);
}

/* A power of two, in two factors that are both in range. */
typedef struct owk_mass_scale {
    owk_value first, second;
} owk_mass_scale;

/* The greatest that keeps any such row's total mass within 2^62. */
OWK_INLINE owk_mass_scale owk_mass_scale_for(owk_value greatest, int64_t length) {
    int exponent;
    (void)OWK_REAL(frexp)(greatest, &exponent);
    int shift = 62 - exponent;
    for (int64_t rest = length - 1; rest > 0; rest /= 2)
        shift--;
    const owk_value one = 1;
    const owk_mass_scale scale = {OWK_REAL(ldexp)(one, shift / 2),
                                  OWK_REAL(ldexp)(one, shift - shift / 2)};
    return scale;
}

OWK_INLINE int64_t owk_mass_of(owk_value weight, owk_mass_scale scale) {
    return (int64_t)(weight * scale.first * scale.second);
}

OWK_INLINE int64_t owk_chunk_count(int64_t length) {
    return owk_ceil_div(length, OWK_WEIGHTS_PER_CHUNK);
}

OWK_INLINE int64_t owk_mass_of_chunk(const owk_value *row, int64_t length, owk_mass_scale scale,
                                     int64_t chunk) {
    const int64_t first = chunk * OWK_WEIGHTS_PER_CHUNK;
    int64_t mass = 0;
    if (length - first >= OWK_WEIGHTS_PER_CHUNK)
        for (int i = 0; i < OWK_WEIGHTS_PER_CHUNK; i++)
            mass += owk_mass_of(row[first + i], scale);
    else
        for (int64_t i = first; i < length; i++)
            mass += owk_mass_of(row[i], scale);
    return mass;
}

/* `ends` has the mass up to the end of each chunk. */
OWK_INLINE int64_t owk_pick_category(const owk_value *row, int64_t length, owk_mass_scale scale,
                                     const int64_t *ends, uint64_t bits) {
    const int64_t chunks = owk_chunk_count(length);
    const int64_t target = (int64_t)owk_upper_half(bits, (uint64_t)ends[chunks - 1]);
    int64_t chunk = 0;
    for (int64_t left = chunks; left > 1; left -= left / 2)
        chunk += ends[chunk + left / 2 - 1] <= target ? left / 2 : 0;
    const int64_t first = chunk * OWK_WEIGHTS_PER_CHUNK;
    const int64_t end = owk_min(first + OWK_WEIGHTS_PER_CHUNK, length);
    int64_t mass = chunk > 0 ? ends[chunk - 1] : 0, pick = first;
    for (int64_t i = first; i < end; i++) {
        mass += owk_mass_of(row[i], scale);
        pick += mass <= target;
    }
    return pick;
}

/* An integer that orders as weight / E does, though that may be beyond a double's range: the
 * weight's exponent is added to the bits of its fraction's quotient. A weight of 0 gives 0. */
OWK_INLINE int64_t owk_race_key(double weight, uint64_t bits) {
    const bool is_subnormal = weight < 0x1p-1022;
    const uint64_t normal = owk_double_bits(is_subnormal ? weight * 0x1p64 : weight);
    const uint64_t exponent = (normal >> 52) + (is_subnormal ? 0 : 64);
    const double fraction = owk_bits_double((normal << 12 >> 12) | owk_double_bits(1));
    const uint64_t quotient = owk_double_bits(fraction / owk_exponential_f64(bits));
    return weight > 0 ? (int64_t)((quotient >> 2) + (exponent << 50)) : 0;
}

OWK_END_C
