#include "kit/harness/misuse.h"

#include <string.h>

#include "kit/harness/report.h"

bool suits_misuse(const trial *t) {
    const array *first = t->expected[0].tensor;
    return t->status == OW_OK && (!t->check->call_out || (first && first->count > 0));
}

static bool check_null_tensors(trial *t) {
    for (size_t i = 0; i < t->argument_count; i++) {
        if (t->values[i].type != OW_TYPE_TENSOR || ow_operator_parameter(t->op, i)->is_optional)
            continue;
        invocation *call = prepare_call(t, TYPED);
        call->arguments[i].as.tensor = NULL;
        if (!finish_call(t, call, OW_ERROR_ARGUMENT))
            return fail("that was with a NULL argument %zu", i);
    }
    return true;
}

/* No mistake, but it must not leak. */
static bool check_discarding(trial *t) {
    invocation *call = prepare_call(t, TYPED);
    const ow_status status = t->check->call(call->arguments, NULL);
    must(ow_stream_synchronize(checked_device()));
    release_call(call);
    return status == OW_OK || fail("with its results discarded: %s", ow_last_error());
}

static bool refuses_output(trial *t, size_t i, const array *output, ow_status status) {
    invocation *call = prepare_call(t, TYPED_OUT);
    call->outputs[i] = placed_tensor(call, output, true);
    return finish_call(t, call, status) || fail("that was with a faulty output %zu", i);
}

static bool check_faulty_outputs(trial *t, size_t i) {
    const array *model = t->expected[i].tensor;
    const ow_dtype other = model->dtype == OW_INT16 ? OW_UINT16 : OW_INT16;
    array *longer = new_array(model->dtype, OW_INTS(model->count + 1));
    longer->is_on_host = model->is_on_host;
    array *read_only = output_like(model, model->dtype);
    read_only->is_read_only = true;
    array *folded = output_like(model, model->dtype);
    for (int d = 0; d < folded->ndim; d++)
        folded->strides[d] = 0;
    make_image(folded, GUARD_BYTES);

    return refuses_output(t, i, output_like(model, other), OW_ERROR_TYPE) &&
           refuses_output(t, i, output_like(longer, model->dtype), OW_ERROR_SHAPE) &&
           refuses_output(t, i, read_only, OW_ERROR_READ_ONLY) &&
           (model->count < 2 || refuses_output(t, i, folded, OW_ERROR_OVERLAP));
}

/* The first argument is moved into the first output's memory, so that they share one byte. */
static bool check_overlap(trial *t) {
    const array *model = t->expected[0].tensor;
    const array *input = t->values[0].type == OW_TYPE_TENSOR ? t->tensors[0].data[0] : NULL;
    if (!input || input->count == 0 || input->is_on_host != model->is_on_host)
        return true;
    const int64_t output_bytes = model->count * size_of(model->dtype);
    const int64_t input_bytes = input->count * size_of(input->dtype);
    if (t->check->is_pointwise && output_bytes == 1 && input_bytes == 1)
        return true; /* they would be the same element, which is allowed */
    array *memory = new_array(OW_UINT8, OW_INTS(output_bytes + input_bytes));
    memory->is_on_host = model->is_on_host;
    /* With its values, on which the result's shape may depend. */
    memcpy(element_at(memory, output_bytes - 1), input->elements, (size_t)input_bytes);
    make_image(memory, GUARD_BYTES);

    invocation *call = prepare_call(t, TYPED_OUT);
    char *bytes = ow_tensor_data(placed_tensor(call, memory, true));
    ow_tensor *moved, *output;
    must(ow_tensor_wrap_strided(bytes, model->dtype, shape_of(model), NULL, device_of(model), false,
                                NULL, NULL, &output));
    must(ow_tensor_wrap_strided(bytes + output_bytes - 1, input->dtype, shape_of(input), NULL,
                                device_of(input), true, NULL, NULL, &moved));
    call->arguments[0].as.tensor = moved;
    call->outputs[0] = output;
    const bool passed = finish_call(t, call, OW_ERROR_OVERLAP);
    ow_tensor_release(moved);
    ow_tensor_release(output);
    return passed || fail("that was with an output that overlaps the first argument");
}

/* No mistake either: a pointwise operator may write exactly over an input. */
static bool check_writing_over_input(trial *t) {
    const array *model = t->expected[0].tensor;
    const array *input = t->values[0].type == OW_TYPE_TENSOR ? t->tensors[0].data[0] : NULL;
    if (!t->check->is_pointwise || !input || input->dtype != model->dtype ||
        !same_ints(shape_of(input), shape_of(model)) || input->is_on_host != model->is_on_host)
        return true;
    array *both = in_writable_layout(copy_of(input));
    both->is_on_host = input->is_on_host;
    make_image(both, GUARD_BYTES);
    invocation *call = prepare_call(t, TYPED_OUT);
    call->arguments[0].as.tensor = call->outputs[0] = placed_tensor(call, both, true);
    return finish_call(t, call, OW_OK) || fail("that was with the first argument as the output");
}

bool check_misuse(trial *t) {
    if (!check_null_tensors(t) || !check_discarding(t))
        return false;
    if (!t->check->call_out)
        return true;
    for (size_t i = 0; i < t->result_count; i++)
        if (!t->expected[i].is_left_out && !check_faulty_outputs(t, i))
            return false;
    return check_overlap(t) && check_writing_over_input(t);
}
