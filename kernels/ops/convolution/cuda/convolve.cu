/* cuDNN takes the passes that it can. Each step of the others is summed directly, or goes through
 * the matrix product, on dense copies of as many patches as fit in a chunk of scratch. */
#include "kernels/lib/convolution/cuda/cudnn.cuh"
#include "kernels/lib/copy/temporary.h"
#include "kernels/lib/gemm/cuda/cublas.cuh"
#include "kernels/ops/convolution/cuda/kernels.cuh"
#include "kernels/ops/convolution/passes.h"

namespace {

#ifdef __CUDACC__
constexpr int64_t CHUNK_BYTES = 64 << 20, LEAST_SLAB = 4096;
#else /* so that the shim's small samples have several */
constexpr int64_t CHUNK_BYTES = 32 << 10, LEAST_SLAB = 256;
#endif
constexpr int64_t MOST_SLABS = 64, MOST_SUMS = 1 << 20, MOST_DIRECT_WEIGHTS = 256;

/* A call must have all its scratch before it writes. So it goes through its steps twice: first with
 * no memory, when each only takes its parts and runs nothing. */
struct step_scratch {
    char *memory;
    int64_t taken;

    char *take(int64_t bytes) {
        char *part = memory ? memory + taken : nullptr;
        taken += owk_round_up(bytes, OWK_VENDOR_ALIGNMENT);
        return part;
    }
};

/* Whether neighbouring threads had better take neighbouring columns. */
bool has_adjacent_columns(const owk_patches &patches) {
    return patches.has_channels_last ||
           (owk_patch_taps(&patches) == 1 && patches.channel_step == owk_size_of(patches.dtype));
}

/* Some rows of each group's patches, in scratch. */
struct dense_matrices {
    char *data;
    ow_dtype dtype;
    int64_t groups, rows, columns;
    bool is_row_major;

    dense_order order() const {
        return {groups * rows * columns, owk_divisor_of(is_row_major ? columns : rows),
                owk_divisor_of(is_row_major ? rows : columns), is_row_major};
    }

    void view(ow_device device, bool is_transposed, owk_temporary *as) const {
        *as = {};
        as->storage.device = device;
        as->storage.data = data;
        as->storage.size = groups * rows * columns * owk_size_of(dtype);
        as->tensor.storage = &as->storage;
        as->tensor.dtype = dtype;
        owk_geometry &geometry = as->tensor.geometry;
        geometry.ndim = 3;
        geometry.shape[0] = groups;
        geometry.strides[0] = rows * columns;
        geometry.shape[1 + is_transposed] = rows;
        geometry.strides[1 + is_transposed] = is_row_major ? columns : 1;
        geometry.shape[2 - is_transposed] = columns;
        geometry.strides[2 - is_transposed] = is_row_major ? 1 : rows;
    }
};

dense_matrices take_matrices(step_scratch &scratch, const owk_patches &patches, ow_dtype dtype,
                             int64_t groups, int64_t rows, bool is_row_major) {
    const int64_t columns = owk_patch_columns(&patches);
    return {scratch.take(groups * rows * columns * owk_size_of(dtype)),
            dtype,
            groups,
            rows,
            columns,
            is_row_major};
}

bias_vector bias_of(const owk_pass_step &step) {
    return {step.bias, step.bias_step, step.weight.dtype};
}

ow_status copy(const owk_call *call, void (*kernel)(copy_job), const owk_patches &patches,
               int64_t first_row, const dense_matrices &dense, bias_vector bias = {},
               int64_t slabs = 1) {
    const copy_job job = {
        owk_entries_of(patches),  first_row, dense.order(), dense.data, dense.dtype,
        owk_size_of(dense.dtype), slabs,     bias};
    return owk_launch_for_items(call->device, kernel, job.order.count, job);
}

/* cuBLAS sums complex64 in itself. */
ow_dtype summed_in(ow_dtype dtype) { return dtype == OW_COMPLEX64 ? dtype : OWK_COMPUTE; }

struct chunk {
    dense_matrices image, features, weight;
    char *workspace;
    int64_t workspace_bytes;
};

ow_status multiply(owk_call *call, const chunk &own, bool finds_weight, bool adds) {
    owk_temporary image, features, weight;
    own.image.view(call->device, false, &image);
    own.features.view(call->device, finds_weight, &features);
    own.weight.view(call->device, !finds_weight, &weight);
    const ow_tensor *result = finds_weight ? &weight.tensor : &features.tensor;
    owk_factors factors = {};
    factors.left = finds_weight ? &features.tensor : &image.tensor;
    factors.right = finds_weight ? &image.tensor : &weight.tensor;
    factors.addend = adds ? result : nullptr;
    owk_products products;
    owk_describe_products(result, &factors, &products);
    products.workspace = own.workspace;
    products.workspace_bytes = own.workspace_bytes;
    return owk_gemm(call, &products);
}

ow_status convolve_by_products(owk_call *call, const owk_pass_step &step, step_scratch &scratch) {
    const ow_dtype dtype = step.image.dtype, summed = summed_in(dtype);
    const int64_t positions = owk_patch_rows(&step.image),
                  filters = owk_patch_columns(&step.features),
                  columns = owk_patch_columns(&step.image);
    const int64_t fit = CHUNK_BYTES / OWK_WIDTH / step.groups / (filters + columns);
    const int64_t rows = owk_min(fit < 64 ? owk_max(fit, 1) : fit / 64 * 64, positions);
    chunk own = {take_matrices(scratch, step.image, dtype, step.groups, rows,
                               has_adjacent_columns(step.image)),
                 take_matrices(scratch, step.features, step.finds_weight ? dtype : summed,
                               step.groups, rows, has_adjacent_columns(step.features)),
                 take_matrices(scratch, step.weight, step.finds_weight ? summed : dtype,
                               step.groups, filters, true),
                 nullptr,
                 owk_cublas_workspace_bytes(static_cast<double>(rows * filters) *
                                            static_cast<double>(columns))};
    own.workspace = scratch.take(own.workspace_bytes);
    if (!scratch.memory)
        return OW_OK;
    if (!step.finds_weight)
        OWK_TRY(copy(call, gather_kernel, step.weight, 0, own.weight));
    for (int64_t first = 0; first < positions; first += rows) {
        own.image.rows = own.features.rows = owk_min(rows, positions - first);
        OWK_TRY(copy(call, gather_kernel, step.image, first, own.image));
        if (step.finds_weight)
            OWK_TRY(copy(call, gather_kernel, step.features, first, own.features));
        OWK_TRY(multiply(call, own, step.finds_weight, step.finds_weight && first > 0));
        if (!step.finds_weight)
            OWK_TRY(copy(call, scatter_kernel, step.features, first, own.features, bias_of(step)));
    }
    return step.finds_weight ? copy(call, scatter_kernel, step.weight, 0, own.weight) : OW_OK;
}

ow_status convolve_directly(owk_call *call, const owk_pass_step &step, step_scratch &scratch) {
    const owk_patches &features = step.features;
    const int64_t positions = owk_patch_rows(&features), filters = step.groups * features.channels,
                  columns = owk_patch_columns(&step.image);
    const bool has_adjacent_filters = features.channel_step == owk_size_of(features.dtype);
    const dense_matrices all = {nullptr, OWK_COMPUTE, 1, positions, filters, has_adjacent_filters};
    direct_job job = {owk_entries_of(features),
                      owk_entries_of(step.image),
                      owk_entries_of(step.weight),
                      owk_divisor_of(features.channels),
                      filters,
                      positions,
                      columns,
                      bias_of(step),
                      all.order(),
                      has_adjacent_filters ? OWK_WARP : 1,
                      0,
                      nullptr};
    if (!step.finds_weight && scratch.memory)
        return owk_launch_for_items(call->device, features_kernel, job.order.count, job);
    if (!step.finds_weight)
        return OW_OK;
    const int64_t most = owk_min(MOST_SUMS / (filters * columns), MOST_SLABS);
    const int64_t slabs = owk_max(owk_min(positions * job.filters_at_once / LEAST_SLAB, most), 1);
    const dense_matrices sums = {scratch.take(slabs * filters * columns * OWK_WIDTH),
                                 OWK_COMPUTE,
                                 step.groups,
                                 features.channels,
                                 columns,
                                 true};
    if (!scratch.memory)
        return OW_OK;
    job.slab_positions = owk_ceil_div(positions, slabs);
    job.sums = reinterpret_cast<owk_value *>(sums.data);
    const int64_t items = owk_ceil_div(filters, job.filters_at_once) * columns;
    const owk_launch_shape shape = {{owk_grid_for(call->device, items), slabs, 1}, OWK_BLOCK, 0};
    OWK_TRY(owk_launch_shaped(call->device, weight_kernel, shape, job));
    return copy(call, scatter_kernel, step.weight, 0, sums, {}, slabs);
}

/* A copy of the patches must be used by several filters to be worth making. */
bool is_direct(const owk_pass_step &step) {
    const int64_t filters = step.features.channels, columns = owk_patch_columns(&step.image);
    return !step.image.data || columns == 0 || owk_patch_rows(&step.image) == 0 ||
           (filters <= 4 && owk_patch_taps(&step.features) == 1 &&
            filters * columns <= MOST_DIRECT_WEIGHTS);
}

/* Gives the scratch that it needs. With no memory, that is all that it does. */
ow_status take_steps(owk_call *call, const owk_convolution_pass &pass, char *memory,
                     int64_t *bytes) {
    const int64_t count = owk_count_convolution_steps(&pass);
    for (int64_t i = 0; i < count; i++) {
        owk_pass_step step;
        if (!owk_describe_convolution_step(&pass, i, &step))
            continue;
        step_scratch scratch = {memory, 0};
        OWK_TRY((is_direct(step) ? convolve_directly : convolve_by_products)(call, step, scratch));
        *bytes = owk_max(*bytes, scratch.taken);
    }
    return OW_OK;
}

} // namespace

ow_status owk_run_passes(owk_call *call, const owk_convolution_passes *passes) {
    owk_cudnn_plan plans[OWK_MOST_PASSES];
    int64_t bytes = 0;
    for (int i = 0; i < passes->count; i++) {
        OWK_TRY(owk_plan_cudnn(call, passes->items[i], &plans[i]));
        bytes = owk_max(bytes, plans[i].scratch_bytes);
        OWK_TRY(take_steps(call, passes->items[i], nullptr, &bytes));
    }
    char *memory = nullptr;
    OWK_TRY(owk_vendor_scratch(call, bytes, &memory));
    for (int i = 0; i < passes->count; i++) {
        bool is_done = false;
        OWK_TRY(owk_convolve_by_cudnn(call, passes->items[i], plans[i], memory, &is_done));
        if (!is_done)
            OWK_TRY(take_steps(call, passes->items[i], memory, &bytes));
    }
    return OW_OK;
}
