/* Contiguous batches of transforms, and the small kernels that go round one. */
#pragma once

#include "kernels/lib/cuda/indexer.cuh"

namespace {

template <class Real> struct alignas(2 * sizeof(Real)) number {
    Real real, imaginary;
};

/* The transformed dimensions are the last, and the last of those is the halved one. */
struct batch_shape {
    int rank;
    int64_t lengths[OW_MAX_DIMS];
    int64_t points; /* of all the transforms */

    int64_t last_length() const { return lengths[rank - 1]; }
    int64_t rows() const { return points / last_length(); }
    int64_t half_width() const { return last_length() / 2 + 1; }
};

template <class Real> struct mirror_job {
    number<Real> *to;
    const number<Real> *from;
    int64_t count, length;
    owk_divisor width, outer[OW_MAX_DIMS]; /* the fastest first */
    int outer_count;
    Real scale;

    /* With every frequency negated. */
    OWK_DEVICE int64_t opposite_row(int64_t row) const {
        int64_t opposite = 0, stride = 1;
#pragma unroll 1
        for (int d = 0; d < outer_count; d++) {
            const owk_quotient split = outer[d].divide(row);
            opposite += split.remainder ? (outer[d].value - split.remainder) * stride : 0;
            stride *= outer[d].value;
            row = split.quotient;
        }
        return opposite + row * stride;
    }
};

template <class Real> __global__ void mirror_kernel(OWK_JOB mirror_job<Real> job) {
    const int64_t half = job.length / 2 + 1;
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const auto [row, column] = job.width.divide(item);
        const int64_t opposite = column ? job.length - column : 0;
        number<Real> value = {};
        if (column < half)
            value = job.from[row * half + column];
        if (opposite < half) {
            const number<Real> image = job.from[job.opposite_row(row) * half + opposite];
            const Real share = column < half ? Real{0.5} : Real{1};
            value = {share * value.real + share * image.real,
                     share * value.imaginary - share * image.imaginary};
        }
        job.to[item] = {value.real * job.scale, value.imaginary * job.scale};
    }
}

/* From half of each spectrum, the first `width` columns of a whole one with the exact symmetry.
 * Where a coefficient and its mirror image are both given, they get their mean: the same as
 * ignoring the imaginary parts that a real transform along the last dimension cannot have. */
template <class Real>
ow_status mirror(ow_device device, const batch_shape &shape, void *to, int64_t width,
                 const void *from, double scale) {
    mirror_job<Real> job = {static_cast<number<Real> *>(to),
                            static_cast<const number<Real> *>(from),
                            shape.rows() * width,
                            shape.last_length(),
                            owk_divisor_of(width),
                            {},
                            shape.rank - 1,
                            static_cast<Real>(scale)};
    for (int d = 0; d < job.outer_count; d++)
        job.outer[d] = owk_divisor_of(shape.lengths[shape.rank - 2 - d]);
    return owk_launch_for_items(device, mirror_kernel<Real>, job.count, job);
}

template <class Real> struct scale_job {
    number<Real> *numbers;
    int64_t count;
    Real scale;
};

template <class Real> __global__ void scale_kernel(OWK_JOB scale_job<Real> job) {
    for (int64_t item = owk_grid_thread(); item < job.count; item += owk_grid_threads()) {
        const number<Real> value = job.numbers[item];
        job.numbers[item] = {value.real * job.scale, value.imaginary * job.scale};
    }
}

template <class Real> ow_status rescale(ow_device device, void *numbers, int64_t count, double by) {
    const scale_job<Real> job = {static_cast<number<Real> *>(numbers), count,
                                 static_cast<Real>(by)};
    return by == 1 ? OW_OK : owk_launch_for_items(device, scale_kernel<Real>, count, job);
}

} // namespace
