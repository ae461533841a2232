"""The generator's knowledge of ATen's names, against the list that PyTorch ships."""

import importlib.util
from collections import defaultdict
from pathlib import Path

import yaml
from opweave_gen import aten_names
from opweave_gen.importer import import_functions
from opweave_gen.registry import read_registry
from opweave_gen.registry_file import SHIPPED
from opweave_gen.schema_parser import parse_schema

TORCHGEN = Path(importlib.util.find_spec("torchgen").origin).parent
FUNCTIONS = TORCHGEN / "packaged/ATen/native/native_functions.yaml"
TAKEN_FROM_OUT = {"dtype", "layout", "device", "pin_memory"}


def schemas():
    entries = yaml.load(FUNCTIONS.read_bytes(), yaml.CSafeLoader)
    return [parse_schema(entry["func"]) for entry in entries]


def inputs(schema, but=()):
    kept = (a for a in schema.arguments if not (a.keyword_only and a.type.is_written))
    kept = (a for a in kept if not (a.keyword_only and a.name in but))
    return schema.base_name, tuple((a.name, a.type.meaning, a.type.is_list) for a in kept)


def test_each_out_overload_means_the_one_with_its_inputs():
    outs, functional = [], defaultdict(list)
    for schema in schemas():
        if any(each.keyword_only and each.type.is_written for each in schema.arguments):
            outs.append(schema)
        else:
            functional[inputs(schema, TAKEN_FROM_OUT)].append(schema.name)
    partners = {out.name: functional[inputs(out, TAKEN_FROM_OUT)] for out in outs}
    wrong = {
        name: names
        for name, names in partners.items()
        if names and aten_names.functional_name(name) not in names
    }
    assert len(outs) > 600 and wrong == {}


def test_the_import_binds_every_operator_that_both_have(tmp_path):
    imported = import_functions(FUNCTIONS)
    (tmp_path / "ops.yaml").write_text(imported.registry)
    bound, shipped = (
        {op.name for op in read_registry(path).operators}
        for path in (tmp_path / "ops.yaml", SHIPPED)
    )
    assert [line for line in imported.report if "signature" in line] == []
    assert shipped & {schema.name for schema in schemas()} <= bound
