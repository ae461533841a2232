/* Selection on CUDA: what each slice gives, and which algorithm finds it. */
#include "kernels/select/cuda/many_blocks.cuh"
#include "kernels/select/cuda/short.cuh"
#include "kernels/select/selection.h"
#include "runtime/cuda_fault.cuh"

namespace {

struct selection_goal {
    owk_element fill;
    int64_t given_rank;
    owk_rank_rule rule;
    bool has_fill;
    owk_fault all_hidden;

    OWK_DEVICE int64_t rank(const slice_reader &reader, int64_t, int64_t numbers) const {
        if (numbers == 0 && (has_fill || reader.data[OWK_MASK]))
            return NOTHING;
        return owk_wanted_rank(rule, given_rank, reader.length, numbers);
    }

    OWK_DEVICE void deliver(const slice_reader &reader, int64_t slice, int64_t position) const {
        const slice_start start = reader.across.offsets(slice);
        if (position != NOTHING)
            reader.output(start, 0, position);
        else if (has_fill)
            owk_store(reader.data[OWK_VALUES] + start.of[OWK_VALUES], owk_word_in<radix_key>(fill));
        else
            all_hidden.raise({});
    }
};

ow_status word_all_hidden(ow_dtype dtype, ow_scalar) { return owk_fail_all_hidden(dtype); }

} // namespace

ow_status owk_select(owk_call *call, const owk_selection *selection) {
    const slice_reader reader = reader_of(selection->slices);
    selection_goal goal = {
        selection->fill, selection->given_rank, selection->rule, selection->has_fill, {}};
    if (reader.data[OWK_MASK] && !goal.has_fill)
        OWK_TRY(owk_prepare_fault(call, word_all_hidden, &goal.all_hidden));
    if (reader.length > 0 && reader.length <= LONGEST_SHORT)
        return select_short(call, reader, goal);
    return search_slices(call, reader, goal);
}
