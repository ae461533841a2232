"""Times Opweave beside the fastest peer that gives the same outputs; see docs/speed.md."""

import argparse
import contextlib
import itertools
import math
import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

# PyTorch reads this as it loads. Without it, its time on large outputs is mostly page faults.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
sys.path.append(str(Path(__file__).resolve().parent.parent / "codegen"))  # which reads ops.yaml

import builds
import cases
import counting_suite
import filter_suite
import numpy_suite
import opweave
import report
import robust_suite
import rolling_suite
import sampling_suite
import selection_suite
import survey
import through_torch
import torch
import workloads
from cases import Case
from measure import DisagreementError, Row, Stopwatch, keep_freed_memory
from tables import Table
from workloads import Workload

_SUITES = {
    "table": workloads.table,
    "patterns": workloads.patterns,
    "shapes": workloads.shapes,
    "selection": selection_suite.rows,
    "numpy": numpy_suite.rows,
    "filter": filter_suite.rows,
    "rolling": rolling_suite.rows,
    "robust": robust_suite.rows,
    "counting": counting_suite.rows,
    "sampling": sampling_suite.rows,
}
_CUDA_SUITES = {
    "table": workloads.cuda_table,
    "filter": filter_suite.cuda_rows,
    "rolling": rolling_suite.cuda_rows,
    "sampling": sampling_suite.rows,
}
_SUITES_OF_MANY_ROWS = ("patterns", "shapes", "selection")  # the docs keep only their worst
_LONG_SUITES = ("operators", "torch")
_WORST_SHOWN = 8
_CLIFF = 1.5


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD", help="run only the rows that have every word")
    add(
        "--suite",
        choices=[*_SUITES, "sweep", "operators", "torch"],
        default="table",
        help="the main table (default), data patterns, nearby shapes, awkward selections, "
        "opweave.numpy, rank filters, windows and groups, robust statistics, counts and "
        "partitions, sampling, a sweep of slice length, "
        "every operator of ops.yaml beside PyTorch, or PyTorch with and without opweave.torch",
    )
    add("--device", default="cpu", help="cpu (default), cuda or cuda:INDEX")
    add(
        "--seconds",
        type=float,
        help="the time of one turn (default: 0.2, or in a long suite 0.004)",
    )
    add("--list", action="store_true", help="name the rows, and run none")
    add(
        "--docs",
        type=Path,
        default=Path(__file__).resolve().parent.parent / "docs",
        metavar="FOLDER",
        help="where a run with no words updates speed.md and its charts (default: docs)",
    )
    add(
        "--baseline",
        type=Path,
        metavar="FOLDER",
        help="compare with the build whose package is FOLDER/opweave, instead of with the peers",
    )
    add("--serve", action="store_true", help=argparse.SUPPRESS)  # one side of such a comparison
    add = parser.add_argument_group("with --suite operators or torch, or --baseline").add_argument
    add("--worst", type=int, default=40, metavar="N", help="print that many rows (default: 40)")
    add("--markdown", type=Path, metavar="FILE", help="write all the rows as a table")
    add("--json", type=Path, metavar="FILE", help="write all the rows as JSON")

    options = parser.parse_intermixed_args(arguments)
    if options.seconds is None:
        options.seconds = 0.004 if options.suite in _LONG_SUITES else 0.2
    if options.baseline and not (options.baseline / "opweave/__init__.py").exists():
        parser.error(f"{options.baseline} has no package opweave; it is in BUILD/python")
    if options.baseline and options.suite in ("sweep", "torch"):
        parser.error("--baseline takes any suite but sweep and torch")
    for file in filter(None, (options.markdown, options.json)):
        if not (options.baseline or options.suite in _LONG_SUITES):
            parser.error("--markdown and --json need --suite operators or torch, or --baseline")
        if not file.parent.is_dir():  # better said before the run than after it
            parser.error(f"there is no folder {file.parent}")
    return options


def is_wanted(workload: Workload | Case | through_torch.Row, options: argparse.Namespace) -> bool:
    """Words match whole, so that float16 does not pick bfloat16."""
    return opweave.supports(workload.operator, workload.dtype, options.device) and all(
        re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", workload.label, re.IGNORECASE)
        for word in options.words
    )


def compare_with_peers(chosen: Sequence[Workload], options: argparse.Namespace) -> None:
    stopwatch = Stopwatch(options.device, options.seconds)
    bandwidth = stopwatch.bandwidth()
    print(
        report.conditions(options.device, bandwidth),
        "",
        " " * 8 + report.line(report.HEADINGS),
        sep="\n",
    )
    rows = []
    for number, workload in enumerate(chosen, 1):
        print(f"{number}/{len(chosen)}".ljust(8), end="", flush=True)
        rows.append(stopwatch.run(workload, bandwidth))
        print(report.line(report.columns(rows[-1])), flush=True)
    print("", report.summary(rows), sep="\n")
    if not options.words:
        publish(rows, report.conditions(options.device, bandwidth, rows), options)


def publish(rows: Sequence[Row], conditions: str, options: argparse.Namespace) -> None:
    page, backend = options.docs / "speed.md", options.device.partition(":")[0]
    if backend != "cpu" and options.suite not in _CUDA_SUITES:
        return
    if options.suite in _SUITES_OF_MANY_ROWS:
        worst = sorted(rows, key=lambda row: row.ratio)[:_WORST_SHOWN]
        opening = f"{report.summary(rows)} These have the lowest ratios:"
        paragraphs = [conditions, opening, report.markdown(worst)]
    else:
        paragraphs = [conditions, report.markdown(rows), report.summary(rows)]
    report.write_section(page, f"{backend} {options.suite}", paragraphs)
    print(f"Wrote {page}")
    if (backend, options.suite) == ("cpu", "table"):
        import chart  # a machine with a card need not have matplotlib

        chart.draw(rows, report.hardware(backend), page.with_suffix(".svg"))
        print(f"Wrote {page.with_suffix('.svg')}")


def publish_survey(table: Table, options: argparse.Namespace) -> None:
    import chart

    page, picture = options.docs / "speed.md", options.docs / "spread.svg"
    hardware = report.hardware("cpu")
    worst = replace(table, columns=table.columns[:-1], rows=table.rows[:_WORST_SHOWN])
    conditions = f"{hardware}. {report.versions('PyTorch')}. The table has the lowest ratios."
    report.write_section(page, "cpu operators", [worst.markdown(conditions).rstrip()])
    ratios = [row["ratio"] for row in table.rows if row["ratio"]]
    chart.draw_spread(ratios, survey.BARS["cpu"], hardware, picture)
    print(f"Wrote {page} and {picture}")


def sweep(series: Sequence[Workload], options: argparse.Namespace) -> None:
    stopwatch = Stopwatch(options.device, options.seconds / 6)
    print(f"\n{series[0].label}\n{'length':>10}  ns an element")
    previous = math.nan
    for workload in series:
        x, calls = stopwatch.prepare(workload)
        cost = stopwatch.best(calls.ours) / x.numel() * 1e9
        step = cost / previous
        note = f"  cliff: {step:.1f}x the last" if step > _CLIFF or step < 1 / _CLIFF else ""
        print(f"{workloads.size_text(x.shape[workload.dim]):>10}  {cost:8.3f}{note}", flush=True)
        previous = cost


def compare_builds(chosen: Sequence[Workload | Case], options: argparse.Namespace) -> None:
    command = [sys.executable, __file__, "--serve"]
    command += [f"--{name}={getattr(options, name)}" for name in ("suite", "device", "seconds")]
    # The rows of one operator take their turns together, and a workload takes them alone.
    together = itertools.groupby(
        chosen, lambda row: row.operator if isinstance(row, Case) else row.label
    )
    groups = [[row.label for row in group] for _, group in together]
    turns = Stopwatch(options.device, options.seconds).turns
    table = builds.compare(groups, command, options.baseline, turns)
    show(table, f"{builds.THIS_BUILD} against {options.baseline}", options)


def show(table: Table, compared: str, options: argparse.Namespace) -> None:
    conditions = f"{report.hardware(options.device)}. {compared}."
    print("", conditions, "", table.text(options.worst), sep="\n")
    for file, render in ((options.markdown, table.markdown), (options.json, table.json)):
        if file:
            file.write_text(render(conditions), encoding="utf-8")
            print(f"Wrote {file}")
    if table.problems:
        sys.exit(f"bench: {len(table.problems)} rows were not timed")


def all_rows(options: argparse.Namespace) -> Iterable[Workload | Case | through_torch.Row]:
    if options.suite == "torch":
        return through_torch.rows()
    if options.suite == "operators":
        return cases.cases(options.device)
    if options.suite == "sweep":
        return [series[0] for series in workloads.sweep()]
    if options.suite in _CUDA_SUITES and options.device != "cpu":
        return _CUDA_SUITES[options.suite]()
    return _SUITES[options.suite]()


def on_pytorchs_stream(device: str) -> contextlib.AbstractContextManager[None]:
    if device == "cpu":
        return contextlib.nullcontext()
    if not (opweave.cuda.device_count() and torch.cuda.is_available()):
        sys.exit("bench: both Opweave and PyTorch must see a card")
    return opweave.cuda.stream(torch.cuda.current_stream(device), device)


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse(arguments)
    chosen: list[Any] = [row for row in all_rows(options) if is_wanted(row, options)]
    if not (chosen or options.serve):
        sys.exit(f"bench: this build has no such workload on {options.device}; try --list alone")
    if options.list:
        print(*(row.label for row in chosen), sep="\n")
        return

    torch.set_num_threads(opweave.max_threads())
    stopwatch = Stopwatch(options.device, options.seconds)
    if options.suite in _LONG_SUITES:
        keep_freed_memory()
    with on_pytorchs_stream(options.device):
        if options.serve:
            builds.serve(chosen, stopwatch)
        elif options.baseline:
            compare_builds(chosen, options)
        elif options.suite == "operators":
            table = survey.run([row for row in chosen if isinstance(row, Case)], stopwatch)
            show(table, report.versions("PyTorch"), options)
            if options.device == "cpu" and not options.words:
                publish_survey(table, options)
        elif options.suite == "torch":
            show(through_torch.run(chosen, stopwatch), report.versions("PyTorch"), options)
        elif options.suite == "sweep":
            for series in workloads.sweep():
                if is_wanted(series[0], options):
                    sweep(series, options)
        else:
            compare_with_peers([row for row in chosen if isinstance(row, Workload)], options)


if __name__ == "__main__":
    try:
        main()
    except (DisagreementError, opweave.Error) as error:
        sys.exit(f"\nbench: {error}")
