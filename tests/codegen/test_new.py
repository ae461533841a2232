"""`opweave-gen new` and `rules`, and what a prefix changes."""

from pathlib import Path

import pytest
from opweave_gen.cli import main
from opweave_gen.registry import read_registry

FIRST = "first(Tensor self) -> Tensor"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    (tmp_path / "My Ops").mkdir()
    monkeypatch.chdir(tmp_path / "My Ops")
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def cnames():
    return [op.cname for op in read_registry(Path("ops.yaml"), "mine").operators]


def test_a_project_takes_its_prefix_from_its_folder(run):
    assert run("new", FIRST)[0] == 0
    assert Path("meson.build").read_text().startswith("project('my_ops',")


def test_a_folder_whose_name_is_no_prefix_needs_one_only_at_first(run, monkeypatch):
    Path("3d").mkdir()
    monkeypatch.chdir("3d")
    assert "the folder's name, '3d', is no prefix: give --prefix" in run("new", FIRST)[2]
    assert run("new", "--prefix=mine", FIRST)[0] == 0
    assert run("new", "second(Tensor self) -> Tensor")[0] == 0
    assert cnames() == ["mine_first", "mine_second"]


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_second_operator_only_adds(run, indent, line_end):
    run("new", FIRST)
    registry = Path("ops.yaml")
    lines = ["# kept", *(indent + line for line in registry.read_text().splitlines())]
    registry.write_bytes(line_end.join(lines).encode())
    before = everything()

    assert run("new", 'sort_.Odd(Tensor(a!) self, *, str mode="a: #b") -> Tensor(a!)')[0] == 0
    assert cnames() == ["mine_first", "mine_sort_odd_"]
    assert registry.read_bytes().startswith(before.pop(registry))
    assert registry.read_bytes().count(b"\n") == registry.read_bytes().count(line_end.encode())
    assert before.items() <= everything().items()


@pytest.mark.parametrize(
    ("signature", "complaint"),
    [
        (FIRST, "has 'first' already"),
        ("_first(Tensor self) -> Tensor", "kernels/first/kernels.yaml exists already"),
        ("second(Tensor self", "expected"),
        ("second(int n) -> Tensor", "no Tensor or ScalarType argument"),
        ("second(Tensor self, Generator[] g) -> Tensor", "has no C form"),
        ("second(Tensor self) -> Device", "an outside kernel cannot give a 'Device'"),
        ("first_out(Tensor self) -> Tensor", "is taken by 'first'"),
        ("registry(Tensor self) -> Tensor", "is taken by the runtime"),
    ],
)
def test_a_refusal_changes_nothing(run, signature, complaint):
    run("new", FIRST)
    before = everything()
    status, output, errors = run("new", signature)
    assert (status, output) == (1, "")
    assert complaint in errors
    assert everything() == before


@pytest.mark.parametrize(
    ("path", "text"), [("meson.build", "project('x')"), ("ops.yaml", "[]"), ("tests", "a file")]
)
def test_what_is_in_the_way_is_left_alone(run, path, text):
    Path(path).write_text(text)
    assert run("new", FIRST)[0] == 1
    assert everything() == {Path(path): text.encode()}


def test_in_opweaves_tree_it_writes_a_built_in_family(run):
    Path("runtime/dispatch").mkdir(parents=True)
    Path("runtime/dispatch/kernel.h").touch()
    Path("ops.yaml").write_text(f"- {{func: {FIRST}, kernel: select/nothing}}")
    assert "unknown kernel" in run("new", "second(Tensor self) -> Tensor")[2]
    Path("ops.yaml").write_text("- {func: 'one(Tensor self) -> Tensor', kernel: select/median}")
    assert run("new", "second(Tensor self) -> Tensor")[0] == 0
    assert (
        "OWK_KERNEL(second)(owk_call *call" in Path("kernels/ops/second/cpu/second.c").read_text()
    )
    assert not Path("meson.build").exists()


def test_rules_replace_only_their_own(run):
    rules = Path("generated/meson.build")
    assert run("rules", "generated") == (0, "", "")
    current = rules.read_text()
    rules.write_text(current + "of an earlier release")
    assert run("rules", "generated")[0] == 0
    assert rules.read_text() == current
    rules.write_text("mine")
    assert "left as it is" in run("rules", "generated")[2]
    assert rules.read_text() == "mine"


@pytest.mark.parametrize("prefix", ["Big", "ow_x", "owk", "a-b", "x_", ""])
def test_a_bad_prefix(run, prefix):
    with pytest.raises(SystemExit):
        run("new", "--prefix", prefix, FIRST)
    assert everything() == {}


def test_the_tools_use_the_prefix(run):
    run("new", "version(Tensor self) -> Tensor")
    Path("none.yaml").write_text("[]")
    assert "with mine_version" in run("diff", "none.yaml", "ops.yaml", "--prefix=mine")[1]
    assert "version" in run("matrix", "--prefix=mine")[1]
    assert "select/median" not in run("schema", "--prefix=mine")[1]
    assert "from opweave._core import Generator, Tensor" in run("stubs", "--prefix=mine")[1]


def test_what_only_the_built_in_registry_has_is_refused_by_name(run):
    run("new", FIRST)
    with Path("ops.yaml").open("a") as registry:
        registry.write("- {func: 'mid(Tensor self) -> Tensor', kernel: select/median}\n")
    with Path("kernels/first/kernels.yaml").open("a") as kernels:
        kernels.write("functions: {f.h: {f: {direct: true}}}\n")
    errors = run("check", "--prefix=mine")[2]
    assert "cannot name a built-in kernel" in errors
    assert "unknown key 'direct'" in errors
