/* Python's stable ABI as of 3.10. Include this first. */
#pragma once

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* The buffer protocol joined the stable ABI in 3.11, with the layout, values and symbols that 3.10
 * already had. Declaring them here lets one binary serve both. */
typedef struct Py_buffer {
    void *buf;
    PyObject *obj;
    Py_ssize_t len, itemsize;
    int readonly, ndim;
    char *format;
    Py_ssize_t *shape, *strides, *suboffsets;
    void *internal;
} Py_buffer;

PyAPI_FUNC(int) PyObject_CheckBuffer(PyObject *object);
PyAPI_FUNC(int) PyObject_GetBuffer(PyObject *object, Py_buffer *view, int flags);
PyAPI_FUNC(void) PyBuffer_Release(Py_buffer *view);
PyAPI_FUNC(int) PyBuffer_IsContiguous(const Py_buffer *view, char order);

enum {
    OWP_SLOT_GET_BUFFER = 1,
    OWP_SLOT_RELEASE_BUFFER = 2,
};

enum {
    OWP_BUFFER_WRITABLE = 0x01,
    OWP_BUFFER_FORMAT = 0x04,
    OWP_BUFFER_SHAPE = 0x08,
    OWP_BUFFER_STRIDES = 0x10,
    OWP_BUFFER_ROW_MAJOR = 0x20,
    OWP_BUFFER_COLUMN_MAJOR = 0x40,
    OWP_BUFFER_EITHER_MAJOR = 0x80,
};
