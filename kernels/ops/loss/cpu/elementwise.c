/* An elementwise loss on the CPU: a block is widened, its terms are found, and they are narrowed or
 * summed while they are in the cache. */
#include "kernels/lib/copy/cpu/block.h"
#include "kernels/lib/math/cpu/stored_reals.h"
#include "kernels/ops/loss/cpu/chunks.h"
#include "kernels/ops/loss/formulas.h"

enum { BLOCK = 2048 / OWK_WIDTH };

/* Whole vectors of each input. A single value's mask is 0, so that it is read again and again. */
typedef struct block {
    const owk_value *inputs[OWK_LOSS_INPUTS];
    int64_t masks[OWK_LOSS_INPUTS];
} block;

OWK_INLINE void find_terms_by(const owk_loss_formula formula, const owk_elementwise_loss *loss,
                              block from, owk_value *terms, int64_t count) {
    const owk_value threshold = loss->threshold, scale = loss->gradient_scale;
    for (int64_t at = 0; at < count; at += VEC_REALS) {
        vec_real inputs[OWK_LOSS_INPUTS];
#pragma GCC unroll 4
        for (int i = 0; i < OWK_LOSS_INPUTS; i++)
            inputs[i] = (vec_real)vec_load_bytes(from.inputs[i] + (at & from.masks[i]));
        vec_store_bytes(terms + at, (vec_u8)owk_loss_term(formula, inputs, threshold, scale));
    }
}

static void find_terms(const owk_elementwise_loss *loss, block from, owk_value *terms,
                       int64_t count) {
    switch (loss->formula) {
    case OWK_MSE: find_terms_by(OWK_MSE, loss, from, terms, count); break;
    case OWK_SMOOTH_L1: find_terms_by(OWK_SMOOTH_L1, loss, from, terms, count); break;
    case OWK_HUBER: find_terms_by(OWK_HUBER, loss, from, terms, count); break;
    case OWK_BCE: find_terms_by(OWK_BCE, loss, from, terms, count); break;
    case OWK_BCE_WITH_LOGITS: find_terms_by(OWK_BCE_WITH_LOGITS, loss, from, terms, count); break;
    case OWK_MSE_GRADIENT: find_terms_by(OWK_MSE_GRADIENT, loss, from, terms, count); break;
    case OWK_SMOOTH_L1_GRADIENT:
        find_terms_by(OWK_SMOOTH_L1_GRADIENT, loss, from, terms, count);
        break;
    case OWK_HUBER_GRADIENT: find_terms_by(OWK_HUBER_GRADIENT, loss, from, terms, count); break;
    case OWK_BCE_GRADIENT: find_terms_by(OWK_BCE_GRADIENT, loss, from, terms, count); break;
    }
}

/* A sum of doubles that is not finite may only have overflowed, and is taken again with care. */
static owk_real_accumulator add_terms(owk_real_accumulator sum, const owk_value *terms,
                                      int64_t count) {
    vec_f64 lanes[VEC_WIDE_PARTS] = {0};
    for (int64_t at = 0; at < count; at += VEC_REALS) {
        const vec_real own = vec_load_stored(terms, at, count - at, OWK_COMPUTE);
#pragma GCC unroll 2
        for (int part = 0; part < VEC_WIDE_PARTS; part++)
            lanes[part] += vec_wide_part(own, part);
    }
    const double total =
        vec_sum_lanes(OWK_WIDTH == 8 ? lanes[0] : lanes[0] + lanes[VEC_WIDE_PARTS - 1])[0];
    if (OWK_WIDTH == 4 || isfinite(total))
        return owk_real_accumulator_add(sum, total);
    for (int64_t at = 0; at < count; at++)
        sum = owk_real_accumulator_add(sum, terms[at]);
    return sum;
}

static owk_run run_of(const owk_elementwise_loss *loss, const char *array, int64_t first) {
    const int size = owk_size_of(loss->dtype);
    return (owk_run){(char *)array + first * size, size, loss->dtype};
}

/* A block that ends in a part of a vector is always copied, so that the whole vector can be read.
 */
static const owk_value *read_block(const owk_elementwise_loss *loss, int input, int64_t first,
                                   int64_t count, owk_value *buffer) {
    const owk_run run = run_of(loss, loss->inputs[input], first);
    if (count % VEC_REALS == 0)
        return owk_read_block(buffer, OWK_COMPUTE, run, count);
    vec_store_bytes(buffer + count / VEC_REALS * VEC_REALS, (vec_u8){0});
    owk_widen(buffer, OWK_COMPUTE, run, count);
    return buffer;
}

static owk_loss_sums sum_chunk(const void *request, int64_t begin, int64_t end) {
    const owk_elementwise_loss *loss = request;
    _Alignas(64) owk_value buffers[OWK_LOSS_INPUTS][BLOCK], terms[BLOCK];
    block from;
    for (int i = 0; i < OWK_LOSS_INPUTS; i++) {
        from.inputs[i] = buffers[i];
        from.masks[i] = loss->is_single[i] ? 0 : -1;
        if (loss->is_single[i])
            vec_store_bytes(buffers[i], (vec_u8)owk_simd_of(owk_single_input(loss, i)));
    }
    owk_loss_sums sums = {owk_real_accumulator_zero(),
                          owk_real_accumulator_start((double)(end - begin))};
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int64_t count = owk_min(BLOCK, end - first);
        for (int i = 0; i < OWK_LOSS_INPUTS; i++)
            if (!loss->is_single[i])
                from.inputs[i] = read_block(loss, i, first, count, buffers[i]);
        const bool is_direct = loss->terms && loss->dtype == OWK_COMPUTE && count == BLOCK;
        find_terms(loss, from, is_direct ? (owk_value *)loss->terms + first : terms, count);
        if (!loss->terms)
            sums.loss = add_terms(sums.loss, terms, count);
        else if (!is_direct)
            owk_narrow(run_of(loss, loss->terms, first), terms, OWK_COMPUTE, count);
    }
    return sums;
}

static ow_status check_probabilities(const owk_elementwise_loss *loss, int input) {
    _Alignas(64) owk_value buffer[BLOCK];
    const int64_t length = loss->is_single[input] ? owk_min(loss->count, 1) : loss->count;
    for (int64_t first = 0; first < length; first += BLOCK) {
        const int64_t count = owk_min(BLOCK, length - first);
        const owk_value *values = read_block(loss, input, first, count, buffer);
        vec_mask is_outside = {0};
        for (int64_t at = 0; at < count; at += VEC_REALS) {
            const vec_real x = (vec_real)vec_load_bytes(values + at);
            is_outside |= vec_below(x, 0) | vec_below(1, x) | vec_is_nan((vec_u8)x, OWK_WIDTH);
        }
        for (int64_t at = 0; at < count && vec_any(is_outside); at++)
            if (!owk_is_probability(values[at]))
                return owk_fail_bce_input(input == OWK_LOSS_TARGET, values[at]);
    }
    return OW_OK;
}

bool owk_loss_takes(ow_dtype dtype) { return (void)dtype, true; }

ow_status owk_run_elementwise_loss(owk_call *call, const owk_elementwise_loss *loss) {
    for (int input = OWK_LOSS_SELF; input <= OWK_LOSS_TARGET && loss->formula == OWK_BCE; input++)
        OWK_TRY(check_probabilities(loss, input));
    const bool is_slow = loss->formula == OWK_BCE || loss->formula == OWK_BCE_WITH_LOGITS;
    return owk_sum_loss_chunks(call, sum_chunk, loss, loss->count, (is_slow ? 6 : 3) * OWK_WIDTH,
                               loss->terms ? NULL : &loss->total);
}
