/* Transforms without cuFFT, of any length and rank: Stockham's stages through global memory, with a
 * thread for each point. They are in double, so that one set of kernels serves every dtype. */
#pragma once

#include "kernels/lib/math/complex.h"
#include "kernels/ops/fft/bluestein.h"
#include "kernels/ops/fft/cuda/spectrum.cuh"

namespace {

constexpr int LARGEST_RADIX = 31, USUAL_RADIX = 8;

/* Arrays of [outer, length, inner], which are transformed along the middle. */
struct lines {
    int64_t outer, length, inner;

    int64_t count() const { return outer * length * inner; }
};

/* The points are in the first. A step writes the second, and exchanges them. */
struct two_arrays {
    owk_complex *points, *spare;

    void exchange() { *this = {spare, points}; }
};

OWK_DEVICE owk_complex times(owk_complex a, owk_complex b, bool conjugates_b) {
    return owk_complex_multiply(a, {b.real, conjugates_b ? -b.imaginary : b.imaginary});
}

struct table_job {
    owk_complex *table;
    int64_t count, chirp_length; /* which is 0 for the roots of unity */
};

/* The chirp is padded with zeros, and its negative places wrap round. */
__global__ void table_kernel(OWK_JOB table_job job) {
    const auto n = static_cast<uint64_t>(job.chirp_length);
    for (int64_t k = owk_grid_thread(); k < job.count; k += owk_grid_threads()) {
        const auto place = static_cast<uint64_t>(owk_min(k, job.count - k));
        const double half_turns =
            n ? static_cast<double>(place * place % (2 * n)) / static_cast<double>(n)
              : static_cast<double>(2 * k) / static_cast<double>(job.count);
        owk_complex entry = {};
        if (n == 0 || place < n)
            sincospi(half_turns, &entry.imaginary, &entry.real);
        job.table[k] = entry;
    }
}

ow_status make_table(owk_call *call, int64_t count, int64_t chirp_length, owk_complex **table) {
    OWK_TRY(owk_scratch_for(call, count, table));
    return owk_launch_for_items(call->device, table_kernel, count,
                                table_job{*table, count, chirp_length});
}

/* It splits each of `done` interleaved transforms into `radix` of the length `rest`. */
struct stage_job {
    two_arrays arrays;
    const owk_complex *roots;
    int64_t count, done;
    owk_divisor run, radix, rest; /* a run of points shares its twiddles */
    bool is_inverse;
    double scale;
};

__global__ void stage_kernel(OWK_JOB stage_job job) {
    const int64_t radix = job.radix.value, rest = job.rest.value, run = job.run.value;
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const auto [runs, along] = job.run.divide(item);
        const auto [butterflies, k] = job.radix.divide(runs);
        const auto [outer, place] = job.rest.divide(butterflies);
        const owk_complex *x = job.arrays.points + (outer * radix * rest + place) * run + along;
        owk_complex sum = x[0];
        for (int64_t j = 1, power = k; j < radix; j++, power += power + k < radix ? k : k - radix)
            sum = owk_complex_add(
                sum, times(x[j * rest * run], job.roots[power * rest * job.done], !job.is_inverse));
        sum = times(sum, job.roots[place * k * job.done], !job.is_inverse);
        job.arrays.spare[item] = {sum.real * job.scale, sum.imaginary * job.scale};
    }
}

int next_radix(int64_t length) {
    for (int radix = USUAL_RADIX; radix > 1; radix--)
        if (length % radix == 0)
            return radix;
    int radix = length == 1 ? 1 : USUAL_RADIX + 1;
    while (length % radix != 0)
        radix++;
    return radix;
}

ow_status run_stages(ow_device device, two_arrays &arrays, lines shape, const owk_complex *roots,
                     bool is_inverse, double scale) {
    int64_t done = 1;
    do {
        const int radix = next_radix(shape.length / done);
        const stage_job job = {arrays,
                               roots,
                               shape.count(),
                               done,
                               owk_divisor_of(done * shape.inner),
                               owk_divisor_of(radix),
                               owk_divisor_of(shape.length / done / radix),
                               is_inverse,
                               done == 1 ? scale : 1};
        OWK_TRY(owk_launch_for_items(device, stage_kernel, job.count, job));
        arrays.exchange();
        done *= radix;
    } while (done < shape.length);
    return OW_OK;
}

/* Multiplies each line by a table, and crops it or pads it with zeros. */
struct weigh_job {
    two_arrays arrays;
    const owk_complex *table;
    int64_t count, old_length;
    owk_divisor inner, length;
    bool conjugates;
};

__global__ void weigh_kernel(OWK_JOB weigh_job job) {
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const auto [rows, along] = job.inner.divide(item);
        const auto [outer, k] = job.length.divide(rows);
        const int64_t source = (outer * job.old_length + k) * job.inner.value + along;
        job.arrays.spare[item] =
            k < job.old_length ? times(job.arrays.points[source], job.table[k], job.conjugates)
                               : owk_complex{};
    }
}

ow_status weigh(ow_device device, two_arrays &arrays, lines shape, int64_t old_length,
                const owk_complex *table, bool conjugates) {
    const weigh_job job = {arrays,
                           table,
                           shape.count(),
                           old_length,
                           owk_divisor_of(shape.inner),
                           owk_divisor_of(shape.length),
                           conjugates};
    arrays.exchange();
    return owk_launch_for_items(device, weigh_kernel, job.count, job);
}

/* The length at which a line is transformed, for which both arrays must have room. */
int64_t working_length(int64_t length) {
    return owk_has_small_factors(length, LARGEST_RADIX) ? length : owk_convolution_length(length);
}

ow_status transform_lines(owk_call *call, two_arrays &arrays, lines shape, bool is_inverse,
                          double scale) {
    const ow_device device = call->device;
    const lines padded = {shape.outer, working_length(shape.length), shape.inner};
    owk_complex *roots = nullptr, *chirp = nullptr;
    OWK_TRY(make_table(call, padded.length, 0, &roots));
    if (padded.length == shape.length)
        return run_stages(device, arrays, shape, roots, is_inverse, scale);

    two_arrays filter = {};
    OWK_TRY(make_table(call, padded.length, shape.length, &chirp));
    OWK_TRY(make_table(call, padded.length, shape.length, &filter.points));
    OWK_TRY(owk_scratch_for(call, padded.length, &filter.spare));
    OWK_TRY(run_stages(device, filter, {1, padded.length, 1}, roots, false,
                       1 / static_cast<double>(padded.length)));
    OWK_TRY(weigh(device, arrays, padded, shape.length, chirp, !is_inverse));
    OWK_TRY(run_stages(device, arrays, padded, roots, is_inverse, scale));
    OWK_TRY(weigh(device, arrays, padded, padded.length, filter.points, is_inverse));
    OWK_TRY(run_stages(device, arrays, padded, roots, !is_inverse, 1));
    return weigh(device, arrays, shape, padded.length, chirp, !is_inverse);
}

} // namespace
