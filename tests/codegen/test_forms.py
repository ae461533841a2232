"""What each form of argument becomes: in tables, in stubs and in the generated checks."""

import ast
import re

import pytest
from opweave_gen.checks import light_dtypes


def declare(workspace, arguments):
    signature = f"({arguments}) -> Tensor"
    workspace.kernels.write_text(f"shape_only: true\nkernels:\n  k:\n    signature: {signature}\n")
    workspace.write(f"- func: f{signature}\n  kernel: toy/k\n  cpu: [all]\n")


@pytest.mark.parametrize(
    ("argument", "default"),
    [
        ("Scalar x=True", "{.kind = OW_SCALAR_BOOL, .as.boolean = true}"),
        (f"Scalar x={2**63 - 1}", f"{{.kind = OW_SCALAR_INT, .as.integer = {2**63 - 1}}}"),
        (f"Scalar x={2**63}", f"{{.kind = OW_SCALAR_UINT, .as.unsigned_integer = {2**63}U}}"),
        ("ScalarType x=long", ".as.dtype = OW_INT64"),
    ],
)
def test_a_default_in_c(workspace, argument, default):
    declare(workspace, f"Tensor self, {argument}")
    assert default in workspace.generate()["op_f.c"]


@pytest.mark.parametrize(
    ("arguments", "parameters"),
    [
        ("int[2] size=1", "size: Sequence[SupportsIndex] | SupportsIndex=1"),
        ("int from, int to", "from_: SupportsIndex, /, to: SupportsIndex"),
    ],
)
def test_the_parameters_of_a_stub(workspace, arguments, parameters):
    declare(workspace, f"Tensor self, {arguments}")
    function = ast.parse(workspace.run("stubs")[1]).body[-1]
    assert ast.unparse(function.args).partition(", *")[0] == f"self: TensorLike, {parameters}"


@pytest.mark.parametrize(
    ("argument", "field", "passed"),
    [
        ("Tensor? x", "array *x", "arguments[1].as.tensor"),
        ("Tensor[] x", "arrays x", "arguments[1].as.tensors"),
        (
            "Tensor(a!)[] x",
            "arrays x",
            "(ow_mutable_tensors){(ow_tensor *const *)arguments[1].as.tensors.data, "
            "arguments[1].as.tensors.size}",
        ),
        (
            "int? x",
            "const int64_t *x",
            "arguments[1].type == OW_TYPE_NONE ? NULL : &arguments[1].as.integer",
        ),
    ],
)
def test_a_check_holds_and_passes_an_argument(workspace, tmp_path, argument, field, passed):
    declare(workspace, f"Tensor self, {argument}")
    files = workspace.generate("--references", tmp_path)
    assert f"    {field};\n" in files["toy_reference.h"]
    assert f"        {passed},\n" in files["check_f.c"]


def test_a_light_pass_has_one_dtype_of_each_instantiation(workspace):
    entry = "- {func: f(Tensor self) -> Tensor, kernel: toy/unary, cpu: all}"
    light = light_dtypes(workspace.operators(entry)["f"], "cpu")
    assert sorted(dtype.size for dtype in light) == [1, 2, 4, 8, 16]


@pytest.mark.parametrize("options", [[], ["--prefix=mine"]])
def test_operators_are_listed_in_the_order_of_strcmp(workspace, options):
    names = ["f.a", "f.B", "f._c"]
    workspace.write(
        "".join(f"- {{func: {name}(Tensor self) -> Tensor, kernel: toy/unary}}\n" for name in names)
    )
    listed = re.findall(r"&owk_operator_f_+(\w)", workspace.generate(*options)["registry.c"])
    assert listed == ["b", "c", "a"]


def described_parameters(source):
    """The fields that follow each parameter's name, but for its place in the kernel's struct."""
    fields = r"\.(name|type|length|default_value|is_\w+|has_optional_items) = ([^,}]+)"
    parameters = {}
    for key, value in re.findall(fields, re.sub("static const ow_value .*", "", source)):
        if key == "name":
            own = parameters[value] = {}
        elif parameters:
            own[key] = value
    return parameters


def test_an_outside_operator_describes_its_parameters_as_a_built_in_one_does(workspace):
    """The built-in tables are what tests/runtime/forms runs."""
    declare(
        workspace,
        "Tensor self, Tensor(a!) written, Tensor?[] holes, int[2] size=1, *, float? scale=None",
    )
    built_in = described_parameters(workspace.generate()["op_f.c"])
    files = workspace.generate("--prefix=mine")
    assert {"mine_ops.h", "mine.py", "mine.pyi"} <= set(files)
    assert described_parameters(files["op_f.c"]) == built_in
    assert built_in['"size"']["length"] == "2"
