/* Every backend compiles this file. */
#include "kernels/lib/slices/arrays.h"
#include "kernels/lib/sorting/sorting.h"
#include "kernels/ops/multinomial/multinomial.h"
#include "multinomial_kernels.h"

static ow_status draw_by_race(owk_call *call, owk_draw draw, owk_weights weights, int64_t draws,
                              int64_t *picks) {
    const int64_t count = weights.rows * weights.length;
    /* A top-k writes its values too, which go after the keys. */
    int64_t *keys = owk_scratch(call, (count + weights.rows * draws) * (int64_t)sizeof *keys);
    if (!keys)
        return OW_ERROR_OUT_OF_MEMORY;
    OWK_TRY(owk_make_race_keys(call, draw, weights, draws, keys));
    owk_sorting sorting = {.descending = true, .kept = draws};
    owk_describe_array_rows(
        &sorting.slices,
        (owk_array_rows){OW_INT64, weights.rows, weights.length, draws, keys, keys + count, picks});
    return owk_sort_int64(call, &sorting);
}

__attribute__((cold)) static ow_status draw_categories(owk_call *call, owk_draw draw,
                                                       const owk_multinomial_args *args) {
    const ow_tensor *self = args->self;
    if (owk_numel(self) == 0)
        return OW_OK;
    owk_temporary widened;
    if (self->dtype != OWK_COMPUTE)
        OWK_TRY(owk_cast_to_temporary(call, OWK_COMPUTE, &self, &widened));
    owk_array input, output;
    OWK_TRY(owk_open_input_array(call, self, 0, 0, &input));
    OWK_TRY(owk_open_output_array(call, owk_result(call, 0), 0, 0, &output));

    const int64_t length = self->geometry.shape[self->geometry.ndim - 1], draws = args->num_samples;
    const owk_weights weights = {(const owk_value *)input.data, owk_numel(self) / length, length};
    if (args->replacement || draws == 1)
        OWK_TRY(owk_draw_with_replacement(call, draw, weights, draws, (int64_t *)output.data));
    else
        OWK_TRY(draw_by_race(call, draw, weights, draws, (int64_t *)output.data));
    return owk_close_output_array(call, &output);
}

ow_status OWK_KERNEL(multinomial)(owk_call *call, const owk_multinomial_args *args) {
    owk_draw draw;
    OWK_TRY(owk_begin_draw(call, args->generator, &draw));
    return owk_end_draw(args->generator, &draw, draw_categories(call, draw, args));
}
