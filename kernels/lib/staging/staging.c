#include "kernels/lib/staging/staging.h"

static bool has_layout(const owk_geometry *own, const owk_geometry *layout) {
    if (!layout)
        return owk_is_contiguous(own);
    bool is_same = own->ndim == layout->ndim;
    for (int d = 0; d < own->ndim && is_same; d++)
        is_same = own->shape[d] == layout->shape[d] &&
                  (own->shape[d] == 1 || own->strides[d] == layout->strides[d]);
    return is_same || owk_element_count(layout) == 0;
}

__attribute__((noinline)) OWK_PLANNING static char *stage(owk_staging *staging,
                                                          const ow_tensor *tensor, ow_dtype dtype,
                                                          const owk_geometry *layout, bool is_read,
                                                          bool is_written) {
    if (!tensor || staging->status != OW_OK)
        return NULL;
    if (tensor->dtype == dtype && owk_has_aligned_elements(tensor) &&
        has_layout(&tensor->geometry, layout))
        return owk_data(tensor);

    owk_temporary input, *copy = is_written ? &staging->copies[staging->count] : &input;
    if (is_written)
        staging->outputs[staging->count++] = tensor;
    staging->status = owk_make_temporary(
        staging->call, dtype, owk_shape_of(layout ? layout : &tensor->geometry), 1, copy);
    if (layout)
        owk_geometry_copy(&copy->tensor.geometry, layout);
    if (is_read && staging->status == OW_OK)
        staging->status = owk_copy(staging->call, &copy->tensor, tensor);
    return copy->storage.data;
}

char *owk_stage_input(owk_staging *staging, const ow_tensor *tensor, ow_dtype dtype,
                      const owk_geometry *layout) {
    return stage(staging, tensor, dtype, layout, true, false);
}

char *owk_stage_output(owk_staging *staging, const ow_tensor *tensor, ow_dtype dtype,
                       const owk_geometry *layout) {
    return stage(staging, tensor, dtype, layout, false, true);
}

char *owk_stage_update(owk_staging *staging, const ow_tensor *tensor, ow_dtype dtype,
                       const owk_geometry *layout) {
    return stage(staging, tensor, dtype, layout, true, true);
}

ow_status owk_finish_staging(const owk_staging *staging) {
    for (int i = 0; i < staging->count; i++)
        OWK_TRY(owk_copy(staging->call, staging->outputs[i], &staging->copies[i].tensor));
    return OW_OK;
}
