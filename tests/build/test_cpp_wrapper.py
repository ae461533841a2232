"""The installed C++ wrapper, in a build that has only kthvalue on bfloat16."""

import pytest

STRICT = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
PROGRAM = """
#include <opweave/opweave.hpp>
int main() {{
    const auto x = ow::Tensor::empty({{2}}, OW_BFLOAT16);
    x.set({{0}}, 2.5);
    x.set({{1}}, -1);
    return {}.at<float>() == -1 ? 0 : 1;
}}
"""


def compiled(package, folder, expression):
    (folder / "source").mkdir()
    (folder / "source/main.cpp").write_text(PROGRAM.format(expression))
    package.compile(folder / "source/main.cpp", folder / "main", *STRICT, compiler="c++")
    return folder / "main"


def test_it_calls_what_the_build_has(package, tmp_path):
    package.run(compiled(package, tmp_path, "std::get<0>(ow::kthvalue(x, 1))"))


def test_the_compiler_says_what_the_build_lacks(package, tmp_path):
    with pytest.raises(AssertionError, match="add median to -Dops"):
        compiled(package, tmp_path, "ow::median(x)")
