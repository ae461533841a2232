/* A max pool's backward. One thread scatters all the gradients of a plane, in their order. */
#include "kernels/lib/copy/cpu/block.h"
#include "kernels/ops/pool/pool.h"
#include "runtime/threads/shares.h"

enum { PIECE = 1024, SPARSE = 24, GRAIN_BYTES = 64 << 10 };

typedef struct routing {
    const owk_images *images;
    ow_dtype compute;
    char *sums;         /* a plane for each worker, where the result is narrower than `compute` */
    bool saw_bad_index; /* atomic */
} routing;

__attribute__((noinline)) static ow_status check_indices(const owk_images *images) {
    const int64_t count = images->planes * images->from_pixels * images->channels;
    for (int64_t i = 0; i < count; i++)
        if (!owk_is_pool_index(images->indices[i], images->to_pixels))
            return owk_fail_pool_index(images->indices[i], images->to_pixels);
    return OW_OK;
}

/* Gradient i goes to element index * pitch + i * step. */
OWK_INLINE void scatter_run(routing *job, char *sums, const char *gradients, const int64_t *indices,
                            int64_t count, int64_t pitch, const int step, const bool is_double) {
    const uint64_t pixels = (uint64_t)job->images->to_pixels;
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = indices[i];
        if (__builtin_expect((uint64_t)index >= pixels, false)) {
            if (index != OWK_NO_POOL_INDEX)
                __atomic_store_n(&job->saw_bad_index, true, __ATOMIC_RELAXED);
        } else if (is_double) {
            ((double *)sums)[index * pitch + i * step] += ((const double *)gradients)[i];
        } else {
            ((float *)sums)[index * pitch + i * step] += ((const float *)gradients)[i];
        }
    }
}

/* The first of these gradients is in `channel`. */
OWK_INLINE void scatter(routing *job, char *sums, const char *gradients, const int64_t *indices,
                        int64_t count, int64_t channel, const bool is_double) {
    const int64_t channels = job->images->channels, size = is_double ? 8 : 4;
    if (channels == 1) {
        scatter_run(job, sums, gradients, indices, count, 1, 0, is_double);
        return;
    }
    for (int64_t done = 0; done < count; done += channels - channel, channel = 0)
        scatter_run(job, sums + channel * size, gradients + done * size, indices + done,
                    owk_min(channels - channel, count - done), channels, 1, is_double);
}

/* Where few inputs get a gradient, only their sums are cleared, and only theirs are narrowed. */
__attribute__((noinline)) static void visit_sums(const owk_images *images, const int64_t *indices,
                                                 float *sums, char *to) {
    const int64_t channels = images->channels, count = images->from_pixels * channels;
    const uint64_t pixels = (uint64_t)images->to_pixels;
    const bool is_bfloat16 = images->dtype == OW_BFLOAT16; /* or else float16 */
    for (int64_t channel = 0; channel < channels; channel++)
        for (int64_t i = channel; i < count; i += channels) {
            if ((uint64_t)indices[i] >= pixels)
                continue;
            const int64_t at = indices[i] * channels + channel;
            if (!to)
                sums[at] = 0;
            else if (is_bfloat16)
                owk_store_float(to + at * 2, OW_BFLOAT16, sums[at]);
            else
                owk_store_float(to + at * 2, OW_FLOAT16, sums[at]);
        }
}

static void route_planes(void *context, int64_t begin, int64_t end, int worker) {
    routing *job = context;
    const owk_images *images = job->images;
    const int64_t size = owk_size_of(images->dtype), wide = owk_size_of(job->compute);
    const int64_t from_count = images->from_pixels * images->channels,
                  to_count = images->to_pixels * images->channels;
    const bool is_sparse = job->sums && from_count < to_count / SPARSE;
    for (int64_t plane = begin; plane < end; plane++) {
        char *to = images->to + plane * to_count * size;
        char *sums = job->sums ? job->sums + worker * to_count * wide : to;
        const int64_t *indices = images->indices + plane * from_count;
        memset(is_sparse ? to : sums, 0, (size_t)(to_count * (is_sparse ? size : wide)));
        if (is_sparse)
            visit_sums(images, indices, (float *)sums, NULL);
        for (int64_t done = 0; done < from_count; done += PIECE) {
            float widened[PIECE];
            const int64_t now = owk_min(PIECE, from_count - done), at = plane * from_count + done;
            const int64_t channel = done ? done % images->channels : 0;
            const owk_run run = {(char *)images->from + at * size, size, images->dtype};
            if (job->compute == OW_FLOAT64)
                scatter(job, sums, run.data, indices + done, now, channel, true);
            else
                scatter(job, sums, owk_read_block(widened, OW_FLOAT32, run, now), indices + done,
                        now, channel, false);
        }
        if (is_sparse)
            visit_sums(images, indices, (float *)sums, to);
        else if (job->sums)
            owk_narrow((owk_run){to, size, images->dtype}, sums, job->compute, to_count);
    }
}

ow_status owk_route_pool_gradients(owk_call *call, const owk_images *images) {
    routing job = {images, owk_dtype_info(images->dtype).compute, NULL, false};
    const int64_t sum_bytes = images->to_pixels * images->channels * owk_size_of(job.compute);
    const int64_t plane_bytes = sum_bytes + images->from_pixels * images->channels * 12;
    const int workers = (int)owk_min(owk_workers_for(images->planes * plane_bytes), images->planes);
    if (job.compute != images->dtype && !(job.sums = owk_scratch(call, workers * sum_bytes)))
        return OW_ERROR_OUT_OF_MEMORY;
    /* A fresh result is thrown away on failure, so only a caller's needs the indices read twice. */
    if (call->given)
        OWK_TRY(check_indices(images));
    owk_parallel_in_shares(workers, images->planes, owk_ceil_div(GRAIN_BYTES, plane_bytes),
                           route_planes, &job);
    return job.saw_bad_index ? check_indices(images) : OW_OK;
}
