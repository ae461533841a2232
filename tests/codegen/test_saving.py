"""The shipped registry as people save it, with awkward text, and far larger."""

import ast
import json
import re
import sys
from pathlib import Path

import pytest
import yaml
from opweave_gen import document

SHIPPED = (Path(__file__).parents[2] / "ops.yaml").read_text("utf-8")
ENTRIES = yaml.load(SHIPPED, yaml.CSafeLoader)
# Some of every family, which keeps each case quick. A composite would need its callees.
SOME = [entry for entry in ENTRIES[::9] if "kernel" in entry]


def dumped(entries, **options):
    return yaml.dump(entries, Dumper=yaml.CSafeDumper, **{"allow_unicode": True} | options)


def loosely_spaced(entry):
    head, _, rest = entry["func"].partition("(")
    return entry | {"func": f"{head} ( " + rest.replace(", ", " ,  ").replace("->", " ->  ")}


def with_anchors(entries):
    """Equal lists are written once, and each entry merges its backends in."""
    lists = {}
    merged = [
        {key: value for key, value in entry.items() if key not in ("cpu", "cuda")}
        | {"MERGE": {key: lists.setdefault(str(entry[key]), entry[key]) for key in ("cpu", "cuda")}}
        for entry in entries
    ]
    return dumped(merged).replace("MERGE:", "<<:")


WAYS = {
    "CRLF": lambda entries: dumped(entries).replace("\n", "\r\n"),
    "byte-order mark": lambda entries: "\ufeff" + dumped(entries),
    "comments": lambda entries: dumped(entries).replace("\n- ", "\n\n# été: [x\n- "),
    "markers": lambda entries: dumped(entries, explicit_start=True, explicit_end=True),
    "anchors and merge keys": with_anchors,
    "quoted": lambda entries: dumped(entries, default_style='"'),
    "folded": lambda entries: dumped(entries, default_style=">", width=30),
    "flow": lambda entries: dumped(entries, default_flow_style=True),
    "JSON on one line": lambda entries: json.dumps(entries, ensure_ascii=False),
    "deep indents": lambda entries: dumped(entries, indent=6),
    "loose spacing": lambda entries: dumped(list(map(loosely_spaced, entries))),
    "escaped non-ASCII": lambda entries: dumped(entries, allow_unicode=False),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_way_of_saving_gives_the_same_library(workspace, way):
    entries = [entry | {"doc": entry["doc"] + " Größe ≤ 中."} for entry in SOME]
    workspace.write(dumped(entries, sort_keys=False, default_flow_style=None).encode())
    expected = workspace.generate()
    workspace.write(WAYS[way](entries).encode())
    assert workspace.generate() == expected
    assert "Größe ≤ 中." in expected["operators.md"]


AWKWARD = "ends */ here /* ''' \"\"\" \\n \\ <b>|*x*_y_ \\"


def write_awkward_operator(workspace):
    default = AWKWARD.replace("\\", "\\\\").replace('"', '\\"')
    func = f'odd(Tensor self, int[] pad, str mode="{default}", Scalar? value=None) -> Tensor'
    workspace.write(dumped([{"func": func, "doc": AWKWARD, "kernel": "pad/pad", "cpu": ["all"]}]))


def test_awkward_text_stays_text_in_python(workspace):
    write_awkward_operator(workspace)
    status, stubs, _ = workspace.run("stubs")
    (function,) = [node for node in ast.parse(stubs).body if getattr(node, "name", "") == "odd"]
    assert status == 0
    assert AWKWARD in ast.get_docstring(function)
    assert AWKWARD in [getattr(default, "value", None) for default in function.args.defaults]


def test_awkward_text_stays_text_in_markdown(workspace):
    write_awkward_operator(workspace)
    (line,) = [
        line
        for line in workspace.generate()["operators.md"].splitlines()
        if line.startswith("ends")
    ]
    assert re.sub(r"\\(.)", r"\1", line) == AWKWARD
    assert not re.search(r"[*_<>|]", re.sub(r"\\.", "", line))


def steps_to_generate(workspace, copies):
    renamed = [
        entry
        | {"func": f"copy{copy}x{entry['func']}", "cname": f"copy{copy}x{number}"}
        | {"inplace": bool(entry.get("inplace"))}  # a name there would be repeated
        for copy in range(copies)
        for number, entry in enumerate(SOME)
    ]
    workspace.write(dumped(renamed).encode())
    steps = 0

    def count(*_):
        nonlocal steps
        steps += 1

    sys.setprofile(count)
    try:
        workspace.generate()
    finally:
        sys.setprofile(None)
    return steps


def test_the_work_grows_in_proportion_to_the_registry(workspace):
    """Counted in function calls, which do not depend on the machine."""
    steps_to_generate(workspace, 1)  # the first run also imports
    one, two, eleven = (steps_to_generate(workspace, copies) for copies in (1, 2, 11))
    assert eleven - one < 1.05 * 10 * (two - one)


def on_one_line(count):
    entry = {"kernel": "toy/unary", "cpu": ["flaot"]}
    return json.dumps([{"func": f"f{n:04}(Tensr self) -> Tensor"} | entry for n in range(count)])


def test_errors_on_one_long_line_quote_only_their_surroundings(workspace):
    text = on_one_line(100)
    workspace.write(text)
    lines = workspace.run("check")[2].splitlines()
    errors = list(zip(lines[::3], lines[1::3], lines[2::3], strict=True))
    assert len(errors) == 200
    for heading, excerpt, caret in errors:
        column, word = re.search(r":1:(\d+): error: unknown \w+ '(\w+)'", heading).groups()
        for quoted in (text[int(column) - 1 :], excerpt[caret.index("^") :]):
            assert quoted.removeprefix('"').startswith(word)
        assert len(excerpt) <= 100


def test_errors_on_one_long_line_are_placed_without_copying_it(workspace, monkeypatch):
    class Line(str):
        copied = 0

        def __getitem__(self, where):
            part = super().__getitem__(where)
            Line.copied += len(part)
            return part

    class Splitter:
        def split(self, text):
            return list(map(Line, text.split("\n")))

    monkeypatch.setattr(document, "_LINE_BREAK", Splitter())
    text = on_one_line(100)
    workspace.write(text)
    assert len(workspace.errors()) == 200
    assert 0 < Line.copied < 4 * len(text)


def doubling_lists():
    return "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def one_long_doc_for_all():
    return f"- {{doc: &doc {'x' * 100_000}}}\n" + "- {doc: *doc}\n" * 100


@pytest.mark.parametrize("bomb", [doubling_lists, one_long_doc_for_all])
def test_an_alias_bomb_is_refused_before_it_is_read(workspace, bomb):
    workspace.write(bomb())
    (error,) = workspace.errors()
    assert error.endswith("error: with its aliases written out, it is larger than 4 MiB")
