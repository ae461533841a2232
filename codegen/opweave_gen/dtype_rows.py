"""Reads a registry's own rows of dtypes. Each is one that the library serves, or is refused."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from yaml import MappingNode, Node

from .document import Document, Fields
from .dtypes import BUILT_IN, FORMAT_KEYS, USER_VALUES, Dtype, DtypeTable
from .float_formats import NAN_CODINGS, FloatFormat, objection

KEYS = ("name", "value", "kind", "size", *FORMAT_KEYS, "saturates", "parts", "dlpack", "opt_in")
NAME_PATTERN = "[a-z][a-z0-9]*(_[a-z0-9]+)*"
FIELD_RANGES = {"sign": range(2), "exponent": range(65), "mantissa": range(65), "bias": range(1024)}
DLPACK_CODES = range(256)
_FIRST_FREE_DLPACK_CODE = 18
_LONGEST_NAME = 32

# Formats that DLPack and ml_dtypes define, and Opweave does not ship.
_KNOWN_FLOATS = {
    "float8_e3m4": (7, FloatFormat(1, 3, 4, 3, "ieee", infinity=True)),
    "float8_e4m3": (8, FloatFormat(1, 4, 3, 7, "ieee", infinity=True)),
    "float8_e4m3b11fnuz": (9, FloatFormat(1, 4, 3, 11, "negative_zero", infinity=False)),
}
# NumPy and PyTorch find a dtype by its name, so a name of theirs must not mean anything else.
_FOREIGN_NAME = re.compile(r"(u?int|qu?int|b?float|complex|bits)\d+|long|int|short|c?longdouble")
_NAMED_FIELDS = re.compile(r"float(\d+)_e(\d+)m(\d+)")
# OW_ and each of these words starts a macro or a constant of the public headers.
_C_WORDS = """api compute computes device dtype error floats inline instance ints job join kernel
    kind layout left list max memory ok paste real scalar status target tensors try type under
    variant width"""
RESERVED_WORDS = frozenset(_C_WORDS.split())


def read_table(document: Document, rows: Iterable[Node]) -> DtypeTable:
    dtypes = list(BUILT_IN)
    for node in rows:
        if dtype := _RowReader(document, node, dtypes).read():
            dtypes.append(dtype)
    return DtypeTable(dtypes)


class _RowReader:
    def __init__(self, document: Document, node: Node, earlier: Sequence[Dtype]) -> None:
        self._document, self._node, self._earlier = document, node, earlier
        self._fields: Fields = document.fields(node, "a row of 'dtypes'", KEYS)

    def read(self) -> Dtype | None:
        """A row with errors still gives its name, so that no use of that is blamed too."""
        if not isinstance(self._node, MappingNode):
            return None
        name, value, kind = self._name(), self._value(), self._kind()
        opt_in = self._document.flag(self._fields, "opt_in")
        dtype = Dtype(name or "", value or 0, kind or "float", size=0, opt_in=opt_in)
        if kind:
            dtype = self._as_complex(dtype) if kind == "complex" else self._as_float(dtype)
        if dtype.size:
            self._check_name_fits(dtype)
            dtype = replace(dtype, dlpack=self._dlpack(dtype))
        self._check_size(dtype)
        return dtype if name else None

    def _error(self, key: str, message: str) -> None:
        self._document.error(self._fields[key].value, message)

    def _has(self, *keys: str) -> bool:
        if missing := [f"'{key}'" for key in keys if key not in self._fields]:
            self._document.error(self._node, f"the row has no {', '.join(missing)}")
        return not missing

    def _integer(self, key: str, allowed: range) -> int | None:
        return self._document.integer(self._fields[key].value, f"'{key}'", allowed)

    def _name(self) -> str | None:
        if not self._has("name"):
            return None
        name = self._document.text(self._fields["name"].value, "'name'")
        if name is None:
            return None
        if name in BUILT_IN.groups:
            self._error("name", f"'{name}' is the name of a group")
        elif name in BUILT_IN.by_name:
            self._error("name", f"Opweave has '{name}' already; remove this row to use it")
        elif any(dtype.name == name for dtype in self._earlier):
            self._error("name", f"repeated dtype '{name}'")
        else:
            self._check_spelling(name)
            return name
        return None

    def _check_spelling(self, name: str) -> None:
        if not re.fullmatch(NAME_PATTERN, name) or len(name) > _LONGEST_NAME:
            form = f"at most {_LONGEST_NAME} lower-case letters, digits and single underscores"
            self._error("name", f"dtype name '{name}' must be {form}, and start with a letter")
        elif (word := name.partition("_")[0]) in RESERVED_WORDS or name == "none":
            self._error("name", f"no dtype's name may start with '{word}', which C names use")
        elif _FOREIGN_NAME.fullmatch(name):
            self._error("name", f"'{name}' is kept for NumPy's or PyTorch's dtype of that name")

    def _value(self) -> int | None:
        value = self._integer("value", USER_VALUES) if self._has("value") else None
        for dtype in self._earlier:
            if dtype.value == value:
                self._error("value", f"enum value {value} is taken by '{dtype.name}'")
        return value

    def _kind(self) -> str | None:
        if "kind" not in self._fields:
            return "complex" if "parts" in self._fields else "float"
        kind = self._document.text(self._fields["kind"].value, "'kind'")
        if kind in (None, "float", "complex"):
            return kind
        reason = "Opweave has every integer of 1, 2, 4 and 8 bytes, and no element is smaller"
        self._error("kind", f"a new dtype is a float or complex, not '{kind}': {reason}")
        return None

    def _refuse_keys(self, keys: Iterable[str], reason: str) -> None:
        for key in keys:
            if key in self._fields:
                self._document.error(self._fields[key].key, f"{reason}, and has no '{key}'")

    def _as_complex(self, dtype: Dtype) -> Dtype:
        self._refuse_keys([*FORMAT_KEYS, "saturates"], "a complex dtype is stated by its 'parts'")
        if not self._has("parts"):
            return dtype
        by_name = DtypeTable(self._earlier).by_name
        parts = by_name.get(
            self._document.word(self._fields["parts"].value, "dtype", by_name) or ""
        )
        if parts is None or not parts.size:
            return dtype
        if not (parts.format and parts.format.sign and parts.size == 2):
            self._error("parts", f"the parts must be 16-bit floats with a sign, not {parts.name}")
            return dtype
        return replace(dtype, size=2 * parts.size, parts=parts)

    def _as_float(self, dtype: Dtype) -> Dtype:
        self._refuse_keys(["parts"], "a float is stated by its bit fields")
        form = self._format() if self._has(*FORMAT_KEYS) else None
        saturates = self._document.flag(self._fields, "saturates")
        if form is None:
            return dtype
        if refusal := objection(form):
            self._error(*refusal)
            return dtype
        if saturates and form.infinity:
            self._error(
                "saturates", "a float that has infinity overflows to it, and cannot saturate"
            )
        return replace(dtype, size=form.bits // 8, format=form, saturates=saturates)

    def _format(self) -> FloatFormat | None:
        sign, exponent, mantissa, bias = (self._integer(*each) for each in FIELD_RANGES.items())
        infinity = self._document.boolean(self._fields["infinity"].value, "'infinity'")
        nan = str(self._fields["nan"].value.value)
        if nan not in NAN_CODINGS:
            reason = "operators give NaN, so each float needs one"
            self._error("nan", f"'nan' must be one of {', '.join(NAN_CODINGS)}: {reason}")
            return None
        if sign is None or exponent is None or mantissa is None or bias is None or infinity is None:
            return None
        return FloatFormat(sign, exponent, mantissa, bias, nan, infinity)

    def _check_size(self, dtype: Dtype) -> None:
        size = self._integer("size", range(1, 17)) if "size" in self._fields else None
        if size and dtype.size and size != dtype.size:
            self._error("size", f"'size' is {size}, but the row describes {dtype.size} in bytes")

    def _check_name_fits(self, dtype: Dtype) -> None:
        name, form = dtype.name, dtype.format
        stated = _NAMED_FIELDS.match(name)
        widths = (form.bits, form.exponent, form.mantissa) if form else None
        if name in _KNOWN_FLOATS and form != _KNOWN_FLOATS[name][1]:
            self._error("name", f"ml_dtypes' {name} has {_KNOWN_FLOATS[name][1]}")
        elif name == "bcomplex32" and dtype.parts is not BUILT_IN.by_name["bfloat16"]:
            self._error("name", f"ml_dtypes' {name} has parts: bfloat16")
        elif stated and tuple(map(int, stated.groups())) != widths:
            bits, exponent, mantissa = stated.groups()
            meaning = f"{bits} bits, an exponent of {exponent} and a mantissa of {mantissa}"
            self._error("name", f"'{name}' means {meaning}, which the row does not describe")

    def _dlpack(self, dtype: Dtype) -> int | None:
        """DLPack's own code for the format, unless the row gives one."""
        owners = {each.dlpack: each.name for each in self._earlier if each.size == dtype.size}
        own = next((code for code, form in _KNOWN_FLOATS.values() if form == dtype.format), None)
        if "dlpack" not in self._fields:
            return None if own in owners else own
        code = self._integer("dlpack", DLPACK_CODES)
        if code is None:
            return None
        if code in owners:
            self._error("dlpack", f"DLPack code {code} is taken by '{owners[code]}'")
        elif code != own and code < _FIRST_FREE_DLPACK_CODE:
            remedy = f"leave the key out, or choose one from {_FIRST_FREE_DLPACK_CODE}"
            self._error("dlpack", f"DLPack code {code} means another format; {remedy}")
        return code
