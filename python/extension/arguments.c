/* Converts a Python object to a value of a parameter's type. */
#include "core.h"

#include <math.h>

/* These are functions of _conversions.py, and give None for what is not of their kind. */
static PyObject *plain_number, *dtype_name, *device_pair, *stream_handle, *layout_number,
    *memory_format_number;

bool owp_load_conversions(void) {
    PyObject *module = PyImport_ImportModule("opweave._conversions");
    if (!module)
        return false;
    const struct {
        const char *name;
        PyObject **function;
    } wanted[] = {
        {"plain_number", &plain_number},   {"dtype_name", &dtype_name},
        {"device_pair", &device_pair},     {"stream_handle", &stream_handle},
        {"layout_number", &layout_number}, {"memory_format_number", &memory_format_number},
    };
    for (size_t i = 0; i < OWP_COUNT(wanted) && !PyErr_Occurred(); i++)
        *wanted[i].function = PyObject_GetAttrString(module, wanted[i].name);
    Py_DECREF(module);
    return !PyErr_Occurred();
}

static const struct {
    const char *expectation;
    ow_type item; /* of a list */
    size_t item_size;
} types[] = {
    [OW_TYPE_TENSOR] = {.expectation = "a tensor"},
    [OW_TYPE_SCALAR] = {.expectation = "a number"},
    [OW_TYPE_BOOL] = {.expectation = "a bool"},
    [OW_TYPE_INT] = {.expectation = "an int"},
    [OW_TYPE_FLOAT] = {.expectation = "a float"},
    [OW_TYPE_STRING] = {.expectation = "a str"},
    [OW_TYPE_DTYPE] = {.expectation = "a dtype"},
    [OW_TYPE_DEVICE] = {.expectation = "a device"},
    [OW_TYPE_STREAM] = {.expectation = "a stream"},
    [OW_TYPE_LAYOUT] = {.expectation = "a layout"},
    [OW_TYPE_MEMORY_FORMAT] = {.expectation = "a memory format"},
    [OW_TYPE_TENSORS] = {"a list of tensors", OW_TYPE_TENSOR, sizeof(ow_tensor *)},
    [OW_TYPE_SCALARS] = {"a list of numbers", OW_TYPE_SCALAR, sizeof(ow_scalar)},
    [OW_TYPE_BOOLS] = {"a list of bools", OW_TYPE_BOOL, sizeof(bool)},
    [OW_TYPE_INTS] = {"a list of ints", OW_TYPE_INT, sizeof(int64_t)},
    [OW_TYPE_FLOATS] = {"a list of floats", OW_TYPE_FLOAT, sizeof(double)},
    [OW_TYPE_STRINGS] = {"a list of strs", OW_TYPE_STRING, sizeof(const char *)},
};

const char *owp_expectation(ow_type type) { return types[type].expectation; }

static owp_outcome done_unless_raised(void) { return PyErr_Occurred() ? OWP_RAISED : OWP_DONE; }

static owp_outcome ask(PyObject *function, PyObject *object, PyObject **answer) {
    *answer = PyObject_CallFunctionObjArgs(function, object, NULL);
    if (*answer != Py_None)
        return *answer ? OWP_DONE : OWP_RAISED;
    Py_DECREF(Py_None);
    return OWP_MISMATCH;
}

static owp_outcome ask_for_integer(PyObject *function, PyObject *object, uint64_t *integer) {
    PyObject *answer;
    const owp_outcome outcome = ask(function, object, &answer);
    if (outcome != OWP_DONE)
        return outcome;
    *integer = PyLong_AsUnsignedLongLong(answer);
    Py_DECREF(answer);
    return done_unless_raised();
}

static owp_outcome too_large(const char *what) {
    PyErr_Format(owp_error_class(OW_ERROR_OVERFLOW), "the integer does not fit in %s", what);
    return OWP_RAISED;
}

static owp_outcome from_integer(PyObject *object, ow_type type, ow_value *value) {
    if (type == OW_TYPE_FLOAT) {
        value->as.real = PyLong_AsDouble(object);
        return PyErr_Occurred() ? too_large("a double") : OWP_DONE;
    }
    int overflow;
    const int64_t integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (type == OW_TYPE_INT) {
        value->as.integer = integer;
        return overflow ? too_large("int64") : OWP_DONE;
    }
    value->as.scalar = overflow ? ow_uint(PyLong_AsUnsignedLongLong(object)) : ow_int(integer);
    return overflow && PyErr_Occurred() ? too_large("int64 or uint64") : OWP_DONE;
}

/* A bool is no int here, so that a flag in the wrong place is not taken for a dimension. */
static owp_outcome from_plain_number(PyObject *object, ow_type type, ow_value *value) {
    const bool is_bool = PyBool_Check(object), is_true = object == Py_True;
    if (is_bool ? type == OW_TYPE_INT : type == OW_TYPE_BOOL)
        return OWP_MISMATCH;
    if (is_bool && type == OW_TYPE_BOOL)
        value->as.boolean = is_true;
    else if (is_bool && type == OW_TYPE_SCALAR)
        value->as.scalar = ow_bool(is_true);
    else if (PyLong_CheckExact(object) || PyLong_Check(object))
        return from_integer(object, type, value);
    else if (type == OW_TYPE_FLOAT && PyFloat_Check(object))
        value->as.real = PyFloat_AsDouble(object);
    else if (type == OW_TYPE_SCALAR && PyFloat_Check(object))
        value->as.scalar = ow_float(PyFloat_AsDouble(object));
    else if (type == OW_TYPE_SCALAR && PyComplex_Check(object))
        value->as.scalar =
            ow_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
    else
        return OWP_MISMATCH;
    return OWP_DONE;
}

/* Arrays convert to numbers, and NumPy's scalars have buffers, but no object is taken for both.
 * The test for a length settles nearly every array without a look-up by name. */
static bool looks_like_a_number(PyObject *object) {
    if (PyType_GetSlot(Py_TYPE(object), Py_mp_length) || !PyNumber_Check(object))
        return false;
    return PyFloat_Check(object) || PyLong_Check(object) ||
           !PyObject_HasAttrString(object, "__dlpack__");
}

static owp_outcome to_number(PyObject *object, ow_type type, ow_value *value) {
    owp_outcome outcome = from_plain_number(object, type, value);
    if (outcome != OWP_MISMATCH || PyBool_Check(object) || !looks_like_a_number(object))
        return outcome;
    PyObject *plain;
    outcome = ask(plain_number, object, &plain);
    if (outcome == OWP_DONE) {
        outcome = from_plain_number(plain, type, value);
        Py_DECREF(plain);
    }
    return outcome;
}

static owp_outcome to_string(PyObject *object, const char **string) {
    if (!PyUnicode_Check(object))
        return OWP_MISMATCH;
    Py_ssize_t size;
    *string = PyUnicode_AsUTF8AndSize(object, &size);
    if (*string && strlen(*string) != (size_t)size)
        PyErr_Format(owp_error_class(OW_ERROR_ARGUMENT), "%R holds a null character", object);
    return done_unless_raised();
}

static owp_outcome dtype_from_name(PyObject *object, ow_dtype *dtype) {
    const char *name;
    const owp_outcome outcome = to_string(object, &name);
    return outcome != OWP_DONE || owp_check(ow_dtype_from_name(name, dtype)) ? outcome : OWP_RAISED;
}

owp_outcome owp_to_dtype(PyObject *object, ow_dtype *dtype) {
    if (PyUnicode_Check(object))
        return dtype_from_name(object, dtype);
    PyObject *name;
    owp_outcome outcome = ask(dtype_name, object, &name);
    if (outcome == OWP_DONE) {
        outcome = dtype_from_name(name, dtype);
        Py_DECREF(name);
    }
    return outcome;
}

owp_outcome owp_to_device(PyObject *object, ow_device *device) {
    PyObject *pair;
    const owp_outcome outcome = ask(device_pair, object, &pair);
    if (outcome != OWP_DONE)
        return outcome;
    int type, index;
    if (PyArg_ParseTuple(pair, "ii", &type, &index))
        *device = (ow_device){(ow_device_type)type, index};
    Py_DECREF(pair);
    return done_unless_raised();
}

static void release_tensor(void *tensor) { ow_tensor_release(tensor); }
static void release_object(void *object) { Py_DECREF((PyObject *)object); }

static void weigh(owp_conversion *conversion, double elements) {
    if (elements > conversion->weight)
        conversion->weight = elements;
}

/* Any call on a card may have to wait for it. */
static void weigh_tensor(owp_conversion *conversion, const ow_tensor *tensor) {
    const bool is_on_cpu = ow_tensor_device(tensor).type == OW_DEVICE_CPU;
    weigh(conversion, is_on_cpu ? (double)ow_tensor_numel(tensor) + 1 : INFINITY);
}

static owp_outcome to_tensor(PyObject *object, owp_conversion *conversion, ow_tensor **tensor) {
    if (owp_is_tensor(object)) {
        *tensor = owp_handle(object);
    } else {
        if (looks_like_a_number(object))
            return OWP_MISMATCH;
        const owp_outcome outcome = owp_import(object, &conversion->arena, tensor);
        if (outcome != OWP_DONE)
            return outcome;
        if (!owp_arena_defer(&conversion->arena, release_tensor, *tensor))
            return OWP_RAISED;
    }
    weigh_tensor(conversion, *tensor);
    return OWP_DONE;
}

static owp_outcome to_single(PyObject *object, ow_type type, owp_conversion *conversion,
                             ow_value *value) {
    value->type = type;
    conversion->misfit = object;
    uint64_t number = 0;
    owp_outcome outcome;
    switch (type) {
    case OW_TYPE_TENSOR: return to_tensor(object, conversion, &value->as.tensor);
    case OW_TYPE_STRING: return to_string(object, &value->as.string);
    case OW_TYPE_DTYPE: return owp_to_dtype(object, &value->as.dtype);
    case OW_TYPE_DEVICE:
        weigh(conversion, INFINITY);
        return owp_to_device(object, &value->as.device);
    case OW_TYPE_STREAM:
        outcome = ask_for_integer(stream_handle, object, &number);
        value->as.stream = owp_stream_of(number);
        return outcome;
    case OW_TYPE_LAYOUT:
        outcome = ask_for_integer(layout_number, object, &number);
        value->as.layout = (ow_layout)number;
        return outcome;
    case OW_TYPE_MEMORY_FORMAT:
        outcome = ask_for_integer(memory_format_number, object, &number);
        value->as.memory_format = (ow_memory_format)number;
        return outcome;
    default: return to_number(object, type, value);
    }
}

/* Sizes and widths can make a large result of a small tensor. */
static void weigh_ints(owp_conversion *conversion, ow_ints ints) {
    double product = 1;
    for (size_t i = 0; i < ints.size; i++)
        product *= ints.data[i] > 1 ? (double)ints.data[i] : 1;
    weigh(conversion, product);
}

/* A tuple of plain ints, as shapes nearly always are. False leaves it to to_list. */
static bool to_plain_ints(PyObject *tuple, owp_conversion *conversion, ow_value *value) {
    const size_t size = (size_t)Py_SIZE(tuple);
    int64_t *items = owp_arena_take_room(&conversion->arena, size * sizeof *items);
    for (size_t i = 0; items && i < size; i++) {
        PyObject *object = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        int overflow = 1;
        if (PyLong_CheckExact(object))
            items[i] = PyLong_AsLongLongAndOverflow(object, &overflow);
        if (overflow)
            return false;
    }
    value->type = OW_TYPE_INTS;
    value->as.ints = (ow_ints){items, items ? size : 0};
    weigh_ints(conversion, value->as.ints);
    return items != NULL;
}

static owp_outcome to_list(PyObject *tuple, const ow_parameter *parameter,
                           owp_conversion *conversion, ow_value *value) {
    const size_t size = (size_t)PyTuple_Size(tuple), item_size = types[parameter->type].item_size;
    char *items = owp_arena_take(&conversion->arena, size * item_size);
    if (!items)
        return OWP_RAISED;
    for (size_t i = 0; i < size; i++) {
        PyObject *object = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        ow_value item = {.as.tensor = NULL};
        if (object != Py_None || !parameter->has_optional_items) {
            const owp_outcome outcome =
                to_single(object, types[parameter->type].item, conversion, &item);
            if (outcome != OWP_DONE)
                return outcome;
        }
        memcpy(items + i * item_size, &item.as, item_size);
    }
    /* Every list has the layout of ow_ints. */
    *value = (ow_value){parameter->type, .as.ints = {(const int64_t *)items, size}};
    if (parameter->type == OW_TYPE_INTS)
        weigh_ints(conversion, value->as.ints);
    return OWP_DONE;
}

__attribute__((noinline)) static owp_outcome to_any(PyObject *object, const ow_parameter *parameter,
                                                    owp_conversion *conversion, ow_value *value) {
    conversion->misfit = object;
    if (object == Py_None) {
        value->type = OW_TYPE_NONE;
        return parameter->is_optional ? OWP_DONE : OWP_MISMATCH;
    }
    const ow_type item = types[parameter->type].item;
    if (item == OW_TYPE_NONE)
        return to_single(object, parameter->type, conversion, value);
    if (PyTuple_CheckExact(object) || PyTuple_Check(object))
        return to_list(object, parameter, conversion, value);
    if (PyList_Check(object)) {
        /* Another thread may change the list during the call; the tuple keeps its items alive. */
        PyObject *tuple = PyList_AsTuple(object);
        if (!tuple || !owp_arena_defer(&conversion->arena, release_object, tuple))
            return OWP_RAISED;
        return to_list(tuple, parameter, conversion, value);
    }
    /* The library repeats one number for a list of fixed length. */
    const bool repeats = item == OW_TYPE_INT || item == OW_TYPE_FLOAT || item == OW_TYPE_BOOL;
    return parameter->length && repeats ? to_single(object, item, conversion, value) : OWP_MISMATCH;
}

owp_outcome owp_to_value(PyObject *object, const ow_parameter *parameter,
                         owp_conversion *conversion, ow_value *value) {
    if (parameter->type == OW_TYPE_TENSOR && owp_is_tensor(object)) {
        value->type = OW_TYPE_TENSOR;
        value->as.tensor = owp_handle(object);
        weigh_tensor(conversion, value->as.tensor);
        return OWP_DONE;
    }
    if (parameter->type == OW_TYPE_INTS && PyTuple_CheckExact(object) &&
        to_plain_ints(object, conversion, value))
        return OWP_DONE;
    return to_any(object, parameter, conversion, value);
}
