"""The benchmark's workings, on small inputs. No time is asserted."""

import importlib
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import opweave.torch
import pytest
import torch

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    monkeypatch.setattr(importlib.import_module("measure"), "_BANDWIDTH_BYTES", 1 << 20)
    return importlib.import_module("run")


def small_workloads(workloads):
    yield from workloads.median(101).charted().on_hot()
    for dim in (0, 1):
        yield workloads.median_dim((9, 20), dim).charted()
        yield workloads.kthvalue((9, 20), dim)
        yield workloads.topk((9, 20), 3, dim)
        yield workloads.quantile((9, 20), dim)
        yield from workloads.sort((9, 20), dim).on(float32=1, uint8=1)
    yield from workloads.masked_median((20, 9)).on(uint16=1)
    yield from workloads.pad((2, 2, 6, 6), 2, "circular").on(bool=1e9)
    for pattern in workloads.data.PATTERNS:
        yield replace(workloads.median_dim((9, 20), 1), pattern=pattern)


def test_a_whole_run_writes_the_docs_and_a_filtered_one_does_not(bench, monkeypatch, tmp_path):
    monkeypatch.setitem(bench._SUITES, "table", lambda: small_workloads(bench.workloads))
    page = Path(shutil.copy(ROOT / "docs/speed.md", tmp_path))
    before, options = page.read_text(), ["--seconds=0", f"--docs={tmp_path}"]
    bench.main([*options, "median", "101", "bfloat16"])
    assert page.read_text() == before

    bench.main(options)
    opening, closing = "<!-- begin cpu table -->", "<!-- end cpu table -->"
    text = page.read_text()
    assert text.partition(opening)[0] == before.partition(opening)[0]
    assert text.partition(closing)[2] == before.partition(closing)[2]
    for workload in small_workloads(bench.workloads):
        assert f"| {workload.description} | {workload.dtype} |" in text
    assert "1e+09x, missed" in text and f"Opweave {opweave.__version__}, PyTorch 2.13" in text
    assert "median of 101" in page.with_suffix(".svg").read_text()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: opweave.kthvalue(x, 1, 1), "gives other values"),
        (lambda x: opweave.median(x, 1, True), "another shape"),
        (lambda x: (opweave.median(x, 1)[0], opweave.kthvalue(x, 1)[1]), "do not lead to"),
    ],
)
def test_wrong_results_are_never_timed(bench, spoil, message):
    workload = bench.workloads.median_dim((9, 20), 1)
    wrong = replace(
        workload, make_calls=lambda x: replace(workload.make_calls(x), ours=lambda: spoil(x))
    )
    with pytest.raises(bench.DisagreementError, match=message):
        bench.Stopwatch("cpu", 0).run(wrong, bandwidth=1)


def test_a_word_matches_whole_words_only(bench, capsys):
    bench.main(["--list", "median", "16M", "float16"])
    assert capsys.readouterr().out == "median of 16M float16\n"
    with pytest.raises(SystemExit, match="no such workload"):
        bench.main(["medain"])


def test_numpy_agrees_on_the_rows_of_its_suite(bench):
    """But for two, whose peers only `./dev bench --suite numpy` installs."""
    for row in bench.numpy_suite.rows():
        if "nan" not in row.description:
            small = replace(row, shape=tuple(min(size, 9) for size in row.shape))
            assert bench.Stopwatch("cpu", 0).run(small, bandwidth=1).ratio > 0


@pytest.mark.parametrize("suite", ["filter", "rolling", "robust", "counting", "sampling", "numpy"])
def test_a_suite_has_its_sections_in_the_docs(bench, suite):
    page = (ROOT / "docs/speed.md").read_text()
    assert f"<!-- begin cpu {suite} -->" in page
    assert (f"<!-- begin cuda {suite} -->" in page) == (suite in bench._CUDA_SUITES)


def small_case(bench, operator, dtype="float32", device="cpu"):
    label = f"{operator} small transposed {dtype}"
    return next(case for case in bench.cases.cases(device) if case.label == label)


def test_every_operator_has_rows_on_which_pytorch_agrees(bench):
    small = [case for case in bench.cases.cases("cpu") if case.size == "small"]
    for name in opweave.schemas():
        offered = {dtype for dtype in bench.cases.DTYPES if opweave.supports(name, dtype)}
        timed = {case.dtype for case in small if case.operator == name}
        assert timed == ({"int8"} if name == "_int_mm" else offered or {"complex64"})

    pairs = [bench.survey.operators.prepare(case) for case in small]
    alone = {(pair.case.entry.schema.base_name, pair.case.dtype) for pair in pairs if pair.refusal}
    wide_floats_only, no_peer = (
        ("quantile", "nanquantile", "histogram", "_fft_r2c"),
        ("partition", "argpartition", "topk_unsorted"),
    )
    assert alone == {
        *((f, t) for f in wide_floats_only for t in ("bfloat16", "int32")),
        *((f, t) for f in no_peer for t in bench.cases.DTYPES),
        ("histc", "int32"),
        *((f, "int32") for f in ("im2col", "col2im")),
        *(
            (f, t)
            for f, t in alone
            if t == "int32" and re.search("avg_pool|adaptive_max|upsample", f)
        ),
        *((f, "bfloat16") for f in ("avg_pool3d", "avg_pool3d_backward")),
        *(("_pdist_forward", t) for t in ("float32", "bfloat16", "float64")),  # when transposed
    }
    on_card = {case.operator for case in bench.cases.cases("cuda")}
    assert on_card == set(opweave.schemas())


def test_a_new_entry_gets_rows(bench, tmp_path):
    registry = tmp_path / "ops.yaml"
    registry.write_text(
        "- {func: 'twice(Tensor self, Tensor other) -> Tensor', doc: New., kernel: pointwise/mul,"
        " cpu: [int8]}"
    )
    rows = list(bench.cases.cases("cpu", registry))
    assert len(rows) == 4 and rows[1].label == "twice small transposed int8"
    operators = bench.survey.operators
    x, y = operators.choose(operators.Inputs(rows[1], "signed")).values()
    assert (x.dtype, x.shape, x.stride(0), y.stride(1)) == (torch.int8, y.shape, 1, 1)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int32"])
@pytest.mark.parametrize("operator", ["log", "acosh", "atanh", "pow.Tensor_Tensor", "div.Tensor"])
def test_data_lies_in_the_domain(bench, operator, dtype):
    pair = bench.survey.operators.prepare(small_case(bench, operator, dtype))
    assert pair.theirs.call().isfinite().all()


def test_in_place_rows_do_not_drift(bench):
    pair = bench.survey.operators.prepare(small_case(bench, "mul_.Scalar"))
    written = [pair.theirs.call.args[0], torch.from_dlpack(pair.ours.call.args[1])]
    once = written[0].clone()
    for timed, x in zip((pair.theirs, pair.ours), written, strict=True):
        bench.Stopwatch("cpu", 0).seconds(timed, least_samples=100)
        assert torch.equal(x, once) and not x.is_contiguous()


@pytest.mark.parametrize(
    ("operator", "instead", "message"),
    [
        ("floor", lambda x: opweave.ceil(x), "gives other values"),
        ("floor", lambda x: opweave.sum(x), "another shape"),
        ("floor", lambda x: opweave.gt(x, 0), "gives torch.float32, not torch.bool"),
        ("argsort", lambda x: opweave.argsort(x, -1, True), "gives other values"),
        ("floor", lambda x: opweave.div(x, 0), "not finite"),
        ("floor", lambda x: opweave.kthvalue(x, 0), "kthvalue"),
    ],
)
def test_a_row_that_cannot_be_timed_is_named(
    bench, monkeypatch, capsys, operator, instead, message
):
    monkeypatch.setattr(opweave, "call", lambda _, x, *rest: instead(x))
    case = small_case(bench, operator)
    table = bench.survey.run([case], bench.Stopwatch("cpu", 0))
    assert not table.rows
    with pytest.raises(SystemExit, match="1 rows were not timed"):
        bench.show(table, "", bench.parse([]))
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.startswith(f"Not timed: {case.label}: ") and message in last


def test_an_argument_with_no_rule_is_named(bench):
    case = small_case(bench, "scatter_reduce.two")
    schema = case.entry.schema
    renamed = [replace(each, name=each.name.replace("reduce", "how")) for each in schema.arguments]
    entry = replace(case.entry, schema=replace(schema, arguments=tuple(renamed)))
    table = bench.survey.run([replace(case, entry=entry)], bench.Stopwatch("cpu", 0))
    assert table.problems == [f"{case.label}: bench/arguments.py has no rule for 'str how'"]


def test_a_whole_run_of_the_operators_writes_the_docs(bench, monkeypatch, tmp_path):
    few = [small_case(bench, name, "float32") for name in ("exp", "sort")]
    monkeypatch.setattr(bench.cases, "cases", lambda device: few)
    page = Path(shutil.copy(ROOT / "docs/speed.md", tmp_path))
    bench.main(["--suite=operators", "--seconds=0", f"--docs={tmp_path}"])
    assert "2 rows of 2 operators" in page.read_text()
    assert "| sort | small | transposed | float32 |" in page.read_text()
    assert "beside PyTorch: 2 rows" in (tmp_path / "spread.svg").read_text()


def test_a_filtered_run_writes_its_rows_worst_first(bench, capsys, tmp_path):
    files = [f"--json={tmp_path}/rows.json", f"--markdown={tmp_path}/rows.md"]
    bench.main(
        ["--suite=operators", "--seconds=0", "--worst=3", *files, "nanquantile.scalar", "small"]
    )
    printed = capsys.readouterr()
    assert "1/8 nanquantile.scalar" in printed.err and "and 5 more rows" in printed.out
    ratios = [row["ratio"] for row in json.loads((tmp_path / "rows.json").read_text())["rows"]]
    assert ratios == [*sorted(ratios[:4]), *[None] * 4]
    assert (tmp_path / "rows.md").read_text().count("| nanquantile.scalar | small |") == 8


@pytest.mark.parametrize(
    ("device", "least", "most"),
    [("cpu", "2 of 4 (50.0%) reach 0.7x", "1 of 4"), ("cuda", "2 of 4 (50.0%) reach 0.8x", "2 of")],
)
def test_the_summary_holds_rows_against_their_bars(bench, device, least, most):
    ratios = {
        ("exp", "float32"): 0.75,
        ("scatter_add", "float32"): 0.5,
        ("scatter_add", "int32"): 2 / 3,
        ("sort", "float32"): 64,
    }
    results = [
        bench.survey.Result(small_case(bench, *row, device), "", 1, ratio)
        for row, ratio in ratios.items()
    ]
    summary = bench.survey.table(results, []).summary
    assert summary[1].startswith(least) and summary[1].endswith("missed.")
    assert summary[2].startswith(most) and summary[-1].endswith(" 2.00x.")


def test_the_worst_change_between_builds_comes_first(bench):
    table = bench.builds.table({"a": 2, "b": 1, "c": 1}, {"new": 1, "a": 1, "b": 1, "c": 2}, [])
    changes = [(row["row"], row["change"]) for row in table.rows]
    assert changes == [("c", 1), ("b", 0), ("a", -0.5), ("new", None)]
    assert table.summary[0] == "1 of 3 rows are more than 5% slower."


def test_two_builds_run_the_same_rows(bench, monkeypatch, tmp_path):
    monkeypatch.setattr(bench.builds, "_ROUNDS", 1)
    newer = shutil.ignore_patterns("torch", "numpy", "ndimage", "stats")  # than the first release
    shutil.copytree(Path(opweave.__file__).parent, tmp_path / "opweave", ignore=newer)
    options = ["--seconds=0", f"--baseline={tmp_path}", f"--json={tmp_path}/rows.json"]
    bench.main([*options, "--suite=operators", "fmod_.Scalar", "small"])
    rows = json.loads((tmp_path / "rows.json").read_text())["rows"]
    assert len(rows) == 8 and None not in (row["change"] for row in rows)


def test_a_build_serves_the_workloads_that_it_has(bench, monkeypatch, capsys):
    label = "add of 4, from Python float32"
    requests = [{"action": "prepare", "labels": [label, "a later row"]}, {"action": "time"}]
    monkeypatch.setattr("sys.stdin", map(json.dumps, requests))
    bench.main(["--serve", "--seconds=0"])
    problems, times = map(json.loads, capsys.readouterr().out.splitlines())
    assert (problems, [*times]) == ([], [label])


def test_the_torch_suite_times_every_call_on_both_sides(bench, tmp_path):
    import opweave.torch

    before, file = opweave.torch.served(), tmp_path / "rows.json"
    bench.main(["--suite=torch", "[5]", "float32", "--seconds=0", f"--json={file}"])
    rows = json.loads(file.read_text())["rows"]
    assert len({row["call"] for row in rows}) == len(rows) > 10
    assert {"topk_unsorted", *(row.operator for row in bench.through_torch.rows())} == set(
        opweave.torch.served() - before
    )
