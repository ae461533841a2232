"""ATen's schema grammar."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opweave_gen.c_names import default_cname
from opweave_gen.schema import BASE_TYPES, Argument, Default, Schema, Symbol, Type
from opweave_gen.schema_parser import SchemaError, parse_schema


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Tensor", Type("Tensor")),
        ("Tensor?", Type("Tensor", optional=True)),
        ("Tensor(a)", Type("Tensor", "a")),
        ("Tensor(a!)?", Type("Tensor", "a!", optional=True)),
        ("Tensor(a -> *)", Type("Tensor", "a -> *")),
        ("Tensor(a|b! -> a|b)", Type("Tensor", "a|b! -> a|b")),
        ("Tensor(a!)[]", Type("Tensor", "a!", is_list=True)),
        ("Tensor?[]", Type("Tensor", is_list=True, optional_items=True)),
        ("Tensor[]?", Type("Tensor", optional=True, is_list=True)),
        ("SymInt[2]?", Type("SymInt", optional=True, is_list=True, length=2)),
    ],
)
def test_types(text, wanted):
    assert parse_schema(f"f({text} x) -> ()").arguments[0].type == wanted
    assert str(wanted) == text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("None", None),
        ("True", True),
        ("-1", -1),
        ("9223372036854775807", 2**63 - 1),
        ("1.", 1.0),
        ("1e-05", 1e-5),
        ("'a, b)'", "a, b)"),
        (r'"\"\\\n"', '"\\\n'),
        ("contiguous_format", Symbol("contiguous_format")),
        ("[]", ()),
        ("[-2,-1]", (-2, -1)),
        ("[True, False]", (True, False)),
    ],
)
def test_defaults(text, wanted):
    default = parse_schema(f"f(int x={text}, int y) -> ()").arguments[0].default
    assert (default.value, type(default.value), default.text) == (wanted, type(wanted), text)


def test_a_whole_signature():
    schema = parse_schema(" add_ . Tensor(Tensor(a!) self,\n*,Scalar alpha = 1)->(Tensor a,int)")
    assert (schema.name, schema.is_in_place) == ("add_.Tensor", True)
    assert [(a.name, a.keyword_only) for a in schema.arguments] == [
        ("self", False),
        ("alpha", True),
    ]
    assert str(schema) == "add_.Tensor(Tensor(a!) self, *, Scalar alpha=1) -> (Tensor a, int)"


@pytest.mark.parametrize(
    ("name", "cname"),
    [
        ("median", "ow_median"),
        ("median.dim", "ow_median_dim"),
        ("_to_copy", "ow_to_copy"),
        ("resize_", "ow_resize_"),
        ("add_.Tensor", "ow_add_tensor_"),
        ("__and__.Scalar", "ow_and_scalar"),
    ],
)
def test_c_names(name, cname):
    assert default_cname(parse_schema(f"{name}() -> ()")) == cname


names = st.builds(str.__add__, st.sampled_from("aZ_"), st.text("abXY_09", max_size=6))
bases = st.sampled_from(list(BASE_TYPES))
aliases = st.sampled_from([None, "a", "b!", "a -> *", "a|b! -> a|b"])
types = st.builds(Type, bases, aliases, st.booleans()) | st.builds(
    Type,
    bases,
    aliases,
    st.booleans(),
    st.just(True),
    st.none() | st.integers(1, 99),
    st.booleans(),
)
items = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text("a ,)]*='\"\\é"),
    names.map(Symbol),
)


def spelled(value):
    if isinstance(value, tuple):
        return f"[{','.join(map(spelled, value))}]"
    return value.name if isinstance(value, Symbol) else repr(value)


defaults = (items | st.lists(items, max_size=3).map(tuple)).map(lambda v: Default(v, spelled(v)))


@st.composite
def schemas(draw):
    argument_names = draw(st.lists(names, unique=True, max_size=5))
    positional = draw(st.integers(0, len(argument_names)))
    arguments = tuple(
        Argument(draw(types), name, draw(st.none() | defaults), keyword_only=i >= positional)
        for i, name in enumerate(argument_names)
    )
    results = tuple(
        Argument(draw(types), draw(st.sampled_from([name, ""])))
        for name in draw(st.lists(names, unique=True, max_size=3))
    )
    return Schema(draw(names), draw(st.just("") | names), arguments, results)


@given(schemas())
def test_what_is_printed_parses_back(schema):
    assert parse_schema(str(schema)) == schema


@given(schemas(), st.data())
def test_a_damaged_signature_parses_or_is_refused_with_a_place(schema, data):
    text = str(schema)
    at = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.text("()[]?!*,.=->'\"\\ 0e|\0", max_size=3) | st.text(max_size=3))
    text = text[:at] + damage + text[at + data.draw(st.integers(0, 3)) :]
    try:
        parsed = parse_schema(text)
    except SchemaError as error:
        assert error.problems
        assert all(0 <= problem.offset <= len(text) for problem in error.problems)
    else:
        assert parse_schema(str(parsed)) == parsed
