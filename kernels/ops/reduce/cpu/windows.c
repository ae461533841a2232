#include "kernels/ops/reduce/windows.h"

enum { GRAIN = 4096 };

typedef struct job {
    const owk_windows *windows;
    const owk_loop *loop;
} job;

/* From the element `at` of `window`, which may be past the last, back through the earlier ones. */
OWK_INLINE owk_value sum_of(owk_windows w, const char *first, int64_t window, int64_t at) {
    const int64_t excess = owk_max(window - (w.count - 1), 0);
    owk_value sum = owk_value_of(0);
    for (window -= excess, at += excess * w.step; window >= 0 && at < w.size;
         window--, at += w.step) {
        owk_value value;
        memcpy(&value, first + window * w.window_stride + at * w.element_stride, sizeof value);
        sum = owk_add(sum, value);
    }
    return sum;
}

static void sum_items(void *context, int64_t begin, int64_t end, int worker) {
    const owk_windows w = *((const job *)context)->windows;
    const owk_loop *loop = ((const job *)context)->loop;
    const int64_t *strides = loop->strides[0];
    const int64_t to_stride = strides[OWK_WINDOW_SUM], from_stride = strides[OWK_WINDOWS],
                  index_step = strides[OWK_WINDOW_INDEX];
    owk_cursor cursor;
    owk_cursor_seek(&cursor, loop, begin);
    (void)worker;
    for (int64_t run; begin < end; begin += run, owk_cursor_advance(&cursor, loop, run)) {
        run = owk_min(owk_cursor_run(&cursor, loop), end - begin);
        char *to = w.sums + cursor.offsets[OWK_WINDOW_SUM];
        const char *from = w.data + cursor.offsets[OWK_WINDOWS];
        int64_t window = cursor.offsets[OWK_WINDOW_INDEX] / w.step,
                at = cursor.offsets[OWK_WINDOW_INDEX] % w.step;
        for (int64_t i = 0; i < run; i++) {
            const owk_value sum = sum_of(w, from + i * from_stride, window, at);
            memcpy(to + i * to_stride, &sum, sizeof sum);
            at += index_step;
            window += at == w.step;
            at = at == w.step ? 0 : at;
        }
    }
}

ow_status owk_sum_windows(owk_call *call, const owk_windows *windows, const owk_loop *loop) {
    const int64_t count = owk_loop_count(loop);
    (void)call;
    owk_parallel(owk_workers_for(owk_min(count, INT32_MAX) * 4 * OWK_WIDTH), count, GRAIN,
                 sum_items, &(job){windows, loop});
    return OW_OK;
}
