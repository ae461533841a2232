"""Our signatures and our parser, against the native_functions.yaml that PyTorch installs."""

import functools
from importlib.resources import files
from pathlib import Path

import opweave
import pytest
import yaml
from opweave_gen.registry import read_registry
from opweave_gen.schema_parser import parse_schema

from .families import SIGNATURE_DIFFERENCES


@functools.cache
def aten_signatures():
    source = files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    entries = yaml.load(source.read_bytes(), yaml.CSafeLoader)
    return {entry["func"].partition("(")[0]: entry["func"] for entry in entries}


def differences_needed(name):
    """Those that turn PyTorch's signature into ours; None if they do not."""
    ours, theirs = opweave.schemas()[name], aten_signatures().get(name)
    if theirs is None:
        return [each for each in SIGNATURE_DIFFERENCES if each.name == name] or None
    needed = []
    for each in SIGNATURE_DIFFERENCES:
        if each.theirs and each.theirs in theirs and each.theirs not in ours:
            theirs = theirs.replace(each.theirs, each.ours)
            needed.append(each)
    return needed if theirs.replace("SymInt", "int") == ours.replace("SymInt", "int") else None


def test_parser_reads_and_prints_back_every_aten_signature(record_property):
    texts = aten_signatures().values()
    assert len(texts) > 2500
    assert [text for text in texts if str(parse_schema(text)) != text] == []
    record_property("note", f"The parser prints back all {len(texts)} of ATen's signatures.")


@pytest.mark.parametrize("name", opweave.schemas())
def test_signature_is_pytorchs(name):
    assert differences_needed(name) is not None, f"PyTorch has {aten_signatures().get(name)}"


def test_each_pointwise_operator_has_the_in_place_forms_that_pytorch_has():
    def inputs(text):
        schema = parse_schema(text)
        return schema.base_name, [(each.name, each.type.meaning) for each in schema.arguments]

    operators = read_registry(Path(__file__).parents[2] / "ops.yaml").operators
    pointwise = {op.name: inputs(str(op.schema)) for op in operators if op.kernel.mapped}
    forms = [(f"{name}_", arguments) for name, arguments in pointwise.values()]
    theirs = {name for name, text in aten_signatures().items() if inputs(text) in forms}
    assert theirs == {op.name for op in operators if op.derived_from and not op.each}


@pytest.mark.parametrize("difference", SIGNATURE_DIFFERENCES, ids=lambda each: each.name)
def test_listed_signature_difference_still_differs(difference):
    assert any(difference in (differences_needed(name) or []) for name in opweave.schemas())
