"""A row of `dtypes` is served, or is refused at its line."""

import itertools
import re
import struct
from pathlib import Path

import pytest
from opweave_gen.dtype_rows import RESERVED_WORDS
from opweave_gen.dtypes import BUILT_IN, USER_VALUES
from opweave_gen.float_formats import NAN_CODINGS, FloatFormat, objection

ROOT = Path(__file__).parents[2]
ROW = {"name": "own", "value": 48, "sign": 1, "exponent": 3, "mantissa": 4, "bias": 3}
ROW |= {"nan": "ieee", "infinity": "true"}
COMPLEX = dict.fromkeys(ROW) | {"name": "own", "value": 48}
FINITE = {"nan": "all_ones", "infinity": "false"}


def row(**changes):
    """A change to None removes the key."""
    pairs = (f"{key}: {value}" for key, value in (ROW | changes).items() if value is not None)
    return f"  - {{{', '.join(pairs)}}}\n"


def registry(*rows):
    return "version: 2\noperators: []\ndtypes:\n" + "".join(rows)


@pytest.mark.parametrize(
    ("changes", "blamed", "cause"),
    [
        ({"size": 0.5}, "size", "whole number from 1 to 16, not '0.5'"),
        ({"size": 2}, "size", "describes 1"),
        ({"value": 18}, "value", "from 48 to 63, not '18'"),
        ({"value": 64}, "value", "from 48 to 63"),
        ({"kind": "signed"}, "kind", "every integer"),
        ({"exponent": 2, "mantissa": 1, "bias": 1}, "mantissa", "add up to 4 bits"),
        ({"exponent": 8, "mantissa": 23, "bias": 127}, "mantissa", "add up to 32 bits"),
        ({"exponent": 0, "mantissa": 7}, "exponent", "at least 1 bit"),
        ({"sign": 2}, "sign", "from 0 to 1"),
        ({"sign": 0, "exponent": 4}, "nan", "no sign needs"),
        ({"exponent": 7, "mantissa": 0} | FINITE, "mantissa", "no mantissa"),
        ({"nan": "none"}, "nan", "each float needs one"),
        ({"infinity": "false"}, "infinity", "must be true"),
        ({"saturates": "true"}, "saturates", "cannot saturate"),
        ({"bias": 0}, "bias", "from 1 to 6"),
        ({"bias": 7}, "bias", "from 1 to 6"),
        ({"bias": -3}, "bias", "whole number"),
        ({"exponent": 9, "mantissa": 6, "bias": 255}, "bias", "2^255, beyond float32"),
        ({"exponent": 8, "mantissa": 7, "bias": 127} | FINITE, "bias", "2^128, beyond float32"),
        ({"exponent": 8, "mantissa": 7, "bias": 128}, "bias", "reaches 2^-134"),
        ({"name": "half"}, "name", "has 'half' already"),
        ({"name": "complex32"}, "name", "has 'complex32' already"),
        ({"name": "floats"}, "name", "name of a group"),
        ({"name": "Own"}, "name", "lower-case"),
        ({"name": "ok"}, "name", "C names"),
        ({"name": "int4"}, "name", "kept for NumPy"),
        ({"name": "float8_e4m3"}, "name", "exponent: 4, mantissa: 3, bias: 7"),
        ({"name": "float4_e2m1fn"}, "name", "means 4 bits"),
        ({"dlpack": 10}, "dlpack", "taken by 'float8_e4m3fn'"),
        ({"dlpack": 8}, "dlpack", "means another format"),
        (COMPLEX | {"parts": "float32"}, "parts", "16-bit floats"),
        (COMPLEX | {"parts": "int16"}, "parts", "16-bit floats"),
        (COMPLEX | {"parts": "half", "dlpack": 5}, "dlpack", "taken by 'complex32'"),
    ],
)
def test_a_refusal_points_at_its_cause(workspace, changes, blamed, cause):
    text = row(**changes)
    workspace.write(registry(text))
    (error,) = workspace.errors()
    column = text.index(f"{blamed}: ") + len(blamed) + 3
    assert error.startswith(f"{workspace.registry}:4:{column}: ") and cause in error


def test_rows_do_not_share_a_name_a_value_or_a_code(workspace):
    workspace.expect_errors(
        registry(row(), row(name="^own", value=49), row(name="other", value="^48", dlpack="^7")),
        "repeated dtype 'own'",
        "enum value 48 is taken by 'own'",
        "DLPack code 7 is taken by 'own'",
    )


def test_a_use_of_a_refused_row_is_not_blamed_too(workspace):
    entry = "[{func: f(Tensor self) -> Tensor, kernel: toy/unary, cpu_own: true}]"
    marked = registry(row(bias=None, nan=None).replace("{", "^{")).replace("[]", entry)
    workspace.expect_errors(marked, "the row has no 'bias', 'nan'")


def test_the_shipped_rows_obey_the_same_rules():
    assert [d.name for d in BUILT_IN if d.is_narrow_float and objection(d.format)] == []
    assert [dtype.value for dtype in BUILT_IN] == list(range(1, len([*BUILT_IN]) + 1))
    assert max(dtype.value for dtype in BUILT_IN) < USER_VALUES[0]


def test_float32_holds_every_format_that_is_accepted():
    choices = itertools.product((8, 16), (0, 1), range(15), NAN_CODINGS, (False, True))
    forms = (
        FloatFormat(sign, exponent, bits - sign - exponent, bias, nan, infinity)
        for bits, sign, exponent, nan, infinity in choices
        for bias in (0, 1, 7, 64, 119, 120, 126, 127, 128, 150)
        if sign + exponent <= bits
    )
    accepted = [form for form in forms if not objection(form)]
    assert len(accepted) > 100
    for form in accepted:
        for value in (form.greatest, 2.0**form.least_exponent):
            assert struct.unpack("f", struct.pack("f", value)) == (value,)


def test_no_name_can_clash_with_one_in_the_public_headers():
    headers = [*(ROOT / "runtime/include").rglob("*.h*"), *(ROOT / "kit/include").rglob("*.h*")]
    text = "".join(path.read_text() for path in headers)
    words = {word.lower() for word in re.findall(r"\bOW_([A-Z0-9]+)", text)}
    assert words - {name.partition("_")[0] for name in BUILT_IN.by_name} <= RESERVED_WORDS
