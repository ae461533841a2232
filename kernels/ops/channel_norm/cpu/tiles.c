/* On the CPU, a thread takes a tile of a few groups through all three stages while it is in the
 * cache. Where tiles are large and few they are cut into chunks, and each stage is a pass over
 * those. Neither cut depends on the number of threads. */
#include "kernels/lib/copy/cpu/block.h"
#include "kernels/ops/channel_norm/cpu/loops.h"
#include "runtime/threads/shares.h"

/* The loops that matter are on vectors already, and the rest would only grow. */
#ifndef __clang__
#pragma GCC optimize("no-tree-vectorize", "no-unswitch-loops")
#endif

enum {
    TILE_RUN = 1024, /* adjacent elements that a tile has, if its batch has as many */
    FEW_TILES = 16,
    MOST_CHUNKS = 64,      /* of all the tiles together */
    LEAST_SHARE = 1 << 15, /* elements in a chunk, and in what a thread takes at a time */
    MOST_PARTS = 32,       /* of a layer norm's gradients */
};

typedef struct job {
    const owk_channel_norm *norm;
    int64_t tile_channels, tiles_in_batch, tiles, pitch, grain;
    int64_t chunks, chunk_length;
    char *workspaces; /* one for each worker; or with several chunks, for each tile */
    int64_t workspace_bytes;
    owk_gradient_parts parts;
    bool is_writing;
} job;

static tile tile_at(const job *j, int64_t number, int64_t workspace) {
    const owk_channel_norm *norm = j->norm;
    const int64_t batch = number / j->tiles_in_batch, pitch = j->pitch,
                  first = number % j->tiles_in_batch * j->tile_channels;
    double *doubles = (double *)(j->workspaces + workspace * j->workspace_bytes);
    return (tile){.norm = norm,
                  .batch = batch,
                  .first = first,
                  .count = owk_min(j->tile_channels, norm->channels - first),
                  .pitch = pitch,
                  .origin = (batch * norm->outer * norm->channels + first) * norm->inner,
                  .prescales = doubles,
                  .means = doubles + pitch,
                  .rstds = doubles + 2 * pitch,
                  .sums = doubles + 3 * pitch,
                  .coefficients = (owk_value *)(doubles + (3 + 2 * j->chunks) * pitch)};
}

static chunk chunk_at(const job *j, const tile *t, int64_t number) {
    const int64_t begin = number * j->chunk_length;
    return (chunk){begin, owk_min(begin + j->chunk_length, j->norm->outer * j->norm->inner),
                   t->sums + 2 * number * t->pitch};
}

static bool has_loops_on(const tile *t, ow_dtype dtype) {
    return vec_has_narrow_loops(dtype) && t->norm->dtype == dtype;
}

__attribute__((noinline)) static void sum_chunk(const tile *t, chunk part) {
    if (has_loops_on(t, OW_BFLOAT16))
        sum_chunk_of(t, part, OW_BFLOAT16);
    else if (has_loops_on(t, OW_FLOAT16))
        sum_chunk_of(t, part, OW_FLOAT16);
    else
        sum_chunk_of(t, part, OWK_COMPUTE);
}

__attribute__((noinline)) static void write_chunk(const tile *t, chunk part) {
    if (has_loops_on(t, OW_BFLOAT16))
        write_chunk_of(t, part, OW_BFLOAT16);
    else if (has_loops_on(t, OW_FLOAT16))
        write_chunk_of(t, part, OW_FLOAT16);
    else
        write_chunk_of(t, part, OWK_COMPUTE);
}

/* A thread takes all the tiles of a part, in order. */
static void add_band(const job *j, const tile *t, int64_t number) {
    double *part = owk_gradient_part(&j->parts, number / j->grain);
    if (number % j->grain == 0)
        memset(part, 0, 2 * (size_t)j->parts.pitch * sizeof *part);
    if (has_loops_on(t, OW_BFLOAT16))
        add_band_to_part(t, part, j->parts.pitch, OW_BFLOAT16);
    else if (has_loops_on(t, OW_FLOAT16))
        add_band_to_part(t, part, j->parts.pitch, OW_FLOAT16);
    else
        add_band_to_part(t, part, j->parts.pitch, OWK_COMPUTE);
}

/* Adds the later rows to the first. Their length is a multiple of any vector's. */
__attribute__((noinline)) static void fold_rows(double *rows, int64_t count, int64_t length) {
    for (int64_t row = 1; row < count; row++)
        for (int64_t at = 0; at < length; at += VEC_DOUBLES)
            add_to_doubles(rows + at, load_doubles(rows + row * length + at));
}

OWK_INLINE owk_norm_frame frame_at(const tile *t, int64_t channel) {
    return (owk_norm_frame){t->prescales[channel], t->means[channel], t->rstds[channel]};
}

OWK_INLINE void set_group_frame(const tile *t, int64_t first, owk_norm_frame frame) {
    for (int64_t channel = first, left = t->norm->width; left > 0; channel++, left--) {
        t->prescales[channel] = frame.prescale;
        t->means[channel] = frame.mean;
        t->rstds[channel] = frame.rstd;
    }
}

static int64_t first_group_of(const tile *t) {
    return (t->batch * t->norm->channels + t->first) / t->norm->width;
}

/* A softmax has short channels and little to do for each, so it takes them a vector at a time. */
static void begin_softmax(const tile *t) {
    for (int64_t at = 0; at < t->count; at += VEC_DOUBLES) {
        vec_store_bytes(t->prescales + at, (vec_u8)((vec_f64){0} + 1));
        vec_store_bytes(t->means + at, (vec_u8){0});
    }
}

static void settle_softmax(const tile *t) {
    const double *sums = t->sums + (t->norm->formula == OWK_SOFTMAX_GRADIENT ? t->pitch : 0);
    for (int64_t at = 0; at < t->count; at += VEC_DOUBLES)
        vec_store_doubles(t->coefficients + OFFSETS * t->pitch + at, OWK_COMPUTE,
                          load_doubles(sums + at));
}

__attribute__((noinline)) static void begin_tile(const tile *t) {
    if (t->norm->formula >= OWK_SOFTMAX_GRADIENT) {
        begin_softmax(t);
        return;
    }
    const owk_channel_norm norm = *t->norm;
    int64_t group = first_group_of(t);
    for (int64_t first = 0; first < t->count; first += norm.width)
        set_group_frame(t, first, owk_first_frame(&norm, group++, t->origin + first * norm.inner));
}

OWK_INLINE owk_norm_sums sums_of_group(const job *j, const owk_channel_norm *norm, const tile *t,
                                       int64_t first) {
    owk_norm_sums total = {0, 0};
    for (int64_t at = first; at < first + norm->width; at++) {
        const owk_norm_sums own = {t->sums[at], t->sums[t->pitch + at]};
        total = owk_norm_sums_add(total, owk_share_of_channel(norm, &j->parts, t->batch,
                                                              t->first + at, t->rstds[at], own));
    }
    return total;
}

/* After a round of sums. False if the tile has new frames, for another. */
static bool accept_tile(const job *j, const tile *t, int round) {
    fold_rows(t->sums, j->chunks, 2 * t->pitch);
    if (round + 1 >= OWK_NORM_ROUNDS || !owk_finds_statistics(j->norm))
        return true;
    bool is_accepted = true;
    for (int64_t first = 0; first < t->count; first += j->norm->width) {
        owk_norm_frame frame = frame_at(t, first);
        if (!owk_accept_sums(j->norm, &frame, sums_of_group(j, j->norm, t, first))) {
            set_group_frame(t, first, frame);
            is_accepted = false;
        }
    }
    return is_accepted;
}

/* The second stage. The request is copied, so that no store is taken to change it. */
__attribute__((noinline)) static void settle_tile(const job *j, const tile *t) {
    if (j->norm->formula >= OWK_SOFTMAX_GRADIENT) {
        settle_softmax(t);
        return;
    }
    const owk_channel_norm norm = *j->norm;
    int64_t group = first_group_of(t);
    for (int64_t first = 0; first < t->count; first += norm.width, group++) {
        const owk_norm_sums sums =
            owk_needs_sums(&norm) ? sums_of_group(j, &norm, t, first) : (owk_norm_sums){0, 0};
        owk_norm_frame frame = frame_at(t, first);
        if (owk_finds_statistics(&norm))
            frame = owk_find_statistics(&norm, group, frame, sums, true);
        for (int64_t at = first; at < first + norm.width; at++) {
            const owk_norm_coefficients found =
                owk_coefficients_of(&norm, t->first + at, frame, sums);
            owk_value *own = t->coefficients + at;
            own[PRESCALES * t->pitch] = found.prescale;
            own[SHIFTS * t->pitch] = found.shift;
            own[SCALES * t->pitch] = found.scale;
            own[OFFSETS * t->pitch] = found.offset;
            own[DY_SCALES * t->pitch] = found.dy_scale;
        }
    }
}

static void do_tiles(void *context, int64_t begin, int64_t end, int worker) {
    const job *j = context;
    const owk_channel_norm *norm = j->norm;
    for (int64_t number = begin; number < end; number++) {
        const tile t = tile_at(j, number, worker);
        const chunk whole = chunk_at(j, &t, 0);
        begin_tile(&t);
        for (int round = 0; owk_needs_sums(norm); round++) {
            sum_chunk(&t, whole);
            if (accept_tile(j, &t, round))
                break;
        }
        settle_tile(j, &t);
        if (norm->result)
            write_chunk(&t, whole);
        if (norm->formula == OWK_LAYER_NORM_GRADIENT && j->parts.sums)
            add_band(j, &t, number);
    }
}

static void do_chunks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const job *j = context;
    for (int64_t item = begin; item < end; item++) {
        const tile t = tile_at(j, item % j->tiles, item % j->tiles);
        (j->is_writing ? write_chunk : sum_chunk)(&t, chunk_at(j, &t, item / j->tiles));
    }
}

__attribute__((cold)) static void do_in_passes(job *j, int workers) {
    tile tiles[FEW_TILES];
    for (int64_t i = 0; i < j->tiles; i++) {
        tiles[i] = tile_at(j, i, i);
        begin_tile(&tiles[i]);
    }
    bool is_accepted = !owk_needs_sums(j->norm);
    for (int round = 0; !is_accepted; round++) {
        owk_parallel_in_shares(workers, j->tiles * j->chunks, 1, do_chunks, j);
        is_accepted = true;
        for (int64_t i = 0; i < j->tiles; i++)
            is_accepted &= accept_tile(j, &tiles[i], round);
    }
    for (int64_t i = 0; i < j->tiles; i++)
        settle_tile(j, &tiles[i]);
    j->is_writing = true;
    if (j->norm->result)
        owk_parallel_in_shares(workers, j->tiles * j->chunks, 1, do_chunks, j);
}

static void cut_into_tiles(job *j) {
    const owk_channel_norm *norm = j->norm;
    const bool is_layer_norm = norm->formula == OWK_LAYER_NORM_GRADIENT;
    const int64_t positions = norm->outer * norm->inner;
    const int64_t groups = is_layer_norm
                               ? owk_min(BAND_ROWS, owk_ceil_div(norm->channels, 4))
                               : owk_ceil_div(TILE_RUN, owk_max(norm->width * norm->inner, 1));
    j->tile_channels = owk_min(groups * norm->width, norm->channels);
    j->tiles_in_batch = owk_ceil_div(norm->channels, j->tile_channels);
    j->tiles = norm->batches * j->tiles_in_batch;
    j->pitch = owk_round_up(j->tile_channels, 16);

    const int64_t size = owk_max(j->tile_channels * positions, 1);
    const int64_t wanted = owk_min(MOST_CHUNKS / j->tiles, size / LEAST_SHARE);
    const bool has_chunks = j->tiles < FEW_TILES && wanted > 1 && !is_layer_norm;
    j->chunk_length = has_chunks ? owk_round_up(owk_ceil_div(positions, wanted), 16) : positions;
    j->chunks = has_chunks ? owk_ceil_div(positions, j->chunk_length) : 1;
    j->grain = owk_ceil_div(LEAST_SHARE, size);
    if (is_layer_norm)
        j->grain = owk_max(owk_ceil_div(2 * LEAST_SHARE, size), owk_ceil_div(j->tiles, MOST_PARTS));
    j->workspace_bytes = j->pitch * ((3 + 2 * j->chunks) * 8 + COEFFICIENT_COUNT * OWK_WIDTH);
}

static void write_gradients(const owk_channel_norm *norm, const owk_gradient_parts *parts) {
    if (parts->count == 0)
        memset(parts->sums, 0, 2 * (size_t)parts->pitch * sizeof(double));
    fold_rows(parts->sums, parts->count, 2 * parts->pitch);
    void *const gradients[] = {norm->bias_gradient, norm->weight_gradient};
    const ow_dtype dtype = norm->parameter_dtype;
    for (int i = 0; i < 2; i++)
        if (gradients[i])
            owk_narrow((owk_run){gradients[i], owk_size_of(dtype), dtype},
                       parts->sums + i * parts->pitch, OW_FLOAT64, parts->length);
}

static ow_status run_tiles(owk_call *call, job *j) {
    const owk_channel_norm *norm = j->norm;
    const int64_t count = norm->batches * norm->outer * norm->channels * norm->inner;
    const int workers = (int)owk_min(owk_workers_for(3 * count * OWK_WIDTH), j->tiles * j->chunks);
    const int64_t bytes = (j->chunks > 1 ? j->tiles : workers) * j->workspace_bytes;
    if (!(j->workspaces = owk_scratch(call, bytes)))
        return OW_ERROR_OUT_OF_MEMORY;
    if (j->chunks > 1)
        do_in_passes(j, workers);
    else
        owk_parallel_in_shares(workers, j->tiles, j->grain, do_tiles, j);
    return OW_OK;
}

bool owk_channel_norm_takes(ow_dtype dtype) { return vec_has_narrow_loops(dtype); }

ow_status owk_run_channel_norm(owk_call *call, const owk_channel_norm *norm) {
    job j = {.norm = norm, .grain = 1};
    if (norm->batches > 0)
        cut_into_tiles(&j);
    const bool is_layer_norm = norm->formula == OWK_LAYER_NORM_GRADIENT;
    OWK_TRY(owk_take_gradient_parts(
        call, norm, is_layer_norm ? owk_ceil_div(j.tiles, j.grain) : norm->batches, &j.parts));
    if (j.tiles > 0)
        OWK_TRY(run_tiles(call, &j));
    if (j.parts.sums)
        write_gradients(norm, &j.parts);
    return OW_OK;
}
