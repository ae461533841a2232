/* Chooses the kernels, and adds up the parts of the parameters' gradients. */
#include "kernels/ops/channel_norm/cuda/stages.cuh"
#include "kernels/ops/channel_norm/cuda/whole_rows.cuh"

namespace {

/* Rows that are longer and fewer than these would leave most of the card idle. */
constexpr int LONG_ROW = 1 << 15, FEW_ROWS = 64;

struct gradient_job {
    owk_channel_norm norm;
    owk_gradient_parts parts;
    int lanes; /* that add the parts of one element */
};

__global__ void __launch_bounds__(OWK_BLOCK) gradients_kernel(OWK_JOB gradient_job job) {
    const int64_t at = owk_grid_thread() / job.lanes;
    const int lane = owk_thread() % job.lanes;
    const bool has_element = at < job.parts.length;
    owk_norm_sums sums = {0, 0};
    for (int64_t part = lane; has_element && part < job.parts.count; part += job.lanes) {
        const double *own = owk_gradient_part(&job.parts, part) + at;
        sums = owk_norm_sums_add(sums, {own[0], own[job.parts.pitch]});
    }
    sums = owk_reduce_lanes(sums, sums_adder{}, job.lanes);
    if (has_element && lane == 0 && job.norm.bias_gradient)
        owk_set_float_at(job.norm.bias_gradient, job.norm.parameter_dtype, at, sums.plain);
    if (has_element && lane == 0 && job.norm.weight_gradient)
        owk_set_float_at(job.norm.weight_gradient, job.norm.parameter_dtype, at, sums.product);
}

template <class Pack>
ow_status run_layer_norm(owk_call *call, const owk_channel_norm &norm, owk_gradient_parts &parts) {
    const walk_plan plan =
        plan_walk(call->device, 1, norm.channels, norm.inner, 1, Pack::WIDTH, true);
    OWK_TRY(owk_take_gradient_parts(call, &norm, plan.chunks, &parts));
    if (norm.result)
        OWK_TRY(launch_whole_rows<Pack>(call->device, norm));
    if (!parts.sums)
        return OW_OK;
    return owk_launch(call->device, position_sums_kernel<Pack>, plan.blocks,
                      position_job{norm, plan, parts});
}

template <class Pack>
ow_status run_in_packs(owk_call *call, const owk_channel_norm &norm, owk_gradient_parts &parts) {
    if (norm.formula == OWK_LAYER_NORM_GRADIENT && norm.batches > 0)
        return run_layer_norm<Pack>(call, norm, parts);
    OWK_TRY(owk_take_gradient_parts(call, &norm, norm.batches, &parts));
    if (norm.batches == 0)
        return OW_OK;
    const bool is_softmax_of_rows = norm.formula >= OWK_SOFTMAX_GRADIENT && norm.inner > 1;
    if (is_softmax_of_rows && (norm.inner <= LONG_ROW || norm.channels >= FEW_ROWS))
        return launch_whole_rows<Pack>(call->device, norm);
    return launch_stages<Pack>(call, norm, parts);
}

bool has_whole_packs(const owk_channel_norm &norm) {
    const bool in_columns = norm.inner == 1 && norm.formula != OWK_LAYER_NORM_GRADIENT;
    const int64_t run = (in_columns ? norm.channels : norm.inner) * owk_size_of(norm.dtype);
    return run % OWK_PACK_BYTES == 0 && owk_skew_of(norm.x) == 0 && owk_skew_of(norm.dy) == 0 &&
           owk_skew_of(norm.result) == 0 && owk_skew_of(norm.position_weights) == 0;
}

} // namespace

bool owk_channel_norm_takes(ow_dtype dtype) { return owk_has_storage_type(dtype); }

ow_status owk_run_channel_norm(owk_call *call, const owk_channel_norm *norm) {
    gradient_job job = {*norm, {}, 0};
    OWK_TRY(owk_with_value_pack(norm->dtype, has_whole_packs(*norm), [&](auto pack) {
        return run_in_packs<decltype(pack)>(call, *norm, job.parts);
    }));
    if (!job.parts.sums)
        return OW_OK;
    job.lanes = lanes_for(job.parts.count / 4, OWK_WARP);
    return owk_launch(call->device, gradients_kernel,
                      owk_ceil_div(job.parts.length * job.lanes, OWK_BLOCK), job);
}
