#include "kernels/reduce/fold.h"

#include "kernels/reduce/folds/sum.h"

#include "kernels/reduce/cpu/loops.h"

ow_status owk_reduce_sum(owk_call *call, const owk_reduction *reduction) {
    return owk_walk_slices(call, reduction, &loops, NULL);
}

static void scan_across(const owk_group *group, void *restrict values) {
    word *planes = group->states;
    owk_wide *row = values;
    for (int64_t lane = 0, width = group->width; lane < width; lane++) {
        const owk_total total = owk_total_add(state_at(planes, LANES, lane), row[lane]);
        set_state(planes, LANES, lane, total);
        row[lane] = owk_total_sum(total);
    }
}

static void scan_along(const owk_group *group, void *values, int64_t lane, int64_t length) {
    owk_total total = state_at(group->states, LANES, lane);
    owk_wide *row = values;
    for (int64_t at = 0; at < length; at++) {
        total = owk_total_add(total, row[at]);
        row[at] = owk_total_sum(total);
    }
    set_state(group->states, LANES, lane, total);
}

ow_status owk_scan_sum(owk_call *call, const owk_reduction *reduction) {
    static const owk_scan_loops scan = {scan_across, scan_along};
    return owk_walk_slices(call, reduction, &loops, &scan);
}
