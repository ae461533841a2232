/* Binds tagged arguments to an operator's parameters, as Python does, and calls it. */
#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/call.h"
#include "runtime/platform/error.h"

static ow_status bind_positional(const ow_operator *op, const ow_value *arguments, size_t count,
                                 owk_binding *bound) {
    size_t most = 0;
    for (size_t i = 0; i < op->parameter_count; i++) {
        bound->values[i] = i < count ? &arguments[i] : NULL;
        most += !op->parameters[i].info.is_keyword_only;
    }
    bound->out = NULL;
    if (count > most)
        return owk_fail(OW_ERROR_TYPE, "takes at most %zu positional arguments, not %zu", most,
                        count);
    return OW_OK;
}

static ow_status bind_keyword(const ow_operator *op, const ow_keyword *keyword,
                              owk_binding *bound) {
    if (!keyword->name)
        return owk_fail(OW_ERROR_ARGUMENT, "a keyword's name is NULL");
    const ow_value **slot = op->has_out && strcmp(keyword->name, "out") == 0 ? &bound->out : NULL;
    for (size_t i = 0; i < op->parameter_count; i++)
        if (strcmp(keyword->name, op->parameters[i].info.name) == 0)
            slot = &bound->values[i];
    if (!slot)
        return owk_fail(OW_ERROR_TYPE, "has no argument named '%s'; its schema is %s",
                        keyword->name, op->schema);
    if (*slot)
        return owk_fail(OW_ERROR_TYPE, "%s is given twice", keyword->name);
    *slot = &keyword->value;
    return OW_OK;
}

static ow_status bind_outputs(const ow_operator *op, owk_binding *bound) {
    const ow_value *out = bound->out;
    ow_tensors tensors = {NULL, 0};
    if (out->type == OW_TYPE_TENSOR)
        tensors = (ow_tensors){(const ow_tensor *const *)&out->as.tensor, 1};
    else if (out->type == OW_TYPE_TENSORS && out->as.tensors.data)
        tensors = out->as.tensors;
    if (tensors.size != op->result_count)
        return owk_fail(OW_ERROR_TYPE, "out must hold %zu tensor%s, not %zu", op->result_count,
                        op->result_count == 1 ? "" : "s", tensors.size);
    for (size_t i = 0; i < tensors.size; i++)
        bound->outputs[i] = (ow_tensor *)tensors.data[i];
    return OW_OK;
}

OWK_INLINE ow_status bind_value(const owk_parameter *parameter, size_t i, const ow_value *value,
                                owk_binding *bound) {
    if (value->type != OW_TYPE_TENSOR && parameter->info.takes_number)
        value = owk_wrap_number(value, &bound->numbers[i]);
    return owk_convert(parameter, value, &bound->converted[i], bound->args);
}

ow_status owk_bind_all(const ow_operator *op, const ow_value *values, owk_binding *bound) {
    for (size_t i = 0; i < op->parameter_count; i++)
        OWK_TRY(bind_value(&op->parameters[i], i, &values[i], bound));
    return OW_OK;
}

static ow_status bind(const ow_operator *op, const ow_value *arguments, size_t argument_count,
                      const ow_keyword *keywords, size_t keyword_count, owk_binding *bound) {
    if ((argument_count && !arguments) || (keyword_count && !keywords))
        return owk_fail(OW_ERROR_ARGUMENT, "arguments or keywords are counted, but NULL");
    OWK_TRY(bind_positional(op, arguments, argument_count, bound));
    for (size_t i = 0; i < keyword_count; i++)
        OWK_TRY(bind_keyword(op, &keywords[i], bound));
    for (size_t i = 0; i < op->parameter_count; i++) {
        const owk_parameter *parameter = &op->parameters[i];
        const ow_value *value = bound->values[i] ? bound->values[i] : parameter->info.default_value;
        if (!value)
            return owk_fail(OW_ERROR_TYPE, "%s is missing; the schema is %s", parameter->info.name,
                            op->schema);
        OWK_TRY(bind_value(parameter, i, value, bound));
    }
    if (bound->out && bound->out->type == OW_TYPE_NONE)
        bound->out = NULL;
    return bound->out ? bind_outputs(op, bound) : OW_OK;
}

/* Results are written last, so that one may take the place of an argument. */
OWK_INLINE ow_status deliver(ow_status status, ow_value *made, size_t count, ow_value *results,
                             size_t capacity) {
    const size_t kept = status == OW_OK ? count : 0;
    if (!results)
        capacity = 0;
    for (size_t i = 0; i < capacity; i++) {
        /* By its members, as it was just written: a wider load would wait for those stores. */
        if (i < kept && made[i].type == OW_TYPE_TENSOR)
            results[i] = (ow_value){OW_TYPE_TENSOR, .as.tensor = made[i].as.tensor};
        else
            results[i] = i < kept ? made[i] : ow_value_none();
    }
    for (size_t i = capacity; i < kept; i++)
        ow_value_release(&made[i]);
    return status;
}

/* ow_operator_call and ow_operator_infer differ in one step. */
static ow_status bind_and_run(const ow_operator *op, const ow_value *arguments,
                              size_t argument_count, const ow_keyword *keywords,
                              size_t keyword_count, ow_value *results, size_t result_capacity,
                              owk_call_mode mode) {
    if (!op)
        return deliver(owk_fail(OW_ERROR_ARGUMENT, "the operator is NULL"), NULL, 0, results,
                       result_capacity);
    owk_binding bound;
    ow_value made[OWK_MAX_RESULTS];
    ow_status status = bind(op, arguments, argument_count, keywords, keyword_count, &bound);
    if (status != OW_OK)
        owk_prefix_error(op->name, status);
    else if (mode == OWK_INFERS)
        status = owk_infer(op, bound.args, bound.out ? bound.outputs : NULL, made);
    else
        status = op->run(bound.args, bound.out ? bound.outputs : NULL, made);
    return deliver(status, made, op->result_count, results, result_capacity);
}

static ow_status find_and_run(const char *name, const ow_value *arguments, size_t argument_count,
                              const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                              size_t result_capacity, owk_call_mode mode) {
    const ow_operator *op;
    const ow_status status = ow_operator_find(name, &op);
    if (status != OW_OK)
        return deliver(status, NULL, 0, results, result_capacity);
    return bind_and_run(op, arguments, argument_count, keywords, keyword_count, results,
                        result_capacity, mode);
}

ow_status ow_operator_call(const ow_operator *op, const ow_value *arguments, size_t argument_count,
                           const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                           size_t result_capacity) {
    return bind_and_run(op, arguments, argument_count, keywords, keyword_count, results,
                        result_capacity, OWK_RUNS);
}

ow_status ow_operator_infer(const ow_operator *op, const ow_value *arguments, size_t argument_count,
                            const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                            size_t result_capacity) {
    return bind_and_run(op, arguments, argument_count, keywords, keyword_count, results,
                        result_capacity, OWK_INFERS);
}

ow_status ow_call(const char *name, const ow_value *arguments, size_t argument_count,
                  const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                  size_t result_capacity) {
    return find_and_run(name, arguments, argument_count, keywords, keyword_count, results,
                        result_capacity, OWK_RUNS);
}

ow_status ow_infer(const char *name, const ow_value *arguments, size_t argument_count,
                   const ow_keyword *keywords, size_t keyword_count, ow_value *results,
                   size_t result_capacity) {
    return find_and_run(name, arguments, argument_count, keywords, keyword_count, results,
                        result_capacity, OWK_INFERS);
}
