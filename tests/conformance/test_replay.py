"""That the comparison notices a wrong answer, and that no listed difference excuses one."""

import math

import pytest
import torch

from . import replay
from .samples import Call
from .test_operators import Tally

TIES = Call("kthvalue", {"self": torch.tensor([[2.0, 2.0, 2.0, 1.0]]), "k": 3})
CAST = Call("_to_copy", {"self": torch.tensor([math.inf, 1.5]), "dtype": torch.int8})


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        (TIES, [torch.tensor([2.0000002]), torch.tensor([1])]),
        (TIES, [torch.tensor([2.0]).double(), torch.tensor([1])]),
        (TIES, [torch.tensor([2.0]), torch.tensor([3])]),
        (TIES, [torch.tensor([[2.0]]), torch.tensor([[1]])]),
        (TIES, ValueError()),
        (CAST, [torch.tensor([127, 2], dtype=torch.int8)]),
    ],
)
def test_a_wrong_answer_fails(monkeypatch, call, answer):
    tally = Tally()
    tally.judge(call)
    assert not tally.failures
    monkeypatch.setattr(replay, "ours", lambda call: answer)
    tally.judge(call)
    assert len(tally.failures) == 1
