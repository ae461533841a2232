/* A progression is made a block at a time in a compute type, and then cast. */
#include "kernels/ops/factory/factory.h"
#include "kernels/lib/copy/cpu/block.h"
#include "kernels/lib/copy/cpu/cast.h"
#include "kernels/lib/copy/transpose.h"
#include "runtime/threads/shares.h"

enum { BLOCK = 512, MOST_SET_BYTES = 128 << 10 /* more is worth threads */ };

ow_status owk_write_constant(owk_call *call, const ow_tensor *to, owk_element value) {
    const int size = owk_size_of(to->dtype);
    const int64_t bytes = owk_numel(to) * size;
    const bool is_one_byte = memcmp(value.bytes, value.bytes + 1, (size_t)size - 1) == 0;
    if (!is_one_byte || bytes == 0 || bytes > MOST_SET_BYTES || !owk_is_contiguous(&to->geometry))
        return owk_copy_constant(call, to, value);
    memset(owk_data(to), value.bytes[0], (size_t)bytes);
    return OW_OK;
}

typedef struct progression_job {
    owk_progression terms;
    const ow_tensor *to;
} progression_job;

static void make_terms(char *to, ow_dtype dtype, owk_progression terms, int64_t first, int count) {
    const ow_dtype made = terms.is_real ? OW_FLOAT64 : owk_dtype_info(dtype).compute;
    const bool is_direct = owk_is_array_of(to, dtype, made);
    union {
        double reals[BLOCK];
        uint64_t integers[BLOCK];
        uint32_t short_integers[BLOCK];
    } block;
    if (terms.is_real) {
        double *reals = is_direct ? (double *)to : block.reals;
        for (int i = 0; i < count; i++) /* an int's conversion vectorises */
            reals[i] = owk_real_term(&terms, (double)first + i);
    } else if (made == OW_INT32) {
        uint32_t *integers = is_direct ? (uint32_t *)to : block.short_integers;
        uint32_t term = (uint32_t)owk_integer_term(&terms, first);
        for (int i = 0; i < count; i++, term += (uint32_t)terms.integer_step)
            integers[i] = term;
    } else {
        uint64_t *integers = is_direct ? (uint64_t *)to : block.integers;
        for (int i = 0; i < count; i++)
            integers[i] = owk_integer_term(&terms, first + i);
    }
    if (!is_direct)
        owk_cast(to, dtype, &block, made, count);
}

static void write_terms(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const progression_job *job = context;
    const int size = owk_size_of(job->to->dtype);
    const int64_t stride = job->to->geometry.strides[0] * size;
    _Alignas(double) char packed[BLOCK * sizeof(double)];
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int count = (int)owk_min(end - first, BLOCK);
        char *to = owk_data(job->to) + first * stride;
        make_terms(stride == size ? to : packed, job->to->dtype, job->terms, first, count);
        if (stride != size)
            owk_copy_plane((owk_plane){to, 0, stride}, (owk_plane){packed, 0, size}, 1, count,
                           size);
    }
}

ow_status owk_write_progression(owk_call *call, const ow_tensor *to, owk_progression terms) {
    (void)call;
    progression_job job = {terms, to};
    const int64_t count = owk_numel(to);
    owk_parallel_in_shares(owk_workers_for(count * (int64_t)sizeof(double)), count, BLOCK,
                           write_terms, &job);
    return OW_OK;
}
