/* Binary search on CUDA, with a thread for each value. All halve the same lengths, so a warp stays
 * together, and its first probes are the same few elements, which stay in cache. */
#include "kernels/lib/cuda/indexer.cuh"
#include "kernels/lib/cuda/integers.cuh"
#include "kernels/ops/search/search.h"
#include "runtime/cuda/fault.cuh"

namespace {

struct search_job {
    char *data[OWK_MAX_OPERANDS];
    int64_t count, length, sequence_stride, sorter_stride;
    owk_sequence_format format;
    ow_dtype sought_dtype;
    int sought_size, found_size, sorter_size;
    bool right, rounds_sought;
    unsigned plain_stride; /* the sequence's, or 0 if it is not plain */
    owk_indexer<OWK_MAX_OPERANDS> values;
};

__device__ __attribute__((noinline)) owk_neighbour
neighbour_in_other_dtype(owk_sequence_format format, uint64_t bits, ow_dtype dtype) {
    return owk_neighbour_of(format, bits, dtype);
}

OWK_DEVICE owk_bound bound_at(const search_job &job, int64_t offset) {
    const uint64_t bits = owk_load_sized(job.data[OWK_SOUGHT] + offset, job.sought_size);
    if (job.sought_dtype == job.format.dtype)
        return owk_bound_at({owk_search_key(job.format, bits), 0}, job.right);
    const owk_neighbour neighbour = neighbour_in_other_dtype(job.format, bits, job.sought_dtype);
    return owk_bound_at(job.rounds_sought ? owk_as_rounded(neighbour) : neighbour, job.right);
}

/* A bad index, which check_sorter_kernel reports, reads the first element. */
OWK_DEVICE int64_t position_at(const search_job &job, int64_t sorter_start, int64_t rank) {
    if (!job.data[OWK_SORTER])
        return rank;
    const uint64_t index = owk_load_sized(
        job.data[OWK_SORTER] + (sorter_start + rank * job.sorter_stride), job.sorter_size);
    return index < static_cast<uint64_t>(job.length) ? static_cast<int64_t>(index) : 0;
}

/* How many of `length` elements pass, if those that do come first. */
template <class Count, class Passes> OWK_DEVICE Count bisect(Count length, Passes passes) {
    Count passed = 0;
    for (Count left = length; left > 0; left /= 2) {
        const Count step = left - left / 2;
        if (passes(passed + step - 1))
            passed += step;
    }
    return passed;
}

template <class Word>
OWK_DEVICE int64_t search_any(const search_job &job, const owk_offsets<OWK_MAX_OPERANDS> &at,
                              uint64_t last) {
    owk_sequence_format format = job.format;
    format.size = sizeof(Word);
    return bisect(job.length, [&](int64_t rank) {
        const int64_t position = position_at(job, at.of[OWK_SORTER], rank);
        const Word bits = owk_load<Word>(job.data[OWK_SEQUENCE] +
                                         (at.of[OWK_SEQUENCE] + position * job.sequence_stride));
        return owk_search_key(format, bits) <= last;
    });
}

/* A probe is bound by its instructions, so here ranks have 32 bits and keys the element's width. */
template <class Word>
OWK_DEVICE int64_t search_plain(const search_job &job, int64_t start, uint64_t last) {
    constexpr auto GREATEST = static_cast<Word>(-1);
    const char *sequence = job.data[OWK_SEQUENCE] + start;
    const auto length = static_cast<unsigned>(job.length);
    const auto sign = static_cast<Word>(job.format.sign),
               largest = static_cast<Word>(job.format.largest);
    const Word last_key = last < GREATEST ? static_cast<Word>(last) : GREATEST;
    const auto bits_at = [&](unsigned rank) {
        return owk_load_aligned<Word>(sequence + uint64_t{rank} * job.plain_stride);
    };
    if (job.format.kind != OWK_KIND_FLOAT)
        return bisect(length, [&](unsigned rank) { return (bits_at(rank) ^ sign) <= last_key; });
    if (last == UINT64_MAX) /* the key of a NaN */
        return length;
    return bisect(length, [&](unsigned rank) {
        const Word bits = bits_at(rank), magnitude = bits & GREATEST >> 1;
        const auto key = static_cast<Word>(bits == magnitude ? sign + magnitude : sign - magnitude);
        return (key <= last_key) & (magnitude <= largest);
    });
}

template <class Word>
__global__ void __launch_bounds__(OWK_BLOCK) search_kernel(OWK_JOB search_job job) {
    for (int64_t i = owk_grid_thread(); i < job.count; i += owk_grid_threads()) {
        const owk_offsets<OWK_MAX_OPERANDS> at = job.values.offsets(i);
        const owk_bound bound = bound_at(job, at.of[OWK_SOUGHT]);
        int64_t passed = job.plain_stride ? search_plain<Word>(job, at.of[OWK_SEQUENCE], bound.last)
                                          : search_any<Word>(job, at, bound.last);
        passed = bound.is_first ? 0 : passed;
        char *found = job.data[OWK_FOUND] + at.of[OWK_FOUND];
        if (job.found_size == sizeof(uint32_t))
            owk_store(found, static_cast<uint32_t>(passed));
        else
            owk_store(found, static_cast<uint64_t>(passed));
    }
}

struct sorter_job {
    const char *sorter;
    int size;
    bool is_signed;
    int64_t count, length;
    owk_fault bad_index;
    owk_indexer<1> indices;
};

__global__ void __launch_bounds__(OWK_BLOCK) check_sorter_kernel(OWK_JOB sorter_job job) {
    for (int64_t i = owk_grid_thread(); i < job.count; i += owk_grid_threads()) {
        const int64_t index = owk_load_sized_integer(job.sorter + job.indices.offsets(i).of[0],
                                                     job.size, job.is_signed);
        if (index < 0 || index >= job.length)
            job.bad_index.raise({0, index, job.length});
    }
}

template <bool IsSigned> ow_status word_bad_index(ow_dtype, owk_fault_detail found) {
    return owk_fail_sorter(found.integer, IsSigned, found.limit);
}

ow_status check_sorter(owk_call *call, const ow_tensor *sorter, int64_t length) {
    owk_loop loop;
    owk_loop_over_memory(&loop, sorter);
    const bool is_signed = owk_kind_of(sorter->dtype) == OWK_KIND_SIGNED;
    sorter_job job = {owk_data(sorter),
                      owk_size_of(sorter->dtype),
                      is_signed,
                      owk_numel(sorter),
                      length,
                      {},
                      owk_indexer_of<1>(loop)};
    OWK_TRY(owk_prepare_fault(call, is_signed ? word_bad_index<true> : word_bad_index<false>,
                              &job.bad_index));
    return owk_launch_for_items(call->device, check_sorter_kernel, job.count, job);
}

bool is_plain(const owk_searching &searching) {
    const owk_sequence_format format = searching.format;
    return !searching.sorter && owk_has_usual_keys(format) && searching.length <= UINT32_MAX &&
           searching.sequence_stride > 0 && searching.sequence_stride <= UINT32_MAX &&
           owk_is_aligned(searching.data[OWK_SEQUENCE], static_cast<size_t>(format.size));
}

} // namespace

ow_status owk_search(owk_call *call, const owk_searching *searching) {
    if (searching->sorter && searching->length > 0)
        OWK_TRY(check_sorter(call, searching->sorter, searching->length));
    search_job job = {{},
                      owk_loop_count(&searching->loop),
                      searching->length,
                      searching->sequence_stride,
                      searching->sorter_stride,
                      searching->format,
                      searching->sought_dtype,
                      searching->sought_size,
                      searching->found_size,
                      searching->sorter_size,
                      searching->right,
                      searching->rounds_sought,
                      is_plain(*searching) ? static_cast<unsigned>(searching->sequence_stride) : 0,
                      owk_indexer_of<OWK_MAX_OPERANDS>(searching->loop)};
    for (int i = 0; i < OWK_MAX_OPERANDS; i++)
        job.data[i] = searching->data[i];
    const int size = job.format.size;
    const auto kernel = size == 1   ? search_kernel<uint8_t>
                        : size == 2 ? search_kernel<uint16_t>
                        : size == 4 ? search_kernel<uint32_t>
                                    : search_kernel<uint64_t>;
    return owk_launch_for_items(call->device, kernel, job.count, job);
}
