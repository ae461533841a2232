/* Running sums. */
#include "kernels/ops/reduce/backend.h"
#include "kernels/ops/reduce/cpu/sum.h"
#include "kernels/ops/reduce/cpu/vectors.h"

/* A float32 that will be rounded again is rounded to odd, which makes the two as good as one. These
 * are the bits of a double that then go into its last digit, or none. */
OWK_INLINE uint64_t sticky_bits(const owk_scan_tile *tile) {
    return tile->output == OW_FLOAT32 ? 0 : (UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG)) - 1;
}

#if defined(OWK_COMPUTES_FLOAT) && OWK_WIDTH == 4
#define RESULT OW_FLOAT32

OWK_INLINE void store_result(char *row, int64_t at, double sum, uint64_t sticky) {
    const uint64_t bits = owk_double_bits(sum);
    const float result = (float)owk_bits_double((bits | ((bits & sticky) + sticky)) & ~sticky);
    memcpy(row + at * 4, &result, sizeof result);
}
#else
#define RESULT OWK_WIDE

OWK_INLINE void store_result(char *row, int64_t at, owk_accumulator sum,
                             OWK_UNUSED uint64_t sticky) {
    const owk_wide result = owk_accumulator_sum(sum);
    memcpy(row + at * (int64_t)sizeof result, &result, sizeof result);
}
#endif

OWK_INLINE void scan_lanes(void *restrict states, char *restrict to, const char *restrict from,
                           int64_t width, uint64_t sticky) {
    for (int64_t lane = 0; lane < width; lane++) {
        const owk_accumulator sum =
            owk_accumulator_add(owk_load_sum(states, lane), owk_value_at(from, OWK_COMPUTE, lane));
        owk_store_sum(states, lane, sum);
        store_result(to, lane, sum, sticky);
    }
}

#ifdef OWK_COMPUTES_COMPLEX
/* Each part has a compensated sum, in the order that the parts lie in. Nothing is scaled, so it
 * leaves the states alone, and gives false, if a sum is not finite. */
static bool scan_parts_across(void *states, const owk_scan_tile *tile) {
    _Alignas(64) double high[owk_sum_lanes * OWK_PARTS], low[owk_sum_lanes * OWK_PARTS];
    const int64_t parts = tile->columns * OWK_PARTS;
    for (int64_t lane = 0; lane < tile->columns; lane++)
        owk_unscale_sum(owk_load_sum(states, lane), high + lane * OWK_PARTS,
                        low + lane * OWK_PARTS);
    for (int64_t row = 0; row < tile->rows; row++) {
        const char *from = owk_entry(tile->from, row, 0);
        char *to = owk_entry(tile->to, row, 0);
        for (int64_t i = 0; i < parts; i++) {
            const owk_real_accumulator sum = owk_two_sum((owk_real_accumulator){high[i], low[i], 0},
                                                         owk_load_double(from + 8 * i, OW_FLOAT64));
            high[i] = sum.high;
            low[i] = sum.low;
            owk_store_double(to + 8 * i, OW_FLOAT64, sum.high + sum.low);
        }
    }
    if (!owk_are_finite(low, parts))
        return false;
    for (int64_t lane = 0; lane < tile->columns; lane++)
        owk_store_sum(states, lane,
                      owk_sum_of_parts(high + lane * OWK_PARTS, low + lane * OWK_PARTS));
    return true;
}
#endif

static void scan_across(const owk_batch *batch, const owk_scan_tile *tile) {
#ifdef OWK_COMPUTES_COMPLEX
    if (scan_parts_across(batch->states, tile))
        return;
#endif
    for (int64_t row = 0; row < tile->rows; row++)
        scan_lanes(batch->states, owk_entry(tile->to, row, 0), owk_entry(tile->from, row, 0),
                   tile->columns, sticky_bits(tile));
}

/* A row from position `at` on, with the accumulator itself. */
OWK_INLINE void scan_rest(const owk_batch *batch, const owk_scan_tile *tile, int64_t first,
                          int64_t row, int64_t at) {
    const uint64_t sticky = sticky_bits(tile);
    const char *from = owk_entry(tile->from, row, 0);
    char *to = owk_entry(tile->to, row, 0);
    owk_accumulator sum = owk_load_sum(batch->states, first + row);
#pragma GCC unroll 2
    for (const int64_t length = tile->columns; at < length; at++) {
        sum = owk_accumulator_add(sum, owk_value_at(from, OWK_COMPUTE, at));
        store_result(to, at, sum, sticky);
    }
    owk_store_sum(batch->states, first + row, sum);
}

#if defined(OWK_COMPUTES_INTEGER)

static void scan_along(const owk_batch *batch, const owk_scan_tile *tile, int64_t first) {
    for (int64_t row = 0; row < tile->rows; row++)
        scan_rest(batch, tile, first, row, 0);
}

#elif OWK_WIDTH == 4

/* Each 16 bytes, filled with its last number. Moving whole pieces of that size is then cheap. */
OWK_INLINE vec_u8 ends_of(vec_f64 values) {
    return vec_interleave_high((vec_u8)values, (vec_u8)values, 8);
}

/* Sklansky's network: the upper half of each block adds the end of the lower. With this order of
 * additions, sums of terms that are not negative never fall. */
OWK_INLINE vec_f64 prefix_sums(vec_f64 values) {
    const vec_i64 lanes = (vec_i64)vec_lane_numbers(8);
    values += (vec_f64)vec_interleave_low((vec_u8){0}, (vec_u8)values, 8);
#pragma GCC unroll 2
    for (int half = 2; half < VEC_DOUBLES; half *= 2) {
        const vec_u8 ends = vec_permute(ends_of(values), (vec_u8)((lanes & ~half) | (half - 2)), 8);
        values += (vec_f64)((vec_i64)ends & ((lanes & half) != 0));
    }
    return values;
}

/* Each vector takes the sums of its own lanes, and then adds the sum of all before it. So only one
 * addition for each vector waits on the last. */
static void scan_along(const owk_batch *batch, const owk_scan_tile *tile, int64_t first) {
    const vec_u8 last = (vec_u8)((vec_i64)vec_lane_numbers(8) | (VEC_DOUBLES - 2));
    const uint64_t sticky = sticky_bits(tile);
    const int64_t rounded = tile->columns & -VEC_DOUBLES;
    for (int64_t row = 0; row < tile->rows; row++) {
        const char *from = owk_entry(tile->from, row, 0);
        char *to = owk_entry(tile->to, row, 0);
        vec_f64 before = owk_load_sum(batch->states, first + row) - (vec_f64){0};
        for (int64_t at = 0; at < rounded; at += VEC_DOUBLES) {
            const vec_f64 own = prefix_sums(vec_load_doubles(from + at * 4, OW_FLOAT32));
            vec_u64 bits = (vec_u64)(before + own);
            if (sticky)
                bits = (bits | ((bits & sticky) + sticky)) & ~sticky;
            vec_store_doubles(to + at * 4, OW_FLOAT32, (vec_f64)bits);
            before += (vec_f64)vec_permute(ends_of(own), last, 8);
        }
        owk_store_sum(batch->states, first + row, before[0]);
        scan_rest(batch, tile, first, row, rounded);
    }
}

#else

/* Runs that are scanned together, each in a lane or two of a vector: rows, or parts of one row. */
enum { RUNS = VEC_DOUBLES / OWK_PARTS, PIECES = VEC_BYTES / 16, SHORTEST_PART = 16 };

OWK_INLINE vec_u8 load_pieces(owk_plane runs, int64_t run, int64_t at, const int apart) {
    return vec_load_pieces(owk_entry(runs, run, at), apart * runs.row_stride, PIECES);
}

OWK_INLINE void store_pieces(owk_plane runs, int64_t run, int64_t at, const int apart,
                             vec_u8 pieces) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < PIECES; i++)
        memcpy(owk_entry(runs, run + i * apart, at), (const char *)&pieces + 16 * i, 16);
}

OWK_INLINE vec_u8 next_sums(vec_compensated *sums, vec_u8 terms) {
    *sums = vec_compensated_add(*sums, (vec_f64)terms);
    return (vec_u8)(sums->high + sums->low);
}

/* Reals go two positions at a time, transposed in registers, and so `length` must be even. */
OWK_INLINE vec_compensated scan_lanes_along(vec_compensated sums, owk_plane to, owk_plane from,
                                            int64_t length) {
    to.column_stride = from.column_stride = OWK_WIDTH;
    for (int64_t at = 0; at < length && OWK_PARTS == 2; at++)
        store_pieces(to, 0, at, 1, next_sums(&sums, load_pieces(from, 0, at, 1)));
    for (int64_t at = 0; at < length && OWK_PARTS == 1; at += 2) {
        const vec_u8 even = load_pieces(from, 0, at, 2), odd = load_pieces(from, 1, at, 2);
        const vec_u8 first = next_sums(&sums, vec_interleave_low(even, odd, 8));
        const vec_u8 second = next_sums(&sums, vec_interleave_high(even, odd, 8));
        store_pieces(to, 0, at, 2, vec_interleave_low(first, second, 8));
        store_pieces(to, 1, at, 2, vec_interleave_high(first, second, 8));
    }
    return sums;
}

/* Scans on from the RUNS sums, and updates them. Nothing is scaled, so it leaves them
 * alone, and gives false, if a sum is not finite. */
__attribute__((noinline)) static bool scan_runs(owk_accumulator *sums, owk_plane to, owk_plane from,
                                                int64_t length) {
    double high[VEC_DOUBLES], low[VEC_DOUBLES];
    for (int64_t run = 0; run < RUNS; run++)
        owk_unscale_sum(sums[run], high + run * OWK_PARTS, low + run * OWK_PARTS);
    const vec_compensated before = {vec_load_doubles(high, OW_FLOAT64),
                                    vec_load_doubles(low, OW_FLOAT64)},
                          after = scan_lanes_along(before, to, from, length);
    if (vec_any(vec_is_nan((vec_u8)(after.low * 0), 8)))
        return false;
    vec_store_doubles(high, OW_FLOAT64, after.high);
    vec_store_doubles(low, OW_FLOAT64, after.low);
    for (int64_t run = 0; run < RUNS; run++)
        sums[run] = owk_sum_of_parts(high + run * OWK_PARTS, low + run * OWK_PARTS);
    return true;
}

/* Cuts a row into runs, after a quicker pass has found the sum before each. It gives how many
 * elements it has done. */
static int64_t scan_in_parts(const owk_batch *batch, int64_t lane, char *to, char *from,
                             int64_t length) {
    const int64_t part = length / RUNS & -2;
    if (part < SHORTEST_PART)
        return 0;
    const owk_accumulator before = owk_load_sum(batch->states, lane);
    owk_accumulator sums[RUNS] = {before};
    for (int64_t run = 1; run < RUNS; run++) {
        const owk_rows earlier = {from + (run - 1) * part * OWK_WIDTH, OWK_COMPUTE, .count = 1};
        owk_exact_sum_loops().reduce_along(batch, &earlier, lane, part);
        sums[run] = owk_load_sum(batch->states, lane);
    }
    const bool is_done = scan_runs(sums, owk_dense_plane(to, OWK_COMPUTE, part),
                                   owk_dense_plane(from, OWK_COMPUTE, part), part);
    owk_store_sum(batch->states, lane, is_done ? sums[RUNS - 1] : before);
    return is_done ? RUNS * part : 0;
}

static void scan_along(const owk_batch *batch, const owk_scan_tile *tile, int64_t first) {
    const int64_t length = tile->columns, even = length & -2;
    int64_t row = 0;
    for (; row + RUNS <= tile->rows; row += RUNS) {
        owk_accumulator sums[RUNS];
        for (int64_t i = 0; i < RUNS; i++)
            sums[i] = owk_load_sum(batch->states, first + row + i);
        const bool is_done = scan_runs(sums, owk_submatrix(tile->to, row, 0),
                                       owk_submatrix(tile->from, row, 0), even);
        for (int64_t i = 0; i < RUNS; i++)
            owk_store_sum(batch->states, first + row + i, sums[i]);
        for (int64_t i = 0; i < RUNS && (!is_done || even < length); i++)
            scan_rest(batch, tile, first, row + i, is_done ? even : 0);
    }
    for (; row < tile->rows; row++)
        scan_rest(batch, tile, first, row,
                  scan_in_parts(batch, first + row, owk_entry(tile->to, row, 0),
                                owk_entry(tile->from, row, 0), length));
}

#endif

ow_status owk_scan_sum(owk_call *call, const owk_reduction *reduction) {
    owk_scan_loops scan = {RESULT, 1, scan_across, scan_along};
    owk_reduce_loops loops = owk_exact_sum_loops();
#if !defined(OWK_COMPUTES_INTEGER) && OWK_WIDTH > 4
    scan.rows_at_once = RUNS;
    loops.short_row = 4; /* since these rows have their own transposes */
#endif
    return owk_walk_reduction(call, reduction, &loops, &scan);
}
