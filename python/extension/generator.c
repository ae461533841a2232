/* The Generator class. */
#include "core.h"

typedef struct generator_object {
    PyObject base;
    ow_generator *handle; /* NULL in `default_generator` */
} generator_object;

static PyTypeObject *generator_type;

static ow_generator *handle_of(PyObject *self) { return ((generator_object *)self)->handle; }

owp_outcome owp_to_generator(PyObject *object, ow_generator **generator) {
    if (Py_TYPE(object) != generator_type)
        return OWP_MISMATCH;
    *generator = handle_of(object);
    return OWP_DONE;
}

/* A converter for "O&". A negative number counts back from 2^64, as PyTorch's seeds do. */
static int as_bits(PyObject *object, void *bits) {
    if (!PyIndex_Check(object)) {
        PyErr_Format(owp_error_class(OW_ERROR_TYPE), "Generator: %R is no int", object);
        return 0;
    }
    PyObject *number = PyNumber_Index(object);
    if (!number)
        return 0;
    int overflow;
    *(uint64_t *)bits = (uint64_t)PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow)
        *(uint64_t *)bits = PyLong_AsUnsignedLongLong(number);
    Py_DECREF(number);
    if (!PyErr_Occurred())
        return 1;
    PyErr_Clear();
    PyErr_Format(owp_error_class(OW_ERROR_OVERFLOW), "Generator: %R needs more than 64 bits",
                 object);
    return 0;
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"seed", NULL};
    uint64_t seed;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&:Generator", names, as_bits, &seed))
        return NULL;
    PyObject *self = PyType_GenericAlloc(type, 0);
    if (self && !owp_check(ow_generator_new(seed, &((generator_object *)self)->handle)))
        Py_CLEAR(self);
    return self;
}

static void dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    ow_generator_release(handle_of(self));
    PyObject_Free(self);
    Py_DECREF((PyObject *)type);
}

static PyObject *repr(PyObject *self) {
    const ow_generator_state state = ow_generator_get_state(handle_of(self));
    return PyUnicode_FromFormat("<opweave.Generator, seed %llu, offset %llu>",
                                (unsigned long long)state.seed, (unsigned long long)state.offset);
}

static PyObject *initial_seed(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return PyLong_FromUnsignedLongLong(ow_generator_get_state(handle_of(self)).seed);
}

static PyObject *get_state(PyObject *self, PyObject *Py_UNUSED(unused)) {
    const ow_generator_state state = ow_generator_get_state(handle_of(self));
    return Py_BuildValue("KK", (unsigned long long)state.seed, (unsigned long long)state.offset);
}

static PyObject *with_state(PyObject *self, ow_generator_state state) {
    return owp_check(ow_generator_set_state(handle_of(self), state)) ? Py_NewRef(self) : NULL;
}

static PyObject *manual_seed(PyObject *self, PyObject *seed) {
    ow_generator_state state = {0, 0};
    return as_bits(seed, &state.seed) ? with_state(self, state) : NULL;
}

static PyObject *set_state(PyObject *self, PyObject *args) {
    ow_generator_state state;
    if (!PyArg_ParseTuple(args, "(O&O&):set_state", as_bits, &state.seed, as_bits, &state.offset))
        return NULL;
    return with_state(self, state);
}

static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return Py_BuildValue("O(i)N", generator_type, 0, get_state(self, NULL));
}

/* The thread holds a reference, so the library never has a generator that Python has freed. */
PyObject *owp_override_generator(PyObject *Py_UNUSED(module), PyObject *generator) {
    static _Thread_local PyObject *held;
    ow_generator *handle = NULL;
    if (generator != Py_None && owp_to_generator(generator, &handle) != OWP_DONE)
        return PyErr_Format(owp_error_class(OW_ERROR_TYPE), "%R is no opweave.Generator",
                            generator);
    PyObject *previous = held ? held : Py_NewRef(Py_None);
    held = generator == Py_None ? NULL : Py_NewRef(generator);
    ow_generator_override(handle);
    return previous;
}

static PyMethodDef methods[] = {
    {"manual_seed", manual_seed, METH_O,
     "manual_seed($self, seed, /)\n--\n\nStarts again from a seed, and gives the generator."},
    {"initial_seed", initial_seed, METH_NOARGS, "initial_seed($self, /)\n--\n\nThe seed."},
    {"get_state", get_state, METH_NOARGS,
     "get_state($self, /)\n--\n\nThe seed, and the number of calls that have drawn from it."},
    {"set_state", set_state, METH_VARARGS,
     "set_state($self, state, /)\n--\n\nGoes to what get_state gave, and gives the generator."},
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {"__setstate__", set_state, METH_VARARGS, NULL},
    {0},
};

bool owp_add_generators(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "Generator(seed)\n--\n\n"
                    "A source of random numbers for every device. Threads may share it."},
        {Py_tp_new, create},
        {Py_tp_dealloc, dealloc},
        {Py_tp_repr, repr},
        {Py_tp_methods, methods},
        {0, NULL},
    };
    PyType_Spec spec = {
        .name = "opweave.Generator",
        .basicsize = sizeof(generator_object),
        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
        .slots = slots,
    };
    generator_type = (PyTypeObject *)PyType_FromSpec(&spec);
    PyObject *shared = generator_type ? PyType_GenericAlloc(generator_type, 0) : NULL;
    const bool is_added = shared && PyModule_AddType(module, generator_type) == 0 &&
                          PyModule_AddObjectRef(module, "default_generator", shared) == 0;
    Py_XDECREF(shared);
    return is_added;
}
