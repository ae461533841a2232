/* Each block is loaded as keys, and then sifted twice: once for all that is in the bracket, which
 * is usually a few keys in a hundred, and again among those for what is strictly inside. */
#include "kernels/select/bracket.h"

/* Vectors are loaded this many at a time, ahead of the stores whose addresses depend on them. */
enum { BATCH = OWK_WIDTH == 1 ? 2 : OWK_WIDTH == 2 ? 4 : 8 };

/* Gives how many it kept, which it pads. */
static int64_t keep_in_bracket(const owk_key *keys, int64_t count, owk_key low, owk_key high,
                               owk_key *kept, owk_tally *tally, const char *ahead) {
    owk_key *next = kept;
    for (int64_t i = 0; i < count;) {
        vec_key below = {0};
        const int64_t end = owk_min(count, i + (int64_t)COUNT_RUN * KEY_LANES);
        for (; i < end; i += (int64_t)BATCH * KEY_LANES) {
            vec_key some[BATCH];
            uint32_t bits[BATCH];
            for (int64_t v = 0; v < BATCH; v++) {
                if (v * VEC_BYTES % 64 == 0)
                    __builtin_prefetch(ahead + i * OWK_WIDTH + v * VEC_BYTES, 0, 2);
                some[v] = keys_load(keys + i + v * KEY_LANES);
                const vec_key is_below = some[v] < low;
                below = keys_tally(below, is_below);
                bits[v] = keys_bits((some[v] < (owk_key)(high + 1)) & ~is_below);
            }
            for (int v = 0; v < BATCH; v++)
                next = keys_compress(next, some[v], bits[v]);
        }
        tally->keys[OWK_BELOW] += keys_total(below);
    }
    for (int64_t v = 0; v < KEY_PADDING; v += KEY_LANES)
        keys_store(next + v, keys_all(OWK_TOP_KEY));
    return next - kept;
}

static void keep_inside(const owk_key *keys, int64_t count, owk_key low, owk_key high,
                        owk_key *inside, owk_tally *tally) {
    owk_key *next = inside + tally->keys[OWK_INSIDE];
    const owk_key *first = next;
    for (int64_t i = 0; i < count; i += KEY_LANES) {
        const vec_key some = keys_load(keys + i);
        next = keys_compress(next, some, keys_bits((some > low) & (some < high)));
    }
    const int64_t at_low = count_below(keys, count, (owk_key)(low + 1));
    tally->keys[OWK_AT_LOW] += at_low;
    tally->keys[OWK_INSIDE] += next - first;
    tally->keys[OWK_AT_HIGH] += count - at_low - (next - first);
}

/* For a bracket with no room inside it. */
static void count_ends(const owk_key *keys, int64_t count, owk_key low, owk_key high,
                       owk_tally *tally) {
    const int64_t below = count_below(keys, count, low);
    const int64_t up_to_low = count_below(keys, count, (owk_key)(low + 1));
    tally->keys[OWK_BELOW] += below;
    tally->keys[OWK_AT_LOW] += up_to_low - below;
    if (low < high)
        tally->keys[OWK_AT_HIGH] += count_below(keys, count, (owk_key)(high + 1)) - up_to_low;
}

static owk_tally sift_chunk(const owk_bracket *bracket, int64_t chunk, owk_key *keys,
                            owk_key *inside) {
    const owk_key low = bracket->low, high = bracket->high;
    const int64_t end = owk_min((chunk + 1) * CHUNK_LENGTH, bracket->length);
    owk_key *kept = keys + BLOCK_LENGTH + KEY_PADDING;
    owk_tally tally = {{0}, 0, 0};
    for (int64_t begin = chunk * CHUNK_LENGTH; begin < end; begin += BLOCK_LENGTH) {
        const int64_t count = owk_min(BLOCK_LENGTH, end - begin);
        const owk_key_summary summary = owk_load_keys(&bracket->source, begin, count, keys);
        tally.keys[OWK_AT_TOP] += summary.tops;
        tally.missing += summary.missing;
        if (summary.greatest < low) {
            tally.keys[OWK_BELOW] += count - summary.tops;
        } else if (summary.least <= high && owk_key_distance(low, high) <= 1) {
            count_ends(keys, count, low, high, &tally);
        } else if (summary.least <= high) {
            const bool has_next = owk_is_adjacent(&bracket->source) &&
                                  begin + count + BLOCK_LENGTH <= bracket->length;
            const char *ahead =
                has_next ? bracket->source.self + (begin + count) * OWK_WIDTH : (const char *)keys;
            keep_inside(kept, keep_in_bracket(keys, count, low, high, kept, &tally, ahead), low,
                        high, inside, &tally);
        }
    }
    return tally;
}

static void sift_chunks(void *context, int64_t begin, int64_t end, int worker) {
    owk_bracket *bracket = context;
    owk_key *keys = (owk_key *)(bracket->worker_scratch + (int64_t)worker * BRACKET_WORKER_BYTES);
    owk_key *inside = keys + 2 * (int64_t)(BLOCK_LENGTH + KEY_PADDING);
    for (int64_t chunk = begin; chunk < end; chunk++) {
        owk_tally tally = sift_chunk(bracket, chunk, keys, inside);
        const int64_t count = tally.keys[OWK_INSIDE];
        tally.first_candidate = count ? atomic_fetch_add(&bracket->reserved, count) : 0;
        if (tally.first_candidate + count <= bracket->capacity)
            memcpy(bracket->candidates + tally.first_candidate, inside, (size_t)count * OWK_WIDTH);
        bracket->chunks[chunk] = tally;
    }
}

void owk_bracket_pass(owk_bracket *bracket) {
    const int64_t chunks = owk_ceil_div(bracket->length, CHUNK_LENGTH);
    bracket->reserved = 0;
    owk_parallel(bracket->workers, chunks, 1, sift_chunks, bracket);
    bracket->total = (owk_tally){{0}, 0, 0};
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        for (int zone = 0; zone < OWK_ZONE_COUNT; zone++)
            bracket->total.keys[zone] += bracket->chunks[chunk].keys[zone];
        bracket->total.missing += bracket->chunks[chunk].missing;
    }
}
