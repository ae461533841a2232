"""Whatever a registry holds, its files are generated or each error has a place: no traceback."""

import re
from pathlib import Path

import jinja2
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from opweave_gen import emit, plan
from opweave_gen.diagnostics import RegistryError
from opweave_gen.registry import KEYS, read_registry
from opweave_gen.schema import BASE_TYPES

ROOT = Path(__file__).parents[2]
ENTRIES = yaml.load((ROOT / "ops.yaml").read_bytes(), yaml.CSafeLoader)
FAMILIES = {
    path.parent.name: yaml.load(path.read_bytes(), yaml.CSafeLoader)
    for path in sorted(ROOT.glob("kernels/ops/*/kernels.yaml"))
}

# Reading a registry takes far longer than parsing a signature.
fewer = settings(max_examples=settings.default.max_examples // 5)
COMPILED = {}


@pytest.fixture(autouse=True)
def templates_are_compiled_once(monkeypatch):
    compile_template = jinja2.Environment.compile

    def remembered(environment, source, *details):
        if source not in COMPILED:
            COMPILED[source] = compile_template(environment, source, *details)
        return COMPILED[source]

    monkeypatch.setattr(jinja2.Environment, "compile", remembered)


def generate_or_refuse(workspace, prefix="ow"):
    try:
        registry = read_registry(workspace.registry, prefix)
    except RegistryError as error:
        assert error.diagnostics
        for diagnostic in error.diagnostics:
            place = diagnostic.place
            text = Path(place.path).read_text("utf-8", errors="replace")
            lines = [*re.split("[\n\x85\u2028\u2029]", text), ""]
            assert 1 <= place.line <= len(lines)
            assert 1 <= place.column <= len(lines[place.line - 1]) + 1
        return
    for name, text in emit.render(registry, plan.Build(("portable", "cuda"), ROOT)).items():
        assert b"\0" not in text.encode()
        if name.endswith(".py"):
            compile(text, name, "exec")
    compile(emit.render_stubs(registry), "stubs", "exec")


def spliced(whole, pieces):
    """A text or a list, in which up to three short runs give way to a piece or to nothing."""

    def apply(edits):
        edited = whole
        for at, length, piece in edits:
            edited = edited[:at] + piece + edited[at + length :]
        return edited

    edit = st.tuples(st.integers(0, len(whole)), st.integers(0, 3), st.just(whole[:0]) | pieces)
    return st.lists(edit, min_size=1, max_size=3).map(apply)


SOUND = r"""%YAML 1.1
---
- &first
  func: "f.one(Tensor self, int k=1) -> Tensor"
  doc: |
    Some text.
  kernel: toy/rank  # a note
  cpu: &some [bool, half]
  cuda_int8: yes
  inplace: no
- <<: [*first]
  func: >-
    g(Tensor self,
    *, int k) -> Tensor
  cname: other
  cuda:
    - ints
- {func: 'h(Tensor self) -> Tensor', kernel: toy/unary, cpu: *some, dispatch: self}
"""
YAML_PIECES = [
    *"\n\r\t :-[]{},#&*!|>'\"?%=~\\\0\x85\u2028\ufeff\xa0é",
    *["<<: ", "&a ", "*a", "*first", "*some", "\n  ", "\n- ", "\n---\n", "? ", r"\0", r"\ud800"],
    *[f"!!{tag} " for tag in ("bool", "null", "str", "merge", "map", "seq", "binary")],
]


@given(spliced(SOUND, st.sampled_from(YAML_PIECES) | st.text(max_size=3)))
@fewer
def test_damaged_text(workspace, text):
    workspace.write(text.encode())
    generate_or_refuse(workspace, "toy")


@given(st.binary() | spliced(SOUND.encode(), st.binary(max_size=3)))
@fewer
def test_damaged_bytes(workspace, data):
    workspace.write(data)
    generate_or_refuse(workspace, "toy")


def any_of(words):
    return st.sampled_from(words.split())


# Names that mean something to C, to Python or to the generated code.
NAMES = any_of("self x x_ out from from_ int int_ None _ __a __debug__ result1")
LITERALS = any_of(r"None True 0 -1 1e999 18446744073709551616 [] [1,2] [None] '' '\\' '*/' long")
TYPES = st.builds(
    str.__add__,
    st.just("Tensor") | st.sampled_from(list(BASE_TYPES)),
    st.just("") | any_of("? [] [2] []? ?[] (a) (a!) (a!)[]"),
)
TOKENS = NAMES | LITERALS | TYPES | st.sampled_from([*"()[],*=?.!", "->"])
WORDS = st.sampled_from(KEYS) | any_of("all ints half cpu_bool signature kinds uses promotes <<")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | WORDS | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


def damage(draw, value):
    """A copy with one change, at any depth."""
    if not value or not isinstance(value, dict | list | str) or draw(st.integers(0, 7)) == 7:
        return draw(VALUES)
    if isinstance(value, str):
        tokens = re.findall(r"""'[^']*'|"[^"]*"|->|[\w./-]+|\S""", value)
        return " ".join(draw(spliced(tokens, st.lists(TOKENS, min_size=1, max_size=2))))
    if isinstance(value, list):
        at = draw(st.integers(0, len(value) - 1))
        return [*value[:at], damage(draw, value[at]), *value[at + draw(st.integers(0, 1)) :]]
    key = draw(st.sampled_from(list(value)))
    rest = {name: item for name, item in value.items() if name != key}
    match draw(st.sampled_from(["change", "change", "change", "drop", "rename", "add"])):
        case "change":
            return value | {key: damage(draw, value[key])}
        case "drop":
            return rest
        case "rename":
            return rest | {draw(WORDS | NAMES): value[key]}
    return value | {draw(WORDS): draw(VALUES)}


def dumped(value):
    return yaml.dump(value, Dumper=yaml.CSafeDumper, sort_keys=False).encode()


@given(st.lists(st.sampled_from(ENTRIES), min_size=1, max_size=2), st.data())
@fewer
def test_a_damaged_entry(workspace, entries, data):
    workspace.write(dumped([damage(data.draw, entries[0]), *entries[1:]]))
    generate_or_refuse(workspace)


@given(st.sampled_from([entry for entry in ENTRIES if "kernel" in entry]), st.data())
@fewer
def test_a_damaged_family(workspace, entry, data):
    """It lies beside the registry, and so takes the place of the built-in one."""
    family = entry["kernel"].partition("/")[0]
    path = workspace.registry.parent / "kernels" / family / "kernels.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(dumped(damage(data.draw, FAMILIES[family])))
    workspace.write(dumped([entry]))
    try:
        generate_or_refuse(workspace)
    finally:
        path.unlink()


ARGUMENTS = st.just("*") | st.builds(
    "{} {}{}".format, TYPES, NAMES, st.just("") | LITERALS.map("={}".format)
)
RESULTS = st.builds("{} {}".format, TYPES, st.just("") | NAMES)


@given(
    NAMES,
    st.lists(ARGUMENTS, max_size=3),
    st.lists(RESULTS, max_size=2),
    st.text("a \n\r\0\x0c\u2028\\\"'*/`", max_size=5),
    st.sampled_from(["ow", "toy"]),
)
@fewer
def test_any_signature_that_its_kernel_shares(workspace, name, arguments, results, doc, prefix):
    signature = f"({', '.join(['Tensor first', *arguments])}) -> ({', '.join(results)})"
    family = {"sources": {"cpu": ["cpu.c"]}, "kernels": {"any_kernel": {"signature": signature}}}
    workspace.kernels.write_bytes(dumped(family))
    entry = {"func": name + signature, "doc": doc, "kernel": "toy/any_kernel", "cpu": ["float32"]}
    workspace.write(dumped([entry]))
    generate_or_refuse(workspace, prefix)


@pytest.mark.parametrize(
    ("signature", "message"),
    [
        (
            "(Tensor from, ^int from_) -> Tensor",
            "this and an earlier one are both 'from_' in Python",
        ),
        (
            "(Tensor x) -> (Tensor result1, ^Tensor)",
            "this and an earlier one are both 'result1' in Python",
        ),
        ("(Tensor x, Tensor ^out) -> Tensor", "'out' is the keyword for the caller's outputs"),
    ],
)
def test_names_that_clash_in_python(workspace, signature, message):
    workspace.expect_errors(f"- func: f{signature}\n  kernel: toy/unary\n", message)


def test_a_name_that_python_cannot_bind(workspace):
    entry = "- func: __debug__(Tensor self) -> Tensor\n  kernel: toy/unary\n"
    workspace.write(entry)
    assert "def __debug__" not in workspace.run("stubs")[1]


def test_a_nul_would_cut_a_c_string_short(workspace):
    entry = '- func: f(Tensor self) -> Tensor\n  kernel: toy/unary\n  doc: ^"a\\0b"\n'
    workspace.expect_errors(entry, "'doc' must not hold a NUL character")
