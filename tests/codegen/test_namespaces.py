"""Outside operators' namespaces, and the warning for a name that Opweave has too."""

import json

import pytest
from opweave_gen.schema_parser import SchemaError, parse_schema

ENTRY = "- func: {}(Tensor self) -> Tensor\n  kernel: toy/unary\n  cpu: [float32]\n"


def test_a_namespace_is_part_of_the_name_and_not_of_the_functions(workspace):
    workspace.write(ENTRY.format("mylib::relu.fast"))
    status, output, errors = workspace.run("signatures", "--prefix=my", "--ops=mylib::relu")
    (operator,) = json.loads(output)["operators"]
    assert (status, errors) == (0, "")
    assert (operator["name"], operator["c_name"]) == ("mylib::relu.fast", "my_relu_fast")
    assert "\ndef relu(" in workspace.generate("--prefix=my")["my.pyi"]


def test_atens_namespace_is_the_same_as_none():
    assert parse_schema("aten::f(Tensor self) -> Tensor").name == "f"


@pytest.mark.parametrize(
    ("name", "message"),
    [("opweave::f", "Opweave's own"), ("a::b::c", "expected '\\('"), ("a::", "operator's name")],
)
def test_other_forms_are_refused(name, message):
    with pytest.raises(SchemaError, match=message):
        parse_schema(f"{name}(Tensor self) -> Tensor")


@pytest.mark.parametrize("command", ["check", "plan"])
def test_a_built_in_name_is_warned_of(workspace, command):
    workspace.write("".join(map(ENTRY.format, ["median.mine", "relu_", "mylib::exp"])))
    status, _, errors = workspace.run(command, "--prefix=my")
    assert status == 0
    assert errors == (
        f"{workspace.registry}:4:9: warning: Opweave has 'relu_' too, and a call by name will "
        "reach yours; to keep both, name it 'my::relu_'\n"
    )
