/* The shape rule of every pointwise operator. */
#include "kernels/lib/pointwise/pointwise.h"

static ow_dtype result_dtype(const owk_map_function *function, ow_dtype cell) {
    switch (function->result) {
    case OWK_RESULT_BOOL: return OW_BOOL;
    case OWK_RESULT_REAL: return owk_part_dtype(cell);
    default: return owk_map_common_dtype(function, cell);
    }
}

static bool is_none(const owk_map_input *input) {
    return !input->tensor && input->scalar.kind == OW_SCALAR_NONE;
}

static ow_status check_inputs(const owk_call *call, const owk_map_function *function,
                              const owk_map_input *inputs) {
    const owk_map_input *mask = &inputs[function->operand_count];
    if (function->has_mask && mask->tensor && mask->tensor->dtype != OW_BOOL)
        return owk_fail(OW_ERROR_TYPE, "%s is %s, but must be bool", mask->name,
                        ow_dtype_name(mask->tensor->dtype));
    if (function->scalars == OWK_SCALARS_BOUND && is_none(&inputs[1]) && is_none(&inputs[2]))
        return owk_fail(OW_ERROR_ARGUMENT, "%s and %s are both None", inputs[1].name,
                        inputs[2].name);
    const owk_map_input *parameters = &inputs[owk_map_array_count(function)];
    for (int i = 0; i < function->parameter_count; i++) {
        const owk_map_input *parameter = &parameters[i];
        if (function->scalars == OWK_SCALARS_FILL)
            OWK_TRY(owk_check_fill(parameter->name, parameter->scalar, call->dtype));
        else if (parameter->scalar.kind == OW_SCALAR_COMPLEX &&
                 owk_kind_of(call->dtype) != OWK_KIND_COMPLEX)
            return owk_fail(OW_ERROR_TYPE, "%s %s is complex, but the operands are %s",
                            parameter->name, owk_scalar_text(parameter->scalar).text,
                            ow_dtype_name(call->dtype));
    }
    return function->check ? function->check(call, inputs) : OW_OK;
}

static bool is_laid_out_as(const owk_geometry *geometry, const owk_geometry *model) {
    if (geometry->ndim != model->ndim)
        return false;
    int64_t stride = 1;
    for (int d = model->ndim - 1; d >= 0; stride *= model->shape[d--])
        if (geometry->shape[d] != model->shape[d] || geometry->strides[d] != stride)
            return false;
    return true;
}

/* The one geometry that all the tensors have, if they do and it is contiguous. */
static const owk_geometry *flat_geometry(const owk_map_input *inputs, int count) {
    const owk_geometry *model = NULL;
    for (int i = 0; i < count; i++) {
        if (!inputs[i].tensor)
            continue;
        model = model ? model : &inputs[i].tensor->geometry;
        if (!is_laid_out_as(&inputs[i].tensor->geometry, model))
            return NULL;
    }
    return model;
}

/* From the last dimension back, and 1 beyond the first. */
static int64_t size_from_end(const ow_tensor *tensor, int back) {
    const int d = tensor ? tensor->geometry.ndim - 1 - back : -1;
    return d < 0 ? 1 : tensor->geometry.shape[d];
}

static ow_status broadcast_shape(const owk_map_input *inputs, int count, owk_geometry *joint) {
    joint->ndim = 0;
    for (int i = 0; i < count; i++)
        if (inputs[i].tensor)
            joint->ndim = (int)owk_max(joint->ndim, inputs[i].tensor->geometry.ndim);
    for (int back = 0; back < joint->ndim; back++) {
        const owk_map_input *setter = inputs;
        for (const owk_map_input *input = inputs + 1; input < inputs + count; input++) {
            const int64_t size = size_from_end(input->tensor, back);
            if (size_from_end(setter->tensor, back) == 1)
                setter = input;
            else if (size != 1 && size != size_from_end(setter->tensor, back))
                return owk_fail(OW_ERROR_SHAPE,
                                "%s of shape %s does not broadcast with %s of shape %s",
                                input->name, owk_shape_text(input->tensor).text, setter->name,
                                owk_shape_text(setter->tensor).text);
        }
        joint->shape[joint->ndim - 1 - back] = size_from_end(setter->tensor, back);
    }
    return OW_OK;
}

static int moving_dimensions(const owk_geometry *geometry) {
    int count = 0;
    for (int d = 0; d < geometry->ndim; d++)
        count += geometry->shape[d] > 1 && geometry->strides[d] != 0;
    return count;
}

/* In the memory order of the first input that moves along the most dimensions. */
static ow_status fresh_geometry(const owk_map_input *inputs, int count, owk_geometry *geometry) {
    owk_geometry joint, model;
    model.ndim = 0; /* in case every input is a scalar */
    OWK_TRY(broadcast_shape(inputs, count, &joint));
    const ow_ints shape = owk_shape_of(&joint);
    for (int i = 0, most = -1; i < count; i++) {
        const int moving = inputs[i].tensor ? moving_dimensions(&inputs[i].tensor->geometry) : -1;
        if (moving > most)
            OWK_TRY(owk_broadcast_to(inputs[i].name, &inputs[i].tensor->geometry, shape, &model));
        most = (int)owk_max(most, moving);
    }
    return owk_dense(shape, OW_MEMORY_FORMAT_PRESERVE, &model, geometry);
}

static int category_of(ow_dtype dtype) {
    const owk_kind kind = owk_kind_of(dtype);
    return (int)(kind == OWK_KIND_SIGNED ? OWK_KIND_UNSIGNED : kind);
}

static ow_status output_in_place(owk_call *call, const owk_map_input *inputs, int count,
                                 ow_dtype dtype) {
    ow_tensor *self = (ow_tensor *)inputs[0].tensor;
    for (int i = 1; i < count; i++) {
        owk_geometry broadcast;
        if (inputs[i].tensor)
            OWK_TRY(owk_broadcast_to(inputs[i].name, &inputs[i].tensor->geometry, owk_shape(self),
                                     &broadcast));
    }
    if (category_of(dtype) > category_of(self->dtype))
        return owk_fail(OW_ERROR_TYPE, "the result is %s, which %s cannot hold: it is %s",
                        ow_dtype_name(dtype), inputs[0].name, ow_dtype_name(self->dtype));
    return owk_output_in_place(call, 0, self);
}

static ow_status map_inputs(owk_call *call, const owk_map_function *function,
                            const owk_map_input *inputs) {
    OWK_TRY(check_inputs(call, function, inputs));
    const int count = owk_map_array_count(function);
    const ow_dtype dtype = result_dtype(function, call->dtype);
    const owk_geometry *flat = flat_geometry(inputs, count);
    if (inputs[0].tensor && (function->is_in_place || call->is_in_place)) {
        OWK_TRY(output_in_place(call, inputs, count, dtype));
    } else if (flat) {
        OWK_TRY(owk_output_as(call, 0, dtype, flat, call->device));
    } else {
        owk_geometry geometry;
        OWK_TRY(fresh_geometry(inputs, count, &geometry));
        OWK_TRY(owk_output_as(call, 0, dtype, &geometry, call->device));
    }
    if (call->mode == OWK_INFERS)
        return OW_OK;
    const bool is_flat =
        flat && (!call->given || is_laid_out_as(&owk_result(call, 0)->geometry, flat));
    const owk_map_request request = {function, inputs, is_flat};
    return function->cells[function->row_of[call->dtype]][call->target](call, &request);
}

static bool is_wrapped_number(const ow_tensor *tensor) {
    return tensor && tensor->storage->is_wrapped_number;
}

/* A number that was given for a tensor is a scalar like any other. */
static owk_map_input unwrapped(owk_map_input input) {
    const ow_tensor *tensor = input.tensor;
    if (!is_wrapped_number(tensor))
        return input;
    return (owk_map_input){input.name, NULL,
                           owk_scalar_from_element(owk_data(tensor), tensor->dtype)};
}

ow_status owk_map(owk_call *call, const owk_map_function *function, const owk_map_input *inputs) {
    /* Only the first two arguments may take a number, and never one that is written. */
    const bool has_number = (!function->is_in_place && is_wrapped_number(inputs[0].tensor)) ||
                            (function->operand_count > 1 && is_wrapped_number(inputs[1].tensor));
    if (!has_number)
        return map_inputs(call, function, inputs);
    owk_map_input scalars[OWK_MAP_INPUTS] = {0};
    for (int i = 0; i < owk_map_array_count(function) + function->parameter_count; i++)
        scalars[i] = i == 0 && function->is_in_place ? inputs[0] : unwrapped(inputs[i]);
    return map_inputs(call, function, scalars);
}

static owk_text quoted(const char *word) {
    owk_text text = {""};
    owk_append(&text, word ? "'%s'" : "%s", word ? word : "None");
    return text;
}

ow_status owk_map_chosen(owk_call *call, const char *name, const char *word,
                         const owk_map_function *functions, size_t count,
                         const owk_map_input *inputs) {
    for (const owk_map_function *each = functions; each < functions + count; each++) {
        if (word && each->word ? strcmp(word, each->word) != 0 : word != each->word)
            continue;
        if (!each->cells[each->row_of[call->dtype]][call->target])
            return owk_fail(OW_ERROR_TYPE, "%s %s has no meaning for %s", name, quoted(word).text,
                            ow_dtype_name(call->dtype));
        return owk_map(call, each, inputs);
    }
    owk_text words = {""};
    for (size_t i = 0; i < count; i++)
        owk_append(&words, "%s%s", i ? ", " : "", quoted(functions[i].word).text);
    return owk_fail(OW_ERROR_ARGUMENT, "%s is %s, but must be one of %s", name, quoted(word).text,
                    words.text);
}
