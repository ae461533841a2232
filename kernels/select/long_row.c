/* Selection by bracketing, for slices too long for the cache. It reads the slice once.
 *
 * A sample gives two keys that almost surely enclose the wanted rank. One pass, on all threads,
 * counts the keys below them and copies out the few between (bracket.c), and row.c finishes among
 * those. The pass keeps its counts by chunk, so only one chunk is read again to find the position.
 *
 * A bracket misses about once in 2000 times, and then another sample is tried. If that fails too,
 * the keys' range is cut in three at each pass, which bounds the passes by the key's width. */
#include "kernels/select/bracket.h"
#include "kernels/select/cpu.h"
#include "kernels/select/sample.h"
#include "kernels/select/walk.h"

#define MARGIN_IN_DEVIATIONS 3.5

enum { DRAWN_AT_ONCE = 64 }; /* so that their cache misses overlap */

typedef struct long_row {
    const owk_selection *selection;
    owk_bracket bracket;
    bool has_passed;
    owk_row row; /* holds the sample, and then the candidates */
    int64_t sample_size;
    char *sample_mask;
    int attempt;
} long_row;

static int64_t margin(int64_t sample_size, double share) {
    return (int64_t)(MARGIN_IN_DEVIATIONS * sqrt((double)sample_size * share * (1 - share))) + 4;
}

static void draw_sample(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const long_row *state = context;
    const owk_source source = state->bracket.source;
    const int64_t stretch = state->bracket.length / state->sample_size;
    for (int64_t first = begin; first < end; first += DRAWN_AT_ONCE) {
        const int64_t count = owk_min(DRAWN_AT_ONCE, end - first);
        int64_t offsets[DRAWN_AT_ONCE][2];
        for (int64_t i = 0; i < count; i++) {
            owk_source_offsets(&source, owk_sample_position(stretch, first + i, state->attempt),
                               offsets[i]);
            __builtin_prefetch(source.self + offsets[i][OWK_SELF]);
        }
        for (int64_t i = 0; i < count; i++) {
            memcpy(&state->row.keys[first + i], source.self + offsets[i][OWK_SELF], OWK_WIDTH);
            if (source.mask)
                state->sample_mask[first + i] = source.mask[offsets[i][OWK_MASK]];
        }
    }
}

static void load_sample(long_row *state) {
    const int64_t size = state->sample_size;
    owk_parallel(size >= 4096 ? state->bracket.workers : 1, size, 1024, draw_sample, state);
    owk_loop along;
    owk_loop_init(&along, OW_INTS(size));
    along.strides[0][OWK_SELF] = OWK_WIDTH;
    along.strides[0][OWK_MASK] = 1;
    const owk_source *source = &state->bracket.source;
    const owk_source sample = {(const char *)state->row.keys,
                               source->mask ? state->sample_mask : NULL, &along, source->format};
    owk_row_start(&state->row, size, owk_load_keys(&sample, 0, size, state->row.keys));
}

static int64_t count_numbers(const long_row *state) {
    return state->bracket.length - state->bracket.total.missing;
}

static void bracket_by_sample(long_row *state, int64_t pick) {
    load_sample(state);
    owk_bracket *bracket = &state->bracket;
    owk_row *sample = &state->row;
    const int64_t size = sample->count, below_top = size - sample->summary.tops;
    const double missing_share = (double)sample->summary.missing / (double)size;
    const int64_t numbers =
        state->has_passed ? count_numbers(state)
                          : bracket->length - (int64_t)(missing_share * (double)bracket->length);
    const double share =
        (double)owk_rank_of_pick(state->selection, pick, numbers) / (double)bracket->length;
    const int64_t middle = (int64_t)(share * (double)size), spread = margin(size, share);
    const int64_t first = owk_min(middle - spread, below_top - 1), last = middle + spread;
    bracket->low = first < 0 ? OWK_BOTTOM_KEY : owk_row_find(sample, first).key;
    bracket->high = last >= below_top ? OWK_TOP_KEY - 1 : owk_row_find(sample, last).key;
}

/* Narrows [*floor, *ceiling], which holds the key at `rank`, by a pass that did not find it. */
static void learn_from_miss(const owk_bracket *bracket, int64_t rank, owk_key *floor,
                            owk_key *ceiling) {
    const int64_t *keys = bracket->total.keys;
    const int64_t inside_end = keys[OWK_BELOW] + keys[OWK_AT_LOW] + keys[OWK_INSIDE];
    if (rank < inside_end)
        *ceiling =
            (owk_key)owk_min(*ceiling, (rank < keys[OWK_BELOW] ? bracket->low : bracket->high) - 1);
    if (rank >= keys[OWK_BELOW])
        *floor = (owk_key)owk_max(*floor, (rank < inside_end ? bracket->low : bracket->high) + 1);
}

static void run_pass(long_row *state) {
    owk_bracket_pass(&state->bracket);
    state->has_passed = true;
    const int64_t inside = state->bracket.total.keys[OWK_INSIDE];
    if (inside <= state->bracket.capacity)
        owk_row_start(&state->row, inside, owk_summarise_keys(state->row.keys, inside));
}

/* A key, and how many equal ones come before it. */
typedef struct answer {
    owk_zone zone;
    owk_key key;
    int64_t ordinal;
} answer;

static bool answer_from_pass(long_row *state, int64_t rank, answer *found) {
    const owk_bracket *bracket = &state->bracket;
    const int64_t *keys = bracket->total.keys;
    const int64_t among_tops = rank - (bracket->length - keys[OWK_AT_TOP]);
    const int64_t from_low = rank - keys[OWK_BELOW], inside = from_low - keys[OWK_AT_LOW];
    const int64_t from_high = inside - keys[OWK_INSIDE];
    if (among_tops >= 0) {
        *found = (answer){OWK_AT_TOP, OWK_TOP_KEY, among_tops};
    } else if (from_low >= 0 && inside < 0) {
        *found = (answer){OWK_AT_LOW, bracket->low, from_low};
    } else if (from_high >= 0 && from_high < keys[OWK_AT_HIGH]) {
        *found = (answer){OWK_AT_HIGH, bracket->high, from_high};
    } else if (inside >= 0 && from_high < 0 && keys[OWK_INSIDE] <= bracket->capacity) {
        const owk_key key = owk_row_find(&state->row, inside).key;
        *found =
            (answer){OWK_INSIDE, key, inside - count_below(state->row.keys, keys[OWK_INSIDE], key)};
    } else {
        return false;
    }
    return true;
}

static answer find_pick(long_row *state, int64_t pick) {
    owk_bracket *bracket = &state->bracket;
    owk_key floor = OWK_BOTTOM_KEY, ceiling = OWK_TOP_KEY - 1;
    for (state->attempt = 0;; state->attempt++) {
        if (state->has_passed) {
            const int64_t rank = owk_rank_of_pick(state->selection, pick, count_numbers(state));
            answer found;
            if (answer_from_pass(state, rank, &found))
                return found;
            learn_from_miss(bracket, rank, &floor, &ceiling);
        }
        if (state->attempt < OWK_SAMPLE_ATTEMPTS) {
            bracket_by_sample(state, pick);
        } else {
            const uint64_t span = owk_key_distance(floor, ceiling);
            bracket->low = owk_key_above(floor, span / 3);
            bracket->high = owk_key_above(floor, span - span / 3);
        }
        run_pass(state);
    }
}

/* The chunk that holds the answer, whose ordinal becomes one within that chunk. */
static int64_t find_chunk(const owk_bracket *bracket, answer *found) {
    for (int64_t chunk = 0;; chunk++) {
        const owk_tally *tally = &bracket->chunks[chunk];
        int64_t left = found->ordinal;
        if (found->zone != OWK_INSIDE)
            left -= tally->keys[found->zone];
        else if (find_equal(bracket->candidates + tally->first_candidate, tally->keys[OWK_INSIDE],
                            found->key, &left) >= 0)
            left = -1;
        if (left < 0)
            return chunk;
        found->ordinal = left;
    }
}

static int64_t find_position(const owk_bracket *bracket, answer found) {
    owk_key *keys = (owk_key *)bracket->worker_scratch;
    for (int64_t begin = find_chunk(bracket, &found) * CHUNK_LENGTH; begin < bracket->length;
         begin += BLOCK_LENGTH) {
        const int64_t count = owk_min(BLOCK_LENGTH, bracket->length - begin);
        owk_load_keys(&bracket->source, begin, count, keys);
        const int64_t at = find_equal(keys, count, found.key, &found.ordinal);
        if (at >= 0)
            return begin + at;
    }
    return 0; /* only if another thread changed the input meanwhile */
}

typedef struct long_job {
    const owk_selection *selection;
    int64_t sample_size, capacity, tally_bytes;
} long_job;

static void select_in_long_row(const void *context, owk_visit *visit) {
    const long_job *job = context;
    const owk_selection *selection = job->selection;
    long_row state = {.selection = selection, .sample_size = job->sample_size};
    owk_bracket *bracket = &state.bracket;
    state.row = owk_row_in(visit->scratch, job->capacity);
    state.sample_mask = (char *)state.row.digits; /* which are not made until it has been read */
    bracket->source = visit->source;
    bracket->length = selection->slices.length;
    bracket->workers = visit->workers;
    bracket->candidates = state.row.keys;
    bracket->capacity = job->capacity;
    bracket->chunks = (owk_tally *)((char *)visit->scratch + owk_row_bytes(job->capacity));
    bracket->worker_scratch = (char *)bracket->chunks + job->tally_bytes;

    for (int64_t pick = 0; pick < selection->pick_count; pick++) {
        const answer found = find_pick(&state, pick);
        const bool needs_position = owk_needs_position(selection, visit->source.format, found.key);
        const owk_found placed = {found.key, needs_position ? find_position(bracket, found) : 0};
        owk_write_pick(selection, &visit->source, visit->offsets, pick, count_numbers(&state),
                       placed);
    }
}

ow_status owk_select_in_long_rows(owk_call *call, const owk_selection *selection) {
    const int64_t length = selection->slices.length;
    long_job job = {.selection = selection, .sample_size = owk_sample_size(length)};
    /* Twice what the widest bracket is expected to hold. */
    job.capacity = owk_min(4 * margin(job.sample_size, 0.5) * (length / job.sample_size), 1 << 30);
    job.tally_bytes =
        owk_round_up(owk_ceil_div(length, CHUNK_LENGTH) * (int64_t)sizeof(owk_tally), 64);

    const int workers = owk_workers_per_slice(&selection->slices, OWK_WIDTH);
    const int64_t bytes =
        owk_row_bytes(job.capacity) + job.tally_bytes + (int64_t)workers * BRACKET_WORKER_BYTES;
    const owk_walking walking = {select_in_long_row, &job, bytes, OWK_WIDTH, workers};
    return owk_walk_slices(call, &selection->slices, &walking);
}
