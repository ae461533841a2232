/* Matches the arguments of a Python call to the parameters of one overload. */
#include "core.h"

/* The caller's outputs bind as one more parameter. */
static const ow_parameter one_output = {.name = "out",
                                        .type = OW_TYPE_TENSOR,
                                        .is_optional = true,
                                        .is_keyword_only = true,
                                        .is_written = true};
static const ow_parameter several_outputs = {.name = "out",
                                             .type = OW_TYPE_TENSORS,
                                             .is_optional = true,
                                             .has_optional_items = true,
                                             .is_keyword_only = true,
                                             .is_written = true};

static bool is_out(const ow_parameter *info) {
    return info == &one_output || info == &several_outputs;
}

/* As in "-> Tensor(a)" and "-> (Tensor(a!) values, Tensor(b!) indices)". */
static bool returns_alias(const char *schema) {
    const char *results = strstr(schema, ") ->");
    return results && strstr(results, "Tensor(");
}

owp_overload *owp_make_overload(const ow_operator *op, PyObject *result_class) {
    const size_t count = ow_operator_parameter_count(op) + ow_operator_has_out(op);
    owp_overload *overload = PyMem_Calloc(1, sizeof *overload + count * sizeof(owp_parameter));
    if (!overload)
        return (owp_overload *)PyErr_NoMemory();
    overload->op = op;
    overload->result_count = ow_operator_result_count(op);
    overload->parameter_count = count;
    overload->returns_alias = returns_alias(ow_operator_schema(op));
    for (size_t i = 0; i < count; i++) {
        const ow_parameter *info = ow_operator_parameter(op, i);
        if (!info)
            info = overload->result_count == 1 ? &one_output : &several_outputs;
        overload->writes |= info->is_written;
        overload->positional_count += !info->is_keyword_only;
        overload->parameters[i] = (owp_parameter){info, PyUnicode_InternFromString(info->name)};
        if (!overload->parameters[i].name) {
            PyMem_Free(overload);
            return NULL;
        }
    }
    overload->result_class = Py_NewRef(result_class);
    return overload;
}

static owp_outcome mismatch(PyObject **reason, const char *format, ...) {
    if (reason) {
        va_list values;
        va_start(values, format);
        *reason = PyUnicode_FromFormatV(format, values);
        va_end(values);
    }
    return OWP_MISMATCH;
}

static owp_outcome wrong_type(PyObject **reason, const ow_parameter *info, PyObject *object,
                              PyObject *rejected) {
    if (!reason)
        return OWP_MISMATCH;
    PyObject *name = owp_type_name(rejected);
    if (name)
        mismatch(reason, "%s must be %s%s, %s %U", info->name, owp_expectation(info->type),
                 info->is_optional ? " or None" : "", rejected == object ? "not" : "but holds",
                 name);
    Py_XDECREF(name);
    return OWP_MISMATCH;
}

/* parameter_count if there is none. Keywords written in source code are interned. */
static size_t find_parameter(const owp_overload *overload, PyObject *name) {
    for (size_t i = 0; i < overload->parameter_count; i++)
        if (overload->parameters[i].name == name)
            return i;
    size_t i = 0;
    while (i < overload->parameter_count && PyUnicode_Compare(overload->parameters[i].name, name))
        i++;
    return i;
}

/* Gives each parameter its object, looking at no types. */
static owp_outcome assign_objects(const owp_overload *overload, owp_arguments arguments,
                                  PyObject **objects, PyObject **reason) {
    if (arguments.positional_count > overload->positional_count)
        return mismatch(reason, "takes at most %zu positional argument%s, not %zu",
                        overload->positional_count, overload->positional_count == 1 ? "" : "s",
                        arguments.positional_count);
    for (size_t i = 0; i < overload->parameter_count; i++)
        objects[i] = i < arguments.positional_count ? arguments.objects[i] : NULL;

    const Py_ssize_t keyword_count = arguments.keywords ? PyTuple_Size(arguments.keywords) : 0;
    for (Py_ssize_t k = 0; k < keyword_count; k++) {
        PyObject *name = PyTuple_GetItem(arguments.keywords, k);
        const size_t i = find_parameter(overload, name);
        if (i == overload->parameter_count)
            return mismatch(reason, "has no argument named %R", name);
        if (objects[i])
            return mismatch(reason, "%U is given twice", name);
        objects[i] = arguments.objects[arguments.positional_count + (size_t)k];
    }

    for (size_t i = arguments.positional_count; i < overload->parameter_count; i++) {
        const ow_parameter *info = overload->parameters[i].info;
        if (!objects[i] && !info->default_value && !is_out(info))
            return mismatch(reason, "%s is missing", info->name);
    }
    return OWP_DONE;
}

static owp_outcome convert(const owp_overload *overload, size_t index, owp_binding *binding,
                           PyObject **reason) {
    const ow_parameter *info = overload->parameters[index].info;
    PyObject *object = binding->objects[index];
    if (!object) {
        if (!info->is_keyword_only)
            binding->positional[index] = *info->default_value;
        return OWP_DONE;
    }
    if (info == &one_output && (PyTuple_Check(object) || PyList_Check(object)))
        info = &several_outputs;

    ow_value *value;
    if (info->is_keyword_only) {
        ow_keyword *keyword = &binding->keywords[binding->keyword_count++];
        keyword->name = info->name;
        value = &keyword->value;
    } else {
        value = &binding->positional[index];
    }
    owp_outcome outcome = owp_to_value(object, info, &binding->conversion, value);
    if (outcome == OWP_MISMATCH && binding->takes_numbers && info->takes_number)
        outcome = owp_to_value(object, &(ow_parameter){.type = OW_TYPE_SCALAR},
                               &binding->conversion, value);
    if (outcome == OWP_MISMATCH)
        return wrong_type(reason, info, object, binding->conversion.rejected);
    if (outcome == OWP_RAISED)
        owp_explain(owp_error_class(OW_ERROR_ARGUMENT), "%s: %s", ow_operator_name(overload->op),
                    info->name);
    return outcome;
}

static PyObject *objects_by_name(const owp_overload *overload, const owp_binding *binding) {
    PyObject *objects = PyDict_New();
    for (size_t i = 0; objects && i < overload->parameter_count; i++)
        if (binding->objects[i] &&
            PyDict_SetItem(objects, overload->parameters[i].name, binding->objects[i]) < 0)
            Py_CLEAR(objects);
    return objects;
}

owp_outcome owp_rebind(const owp_overload *overload, size_t index, PyObject *object,
                       owp_binding *binding) {
    for (size_t k = 0; k < binding->keyword_count; k++)
        if (binding->keywords[k].name == overload->parameters[index].info->name)
            binding->keywords[k] = binding->keywords[--binding->keyword_count];
    binding->objects[index] = object;
    return convert(overload, index, binding, NULL);
}

/* The mask of a NumPy masked array becomes an argument, or else a warning. */
__attribute__((noinline)) static owp_outcome apply_masks(const owp_overload *overload,
                                                         owp_binding *binding) {
    PyObject *changes =
        owp_delegate("opweave._masked", "arguments_for_masks", "(sN)",
                     ow_operator_name(overload->op), objects_by_name(overload, binding));
    if (!changes || !owp_arena_defer(&binding->conversion.arena, owp_release_object, changes))
        return OWP_RAISED;
    owp_outcome outcome = OWP_DONE;
    for (size_t i = 0; i < overload->parameter_count && outcome == OWP_DONE; i++) {
        PyObject *object = PyDict_GetItem(changes, overload->parameters[i].name);
        if (object)
            outcome = owp_rebind(overload, i, object, binding);
    }
    return outcome;
}

owp_outcome owp_bind(const owp_overload *overload, owp_arguments arguments, owp_binding *binding,
                     PyObject **reason) {
    const size_t count = overload->parameter_count, positional = overload->positional_count;
    const size_t size = positional * sizeof(ow_value) + (count - positional) * sizeof(ow_keyword) +
                        count * sizeof(PyObject *);
    binding->positional = owp_arena_take(&binding->conversion.arena, size);
    if (!binding->positional)
        return OWP_RAISED;
    binding->keywords = (ow_keyword *)(binding->positional + positional);
    binding->objects = (PyObject **)(binding->keywords + (count - positional));
    binding->keyword_count = 0;
    binding->conversion.max_elements = 0;
    binding->conversion.written = NULL;
    binding->conversion.returns_alias = overload->returns_alias && !arguments.infers;
    binding->conversion.infers = arguments.infers;
    binding->conversion.has_masked_array = false;
    binding->conversion.has_kernel_output = false;

    owp_outcome outcome = assign_objects(overload, arguments, binding->objects, reason);
    for (size_t i = 0; i < count && outcome == OWP_DONE; i++)
        outcome = convert(overload, i, binding, reason);
    if (binding->conversion.has_masked_array && outcome == OWP_DONE)
        return apply_masks(overload, binding);
    return outcome;
}
