/* Chooses the dtype in which a plan runs. Every backend compiles this file. */
#include "kernels/lib/copy/copy.h"
#include "kernels/lib/separable/separable.h"

ow_status owk_separable_run(owk_call *call, const owk_separable_plan *plan, ow_dtype dtype,
                            owk_images_kernel *kernel) {
    return owk_separable_run_with(call, plan, dtype, kernel, owk_copy);
}

ow_dtype owk_separable_float(ow_dtype dtype) {
    if (owk_images_take_float(dtype))
        return dtype;
    return owk_size_of(dtype) <= 2 ? OW_FLOAT32 : OW_FLOAT64;
}

/* The weights are real, so the parts of a complex number are two channels. */
static ow_status sum_parts(owk_call *call, const owk_images *images) {
    owk_images parts = *images;
    parts.dtype = owk_part_dtype(images->dtype);
    parts.channels *= 2;
    return owk_sum_images(call, &parts);
}

ow_status owk_separable_sum(owk_call *call, const owk_separable_plan *plan) {
    const ow_dtype dtype = plan->source->dtype;
    if (owk_kind_of(dtype) != OWK_KIND_COMPLEX)
        return owk_separable_run(call, plan, owk_separable_float(dtype), owk_sum_images);
    const bool is_taken = owk_images_take_float(owk_part_dtype(dtype));
    return owk_separable_run(call, plan, is_taken ? dtype : OW_COMPLEX64, sum_parts);
}
