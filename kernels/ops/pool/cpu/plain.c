/* It has no vectors, so one copy serves every instruction set. */
#include "kernels/ops/pool/plain.h"

enum { GRAIN_ELEMENTS = 1024 };

OWK_INLINE void pool_row_as(const owk_images *images, ow_dtype dtype, owk_pool_box box,
                            int64_t row) {
    const owk_axis *across = &images->axes[OWK_ACROSS];
    for (int64_t x = 0, at = row * across->outputs * images->channels; x < across->outputs; x++) {
        box.across = owk_axis_pool_window(across, x);
        for (int64_t channel = 0; channel < images->channels; channel++)
            owk_pool_one(images, dtype, box, channel, at++);
    }
}

static void pool_rows(void *context, int64_t begin, int64_t end, int worker) {
    const owk_images *images = context;
    const int64_t depth = images->axes[OWK_DEPTH].outputs,
                  height = images->axes[OWK_HEIGHT].outputs;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const int64_t target[] = {row / height % depth, row % height, 0};
        const owk_pool_box box = owk_pool_box_at(images, row / height / depth, target);
        if (images->dtype == OW_INT64)
            pool_row_as(images, OW_INT64, box, row);
        else
            pool_row_as(images, images->dtype, box, row);
    }
}

ow_status owk_pool_plainly_on_cpu(owk_call *call, const owk_images *images) {
    const int64_t width = images->axes[OWK_ACROSS].outputs;
    const int64_t inputs = images->planes * images->from_pixels * images->channels;
    (void)call;
    owk_parallel(owk_workers_for(inputs * 8), images->planes * images->to_pixels / width,
                 owk_ceil_div(GRAIN_ELEMENTS, width * images->channels), pool_rows, (void *)images);
    return OW_OK;
}
