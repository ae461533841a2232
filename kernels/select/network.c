/* Selection by a sorting network, for many slices of up to 32 elements. With one slice in each
 * lane, the network sorts them all at once, and the wanted rank is simply read off. Its position is
 * found by a scan of the unsorted keys that counts those equal to it. */
#include "kernels/select/sorting_network.h"
#include "kernels/select/tile.h"

typedef void sorter(const owk_key *keys, int64_t pitch, int64_t length, vec_key *sorted);

/* A slice shorter than the network is filled out with top keys. */
OWK_INLINE void sort_lanes(const owk_key *keys, int64_t pitch, int64_t length, vec_key *sorted,
                           const int shortest, const int size) {
    vec_key lanes[32];
#pragma GCC unroll 32
    for (int i = 0; i < size; i++)
        lanes[i] = i < shortest || i < length ? keys_load(keys + i * pitch) : keys_all(OWK_TOP_KEY);
    network_sort(lanes, size);
#pragma GCC unroll 32
    for (int i = 0; i < size; i++)
        sorted[i] = lanes[i];
}

#define FOR_EACH_NETWORK(X)                                                                        \
    X(1, 3) X(4, 5) X(6, 7) X(8, 9) X(10, 12) X(13, 16) X(17, 20) X(21, 25) X(26, 32)

#define DEFINE_SORTER(shortest, size)                                                              \
    static void sort_##size(const owk_key *keys, int64_t pitch, int64_t length, vec_key *sorted) { \
        sort_lanes(keys, pitch, length, sorted, shortest, size);                                   \
    }
FOR_EACH_NETWORK(DEFINE_SORTER)

static sorter *sorter_for(int64_t length) {
#define TRY_SORTER(shortest, size)                                                                 \
    if (length <= (size))                                                                          \
        return sort_##size;
    FOR_EACH_NETWORK(TRY_SORTER)
    return sort_32;
}

/* Gives the key at each lane's rank, and sets how many equal keys sort before it. */
OWK_INLINE vec_key read_common_rank(const vec_key *sorted, int64_t rank, vec_key *ordinals) {
    const vec_key keys = sorted[rank];
    *ordinals = (vec_key){0};
#pragma GCC unroll 4
    for (int64_t i = 0; i < rank; i++)
        *ordinals = keys_tally(*ordinals, sorted[i] == keys);
    return keys;
}

OWK_INLINE vec_key load_ranks(const uint16_t *ranks) {
    owk_key lanes[KEY_LANES];
    for (int lane = 0; lane < KEY_LANES; lane++)
        lanes[lane] = (owk_key)ranks[lane];
    return keys_load(lanes);
}

OWK_INLINE vec_key read_own_ranks(const vec_key *sorted, int64_t length, vec_key ranks,
                                  vec_key *ordinals) {
    vec_key keys = sorted[0];
    for (int64_t i = 1; i < length; i++)
        keys = keys_pick(ranks == (owk_key)i, sorted[i], keys);
    *ordinals = ranks;
    for (int64_t i = 0; i < length; i++)
        *ordinals += sorted[i] < keys;
    return keys;
}

/* A position counts the elements that pass before the wanted one of the equal keys has. */
OWK_INLINE vec_key find_positions(const owk_key *unsorted, int64_t pitch, int64_t length,
                                  vec_key keys, vec_key ordinals) {
    vec_key positions = {0}, awaited = ordinals + 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < length - 1; i++) {
        awaited += keys_load(unsorted + i * pitch) == keys;
        positions = keys_tally(positions, awaited > 0);
    }
    return positions;
}

void owk_pick_by_network(const owk_tile *tile, const owk_tile_picks *picks) {
    const int64_t pitch = tile->pitch, length = tile->length, common_rank = picks->common_rank;
    sorter *sort = sorter_for(length);
    for (int64_t group = 0; group < tile->width; group += GROUP_LANES) {
        vec_key positions[OWK_WIDTH];
#pragma GCC unroll 1
        for (int64_t v = 0; v < OWK_WIDTH; v++) {
            const int64_t lane = group + v * KEY_LANES;
            vec_key sorted[32], keys, ordinals;
            look_ahead(tile, group, v * length / OWK_WIDTH, (v + 1) * length / OWK_WIDTH);
            sort(tile->keys + lane, pitch, length, sorted);
            if (common_rank >= 0)
                keys = read_common_rank(sorted, common_rank, &ordinals);
            else
                keys = read_own_ranks(sorted, length, load_ranks(picks->ranks + lane), &ordinals);
            keys_store(picks->keys + lane, keys);
            positions[v] = find_positions(tile->keys + lane, pitch, length, keys, ordinals);
        }
        widen_group(picks->positions + group, group_bytes(positions));
    }
}
