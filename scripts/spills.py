"""Summarises what `nvcc --resource-usage` printed, demangled, on the standard input."""

import re
import sys
from collections import defaultdict

ENTRY = re.compile(
    r"Compiling entry function '[^']*?(?P<name>\w+)[<(](?!anonymous)[^']*' for '(?P<card>\w+)'"
    r".*?(?P<stack>\d+) bytes stack frame, (?P<spilled>\d+) bytes spill stores"
    r".*?Used (?P<registers>\d+) registers(?:[^\n]*?(?P<shared>\d+) bytes smem)?",
    re.DOTALL,
)
COLUMNS = ("registers", "shared", "stack", "spilled")


def main() -> None:
    instances = defaultdict(list)
    for entry in ENTRY.finditer(sys.stdin.read()):
        instances[entry["name"], entry["card"]].append([int(entry[key] or 0) for key in COLUMNS])
    if not instances:
        sys.exit("spills: nvcc reported no kernel")
    print("The most that any instance of a kernel uses; all but registers are in bytes.")
    print(f"{'kernel':44}{'card':8}", *(f"{column:>10}" for column in COLUMNS))
    for (name, card), rows in sorted(instances.items()):
        print(f"{name:44}{card:8}", *(f"{max(column):10}" for column in zip(*rows, strict=True)))
    spills = [row[-1] > 0 for rows in instances.values() for row in rows]
    print(f"{sum(spills)} of {len(spills)} instances spill.")


if __name__ == "__main__":
    main()
