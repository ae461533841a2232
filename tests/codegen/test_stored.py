"""A registry that a user stored keeps its meaning: see docs/compatibility.md."""

from pathlib import Path


def test_a_registry_of_the_first_release_opens(workspace):
    kept = Path(__file__).with_name("fixtures") / "registry-1.yaml"
    first, second, groups = workspace.operators(kept.read_bytes()).values()

    def listed(operator, backend):
        return {dtype.name for dtype in operator.dtypes[backend]}

    assert (first.name, first.cname, first.doc) == (
        "_first.Named",
        "ow_premier",
        "Every key is here.",
    )
    assert (
        listed(first, "cpu") == listed(second, "cpu") == {"uint8", "float16", "float32", "float64"}
    )
    assert listed(first, "cuda") == {"int8", "bfloat16", "float16"}
    assert (second.cname, listed(second, "cuda")) == ("ow_deuxieme", {"int8", "bfloat16"})
    assert listed(groups, "cpu") - listed(groups, "cuda") == {"bool"}
