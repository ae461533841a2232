#include "kernels/ops/convolution/cpu/convolve.h"

#include "kernels/ops/convolution/passes.h"

void owk_join_weight_slabs(const owk_pass_step *step, owk_value *sums, int64_t slabs) {
    const int64_t count = owk_weight_count(step), columns = owk_patch_columns(&step->weight);
    for (int64_t slab = 1; slab < slabs; slab++)
        for (int64_t i = 0; i < count; i++)
            sums[i] = owk_add(sums[i], sums[slab * count + i]);
    owk_patches all = step->weight;
    all.axes[0] = owk_plain_axis(count / columns, all.axes[0].step);
    const owk_patch_matrix matrix = owk_patch_matrix_of(&all);
    owk_scatter_patch_block(&matrix, (owk_patch_block){0, 0, count / columns, 0, columns},
                            owk_dense_plane(sums, OWK_COMPUTE, columns), OWK_COMPUTE);
}

OWK_STEERS static void take_steps(const owk_convolution_pass *pass, owk_step_scratch *scratch) {
    owk_element one = owk_scalar_to_element(ow_int(1), pass->tensors[OWK_FEATURES]->dtype);
    const int64_t count = owk_count_convolution_steps(pass);
    for (int64_t i = 0; i < count; i++) {
        owk_pass_step step;
        if (!owk_describe_convolution_step(pass, i, &step))
            continue;
        if (pass->finds == OWK_BIAS)
            step.image.data = (char *)one.bytes;
        if (!owk_convolve_directly(&step, scratch))
            owk_convolve_by_products(&step, scratch);
    }
}

ow_status owk_run_passes(owk_call *call, const owk_convolution_passes *passes) {
    owk_step_scratch scratch = {.most_workers = owk_workers_for(INT32_MAX)};
    for (int i = 0; i < passes->count; i++)
        take_steps(&passes->items[i], &scratch);
    if (!(scratch.memory = owk_scratch(call, scratch.bytes)))
        return OW_ERROR_OUT_OF_MEMORY;
    for (int i = 0; i < passes->count; i++)
        take_steps(&passes->items[i], &scratch);
    return OW_OK;
}
