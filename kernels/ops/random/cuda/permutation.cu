/* The CPU's shuffle, with all its steps at once.
 *
 * A place ends with the number of the last step that targets it. If no step does, it keeps what its
 * own step moved there: whatever that step's target held at the time. That is the same question,
 * for a lower place and an earlier time, and a few such moves answer it. So one kernel lists the
 * steps that target each place, and another follows the moves. The lists' order does not matter. */
#include "kernels/lib/cuda/launch.cuh"
#include "kernels/ops/random/random.h"

namespace {

/* A link is a step's number plus 1, so that 0 ends a list. */
using step_link = unsigned long long;

struct permutation_job {
    owk_draw draw;
    int64_t *to;
    int64_t count;
    step_link *heads; /* for each place */
    step_link *next;  /* for each step */
};

OWK_DEVICE int64_t target_of(ow_generator_state state, int64_t step) {
    return owk_shuffle_target(state, step, owk_wide_item(state, step));
}

__global__ void __launch_bounds__(OWK_BLOCK) list_steps_kernel(OWK_JOB permutation_job job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    for (int64_t step = owk_grid_thread(); step < job.count; step += owk_grid_threads())
        job.next[step] =
            atomicExch(&job.heads[target_of(state, step)], static_cast<step_link>(step) + 1);
}

/* -1 if there is none before `time`. */
OWK_DEVICE int64_t last_step_onto(const permutation_job &job, int64_t place, int64_t time) {
    int64_t last = -1;
    for (step_link at = job.heads[place]; at != 0; at = job.next[at - 1]) {
        const auto step = static_cast<int64_t>(at - 1);
        last = step < time ? owk_max(last, step) : last;
    }
    return last;
}

__global__ void __launch_bounds__(OWK_BLOCK) follow_moves_kernel(OWK_JOB permutation_job job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    for (int64_t i = owk_grid_thread(); i < job.count; i += owk_grid_threads()) {
        int64_t place = i, value = last_step_onto(job, place, job.count);
        while (value < 0) {
            const int64_t time = place;
            place = target_of(state, time);
            value = last_step_onto(job, place, time);
        }
        job.to[i] = value;
    }
}

} // namespace

ow_status owk_fill_permutation(owk_call *call, owk_draw draw, int64_t *to, int64_t count) {
    permutation_job job = {draw, to, count, nullptr, nullptr};
    OWK_TRY(owk_scratch_for(call, 2 * count, &job.heads));
    job.next = job.heads + count;
    OWK_TRY(owk_cuda_zero(job.heads, call->device.index,
                          static_cast<size_t>(count) * sizeof(step_link)));
    OWK_TRY(owk_launch_for_items(call->device, list_steps_kernel, count, job));
    return owk_launch_for_items(call->device, follow_moves_kernel, count, job);
}
