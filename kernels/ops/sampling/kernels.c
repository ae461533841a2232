/* Both overloads as one request. Every backend compiles this file. */
#include "kernels/lib/slices/arrays.h"
#include "kernels/lib/views/part.h"
#include "kernels/ops/sampling/sampling.h"
#include "sampling_kernels.h"

/* Rows with gaps between them, such as a model's logits[:, -1], are read where they are. */
__attribute__((cold)) static ow_status open_logits(owk_call *call, const ow_tensor *self,
                                                   owk_sampling *sampling) {
    owk_temporary widened;
    if (self->dtype != OWK_COMPUTE && self->dtype != OW_BFLOAT16 && self->dtype != OW_FLOAT16)
        OWK_TRY(owk_cast_to_temporary(call, OWK_COMPUTE, &self, &widened));
    const int last = self->geometry.ndim - 1, size = owk_size_of(self->dtype);
    ow_tensor starts;
    owk_whole(&starts, self);
    starts.geometry.ndim = last;
    owk_loop rows;
    owk_loop_over(&rows, &starts);
    sampling->dtype = self->dtype;
    sampling->rows = owk_numel(&starts);
    sampling->length = self->geometry.shape[last];
    sampling->logits = owk_data(self);
    sampling->row_stride = rows.strides[0][0];
    if (rows.ndim == 1 && self->geometry.strides[last] == 1 &&
        (uintptr_t)owk_data(self) % (uintptr_t)size == 0)
        return OW_OK;
    owk_array packed;
    OWK_TRY(owk_open_input_array(call, self, 0, 0, &packed));
    sampling->logits = packed.data;
    sampling->row_stride = sampling->length * size;
    return OW_OK;
}

__attribute__((cold)) static ow_status open_setting(owk_call *call, const ow_tensor *setting,
                                                    owk_per_row *per_row) {
    if (!setting)
        return OW_OK;
    ow_tensor broadcast;
    owk_whole(&broadcast, setting);
    OWK_TRY(owk_broadcast_to("a setting", &setting->geometry, owk_shape(owk_result(call, 0)),
                             &broadcast.geometry));
    owk_array array;
    OWK_TRY(owk_open_input_array(call, &broadcast, 0, 0, &array));
    *per_row = (owk_per_row){array.data, setting->dtype, owk_size_of(setting->dtype)};
    return OW_OK;
}

__attribute__((cold)) static ow_status sample(owk_call *call, const ow_tensor *self,
                                              owk_sampling *sampling) {
    if (owk_numel(self) == 0)
        return OW_OK;
    owk_array tokens;
    OWK_TRY(open_logits(call, self, sampling));
    OWK_TRY(owk_open_output_array(call, owk_result(call, 0), 0, 0, &tokens));
    sampling->tokens = (int64_t *)tokens.data;
    OWK_TRY(owk_sample_rows(call, sampling));
    return owk_close_output_array(call, &tokens);
}

static ow_status sample_with(owk_call *call, ow_generator *generator, const ow_tensor *self,
                             owk_sampling *sampling) {
    OWK_TRY(owk_begin_draw(call, generator, &sampling->draw));
    return owk_end_draw(generator, &sampling->draw, sample(call, self, sampling));
}

ow_status OWK_KERNEL(sample_logits)(owk_call *call, const owk_sample_logits_args *args) {
    owk_sampling sampling = {.shared = {args->temperature, args->top_k, args->top_p, args->min_p}};
    return sample_with(call, args->generator, args->self, &sampling);
}

ow_status OWK_KERNEL(sample_logits_by_row)(owk_call *call,
                                           const owk_sample_logits_by_row_args *args) {
    owk_sampling sampling = {.shared = {.temperature = 1, .top_p = 1}};
    OWK_TRY(open_setting(call, args->temperature, &sampling.temperature));
    OWK_TRY(open_setting(call, args->top_k, &sampling.top_k));
    OWK_TRY(open_setting(call, args->top_p, &sampling.top_p));
    OWK_TRY(open_setting(call, args->min_p, &sampling.min_p));
    OWK_TRY(open_setting(call, args->seed, &sampling.seed));
    OWK_TRY(open_setting(call, args->offset, &sampling.offset));
    if (args->seed)
        return sample(call, args->self, &sampling);
    return sample_with(call, args->generator, args->self, &sampling);
}
