/* Chooses the loop and the dtype that run each plan. Every backend compiles this file. */
#include "kernels/ops/pool/planners.h"

__attribute__((noinline, cold)) static ow_status average(owk_call *call,
                                                         const owk_separable_plan *plan) {
    const ow_dtype dtype = plan->source->dtype;
    return owk_kind_of(dtype) < OWK_KIND_FLOAT
               ? owk_separable_run(call, plan, dtype, owk_pool_plainly)
               : owk_separable_sum(call, plan);
}

/* A float holds an integer of up to 4 bytes exactly, and so finds the same maxima. */
__attribute__((noinline, cold)) static ow_status find_maxima(owk_call *call,
                                                             const owk_separable_plan *plan) {
    const ow_dtype dtype = plan->source->dtype;
    bool is_plain = owk_kind_of(dtype) < OWK_KIND_FLOAT && owk_size_of(dtype) > 4;
    int64_t pixels = 1;
    for (const owk_axis *axis = plan->axes; axis < plan->axes + plan->rank; axis++) {
        is_plain |= axis->dilation > axis->inputs; /* a window may step over the whole input */
        pixels *= axis->inputs;
    }
    return is_plain || pixels > INT32_MAX
               ? owk_separable_run(call, plan, dtype, owk_pool_plainly)
               : owk_separable_run(call, plan, owk_separable_float(dtype), owk_max_pool_images);
}

__attribute__((noinline, cold)) static ow_status route_gradients(owk_call *call,
                                                                 const owk_separable_plan *plan) {
    return owk_separable_run(call, plan, owk_separable_float(plan->source->dtype),
                             owk_route_pool_gradients);
}

OWK_FOR_EACH_POOL(OWK_DEFINE_PLANNED_KERNEL)
