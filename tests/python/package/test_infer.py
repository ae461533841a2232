"""opweave.infer. The generated tests hold every operator's answer to its reference."""

import pickle

import numpy as np
import opweave
import pytest
from opweave import TensorSpec, errors


def test_it_takes_a_function_or_an_overload_and_gives_strides():
    x = np.zeros((2, 3), np.float16).T
    assert opweave.infer(opweave.neg, x) == TensorSpec((3, 2), "float16", "cpu", (1, 3))
    values, indices = found = opweave.infer("max.dim", x, 0, keepdim=True)
    assert (values.shape, indices.dtype, found.indices) == ((1, 2), "int64", indices)
    assert pickle.loads(pickle.dumps(values)) == values


def test_its_results_go_into_the_next_question():
    scores = opweave.infer(opweave.div, TensorSpec((10**6, 10**6), "int8"), 2)
    weights = opweave.infer(opweave.softmax, scores, -1, dtype="bfloat16")
    halves = opweave.infer(opweave.split_with_sizes, weights, [1, 10**6 - 1])
    assert opweave.infer(opweave.cat, halves) == weights == scores._replace(dtype="bfloat16")


def test_it_writes_nothing():
    x = np.ones(3)
    assert opweave.infer(opweave.zero_, x).shape == (3,)
    assert opweave.infer(opweave._foreach_neg_, [x]) is None
    assert x.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: opweave.infer("nonzero", x), errors.DataDependentError, "depends on the data"),
        (lambda x: opweave.infer(opweave.sum, x, 2), errors.OutOfRangeError, "sum.dim_IntList"),
        (lambda x: opweave.infer(print, x), errors.ArgumentTypeError, "an operator's name"),
        (lambda x: opweave.infer("neg", x._replace(shape=3)), TypeError, "shape of a TensorSpec"),
        (lambda x: opweave.infer("neg", x._replace(strides=(1, 1))), errors.ShapeError, "strides"),
        (opweave.neg, errors.ArgumentTypeError, "must be a tensor, not TensorSpec"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call(TensorSpec((3,), "float32"))
