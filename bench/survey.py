"""Runs the `operators` suite beside PyTorch, and holds its ratios against the bars."""

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import operators
from arguments import NoValidCallError
from cases import Case
from measure import DisagreementError, Stopwatch, settle
from report import duration
from tables import Column, Table, progress

# The ratio that every row must reach, and the one that nine in ten must.
BARS = {"cpu": (0.7, 0.9), "cuda": (0.8, 0.95)}
# On a card these add floats in index order, which PyTorch's atomics do not.
_ORDERED_KERNELS = ("accumulate/scatter_add", "accumulate/index_put")
# For these PyTorch has oneDNN's and cuDNN's kernels.
_VENDOR_KERNELS = ("convolution/", "attention/")
_LOWER_BAR = 0.5
_SLOW_SECONDS = 0.1  # such a call gets only one turn
_COLUMNS = (
    *(Column("operator", "Operator"), Column("size", "Size")),
    *(Column("layout", "Layout"), Column("dtype", "dtype")),
    Column("peer_seconds", "PyTorch", duration),
    Column("seconds", "Opweave", duration),
    Column("ratio", "Ratio", "{:.2f}x".format),
    Column("arguments", "Arguments"),
)


@dataclass(frozen=True)
class Result:
    case: Case
    arguments: str
    seconds: float
    peer_seconds: float | None
    refusal: str = ""

    @property
    def ratio(self) -> float | None:
        return None if self.peer_seconds is None else self.peer_seconds / self.seconds


def run(cases: Sequence[Case], stopwatch: Stopwatch) -> Table:
    results: list[Result] = []
    problems: list[str] = []
    # An operator's rows take their turns together, which spares most waits for idle threads.
    for name, group in itertools.groupby(cases, lambda case: case.operator):
        progress(len(results) + len(problems), len(cases), name)
        pairs = []
        for case in group:
            try:
                pairs.append(operators.prepare(case))
            except (NoValidCallError, DisagreementError) as error:
                problems.append(f"{case.label}: {error}")
        results += _time(pairs, stopwatch)
    return table(results, problems)


def _time(pairs: Sequence[operators.Pair], stopwatch: Stopwatch) -> list[Result]:
    ours = {pair.case.label: pair.ours for pair in pairs}
    theirs = {pair.case.label: pair.theirs for pair in pairs if pair.theirs}
    seconds: dict[str, float] = {}
    peer_seconds: dict[str, float] = {}
    for _ in range(stopwatch.turns):
        for calls, least in ((theirs, peer_seconds), (ours, seconds)):
            settle()
            for label, timed in calls.items():
                if least.get(label, 0) < _SLOW_SECONDS:
                    least[label] = min(least.get(label, math.inf), stopwatch.seconds(timed))
    return [
        Result(pair.case, pair.arguments, seconds[label], peer_seconds.get(label), pair.refusal)
        for label, pair in zip(ours, pairs, strict=True)
    ]


def table(results: Sequence[Result], problems: Sequence[str]) -> Table:
    """The worst ratio comes first, and the rows with none last."""
    rows = [
        {
            "operator": each.case.operator,
            "size": each.case.size,
            "layout": each.case.layout,
            "dtype": each.case.dtype,
            "peer_seconds": each.peer_seconds,
            "seconds": each.seconds,
            "ratio": each.ratio,
            "arguments": each.arguments,
            "refusal": each.refusal,
        }
        for each in sorted(results, key=lambda each: (each.ratio is None, each.ratio))
    ]
    return Table(_COLUMNS, rows, _summary(results), problems)


def _bars(case: Case) -> tuple[float, float]:
    path = case.entry.kernel.path
    is_ordered = path.startswith(_ORDERED_KERNELS) and "float" in case.dtype
    is_lower = path.startswith(_VENDOR_KERNELS) or (case.backend == "cuda" and is_ordered)
    return (_LOWER_BAR,) * 2 if is_lower else BARS[case.backend]


def _summary(results: Sequence[Result]) -> list[str]:
    rated = [(each.ratio, _bars(each.case)) for each in results if each.ratio is not None]
    count = len({each.case.operator for each in results})
    lines = [
        f"{len(results)} rows of {count} operators; "
        f"PyTorch has no such call for {len(results) - len(rated)} of the rows."
    ]
    if not rated:
        return lines
    backend = results[0].case.backend
    for which, (needed, words) in enumerate([(1, "all"), (0.9, "nine in ten")]):
        reached = sum(ratio >= bars[which] for ratio, bars in rated)
        verdict = "met" if reached / len(rated) >= needed else "missed"
        lines.append(
            f"{reached} of {len(rated)} ({reached / len(rated):.1%}) reach "
            f"{BARS[backend][which]}x. The bar is {words}: {verdict}."
        )
    if any(bars[0] == _LOWER_BAR for _, bars in rated):
        ordered = "float scatter_add and index_put, " if backend == "cuda" else ""
        lines.append(f"For {ordered}convolution and attention, both bars are {_LOWER_BAR}x.")
    mean = statistics.geometric_mean(ratio for ratio, _ in rated)
    return [*lines, f"The geometric mean of the ratios is {mean:.2f}x."]
