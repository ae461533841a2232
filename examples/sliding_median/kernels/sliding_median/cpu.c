/* Rows are cut into pieces, so that even one row is shared among the threads. */
#include "sliding_median_kernels.h"
#include "window.h"

enum { SELF, VALUES, INDICES };
enum { LEAST_PIECE = 4096, BYTES_COPIED_IN_A_STEP = 256 };

typedef struct sliding {
    ow_rows rows;
    int64_t window, piece, pieces_in_row;
    entry *entries; /* these two have a window's room for each worker */
    int64_t *places;
} sliding;

static void slide(const sliding *job, int64_t row, int64_t first, int worker) {
    const ow_row self = ow_row_at(&job->rows, SELF, row);
    const ow_row values = ow_row_at(&job->rows, VALUES, row);
    const ow_row indices = ow_row_at(&job->rows, INDICES, row);
    const int64_t size = job->window, reach = first + job->piece + size - 1;
    const int64_t end = reach < self.length ? reach : self.length;
    heaps window = new_heaps(job->entries + worker * size, job->places + worker * size, size);

    for (int64_t last = first, slot = 0, nan = first; last < end; last++) {
        replace(&window, (entry){ow_load_key(self.format, ow_element(self, last)), last, slot});
        slot = slot + 1 < size ? slot + 1 : 0;
        const int64_t start = last - size + 1;
        if (start < first)
            continue;
        while (nan <= last && (nan < start || !ow_is_nan(self.format, ow_element(self, nan))))
            nan++;
        const int64_t median = nan <= last ? nan : window.at[0].position;
        ow_copy_element(self.format, ow_element(values, start), ow_element(self, median));
        ow_store_integer(indices.format, ow_element(indices, start), median);
    }
}

static void slide_pieces(void *context, int64_t begin, int64_t end, int worker) {
    const sliding *job = context;
    for (int64_t at = begin; at < end; at++)
        slide(job, at / job->pieces_in_row, at % job->pieces_in_row * job->piece, worker);
}

ow_status OW_KERNEL(sliding_median)(ow_context *call, const sliding_median_args *args) {
    sliding job = {.window = args->window};
    OW_TRY(ow_rows_along(&job.rows, args->dim,
                         OW_TENSORS(args->self, ow_result(call, 0), ow_result(call, 1))));
    if (job.rows.count == 0)
        return OW_OK;
    /* Each piece fills a window before its first result, so it is several windows long. */
    job.piece = job.window < LEAST_PIECE / 4 ? LEAST_PIECE : 4 * job.window;
    job.pieces_in_row = (ow_row_at(&job.rows, VALUES, 0).length - 1) / job.piece + 1;

    const int workers = ow_workers_for(ow_tensor_numel(args->self) * BYTES_COPIED_IN_A_STEP);
    job.entries = ow_scratch(call, workers * job.window, sizeof *job.entries);
    job.places = ow_scratch(call, workers * job.window, sizeof *job.places);
    if (!job.entries || !job.places)
        return OW_ERROR_OUT_OF_MEMORY;
    ow_parallel(workers, job.rows.count * job.pieces_in_row, 1, slide_pieces, &job);
    return OW_OK;
}
