/* Each item is a call of the pointwise operator, with its own dtype and device. In place, every one
 * is rehearsed before the first is made, so that a failure changes nothing. */
#include "runtime/dispatch/foreach.h"

#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/entry.h"
#include "runtime/dispatch/output.h"
#include "runtime/platform/error.h"

typedef struct foreach_call {
    const ow_operator *op;
    ow_operator pointwise; /* with the cells of `op` */
    ow_value arguments[OWK_MAX_ARGUMENTS];
    size_t length;
    bool is_in_place, has_elements;
} foreach_call;

static bool holds_scalars(const foreach_call *each, size_t i) {
    return each->arguments[i].type == OW_TYPE_TENSOR &&
           each->pointwise.parameters[i].info.type == OW_TYPE_SCALAR;
}

static ow_status check_tensor(const foreach_call *each, size_t i) {
    const ow_tensor *tensor = each->arguments[i].as.tensor;
    const char *name = each->op->parameters[i].info.name;
    const int ndim = holds_scalars(each, i);
    if (tensor->geometry.ndim != ndim)
        return owk_fail(OW_ERROR_SHAPE, "%s has shape %s, but must be %d-d", name,
                        owk_shape_text(tensor).text, ndim);
    if (holds_scalars(each, i) && !owk_is_cpu(owk_device(tensor)))
        return owk_fail(OW_ERROR_DEVICE, "%s is on %s, but must be on cpu", name,
                        owk_device_text(owk_device(tensor)).text);
    return each->has_elements ? owk_check_elements(name, tensor) : OW_OK;
}

/* SIZE_MAX for an argument that all items share. */
static size_t length_of(const foreach_call *each, size_t i) {
    const ow_value *argument = &each->arguments[i];
    if (argument->type == OW_TYPE_TENSORS)
        return argument->as.tensors.size;
    if (argument->type == OW_TYPE_SCALARS)
        return argument->as.scalars.size;
    return holds_scalars(each, i) ? (size_t)owk_numel(argument->as.tensor) : SIZE_MAX;
}

static ow_status read_arguments(foreach_call *each, const void *args) {
    const char *first_list = NULL;
    for (size_t i = 0; i < each->op->parameter_count; i++) {
        const owk_parameter *parameter = &each->op->parameters[i];
        const char *name = parameter->info.name;
        OWK_TRY(owk_check_argument(&parameter->info, owk_argument(args, parameter)));
        each->arguments[i] = owk_tagged_argument(args, parameter);
        if (each->arguments[i].type == OW_TYPE_TENSOR)
            OWK_TRY(check_tensor(each, i));
        const size_t length = length_of(each, i);
        if (length == SIZE_MAX)
            continue;
        if (first_list && length != each->length)
            return owk_fail(OW_ERROR_SHAPE, "%s has %zu items, but %s has %zu", name, length,
                            first_list, each->length);
        if (length == 0)
            return owk_fail(OW_ERROR_ARGUMENT, "%s is empty, but must hold a tensor", name);
        first_list = first_list ? first_list : name;
        each->length = length;
    }
    for (size_t i = each->op->parameter_count; i < each->pointwise.parameter_count; i++)
        each->arguments[i] = *each->pointwise.parameters[i].info.default_value;
    return OW_OK;
}

/* A placeholder has no elements, and any number of its dtype gives the same results' dtypes. */
static ow_value scalar_at(const ow_tensor *tensor, int64_t offset) {
    if (tensor->storage->is_placeholder)
        return ow_value_scalar(owk_cast_scalar(ow_int(1), tensor->dtype));
    const char *element = owk_data(tensor) + offset * owk_size_of(tensor->dtype);
    return ow_value_scalar(owk_scalar_from_element(element, tensor->dtype));
}

/* `values` has the item's earlier arguments. */
static ow_value item_of(const foreach_call *each, size_t i, size_t item, const ow_value *values) {
    const ow_value *argument = &each->arguments[i];
    if (argument->type == OW_TYPE_TENSORS)
        return ow_value_tensor(argument->as.tensors.data[item]);
    if (argument->type == OW_TYPE_SCALARS)
        return ow_value_scalar(argument->as.scalars.data[item]);
    if (argument->type != OW_TYPE_TENSOR)
        return *argument;
    const ow_tensor *tensor = argument->as.tensor;
    if (holds_scalars(each, i))
        return scalar_at(tensor, (int64_t)item * tensor->geometry.strides[0]);
    /* As in PyTorch, a 0-d tensor on the CPU goes with tensors on any device. */
    const bool is_number = i > 0 && each->pointwise.parameters[i].info.takes_number &&
                           owk_is_cpu(owk_device(tensor)) && values[0].type == OW_TYPE_TENSOR &&
                           !owk_is_cpu(owk_device(values[0].as.tensor));
    return is_number ? scalar_at(tensor, 0) : *argument;
}

static ow_status apply_to_item(const foreach_call *each, size_t item, owk_call_mode mode,
                               ow_tensor **result) {
    const ow_operator *op = &each->pointwise;
    ow_value values[OWK_MAX_ARGUMENTS];
    owk_binding bound;
    for (size_t i = 0; i < op->parameter_count; i++)
        values[i] = item_of(each, i, item, values);
    OWK_TRY(owk_bind_all(op, values, &bound));

    owk_call call;
    owk_call_init(&call, op, bound.args, NULL);
    call.mode = mode;
    call.is_in_place = each->is_in_place;
    ow_status status = owk_check_call(&call);
    if (status == OW_OK)
        status = op->shape_rule(&call, bound.args);
    if (status == OW_OK && result)
        *result = owk_tensor_hold(owk_result(&call, 0));
    owk_value_drop(&call.results[0]);
    return owk_call_leave(&call, status);
}

static ow_status apply_to_items(const foreach_call *each, owk_call_mode mode, ow_tensor **results) {
    for (size_t item = 0; item < each->length; item++) {
        const ow_status status = apply_to_item(each, item, mode, results ? &results[item] : NULL);
        if (status != OW_OK)
            return owk_fail(status, "%s (item %zu)", ow_last_error(), item);
    }
    return OW_OK;
}

ow_status owk_apply_to_each(owk_call *call, const ow_operator *pointwise) {
    const ow_operator *op = call->op;
    foreach_call each;
    each.op = op;
    each.pointwise = *op;
    each.pointwise.parameters = pointwise->parameters;
    each.pointwise.parameter_count = pointwise->parameter_count;
    each.pointwise.results = pointwise->results;
    each.pointwise.result_count = pointwise->result_count;
    each.pointwise.dispatch_parameter = pointwise->dispatch_parameter;
    each.pointwise.promotion = pointwise->promotion;
    each.pointwise.is_pointwise = true;
    each.pointwise.shape_rule = pointwise->shape_rule;
    each.length = 0;
    each.is_in_place = op->result_count == 0;
    each.has_elements = call->mode != OWK_INFERS;
    OWK_TRY(read_arguments(&each, call->args));

    ow_tensor **results = NULL;
    if (!each.is_in_place)
        OWK_TRY(owk_output_list(call, 0, each.length, &results));
    else if (call->mode == OWK_RUNS && each.length > 1)
        OWK_TRY(apply_to_items(&each, OWK_REHEARSES, NULL));
    return apply_to_items(&each, call->mode, results);
}

ow_status owk_run_foreach(const ow_operator *op, const void *args, ow_value *results) {
    owk_call call;
    owk_call_init(&call, op, args, NULL);
    return owk_call_end(&call, op->shape_rule(&call, args), results);
}
