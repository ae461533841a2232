/* Makes the engine's `loops` from the fold that was included before this file. States are stored a
 * word at a time, each word in a plane of its own, so that loops over them vectorise. */
#pragma once

#include "kernels/reduce/cpu/walk.h"

enum {
    WORDS = sizeof(state) / sizeof(word), /* NOLINT(bugprone-sizeof-expression) */
    WIDEST = sizeof(owk_value) > sizeof(result) ? sizeof(owk_value) : sizeof(result),
    LANES = OWK_STATE_BYTES / (sizeof(state) > WIDEST ? sizeof(state) : WIDEST) / 16 * 16,
    WAYS = 32, /* states that share the elements of one slice */
};

OWK_INLINE state state_at(const word *planes, int pitch, int64_t lane) {
    word words[WORDS];
    state found;
    for (int i = 0; i < WORDS; i++)
        words[i] = planes[i * pitch + lane];
    memcpy(&found, words, sizeof found);
    return found;
}

OWK_INLINE void set_state(word *planes, int pitch, int64_t lane, state value) {
    word words[WORDS];
    memcpy(words, &value, sizeof value);
    for (int i = 0; i < WORDS; i++)
        planes[i * pitch + lane] = words[i];
}

OWK_INLINE owk_value value_at(const char *row, ow_dtype dtype, int64_t at) {
    owk_value value;
    if (dtype == OWK_COMPUTE)
        memcpy(&value, row + at * OWK_WIDTH, sizeof value);
    else
        owk_cast_element(&value, OWK_COMPUTE, row + at * owk_size_of(dtype), dtype);
    return value;
}

OWK_INLINE state start_of(const owk_group *group, int64_t lane) {
    const char *centre = group->centres ? group->centres + lane * group->centre_stride : NULL;
    return start((const owk_wide *)centre);
}

static void start_group(const owk_group *group) {
    const owk_group lanes = *group;
    for (int64_t lane = 0; lane < lanes.width; lane++)
        set_state(lanes.states, LANES, lane, start_of(&lanes, lane));
}

OWK_INLINE void take_row_across(word *restrict planes, const char *restrict row, ow_dtype dtype,
                                int64_t width, int64_t position, owk_fold_options options) {
    for (int64_t lane = 0; lane < width; lane++)
        set_state(
            planes, LANES, lane,
            take(state_at(planes, LANES, lane), value_at(row, dtype, lane), position, options));
}

static void take_across(const owk_group *group, const owk_rows *rows) {
    for (int64_t i = 0; i < rows->count; i++) {
        const char *row = rows->data + i * rows->stride;
        if (OWK_HOT != OWK_COMPUTE && rows->dtype == OWK_HOT)
            take_row_across(group->states, row, OWK_HOT, group->width, rows->position + i,
                            group->options);
        else
            take_row_across(group->states, row, OWK_COMPUTE, group->width, rows->position + i,
                            group->options);
    }
}

OWK_INLINE void take_rounds(word *restrict ways, const char *restrict row, ow_dtype dtype,
                            int64_t length, int64_t position, owk_fold_options options) {
    for (int64_t at = 0; at < length; at += WAYS)
        for (int64_t way = 0; way < WAYS; way++)
            set_state(ways, WAYS, way,
                      take(state_at(ways, WAYS, way), value_at(row, dtype, at + way),
                           position + at + way, options));
}

OWK_INLINE void halve(word *ways, int half) {
    for (int way = 0; way < half; way++)
        set_state(ways, WAYS, way,
                  merge(state_at(ways, WAYS, way), state_at(ways, WAYS, way + half)));
}

OWK_INLINE state merge_ways(word *ways) {
    halve(ways, WAYS / 2);
    halve(ways, WAYS / 4);
    halve(ways, WAYS / 8);
    return merge(merge(state_at(ways, WAYS, 0), state_at(ways, WAYS, 2)),
                 merge(state_at(ways, WAYS, 1), state_at(ways, WAYS, 3)));
}

static void take_along(const owk_group *group, const owk_rows *rows, int64_t first,
                       int64_t length) {
    const owk_fold_options options = group->options;
    const bool is_hot = OWK_HOT != OWK_COMPUTE && rows->dtype == OWK_HOT;
    const int64_t rounded = length - length % WAYS;
    for (int64_t lane = first; lane < first + rows->count; lane++) {
        const char *row = rows->data + (lane - first) * rows->stride;
        state whole = state_at(group->states, LANES, lane);
        if (rounded > 0) {
            _Alignas(64) word ways[WORDS * WAYS];
            const state nothing = start_of(group, lane);
            for (int way = 0; way < WAYS; way++)
                set_state(ways, WAYS, way, nothing);
            if (is_hot)
                take_rounds(ways, row, OWK_HOT, rounded, rows->position, options);
            else
                take_rounds(ways, row, OWK_COMPUTE, rounded, rows->position, options);
            whole = merge(whole, merge_ways(ways));
        }
        for (int64_t at = rounded; at < length; at++)
            whole =
                take(whole, is_hot ? value_at(row, OWK_HOT, at) : value_at(row, OWK_COMPUTE, at),
                     rows->position + at, options);
        set_state(group->states, LANES, lane, whole);
    }
}

static void merge_group(const owk_group *group, const void *restrict later) {
    word *planes = group->states;
    for (int64_t lane = 0, width = group->width; lane < width; lane++)
        set_state(planes, LANES, lane,
                  merge(state_at(planes, LANES, lane), state_at(later, LANES, lane)));
}

static void finish_group(const owk_group *group, void *restrict results) {
    const owk_group lanes = *group;
    for (int64_t lane = 0; lane < lanes.width; lane++)
        ((result *)results)[lane] = finish(state_at(lanes.states, LANES, lane), lanes.options);
}

static const owk_fold_loops loops = {
    .most_lanes = LANES,
    .compute = OWK_COMPUTE,
    .hot = OWK_HOT,
    .result = FINDS_POSITION ? OW_INT64 : OWK_WIDE,
    .start = start_group,
    .take_across = take_across,
    .take_along = take_along,
    .merge = merge_group,
    .finish = finish_group,
    .widen = owk_widen,
    .narrow = owk_narrow,
};
