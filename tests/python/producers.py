"""DLPack from the other side, in ctypes: producers to take from, and a reader of capsules."""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_uint8, c_uint32, c_uint64, c_void_p

CPU, CUDA = 1, 2
READ_ONLY, IS_COPIED = 1, 2
Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class Description(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Versioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("context", c_void_p),
        ("deleter", Deleter),
        ("flags", c_uint64),
        ("tensor", Description),
    )


class Legacy(ctypes.Structure):
    _fields_ = (("tensor", Description), ("context", c_void_p), ("deleter", Deleter))


def _python_api(name, result, *arguments):
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_new_capsule = _python_api("PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, c_void_p)
_pointer_in = _python_api("PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p)
capsule_name = _python_api("PyCapsule_GetName", c_char_p, ctypes.py_object)
_NAMES = {Versioned: b"dltensor_versioned", Legacy: b"dltensor"}


def read(capsule):
    name = capsule_name(capsule)
    (struct,) = (struct for struct, known in _NAMES.items() if known == name)
    managed = struct.from_address(_pointer_in(capsule, name))
    managed.capsule = capsule
    return managed


class Producer:
    """Offers int32 elements through __dlpack__ alone, and counts the deleter's calls."""

    def __init__(self, elements, shape=None, strides=None, flags=0, major=1, **fields):
        shape = [len(elements)] if shape is None else shape
        self.elements = (c_int32 * len(elements))(*elements)
        self.tensor = Description(
            data=ctypes.addressof(self.elements),
            device_type=CPU,
            ndim=len(shape),
            bits=32,
            lanes=1,
            shape=(c_int64 * len(shape))(*shape),
            strides=strides and (c_int64 * len(strides))(*strides),
        )
        for name, value in fields.items():
            setattr(self.tensor, name, value)
        self.requests, self.loans = [], 0
        self.deleter = Deleter(self._take_back)
        self.versioned = Versioned(major, 0, None, self.deleter, flags, self.tensor)

    def _take_back(self, _):
        self.loans -= 1

    def lend(self, managed, **request):
        self.requests.append(request)
        self.loans += 1
        return _new_capsule(ctypes.addressof(managed), _NAMES[type(managed)], None)

    def __dlpack__(self, **request):
        return self.lend(self.versioned, **request)

    def __dlpack_device__(self):
        return self.tensor.device_type, self.tensor.device_id


class LegacyProducer(Producer):
    def __dlpack__(self, stream=None):
        self.legacy = Legacy(self.tensor, None, self.deleter)
        return self.lend(self.legacy, stream=stream)


_FromObject = ctypes.CFUNCTYPE(c_int, ctypes.py_object, POINTER(c_void_p))
_CurrentStream = ctypes.CFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))


class _Table(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("older", c_void_p),
        ("allocate", c_void_p),
        ("from_object", _FromObject),
        ("to_object", c_void_p),
        ("describe_object", c_void_p),
        ("current_stream", _CurrentStream),
    )


@_FromObject
def _from_object(producer, managed):
    producer.loans += 1
    managed[0] = ctypes.addressof(producer.versioned)
    return 0


@_CurrentStream
def _current_stream(device_type, device_id, stream):
    stream[0] = TableProducer.stream
    return 0


_TABLE = _Table((1, 2), from_object=_from_object, current_stream=_current_stream)
_TABLE_NAME = b"dlpack_exchange_api"


class TableProducer(Producer):
    """Also offers DLPack's table of C functions, as PyTorch does."""

    __dlpack_c_exchange_api__ = _new_capsule(ctypes.addressof(_TABLE), _TABLE_NAME, None)
    stream = None


_LATER_TABLE = _Table((2, 0), older=ctypes.addressof(_TABLE))


class LaterTableProducer(Producer):
    __dlpack_c_exchange_api__ = _new_capsule(ctypes.addressof(_LATER_TABLE), _TABLE_NAME, None)
