/* What every reduction comes down to, whatever its backend and compute type. */
#pragma once

#include "kernels/lib/slices/slices.h"

/* Beside the input and the output: where to copy the element that an index names, and the means
 * that a variance is taken about, which are aligned and of the wide type. */
enum { OWK_SELECTED = OWK_OUTPUT + 1, OWK_MEANS };

typedef struct owk_reduce_options {
    int64_t invert_mask; /* all ones turns max into min, and any into all */
    double divisor;      /* of a mean or a variance; 1 for a sum */
    double length;
    bool takes_root; /* of a variance */
    bool averages;   /* a sum that leaves NaNs out is divided by the count of the rest */
} owk_reduce_options;

typedef struct owk_reduction {
    owk_slices slices;
    owk_reduce_options options;
} owk_reduction;

/* None is every dimension. The list has been checked. */
static inline owk_dims owk_listed_dims(const ow_tensor *self, const ow_ints *list) {
    owk_dims dims = list ? 0 : OWK_ALL_DIMS;
    for (size_t i = 0; list && i < list->size; i++)
        dims |= owk_one_dim(self, list->data[i]);
    return dims;
}

/* Except to any and all, an empty list means what None does. */
static inline const ow_ints *owk_none_if_empty(const ow_ints *list) {
    return list && list->size > 0 ? list : NULL;
}
