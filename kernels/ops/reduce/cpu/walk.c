/* Slices are taken in batches, and long ones in chunks; a work item is one chunk of one batch.
 * Vectors run along each slice, or across the batch if its slices are interleaved or short. The
 * sizes depend on the shape alone, and chunks are combined in order, so threads change no bits. */
#include "kernels/ops/reduce/cpu/walk.h"

#include "kernels/lib/simd/accumulators.h"
#include "runtime/threads/shares.h"

enum {
    STAGED_ROWS = 8,
    TRANSPOSED_ROWS = 32,
    ITEM_ELEMENTS = 32768,
    ENOUGH_ITEMS = 256,
    MIN_CHUNK = 256, /* so that combining costs little beside reading */
    FEW_RUNS = 8,
    LONG_RUN = 2048,
    FEW_SCANS = 8, /* a scan in chunks reads its input twice */
};

_Static_assert((int)OWK_BUFFER_BYTES >= OWK_STATE_BYTES, "a buffer holds a row of a whole batch");

typedef struct walk {
    const owk_slices *slices;
    const owk_reduce_options *options;
    const owk_reduce_loops *loops;
    const owk_scan_loops *scan;
    bool goes_across, reads_in_place, writes_in_place;
    int64_t width, batches_in_run, batches, chunk_length, chunks;
    char *partials; /* the states of each item, if there are several chunks */
} walk;

typedef struct item {
    owk_batch batch;
    int64_t offsets[OWK_MAX_OPERANDS];
    int64_t begin, end;
} item;

static bool should_go_across(const owk_slices *slices, const owk_reduce_loops *loops) {
    const int64_t adjacent = slices->across.shape[0], run = slices->along.shape[0];
    if (run < loops->short_row && adjacent > run)
        return true;
    return adjacent >= loops->narrow_batch && owk_slices_interleave(slices);
}

/* How many elements pass through a buffer at once, or stay in the cache if they need none. */
static int64_t capacity(const walk *w) {
    if (w->scan && w->reads_in_place && w->writes_in_place)
        return ITEM_ELEMENTS;
    const ow_dtype buffered = w->scan ? w->scan->result : w->loops->compute;
    return OWK_BUFFER_BYTES / owk_max(owk_size_of(buffered), 1);
}

/* Across a batch, a buffer must hold a group of rows, or for transposes, all of a short slice. */
static int64_t most_lanes(const walk *w) {
    if (!w->goes_across || (w->reads_in_place && w->writes_in_place))
        return w->loops->max_lanes;
    const owk_slices *slices = w->slices;
    const int operand = w->scan ? OWK_OUTPUT : OWK_INPUT;
    const bool transposes =
        owk_abs(slices->along.strides[0][operand]) < owk_abs(slices->across.strides[0][operand]) ||
        !owk_slices_interleave(slices);
    const int64_t rows =
        owk_max(owk_min(slices->along.shape[0], transposes ? TRANSPOSED_ROWS : STAGED_ROWS), 1);
    const int64_t rounds = capacity(w) / rows / OWK_ACCUMULATOR_COUNT;
    return owk_min(owk_max(rounds, 1) * OWK_ACCUMULATOR_COUNT, w->loops->max_lanes);
}

/* How many positions of a batch's slices go into a buffer together. Slices that are interleaved
 * must share it, to be read only once, and a scan may take several at once. */
static int64_t staged_positions(const walk *w, int64_t width) {
    const bool is_shared = w->goes_across || owk_slices_interleave(w->slices);
    return capacity(w) / (is_shared ? width : w->scan ? owk_min(width, w->scan->rows_at_once) : 1);
}

static void choose_items(walk *w) {
    const owk_slices *slices = w->slices;
    const int64_t adjacent = slices->across.shape[0];
    w->width = owk_min(adjacent, most_lanes(w));
    w->batches_in_run = w->chunks = 1;
    w->chunk_length = slices->length;
    w->batches = slices->count == adjacent ? 1 : slices->count / adjacent;
    if (w->width == adjacent && slices->count * slices->length <= ITEM_ELEMENTS)
        return;

    if (!w->goes_across && !owk_slices_interleave(slices))
        w->width = owk_min(w->width, owk_ceil_div(ITEM_ELEMENTS, owk_max(slices->length, 1)));
    w->batches_in_run = owk_ceil_div(adjacent, w->width);
    w->batches *= w->batches_in_run;
    if (slices->length == 0 || (w->scan && w->batches >= FEW_SCANS))
        return;
    const int64_t share = owk_ceil_div(slices->length, owk_ceil_div(ENOUGH_ITEMS, w->batches));
    w->chunk_length = owk_round_up(owk_max(share, ITEM_ELEMENTS / w->width), MIN_CHUNK);
    w->chunks = owk_ceil_div(slices->length, w->chunk_length);
}

static void *partial(const walk *w, int64_t number) {
    return w->partials + number * OWK_STATE_BYTES;
}

/* Items count through the batches first, and then the chunks. */
static item item_at(const walk *w, int64_t number, void *states) {
    const owk_slices *slices = w->slices;
    const int64_t adjacent = slices->across.shape[0], batch = number % w->batches;
    const int64_t first = batch % w->batches_in_run * w->width;
    owk_cursor cursor;
    owk_cursor_seek(&cursor, &slices->across, batch / w->batches_in_run * adjacent + first);
    const char *means = slices->data[OWK_MEANS];
    item it = {.batch = {states, owk_min(w->width, adjacent - first),
                         means ? means + cursor.offsets[OWK_MEANS] : NULL,
                         slices->across.strides[0][OWK_MEANS], *w->options},
               .begin = number / w->batches * w->chunk_length};
    it.end = owk_min(it.begin + w->chunk_length, slices->length);
    memcpy(it.offsets, cursor.offsets, sizeof it.offsets);
    return it;
}

/* An operand from `offset` within the item's first slice. Its rows run the way that vectors do. */
static owk_plane plane_of(const walk *w, const item *it, int operand, int64_t offset) {
    const owk_plane slices = {w->slices->data[operand] + it->offsets[operand] + offset,
                              w->slices->across.strides[0][operand],
                              w->slices->along.strides[0][operand]};
    return w->goes_across ? owk_transposed(slices) : slices;
}

/* `length` positions of each of the batch's slices. */
__attribute__((noinline)) static void reduce_run(const walk *w, const owk_batch *batch,
                                                 owk_plane from, int64_t position, int64_t length) {
    const owk_reduce_loops *loops = w->loops;
    const ow_dtype dtype = w->slices->dtypes[OWK_INPUT];
    _Alignas(64) char buffer[OWK_BUFFER_BYTES];
    const int64_t count = w->goes_across ? length : batch->width,
                  columns = w->goes_across ? batch->width : length;
    const owk_plane staged = owk_dense_plane(buffer, loops->compute, columns);
    const int64_t limit = w->reads_in_place ? count : OWK_BUFFER_BYTES / staged.row_stride;
    for (int64_t done = 0; done < count; done += limit) {
        owk_rows rows = {from.data, dtype, from.row_stride, owk_min(limit, count - done), position};
        if (!w->reads_in_place) {
            loops->cast(staged, loops->compute, owk_submatrix(from, done, 0), dtype, rows.count,
                        columns);
            rows = (owk_rows){buffer, loops->compute, staged.row_stride, rows.count, position};
        }
        if (w->goes_across) {
            rows.position += done;
            loops->reduce_across(batch, &rows);
        } else {
            loops->reduce_along(batch, &rows, done, length);
        }
    }
}

static bool can_read_in_place(const walk *w, int64_t stride) {
    const ow_dtype dtype = w->slices->dtypes[OWK_INPUT];
    return (dtype == w->loops->compute || (dtype == w->loops->fast_path && !w->scan)) &&
           stride == owk_size_of(dtype);
}

/* A slice with gaps is many runs, and a narrow batch would pay for a call on each. Then runs take
 * lanes of their own. This gives how many can, from the cursor on and within `left` positions. */
static int64_t runs_for_lanes(const walk *w, const owk_cursor *cursor, int64_t left) {
    const owk_loop *along = &w->slices->along;
    const int64_t length = along->shape[0];
    const bool can_pass = w->reads_in_place || length <= capacity(w);
    if (!can_pass || along->ndim == 1 || w->goes_across || w->width >= FEW_RUNS ||
        w->loops->needs_positions || length > LONG_RUN || cursor->index[0] != 0)
        return 0;
    const int64_t fitting = length < w->loops->short_row ? capacity(w) / length : INT64_MAX;
    return owk_min(owk_min(along->shape[1] - cursor->index[1], left / length),
                   owk_min(fitting, w->loops->max_lanes));
}

/* Reduces `count` runs of one lane's slice as a batch, and combines their states by halves. */
__attribute__((noinline)) static void reduce_runs(const walk *w, const item *it, int64_t lane,
                                                  int64_t offset, int64_t count) {
    const owk_reduce_loops *loops = w->loops;
    const owk_loop *along = &w->slices->along;
    _Alignas(64) char states[OWK_STATE_BYTES];
    const char *mean = it->batch.means ? it->batch.means + lane * it->batch.mean_stride : NULL;
    owk_batch batch = {states, count, mean, 0, it->batch.options};
    owk_plane runs = {owk_entry(plane_of(w, it, OWK_INPUT, offset), lane, 0),
                      along->strides[1][OWK_INPUT], along->strides[0][OWK_INPUT]};
    walk inner = *w;
    inner.goes_across = along->shape[0] < loops->short_row;
    runs = inner.goes_across ? owk_transposed(runs) : runs;
    inner.reads_in_place = can_read_in_place(w, runs.column_stride);
    loops->start(&batch);
    reduce_run(&inner, &batch, runs, 0, along->shape[0]);
    for (; count > 1; count -= batch.width) {
        batch.width = count / 2;
        loops->combine(&batch, states + (count - batch.width) * loops->lane_stride);
    }
    batch.states = (char *)it->batch.states + lane * loops->lane_stride;
    batch.width = 1;
    loops->combine(&batch, states);
}

static void reduce_item(const walk *w, const item *it) {
    const owk_loop *along = &w->slices->along;
    const int64_t limit = w->reads_in_place ? INT64_MAX : staged_positions(w, it->batch.width);
    w->loops->start(&it->batch);
    if (it->begin == it->end)
        return;
    owk_cursor cursor;
    owk_cursor_seek(&cursor, along, it->begin);
    for (int64_t position = it->begin, now; position < it->end; position += now) {
        const int64_t runs = runs_for_lanes(w, &cursor, it->end - position);
        if (runs >= FEW_RUNS) {
            for (int64_t lane = 0; lane < it->batch.width; lane++)
                reduce_runs(w, it, lane, cursor.offsets[OWK_INPUT], runs);
            now = runs * along->shape[0];
            if (position + now < it->end)
                owk_cursor_seek(&cursor, along, position + now);
            continue;
        }
        now = owk_min(owk_min(owk_cursor_run(&cursor, along), it->end - position), limit);
        reduce_run(w, &it->batch, plane_of(w, it, OWK_INPUT, cursor.offsets[OWK_INPUT]), position,
                   now);
        owk_cursor_advance(&cursor, along, now);
    }
}

/* An operand's first element in each of the batch's slices, as a row. */
static owk_plane row_of(const walk *w, const item *it, int operand) {
    return (owk_plane){w->slices->data[operand] + it->offsets[operand], 0,
                       w->slices->across.strides[0][operand]};
}

static void copy_selected(const walk *w, const item *it, const int64_t *positions) {
    const owk_plane from = row_of(w, it, OWK_INPUT), to = row_of(w, it, OWK_SELECTED);
    const int64_t step = w->slices->along.strides[0][OWK_INPUT];
    const int size = owk_size_of(w->slices->dtypes[OWK_INPUT]);
    for (int64_t i = 0; i < it->batch.width; i++)
        owk_store_bits(owk_entry(to, 0, i), size,
                       owk_load_bits(owk_entry(from, 0, i) + positions[i] * step, size));
}

/* Not inlined, so that its buffer and that of reduce_run are never on the stack together. */
__attribute__((noinline)) static void write_results(const walk *w, const item *it) {
    _Alignas(64) int64_t results[OWK_STATE_BYTES / sizeof(int64_t)];
    const int64_t width = it->batch.width;
    w->loops->project(&it->batch, results);
    w->loops->cast(row_of(w, it, OWK_OUTPUT), w->slices->dtypes[OWK_OUTPUT],
                   owk_dense_plane(results, w->loops->result, width), w->loops->result, 1, width);
    if (w->slices->dtypes[OWK_SELECTED] != OW_DTYPE_NONE)
        copy_selected(w, it, results);
}

static void reduce_items(void *context, int64_t begin, int64_t end, int worker) {
    const walk *w = context;
    _Alignas(64) char states[OWK_STATE_BYTES];
    (void)worker;
    for (int64_t number = begin; number < end; number++) {
        const item it = item_at(w, number, w->partials ? partial(w, number) : states);
        reduce_item(w, &it);
        if (!w->partials)
            write_results(w, &it);
    }
}

static void combine_chunks(void *context, int64_t begin, int64_t end, int worker) {
    const walk *w = context;
    (void)worker;
    for (int64_t batch = begin; batch < end; batch++) {
        const item it = item_at(w, batch, partial(w, batch));
        for (int64_t chunk = 1; chunk < w->chunks; chunk++)
            w->loops->combine(&it.batch, partial(w, chunk * w->batches + batch));
        write_results(w, &it);
    }
}

/* Scans `length` positions of `lanes` slices. */
static void scan_tile(const walk *w, const item *it, int64_t lane, int64_t lanes, int64_t position,
                      int64_t length) {
    const owk_slices *slices = w->slices;
    const ow_dtype compute = w->loops->compute, result = w->scan->result;
    _Alignas(64) char values[OWK_BUFFER_BYTES], results[OWK_BUFFER_BYTES];
    owk_plane planes[OWK_OUTPUT + 1];
    for (int i = OWK_INPUT; i <= OWK_OUTPUT; i++)
        planes[i] = plane_of(
            w, it, i, lane * slices->across.strides[0][i] + position * slices->along.strides[0][i]);
    owk_scan_tile tile = {planes[OWK_OUTPUT], planes[OWK_INPUT], w->goes_across ? length : lanes,
                          w->goes_across ? lanes : length, slices->dtypes[OWK_OUTPUT]};
    if (!w->writes_in_place)
        tile.to = owk_dense_plane(results, result, tile.columns);
    if (!w->reads_in_place) {
        tile.from = owk_dense_plane(values, compute, tile.columns);
        w->loops->cast(tile.from, compute, planes[OWK_INPUT], slices->dtypes[OWK_INPUT], tile.rows,
                       tile.columns);
    }
    if (w->goes_across)
        w->scan->across(&it->batch, &tile);
    else
        w->scan->along(&it->batch, &tile, lane);
    if (!w->writes_in_place)
        w->loops->cast(planes[OWK_OUTPUT], tile.output, tile.to, result, tile.rows, tile.columns);
}

static void scan_items(void *context, int64_t begin, int64_t end, int worker) {
    const walk *w = context;
    _Alignas(64) char states[OWK_STATE_BYTES];
    (void)worker;
    for (int64_t number = begin; number < end; number++) {
        const bool is_first = number < w->batches;
        const item it = item_at(w, number, is_first ? states : partial(w, number - w->batches));
        if (is_first)
            w->loops->start(&it.batch);
        const int64_t width = it.batch.width,
                      length = owk_min(staged_positions(w, width), it.end - it.begin),
                      fitting = capacity(w) / length,
                      lanes = fitting < width ? fitting & -w->scan->rows_at_once : width;
        for (int64_t lane = 0; lane < width; lane += lanes)
            for (int64_t position = it.begin; position < it.end; position += length)
                scan_tile(w, &it, lane, owk_min(lanes, width - lane), position,
                          owk_min(length, it.end - position));
    }
}

/* Each chunk starts from the sum of those before it. */
static void scan_slices(walk *w, int workers) {
    const int64_t carried = (w->chunks - 1) * w->batches;
    if (carried > 0)
        owk_parallel(workers, carried, 1, reduce_items, w);
    for (int64_t number = w->batches; number < carried; number++) {
        const item it = item_at(w, number, partial(w, number));
        w->loops->combine(&it.batch, partial(w, number - w->batches));
    }
    owk_parallel(workers, w->chunks * w->batches, 1, scan_items, w);
}

ow_status owk_walk_reduction(owk_call *call, const owk_reduction *reduction,
                             const owk_reduce_loops *loops, const owk_scan_loops *scan) {
    const owk_slices *slices = &reduction->slices;
    walk w = {slices, &reduction->options, loops, scan,
              .goes_across = should_go_across(slices, loops)};
    const owk_loop *vectors = w.goes_across ? &slices->across : &slices->along;
    w.reads_in_place = can_read_in_place(&w, vectors->strides[0][OWK_INPUT]);
    w.writes_in_place = !scan || (slices->dtypes[OWK_OUTPUT] == scan->result &&
                                  vectors->strides[0][OWK_OUTPUT] == owk_size_of(scan->result));
    choose_items(&w);
    const int64_t items = w.batches * w.chunks;
    if (w.chunks > 1 && !(w.partials = owk_scratch(call, items * OWK_STATE_BYTES)))
        return OW_ERROR_OUT_OF_MEMORY;
    const int64_t elements = owk_min(slices->count * owk_max(slices->length, 1), INT32_MAX);
    const int workers = owk_workers_for(elements * owk_size_of(loops->compute));
    if (scan) {
        scan_slices(&w, workers);
        return OW_OK;
    }
    owk_parallel_in_shares(workers, items, 1, reduce_items, &w);
    if (w.partials)
        owk_parallel(w.goes_across ? workers : 1, w.batches, 1, combine_chunks, &w);
    return OW_OK;
}
