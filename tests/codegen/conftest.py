import re
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings
from opweave_gen.cli import main
from opweave_gen.registry import read_registry

PATIENT = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, **PATIENT)
# For `./dev fuzz registry`.
settings.register_profile("unseeded", derandomize=False, max_examples=1000, **PATIENT)
settings.load_profile("seeded")

KERNELS = """\
specialised_on: size
sources:
  cpu: [cpu.c]
  cuda: [cuda.cu]
kernels:
  unary:
    signature: (Tensor self) -> Tensor
  rank:
    signature: (Tensor self, int k) -> Tensor
    kinds: [bool, unsigned, signed, float]
  host_only:
    signature: (Tensor self) -> Tensor
    backends: [cpu]
"""


class Workspace:
    """A folder with a registry, and a family `toy` for it to use."""

    def __init__(self, folder, capsys):
        self.registry = folder / "ops.yaml"
        self.kernels = folder / "kernels" / "toy" / "kernels.yaml"
        self.output = folder / "generated"
        self._capsys = capsys
        self.kernels.parent.mkdir(parents=True)
        self.kernels.write_text(KERNELS)

    def write(self, text):
        self.registry.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())

    def operators(self, text):
        self.write(text)
        return {op.name: op for op in read_registry(self.registry).operators}

    def run(self, command, *options):
        """The exit status, the standard output and the standard error."""
        status = main([command, str(self.registry), *map(str, options)])
        return status, *self._capsys.readouterr()

    def generate(self, *options):
        assert self.run("generate", "--output", self.output, *options) == (0, "", "")
        return {path.name: path.read_text("utf-8") for path in self.output.iterdir()}

    def errors(self):
        status, output, errors = self.run("check")
        assert (status, output) == (1, "")
        return [line for line in errors.splitlines() if not line.startswith("    ")]

    def expect_errors(self, marked, *messages, path=None):
        """Each ^ in the text marks where the error with the next message must point."""
        path, marked = path or self.registry, dedent(marked)
        path.write_bytes(marked.replace("^", "").encode())
        places = [
            f"{path}:{number}:{mark.start() - earlier + 1}"
            for number, line in enumerate(marked.removeprefix("\ufeff").splitlines(), 1)
            for earlier, mark in enumerate(re.finditer(r"\^", line))
        ]
        wanted = [f"{at}: error: {text}" for at, text in zip(places, messages, strict=True)]
        assert self.errors() == wanted


@pytest.fixture
def workspace(tmp_path, capsys):
    return Workspace(tmp_path, capsys)
