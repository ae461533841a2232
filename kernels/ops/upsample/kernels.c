/* Every backend compiles this file. */
#include "kernels/ops/upsample/planners.h"

static ow_status copy_nearest(owk_call *call, const owk_separable_plan *plan) {
    return owk_separable_run(call, plan, plan->source->dtype, owk_copy_nearest_pixels);
}

OWK_FOR_EACH_UPSAMPLING(OWK_DEFINE_PLANNED_KERNEL)
