import array
import re
import subprocess
import sys

import ml_dtypes
import numpy as np
import opweave
import pytest
from opweave import errors


@pytest.fixture
def x():
    return np.array([[3, 1, 2], [9, 7, 8]], np.float32)


def test_arguments_pick_the_overload(x):
    assert opweave.median(x).tolist() == 3
    assert opweave.median(x, 1).values.tolist() == [2, 8]
    assert opweave.median(dim=0, self=x, keepdim=True).indices.tolist() == [[0, 0, 0]]
    assert opweave.view(x, [3, 2]).shape == (3, 2)
    assert opweave.view(x, "int32").dtype == "int32"


def test_a_tuple_of_ints_may_hold_other_integers(x):
    assert opweave.view(x, (3, np.int64(2))).shape == (3, 2)


def test_an_infinity_over_a_finite_complex_number_is_infinite():
    """As in Annex G of C11, though the plain formula gives two NaNs."""
    quotient = opweave.div(np.array(complex(np.inf, np.nan)), np.array(1 + 1j))
    assert quotient.item() == complex(np.inf, -np.inf)


def test_several_results_are_a_named_tuple(x):
    values, indices = result = opweave.kthvalue(x, 1)
    assert result._fields == ("values", "indices")
    assert (result.values, result.indices) == (values, indices)
    assert repr(result).startswith("kthvalue(values=opweave.Tensor([1.0, 7.0]")


def test_call_takes_exactly_the_overload_named(x):
    assert opweave.call("median.dim", x, dim=1).values.tolist() == [2, 8]
    with pytest.raises(TypeError, match="median: takes at most 1 positional argument, not 2"):
        opweave.call("median", x, 1)


def test_keywords_need_not_be_interned(x):
    assert opweave.median(x, **{"".join(["d", "im"]): 1}).values.tolist() == [2, 8]


def test_out_writes_into_another_librarys_memory(x):
    values, indices = np.zeros(4, np.float32), np.zeros(2, np.int64)
    result = opweave.call("median.dim", x, 1, out=(values[::-2], indices))
    assert (values.tolist(), indices.tolist()) == ([0, 8, 0, 2], [2, 2])
    assert np.shares_memory(np.asarray(result.values), values)


def test_outputs_and_written_arguments_come_back_themselves(x):
    first = opweave.median(x, 1)
    second = opweave.nanmedian(x, 1, out=first)
    assert second.values is first.values and second.indices is first.indices
    assert opweave.median(x, 1, out=list(first)).indices is first.indices
    copy = opweave.clone(x, out=None)
    assert opweave.clone(x, out=copy) is copy and opweave.clone(x, out=[copy]) is copy
    assert opweave.resize_(copy, [7]) is copy
    assert copy.tolist() == [3, 1, 2, 9, 7, 8, 0]


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("bool", True),
        ("int64", 2**62 + 1),
        ("int64", -(2**63)),
        ("uint64", 2**64 - 1),
        ("uint64", np.uint64(2**64 - 1)),
        ("float64", 0.1),
        ("float32", np.float32(0.1)),
        ("float32", ml_dtypes.bfloat16(1.5)),
        ("bool", np.True_),
        ("complex64", np.complex64(1 - 2j)),
        ("complex128", 0.1 + 3j),
    ],
)
def test_scalars_arrive_exactly(dtype, value):
    assert opweave.constant_pad_nd(np.zeros(0, dtype), (1, 0), value).item() == value


@pytest.mark.parametrize(
    ("dtype", "name"),
    [
        ("int16", "int16"),
        (np.int16, "int16"),
        (np.longlong, "int64"),
        (np.bool_, "bool"),
        (np.dtype("uint32"), "uint32"),
        (ml_dtypes.bfloat16, "bfloat16"),
        (np.dtype(ml_dtypes.float8_e5m2), "float8_e5m2"),
    ],
)
def test_dtype_arguments(x, dtype, name):
    assert opweave._to_copy(x, dtype=dtype, device="cpu").dtype == name


def read_only(x):
    x.flags.writeable = False
    return x


@pytest.mark.parametrize(
    ("code", "builtin", "message"),
    [
        ("kthvalue(x)", TypeError, "kthvalue: k is missing; the schema is kthvalue("),
        ("kthvalue(x, 1, k=1)", TypeError, "k is given twice"),
        ("kthvalue(x, 1, axis=1)", TypeError, "has no argument named 'axis'"),
        ("kthvalue(x, 1.0)", TypeError, "k must be an int, not float"),
        ("kthvalue(x, 1, True)", TypeError, "dim must be an int, not bool"),
        ("kthvalue(x, 1, 0, 1)", TypeError, "keepdim must be a bool, not int"),
        ("kthvalue(x, None)", TypeError, "k must be an int, not None"),
        ("kthvalue(x, np.array(1))", TypeError, "k must be an int, not ndarray"),
        ("kthvalue([1, 2], 1)", TypeError, "self must be a tensor, not list"),
        ("kthvalue(np.ndarray, 1)", TypeError, "self must be a tensor, not type"),
        ("kthvalue(np.float32(1), 1)", TypeError, "self must be a tensor, not float32"),
        ("kthvalue(x, 2**63)", OverflowError, "kthvalue: k: the integer does not fit in int64"),
        ("median(x, 'last')", TypeError, "Tensor indices)\n    dim must be an int, not str"),
        ("median(x, 2)", IndexError, "median.dim: dim"),
        ("median(x.astype('complex64'))", TypeError, "complex64 is not supported on cpu"),
        ("median(x, 1, out=x)", TypeError, "out must be a list of tensors or None, not ndarray"),
        ("median(x, 1, out=(x,))", TypeError, "out must hold 2 tensors, not 1"),
        ("pad(x, [1, '1'])", TypeError, "pad must be a list of ints, but holds str"),
        ("pad(x, [1, 1], 'mirror')", ValueError, "mirror"),
        ("pad(x, [1, 1], 'constant\\0')", ValueError, "holds a null character"),
        ("pad(x, [1, 1], '\\ud800')", ValueError, "pad: mode: "),
        ("pad(x, [1, 1], value=2**64)", OverflowError, "does not fit in int64 or uint64"),
        ("pad(x, [1, 1], value=-(2**63) - 1)", OverflowError, "does not fit in int64 or uint64"),
        ("pad(x, [2**50, 0])", MemoryError, "pad: "),
        ("view(x, [4])", ValueError, "view: "),
        ("view(x, [6], out=x)", TypeError, "has no argument named 'out'"),
        ("view(x, [1] * 5000)", ValueError, "view: "),
        ("view(x, 'int3')", LookupError, "no dtype is named 'int3'"),
        ("view(x, np.dtype('>i4'))", LookupError, "no dtype is named '>i4'"),
        ("clone(x, out=x[::-1])", ValueError, "overlaps"),
        ("clone(x, out=read_only(x.copy()))", ValueError, "read-only"),
        ("clone(x, memory_format='tiled')", ValueError, "'tiled' is not one of"),
        ("resize_(x, [7])", BufferError, "borrowed"),
        ("_to_copy(x, device='tpu')", ValueError, "not 'tpu'"),
        ("_to_copy(x, device='cuda:63')", RuntimeError, "_to_copy: "),
        ("call('median.axis', x)", LookupError, "there is median, median.dim"),
        ("call('median\\0', x)", LookupError, "no operator is named 'median\\x00'"),
        ("call()", TypeError, "must be an operator's name"),
        ("supports('median', 3)", TypeError, "3 is no dtype"),
        ("from_dlpack(3)", TypeError, "offers neither DLPack nor a buffer"),
        ("set_max_threads(-1)", ValueError, "-1"),
    ],
)
def test_errors_are_opweaves_and_the_builtin_expected(x, code, builtin, message):
    before = x.copy()
    with pytest.raises(builtin, match=re.escape(message)) as raised:
        eval(f"opweave.{code}")
    assert isinstance(raised.value, opweave.Error)
    assert (x == before).all()


def test_every_error_class_has_both_bases():
    classes = [each for each in vars(errors).values() if isinstance(each, type)]
    classes.remove(opweave.Error)
    assert classes
    for each in classes:
        assert each.__bases__[0] is opweave.Error and each.__bases__[1].__module__ == "builtins"


def test_an_interrupt_during_conversion_passes_through(x):
    class Interrupted:
        def __index__(self):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        opweave.kthvalue(x, Interrupted())


def test_a_list_may_change_while_it_is_read(x):
    class Clearing:
        def __index__(self):
            size.clear()
            return 3

    size = [Clearing(), 2]
    assert opweave.view(x, size).shape == (3, 2)


def test_introspection():
    assert opweave.schemas()["median.dim"].startswith("median.dim(Tensor self, int dim, ")
    assert opweave.supports("median.dim", "bfloat16") is True
    assert opweave.supports("median.dim", np.complex64, "cpu") is False
    assert opweave.supports("left_out_of_this_build", "float32") is False
    assert opweave.isa() in ("portable", "avx2", "avx512", "neon")


def test_every_overload_is_in_its_functions_docstring():
    for name, schema in opweave.schemas().items():
        assert f"{schema}\n    " in getattr(opweave, name.partition(".")[0]).__doc__


def test_the_namespace_holds_the_interface_and_nothing_else():
    operators = {name.partition(".")[0] for name in opweave.schemas()}
    others = {"Error", "Tensor", "call", "cuda", "errors", "from_dlpack", "isa", "max_threads"}
    others |= {"load", "schemas", "set_max_threads", "supports", "trim_scratch", "unique"}
    others |= {"Generator", "default_generator", "manual_seed", "use_generator"}
    others |= {"TensorSpec", "infer"}
    assert sorted(opweave.__all__) == sorted([*operators, *others])
    others |= {"ndimage", "numpy", "stats", "torch"}  # once they are imported
    assert {name for name in vars(opweave) if name[0] != "_"} <= operators | others
    assert not operators & others


def test_it_imports_no_array_library():
    program = """
import array, opweave, sys
result = opweave._to_copy(opweave.median(array.array("h", [5, 1, 3])), dtype="bfloat16")
print(result, {"numpy", "torch", "ml_dtypes"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed == "opweave.Tensor(3.0, dtype='bfloat16') set()\n"


def test_the_standard_librarys_buffers_are_tensors():
    assert opweave.median(array.array("q", [5, -1, 3])).item() == 3
    assert opweave.from_dlpack(b"ab").read_only


def test_int32_indices_are_refused_for_a_sequence_that_is_too_long():
    zero = np.zeros(1, np.int8)
    sequence = np.broadcast_to(zero, 2**31)
    assert np.from_dlpack(opweave.searchsorted(sequence, zero, right=True)).tolist() == [2**31]
    with pytest.raises(OverflowError, match="out_int32 cannot hold the indices"):
        opweave.searchsorted(sequence, zero, out_int32=True)
