/* Selection by byte planes, for many slices of 33 to 255 elements, one slice in each byte lane.
 *
 * The keys' top bytes form a plane. Eight passes over it that compare and count bisect, in every
 * lane at once, to the top byte of the key at the wanted rank. Elements with another top byte drop
 * out, and the next plane does the same among the rest, until each lane has one element left or the
 * planes run out. Nothing else depends on the data. */
#include "kernels/select/cpu.h"
#include "kernels/select/tile.h"

enum { DROPPED = INT8_MAX }; /* no bound exceeds it, so an element that has it is never counted */

typedef struct contest {
    vec_i8 plane[LONGEST_IN_LANES + 1];
    vec_i8 is_in[LONGEST_IN_LANES];
    int64_t length;
    vec_i8 digits;      /* the answer's byte of the present plane */
    vec_u8 ranks, left; /* among the elements still in, and how many those are */
} contest;

/* Byte `plane` of a group's keys, signed so that it orders as they do. */
OWK_INLINE vec_i8 plane_of(const owk_key *keys, int plane) {
    vec_key shifted[OWK_WIDTH];
    for (int64_t v = 0; v < OWK_WIDTH; v++)
        shifted[v] = (vec_key)((vec_unsigned_key)keys_load(keys + v * KEY_LANES) >> 8 * plane);
    return (vec_i8)(group_bytes(shifted) ^ (uint8_t)(plane == OWK_WIDTH - 1 ? 0 : 0x80));
}

static void load_top_plane(contest *group, const owk_key *keys, int64_t pitch) {
    for (int64_t i = 0; i < group->length; i++) {
        group->plane[i] = plane_of(keys + i * pitch, OWK_WIDTH - 1);
        group->is_in[i] = (vec_i8){0} - 1;
    }
    group->plane[group->length] = (vec_i8){0} + DROPPED; /* lets the counts go in pairs */
}

static void load_next_plane(contest *group, const owk_key *keys, int64_t pitch, int plane) {
    const vec_i8 digits = group->digits;
    for (int64_t i = 0, length = group->length; i < length; i++) {
        const vec_i8 is_in = group->is_in[i] & (group->plane[i] == digits);
        group->is_in[i] = is_in;
        group->plane[i] = (vec_i8)vec_pick((vec_u8)is_in, (vec_u8)plane_of(keys + i * pitch, plane),
                                           (vec_u8){0} + DROPPED);
    }
}

static void bisect_plane(contest *group) {
    vec_u8 digits = (vec_u8){0} + 0x80, begin = {0}, end = group->left;
    for (int step = 128; step > 0; step >>= 1) {
        const vec_u8 bounds = digits + (uint8_t)step;
        vec_u8 even = {0}, odd = {0};
#pragma GCC unroll 4
        for (int64_t i = 0; i < group->length; i += 2) {
            even -= (vec_u8)(group->plane[i] < (vec_i8)bounds);
            odd -= (vec_u8)(group->plane[i + 1] < (vec_i8)bounds);
        }
        const vec_u8 below = even + odd, goes_up = (vec_u8)(below <= group->ranks);
        digits = vec_pick(goes_up, bounds, digits);
        begin = vec_pick(goes_up, below, begin);
        end = vec_pick(goes_up, end, below);
    }
    group->digits = (vec_i8)digits;
    group->ranks -= begin;
    group->left = end - begin;
}

/* A position counts the elements that pass before the wanted one of those still in has. */
static vec_u8 find_positions(const contest *group) {
    vec_u8 positions = {0}, seen = {0};
    for (int64_t i = 0; i < group->length - 1; i++) {
        seen -= (vec_u8)(group->is_in[i] & (group->plane[i] == group->digits));
        positions -= (vec_u8)(seen <= group->ranks);
    }
    return positions;
}

void owk_pick_by_planes(const owk_tile *tile, const owk_tile_picks *picks) {
    contest group;
    group.length = tile->length;
    for (int64_t first = 0; first < tile->width; first += GROUP_LANES) {
        const owk_key *keys = tile->keys + first;
        group.ranks = picks->common_rank >= 0 ? (vec_u8){0} + (uint8_t)picks->common_rank
                                              : vec_load_bytes(picks->ranks + first);
        group.left = (vec_u8){0} + (uint8_t)tile->length;
        load_top_plane(&group, keys, tile->pitch);
        bisect_plane(&group);
        for (int plane = OWK_WIDTH - 2; plane >= 0 && vec_mask_bits((vec_u8)(group.left != 1), 1);
             plane--) {
            load_next_plane(&group, keys, tile->pitch, plane);
            bisect_plane(&group);
        }
        vec_store_bytes(picks->positions + first, find_positions(&group));
        for (int64_t lane = 0; lane < GROUP_LANES; lane++)
            picks->keys[first + lane] = keys[picks->positions[first + lane] * tile->pitch + lane];
    }
}
