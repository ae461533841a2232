#include "core.h"

typedef struct owp_cleanup {
    _Alignas(max_align_t) struct owp_cleanup *earlier;
    ow_release_callback release;
    void *context;
} owp_cleanup;

void *owp_arena_take_heap(owp_arena *arena, size_t size) {
    owp_cleanup *block = PyMem_Malloc(sizeof *block + size);
    if (!block)
        return PyErr_Format(owp_error_class(OW_ERROR_OUT_OF_MEMORY), "out of memory");
    *block = (owp_cleanup){arena->latest, PyMem_Free, block};
    arena->latest = block;
    return block + 1;
}

bool owp_arena_defer(owp_arena *arena, ow_release_callback release, void *context) {
    owp_cleanup *cleanup = owp_arena_take(arena, sizeof *cleanup);
    if (!cleanup) {
        release(context);
        return false;
    }
    *cleanup = (owp_cleanup){arena->latest, release, context};
    arena->latest = cleanup;
    return true;
}

void owp_arena_close(owp_arena *arena) {
    /* A producer's deleter may run Python code, which must not see a pending exception. */
    PyObject *type = NULL, *exception = NULL, *traceback = NULL;
    if (arena->latest && PyErr_Occurred())
        PyErr_Fetch(&type, &exception, &traceback);
    while (arena->latest) {
        const owp_cleanup cleanup = *arena->latest;
        arena->latest = cleanup.earlier;
        cleanup.release(cleanup.context);
    }
    arena->used = 0;
    if (type)
        PyErr_Restore(type, exception, traceback);
}
