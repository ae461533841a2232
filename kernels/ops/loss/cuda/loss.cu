/* The threads of a grid take terms in turn. Where they are reduced, each block adds its own by a
 * tree, and a second launch adds the blocks' sums. */
#include "kernels/lib/cuda/cooperation.cuh"
#include "kernels/lib/cuda/value_pack.cuh"
#include "kernels/ops/loss/formulas.h"
#include "kernels/ops/loss/loss.h"
#include "runtime/cuda/fault.cuh"

namespace {

struct reduction {
    owk_loss_total total;
    owk_loss_sums *of_blocks; /* none, for a grid of one block */
    int64_t blocks;

    /* Every thread of the grid calls it. */
    OWK_DEVICE void add(owk_loss_sums own) const {
        const auto combine = [](owk_loss_sums a, owk_loss_sums b) { return owk_add_losses(a, b); };
        own = owk_whole_block::reduce(own, combine, owk_no_loss());
        if (owk_thread() == 0 && gridDim.x == 1)
            owk_write_total(&total, own);
        else if (owk_thread() == 0)
            of_blocks[blockIdx.x] = own;
    }
};

__global__ void __launch_bounds__(OWK_BLOCK) total_kernel(OWK_JOB reduction job) {
    owk_loss_sums own = owk_no_loss();
    for (int64_t block = owk_thread(); block < job.blocks; block += OWK_BLOCK)
        own = owk_add_losses(own, job.of_blocks[block]);
    job.add(own);
}

template <class Request> struct loss_job {
    Request request;
    owk_fault fault;
    reduction sums;
};

template <class Request>
ow_status launch_loss(owk_call *call, void (*kernel)(loss_job<Request>), const Request &request,
                      int64_t items, bool reduces, owk_fault_formatter wording) {
    const int64_t most = (reduces ? 1 : 4) * owk_resident_blocks(call->device);
    const int64_t blocks = owk_max(owk_min(owk_ceil_div(items, OWK_BLOCK), most), 1);
    loss_job<Request> job = {request, {}, {request.total, nullptr, blocks}};
    if (wording)
        OWK_TRY(owk_prepare_fault(call, wording, &job.fault));
    if (reduces && blocks > 1)
        OWK_TRY(owk_scratch_for(call, blocks, &job.sums.of_blocks));
    OWK_TRY(owk_launch(call->device, kernel, blocks, job));
    return job.sums.of_blocks ? owk_launch(call->device, total_kernel, 1, job.sums) : OW_OK;
}

using elementwise_job = loss_job<owk_elementwise_loss>;

template <class Pack>
OWK_DEVICE void take_pack(const elementwise_job &job, const owk_value (&singles)[OWK_LOSS_INPUTS],
                          int64_t number, owk_loss_sums &sums) {
    const owk_elementwise_loss &loss = job.request;
    Pack packs[OWK_LOSS_INPUTS] = {}, terms;
#pragma unroll
    for (int i = 0; i < OWK_LOSS_INPUTS; i++)
        if (!loss.is_single[i])
            packs[i] = Pack::load(loss.inputs[i], number);
#pragma unroll
    for (int lane = 0; lane < Pack::WIDTH; lane++) {
        owk_value inputs[OWK_LOSS_INPUTS];
#pragma unroll
        for (int i = 0; i < OWK_LOSS_INPUTS; i++)
            inputs[i] = loss.is_single[i] ? singles[i] : packs[i].at[lane];
        if (loss.formula == OWK_BCE) {
            const owk_value x = inputs[OWK_LOSS_SELF], target = inputs[OWK_LOSS_TARGET];
            const bool blames_target = owk_is_probability(x);
            if (!blames_target || !owk_is_probability(target))
                job.fault.raise({blames_target ? target : x, blames_target, 0});
        }
        terms.at[lane] = owk_loss_term(loss.formula, inputs, loss.threshold, loss.gradient_scale);
    }
    if (loss.terms)
        return terms.store(loss.terms, number);
#pragma unroll
    for (int lane = 0; lane < Pack::WIDTH; lane++)
        sums.loss = owk_real_accumulator_add(sums.loss, terms.at[lane]);
    sums.weight = owk_real_accumulator_add(sums.weight, Pack::WIDTH);
}

OWK_INLINE bool are_packs_aligned(const owk_elementwise_loss &loss) {
    bool are_aligned = owk_skew_of(loss.terms) == 0;
    for (int i = 0; i < OWK_LOSS_INPUTS; i++)
        are_aligned &= loss.is_single[i] || owk_skew_of(loss.inputs[i]) == 0;
    return are_aligned;
}

template <class Pack>
__global__ void __launch_bounds__(OWK_BLOCK) elementwise_kernel(OWK_JOB elementwise_job job) {
    const owk_elementwise_loss &loss = job.request;
    owk_value singles[OWK_LOSS_INPUTS];
#pragma unroll
    for (int i = 0; i < OWK_LOSS_INPUTS; i++)
        singles[i] =
            loss.is_single[i] && loss.inputs[i] ? Pack::single::load(loss.inputs[i], 0).at[0] : 1;
    owk_loss_sums sums = owk_no_loss();
    const int64_t packs = are_packs_aligned(loss) ? loss.count / Pack::WIDTH : 0;
#pragma unroll 1
    for (int64_t number = owk_grid_thread(); number < packs; number += owk_grid_threads())
        take_pack<Pack>(job, singles, number, sums);
#pragma unroll 1
    for (int64_t at = packs * Pack::WIDTH + owk_grid_thread(); at < loss.count;
         at += owk_grid_threads())
        take_pack<typename Pack::single>(job, singles, at, sums);
    if (!loss.terms)
        job.sums.add(sums);
}

__global__ void __launch_bounds__(OWK_BLOCK)
    likelihood_kernel(OWK_JOB loss_job<owk_likelihood> job) {
    const owk_likelihood &nll = job.request;
    owk_loss_sums sums = owk_no_loss();
    for (int64_t item = owk_grid_thread(); item < nll.count; item += owk_grid_threads()) {
        const int64_t target = nll.targets[item];
        if (!owk_is_class(&nll, target) && target != nll.ignore_index)
            job.fault.raise({0, target, nll.classes});
        else if (nll.dy)
            owk_write_likelihood_gradient(&nll, item, owk_place_of_item(&nll, item));
        else
            owk_take_likelihood(&nll, item, owk_place_of_item(&nll, item), &sums);
    }
    if (nll.total.weight)
        job.sums.add(sums);
}

ow_status word_probability(ow_dtype, owk_fault_detail found) {
    return owk_fail_bce_input(found.integer != 0, found.real);
}

ow_status word_target(ow_dtype, owk_fault_detail found) {
    return owk_fail_target(found.integer, found.limit);
}

} // namespace

bool owk_loss_takes(ow_dtype dtype) { return owk_has_storage_type(dtype); }

ow_status owk_run_elementwise_loss(owk_call *call, const owk_elementwise_loss *loss) {
    if (loss->count == 0 && !loss->total.loss)
        return OW_OK;
    const auto launch = [&](auto storage) {
        using pack = owk_value_pack<decltype(storage)>;
        return launch_loss(call, elementwise_kernel<pack>, *loss,
                           owk_ceil_div(loss->count, pack::WIDTH), !loss->terms,
                           loss->formula == OWK_BCE ? word_probability : nullptr);
    };
    return owk_with_storage(loss->dtype, launch, [] { return OW_ERROR_UNSUPPORTED; });
}

ow_status owk_run_likelihood(owk_call *call, const owk_likelihood *nll) {
    return launch_loss(call, likelihood_kernel, *nll, nll->count, true, word_target);
}

ow_status owk_run_likelihood_backward(owk_call *call, const owk_likelihood *nll) {
    const auto bytes = static_cast<size_t>(nll->count * nll->classes * owk_size_of(nll->dtype));
    if (bytes > 0)
        OWK_TRY(owk_cuda_status(
            cudaMemsetAsync(nll->gradients, 0, bytes, owk_cuda_stream(call->device)),
            "zero the gradients"));
    return launch_loss(call, likelihood_kernel, *nll, nll->count, false, word_target);
}
