"""The check of the C interface, on edited copies of the headers."""

import importlib.util
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
spec = importlib.util.spec_from_file_location("abi", ROOT / "scripts" / "abi.py")
abi = importlib.util.module_from_spec(spec)
spec.loader.exec_module(abi)


@pytest.fixture
def includes(workspace, tmp_path):
    workspace.write("- func: rank(Tensor self, int k) -> Tensor\n  kernel: toy/rank\n")
    workspace.generate()
    return [shutil.copytree(ROOT / "runtime" / "include", tmp_path / "include"), workspace.output]


def breaks_after(includes, old, new):
    before = abi.describe(includes)
    headers = [path for folder in includes for path in folder.rglob("opweave*.h")]
    (header,) = (path for path in headers if old in path.read_text())
    header.write_text(header.read_text().replace(old, new))
    return "\n".join(abi.breaks(before, abi.describe(includes)))


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("ow_trim_scratch(void)", "ow_trim(void)", "function ow_trim_scratch is gone"),
        ("int64_t k", "int32_t k", "function ow_rank was"),
        ("size_t ow_dtype_count", "int32_t ow_dtype_count", "function ow_dtype_count was"),
        ("OW_ERROR_SHAPE = 3", "OW_ERROR_SHAPE = 30", "OW_ERROR_SHAPE was `3`, and is `30`"),
        ("    int32_t index;", "    int64_t index;", "ow_device.index was `int32_t at 4`"),
        ("    int32_t index;", "    int32_t index, more;", "struct ow_device was `size 8"),
        ("    ow_scalar_kind kind;", "    ow_scalar_kind kind; bool in_padding;", "fields 3"),
        ("double real;\n        double parts", "int64_t real;double parts", "ow_scalar.as.real"),
        ("(*release)(void *context, ", "(*release)(", "field ow_allocator.release was"),
        ("typedef void *ow_stream", "typedef size_t ow_stream", "type ow_stream was"),
        ("#define OW_MAX_DIMS 32", "#define OW_MAX_DIMS 16", "macro OW_MAX_DIMS was `32`"),
    ],
)
def test_a_loss_or_a_change_is_a_break(includes, old, new, finding):
    assert finding in breaks_after(includes, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ow_trim_scratch(void);", "ow_trim_scratch(void); OW_API void ow_more(void);"),
        ("OW_ERROR_SHAPE = 3,", "OW_ERROR_SHAPE = 3, OW_ERROR_NEW = 99,"),
        ("int64_t k", "int64_t rank"),
        ("} ow_parameter;", "int64_t more; } ow_parameter;"),
        ("ow_tensor_list *tensor_list;", "ow_tensor_list *tensor_list; size_t more;"),
    ],
)
def test_an_addition_is_none(includes, old, new):
    assert breaks_after(includes, old, new) == ""


@pytest.mark.skipif(not shutil.which("aarch64-linux-gnu-gcc"), reason="needs a cross compiler")
def test_it_reads_the_same_for_aarch64(includes, monkeypatch):
    here = abi.describe(includes)
    monkeypatch.setenv("CC", "aarch64-linux-gnu-gcc")
    assert abi.describe(includes) == here


def test_it_holds_the_libraries_to_their_headers_and_prefixes(tmp_path):
    code = "void abort(void); int helper, owk_inner; void ow_kept(void) { abort(); }"
    (tmp_path / "a.c").write_text(code)
    script = "cc -fPIC -c a.c && cc -shared a.o -o libopweave.so && ar rc libopweave.a a.o"
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    assert list(
        abi.library_problems({"function ow_kept": "", "function ow_lost": ""}, tmp_path)
    ) == [
        "ow_lost is declared, and not exported",
        "helper is exported, and not declared",
        "owk_inner is exported, and not declared",
        "helper in the static library could clash with a program's own",
        "abort is used, but the library must never abort, exit or print",
    ]
