/* Every operator here reads a stable sort of each slice. Each backend provides both functions. */
#pragma once

#include "kernels/lib/slices/slices.h"

OWK_BEGIN_C

/* Descending puts NaN first, and keeps equal elements in input order. */
typedef struct owk_sorting {
    owk_slices slices; /* at least one, of at least one element; the values or the indices may be
                          missing */
    bool descending;
    int64_t kept; /* the outputs get this many, from 1 to all, of the first sorted elements */
} owk_sorting;

#ifdef OWK_VARIANT
#define owk_sort OWK_INSTANCE(owk_sort)
ow_status owk_sort(owk_call *call, const owk_sorting *sorting);

/* From each slice's ascending sort, the last element of the first longest run of equal keys. */
#define owk_mode OWK_INSTANCE(owk_mode)
ow_status owk_mode(owk_call *call, const owk_slices *slices);
#endif

/* For a family that sorts keys of its own making, whatever its dtypes. It uses lib/sorting_int64.
 */
#define owk_sort_int64 OWK_PER_TARGET(owk_sort_key64)
ow_status owk_sort_int64(owk_call *call, const owk_sorting *sorting);

OWK_END_C
