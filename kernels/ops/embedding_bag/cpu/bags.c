/* On the CPU a thread takes whole bags, a piece of their columns at a time. */
#include "kernels/ops/embedding_bag/bags.h"

#include "kernels/lib/copy/cpu/block.h"
#include "kernels/lib/math/accumulator.h"
#include "kernels/lib/math/any_float.h"
#include "kernels/lib/math/cpu/stored_reals.h"
#include "kernels/lib/simd/cache.h"
#include "runtime/threads/shares.h"

enum {
    PIECE = 4096 / OWK_WIDTH, /* columns */
    BATCH = 32,               /* rows, which a sum adds in registers */
    STRIP = 4,                /* vectors of columns, likewise */
    ENTRIES_AHEAD = 16,
    FETCHED_BYTES = 512, /* of a row ahead, after which the processor follows it unasked */
    SHARE_BYTES = 64 << 10,
};

/* Some columns of one bag. */
typedef struct piece {
    const owk_bags *bags;
    int64_t begin, end; /* its entries */
    int64_t first, count;
    int size; /* of an element */
} piece;

OWK_INLINE owk_run row_of(const piece *p, int64_t entry) {
    const owk_bags *bags = p->bags;
    const int64_t at = bags->entries[entry] * bags->row_stride + p->first * bags->column_stride;
    return (owk_run){(char *)bags->table + at * p->size, bags->column_stride * p->size,
                     bags->dtype};
}

/* Rows to add. */
typedef struct batch {
    int count;
    const void *rows[BATCH];
    owk_value scales[BATCH];
} batch;

OWK_INLINE void add_strip(owk_value *sums, bool is_first, const batch *rows, int64_t at,
                          int64_t left, const int vectors, const ow_dtype dtype) {
    vec_real own[STRIP] = {0};
#pragma GCC unroll 4
    for (int i = 0; i < vectors; i++)
        if (!is_first)
            own[i] = vec_load_stored(sums, at + i * VEC_REALS, left, OWK_COMPUTE);
#pragma GCC unroll 1
    for (int row = 0; row < rows->count; row++)
#pragma GCC unroll 4
        for (int i = 0; i < vectors; i++)
            own[i] = vec_fma(vec_load_stored(rows->rows[row], at + i * VEC_REALS, left, dtype),
                             rows->scales[row], own[i]);
#pragma GCC unroll 4
    for (int i = 0; i < vectors; i++)
        vec_store_reals(sums + at + i * VEC_REALS, left, own[i]);
}

OWK_INLINE void add_batch_of(owk_value *sums, bool is_first, const batch *rows, int64_t count,
                             const ow_dtype dtype) {
    int64_t at = 0;
    for (; at + STRIP * VEC_REALS <= count; at += STRIP * VEC_REALS)
        add_strip(sums, is_first, rows, at, VEC_REALS, STRIP, dtype);
    for (; at < count; at += VEC_REALS)
        add_strip(sums, is_first, rows, at, count - at, 1, dtype);
}

__attribute__((noinline)) static void add_batch(owk_value *sums, bool is_first, const batch *rows,
                                                int64_t count, ow_dtype dtype) {
    if (vec_has_narrow_loops(OW_BFLOAT16) && dtype == OW_BFLOAT16)
        add_batch_of(sums, is_first, rows, count, OW_BFLOAT16);
    else if (vec_has_narrow_loops(OW_FLOAT16) && dtype == OW_FLOAT16)
        add_batch_of(sums, is_first, rows, count, OW_FLOAT16);
    else
        add_batch_of(sums, is_first, rows, count, OWK_COMPUTE);
}

/* Of rows that are adjacent. It takes entries until the batch is full, and gives the next. */
OWK_INLINE int64_t gather_batch(const piece *p, int64_t entry, batch *rows) {
    const owk_bags *bags = p->bags;
    const int64_t *entries = bags->entries, end = owk_min(p->end, entry + BATCH);
    const int64_t padding = bags->padding, last = bags->entry_count - 1;
    const int64_t pitch = bags->row_stride * p->size,
                  fetched = owk_min(p->count * p->size, FETCHED_BYTES);
    const char *table = bags->table + p->first * p->size;
    int count = 0;
    for (; entry < end; entry++) {
        owk_prefetch_ahead(table, entries[owk_min(entry + ENTRIES_AHEAD, last)] * pitch, fetched);
        rows->rows[count] = table + entries[entry] * pitch;
        if (bags->scales)
            rows->scales[count] = owk_float_at(bags->scales, bags->dtype, entry);
        count += entries[entry] != padding;
    }
    rows->count = count;
    return entry;
}

/* Each row is multiplied by its own scale, or else by `scale`. One that must be widened first is a
 * batch of its own. */
__attribute__((noinline)) static void sum_piece(const piece *p, owk_value scale, owk_value *sums,
                                                owk_value *buffer) {
    const owk_bags *bags = p->bags;
    const bool is_direct = bags->column_stride == 1 &&
                           (bags->dtype == OWK_COMPUTE || vec_has_narrow_loops(bags->dtype));
    batch rows;
    for (int i = 0; i < BATCH; i++)
        rows.scales[i] = scale;
    for (int64_t entry = p->begin; entry < p->end;) {
        const bool is_first = entry == p->begin;
        if (is_direct) {
            entry = gather_batch(p, entry, &rows);
        } else {
            owk_widen(buffer, OWK_COMPUTE, row_of(p, entry), p->count);
            rows.rows[0] = buffer;
            rows.scales[0] = bags->scales ? owk_float_at(bags->scales, bags->dtype, entry) : scale;
            rows.count = bags->entries[entry++] != bags->padding;
        }
        add_batch(sums, is_first, &rows, p->count, is_direct ? bags->dtype : OWK_COMPUTE);
    }
}

/* Each batch is summed in the compute type, scaled down so that it cannot overflow. Only the sum of
 * several needs a wider one. */
__attribute__((noinline)) static void average_piece(const piece *p, int64_t size, owk_value *means,
                                                    owk_value *buffer) {
    const owk_value scale = (owk_value)1 / BATCH;
    const int64_t count = p->count;
    if (p->end - p->begin <= BATCH) {
        sum_piece(p, scale, means, buffer);
        for (int64_t at = 0; at < count; at += VEC_REALS)
            vec_store_reals(means + at, count - at,
                            vec_load_reals(means + at, count - at) / ((owk_value)size * scale));
        return;
    }
    owk_real_accumulator sums[PIECE];
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (piece part = *p; part.begin < p->end; part.begin = part.end) {
        part.end = owk_min(part.begin + BATCH, p->end);
        sum_piece(&part, scale, means, buffer);
        for (int64_t i = 0; i < count; i++)
            sums[i] = owk_real_accumulator_add(sums[i], means[i]);
    }
    for (int64_t i = 0; i < count; i++)
        means[i] = (owk_value)owk_real_accumulator_divide(sums[i], (double)size * scale);
}

/* As in PyTorch, the first row stands until one is greater, even if it holds NaN. */
static void maximize_piece(const piece *p, owk_value *restrict maxima, int64_t *restrict winners,
                           owk_value *buffer) {
    const int64_t count = p->count;
    bool is_first = true;
    for (int64_t entry = p->begin; entry < p->end; entry++) {
        const int64_t index = p->bags->entries[entry];
        if (index == p->bags->padding)
            continue;
        const owk_value *row = owk_read_block(buffer, OWK_COMPUTE, row_of(p, entry), count);
        if (is_first) {
            memcpy(maxima, row, (size_t)count * sizeof *row);
            for (int64_t i = 0; i < count; i++)
                winners[i] = index;
            is_first = false;
            continue;
        }
        for (int64_t i = 0; i < count; i++) {
            const bool wins = row[i] > maxima[i];
            winners[i] = wins ? index : winners[i];
            maxima[i] = wins ? row[i] : maxima[i];
        }
    }
}

static int64_t size_of_bag(const piece *p) {
    int64_t size = p->end - p->begin;
    for (int64_t entry = p->begin; entry < p->end && p->bags->padding >= 0; entry++)
        size -= p->bags->entries[entry] == p->bags->padding;
    return size;
}

/* A call to cast would cost more than a short row does. */
static void narrow_piece(const piece *p, char *to, const owk_value *values) {
    if (!vec_has_narrow_loops(OW_BFLOAT16) || p->bags->dtype != OW_BFLOAT16) {
        owk_narrow((owk_run){to, p->size, p->bags->dtype}, values, OWK_COMPUTE, p->count);
        return;
    }
    for (int64_t at = 0, count = p->count; at < count; at += VEC_REALS)
        vec_store_stored(to, at, count - at, OW_BFLOAT16, (vec_real)vec_load_bytes(values + at));
}

static void reduce_bags(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const owk_bags *bags = context;
    _Alignas(64) owk_value buffer[PIECE], values[PIECE];
    for (int64_t bag = begin; bag < end; bag++) {
        piece p = {bags, bags->starts[bag],       owk_end_of_bag(bags, bag), 0,
                   0,    owk_size_of(bags->dtype)};
        const int64_t size = size_of_bag(&p), origin = bag * bags->columns;
        for (int i = 0; i < 2; i++)
            if (bags->sizes[i])
                bags->sizes[i][bag] = size;
        if (size == 0 && bags->columns > 0) {
            memset(bags->result + origin * p.size, 0, (size_t)(bags->columns * p.size));
            if (bags->winners)
                memset(bags->winners + origin, 0, (size_t)bags->columns * sizeof *bags->winners);
            continue;
        }
        for (; p.first < bags->columns; p.first += PIECE) {
            p.count = owk_min(PIECE, bags->columns - p.first);
            char *to = bags->result + (origin + p.first) * p.size;
            owk_value *own = bags->dtype == OWK_COMPUTE ? (owk_value *)to : values;
            if (bags->mode == OWK_BAG_SUM)
                sum_piece(&p, 1, own, buffer);
            else if (bags->mode == OWK_BAG_MEAN)
                average_piece(&p, size, own, buffer);
            else
                maximize_piece(&p, own, bags->winners + origin + p.first, buffer);
            if (own == values)
                narrow_piece(&p, to, values);
        }
    }
}

bool owk_reads_bag_table(const ow_tensor *table) { return (void)table, true; }

ow_status owk_reduce_bags(owk_call *call, const owk_bags *bags) {
    (void)call;
    const int64_t rows = owk_min(bags->count + bags->entry_count, INT32_MAX);
    const int64_t bytes = rows * owk_min(bags->columns * OWK_WIDTH + OWK_CACHE_LINE, INT32_MAX);
    const int64_t grain = owk_ceil_div(bags->count, owk_ceil_div(bytes, SHARE_BYTES));
    owk_parallel_in_shares(owk_workers_for(bytes), bags->count, grain, reduce_bags, (void *)bags);
    return OW_OK;
}

ow_status owk_open_bags(owk_call *call, const owk_bags *bags, int64_t *bag_numbers,
                        int64_t zero_count) {
    (void)call;
    for (int64_t at = 0; at < bags->start_count; at++)
        if (!owk_is_sound_start(bags, at))
            return owk_fail_bag_offset(bags->starts[at], bags->entry_count);
    const uint64_t rows = (uint64_t)bags->table_rows;
    int64_t strays = 0; /* counted first, since that vectorises */
    for (int64_t entry = 0; entry < bags->entry_count; entry++)
        strays += (uint64_t)bags->entries[entry] >= rows;
    for (int64_t entry = 0; strays > 0; entry++)
        if ((uint64_t)bags->entries[entry] >= rows)
            return owk_fail_bag_index(bags->entries[entry], bags->table_rows);

    for (int64_t entry = 0, bag = -1; bag_numbers && entry < bags->entry_count; entry++) {
        while (bag + 1 < bags->count && bags->starts[bag + 1] <= entry)
            bag++;
        bag_numbers[entry] = bag;
    }
    for (int i = 0; i < 2 && zero_count > 0; i++)
        memset(bags->sizes[i], 0, (size_t)zero_count * sizeof(int64_t));
    return OW_OK;
}

/* A counting sort. Each bag's place is kept one ahead, and so ends as the start of the next. */
ow_status owk_fill_bags(owk_call *call, const int64_t *indices, int64_t left_out, owk_bags *bags) {
    const int64_t count = bags->count, rows = bags->table_rows;
    int64_t *starts = owk_scratch(call, (count + 2 + rows) * (int64_t)sizeof *starts);
    if (!starts)
        return OW_ERROR_OUT_OF_MEMORY;
    int64_t *entries = starts + count + 2;
    memset(starts, 0, (size_t)(count + 2) * sizeof *starts);
    for (int64_t row = 0; row < rows; row++) {
        if (indices[row] == left_out)
            continue;
        if ((uint64_t)indices[row] >= (uint64_t)count)
            return owk_fail_bag_index(indices[row], count);
        starts[indices[row] + 2]++;
    }
    for (int64_t bag = 0; bag < count; bag++)
        starts[bag + 2] += starts[bag + 1];
    for (int64_t row = 0; row < rows; row++)
        if (indices[row] != left_out)
            entries[starts[indices[row] + 1]++] = row;
    bags->starts = starts;
    bags->entries = entries;
    bags->entry_count = starts[count];
    return OW_OK;
}
