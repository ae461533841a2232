#include "kernels/reduce/fold.h"

#include "kernels/reduce/folds/sum.h"

#include "kernels/reduce/cpu/loops.h"

#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
#define SUMS_IN_BLOCKS

/* Widening each element to double is slower than memory, so eights are first added in float32. */
enum { EIGHTS = 16, BLOCK = 8 * EIGHTS };

OWK_INLINE float pair_at(const char *block, ow_dtype dtype, int64_t at) {
    if (dtype == OW_FLOAT32)
        return value_at(block, dtype, at) + value_at(block, dtype, at + BLOCK / 2);
    const uint32_t bits = (uint32_t)owk_load_bits(block + 4 * at, 4);
    return owk_bits_float(bits << 16) + owk_bits_float(bits & 0xffff0000);
}

OWK_INLINE double sum_blocks(const char *row, ow_dtype dtype, int64_t length) {
    const int64_t size = owk_size_of(dtype);
    double totals[EIGHTS] = {0};
    for (const char *block = row; block < row + size * length; block += size * BLOCK) {
        if (dtype == OW_BFLOAT16) /* for float32 it does more harm than good */
            owk_fetch_ahead(block, BYTES_AHEAD, size * BLOCK);
#pragma GCC unroll 1
        for (int i = 0; i < EIGHTS; i++)
            totals[i] +=
                (pair_at(block, dtype, i) + pair_at(block, dtype, i + EIGHTS)) +
                (pair_at(block, dtype, i + 2 * EIGHTS) + pair_at(block, dtype, i + 3 * EIGHTS));
    }
    double total = 0;
    for (int i = 0; i < EIGHTS; i += 4)
        total += (totals[i] + totals[i + 1]) + (totals[i + 2] + totals[i + 3]);
    return total;
}

/* An eight may overflow, so a row whose sum is not finite is done again in double. */
static void take_along_in_blocks(const owk_group *group, const owk_rows *rows, int64_t first,
                                 int64_t length) {
    const int64_t rounded = length - length % BLOCK;
    double *totals = group->states;
    for (int64_t i = 0; i < rows->count && rounded > 0; i++) {
        const owk_rows row = {rows->data + i * rows->stride, rows->dtype, .count = 1};
        const double sum = row.dtype == OW_BFLOAT16 ? sum_blocks(row.data, OW_BFLOAT16, rounded)
                                                    : sum_blocks(row.data, OW_FLOAT32, rounded);
        if (isfinite(sum))
            totals[first + i] += sum;
        else
            take_along(group, &row, first + i, rounded);
    }
    owk_rows rest = *rows;
    rest.data += rounded * owk_size_of(rows->dtype);
    take_along(group, &rest, first, length - rounded);
}
#endif

ow_status owk_reduce_sum(owk_call *call, const owk_reduction *reduction) {
#ifdef SUMS_IN_BLOCKS
    if (reduction->sweep.dtypes[OWK_OUTPUT] != OWK_WIDE) { /* a variance needs the closer mean */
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
