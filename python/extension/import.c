/* Takes another library's tensor with no copy, by the fastest way that it offers: the buffer
 * protocol, DLPack's table of C functions, or __dlpack__. */
#include "dlpack_protocol.h"

static PyObject *exchange_api_name, *requires_grad_name, *is_conj_name, *is_neg_name;

bool owp_load_import(void) {
    exchange_api_name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
    requires_grad_name = PyUnicode_InternFromString("requires_grad");
    is_conj_name = PyUnicode_InternFromString("is_conj");
    is_neg_name = PyUnicode_InternFromString("is_neg");
    return !PyErr_Occurred();
}

/* A tensor may mean more than its memory says, and the table's functions do not look. */
static bool check_flag(PyObject *object, PyObject *name, const char *remedy) {
    PyObject *flag = PyObject_GetAttr(object, name);
    if (flag && PyCallable_Check(flag)) {
        PyObject *method = flag;
        flag = PyObject_CallNoArgs(method);
        Py_DECREF(method);
    }
    if (!flag && PyErr_ExceptionMatches(PyExc_AttributeError))
        PyErr_Clear();
    if (flag == Py_True)
        PyErr_Format(owp_exchange_error, "its %U is set, which DLPack cannot carry; use %s", name,
                     remedy);
    Py_XDECREF(flag);
    return !PyErr_Occurred();
}

static const owp_exchange_api *exchange_api_of(PyObject *object) {
    PyObject *capsule = PyObject_GetAttr((PyObject *)Py_TYPE(object), exchange_api_name);
    const owp_exchange_api *api =
        capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
    Py_XDECREF(capsule);
    if (!api)
        PyErr_Clear();
    while (api && api->major != OWK_DLPACK_MAJOR)
        api = api->older;
    return api;
}

typedef struct loan {
    ow_device device;
    ow_stream ours, theirs;
} loan;

/* The producer may next read what the call wrote, or reuse the memory that it read. */
static void end_loan(void *context) {
    const loan *lent = context;
    /* A card that fails here reports it at the next call. */
    (void)ow_stream_order(lent->device, lent->ours, lent->theirs);
}

static bool order_streams(const owp_exchange_api *api, ow_device device, owp_arena *arena) {
    loan lent = {device, ow_stream_get(device), NULL};
    if (api->current_stream(OWK_DLPACK_CUDA, device.index, &lent.theirs) != 0 ||
        !owp_check(ow_stream_order(device, lent.theirs, lent.ours)))
        return false;
    if (!arena || lent.ours == lent.theirs)
        return true;
    loan *kept = owp_arena_take(arena, sizeof *kept);
    if (kept)
        *kept = lent;
    return kept && owp_arena_defer(arena, end_loan, kept);
}

static bool import_by_table(PyObject *object, const owp_exchange_api *api, owp_arena *arena,
                            ow_tensor **tensor) {
    struct DLManagedTensorVersioned *managed;
    if (!check_flag(object, requires_grad_name, "detach()") ||
        !check_flag(object, is_conj_name, "resolve_conj()") ||
        !check_flag(object, is_neg_name, "resolve_neg()") ||
        api->from_object(object, &managed) != 0 ||
        !owp_check(ow_tensor_from_dlpack(managed, tensor)))
        return false;
    const ow_device device = ow_tensor_device(*tensor);
    if (device.type == OW_DEVICE_CPU || order_streams(api, device, arena))
        return true;
    ow_tensor_release(*tensor);
    return false;
}

/* The keywords for __dlpack__ that ask the producer to make our stream wait for its work. */
static PyObject *stream_request(PyObject *object) {
    int type = OWK_DLPACK_CPU, index = 0;
    if (PyObject_HasAttrString(object, "__dlpack_device__")) {
        PyObject *device = PyObject_CallMethod(object, "__dlpack_device__", NULL);
        const bool is_read = device && PyArg_Parse(device, "(ii)", &type, &index);
        Py_XDECREF(device);
        if (!is_read)
            return NULL;
    }
    if (type != OWK_DLPACK_CUDA && type != OWK_DLPACK_CUDA_MANAGED)
        return PyDict_New();
    const unsigned long long stream = (uintptr_t)ow_stream_get(ow_cuda(index));
    return Py_BuildValue("{sK}", "stream", stream ? stream : OWP_STREAM_DEFAULT);
}

static PyObject *request_capsule(PyObject *object, PyObject *method) {
    PyObject *older = stream_request(object);
    PyObject *newer =
        older ? Py_BuildValue("{s(ii)}", "max_version", OWK_DLPACK_MAJOR, OWK_DLPACK_MINOR) : NULL;
    PyObject *no_args = newer && PyDict_Update(newer, older) == 0 ? PyTuple_New(0) : NULL;
    PyObject *capsule = no_args ? PyObject_Call(method, no_args, newer) : NULL;
    if (no_args && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear(); /* a producer from before DLPack 1.0 has no max_version */
        capsule = PyObject_Call(method, no_args, older);
    }
    Py_XDECREF(no_args);
    Py_XDECREF(newer);
    Py_XDECREF(older);
    return capsule;
}

static bool consume(PyObject *capsule, ow_tensor **tensor) {
    if (PyCapsule_IsValid(capsule, OWP_CAPSULE)) {
        void *managed = PyCapsule_GetPointer(capsule, OWP_CAPSULE);
        PyCapsule_SetName(capsule, OWP_USED(OWP_CAPSULE));
        return owp_check(ow_tensor_from_dlpack(managed, tensor));
    }
    if (PyCapsule_IsValid(capsule, OWP_LEGACY_CAPSULE)) {
        void *managed = PyCapsule_GetPointer(capsule, OWP_LEGACY_CAPSULE);
        PyCapsule_SetName(capsule, OWP_USED(OWP_LEGACY_CAPSULE));
        return owp_check(ow_tensor_from_dlpack_legacy(managed, tensor));
    }
    PyErr_Format(owp_exchange_error, "__dlpack__ gave %R, which is no unused DLPack capsule",
                 capsule);
    return false;
}

/* Dropping the capsule may run the producer's code, which must not see a pending exception. */
static void drop_capsule(PyObject *capsule) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    Py_XDECREF(capsule);
    PyErr_Restore(type, exception, traceback);
}

static owp_outcome import_by_dlpack(PyObject *object, owp_arena *arena, ow_tensor **tensor) {
    const owp_exchange_api *api = exchange_api_of(object);
    if (api)
        return import_by_table(object, api, arena, tensor) ? OWP_DONE : OWP_RAISED;
    if (PyType_Check(object) || !PyObject_HasAttrString(object, "__dlpack__"))
        return OWP_MISMATCH;
    PyObject *method = PyObject_GetAttrString(object, "__dlpack__");
    PyObject *capsule = method ? request_capsule(object, method) : NULL;
    const bool is_consumed = capsule && consume(capsule, tensor);
    drop_capsule(capsule);
    Py_XDECREF(method);
    return is_consumed ? OWP_DONE : OWP_RAISED;
}

owp_outcome owp_import(PyObject *object, owp_arena *arena, ow_tensor **tensor) {
    owp_outcome outcome = owp_import_buffer(object, tensor);
    if (outcome == OWP_MISMATCH)
        outcome = import_by_dlpack(object, arena, tensor);
    if (outcome == OWP_RAISED)
        owp_explain(owp_exchange_error, "cannot take the tensor");
    return outcome;
}
