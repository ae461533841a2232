/* Each block is loaded as keys, and compared with both ends of the bracket. That gives the counts,
 * and a bit for each key inside, of which there are usually a few in a hundred to copy out. */
#include "kernels/select/bracket.h"

enum { BLOCK_WORDS = BLOCK_LENGTH / KEY_PADDING };

/* Of keys and their padding. */
typedef struct comparison {
    int64_t below_low, above_low, above_high;
    uint64_t is_inside[BLOCK_WORDS];
} comparison;

/* Both passes over a block fetch half of the next, so that memory is never idle. */
OWK_INLINE void fetch_half(const char *half, int64_t key) {
    for (int64_t line = 0; line < OWK_WIDTH; line += 2)
        __builtin_prefetch(half + (key * OWK_WIDTH + line * 64) / 2, 0, 2);
}

static void compare(const owk_key *keys, int64_t count, owk_key low, owk_key high,
                    const char *ahead, comparison *result) {
    result->below_low = result->above_low = result->above_high = 0;
    for (int64_t i = 0; i < count;) {
        vec_key below_low = {0}, above_low = {0}, above_high = {0};
        const int64_t end =
            owk_min(count, i + (int64_t)COUNT_RUN * KEY_LANES / KEY_PADDING * KEY_PADDING);
        for (; i < end; i += KEY_PADDING) {
            uint64_t bits = 0;
            fetch_half(ahead, i);
            for (int64_t group = 0; group < KEY_PADDING; group += VEC_BYTES) {
                vec_u8 is_inside[OWK_WIDTH];
                for (int64_t v = 0; v < OWK_WIDTH; v++) {
                    const vec_key some = keys_load(keys + i + group + v * KEY_LANES),
                                  is_above_low = some > low;
                    below_low = keys_tally(below_low, some < low);
                    above_low = keys_tally(above_low, is_above_low);
                    above_high = keys_tally(above_high, some > high);
                    is_inside[v] = (vec_u8)(is_above_low & (some < high));
                }
                bits |= keys_group_bits(is_inside) << group;
            }
            result->is_inside[i / KEY_PADDING] = bits;
        }
        result->below_low += keys_total(below_low);
        result->above_low += keys_total(above_low);
        result->above_high += keys_total(above_high);
    }
}

/* Copies four keys at a time whether or not there are so many, which keeps the branch predictable;
 * the surplus is overwritten. */
static int64_t copy_marked(const owk_key *keys, int64_t count, const uint64_t *marks,
                           const char *ahead, owk_key *to) {
    owk_key *next = to;
    for (int64_t i = 0; i < count; i += KEY_PADDING) {
        fetch_half(ahead, i);
        uint64_t bits = marks[i / KEY_PADDING];
        owk_key *place = next;
        next += __builtin_popcountll(bits);
        do {
            for (int j = 0; j < 4; j++, bits &= bits - 1)
                *place++ = keys[i + lowest_bit(bits)];
        } while (bits);
    }
    return next - to;
}

static void sift_block(const owk_bracket *bracket, const owk_key *keys, int64_t count,
                       const char *ahead, owk_key *inside, owk_tally *tally) {
    comparison found;
    compare(keys, count, bracket->low, bracket->high, ahead, &found);
    const bool has_inside = owk_key_distance(bracket->low, bracket->high) > 1;
    const int64_t copied =
        has_inside ? copy_marked(keys, count, found.is_inside, ahead + count * OWK_WIDTH / 2,
                                 inside + tally->keys[OWK_INSIDE])
                   : 0;
    tally->keys[OWK_BELOW] += found.below_low;
    tally->keys[OWK_AT_LOW] += padded(count) - found.above_low - found.below_low;
    tally->keys[OWK_INSIDE] += copied;
    tally->keys[OWK_AT_HIGH] += found.above_low - copied - found.above_high;
}

/* Of elements [begin, end) of `source`. */
static owk_tally sift_chunk(const owk_bracket *bracket, const owk_source *source, int64_t begin,
                            int64_t end, owk_key *keys, owk_key *inside) {
    owk_tally tally = {{0}, 0, 0};
    for (; begin < end; begin += BLOCK_LENGTH) {
        const int64_t count = owk_min(BLOCK_LENGTH, end - begin), next = begin + count;
        const owk_key_summary summary = owk_load_keys(source, begin, count, keys);
        const bool has_next =
            owk_is_adjacent(source) && next + BLOCK_LENGTH <= source->along->shape[0];
        tally.keys[OWK_AT_TOP] += summary.tops;
        tally.missing += summary.missing;
        if (summary.greatest < bracket->low)
            tally.keys[OWK_BELOW] += count - summary.tops;
        else if (summary.least <= bracket->high)
            sift_block(bracket, keys, count,
                       has_next ? source->self + next * OWK_WIDTH : (const char *)keys, inside,
                       &tally);
    }
    return tally;
}

static void keep_chunk(owk_bracket *bracket, int64_t chunk, owk_tally tally,
                       const owk_key *inside) {
    const int64_t count = tally.keys[OWK_INSIDE];
    tally.first_candidate = count ? atomic_fetch_add(&bracket->reserved, count) : 0;
    if (tally.first_candidate + count <= bracket->capacity)
        memcpy(bracket->candidates + tally.first_candidate, inside, (size_t)count * OWK_WIDTH);
    bracket->chunks[chunk] = tally;
}

static void sift_chunks(void *context, int64_t first, int64_t last, int worker) {
    const owk_pass *pass = context;
    char *scratch = pass->worker_scratch + worker * owk_pass_worker_bytes(pass->stage);
    owk_key *keys = (owk_key *)scratch, *inside = keys + BLOCK_LENGTH;
    char *room = scratch + BRACKET_WORKER_BYTES;
    const int64_t chunk_length = pass->brackets->chunk_length;
    for (int64_t chunk = first; chunk < last; chunk++) {
        const int64_t begin = chunk * chunk_length;
        const int64_t end = owk_min(begin + chunk_length, pass->brackets->length);
        if (pass->stage)
            owk_fill_stage(pass->stage, room, &pass->brackets->source, pass->count, begin, end);
        for (int64_t row = 0; row < pass->count; row++) {
            owk_bracket *bracket = &pass->brackets[row];
            if (!bracket->wants_pass)
                continue;
            const owk_source source =
                pass->stage ? owk_staged_source(pass->stage, room, row) : bracket->source;
            const int64_t skipped = pass->stage ? begin : 0;
            keep_chunk(bracket, chunk,
                       sift_chunk(bracket, &source, begin - skipped, end - skipped, keys, inside),
                       inside);
        }
    }
}

static void add_up(owk_bracket *bracket, int64_t chunks) {
    bracket->reserved = 0;
    bracket->total = (owk_tally){{0}, 0, 0};
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        for (int zone = 0; zone < OWK_ZONE_COUNT; zone++)
            bracket->total.keys[zone] += bracket->chunks[chunk].keys[zone];
        bracket->total.missing += bracket->chunks[chunk].missing;
    }
}

void owk_bracket_pass(owk_pass *pass) {
    const int64_t chunks = owk_ceil_div(pass->brackets->length, pass->brackets->chunk_length);
    owk_parallel(pass->workers, chunks, 1, sift_chunks, pass);
    for (int64_t row = 0; row < pass->count; row++)
        if (pass->brackets[row].wants_pass)
            add_up(&pass->brackets[row], chunks);
}
