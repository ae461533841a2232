#include "kernels/reduce/fold.h"

#include "kernels/reduce/folds/sum.h"

#include "kernels/reduce/cpu/loops.h"

#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
#define HAS_BFLOAT16_SUM

enum { PAIRS = 16, BLOCK = 8 * PAIRS };

/* An eighth of the sum of two neighbours. Scaling a bfloat16 is exact, and rules out overflow. */
OWK_INLINE float pair_at(const char *block, int64_t at) {
    const uint32_t bits = (uint32_t)owk_load_bits(block + 4 * at, 4);
    return owk_bits_float(bits << 16) / 8 + owk_bits_float(bits & 0xffff0000) / 8;
}

/* Widening each bfloat16 to double is slower than memory, so eights are first added in float32. */
static double sum_blocks(const char *row, int64_t length) {
    double totals[PAIRS] = {0};
    for (const char *block = row; block < row + 2 * length; block += 2 * BLOCK) {
        owk_fetch_ahead(block, BYTES_AHEAD, 2 * BLOCK);
#pragma GCC unroll 1
        for (int i = 0; i < PAIRS; i++)
            totals[i] += (pair_at(block, i) + pair_at(block, i + PAIRS)) +
                         (pair_at(block, i + 2 * PAIRS) + pair_at(block, i + 3 * PAIRS));
    }
    double total = 0;
    for (int i = 0; i < PAIRS; i += 4)
        total += (totals[i] + totals[i + 1]) + (totals[i + 2] + totals[i + 3]);
    return 8 * total;
}

static void take_along_in_blocks(const owk_group *group, const owk_rows *rows, int64_t first,
                                 int64_t length) {
    const int64_t rounded = rows->dtype == OW_BFLOAT16 ? length - length % BLOCK : 0;
    double *totals = group->states;
    for (int64_t i = 0; i < rows->count && rounded > 0; i++)
        totals[first + i] += sum_blocks(rows->data + i * rows->stride, rounded);
    owk_rows rest = *rows;
    rest.data += 2 * rounded;
    take_along(group, &rest, first, length - rounded);
}
#endif

ow_status owk_reduce_sum(owk_call *call, const owk_reduction *reduction) {
#ifdef HAS_BFLOAT16_SUM
    if (reduction->sweep.dtypes[OWK_OUTPUT] == OW_BFLOAT16) {
        owk_fold_loops quicker = loops;
        quicker.take_along = take_along_in_blocks;
        return owk_walk_slices(call, reduction, &quicker, NULL);
    }
#endif
    return owk_walk_slices(call, reduction, &loops, NULL);
}

static void scan_across(const owk_group *group, void *restrict values) {
    word *planes = group->states;
    owk_wide *row = values;
    for (int64_t lane = 0, width = group->width; lane < width; lane++) {
        const owk_total total = owk_total_add(state_at(planes, LANES, lane), row[lane]);
        set_state(planes, LANES, lane, total);
        row[lane] = owk_total_sum(total);
    }
}

static void scan_along(const owk_group *group, void *values, int64_t lane, int64_t length) {
    owk_total total = state_at(group->states, LANES, lane);
    owk_wide *row = values;
    for (int64_t at = 0; at < length; at++) {
        total = owk_total_add(total, row[at]);
        row[at] = owk_total_sum(total);
    }
    set_state(group->states, LANES, lane, total);
}

ow_status owk_scan_sum(owk_call *call, const owk_reduction *reduction) {
    static const owk_scan_loops scan = {scan_across, scan_along};
    return owk_walk_slices(call, reduction, &loops, &scan);
}
