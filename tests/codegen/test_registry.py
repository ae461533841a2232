"""What a sound registry means."""

import pytest

ENTRY = "- func: f(Tensor self) -> Tensor\n  kernel: toy/unary\n"
INTS = "uint8 uint16 uint32 uint64 int8 int16 int32 int64"
FLOATS = "float8_e4m3fn float8_e5m2 float16 bfloat16 float32 float64"


def offered(operator, backend="cpu"):
    return " ".join(dtype.name for dtype in operator.dtypes[backend])


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ([], ""),
        (["cpu: [all]"], f"bool {INTS} {FLOATS} complex64 complex128"),
        (["cpu: [ints]"], INTS),
        (["cpu: floats"], FLOATS),
        (["cpu: [complex, bool, complex64]"], "bool complex64 complex128"),
        (["cpu: [double, float, half]"], "float16 float32 float64"),
        (["cpu: [int8]", "cpu_half: true"], "float16 int8"),
        (["cpu_complex64: false", "cpu: [complex]"], "complex128"),
        (["cpu: [float16]", "cpu_half: false"], ""),
        (["cuda: [all]", "cuda_bool: true"], ""),
    ],
)
def test_lists_groups_and_flags(workspace, lines, wanted):
    operators = workspace.operators(ENTRY + "".join(f"  {line}\n" for line in lines))
    assert sorted(offered(operators["f"]).split()) == sorted(wanted.split())


@pytest.mark.parametrize(
    ("true", "false"), [("true", "false"), ("True", "False"), ("yes", "no"), ("ON", "OFF")]
)
def test_each_spelling_of_a_flag(workspace, true, false):
    text = f"{ENTRY}  cuda: [int8]\n  cuda_bool: {true}\n  cuda_int8: {false}\n"
    assert offered(workspace.operators(text)["f"], "cuda") == "bool"


def test_a_flag_removes_what_the_kernel_cannot_serve(workspace):
    operators = workspace.operators("""\
        - func: f(Tensor self, int k) -> Tensor
          kernel: toy/rank
          cpu: [all]
          cpu_complex64: false
          cpu_complex128: false
        """)
    assert offered(operators["f"]) == f"bool {INTS} {FLOATS}"


def test_anchors_and_merge_keys(workspace):
    operators = workspace.operators("""\
        - &first
          func: first(Tensor self) -> Tensor
          kernel: toy/unary
          cpu: &small [bool, int8]
          cpu_half: true
        - &second
          <<: *first
          func: second(Tensor self) -> Tensor
          cpu_float16: false
          cuda: *small
        - func: third(Tensor self) -> Tensor
          cpu: [uint8]
          <<: [*second, *first]
        """)
    assert offered(operators["first"]) == "bool int8 float16"
    assert offered(operators["second"]) == offered(operators["second"], "cuda") == "bool int8"
    assert offered(operators["third"]) == "uint8"


def test_an_operator_has_its_own_order_defaults_and_synonyms(workspace):
    text = "- func: f(SymInt k=1, *, Tensor self) -> Tensor out\n  kernel: toy/rank\n"
    assert workspace.operators(text)["f"].dispatch.name == "self"


@pytest.mark.parametrize("cname", ["other", "ow_other"])
def test_cname(workspace, cname):
    assert workspace.operators(f"{ENTRY}  cname: {cname}\n")["f"].cname == "ow_other"


PLAIN = f"{ENTRY}  doc: Some text.\n  cpu: [bool, half]\n"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "  # note\n\n"),
        "\ufeff" + PLAIN,
        f"%YAML 1.1\n---\n{PLAIN}...\n",
        PLAIN.rstrip(),
        PLAIN.replace(": ", ":\t"),
        PLAIN.replace("f(Tensor self) -> Tensor", '"f(Tensor self) -> Tensor"'),
        PLAIN.replace("f(Tensor self) -> Tensor", ">\n    f(Tensor\n    self)\n    -> Tensor"),
        PLAIN.replace("Some text.", "|\n    Some text."),
        PLAIN.replace("[bool, half]", "\n  - half\n  - bool"),
        '[{"func": "f(Tensor self) -> Tensor", "kernel": "toy/unary", "doc": "Some text.",'
        ' "cpu": ["bool"], "cpu_half": true}]',
    ],
)
def test_the_way_of_writing_makes_no_difference(workspace, text):
    workspace.write(PLAIN)
    wanted = workspace.generate()
    workspace.write(text)
    assert workspace.generate() == wanted
