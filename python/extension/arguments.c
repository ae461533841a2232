/* Converts a Python object to a value of a parameter's type. */
#include "core.h"

#include <math.h>

/* These are functions of _conversions.py, and give None for what is not of their kind. */
static PyObject *dtype_name, *device_pair, *stream_handle, *layout_number, *memory_format_number;

/* Dictionaries of what the first two have answered, since asking takes longer than a small call. */
static PyObject *dtype_names, *device_pairs;
enum { MOST_REMEMBERED = 256 };

bool owp_load_conversions(void) {
    PyObject *module = PyImport_ImportModule("opweave._conversions");
    if (!module)
        return false;
    const struct {
        const char *name;
        PyObject **function;
    } wanted[] = {
        {"dtype_name", &dtype_name},
        {"device_pair", &device_pair},
        {"stream_handle", &stream_handle},
        {"layout_number", &layout_number},
        {"memory_format_number", &memory_format_number},
    };
    for (size_t i = 0; i < OWP_COUNT(wanted) && !PyErr_Occurred(); i++)
        *wanted[i].function = PyObject_GetAttrString(module, wanted[i].name);
    Py_DECREF(module);
    return !PyErr_Occurred() && (dtype_names = PyDict_New()) && (device_pairs = PyDict_New());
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
    [OW_TYPE_GENERATOR] = {.expectation = "an opweave.Generator"},
    [OW_TYPE_TENSORS] = {"a list of tensors", OW_TYPE_TENSOR, sizeof(ow_tensor *)},
    [OW_TYPE_SCALARS] = {"a list of numbers", OW_TYPE_SCALAR, sizeof(ow_scalar)},
    [OW_TYPE_BOOLS] = {"a list of bools", OW_TYPE_BOOL, sizeof(bool)},
    [OW_TYPE_INTS] = {"a list of ints", OW_TYPE_INT, sizeof(int64_t)},
    [OW_TYPE_FLOATS] = {"a list of floats", OW_TYPE_FLOAT, sizeof(double)},
    [OW_TYPE_STRINGS] = {"a list of strs", OW_TYPE_STRING, sizeof(const char *)},
};

const char *owp_expectation(ow_type type) { return types[type].expectation; }

static owp_outcome done_unless_raised(void) { return PyErr_Occurred() ? OWP_RAISED : OWP_DONE; }

static owp_outcome interpret(PyObject *function, PyObject *object, PyObject **answer) {
    *answer = PyObject_CallFunctionObjArgs(function, object, NULL);
    if (*answer != Py_None)
        return *answer ? OWP_DONE : OWP_RAISED;
    Py_DECREF(Py_None);
    return OWP_MISMATCH;
}

/* What cannot be hashed is asked about each time. */
static owp_outcome interpret_once(PyObject *function, PyObject *answers, PyObject *object,
                                  PyObject **answer) {
    if ((*answer = Py_XNewRef(PyDict_GetItemWithError(answers, object))))
        return OWP_DONE;
    PyErr_Clear();
    const owp_outcome outcome = interpret(function, object, answer);
    if (outcome == OWP_DONE && PyDict_Size(answers) < MOST_REMEMBERED &&
        PyDict_SetItem(answers, object, *answer) < 0)
        PyErr_Clear();
    return outcome;
}

static owp_outcome interpret_as_integer(PyObject *function, PyObject *object, uint64_t *integer) {
    PyObject *answer;
    const owp_outcome outcome = interpret(function, object, &answer);
    if (outcome != OWP_DONE)
        return outcome;
    *integer = PyLong_AsUnsignedLongLong(answer);
    Py_DECREF(answer);
    return done_unless_raised();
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
    owp_outcome outcome = interpret_once(dtype_name, dtype_names, object, &name);
    if (outcome == OWP_DONE) {
        outcome = dtype_from_name(name, dtype);
        Py_DECREF(name);
    }
    return outcome;
}

owp_outcome owp_to_device(PyObject *object, ow_device *device) {
    PyObject *pair;
    const owp_outcome outcome = interpret_once(device_pair, device_pairs, object, &pair);
    if (outcome != OWP_DONE)
        return outcome;
    int type, index;
    if (PyArg_ParseTuple(pair, "ii", &type, &index))
        *device = (ow_device){(ow_device_type)type, index};
    Py_DECREF(pair);
    return done_unless_raised();
}

static void note_elements(owp_conversion *conversion, double elements) {
    if (elements > conversion->max_elements)
        conversion->max_elements = elements;
}

/* Any call on a card may have to wait for it. */
static void note_tensor(owp_conversion *conversion, const ow_tensor *tensor) {
    const bool is_on_cpu = ow_tensor_device(tensor).type == OW_DEVICE_CPU;
    note_elements(conversion, is_on_cpu ? (double)ow_tensor_numel(tensor) + 1 : INFINITY);
}

static bool note_write(owp_conversion *conversion, const ow_tensor *tensor) {
    PyObject *counter = owp_version_counter(tensor);
    if (!counter)
        return true;
    owp_written *written = owp_arena_take(&conversion->arena, sizeof *written);
    if (written) {
        *written = (owp_written){conversion->written, counter};
        conversion->written = written;
    }
    return written != NULL;
}

/* Where nothing is masked, NumPy's `x.mask` and `~x.mask` are scalars. */
static bool is_scalar_mask(PyObject *object, const ow_parameter *parameter) {
    return (strcmp(parameter->name, "mask") == 0 || strcmp(parameter->name, "condition") == 0) &&
           owp_is_instance(object, "numpy", "bool_");
}

static owp_outcome import_tensor(PyObject *object, const ow_parameter *parameter,
                                 owp_conversion *conversion, ow_tensor **tensor) {
    if (conversion->infers && owp_is_spec(object))
        return owp_to_placeholder(object, conversion, tensor);
    if (conversion->is_kernel) {
        conversion->has_kernel_output |= parameter->is_written;
        return owp_borrow_for_kernel(object, parameter, &conversion->arena, tensor);
    }
    if (owp_is_number(object) && !is_scalar_mask(object, parameter))
        return OWP_MISMATCH;
    const owp_access unwritten = conversion->returns_alias ? OWP_VIEW : OWP_READ;
    const owp_outcome outcome = owp_import(object, parameter->is_written ? OWP_WRITE : unwritten,
                                           &conversion->arena, tensor);
    if (outcome != OWP_DONE)
        return outcome;
    conversion->has_masked_array |= owp_is_masked_array(object);
    return owp_arena_defer(&conversion->arena, owp_release_tensor, *tensor) ? OWP_DONE : OWP_RAISED;
}

static owp_outcome to_tensor(PyObject *object, const ow_parameter *parameter,
                             owp_conversion *conversion, ow_tensor **tensor) {
    if (owp_is_tensor(object)) {
        *tensor = owp_handle(object);
    } else {
        const owp_outcome outcome = import_tensor(object, parameter, conversion, tensor);
        if (outcome != OWP_DONE)
            return outcome;
    }
    note_tensor(conversion, *tensor);
    return !parameter->is_written || note_write(conversion, *tensor) ? OWP_DONE : OWP_RAISED;
}

/* The parameter's value, or an item of it. */
static owp_outcome to_single(PyObject *object, const ow_parameter *parameter, ow_type type,
                             owp_conversion *conversion, ow_value *value) {
    value->type = type;
    conversion->rejected = object;
    uint64_t number = 0;
    owp_outcome outcome;
    switch (type) {
    case OW_TYPE_TENSOR: return to_tensor(object, parameter, conversion, &value->as.tensor);
    case OW_TYPE_STRING: return to_string(object, &value->as.string);
    case OW_TYPE_DTYPE: return owp_to_dtype(object, &value->as.dtype);
    case OW_TYPE_GENERATOR: return owp_to_generator(object, &value->as.generator);
    case OW_TYPE_DEVICE:
        note_elements(conversion, INFINITY);
        return owp_to_device(object, &value->as.device);
    case OW_TYPE_STREAM:
        outcome = interpret_as_integer(stream_handle, object, &number);
        value->as.stream = owp_stream_of(number);
        return outcome;
    case OW_TYPE_LAYOUT:
        outcome = interpret_as_integer(layout_number, object, &number);
        value->as.layout = (ow_layout)number;
        return outcome;
    case OW_TYPE_MEMORY_FORMAT:
        outcome = interpret_as_integer(memory_format_number, object, &number);
        value->as.memory_format = (ow_memory_format)number;
        return outcome;
    default: return owp_to_number(object, type, value);
    }
}

/* Sizes and widths can make a large result of a small tensor. */
static void note_ints(owp_conversion *conversion, ow_ints ints) {
    double product = 1;
    for (size_t i = 0; i < ints.size; i++)
        product *= ints.data[i] > 1 ? (double)ints.data[i] : 1;
    note_elements(conversion, product);
}

/* A tuple of plain ints, as shapes nearly always are. False leaves it to to_list. */
static bool to_plain_ints(PyObject *tuple, owp_conversion *conversion, ow_value *value) {
    const size_t size = (size_t)Py_SIZE(tuple);
    int64_t *items = owp_arena_take_stack(&conversion->arena, size * sizeof *items);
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
    note_ints(conversion, value->as.ints);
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
                to_single(object, parameter, types[parameter->type].item, conversion, &item);
            if (outcome != OWP_DONE)
                return outcome;
        }
        memcpy(items + i * item_size, &item.as, item_size);
    }
    /* Every list has the layout of ow_ints. */
    *value = (ow_value){parameter->type, .as.ints = {(const int64_t *)items, size}};
    if (parameter->type == OW_TYPE_INTS)
        note_ints(conversion, value->as.ints);
    return OWP_DONE;
}

__attribute__((noinline)) static owp_outcome to_any(PyObject *object, const ow_parameter *parameter,
                                                    owp_conversion *conversion, ow_value *value) {
    conversion->rejected = object;
    if (object == Py_None) {
        value->type = OW_TYPE_NONE;
        return parameter->is_optional ? OWP_DONE : OWP_MISMATCH;
    }
    const ow_type item = types[parameter->type].item;
    if (item == OW_TYPE_NONE)
        return to_single(object, parameter, parameter->type, conversion, value);
    if (PyTuple_CheckExact(object) || PyTuple_Check(object))
        return to_list(object, parameter, conversion, value);
    if (PyList_Check(object)) {
        /* Another thread may change the list during the call; the tuple keeps its items alive. */
        PyObject *tuple = PyList_AsTuple(object);
        if (!tuple || !owp_arena_defer(&conversion->arena, owp_release_object, tuple))
            return OWP_RAISED;
        return to_list(tuple, parameter, conversion, value);
    }
    /* The library repeats one number for a list of fixed length. */
    const bool repeats = item == OW_TYPE_INT || item == OW_TYPE_FLOAT || item == OW_TYPE_BOOL;
    return parameter->length && repeats ? to_single(object, parameter, item, conversion, value)
                                        : OWP_MISMATCH;
}

owp_outcome owp_to_value(PyObject *object, const ow_parameter *parameter,
                         owp_conversion *conversion, ow_value *value) {
    if (parameter->type == OW_TYPE_TENSOR && owp_is_tensor(object) && !parameter->is_written) {
        value->type = OW_TYPE_TENSOR;
        value->as.tensor = owp_handle(object);
        note_tensor(conversion, value->as.tensor);
        return OWP_DONE;
    }
    if (parameter->type == OW_TYPE_INTS && PyTuple_CheckExact(object) &&
        to_plain_ints(object, conversion, value))
        return OWP_DONE;
    return to_any(object, parameter, conversion, value);
}
