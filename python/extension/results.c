/* Converts the library's values to Python objects. */
#include "core.h"

PyObject *owp_from_scalar(ow_scalar scalar) {
    switch (scalar.kind) {
    case OW_SCALAR_BOOL: return PyBool_FromLong(scalar.as.boolean);
    case OW_SCALAR_INT: return PyLong_FromLongLong(scalar.as.integer);
    case OW_SCALAR_UINT: return PyLong_FromUnsignedLongLong(scalar.as.unsigned_integer);
    case OW_SCALAR_FLOAT: return PyFloat_FromDouble(scalar.as.real);
    case OW_SCALAR_COMPLEX: return PyComplex_FromDoubles(scalar.as.parts[0], scalar.as.parts[1]);
    default: return Py_NewRef(Py_None);
    }
}

PyObject *owp_from_device(ow_device device) {
    return device.type == OW_DEVICE_CPU ? PyUnicode_FromString("cpu")
                                        : PyUnicode_FromFormat("cuda:%d", (int)device.index);
}

PyObject *owp_from_ints(ow_ints ints) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)ints.size);
    for (size_t i = 0; tuple && i < ints.size; i++) {
        PyObject *item = PyLong_FromLongLong(ints.data[i]);
        if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *from_tensor_list(ow_tensor_list *tensors) {
    const size_t size = ow_tensor_list_size(tensors);
    PyObject *list = PyList_New((Py_ssize_t)size);
    for (size_t i = 0; list && i < size; i++) {
        PyObject *item = owp_wrap(ow_tensor_retain(ow_tensor_list_get(tensors, i)));
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    ow_tensor_list_release(tensors);
    return list;
}

PyObject *owp_from_value(ow_value *value) {
    const ow_type type = value->type;
    value->type = OW_TYPE_NONE;
    switch (type) {
    case OW_TYPE_TENSOR: return value->as.tensor ? owp_wrap(value->as.tensor) : Py_NewRef(Py_None);
    case OW_TYPE_TENSOR_LIST: return from_tensor_list(value->as.tensor_list);
    case OW_TYPE_SCALAR: return owp_from_scalar(value->as.scalar);
    case OW_TYPE_BOOL: return PyBool_FromLong(value->as.boolean);
    case OW_TYPE_INT: return PyLong_FromLongLong(value->as.integer);
    case OW_TYPE_FLOAT: return PyFloat_FromDouble(value->as.real);
    case OW_TYPE_DTYPE: return PyUnicode_FromString(ow_dtype_name(value->as.dtype));
    case OW_TYPE_DEVICE: return owp_from_device(value->as.device);
    default: return Py_NewRef(Py_None);
    }
}
