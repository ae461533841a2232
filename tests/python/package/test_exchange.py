import ctypes
import gc
import io
import sys
import weakref

import ml_dtypes
import numpy as np
import opweave
import producers
import pytest
from opweave.errors import ExchangeError, FixedStorageError, ReadOnlyError, UnsupportedError
from opweave_gen.dtypes import DTYPES
from producers import LegacyProducer, Producer, TableProducer

NAMES = [dtype.name for dtype in DTYPES]
NUMPYS_OWN = [name for name in NAMES if hasattr(np, name)]
LAYOUTS = {
    "contiguous": lambda a: a,
    "transposed": lambda a: a.T,
    "reversed": lambda a: a[::-1, ::-2],
    "broadcast": lambda a: np.broadcast_to(a[0], (2, 4)),
    "0-d": lambda a: a[1, 2, ...],
    "empty": lambda a: a[:0],
}


def sample(name):
    return np.arange(12).reshape(3, 4).astype(getattr(np, name, None) or getattr(ml_dtypes, name))


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", NAMES)
def test_numpy_round_trip_shares_memory(name, layout):
    array = LAYOUTS[layout](sample(name))
    tensor = opweave.from_dlpack(array)
    assert (tensor.dtype, tensor.shape, tensor.tolist()) == (name, array.shape, array.tolist())
    back = np.asarray(tensor)
    assert (back.dtype, back.tolist()) == (array.dtype, array.tolist())
    assert back.flags.writeable == array.flags.writeable
    assert np.shares_memory(back, array) == (array.size > 0)
    assert not np.shares_memory(np.array(tensor), array)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", NUMPYS_OWN)
def test_dlpack_round_trip_copies_only_negative_strides(name, layout):
    array = LAYOUTS[layout](sample(name))
    tensor = opweave.from_dlpack(OnlyDLPack(array))
    assert np.shares_memory(np.asarray(tensor), array) == (array.size > 0)
    back = np.from_dlpack(tensor)
    assert (back.dtype, back.tolist()) == (array.dtype, array.tolist())
    assert np.shares_memory(back, array) == (layout not in ("reversed", "empty"))


def test_misaligned_memory_is_read():
    array = np.zeros(8 * 99 + 1, np.uint8)[1:].view(np.float64)
    array[:] = np.arange(99)
    assert opweave.median(array).item() == 49


@pytest.mark.parametrize("dtype", ["g", "O", "M8[s]", "U2", "f4,f4", ml_dtypes.float8_e3m4])
def test_other_dtypes_are_refused(dtype):
    with pytest.raises(UnsupportedError, match=r"median: self: .* no dtype for"):
        opweave.median(np.zeros(3, dtype))


def test_a_buffer_of_characters_is_refused_by_its_format():
    with pytest.raises(UnsupportedError, match="no dtype for format 'c'"):
        opweave.median(memoryview(b"abc").cast("c"))


def test_a_buffer_that_cannot_be_had_is_no_tensor():
    view = memoryview(b"abc")
    view.release()
    with pytest.raises(TypeError, match="memoryview"):
        opweave.median(view)


def test_too_many_dimensions_are_refused():
    with pytest.raises(ValueError, match="33 dimensions"):
        opweave.median(np.zeros([1] * 33))


def test_ctypes_arrays_are_tensors():
    assert opweave.median((ctypes.c_long * 3 * 1)((4, 9, 2)), 1).values.tolist() == [4]


@pytest.mark.parametrize("kind", [Producer, LegacyProducer, TableProducer])
def test_the_deleter_runs_once_with_the_last_view(kind):
    producer = kind(range(7), shape=[2, 3], strides=[-3, 1], byte_offset=16)
    view = opweave.permute(producer, [1, 0])
    assert view.tolist() == [[4, 1], [5, 2], [6, 3]]
    assert producer.loans == 1
    del view
    assert producer.loans == 0
    for bad in ([0], "no list"):
        with pytest.raises(opweave.Error):
            opweave.permute(producer, bad)
        assert producer.loans == 0


def test_the_newest_protocol_is_asked_for():
    producer, table = Producer([1]), TableProducer([1])
    opweave.copy_(producer, table)
    assert [request["max_version"][0] for request in producer.requests] == [1]
    assert "stream" not in producer.requests[0]
    assert table.requests == []


def test_a_subclasss_own_method_comes_before_the_table_that_it_inherits():
    class Reversing(TableProducer):
        def __dlpack__(self, **request):
            return np.array(self.elements)[::-1].copy().__dlpack__(**request)

    assert opweave.clone(Reversing([1, 2])).tolist() == [2, 1]


def test_a_later_table_leads_to_the_one_that_is_known():
    producer = producers.LaterTableProducer([4])
    assert opweave.median(producer).item() == 4
    assert producer.requests == []


@pytest.mark.parametrize(
    ("options", "message"),
    [({"major": 2}, "major version"), ({"lanes": 4}, "4 lanes"), ({"device_type": 8}, "type 8")],
)
def test_what_cannot_be_taken_goes_back(options, message):
    producer = Producer([1], **options)
    with pytest.raises(opweave.Error, match=message):
        opweave.median(producer)
    assert producer.loans == 0


def test_a_producers_refusal_is_the_cause():
    class Refusing:
        def __dlpack__(self, **_):
            raise RuntimeError("not today")

    with pytest.raises(ExchangeError, match=r"median: self: .*not today") as raised:
        opweave.median(Refusing())
    assert isinstance(raised.value.__cause__, RuntimeError)


def test_a_capsule_is_used_once():
    class Repeating:
        capsule = np.ones(1).__dlpack__()

        def __dlpack__(self, **_):
            return self.capsule

    assert opweave.median(Repeating()).item() == 1
    assert producers.capsule_name(Repeating.capsule) == b"used_dltensor"
    with pytest.raises(ExchangeError, match="no unused DLPack capsule"):
        opweave.median(Repeating())


@pytest.mark.parametrize("flag", ["requires_grad", "is_conj", "is_neg"])
def test_meaning_that_dlpack_cannot_carry_is_refused(flag):
    producer = TableProducer([1])
    setattr(producer, flag, True if flag == "requires_grad" else lambda: True)
    with pytest.raises(ExchangeError, match=flag):
        opweave.median(producer)


def test_read_only_memory_stays_so():
    producer = Producer([1, 2], flags=producers.READ_ONLY)
    view = opweave.view(producer, [2])
    with pytest.raises(ReadOnlyError):
        opweave.copy_(view, np.zeros(2))
    assert view.read_only and memoryview(view).readonly
    assert producers.read(view.__dlpack__(max_version=(1, 0))).flags == producers.READ_ONLY
    with pytest.raises(BufferError, match="read-only"):
        view.__dlpack__()
    with pytest.raises(TypeError, match="read-write"):
        io.BytesIO(b"12345678").readinto(view)
    assert producers.capsule_name(view.__dlpack__(copy=True)) == b"dltensor"
    assert list(producer.elements) == [1, 2]
    del view


def test_export_options():
    array = np.arange(4.0)
    tensor, backward = opweave.from_dlpack(array), opweave.from_dlpack(array[::-1])

    def exported(tensor, **options):
        managed = producers.read(tensor.__dlpack__(max_version=(1, 9), **options))
        return managed.tensor.data == array.ctypes.data, managed.flags, managed.tensor.strides[0]

    assert tensor.__dlpack_device__() == (producers.CPU, 0)
    assert exported(tensor, copy=False, dl_device=(1, 0), stream=-1) == (True, 0, 1)
    assert exported(tensor, copy=True) == exported(backward) == (False, producers.IS_COPIED, 1)
    assert exported(opweave.from_dlpack(OnlyDLPack(array[0::-1])), copy=False) == (True, 0, 1)
    assert producers.capsule_name(tensor.__dlpack__(max_version=(0, 8))) == b"dltensor"
    with pytest.raises(BufferError, match="negative strides"):
        backward.__dlpack__(copy=False)
    with pytest.raises(BufferError, match="no device"):
        tensor.__dlpack__(dl_device=(8, 0))
    with pytest.raises(ValueError, match="None on the CPU"):
        tensor.__dlpack__(stream=1)
    with pytest.raises(TypeError, match="two ints"):
        tensor.__dlpack__(max_version=1)


@pytest.mark.parametrize("export", [memoryview, np.from_dlpack, opweave.Tensor.__dlpack__])
def test_exported_storage_cannot_move(export):
    tensor = opweave.clone(np.ones(2))
    held = export(tensor)
    with pytest.raises(FixedStorageError, match="exported"):
        opweave.resize_(tensor, [1000])
    del held
    assert opweave.resize_(tensor, [3]).tolist() == [1, 1, 0]


def test_a_view_keeps_its_source_alive_and_no_longer():
    array = np.arange(4.0)
    source = weakref.ref(array)
    back = np.from_dlpack(opweave.view(array, [2, 2]))
    del array
    gc.collect()
    assert source() is not None and back.tolist() == [[0, 1], [2, 3]]
    del back
    assert source() is None


def test_a_consumer_of_plain_bytes_needs_a_contiguous_tensor():
    array = np.arange(6, dtype=np.uint8).reshape(2, 3)
    assert b"".join([opweave.from_dlpack(array)]) == array.tobytes()
    with pytest.raises(BufferError, match="not contiguous"):
        io.BytesIO().write(opweave.from_dlpack(array.T))


def test_narrow_floats_need_ml_dtypes_to_reach_numpy(monkeypatch):
    tensor = opweave.from_dlpack(sample("bfloat16"))
    assert np.asarray(tensor, dtype=np.float32).tolist() == tensor.tolist()
    with pytest.raises(BufferError, match="no buffer format"):
        memoryview(tensor)
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(ExchangeError, match="needs ml_dtypes"):
        np.asarray(tensor)
