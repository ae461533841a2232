/* Every operator here picks, from each slice, the element at some rank of its stable sort. NaNs and
 * hidden elements sort last. Each backend provides owk_select. */
#pragma once

#include "kernels/select/slices.h"

OWK_BEGIN_C

typedef enum owk_rank_rule {
    OWK_RANK_GIVEN,
    OWK_RANK_MIDDLE,            /* or the first NaN */
    OWK_RANK_MIDDLE_OF_NUMBERS, /* or 0 if there is none */
} owk_rank_rule;

typedef struct owk_selection {
    owk_slices slices; /* at least one, though they may have no length */
    owk_rank_rule rule;
    int64_t given_rank; /* from 0 */
    /* A slice with no number gives `fill` if there is one. Otherwise, with a mask it is an error,
     * and without one the slice has a length, and gives the NaN at rank 0. */
    bool has_fill;
    owk_element fill;
} owk_selection;

/* `numbers` of the `length` elements are neither NaN nor hidden. */
OWK_INLINE int64_t owk_wanted_rank(owk_rank_rule rule, int64_t given_rank, int64_t length,
                                   int64_t numbers) {
    if (rule == OWK_RANK_GIVEN)
        return given_rank;
    if (rule == OWK_RANK_MIDDLE && numbers < length)
        return numbers;
    return owk_max(numbers - 1, 0) / 2;
}

#ifdef OWK_VARIANT
#define owk_select OWK_INSTANCE(owk_select)
ow_status owk_select(owk_call *call, const owk_selection *selection);
#endif

OWK_END_C
