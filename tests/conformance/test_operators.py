"""Replays PyTorch's samples and error inputs on every operator, in every dtype that it offers."""

import collections
import functools
import random
from dataclasses import dataclass, field
from pathlib import Path

import opweave
import pytest
import torch

from . import replay, samples
from .families import ADAPTED, DIFFERENCES, SIGNATURE_DIFFERENCES
from .samples import SCHEMAS

_FAILURES_SHOWN = 5
_DTYPES_IN_A_SAMPLE = 2


@dataclass
class Tally:
    counts: collections.Counter = field(default_factory=collections.Counter)
    failures: list = field(default_factory=list)

    def judge(self, call, hole=None):
        mine = replay.ours(call)
        expected, is_widened = replay.theirs(call, hole)
        self.counts["calls"] += 1
        self.counts["through a wider dtype"] += is_widened
        if problem := replay.disagreement(call, mine, expected, not is_widened):
            reason = next((d for d in DIFFERENCES if d.explains(call, mine, expected)), None)
            if reason:
                self.counts[reason.name] += 1
            else:
                self.failures.append((call, problem, mine, expected))
        elif isinstance(mine, Exception):
            self.counts["refused by both"] += 1
        return mine

    def judge_outputs(self, call, results):
        if isinstance(results, Exception) or not (call := replay.with_outputs(call, results)):
            return
        written = replay.ours(call)
        if problem := replay.disagreement(call, written, results, compares_strides=False):
            self.failures.append((call, f"with out=, {problem}", written, results))


def describe(call, problem, mine, expected):
    got, wanted = (" ".join(repr(outcome).split())[:300] for outcome in (mine, expected))
    return f"{call}\n  {problem}\n  got {got}\n  not {wanted}"


def dtypes_of(name, seed):
    offered = [dtype for dtype in samples.DTYPES if opweave.supports(name, dtype)]
    if seed is None:
        return offered
    random.Random(f"{seed} {name}").shuffle(offered)
    return sorted(offered, key=lambda dtype: dtype != torch.float32)[:_DTYPES_IN_A_SAMPLE]


@functools.cache
def tally(name, seed):
    found = Tally()
    borrowed, adapt = ADAPTED.get(name, (None, None))
    for entry in samples.entries(name, borrowed):
        supported = entry.supported_dtypes("cpu")
        for dtype in dtypes_of(name, seed):
            hole = None if dtype in supported else replay.Hole.bridge(dtype, supported)
            for call in samples.sample_calls(name, entry, hole.stand_in if hole else dtype, adapt):
                first, *others = replay.variants(hole.narrow(call) if hole else call)
                found.judge_outputs(first, found.judge(first, hole))
                for variant in others:
                    found.judge(variant, hole)
        for call in [] if borrowed else samples.error_calls(name, entry):
            found.counts["error inputs"] += 1
            found.judge(call)
    return found


@pytest.mark.parametrize("name", SCHEMAS)
def test_operator_gives_what_pytorch_gives(name, record_property, pytestconfig):
    found = tally(name, pytestconfig.getoption("sample"))
    record_property("tally", {name: +found.counts})
    assert found.counts["calls"] > found.counts["refused by both"], (
        f"no OpInfo entry reaches {name}: add it to its family's ADAPTED"
    )
    if found.failures:
        step = max(1, len(found.failures) // _FAILURES_SHOWN)
        shown = "\n\n".join(describe(*each) for each in found.failures[::step][:_FAILURES_SHOWN])
        pytest.fail(f"{len(found.failures)} calls differ, such as:\n\n{shown}", pytrace=False)


@pytest.mark.parametrize("difference", DIFFERENCES, ids=lambda difference: difference.name)
def test_listed_difference_still_differs(difference):
    names = [name for name in SCHEMAS if SCHEMAS[name].base_name in difference.operators]
    if not names:
        pytest.skip("this build has none of its operators")
    counts = (tally(name, None).counts[difference.name] for name in names)
    assert any(counts), "remove it from the list"


@pytest.mark.parametrize(
    "difference", DIFFERENCES + SIGNATURE_DIFFERENCES, ids=lambda each: each.name
)
def test_listed_difference_has_its_rule_in_the_docs(difference):
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    assert any(difference.rule in " ".join(page.read_text("utf-8").split()) for page in pages)
