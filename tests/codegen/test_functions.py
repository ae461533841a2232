"""Pointwise functions: their lines in kernels.yaml, their overloads, and the glue for them."""

import pytest
from opweave_gen.dtypes import BY_NAME

FUNCTIONS = """\
functions:
  toys.h:
    wave: {result: float}
    blend: {operands: [self, other], parameters: [weight], kinds: [signed, float]}
    halve: {kinds: [signed]}
    either: {choice: mode, among: {None: wave, whole: halve}}
  others.h:
    pick: {mask: keep, parameters: [fill], scalars: fill}
"""
WAVE = "- {func: wave(Tensor self) -> Tensor, kernel: toy/wave, cpu: [%s]}\n"
EITHER = """\
- func: either(Tensor self, str? mode) -> Tensor
  kernel: toy/either
  cpu: [int8, float64]
"""


@pytest.fixture
def toys(workspace):
    workspace.kernels.write_text(FUNCTIONS)
    return workspace


def test_one_function_serves_every_form(toys):
    toys.write("""\
        - {func: "a(Tensor self, Tensor other, Scalar weight=1) -> Tensor", kernel: toy/blend}
        - {func: "b(Scalar self, float weight, Tensor other) -> Tensor", kernel: toy/blend}
        - func: c_(Tensor(a!) self, Scalar other, int weight) -> Tensor(a!)
          kernel: toy/blend
        """)
    files = toys.generate()
    assert '{.name = "other", .tensor = args->other}' in files["op_a.c"]
    assert '{.name = "self", .scalar = args->self}' in files["op_b.c"]
    assert files["op_b.c"].index("args->other") < files["op_b.c"].index("ow_float(args->weight)")
    in_place = [name for name, text in files.items() if ".is_in_place = true" in text]
    assert in_place == ["op_c_.c"]
    assert files["op_a.c"].count(".is_promoted = true") == 2


def test_integers_of_a_float_function_share_the_float32_instance(toys):
    wave = toys.operators(WAVE % "bool, int64, bfloat16")["wave"]
    assert set(wave.cells("avx2").values()) == {"owk_kernel_wave_float32_avx2"}
    assert [name for name in toys.generate() if name.startswith("toy_") and ".c" in name] == [
        "toy_toys_float32.c"
    ]


def test_instance_has_the_functions_of_its_header_and_type(toys):
    toys.write(EITHER)
    files = toys.generate()
    loops = {
        compute: [f for f in ("wave", "blend", "halve", "pick") if f"{f}_loop" in text]
        for compute in ("int32", "float32", "float64")
        if (text := files[f"toy_toys_{compute}.c"])
    }
    floats = ["wave", "blend"]
    assert loops == {"int32": ["blend", "halve"], "float32": floats, "float64": floats}


def test_a_block_is_called_only_in_the_compute_types_that_its_line_lists(toys):
    toys.kernels.write_text(FUNCTIONS.replace("{result: float}", "{block: [float64]}"))
    toys.write(WAVE % "float32, float64")
    files = toys.generate()
    narrow, wide = files["toy_toys_float32.c"], files["toy_toys_float64.c"]
    assert "wave_block(" in wide and "wave_of(" not in wide
    assert "wave_of(" in narrow and "wave_block" not in narrow


def test_a_vector_form_comes_from_the_cpu_folder_and_keeps_the_scalar_loop(toys):
    toys.kernels.write_text(FUNCTIONS.replace("{result: float}", "{vector: [float64]}"))
    toys.write(WAVE % "float32, float64")
    files = toys.generate()
    narrow, wide = files["toy_toys_float32.c"], files["toy_toys_float64.c"]
    assert '/cpu/toys.h"' in wide and "wave_vector(" in wide and "wave_of(" in wide
    assert "cpu/toys.h" not in narrow and "wave_vector" not in narrow


def test_cuda_calls_a_rough_form_only_in_float32(toys):
    toys.kernels.write_text(FUNCTIONS.replace("{result: float}", "{rough: true}"))
    toys.write(WAVE.replace("cpu", "cuda") % "bfloat16, float64")
    files = toys.generate("--targets", "cuda")
    narrow, wide = files["toy_toys_float32.cu"], files["toy_toys_float64.cu"]
    assert "wave_roughly(" in narrow and "wave_of(" in narrow
    assert "wave_roughly" not in wide


def test_cuda_functions_of_one_signature_share_a_group(toys):
    toys.write(WAVE.replace("cpu", "cuda") % "float32" + EITHER.replace("cpu", "cuda"))
    text = toys.generate("--targets", "cuda")["toy_toys_float32.cu"]
    assert "unary_group : map_group<wave_function>" in text
    assert "binary_group : map_group<blend_function>" in text


def test_direct_loops_are_for_the_dtypes_of_each_compute_type(toys):
    toys.kernels.write_text(FUNCTIONS.replace("[weight],", "[weight], direct: true,"))
    toys.write(WAVE % "float32, float64")
    files = toys.generate()
    narrow, wide = files["toy_toys_float32.c"], files["toy_toys_float64.c"]
    for form in ("loop", "first_loop", "second_loop"):
        assert f"blend_bfloat16_{form}(" in narrow
    assert "blend_float64_first_loop(" in wide and "float16" not in wide
    assert "wave_bfloat16" not in narrow


def test_each_choice_has_only_the_cells_that_it_serves(toys):
    either = toys.operators(EITHER)["either"]
    functions = either.kernel.mapped.functions
    assert either.cells("neon", functions["whole"]) == {
        BY_NAME["int8"]: "owk_kernel_halve_int32_neon"
    }
    assert [dtype.name for dtype in either.cells("neon", functions[None])] == ["int8", "float64"]


def test_flag_edit_changes_no_instance(toys):
    toys.write(WAVE % "float32")
    before = toys.generate()
    toys.write(WAVE % "float32, bfloat16")
    after = toys.generate()
    assert {name for name in after if after[name] != before.get(name)} == {
        "op_wave.c",
        "operators.md",
    }


def test_family_brings_in_the_engine_and_needs_no_samples(toys, tmp_path):
    toys.write(WAVE % "float32")
    _, plan, _ = toys.run("plan", "--references", tmp_path)
    assert "kernels/lib/pointwise/cpu/map.c" in plan
    assert "toy/reference.c" in plan
    assert "toy/samples.c" not in plan


@pytest.mark.parametrize(
    ("kernel", "signature", "message"),
    [
        ("blend", "^f(Tensor self, Tensor other) -> Tensor", " also takes 'weight'"),
        (
            "blend",
            "f(Tensor self, Tensor other, ^Tensor weight) -> Tensor",
            " takes weight as 'Scalar' or 'float' or 'int' or 'bool', not 'Tensor'",
        ),
        (
            "blend",
            "f(Tensor self, ^Tensor? other, Scalar weight) -> Tensor",
            " takes other as 'Tensor' or 'Scalar', not 'Tensor?'",
        ),
        (
            "blend",
            "f(Tensor self, Tensor ^othre, Scalar weight) -> Tensor",
            ": unknown argument 'othre'; did you mean 'other'?",
        ),
        (
            "pick",
            "f(Tensor self, ^Scalar keep, Scalar fill) -> Tensor",
            " takes keep as 'Tensor', not 'Scalar'",
        ),
        ("either", "f(Tensor self, ^str mode) -> Tensor", " takes mode as 'str?', not 'str'"),
        ("wave", "f_(Tensor(a!) self) -> ^Tensor", " returns (Tensor(a!))"),
        ("wave", "f(Tensor self) -> (^Tensor, Tensor)", " returns (Tensor)"),
    ],
)
def test_overload_that_does_not_fit_its_function(toys, kernel, signature, message):
    entry = f"- func: {signature}\n  kernel: toy/{kernel}\n"
    toys.expect_errors(entry, f"kernel 'toy/{kernel}'{message}")


def test_integer_cannot_take_a_float_result_in_place(toys):
    toys.expect_errors(
        "- {func: wave_(Tensor(a!) self) -> Tensor(a!), kernel: toy/wave, cpu: [^int8]}",
        "kernel 'toy/wave' cannot serve int8; it serves these kinds: float, complex",
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("f: {^operand: [self]}", "unknown key 'operand'; did you mean 'operands'?"),
        ("f: {result: ^flaot}", "unknown result rule 'flaot'; did you mean 'float'?"),
        ("f: {vector: [^int32]}", "unknown float compute type 'int32'"),
        (
            "^f: {vector: [float32], result: bool}",
            "function 'f' has a vector form, so it neither takes a mask nor gives bool",
        ),
        (
            "^f: {mask: keep, direct: true}",
            "function 'f' has direct loops, so it has no mask, 'block' or 'vector'",
        ),
        (
            "^f: {by_value: true}",
            "function 'f' has 'by_value', so it takes just two operands, and has a 'block' for "
            "complex128",
        ),
        ("f: {block: [^float16]}", "unknown compute type 'float16'; did you mean 'float64'?"),
        ("f: {scalars: ^wraps}", "unknown scalar rule 'wraps'; did you mean 'wrap'?"),
        (
            "^f: {operands: [a, b, c], mask: d}",
            "function 'f' has more than 3 operands, counting its mask",
        ),
        ("^f: {parameters: [a, b, c, d, e, f, g, h]}", "function 'f' has more than 8 inputs"),
        ("^f: {parameters: [self]}", "function 'f' has two inputs of one name"),
        ("^f: {divides: true}", "function 'f' divides, so it needs a second operand"),
        (
            "^f: {scalars: compare}",
            "function 'f' compares, so it takes two operands and nothing else",
        ),
        (
            "^f: {scalars: bound}",
            "function 'f' has bounds, so it takes a value, a lower bound and an upper bound",
        ),
        (
            "^f: {for_bool: halve}",
            "function 'f' needs a 'for_bool' that serves bool and takes the same inputs, "
            "not 'halve'",
        ),
        ("^f: {choice: mode}", "'f' has no functions to choose 'among'"),
        ("f: {choice: mode, among: {a: ^wav}}", "unknown function 'wav'; did you mean 'wave'?"),
        (
            "f: {choice: mode, among: {a: wave, b: ^blend}}",
            "'blend' does not take its inputs as 'wave' does",
        ),
        ("^wave: {}", "kernel name 'wave' is taken by 'toy/wave'"),
        ("^f-g: {}", "kernel name 'f-g' must be letters, digits and underscores"),
    ],
)
def test_faulty_line(toys, line, message):
    toys.write(WAVE % "float32")
    toys.expect_errors(f"{FUNCTIONS}    {line}\n", message, path=toys.kernels)
