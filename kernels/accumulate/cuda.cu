/* The thread of each group's first pick folds the whole group, in order, and writes once. */
#include "kernels/accumulate/fold.h"
#include "kernels/scatter/groups.cuh"

namespace {

struct fold_job {
    owk_groups groups;
    ow_dtype dtype;
    owk_fold fold;
    bool include_self;
};

/* Only the dtypes that compute in this type are compiled. */
template <ow_dtype Dtype, int Size> OWK_DEVICE owk_value read_as(const char *from) {
    owk_value value = {};
    if (owk_dtype_info(Dtype).compute == OWK_COMPUTE) {
        const auto word = owk_load<owk_word<Size>>(from);
        owk_cast_element(&value, OWK_COMPUTE, &word, Dtype);
    }
    return value;
}

template <ow_dtype Dtype, int Size> OWK_DEVICE void write_as(char *to, owk_value value) {
    if (owk_dtype_info(Dtype).compute == OWK_COMPUTE) {
        owk_word<Size> word = {};
        owk_cast_element(&word, Dtype, &value, OWK_COMPUTE);
        owk_store(to, word);
    }
}

OWK_DEVICE owk_value read_value(const char *from, ow_dtype dtype) {
#define READ(own, name, size, ...)                                                                 \
    case own: return read_as<own, size>(from);
    switch (dtype) {
        OWK_FOR_EACH_DTYPE(READ)
    default: return {};
    }
}

OWK_DEVICE void write_value(char *to, ow_dtype dtype, owk_value value) {
#define WRITE(own, name, size, ...)                                                                \
    case own: return write_as<own, size>(to, value);
    switch (dtype) {
        OWK_FOR_EACH_DTYPE(WRITE)
    default: return;
    }
}

__global__ void __launch_bounds__(OWK_BLOCK, OWK_FEW_BLOCKS) fold_kernel(OWK_JOB fold_job job) {
    const owk_groups &groups = job.groups;
    for (int64_t i = owk_grid_thread(); i < groups.place_count(); i += owk_grid_threads()) {
        owk_group_place at = groups.place(i);
        if (groups.repeats(at.pick))
            continue;
        char *target = groups.target(at);
        owk_value value =
            job.include_self ? read_value(target, job.dtype) : owk_fold_identity(job.fold);
        owk_excess excess = owk_first_excess(value);
        int64_t count = job.include_self;
        do {
            const owk_value item = read_value(groups.item(at), job.dtype);
            excess = owk_excess_after(excess, value, item);
            value = owk_fold_step(job.fold, value, item);
            count++;
            at.pick++;
        } while (groups.repeats(at.pick));
        write_value(target, job.dtype,
                    job.fold == OWK_FOLD_MEAN ? owk_mean_of(value, excess, count) : value);
    }
}

} // namespace

ow_status owk_accumulate(owk_call *call, const owk_scattering *scattering, owk_fold fold,
                         bool include_self) {
    fold_job job = {{}, scattering->request.dtype, fold, include_self};
    OWK_TRY(owk_begin_scatter(call, *scattering, scattering->request.loop, &job.groups));
    if (job.groups.place_count() == 0)
        return OW_OK;
    return owk_launch_for_items(call->device, fold_kernel, job.groups.place_count(), job);
}
