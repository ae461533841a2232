/* The negative log likelihood on the CPU, which reads or writes one score for each target. */
#include "kernels/lib/simd/cache.h"
#include "kernels/ops/loss/cpu/chunks.h"

enum { ZEROED_BYTES = 64 << 10 }; /* at a time */

OWK_INLINE bool is_stray(const owk_likelihood *nll, int64_t target) {
    return !owk_is_class(nll, target) && target != nll->ignore_index;
}

/* The first loop has no branch, and so vectorises. */
static ow_status check_targets(const owk_likelihood *nll) {
    int64_t strays = 0;
    for (int64_t item = 0; item < nll->count; item++)
        strays += is_stray(nll, nll->targets[item]);
    for (int64_t item = 0; strays > 0; item++)
        if (is_stray(nll, nll->targets[item]))
            return owk_fail_target(nll->targets[item], nll->classes);
    return OW_OK;
}

/* A copy of the request, whose constants then fold. */
OWK_INLINE owk_loss_sums take_items_of(owk_likelihood nll, int64_t begin, int64_t end) {
    owk_loss_sums sums = owk_no_loss();
    for (int64_t item = begin; item < end;) {
        const int64_t row_end = owk_min(end, item - item % nll.width + nll.width);
        for (int64_t place = owk_place_of_item(&nll, item); item < row_end;
             item++, place += nll.column_stride) {
            if (nll.dy)
                owk_write_likelihood_gradient(&nll, item, place);
            else
                owk_take_likelihood(&nll, item, place, &sums);
        }
    }
    return sums;
}

/* A sum in the compute type has a loop of its own, with no calls to keep it out of registers. */
static owk_loss_sums take_items(const void *request, int64_t begin, int64_t end) {
    const owk_likelihood nll = *(const owk_likelihood *)request;
    if (nll.dtype != OWK_COMPUTE || nll.dy || nll.terms)
        return take_items_of(nll, begin, end);
    owk_likelihood plain = nll;
    plain.dtype = OWK_COMPUTE;
    plain.dy = plain.terms = NULL;
    return take_items_of(plain, begin, end);
}

/* With no weights and one dy, every gradient is the same element, so it is rounded only once. */
static owk_loss_sums write_equal_gradients(const void *request, int64_t begin, int64_t end) {
    const owk_likelihood nll = *(const owk_likelihood *)request;
    const int size = owk_size_of(nll.dtype);
    owk_element gradient = {{0}};
    owk_set_float_at(gradient.bytes, nll.dtype, 0, -owk_likelihood_share(&nll, 0));
    const uint64_t bits = owk_load_bits(gradient.bytes, size);
    for (int64_t item = begin; item < end;) {
        const int64_t row_end = owk_min(end, item - item % nll.width + nll.width);
        for (int64_t place = owk_place_of_item(&nll, item); item < row_end;
             item++, place += nll.column_stride)
            if (nll.targets[item] != nll.ignore_index)
                owk_store_bits((char *)nll.gradients +
                                   (place + nll.targets[item] * nll.class_stride) * size,
                               size, bits);
    }
    return owk_no_loss();
}

static void zero_bytes(void *bytes, int64_t begin, int64_t end, int worker) {
    (void)worker;
    memset((char *)bytes + begin, 0, (size_t)(end - begin));
}

ow_status owk_run_likelihood(owk_call *call, const owk_likelihood *nll) {
    OWK_TRY(check_targets(nll));
    return owk_sum_loss_chunks(call, take_items, nll, nll->count, OWK_CACHE_LINE, &nll->total);
}

ow_status owk_run_likelihood_backward(owk_call *call, const owk_likelihood *nll) {
    OWK_TRY(check_targets(nll));
    const int64_t bytes = nll->count * nll->classes * owk_size_of(nll->dtype);
    if (bytes > 0)
        owk_parallel_in_shares(owk_workers_for(bytes), bytes, ZEROED_BYTES, zero_bytes,
                               nll->gradients);
    const bool are_equal = nll->has_one_dy && !nll->weights;
    return owk_sum_loss_chunks(call, are_equal ? write_equal_gradients : take_items, nll,
                               nll->count, OWK_CACHE_LINE, NULL);
}
