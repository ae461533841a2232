/* Bluestein's algorithm, for a length with a large prime factor. Since 2jk = j^2 + k^2 - (k - j)^2,
 * a transform is a convolution with the chirp e^(i pi j^2 / n), between two products with its
 * conjugate. A convolution may be padded, to a length that is quick to transform. */
#pragma once

#include "runtime/platform/helpers.h"

/* At least 2n - 1, and at most a fifth more: a power of two times one of a few odd numbers. */
static inline int64_t owk_convolution_length(int64_t length) {
    static const int odd_parts[] = {1, 3, 5, 9, 15, 25};
    int64_t best = INT64_MAX;
    for (size_t i = 0; i < OWK_COUNT(odd_parts); i++) {
        int64_t padded = odd_parts[i];
        while (padded < 2 * length - 1)
            padded *= 2;
        best = owk_min(best, padded);
    }
    return best;
}

/* Whether no prime factor is above `limit`. */
static inline bool owk_has_small_factors(int64_t length, int limit) {
    for (int factor = 2; factor <= limit && length > limit; factor++)
        while (length % factor == 0)
            length /= factor;
    return length <= limit;
}
