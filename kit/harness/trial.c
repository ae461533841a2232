/* From a kernel's sample to an operator's arguments. */
#include "kit/harness/trial.h"

#include <stdio.h>
#include <string.h>

#include "kit/harness/generators.h"
#include "kit/harness/report.h"

/* Where the C form is no pointer, None is all zeros, or for a scalar its kind is. */
static bool is_none(const ow_value *value) {
    switch (value->type) {
    case OW_TYPE_SCALAR: return value->as.scalar.kind == OW_SCALAR_NONE;
    case OW_TYPE_STRING: return !value->as.string;
    case OW_TYPE_DTYPE: return value->as.dtype == OW_DTYPE_NONE;
    case OW_TYPE_LAYOUT: return value->as.layout == OW_LAYOUT_NONE;
    case OW_TYPE_MEMORY_FORMAT: return value->as.memory_format == OW_MEMORY_FORMAT_NONE;
    case OW_TYPE_GENERATOR: return !value->as.generator;
    default: return false;
    }
}

static void read_field(trial *t, size_t i, const char *args) {
    const ow_parameter *parameter = ow_operator_parameter(t->op, i);
    const sample_field *field = &t->check->fields[i];
    const void *payload = args + field->offset;
    if (field->is_pointed_to)
        payload = *(const void *const *)payload;
    if (!payload || (parameter->type == OW_TYPE_TENSOR && !*(array *const *)payload))
        return;

    t->values[i].type = parameter->type;
    if (parameter->type == OW_TYPE_TENSOR)
        t->tensors[i] = (arrays){(array **)payload, 1};
    else if (parameter->type == OW_TYPE_TENSORS)
        t->tensors[i] = *(const arrays *)payload;
    else
        memcpy(&t->values[i].as, payload, field->size);
    if (is_none(&t->values[i]))
        t->values[i].type = OW_TYPE_NONE;

    for (size_t j = 0; j < t->tensors[i].size; j++)
        if (t->tensors[i].data[j])
            make_image(t->tensors[i].data[j], parameter->is_written ? GUARD_BYTES : 0);
}

trial *new_trial(const operator_check *check, const void *args) {
    trial *t = allocate(1, sizeof *t);
    t->check = check;
    must(ow_operator_find(check->name, &t->op));
    t->argument_count = ow_operator_parameter_count(t->op);
    t->result_count = ow_operator_result_count(t->op);
    for (size_t i = 0; i < t->argument_count; i++)
        read_field(t, i, args);
    note_generators(t);
    return t;
}

void describe_trial(const trial *t, int sample_number) {
    static const char *const forms[] = {"the typed call", "the _out call", "ow_call",
                                        "ow_call with out"};
    fprintf(stderr, "  in sample %d, through %s\n", sample_number, forms[t->form]);
    for (size_t i = 0; i < t->argument_count; i++) {
        const char *name = ow_operator_parameter(t->op, i)->name;
        if (t->tensors[i].size == 0)
            fprintf(stderr, "  %s = %s\n", name, value_text(t->values[i]).chars);
        for (size_t j = 0; j < t->tensors[i].size; j++) {
            fprintf(stderr, "  %s = %s", name, t->tensors[i].data[j] ? "" : "None\n");
            if (t->tensors[i].data[j])
                print_array(t->tensors[i].data[j]);
        }
    }
    for (size_t i = 0; i < t->result_count && t->outputs[i]; i++)
        fprintf(stderr, "  output %zu has strides %s, %d bytes off alignment\n", i,
                ints_text(strides_of(t->outputs[i])).chars, t->outputs[i]->shift);
}

/* An array that is given twice is one tensor. What the operator does not write is read-only. */
ow_tensor *placed_tensor(invocation *call, const array *source, bool is_written) {
    if (!source)
        return NULL;
    is_written |= source->afterwards != NULL;
    for (int i = 0; i < call->placed_count; i++)
        if (call->placed[i].source == source)
            return call->placed[i].tensor;
    if (call->placed_count == MAX_TENSORS)
        give_up("a sample has too many tensors");
    call->is_written[call->placed_count] = is_written;
    call->placed[call->placed_count] = place(source, !is_written);
    return call->placed[call->placed_count++].tensor;
}

static ow_value placed_argument(const trial *t, invocation *call, size_t i) {
    const bool is_written = ow_operator_parameter(t->op, i)->is_written;
    const arrays sources = t->tensors[i];
    if (t->values[i].type == OW_TYPE_TENSOR)
        return ow_value_tensor(placed_tensor(call, sources.data[0], is_written));
    if (t->values[i].type != OW_TYPE_TENSORS)
        return t->values[i];
    const ow_tensor **items =
        (const ow_tensor **)allocate((int64_t)sources.size, sizeof(const ow_tensor *));
    for (size_t j = 0; j < sources.size; j++)
        items[j] = placed_tensor(call, sources.data[j], is_written);
    return ow_value_tensors((ow_tensors){items, sources.size});
}

array *output_like(const array *model, ow_dtype dtype) {
    array *output = in_writable_layout(new_array(dtype, shape_of(model)));
    output->is_on_host = model->is_on_host;
    memset(output->elements, 0x5a, (size_t)(output->count * size_of(dtype)));
    make_image(output, GUARD_BYTES);
    return output;
}

/* A reference that fails may still describe the outputs, so that they are seen to be spared. */
static bool knows_outputs(const trial *t) {
    if (!t->check->call_out)
        return false;
    const result *last = &t->expected[t->result_count - 1];
    return last->tensor || last->is_left_out;
}

invocation *prepare_call(trial *t, call_form form) {
    invocation *call = allocate(1, sizeof *call);
    rewind_generators(t);
    must(ow_set_max_threads(ONE_OF(int32_t, 1, 2, 2, 3, 3, MOST_THREADS)));
    const bool has_outputs = (form == TYPED_OUT || form == BY_NAME_OUT) && knows_outputs(t);
    t->form = has_outputs ? form : form < BY_NAME ? TYPED : BY_NAME;
    for (size_t i = 0; i < t->argument_count; i++)
        call->arguments[i] = placed_argument(t, call, i);
    for (size_t i = 0; i < t->result_count; i++) {
        const array *model = t->expected[i].tensor;
        t->outputs[i] = has_outputs && model ? output_like(model, model->dtype) : NULL;
        call->outputs[i] = placed_tensor(call, t->outputs[i], true);
    }
    return call;
}

void release_call(invocation *call) {
    for (int i = 0; i < MAX_RESULTS; i++)
        ow_value_release(&call->results[i]);
    for (int i = 0; i < call->placed_count; i++)
        release_placement(&call->placed[i]);
}

bool check_call(trial *t, call_form form) {
    return finish_call(t, prepare_call(t, form), t->status);
}
