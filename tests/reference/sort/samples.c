#include "sort_reference.h"
#include "tests/reference/ordering.h"

static void try_any_sort(array *self, int64_t dim) { try_sort(self, dim, one_in(2)); }
static void try_any_argsort(array *self, int64_t dim) { try_argsort(self, dim, one_in(2)); }
static void try_any_mode(array *self, int64_t dim) { try_mode(self, dim, one_in(2)); }

static void try_any_stability(array *self, int64_t dim) {
    const bool stable = one_in(2);
    try_sort_stable(self, one_in(3) ? NULL : &stable, dim, one_in(2));
}

static void try_any_k(array *self, int64_t dim) {
    const int64_t length = length_along(self, dim);
    const int64_t k = length > 0 ? any_rank(one_in(2) ? length : length / 16 + 1) : 0;
    try_topk(self, k, dim, one_in(2), !one_in(4));
}

void sort_samples(ow_dtype dtype) { each_slicing(dtype, try_any_sort); }
void sort_stable_samples(ow_dtype dtype) { each_slicing(dtype, try_any_stability); }
void argsort_samples(ow_dtype dtype) { each_slicing(dtype, try_any_argsort); }
void mode_samples(ow_dtype dtype) { each_slicing(dtype, try_any_mode); }

void topk_samples(ow_dtype dtype) {
    each_slicing(dtype, try_any_k);
    for (int i = 0; i < rounds(12); i++) { /* up to a third is found without a full sort */
        const int64_t length = random_between(63, 400);
        try_topk(any_array(dtype, OW_INTS(2, length)), length / 3 + i % 2, 1, one_in(2), true);
    }
    for (int64_t k = -1; k <= 6; k++)
        try_topk(any_array(dtype, OW_INTS(2, 5)), k, 1, one_in(2), true);
    try_topk(any_array(dtype, OW_INTS(2, 0)), 1, 1, true, true);
    try_topk(any_array(dtype, OW_INTS()), 0, 0, true, true);
    try_topk(any_array(dtype, OW_INTS()), 2, 0, true, true);
}
