/* Each thread counts into a table of its own, and these are then added up. Only the distinct keys
 * are sorted. Each count is then replaced by its group's number, which a second pass looks up if
 * the inverse is wanted.
 *
 * A key's slot in a dense table is its low bits, so the range need not be known until the end. */
#include "kernels/ops/unique/cpu/table.h"

#include <stdatomic.h>

#include "kernels/lib/simd/cache.h"
#include "kernels/lib/sorting/cpu/sort.h"

enum {
    BLOCK = 4096 / OWK_WIDTH, /* keys that are loaded at once */
    GRAIN = 1 << 14,
    STEP = 8,
    NARROW_RANGE = KEY_LANES / 2 < 8 ? KEY_LANES / 2 : 8,
    MOST_PROBES = 128,
    ELEMENTS_PER_SLOT = 2, /* with fewer, another thread's table costs more than it saves */
};

/* An empty entry has key 0. That key itself hashes to entry 0, which is kept for it. */
typedef struct entry {
    int64_t key, count;
} entry;

typedef struct table {
    _Alignas(64) owk_table_plan plan;
    void *slots; /* counts if it is dense, and else entries */
    int64_t vacancies;
    owk_encoded encoded;
} table;

typedef struct table_job {
    owk_input input;
    table *tables; /* one for each worker; in the end, the first has all */
    atomic_bool has_overflowed;
    owk_group_results results;
} table_job;

OWK_INLINE bool is_dense(owk_table_plan plan) { return !OWK_HASHES_KEYS || plan.is_dense; }
OWK_INLINE int64_t slot_count(owk_table_plan plan) { return INT64_C(1) << plan.bits; }

OWK_INLINE uint64_t hash_of(owk_key key, int bits) {
    /* A double that is a round number has only high bits, which a product would lose. */
    const uint64_t plain = (owk_unsigned_key)key, folded = plain ^ plain >> 32;
    return folded * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

/* The key's entry, or else the empty one that it would get, or NULL if that is too far away. */
static entry *probe(const table *own, owk_key key) {
    entry *entries = own->slots;
    uint64_t slot = hash_of(key, own->plan.bits);
    for (int probes = 0; probes < MOST_PROBES; probes++) {
        if (entries[slot].key == key || (entries[slot].key == 0 && slot != 0))
            return &entries[slot];
        slot = (slot + 1) & (uint64_t)(slot_count(own->plan) - 1);
    }
    return NULL;
}

/* False if the hash table is full. */
__attribute__((noinline)) static bool add_hashed(table *own, owk_key key, int64_t count) {
    entry *found = probe(own, key);
    if (!found || (found->key != key && own->vacancies-- == 0))
        return false;
    *found = (entry){key, found->count + count};
    return true;
}

/* A key that was not counted, which only another thread's write can bring, gets any cell. */
OWK_INLINE int64_t *cell_of(const table *own, owk_key key) {
    if (is_dense(own->plan))
        return (int64_t *)own->slots + (key & (slot_count(own->plan) - 1));
    entry *home = (entry *)own->slots + hash_of(key, own->plan.bits);
    entry *found = __builtin_expect(home->key == key, true) ? home : probe(own, key);
    return &(found ? found : home)->count;
}

/* These two also ask for the input's next block, whose wait their loops hide. */

static void count_dense(const table *own, const owk_key *keys, int64_t count, const char *next) {
    const int64_t mask = slot_count(own->plan) - 1;
    int64_t *counts = own->slots, i = 0;
    for (; i + STEP <= count; i += STEP) {
        owk_prefetch_ahead(next, i * OWK_WIDTH, 1);
        for (int k = 0; k < STEP; k++)
            counts[keys[i + k] & mask]++;
    }
    for (; i < count; i++)
        counts[keys[i] & mask]++;
}

/* Keys that are not in their first entry are put aside, so that no branch depends on a key. */
static bool count_hashed(table *own, owk_key *keys, int64_t count, const char *next) {
    const int bits = own->plan.bits;
    entry *entries = own->slots;
    uint32_t homes[BLOCK];
    for (int64_t i = 0; i < count; i++)
        homes[i] = (uint32_t)hash_of(keys[i], bits);
    int64_t missed = 0;
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; i++) {
        const owk_key key = keys[i];
        const bool is_home = entries[homes[i]].key == key;
        owk_prefetch_ahead(next, i * OWK_WIDTH, 1);
        entries[homes[i]].count += is_home;
        keys[missed] = key;
        missed += !is_home;
    }
    for (int64_t i = 0; i < missed; i++)
        if (!add_hashed(own, keys[i], 1))
            return false;
    return true;
}

/* Adding 1 to the same few counts would be one long chain of stores and loads. */
static bool count_narrow(table *own, const owk_key *keys, int64_t count, owk_key_bounds bounds) {
    int64_t up_to_key = count;
    for (owk_key key = bounds.high; up_to_key > 0; key = owk_key_above(key, UINT64_MAX)) {
        const int64_t below = key == bounds.low ? 0 : count_below(keys, count, key);
        if (is_dense(own->plan))
            *cell_of(own, key) += up_to_key - below;
        else if (up_to_key > below && !add_hashed(own, key, up_to_key - below))
            return false;
        up_to_key = below;
    }
    return true;
}

static bool holds_range(const table *own) {
    const owk_key_bounds bounds = own->encoded.bounds;
    return owk_key_distance(bounds.low, bounds.high) < (uint64_t)slot_count(own->plan);
}

static bool count_block(table *own, const owk_input *input, int64_t begin, int64_t count) {
    owk_key keys[BLOCK];
    const owk_encoded encoded = owk_encode_range(input, begin, count, keys);
    const char *next = input->data + (begin + count) * OWK_WIDTH;
    own->encoded = owk_join_encoded(own->encoded, encoded);
    if (is_dense(own->plan) && !holds_range(own))
        return false;
    if (owk_key_distance(encoded.bounds.low, encoded.bounds.high) < NARROW_RANGE)
        return count_narrow(own, keys, count, encoded.bounds);
    if (!is_dense(own->plan))
        return count_hashed(own, keys, count, next);
    count_dense(own, keys, count, next);
    return true;
}

static void count_part(void *context, int64_t begin, int64_t end, int worker) {
    table_job *job = context;
    for (; begin < end && !job->has_overflowed; begin += BLOCK)
        if (!count_block(&job->tables[worker], &job->input, begin, owk_min(BLOCK, end - begin)))
            job->has_overflowed = true;
}

static bool add_table(table *all, const table *other) {
    const int64_t slots = slot_count(all->plan);
    all->encoded = owk_join_encoded(all->encoded, other->encoded);
    if (is_dense(all->plan)) {
        int64_t *restrict counts = all->slots;
        for (int64_t slot = 0; slot < slots; slot++)
            counts[slot] += ((const int64_t *)other->slots)[slot];
        return true;
    }
    for (const entry *each = other->slots, *end = each + slots; each < end; each++)
        if (each->count > 0 && !add_hashed(all, (owk_key)each->key, each->count))
            return false;
    return true;
}

static ow_status count_all(owk_call *call, table_job *job, owk_table_plan plan) {
    const int64_t count = job->input.length, slots = slot_count(plan);
    const int64_t bytes = slots * (int64_t)(is_dense(plan) ? sizeof(int64_t) : sizeof(entry));
    const int workers =
        (int)owk_min(owk_workers_for(count * COUNTING_COST), count / slots / ELEMENTS_PER_SLOT + 1);
    if (!(job->tables = owk_scratch(call, workers * ((int64_t)sizeof(table) + bytes))))
        return OW_ERROR_OUT_OF_MEMORY;
    char *memory = memset(job->tables + workers, 0, (size_t)(workers * bytes));
    for (int worker = 0; worker < workers; worker++)
        job->tables[worker] =
            (table){plan, memory + worker * bytes, slots / 2, owk_nothing_encoded()};
    owk_parallel(workers, count, GRAIN, count_part, job);
    bool fits = !job->has_overflowed;
    for (int worker = 1; fits && worker < workers; worker++)
        fits = add_table(job->tables, &job->tables[worker]);
    job->has_overflowed = !fits || (is_dense(plan) && !holds_range(job->tables));
    return OW_OK;
}

/* An element for each key that was counted, in ascending order. */
static ow_status list_distinct(owk_call *call, const table_job *job, ow_dtype dtype,
                               const owk_key **distinct, int64_t *count) {
    const table all = job->tables[0];
    const owk_key low = all.encoded.bounds.low;
    const int64_t slots = is_dense(all.plan)
                              ? (int64_t)owk_key_distance(low, all.encoded.bounds.high) + 1
                              : slot_count(all.plan);
    owk_key *keys = owk_scratch(call, 2 * padded(slots + 1) * OWK_WIDTH);
    if (!keys)
        return OW_ERROR_OUT_OF_MEMORY;
    int64_t found = 0;
    for (int64_t slot = 0; is_dense(all.plan) && slot < slots; slot++) {
        keys[found] = owk_key_above(low, (uint64_t)slot);
        found += *cell_of(&all, keys[found]) > 0;
    }
    for (int64_t slot = 0; !is_dense(all.plan) && slot < slots; slot++) {
        const entry each = ((const entry *)all.slots)[slot];
        keys[found] = (owk_key)each.key;
        found += each.count > 0;
    }
    owk_key *elements = keys + padded(slots + 1);
    owk_decode_range(job->input.coding, keys, found, (char *)elements);
    *count = found;
    *distinct = is_dense(all.plan) ? elements : keys;
    return is_dense(all.plan) ? OW_OK : owk_sort_array(call, dtype, elements, found, keys, NULL);
}

static void write_inverse(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const table_job *job = context;
    const table all = job->tables[0];
    owk_key keys[BLOCK];
    for (; begin < end; begin += BLOCK) {
        const int64_t count = owk_min(BLOCK, end - begin);
        int64_t *restrict inverse = job->results.inverse + begin;
        owk_encode_range(&job->input, begin, count, keys);
        for (int64_t i = 0; i < count; i++)
            inverse[i] = *cell_of(&all, keys[i]);
    }
}

/* It stops once every group has been seen. */
__attribute__((hot, noinline)) static void write_firsts(const table_job *job, int64_t groups) {
    const table all = job->tables[0];
    int64_t *firsts = memset(job->results.firsts, -1, (size_t)groups * sizeof *firsts);
    owk_key keys[BLOCK];
    for (int64_t begin = 0; begin < job->input.length && groups > 0; begin += BLOCK) {
        const int64_t count = owk_min(BLOCK, job->input.length - begin);
        owk_encode_range(&job->input, begin, count, keys);
        for (int64_t i = 0; i < count; i++) {
            int64_t *first = &firsts[*cell_of(&all, keys[i])];
            const int64_t is_new = *first < 0; /* which a branch would often mispredict */
            *first += (begin + i + 1) & -is_new;
            groups -= is_new;
        }
    }
}

/* A key has lost the sign of a zero and the payload of a NaN. The first `wanted` elements with this
 * key become the values of their own groups, from the key's on. */
static void fetch_values(const table_job *job, owk_key key, int64_t wanted) {
    const owk_group_results results = job->results;
    int64_t group = *cell_of(job->tables, key);
    const int64_t end = group + wanted;
    owk_key keys[BLOCK];
    for (int64_t begin = 0; begin < job->input.length && group < end; begin += BLOCK) {
        const int64_t count = owk_min(BLOCK, job->input.length - begin);
        owk_encode_range(&job->input, begin, count, keys);
        for (int64_t i = 0; i < count; i += KEY_LANES) {
            uint64_t bits = keys_bits(keys_are(keys_load(keys + i), key) &
                                      vec_first_lanes(owk_min(count - i, KEY_LANES), OWK_WIDTH));
            for (; bits && group < end; bits &= bits - 1, group++) {
                const int64_t at = begin + i + __builtin_ctzll(bits);
                ((owk_key *)results.values)[group] = ((const owk_key *)job->input.data)[at];
                if (results.firsts)
                    results.firsts[group] = at;
                if (results.inverse)
                    results.inverse[at] = group;
                if (results.counts && wanted > 1)
                    results.counts[group] = 1;
            }
        }
    }
}

/* Of the elements with a key, while the table still holds counts. */
static int64_t count_of(const table *all, owk_key key) {
    const owk_key_bounds bounds = all->encoded.bounds;
    if (is_dense(all->plan))
        return key >= bounds.low && key <= bounds.high ? *cell_of(all, key) : 0;
    const entry *found = probe(all, key);
    return found ? found->count : 0;
}

__attribute__((cold)) ow_status owk_group_by_table(owk_call *call, const owk_grouping *grouping,
                                                   owk_table_plan plan, bool *is_done) {
    const owk_coding coding = owk_coding_of(grouping->dtype, false);
    table_job job = {.input = {grouping->items, OWK_WIDTH, grouping->count, coding}};
    OWK_TRY(count_all(call, &job, plan));
    if (job.has_overflowed)
        return OW_OK;
    const table *all = job.tables;
    const owk_key *distinct = NULL;
    int64_t count = 0;
    OWK_TRY(list_distinct(call, &job, grouping->dtype, &distinct, &count));
    const int64_t nans = owk_has_nan_key(coding.format) ? count_of(all, OWK_TOP_KEY) : 0;
    const int64_t nan_groups = grouping->merges_nans ? nans > 0 : nans;
    const owk_key shared = coding.format.kind == OWK_KIND_BOOL; /* true, or else zero */
    const bool fetches_shared = all->encoded.is_lossy && count_of(all, shared) > 0;
    OWK_TRY(owk_open_group_results(call, grouping, count - (nans > 0) + nan_groups, &job.results));

    memcpy(job.results.values, distinct, (size_t)count * OWK_WIDTH);
    if (job.results.counts || owk_wants_positions(grouping) || nans > 0 || fetches_shared)
        for (int64_t group = 0; group < count; group++) {
            int64_t *cell = cell_of(all, owk_key_of(coding.format, distinct[group]));
            if (job.results.counts)
                job.results.counts[group] = *cell;
            *cell = group;
        }
    if (job.results.inverse)
        owk_parallel(owk_workers_for(grouping->count * 2 * COUNTING_COST), grouping->count, GRAIN,
                     write_inverse, &job);
    if (job.results.firsts)
        write_firsts(&job, count);
    if (fetches_shared)
        fetch_values(&job, shared, 1);
    if (nans > 0)
        fetch_values(&job, OWK_TOP_KEY, nan_groups);
    *is_done = true;
    return OW_OK;
}
