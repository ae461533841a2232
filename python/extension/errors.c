/* Statuses as exceptions. The classes are in errors.py. */
#include "core.h"

static const char *const class_names[] = {
    [OW_OK] = "Error",
    [OW_ERROR_ARGUMENT] = "ArgumentError",
    [OW_ERROR_TYPE] = "ArgumentTypeError",
    [OW_ERROR_SHAPE] = "ShapeError",
    [OW_ERROR_INDEX] = "OutOfRangeError",
    [OW_ERROR_OVERFLOW] = "UnrepresentableError",
    [OW_ERROR_ZERO_DIVISION] = "ZeroDivisorError",
    [OW_ERROR_UNSUPPORTED] = "UnsupportedError",
    [OW_ERROR_NOT_FOUND] = "NotFoundError",
    [OW_ERROR_OVERLAP] = "OverlapError",
    [OW_ERROR_READ_ONLY] = "ReadOnlyError",
    [OW_ERROR_FIXED_STORAGE] = "FixedStorageError",
    [OW_ERROR_OUT_OF_MEMORY] = "OutOfMemoryError",
    [OW_ERROR_DEVICE] = "DeviceError",
    [OW_ERROR_DATA_DEPENDENT] = "DataDependentError",
};

static PyObject *classes[OWP_COUNT(class_names)];
PyObject *owp_exchange_error;

bool owp_load_errors(void) {
    PyObject *errors = PyImport_ImportModule("opweave.errors");
    if (!errors)
        return false;
    owp_exchange_error = PyObject_GetAttrString(errors, "ExchangeError");
    for (size_t i = 0; i < OWP_COUNT(classes) && !PyErr_Occurred(); i++)
        classes[i] = PyObject_GetAttrString(errors, class_names[i]);
    Py_DECREF(errors);
    return !PyErr_Occurred();
}

PyObject *owp_error_class(ow_status status) {
    return classes[(size_t)status < OWP_COUNT(classes) ? status : OW_OK];
}

PyObject *owp_raise(ow_status status) {
    return PyErr_Format(owp_error_class(status), "%s", ow_last_error());
}

bool owp_check(ow_status status) {
    if (status != OW_OK)
        owp_raise(status);
    return status == OW_OK;
}

static PyObject *take_exception(void) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return exception;
}

/* PyTorch's C++ errors go on with a stack trace, which is left to the cause. */
static PyObject *first_line(PyObject *exception) {
    PyObject *text = PyObject_Str(exception);
    const Py_ssize_t end = text ? PyUnicode_FindChar(text, '\n', 0, PY_SSIZE_T_MAX, 1) : -1;
    if (end < 0)
        return text;
    PyObject *line = PyUnicode_Substring(text, 0, end);
    Py_DECREF(text);
    return line;
}

void owp_explain(PyObject *fallback, const char *prefix_format, ...) {
    if (!PyErr_ExceptionMatches(PyExc_Exception))
        return; /* KeyboardInterrupt and its kind pass as they are */
    const bool is_ours = PyErr_ExceptionMatches(classes[OW_OK]);
    PyObject *original = take_exception();
    PyObject *type = is_ours ? (PyObject *)Py_TYPE(original) : fallback;

    va_list values;
    va_start(values, prefix_format);
    PyObject *prefix = PyUnicode_FromFormatV(prefix_format, values);
    va_end(values);
    PyObject *line = prefix ? first_line(original) : NULL;
    PyObject *message = line ? PyUnicode_FromFormat("%U: %U", prefix, line) : NULL;
    PyObject *explained = message ? PyObject_CallFunctionObjArgs(type, message, NULL) : NULL;
    if (explained) {
        PyException_SetCause(explained,
                             is_ours ? PyException_GetCause(original) : Py_NewRef(original));
        PyErr_SetObject(type, explained);
    }
    Py_XDECREF(explained);
    Py_XDECREF(message);
    Py_XDECREF(line);
    Py_XDECREF(prefix);
    Py_DECREF(original);
}

PyObject *owp_type_name(PyObject *object) {
    if (object == Py_None)
        return PyUnicode_FromString("None");
    return PyObject_GetAttrString((PyObject *)Py_TYPE(object), "__name__");
}
