"""Every schema type, through an extension that is built on the registry in tests/runtime/forms."""

import ctypes
import re

import numpy as np
import opweave
import pytest

seen = ctypes.CDLL(opweave._core.__file__).probe_take_seen
seen.restype = ctypes.c_char_p
STREAM_NAME = ctypes.create_string_buffer(b"side")  # a probe's stream points at its name
STREAM = ctypes.addressof(STREAM_NAME)
x, y = np.zeros((2, 3), np.int8), np.zeros(4, np.int8)


def received(function, *args, **kwargs):
    seen()
    assert function(*args, **kwargs) is None
    return seen().decode()


def test_each_single_type():
    arguments = (x, 2**64 - 1, True, -5, 3, "é", np.float16, "cpu", STREAM, "strided")
    assert received(opweave.required, *arguments, "channels_last") == (
        "[2, 3] 18446744073709551615 true -5 3 'é' float16 cpu side 1 3"
    )


def test_keyword_only_arguments_and_their_defaults():
    assert received(opweave.required, x, "cpu", 0, count=np.int8(4), real=True, text="") == (
        "[2, 3] 18446744073709551615 true 4 1 '' int64 cpu default 1 3"
    )


def test_streams_of_other_libraries():
    class ByAttribute:
        cuda_stream = STREAM

    class ByProtocol:
        def __cuda_stream__(self):
            return 0, STREAM

    for stream in (ByAttribute(), ByProtocol()):
        assert " side " in received(opweave.optional, x, stream=stream)


def test_none_is_neither_an_empty_list_nor_the_default():
    assert received(opweave.optional, x, ints=None, tensors=None).endswith(" None None")
    assert received(opweave.optional, x, ints=[], tensors=()).endswith(" [] ( )")
    assert received(opweave.call, "optional.defaults", x).endswith(" [3, 3] ( )")
    assert received(opweave.call, "optional.defaults", x, ints=None).endswith(" None ( )")


def test_each_list_type():
    lists = ([x, y], (None, y), [False, -2, 0.5], [True, False], (1, 2), [1, 2.5], ["a", "é"])
    assert received(opweave.lists, *lists) == (
        "int8 ( [2, 3] [4] ) ( None [4] ) false -2 0.5 | true false [1, 2] 1 2.5 'a' 'é'"
    )


def test_one_number_fills_a_list_of_fixed_length():
    assert received(opweave.lists, [y], scalars=[], flags=True, ints=4, reals=2, texts=[]) == (
        "int8 ( [4] ) ( ) | true true true [4, 4] 2 2"
    )


def test_a_long_list_of_written_tensors():
    rows = np.zeros((1000, 2))
    opweave._stamp_(list(rows), 7)
    assert rows.tolist() == [[7, 0]] * 1000


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"tensors": [x, None]}, "tensors must be a list of tensors, but holds None"),
        ({"tensors": x}, "tensors must be a list of tensors, not ndarray"),
        ({"texts": "ab"}, "texts must be a list of strs, not str"),
        ({"scalars": [x]}, "scalars must be a list of numbers, but holds ndarray"),
        ({"reals": [1j]}, "reals must be a list of floats, but holds complex"),
        ({"flags": [1]}, "flags must be a list of bools, but holds int"),
        ({"reals": [10**400]}, "lists: reals: the integer does not fit in a double"),
    ],
)
def test_wrong_items_are_named(keywords, message):
    with pytest.raises(opweave.Error, match=re.escape(message)):
        opweave.lists(**{"tensors": [x]} | keywords)


def test_each_result_type():
    facts = opweave.facts(np.array([2**64 - 1, 0, 0], np.uint64))
    assert facts == (2**64 - 1, True, 3, 1.5, "uint64", "cpu")
    assert [type(fact) for fact in facts] == [int, bool, int, float, str, str]
    assert facts.half_count == 1.5
    rows = opweave.rows(np.arange(4).reshape(2, 2))
    assert [row.tolist() for row in rows] == [[0, 1], [2, 3]]


def test_a_factory():
    blank = opweave.blank([2, 0], dtype="bfloat16")
    assert (blank.shape, blank.dtype) == ((2, 0), "bfloat16")
