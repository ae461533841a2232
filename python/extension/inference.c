/* opweave.TensorSpec, which stands for the library's placeholders. */
#include "core.h"

enum { SHAPE, DTYPE, DEVICE, STRIDES, FIELD_COUNT };

/* Borrowed; NULL after an exception. */
static PyObject *spec_class(void) {
    static PyObject *found;
    PyObject *module = found ? NULL : PyImport_ImportModule("opweave._specs");
    if (module)
        found = PyObject_GetAttrString(module, "TensorSpec");
    Py_XDECREF(module);
    return found;
}

bool owp_is_spec(PyObject *object) {
    return PyTuple_Check(object) && (PyObject *)Py_TYPE(object) == spec_class() &&
           PyTuple_Size(object) == FIELD_COUNT;
}

static bool read_field(PyObject *spec, int field, const ow_parameter *parameter,
                       owp_conversion *conversion, ow_value *value) {
    PyObject *object = PyTuple_GetItem(spec, field);
    const owp_outcome outcome = owp_to_value(object, parameter, conversion, value);
    if (outcome == OWP_MISMATCH)
        PyErr_Format(owp_error_class(OW_ERROR_TYPE), "the %s of a TensorSpec must be %s, not %R",
                     parameter->name, owp_expectation(parameter->type), object);
    return outcome == OWP_DONE;
}

owp_outcome owp_to_placeholder(PyObject *spec, owp_conversion *conversion, ow_tensor **tensor) {
    static const ow_parameter fields[FIELD_COUNT] = {
        [SHAPE] = {.name = "shape", .type = OW_TYPE_INTS},
        [DTYPE] = {.name = "dtype", .type = OW_TYPE_DTYPE},
        [DEVICE] = {.name = "device", .type = OW_TYPE_DEVICE},
        [STRIDES] = {.name = "strides", .type = OW_TYPE_INTS, .is_optional = true},
    };
    ow_value values[FIELD_COUNT];
    for (int i = 0; i < FIELD_COUNT; i++)
        if (!read_field(spec, i, &fields[i], conversion, &values[i]))
            return OWP_RAISED;
    const ow_ints *strides = values[STRIDES].type == OW_TYPE_NONE ? NULL : &values[STRIDES].as.ints;
    const bool is_made =
        owp_check(ow_tensor_placeholder(values[DTYPE].as.dtype, values[SHAPE].as.ints, strides,
                                        values[DEVICE].as.device, tensor)) &&
        owp_arena_defer(&conversion->arena, owp_release_tensor, *tensor);
    return is_made ? OWP_DONE : OWP_RAISED;
}

static PyObject *spec_of(const ow_tensor *tensor) {
    if (!tensor)
        return Py_NewRef(Py_None);
    PyObject *class = spec_class();
    PyObject *fields = class ? Py_BuildValue("(NsNN)", owp_from_ints(ow_tensor_shape(tensor)),
                                             ow_dtype_name(ow_tensor_dtype(tensor)),
                                             owp_from_device(ow_tensor_device(tensor)),
                                             owp_from_ints(ow_tensor_strides(tensor)))
                             : NULL;
    PyObject *spec = fields ? owp_new_named_tuple(class, fields) : NULL;
    Py_XDECREF(fields);
    return spec;
}

static PyObject *specs_of(const ow_tensor_list *tensors) {
    const size_t size = ow_tensor_list_size(tensors);
    PyObject *list = PyList_New((Py_ssize_t)size);
    for (size_t i = 0; list && i < size; i++) {
        PyObject *item = spec_of(ow_tensor_list_get(tensors, i));
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

PyObject *owp_from_inferred(ow_value *value) {
    PyObject *described = value->type == OW_TYPE_TENSOR        ? spec_of(value->as.tensor)
                          : value->type == OW_TYPE_TENSOR_LIST ? specs_of(value->as.tensor_list)
                                                               : Py_NewRef(Py_None);
    ow_value_release(value);
    return described;
}
