/* The CUDA kernel for any reducer. Slices in chunks take a second launch, to combine the chunks. */
#pragma once

#include "kernels/lib/cuda/integers.cuh"
#include "kernels/lib/slices/cuda/streaming.cuh"
#include "kernels/ops/reduce/cuda/reducers.cuh"

namespace {

template <ow_dtype Dtype, int Size> OWK_DEVICE void write_wide_as(char *to, owk_wide value) {
    owk_word<Size> word = {};
    owk_cast_element(&word, Dtype, &value, OWK_WIDE);
    owk_store(to, word);
}

#define OR_IS_PARTS(whole, parts) || dtype == (parts)

/* The dtypes that compute in this type, the wide one, those of any and all, and that of a complex
 * variance. */
constexpr __host__ __device__ bool may_be_result(ow_dtype dtype, ow_dtype compute) {
    constexpr bool is_complex = sizeof(owk_wide) > sizeof(double);
    return compute == OWK_COMPUTE || dtype == OWK_WIDE || dtype == OW_BOOL || dtype == OW_UINT8 ||
           (is_complex && (false OWK_FOR_EACH_COMPLEX(OR_IS_PARTS)));
}

#define WRITE_WIDE_CASE(dtype, name, size, kind, compute, ...)                                     \
    if constexpr (may_be_result(dtype, compute))                                                   \
        if (to_dtype == (dtype))                                                                   \
            return write_wide_as<dtype, size>(to, value);

OWK_DEVICE void write_wide(char *to, ow_dtype to_dtype, owk_wide value) {
    OWK_FOR_EACH_DTYPE(WRITE_WIDE_CASE)
}

template <class Reducer> struct reduce_job {
    owk_stream_plan plan;
    owk_reduce_options options;
    typename Reducer::state *partials; /* NULL unless slices are in chunks */
    int64_t partials_per_slice;
};

template <class Reducer>
OWK_DEVICE typename Reducer::state identity_for(const owk_thread_groups &groups,
                                                const owk_group_thread &thread) {
    return Reducer::identity(
        reinterpret_cast<const owk_wide *>(owk_slice_of(groups, thread, OWK_MEANS)));
}

template <class Reducer>
OWK_DEVICE typename Reducer::state reduce_over_group(const owk_thread_groups &groups,
                                                     const owk_group_thread &thread,
                                                     typename Reducer::state own) {
    const auto combine = [](auto a, auto b) { return Reducer::combine(a, b); };
    return owk_group_of(groups, thread).reduce(own, combine, identity_for<Reducer>(groups, thread));
}

/* The element that an index selects is copied as bytes, to keep its bits. */
template <class Reducer>
OWK_DEVICE void write_result(const reduce_job<Reducer> &job, const owk_group_thread &thread,
                             typename Reducer::state whole) {
    const owk_thread_groups &groups = job.plan;
    const typename Reducer::result result = Reducer::project(whole, job.options);
    char *to = owk_slice_of(groups, thread, OWK_OUTPUT);
    if constexpr (GIVES_INDEX<Reducer>) {
        owk_store(to, static_cast<uint64_t>(result));
        if (!groups.data[OWK_SELECTED])
            return;
        const int size = owk_size_of(groups.dtypes[OWK_SELECTED]);
        const uint64_t bits =
            owk_load_sized(owk_address_at(groups, thread, OWK_INPUT, result), size);
        char *selected = owk_slice_of(groups, thread, OWK_SELECTED);
#pragma unroll 1
        for (int i = 0; i < size; i++)
            selected[i] = static_cast<char>(bits >> 8 * i);
    } else {
        write_wide(to, groups.dtypes[OWK_OUTPUT], static_cast<owk_wide>(result));
    }
}

/* Blocks that a multiprocessor should hold at once, which limits each thread's registers. */
constexpr int RESIDENT_BLOCKS = OWK_WIDTH == 4 ? 4 : OWK_WIDTH == 8 ? 3 : 2;

template <class Reducer>
__global__ void __launch_bounds__(OWK_BLOCK, RESIDENT_BLOCKS)
    reduce_slices(OWK_JOB reduce_job<Reducer> job) {
    owk_group_thread thread = owk_this_group_thread(job.plan);
    typename Reducer::state state = identity_for<Reducer>(job.plan, thread);
    owk_for_each_run<Reducer::ROUNDS>(
        job.plan, thread, [&](const auto &values, int count, int64_t first, int step) {
            state = reduce_run(Reducer{}, state, values, count, first, step, job.options);
        });
    /* Finding it again spares the registers that would keep it through the loop. */
    thread = owk_this_group_thread(job.plan);
    state = reduce_over_group<Reducer>(job.plan, thread, state);
    if (!thread.has_slice || thread.rank > 0)
        return;
    if (job.partials)
        owk_partial_of(job.plan, thread, job.partials) = state;
    else
        write_result(job, thread, state);
}

template <class Reducer>
__global__ void __launch_bounds__(OWK_BLOCK, 1) combine_chunks(OWK_JOB reduce_job<Reducer> job) {
    const owk_group_thread thread = owk_this_group_thread(job.plan);
    typename Reducer::state state = identity_for<Reducer>(job.plan, thread);
    owk_for_each_partial(job.plan, thread, job.partials, job.partials_per_slice,
                         job.partials_per_slice,
                         [&](auto partial, int64_t) { state = Reducer::combine(state, partial); });
    state = reduce_over_group<Reducer>(job.plan, thread, state);
    if (thread.has_slice && thread.rank == 0)
        write_result(job, thread, state);
}

/* Leaves the state of each chunk in scratch. */
template <class Reducer> ow_status reduce_chunks(owk_call *call, reduce_job<Reducer> &job) {
    job.partials_per_slice = job.plan.chunks;
    OWK_TRY(owk_scratch_for(call, job.plan.count * job.plan.chunks, &job.partials));
    return owk_launch_thread_groups(call->device, reduce_slices<Reducer>, job.plan, job);
}

template <class Reducer> ow_status reduce(owk_call *call, const owk_reduction &reduction) {
    reduce_job<Reducer> job = {owk_plan_stream(reduction.slices), reduction.options, nullptr, 0};
    owk_stream_plan &plan = job.plan;
    if (plan.chunks == 1)
        return owk_launch_thread_groups(call->device, reduce_slices<Reducer>, plan, job);
    OWK_TRY(reduce_chunks(call, job));
    plan.regroup_for_partials();
    return owk_launch_thread_groups(call->device, combine_chunks<Reducer>, plan, job);
}

} // namespace
