import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import opweave
import pytest
from opweave_gen.dtypes import DTYPES


def tensor(data, dtype=None):
    return opweave.from_dlpack(np.array(data, dtype))


def test_attributes():
    x = opweave.permute(np.zeros((2, 3), np.uint16), [1, 0])
    assert (x.shape, x.strides, x.ndim, len(x)) == ((3, 2), (1, 3), 2, 3)
    assert (x.dtype, x.device, x.read_only) == ("uint16", "cpu", False)
    assert opweave.from_dlpack(x) is x
    with pytest.raises(TypeError):
        opweave.Tensor()


def test_a_copy_of_overlapping_windows_has_pytorchs_layout():
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(4), 2)
    assert opweave.clone(windows).strides == (2, 1)
    assert opweave.clone(windows.T).strides == (1, 2)


def test_one_element_converts_to_a_number():
    x = tensor([[2.5]])
    assert (x.item(), int(x), float(x), complex(x), bool(x)) == (2.5, 2, 2.5, 2.5, True)
    assert not tensor(0)
    with pytest.raises(ValueError, match="2 elements"):
        bool(tensor([1, 2]))
    with pytest.raises(TypeError, match="no length"):
        len(tensor(1))


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (tensor(0.1, "f4"), "opweave.Tensor(0.1, dtype='float32')"),
        (tensor([np.nan, -0.0, np.inf]), "opweave.Tensor([ nan, -0.0,  inf], dtype='float64')"),
        (tensor([1 - 2j]), "opweave.Tensor([1-2j], dtype='complex128')"),
        (tensor([[], []], "?"), "opweave.Tensor([], shape=(2, 0), dtype='bool')"),
        (
            tensor([[1, 20], [300, 4]], "i2"),
            "opweave.Tensor([[  1,  20],\n                [300,   4]], dtype='int16')",
        ),
        (
            tensor(range(1000), "u8"),
            "opweave.Tensor([  0,   1,   2, ..., 997, 998, 999], shape=(1000,), dtype='uint64')",
        ),
    ],
    ids=range(6),
)
def test_repr(x, text):
    assert repr(x) == text


@pytest.mark.parametrize("shape", [(10**5, 10**5), (2,) * 32, (5,) * 12])
def test_repr_of_a_huge_tensor_is_short(shape):
    text = repr(opweave.from_dlpack(np.broadcast_to(np.int8(7), shape)))
    assert "..." in text and f"shape={shape}" in text and len(text) < 100_000


@pytest.mark.parametrize("dtype", [dtype.name for dtype in DTYPES])
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_tensors_pickle(dtype, shape):
    source = np.arange(np.prod(shape)).reshape(shape)
    x = opweave.permute(opweave._to_copy(source, dtype=dtype), [*range(len(shape))][::-1])
    for twin in (pickle.loads(pickle.dumps(x)), copy.deepcopy(x)):
        assert (twin.dtype, twin.shape, twin.tolist()) == (dtype, x.shape, x.tolist())
        assert opweave.resize_(twin, [9]).shape == (9,)  # the storage is its own


def test_a_damaged_pickle_is_refused():
    rebuild, (data, *rest) = tensor([1, 2], "i4").__reduce__()
    with pytest.raises(ValueError, match="7 bytes are no int32 tensor"):
        rebuild(data[:-1], *rest)


def test_functions_pickle_by_name():
    for function in filter(callable, (getattr(opweave, name) for name in opweave.__all__)):
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_operators_results_and_errors_cross_processes(method):
    x = opweave.from_dlpack(np.arange(2.0**20).reshape(2**10, -1))
    expected = opweave.median(x, 1)  # so the pool's threads exist before the fork
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        result = pool.submit(partial(opweave.median, dim=1), x).result(timeout=120)
        assert type(result) is type(expected)
        assert result.values.tolist() == expected.values.tolist()
        with pytest.raises(opweave.errors.OutOfRangeError, match=r"median\.dim"):
            pool.submit(opweave.median, x, 5).result(timeout=120)
