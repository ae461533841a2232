/* Selection by byte planes, for many slices too long for a network, one slice in each byte lane.
 *
 * The keys' top bytes form a plane. Eight passes over it that compare and count bisect, in every
 * lane at once, to the top byte of the key at the wanted rank. Elements with another top byte drop
 * out, and the next plane does the same among the rest, until each lane has one element left or the
 * planes run out. Nothing else depends on the data. */
#include "kernels/select/tile.h"

enum { DROPPED = INT8_MAX }; /* no bound exceeds it, so an element that has it is never counted */

/* A 16-bit count for each byte lane: the even lanes' first, and then the odd ones'. */
typedef struct counts {
    vec_i16 of[2];
} counts;

typedef struct contest {
    vec_i8 *plane, *is_in;
    int64_t length;
    vec_i8 digits;      /* the answer's byte of the present plane */
    counts ranks, left; /* among the elements still in, and how many those are */
} contest;

/* Byte `plane` of a group's keys, signed so that it orders as they do. */
OWK_INLINE vec_i8 plane_of(const owk_key *keys, int plane) {
    vec_key shifted[OWK_WIDTH];
    for (int64_t v = 0; v < OWK_WIDTH; v++)
        shifted[v] = (vec_key)((vec_unsigned_key)keys_load(keys + v * KEY_LANES) >> 8 * plane);
    return (vec_i8)(group_bytes(shifted) ^ (uint8_t)(plane == OWK_WIDTH - 1 ? 0 : 0x80));
}

static void load_top_plane(const contest group, const owk_key *keys, int64_t pitch) {
    for (int64_t i = 0; i < group.length; i++) {
        group.plane[i] = plane_of(keys + i * pitch, OWK_WIDTH - 1);
        group.is_in[i] = (vec_i8){0} - 1;
    }
    group.plane[group.length] = (vec_i8){0} + DROPPED; /* lets the counts go in pairs */
}

static void load_next_plane(const contest group, const owk_key *keys, int64_t pitch, int plane) {
    for (int64_t i = 0; i < group.length; i++) {
        const vec_i8 is_in = group.is_in[i] & (group.plane[i] == group.digits);
        group.is_in[i] = is_in;
        group.plane[i] = (vec_i8)vec_pick((vec_u8)is_in, (vec_u8)plane_of(keys + i * pitch, plane),
                                          (vec_u8){0} + DROPPED);
    }
}

OWK_INLINE counts count_plane_below(const vec_i8 *plane, int64_t length, vec_i8 bounds) {
    counts below = {{{0}, {0}}};
    for (int64_t i = 0; i < length;) {
        vec_u8 first = {0}, second = {0};
        const int64_t end = owk_min(length, i + COUNT_RUN);
#pragma GCC unroll 4
        for (; i < end; i += 2) {
            first -= (vec_u8)(plane[i] < bounds);
            second -= (vec_u8)(plane[i + 1] < bounds);
        }
        const vec_u16 pairs = (vec_u16)(first + second);
        below.of[0] += (vec_i16)(pairs & 0xff);
        below.of[1] += (vec_i16)(pairs >> 8);
    }
    return below;
}

OWK_INLINE void bisect_plane(contest *group) {
    vec_u8 digits = (vec_u8){0} + 0x80;
    counts begin = {{{0}, {0}}}, end = group->left;
#pragma GCC unroll 1
    for (int step = 128; step > 0; step >>= 1) {
        const vec_u8 bounds = digits + (uint8_t)step;
        const counts below = count_plane_below(group->plane, group->length, (vec_i8)bounds);
        vec_u8 stays[2];
        for (int half = 0; half < 2; half++) {
            stays[half] = (vec_u8)(below.of[half] > group->ranks.of[half]);
            begin.of[half] =
                (vec_i16)vec_pick(stays[half], (vec_u8)begin.of[half], (vec_u8)below.of[half]);
            end.of[half] =
                (vec_i16)vec_pick(stays[half], (vec_u8)below.of[half], (vec_u8)end.of[half]);
        }
        digits =
            vec_pick((vec_u8)((vec_u16)stays[0] >> 8 | (vec_u16)stays[1] << 8), digits, bounds);
    }
    group->digits = (vec_i8)digits;
    for (int half = 0; half < 2; half++) {
        group->ranks.of[half] -= begin.of[half];
        group->left.of[half] = end.of[half] - begin.of[half];
    }
}

OWK_INLINE bool is_decided(const contest *group) {
    return vec_mask_bits((vec_u8)((group->left.of[0] | group->left.of[1]) > 1), 1) == 0;
}

/* A position counts the elements that pass before the wanted one of those still in has. */
OWK_INLINE counts find_positions(const contest *group) {
    counts positions = {{{0}, {0}}}, awaited = {{group->ranks.of[0] + 1, group->ranks.of[1] + 1}};
    for (int64_t i = 0; i < group->length - 1; i++) {
        const vec_i16 is_equal = (vec_i16)(group->is_in[i] & (group->plane[i] == group->digits));
        awaited.of[0] -= is_equal & 1;
        awaited.of[1] += is_equal >> 8;
        for (int half = 0; half < 2; half++)
            positions.of[half] -= awaited.of[half] > 0;
    }
    return positions;
}

OWK_INLINE counts load_ranks(const owk_tile_picks *picks, int64_t first) {
    if (picks->common_rank >= 0) {
        const vec_i16 all = (vec_i16){0} + (int16_t)picks->common_rank;
        return (counts){{all, all}};
    }
    uint16_t halves[2][GROUP_LANES / 2];
    for (int64_t lane = 0; lane < GROUP_LANES; lane++)
        halves[lane % 2][lane / 2] = picks->ranks[first + lane];
    return (counts){{(vec_i16)vec_load_bytes(halves[0]), (vec_i16)vec_load_bytes(halves[1])}};
}

void owk_pick_by_planes(const owk_tile *tile, const owk_tile_picks *picks, void *scratch) {
    const int64_t pitch = tile->pitch;
    const vec_i16 lengths = (vec_i16){0} + (int16_t)tile->length;
    contest group = {.is_in = scratch, .length = tile->length};
    group.plane = group.is_in + group.length;
    for (int64_t first = 0; first < tile->width; first += GROUP_LANES) {
        const owk_key *keys = tile->keys + first;
        group.ranks = load_ranks(picks, first);
        group.left = (counts){{lengths, lengths}};
        for (int plane = OWK_WIDTH - 1; plane >= 0 && !is_decided(&group); plane--) {
            if (plane == OWK_WIDTH - 1)
                load_top_plane(group, keys, pitch);
            else
                load_next_plane(group, keys, pitch, plane);
            bisect_plane(&group);
        }
        const counts found = find_positions(&group);
        uint16_t positions[2][GROUP_LANES / 2];
        memcpy(positions, &found, sizeof positions);
        for (int64_t lane = 0; lane < GROUP_LANES; lane++) {
            const uint16_t position = positions[lane % 2][lane / 2];
            picks->positions[first + lane] = position;
            picks->keys[first + lane] = keys[position * pitch + lane];
        }
    }
}
