"""Prints the operators of one in every N families, which OPWEAVE_SAMPLE_SEED chooses.

Usage: sample_operators.py N
"""

import os
import random
import sys
from pathlib import Path

from opweave_gen.registry import read_registry


def main(one_in: int) -> None:
    operators = read_registry(Path(__file__).resolve().parent.parent / "ops.yaml").operators
    families = sorted({op.kernel.family.name for op in operators})
    chooser = random.Random(os.environ.get("OPWEAVE_SAMPLE_SEED", "0"))
    chosen = chooser.sample(families, len(families) // one_in)
    print(*(op.name for op in operators if op.kernel.family.name in chosen), sep="\n")
    print("The sample is of these families:", *sorted(chosen), file=sys.stderr)


if __name__ == "__main__":
    main(int(sys.argv[1]))
