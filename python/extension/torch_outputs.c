/* Lets PyTorch allocate a kernel's results, which then need no copy. */
#include "core.h"

static PyObject *allocate_as(PyObject *allocate, const ow_tensor *placeholder) {
    if (!placeholder)
        return Py_NewRef(Py_None);
    const ow_device device = ow_tensor_device(placeholder);
    return PyObject_CallFunction(allocate, "NNsi", owp_from_ints(ow_tensor_shape(placeholder)),
                                 owp_from_ints(ow_tensor_strides(placeholder)),
                                 ow_dtype_name(ow_tensor_dtype(placeholder)),
                                 device.type == OW_DEVICE_CPU ? -1 : (int)device.index);
}

static PyObject *allocate_all(PyObject *allocate, const ow_value *placeholders, size_t count) {
    if (count == 1)
        return allocate_as(allocate, placeholders->as.tensor);
    PyObject *outputs = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; outputs && i < count; i++) {
        PyObject *output = allocate_as(allocate, placeholders[i].as.tensor);
        if (!output || PyTuple_SetItem(outputs, (Py_ssize_t)i, output) < 0)
            Py_CLEAR(outputs);
    }
    return outputs;
}

PyObject *owp_run_into_new_outputs(const owp_overload *overload, owp_binding *binding,
                                   PyObject *allocate) {
    const size_t count = overload->result_count;
    ow_value *placeholders = owp_arena_take(&binding->conversion.arena, count * sizeof(ow_value));
    if (!placeholders)
        return NULL;
    if (!ow_operator_has_out(overload->op) ||
        ow_operator_infer(overload->op, binding->positional, overload->positional_count,
                          binding->keywords, binding->keyword_count, placeholders, count) != OW_OK)
        return owp_run(overload, binding);

    PyObject *outputs = allocate_all(allocate, placeholders, count);
    for (size_t i = 0; i < count; i++)
        ow_value_release(&placeholders[i]);
    const bool is_bound = outputs && owp_rebind(overload, overload->parameter_count - 1, outputs,
                                                binding) == OWP_DONE;
    PyObject *nothing = is_bound ? owp_run(overload, binding) : NULL;
    if (!nothing)
        Py_CLEAR(outputs);
    Py_XDECREF(nothing);
    return outputs;
}
