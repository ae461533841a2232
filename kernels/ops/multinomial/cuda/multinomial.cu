/* A block checks and sums each row. Then a thread makes each draw, or each key. */
#include "kernels/lib/cuda/row.cuh"
#include "kernels/ops/multinomial/multinomial.h"
#include "runtime/cuda/fault.cuh"

namespace {

struct multinomial_job {
    owk_draw draw;
    owk_weights weights;
    int64_t draws, least_positives;
    owk_mass_scale *scales; /* with `ends`, only for draws with replacement; 0 for a faulty row */
    int64_t *ends;
    int64_t *results;
    owk_fault misfit, too_few;
};

/* The row's greatest weight, or 0 after a fault. */
OWK_DEVICE owk_value survey(const multinomial_job &job, int64_t r) {
    const owk_value *row = job.weights.data + r * job.weights.length;
    owk_value greatest = 0, misfit = 0;
    unsigned positives = 0;
#pragma unroll 8
    for (int64_t i = owk_thread(); i < job.weights.length; i += owk_whole_block::size()) {
        const owk_value weight = row[i];
        misfit = owk_is_weight(weight) ? misfit : weight;
        greatest = owk_greater{}(greatest, weight);
        positives += weight > 0;
    }
    if (!owk_is_weight(misfit))
        job.misfit.raise({static_cast<double>(misfit), r, 0});
    if (__syncthreads_or(!owk_is_weight(misfit)))
        return 0;
    positives = owk_whole_block::reduce(positives, owk_plus{}, 0U);
    if (positives >= job.least_positives)
        return owk_whole_block::reduce(greatest, owk_greater{}, owk_value{0});
    if (owk_thread() == 0)
        job.too_few.raise({0, r, positives});
    return 0;
}

OWK_DEVICE void sum_chunks(const multinomial_job &job, int64_t r, owk_mass_scale scale) {
    const int64_t length = job.weights.length, chunks = owk_chunk_count(length);
    const owk_value *row = job.weights.data + r * length;
    int64_t earlier = 0;
    for (int64_t first = 0; first < chunks; first += owk_whole_block::size()) {
        const int64_t chunk = first + owk_thread();
        const int64_t mass = chunk < chunks ? owk_mass_of_chunk(row, length, scale, chunk) : 0;
        const auto sums = owk_whole_block::scan(mass, owk_plus{}, int64_t{0});
        if (chunk < chunks)
            job.ends[r * chunks + chunk] = earlier + sums.before + mass;
        earlier += sums.total;
    }
}

__global__ void __launch_bounds__(OWK_MOST_THREADS) prepare_kernel(OWK_JOB multinomial_job job) {
    for (int64_t r = blockIdx.x; r < job.weights.rows; r += gridDim.x) {
        const owk_value greatest = survey(job, r);
        if (!job.ends)
            continue;
        const owk_mass_scale scale =
            greatest > 0 ? owk_mass_scale_for(greatest, job.weights.length) : owk_mass_scale{};
        if (owk_thread() == 0)
            job.scales[r] = scale;
        if (greatest > 0)
            sum_chunks(job, r, scale);
    }
}

__global__ void __launch_bounds__(OWK_BLOCK) pick_kernel(OWK_JOB multinomial_job job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    const int64_t length = job.weights.length, chunks = owk_chunk_count(length);
    for (int64_t i = owk_grid_thread(); i < job.weights.rows * job.draws; i += owk_grid_threads()) {
        const int64_t r = i / job.draws;
        const owk_mass_scale scale = job.scales[r];
        job.results[i] = scale.first == 0
                             ? 0
                             : owk_pick_category(job.weights.data + r * length, length, scale,
                                                 job.ends + r * chunks, owk_wide_item(state, i));
    }
}

__global__ void __launch_bounds__(OWK_BLOCK) keys_kernel(OWK_JOB multinomial_job job) {
    const ow_generator_state state = owk_draw_state(job.draw);
    const int64_t count = job.weights.rows * job.weights.length;
    for (int64_t i = owk_grid_thread(); i < count; i += owk_grid_threads())
        job.results[i] =
            owk_race_key(static_cast<double>(job.weights.data[i]), owk_wide_item(state, i));
}

ow_status word_misfit(ow_dtype, owk_fault_detail found) {
    return owk_fail_weight(found.integer, found.real);
}

ow_status word_too_few(ow_dtype, owk_fault_detail found) {
    return owk_fail_too_few_weights(found.integer, found.limit);
}

ow_status prepare(owk_call *call, multinomial_job &job) {
    OWK_TRY(owk_prepare_fault(call, word_misfit, &job.misfit));
    OWK_TRY(owk_prepare_fault(call, word_too_few, &job.too_few));
    const int threads = owk_threads_for_row(
        owk_min(job.weights.length, int64_t{OWK_MOST_THREADS} * OWK_WEIGHTS_PER_CHUNK),
        OWK_WEIGHTS_PER_CHUNK);
    return owk_launch(call->device, prepare_kernel, owk_grid_for(call->device, job.weights.rows),
                      job, threads);
}

} // namespace

ow_status owk_draw_with_replacement(owk_call *call, owk_draw draw, owk_weights weights,
                                    int64_t draws, int64_t *picks) {
    multinomial_job job = {draw, weights, draws, 1, nullptr, nullptr, picks, {}, {}};
    OWK_TRY(owk_scratch_for(call, weights.rows, &job.scales));
    OWK_TRY(owk_scratch_for(call, weights.rows * owk_chunk_count(weights.length), &job.ends));
    OWK_TRY(prepare(call, job));
    return owk_launch_for_items(call->device, pick_kernel, weights.rows * draws, job);
}

ow_status owk_make_race_keys(owk_call *call, owk_draw draw, owk_weights weights, int64_t draws,
                             int64_t *keys) {
    multinomial_job job = {draw, weights, draws, draws, nullptr, nullptr, keys, {}, {}};
    OWK_TRY(prepare(call, job));
    return owk_launch_for_items(call->device, keys_kernel, weights.rows * weights.length, job);
}
