"""The files that the generator writes."""

import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from opweave_gen import c_forms
from opweave_gen.c_names import KIT_NAMES, RUNTIME_NAMES

ROOT = Path(__file__).parents[2]
TWO = """\
- func: first(Tensor self) -> Tensor
  kernel: toy/unary
  cpu: [int8, float32]
- func: second(Tensor self, int k=1) -> Tensor
  kernel: toy/rank
  cpu: [int8, float32]
"""


def run_generator(*arguments, **environment):
    command = [sys.executable, ROOT / "codegen" / "run.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_output_depends_on_the_registry_alone(tmp_path):
    environments = {
        "one": {"PYTHONHASHSEED": "1"},
        "two": {"PYTHONHASHSEED": "2", "LC_ALL": "C", "PYTHONUTF8": "0"},
    }
    for name, environment in environments.items():
        options = ["--targets", "portable,avx2,cuda", "--output", tmp_path / name]
        assert run_generator("generate", ROOT / "ops.yaml", *options, **environment).returncode == 0
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    absolute = re.compile(rb"(?<![\w.])" + re.escape(bytes(ROOT)) + b"/")  # ROOT may be /opweave
    assert not any(absolute.search(data) for data in contents(tmp_path / "one").values())


@pytest.mark.parametrize(
    ("line", "touched"),
    [
        ("# a comment", set()),
        ("cpu_uint8: true", {"op_second.c", "operators.md"}),
        ("cpu_half: true", {"op_second.c", "operators.md", "toy_cpu_size2.c"}),
        ("cuda_half: true", {"operators.md"}),
    ],
)
def test_only_files_that_change_are_touched(workspace, line, touched):
    workspace.write(TWO)
    workspace.generate()
    for path in workspace.output.iterdir():
        os.utime(path, (0, 0))
    workspace.write(f"{TWO}  {line}\n")
    workspace.generate()
    assert {path.name for path in workspace.output.iterdir() if path.stat().st_mtime} == touched


def test_the_plan_lists_what_is_read_and_written(workspace):
    workspace.write(TWO + "  cuda: [half]\n")
    status, output, _ = workspace.run("plan", "--targets", "portable,cuda")
    rows = [line.split("\t") for line in output.splitlines()]
    outputs = {name: role for kind, role, name in rows if kind == "output"}
    assert status == 0
    assert set(outputs) == set(workspace.generate("--targets", "portable,cuda"))
    assert {name: role for name, role in outputs.items() if "size" in name} == {
        "toy_cpu_size1.c": "cpu",
        "toy_cpu_size4.c": "cpu",
        "toy_cuda_size2.cu": "cuda",
    }
    inputs = {name for kind, _, name in rows if kind == "input"}
    assert {str(workspace.registry), str(workspace.kernels)} <= inputs


def test_a_bad_registry_gives_no_traceback_and_writes_nothing(workspace):
    workspace.write(TWO)
    workspace.generate()
    before = contents(workspace.output)
    workspace.write(TWO.replace("first", "other") + "  cpu_half: perhaps\n")
    run = run_generator("generate", workspace.registry, "--output", workspace.output)
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr.splitlines() == [
        f"{workspace.registry}:7:13: error: 'cpu_half' must be true or false, not 'perhaps'",
        "      cpu_half: perhaps",
        "                ^",
    ]
    assert contents(workspace.output) == before


def test_a_reader_that_has_gone_is_no_error_to_report(workspace, monkeypatch):
    workspace.write(TWO)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert workspace.run("matrix") == (1, "", "")


def test_a_full_disk_leaves_the_old_files_whole(workspace, monkeypatch):
    workspace.write(TWO)
    workspace.generate()
    before = contents(workspace.output)
    workspace.write(TWO.replace("first", "other"))
    write_bytes = Path.write_bytes

    def write_until_full(path, data):
        write_bytes(path, data)
        if "op_other" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    status, _, errors = workspace.run("generate", "--output", workspace.output)
    assert (status, errors) == (1, "opweave-gen: error: [Errno 28] No space left on device\n")
    assert contents(workspace.output) == before


def compile_with(workspace, source, *options):
    includes = [f"-I{path}" for path in (ROOT, ROOT / "runtime" / "include", workspace.output)]
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    subprocess.run(["cc", *strict, *includes, source, *options], check=True)


def test_any_doc_survives_in_c(workspace, tmp_path):
    doc = 'Größe 中 */ /* ??/ ??= "%s" \u202e <b>|_x_ `a|b`\n\nends in *\\'
    block = "".join(f"    {line}\n" for line in doc.splitlines())
    workspace.write(f"{TWO}  doc: |\n{block}".encode())
    files = workspace.generate()
    assert "Größe 中" in files["opweave_ops.h"]
    assert r"\<b\>\|\_x\_ `a|b`" in files["operators.md"]

    literal = re.search(r'\.doc = (".*"),', files["op_second.c"])[1]
    source = tmp_path / "print.c"
    source.write_text(
        "#include <opweave/opweave.h>\n#include <stdio.h>\n"
        f"int main(void) {{ fputs({literal}, stdout); }}\n"
    )
    compile_with(workspace, source, "-std=c11", "-o", tmp_path / "print")
    assert subprocess.check_output([tmp_path / "print"]).decode() == doc


def test_arguments_may_have_names_that_c_or_the_generated_code_uses(workspace):
    names = "int class default args results status result outputs ow_tensor OW_OK bool_ errno"
    signature = f"(Tensor self, {', '.join(f'int {n}=1' for n in names.split())}) -> Tensor"
    workspace.kernels.write_text(f"shape_only: true\nkernels:\n  k:\n    signature: {signature}\n")
    workspace.write(f"- func: f{signature}\n  kernel: toy/k\n  cpu: [all]\n")
    assert "int64_t class_" in workspace.generate()["opweave_ops.h"]
    compile_with(workspace, workspace.output / "op_f.c", "-std=c11", "-fsyntax-only")


def test_an_empty_registry_compiles(workspace):
    workspace.write("[]")
    assert "{by_name, 0}" in workspace.generate()["registry.c"]
    compile_with(workspace, workspace.output / "registry.c", "-std=c11", "-fsyntax-only")


def test_the_generator_knows_every_name_of_the_runtime(workspace):
    workspace.write("[]")
    headers = [path.read_text() for path in ROOT.glob("runtime/include/opweave/*.h")]
    headers.append(workspace.generate()["opweave_dtypes.h"])
    code = re.sub(r"/\*.*?\*/", "", "".join(headers), flags=re.DOTALL)
    assert set(re.findall(r"\bow_\w+", code)) == RUNTIME_NAMES
    kit = "".join(path.read_text() for path in ROOT.glob("kit/include/opweave/*.h"))
    code = re.sub(r"/\*.*?\*/", "", kit, flags=re.DOTALL)
    assert set(re.findall(r"\bow_\w*[^\W_]\b", code)) - RUNTIME_NAMES == KIT_NAMES


@pytest.mark.parametrize("limit", ["MAX_ARGUMENTS", "MAX_RESULTS", "MAX_FIXED_LENGTH"])
def test_the_generator_has_the_limits_of_the_runtime(limit):
    header = (ROOT / "runtime/dispatch/operator.h").read_text()
    assert f"#define OWK_{limit} {getattr(c_forms, limit)}\n" in header


def test_a_source_of_both_backends_has_an_instance_for_each(workspace):
    kernels = workspace.kernels.read_text()
    workspace.kernels.write_text(kernels.replace("[cuda.cu]", "[cpu.c, cuda.cu]"))
    workspace.write(TWO + "  cuda: [float32]\n")
    names = workspace.generate("--targets", "portable,cuda")
    assert {"toy_cpu_size4.c", "toy_cpu_size4_cuda.c", "toy_cuda_size4.cu"} <= set(names)
