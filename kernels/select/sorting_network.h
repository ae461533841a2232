/* Batcher's odd-even merge sort, across vectors: every lane is sorted on its own, by minima and
 * maxima alone. For a constant length it unrolls, and the vectors stay in registers. */
#pragma once

#include "kernels/select/key_vector.h"

/* One stage of merging sorted runs of length `run`: it compares elements `gap` apart. */
OWK_INLINE void network_stage(vec_key *lanes, const int length, const int run, const int gap) {
#pragma GCC unroll 32
    for (int i = 0; i + gap < length; i++) {
        const bool is_lower = gap == run ? (i & gap) == 0 : (i & gap) != 0;
        if (is_lower && i / (2 * run) == (i + gap) / (2 * run)) {
            const vec_key least = keys_min(lanes[i], lanes[i + gap]);
            lanes[i + gap] = keys_max(lanes[i], lanes[i + gap]);
            lanes[i] = least;
        }
    }
}

/* For a length of up to 32. */
OWK_INLINE void network_sort(vec_key *lanes, const int length) {
#pragma GCC unroll 5
    for (int merge = 0; merge < 5; merge++)
#pragma GCC unroll 5
        for (int stage = merge; stage >= 0; stage--)
            if (1 << merge < length)
                network_stage(lanes, length, 1 << merge, 1 << stage);
}
