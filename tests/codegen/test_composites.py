"""The `composite` and `foreach` keys. tests/runtime/composites runs what they generate."""

import contextlib
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opweave_gen import recipe_c
from opweave_gen.diagnostics import RegistryError
from opweave_gen.registry import read_registry
from opweave_gen.selection import Selection, select

ROOT = Path(__file__).parents[2]
CALLEES = """\
- {func: 'copy_(Tensor(a!) self, Tensor src) -> Tensor(a!)', kernel: copy/copy_into, cpu: [all]}
- {func: 'view(Tensor(a) self, int[] size) -> Tensor(a)', kernel: view/view, cpu: [all]}
- {func: 'exp(Tensor self) -> Tensor', kernel: math/exp, inplace: true, cpu: [ints, floats]}
- {func: 'gelu(Tensor self, str approximate="none") -> Tensor', kernel: math/gelu, cpu: [floats]}
- {func: 'isnan(Tensor self) -> Tensor', kernel: pointwise/isnan, cpu: [all]}
- {func: 'bitwise_not(Tensor self) -> Tensor', kernel: pointwise/bitwise_not, cpu: [bool, ints]}
- {func: 'mul.Tensor(Tensor self, Tensor other) -> Tensor', kernel: pointwise/mul, cpu: [all]}
- {func: 'mul.Scalar(Tensor self, Scalar other) -> Tensor', kernel: pointwise/mul, cpu: [all]}
- func: max(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  kernel: reduce/max_dim
  cpu: [floats]
"""
SIGNATURE = "f(Tensor self, int dim, bool flag, Tensor? bias=None) -> Tensor"


def registry(text, signature=SIGNATURE, dtypes="floats"):
    lines = text.replace("\n", "\n    ")
    return f"{CALLEES}- func: {signature}\n  cpu: [{dtypes}]\n  composite: |\n    {lines}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("^exq(self)", "unknown operator 'exq'; did you mean 'exp'?"),
        ("exp(^slef)", "unknown name 'slef'; did you mean 'self'?"),
        (
            "max(self, dim, ^keep=True)[0]",
            "'max': unknown argument 'keep'; did you mean 'keepdim'?",
        ),
        ("exp(self, ^1)", "'exp' takes at most 1 positional arguments"),
        ("exp(self, ^self=self)", "'exp' is given 'self' twice"),
        ("^max(self)[0]", "'max' also needs 'int dim'"),
        ("max(self, ^0.5)[0]", "'max' takes 'int dim', but this is 'float'"),
        ("exp(^None)", "'exp' takes 'Tensor self', but this is None"),
        ("exp(^bias)", "'exp' takes 'Tensor self', but this is 'Tensor?'; test it with 'is None'"),
        ("exp(^max(self, dim))", "this gives 2 values, where one is needed; pick one with [0]"),
        ("^max(self, dim)", "this gives 2 results, but the signature has 1"),
        ("max(self, dim)[^2]", "the index must be from 0 to 1"),
        ("self * (^dim * 2)", "this calls 'mul', so an operand must be a tensor"),
        ("^y = exp(self)\nexp(self)", "'y' is never used; name it '_' to discard it"),
        ("^dim = exp(self)\ndim", "'dim' has a value already; choose another name"),
        ("y = exp(self)\n^return y", "the last line must be the result, as an expression alone"),
        ("^exp(self)\nexp(self)", "each line before the last must be 'name = expression'"),
        ("^exp(self) if flag else 1", "one branch is 'Tensor', and the other 'int'"),
        (
            "exp(self if ^dim else self)",
            "a condition is a bool or 'name is None', but this is 'int'",
        ),
        ("^exp(self) if flag else self", "a result must come from a call; use alias or clone"),
        ("exp_(^self)", "'exp_' writes to 'self', which must be an argument marked (a!)"),
        ("view(self, ^self.size)", "unknown attribute 'size'"),
        ("exp(^lambda: 1)", "a composite cannot hold this kind of expression"),
        ("exp(^f(self, dim, flag))", "composites cannot call each other in a cycle: f -> f"),
        ("exp^(self", "this is no expression: '(' was never closed"),
    ],
)
def test_a_mistake_is_reported_where_it_stands(workspace, text, message):
    workspace.expect_errors(registry(text), message)


def test_only_the_last_call_may_write(workspace):
    marked = registry("exp(^exp_(self))", "f(Tensor(a!) self) -> Tensor")
    workspace.expect_errors(marked, "'exp_' writes, so it must come last")


def test_an_entry_has_a_kernel_or_a_composite(workspace):
    entry = "- func: f(Tensor self) -> Tensor\n  kernel: toy/unary\n  ^composite: f(self)\n"
    workspace.expect_errors(entry, "an entry has a 'kernel' or a 'composite', and not both")


@pytest.mark.parametrize(
    ("text", "dtypes", "lacking"),
    [
        ("^gelu(self)", "int8, floats", "'gelu' on cpu, which does not offer int8"),
        ("^exp(self)", "complex64", "'exp' on cpu, which does not offer complex64"),
        ("^gelu(isnan(self))", "half", "'gelu' on cpu, which does not offer bool (for float16)"),
        ("^~exp(self)", "int8", "'bitwise_not' on cpu, which does not offer float32 (for int8)"),
    ],
)
def test_a_dtype_is_followed_through_the_steps(workspace, text, dtypes, lacking):
    workspace.expect_errors(registry(text, dtypes=dtypes), f"'f' needs {lacking}")


def test_a_group_loses_what_the_registry_takes_from_a_callee(workspace):
    operators = workspace.operators(registry("exp(self)", dtypes="all"))
    assert operators["f"].dtypes == operators["exp"].dtypes


@pytest.mark.parametrize(
    ("text", "widens"),
    [
        ("exp(exp(self))", True),
        ("exp(view(exp(self), [-1]))", True),
        ("exp(view(self, [-1]))", False),
        ("view(exp(self), [-1])", False),
        ("self * isnan(self)", False),
        ("exp(self) if flag else gelu(self)", False),
    ],
)
def test_narrow_floats_are_widened_only_between_two_roundings(workspace, text, widens):
    assert workspace.operators(registry(text))["f"].recipe.widens == widens


def test_passing_arguments_on_needs_no_recipe_and_no_copy(workspace):
    operator = workspace.operators(registry("gelu(self, 'tanh')"))["f"]
    assert [callee.name for callee in operator.callees] == ["gelu"]
    assert "owk_compose" not in workspace.generate()["op_f.c"]


def test_a_slim_build_takes_the_cells_that_are_called(workspace, tmp_path):
    workspace.write(registry("~isnan(exp(self) * 2)"))
    (tmp_path / "cells").write_text("opweave-selection 1\nf bfloat16 cpu\n")

    def cells(selection):
        chosen = select(read_registry(workspace.registry), selection).operators
        return {op.name: " ".join(dtype.name for dtype in op.dtypes["cpu"]) for op in chosen}

    wide = dict.fromkeys(["exp", "mul.Scalar", "isnan"], "float32")
    rest = {"copy_": "bool bfloat16 float32", "bitwise_not": "bool", "f": "bfloat16"}
    assert cells(Selection(file=tmp_path / "cells")) == wide | rest
    assert cells(Selection(["f"], ["float64"]))["bitwise_not"] == "bool"
    assert "int8" in cells(Selection(["f"]))["exp"]


def test_an_outside_composite_calls_the_built_in_operators_by_name(workspace):
    workspace.write("- {func: f(Tensor self) -> Tensor, composite: exp(self) * 2, cpu: [floats]}")
    assert '"opweave::mul.Scalar"' in workspace.generate("--prefix", "own")["op_f.c"]


def test_every_shipped_composite_has_a_reference():
    stems = {op.stem for op in read_registry(ROOT / "ops.yaml").operators if op.recipe}
    assert stems == {path.stem for path in ROOT.glob("tests/reference/composite/*.c")}


LEAVES = "self self self dim flag bias None 1 1e999 -inf 'x' half [] ()"
FORMS = ["exp({})", "view({}, {})", "max({}, {})[{}]", "({} * {})", "[{}, {}]", "({}).shape"]
FORMS += ["({} if {} else {})", "({} if bias is None else {})", "(-{})", "({}, {})"]
EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES.split()),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner),
    max_leaves=6,
)


@given(EXPRESSIONS)
@settings(max_examples=settings.default.max_examples // 2)
def test_any_expression_is_spelled_in_c_or_refused(workspace, text):
    with contextlib.suppress(RegistryError):
        assert recipe_c.Body(workspace.operators(registry(text))["f"].recipe).lines


ADD = """\
- func: add(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  kernel: pointwise/add
  cpu: [all]
  foreach:
"""


def test_foreach_derives_both_forms_with_their_dtypes(workspace):
    entry = (
        "- {func: exp(Tensor self) -> Tensor, kernel: math/exp, foreach: true, cpu: [int8, half]}"
    )
    _, plain, in_place = workspace.operators(entry).values()
    assert str(plain.schema) == "_foreach_exp(Tensor[] self) -> Tensor[]"
    assert str(in_place.schema) == "_foreach_exp_(Tensor(a!)[] self) -> ()"
    assert [dtype.name for dtype in in_place.dtypes["cpu"]] == ["float16"]
    chosen = select(read_registry(workspace.registry), Selection(["_foreach_exp_"]))
    assert [op.name for op in chosen.operators] == ["exp", "_foreach_exp_"]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("^Lists", "unknown overload 'Lists'; did you mean 'List'?"),
        ("^X(Tensor[] self)", "'_foreach_add.X' has nothing for 'Tensor other'"),
        ("^X(Tensor self, Tensor b)", "'_foreach_add.X' has no 'Tensor[]' argument"),
        (
            "X(Tensor[] self, ^int[] b)",
            "this stands for 'Tensor other', so it must be 'Tensor' or 'Tensor[]'",
        ),
        ("List\n    - ^List", "repeated operator '_foreach_add.List' (first on line 5)"),
    ],
)
def test_a_mistake_in_foreach(workspace, item, message):
    workspace.expect_errors(f"{ADD}    - {item}\n", message)


def test_foreach_needs_a_pointwise_function(workspace):
    entry = """\
        - func: f(Tensor self) -> Tensor
          kernel: toy/unary
          ^foreach: true
        """
    reason = "it has no pointwise function for a kernel"
    workspace.expect_errors(dedent(entry), f"'f' can have no _foreach_ form: {reason}")
