"""Reads the text of a composite, which is a small part of Python, and checks its types."""

import ast
import keyword
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from . import defaults
from .diagnostics import unknown
from .model import Operator
from .recipe import (
    MAX_SLOTS,
    NONE,
    Attribute,
    Block,
    Choice,
    Chosen,
    Constant,
    Given,
    Items,
    Step,
    Value,
)
from .schema import Argument, Literal, Schema, Symbol, Type

MAX_LENGTH = 4000

_SIGNS: Mapping[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.Pow: "pow",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.MatMult: "matmul",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.USub: "neg",
    ast.Invert: "bitwise_not",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
# The operator that gives the same with its operands swapped, for a number on the left.
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"} | {
    name: name for name in ("add", "mul", "eq", "ne", "bitwise_and", "bitwise_or", "bitwise_xor")
}
_ATTRIBUTES = {
    "shape": Type("int", is_list=True),
    "dtype": Type("ScalarType"),
    "device": Type("Device"),
}
_NUMBERS = ("bool", "int", "float", "Scalar")  # each serves for the later ones
_LITERAL_TYPES = {bool: "bool", int: "int", float: "float", str: "str"}


class RecipeError(Exception):
    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset


class Text:
    """A composite that parses."""

    def __init__(self, text: str) -> None:
        self._lines = text.encode().splitlines(keepends=True)
        self._starts = [0, *accumulate(len(line.decode()) for line in self._lines)]
        if len(text) > MAX_LENGTH:
            raise RecipeError(0, f"a composite has at most {MAX_LENGTH} characters")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.statements = ast.parse(text).body
        except SyntaxError as error:
            line = min(error.lineno or 1, len(self._starts)) - 1
            offset = self._starts[line] + max((error.offset or 1) - 1, 0)
            raise RecipeError(offset, f"this is no expression: {error.msg}") from None
        except (MemoryError, RecursionError):
            raise RecipeError(0, "the composite is nested too deeply") from None
        if not self.statements:
            raise RecipeError(0, "the composite is empty")

    def offset(self, node: ast.stmt | ast.expr | ast.keyword) -> int:
        before = self._lines[node.lineno - 1][: node.col_offset]
        return self._starts[node.lineno - 1] + len(before.decode())


@dataclass(frozen=True)
class Callees:
    """The operators that a composite can call."""

    overloads: Callable[[str], Sequence[Operator]]  # that a name may mean, in order of preference
    names: Callable[[], Sequence[str]]
    finished: Callable[[Operator, int], Operator]  # with its own composite read, if it has one


@dataclass(frozen=True)
class _Operand:
    value: Value
    offset: int


@dataclass
class _Call:
    name: str
    offset: int
    positional: list[_Operand]
    keywords: dict[str, _Operand] = field(default_factory=dict)


def read_block(text: Text, schema: Schema, callees: Callees) -> Block:
    try:
        return _Reader(text, schema, callees).read()
    except RecursionError:
        raise RecipeError(0, "the composite is nested too deeply") from None


def _python_name(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def serves(have: Type, want: Type) -> bool:
    """Whether a call by name takes a value of one type for a parameter of another."""
    if have is NONE or (have.optional and not want.optional):
        return have is NONE and want.optional
    if have.is_list:
        is_alike = want.is_list and have.meaning == want.meaning
        return is_alike and want.optional_items >= have.optional_items
    if want.is_list and not (want.length and want.meaning in _NUMBERS[:3]):
        return False
    if have.meaning in _NUMBERS and want.meaning in _NUMBERS:
        return _NUMBERS.index(have.meaning) <= _NUMBERS.index(want.meaning)
    return have.meaning == want.meaning


def _is_number(type_: Type) -> bool:
    return type_.meaning in _NUMBERS and not type_.is_list and not type_.optional


def _common_type(first: Type, second: Type) -> Type | None:
    if NONE in (first, second):
        other = second if first is NONE else first
        return other if other is NONE else replace(other, optional=True)
    optional = first.optional or second.optional
    for each in (first, second):
        wider = replace(each, optional=optional, length=None, alias=None)
        if serves(first, wider) and serves(second, wider):
            return wider
    return None


def _fits(type_: Type, literal: Literal) -> bool:
    try:
        defaults.initialiser(type_, literal)
    except defaults.MisfitError:
        return False
    return True


def _literal(value: Value) -> tuple[Literal] | None:
    """Its value in a tuple, if it is written out in full."""
    if isinstance(value, Constant):
        return (value.value,)
    if isinstance(value, Items) and all(isinstance(item, Constant) for item in value.items):
        return (tuple(item.value for item in value.items if isinstance(item, Constant)),)
    return None


class _Reader:
    def __init__(self, text: Text, schema: Schema, callees: Callees) -> None:
        self._text = text
        self._schema = schema
        self._callees = callees
        self._names: dict[str, Value] = {
            _python_name(argument.name): Given(argument.type, index)
            for index, argument in enumerate(schema.arguments)
        }
        self._unused: dict[str, ast.expr] = {}
        self._body: list[Step | Choice] = []
        self._slot_count = 0

    def _error(self, node: ast.stmt | ast.expr | ast.keyword, message: str) -> RecipeError:
        return RecipeError(self._text.offset(node), message)

    def read(self) -> Block:
        *steps, last = self._text.statements
        for statement in steps:
            self._assign(statement)
        if not isinstance(last, ast.Expr):
            raise self._error(last, "the last line must be the result, as an expression alone")
        values = self._values(last.value)
        for name, node in self._unused.items():
            raise self._error(node, f"'{name}' is never used; name it '_' to discard it")
        self._check_results(last.value, values)
        return Block(tuple(self._body), values)

    def _assign(self, statement: ast.stmt) -> None:
        if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
            raise self._error(statement, "each line before the last must be 'name = expression'")
        target = statement.targets[0]
        names = target.elts if isinstance(target, ast.Tuple) else [target]
        values = self._values(statement.value)
        if len(values) != len(names):
            message = f"this gives {len(values)} values, but {len(names)} are named"
            raise self._error(statement.value, message)
        if all(isinstance(name, ast.Name) and name.id == "_" for name in names):
            raise self._error(target, "nothing uses this step")
        for name, value in zip(names, values, strict=True):
            if not isinstance(name, ast.Name):
                raise self._error(name, "only a name can be given a value")
            if name.id in self._names:
                raise self._error(name, f"'{name.id}' has a value already; choose another name")
            if name.id != "_":
                self._names[name.id] = value
                self._unused[name.id] = name

    def _check_results(self, node: ast.expr, values: Sequence[Value]) -> None:
        results = self._schema.results
        if len(values) != len(results):
            message = f"this gives {len(values)} results, but the signature has {len(results)}"
            raise self._error(node, message)
        for value, result in zip(values, results, strict=True):
            if replace(value.type.plain, alias=None) != replace(result.type.plain, alias=None):
                message = f"this gives '{value.type}', but the signature has '{result.type}'"
                raise self._error(node, message)

    def _value(self, node: ast.expr) -> Value:
        values = self._values(node)
        if len(values) != 1:
            hint = "; pick one with [0]" * (len(values) > 1)
            raise self._error(node, f"this gives {len(values)} values, where one is needed{hint}")
        return values[0]

    def _operand(self, node: ast.expr) -> _Operand:
        return _Operand(self._value(node), self._text.offset(node))

    def _values(self, node: ast.expr) -> tuple[Value, ...]:
        match node:
            case ast.Name():
                return (self._name(node),)
            case ast.Constant(value=None | bool() | int() | float() | str() as literal):
                return (self._constant(node, literal),)
            case ast.List(elts=items):
                return (self._list(node, [self._value(item) for item in items]),)
            case ast.Tuple(elts=items):
                return tuple(self._value(item) for item in items)
            case ast.Attribute():
                return (self._attribute(node),)
            case ast.Subscript():
                return (self._pick(node),)
            case ast.IfExp():
                return self._choice(node)
            case ast.Call():
                return self._call(self._written_call(node))
            case ast.UnaryOp(op=sign, operand=operand):
                return self._sign(node, sign, [operand])
            case ast.BinOp(left=left, op=sign, right=right):
                return self._sign(node, sign, [left, right])
            case ast.Compare(left=left, ops=[sign], comparators=[right]):
                return self._sign(node, sign, [left, right])
        raise self._error(node, "a composite cannot hold this kind of expression")

    def _name(self, node: ast.Name) -> Value:
        self._unused.pop(node.id, None)
        if node.id in self._names:
            return self._names[node.id]
        if node.id in ("inf", "nan"):
            return Constant(Type("float"), float(node.id))
        for base in ("ScalarType", "MemoryFormat", "Layout", "int"):
            if _fits(Type(base), Symbol(node.id)):
                return Constant(Type(base), Symbol(node.id))
        raise self._error(node, unknown("name", node.id, [*self._names, "True", "False", "None"]))

    def _constant(self, node: ast.expr, literal: bool | float | str | None) -> Constant:
        if literal is None:
            return Constant(NONE, None)
        type_ = Type(_LITERAL_TYPES[type(literal)])
        if not isinstance(literal, float) and not _fits(type_, literal):
            raise self._error(node, f"this does not fit '{type_}'")
        return Constant(type_, literal)

    def _list(self, node: ast.expr, items: Sequence[Value]) -> Items:
        common: Type | None = items[0].type if items else Type("int")
        for item in items:
            common = common and _common_type(common, item.type)
        meanings = {item.type.meaning for item in items if not isinstance(item, Constant)}
        is_listable = common and (
            common.meaning == "Tensor" or (_is_number(common) and meanings <= {common.meaning})
        )
        if not common or not is_listable or common.is_list:
            raise self._error(node, "a list holds tensors, or numbers of one type")
        type_ = Type(common.meaning, is_list=True, optional_items=common.optional)
        return Items(type_, tuple(items))

    def _attribute(self, node: ast.Attribute) -> Attribute:
        tensor = self._value(node.value)
        if not serves(tensor.type, Type("Tensor")):
            raise self._error(node, f"only a Tensor has attributes, but this is '{tensor.type}'")
        if node.attr not in _ATTRIBUTES:
            raise self._error(node, unknown("attribute", node.attr, _ATTRIBUTES))
        return Attribute(_ATTRIBUTES[node.attr], tensor, node.attr)

    def _pick(self, node: ast.Subscript) -> Value:
        values, index = self._values(node.value), self._value(node.slice)
        if len(values) < 2:
            raise self._error(node, "only a call with several results can be indexed")
        if (
            not isinstance(index, Constant)
            or index.type.base != "int"
            or (not isinstance(index.value, int) or not -len(values) <= index.value < len(values))
        ):
            raise self._error(node.slice, f"the index must be from 0 to {len(values) - 1}")
        return values[index.value]

    def _choice(self, node: ast.IfExp) -> tuple[Value, ...]:
        test, nodes = node.test, [node.body, node.orelse]
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test, nodes = test.operand, nodes[::-1]
        tested = None
        match test:
            case ast.Compare(ast.Name() as name, [ast.Is() | ast.IsNot() as sign], [right]) if (
                isinstance(right, ast.Constant) and right.value is None
            ):
                test, tested = name, name.id
                nodes = nodes if isinstance(sign, ast.Is) else nodes[::-1]
        condition = self._value(test)
        if tested and not (isinstance(condition, Given) and condition.type.optional):
            raise self._error(test, f"'{tested}' is no optional argument")
        if not tested and condition.type.plain != Type("bool"):
            message = f"a condition is a bool or 'name is None', but this is '{condition.type}'"
            raise self._error(test, message)

        first, second = self._branch(nodes[0], None), self._branch(nodes[1], tested)
        if len(first.values) != len(second.values):
            raise self._error(node, "the two branches give different numbers of values")
        choice = Choice(condition, tested is not None, (first, second))
        self._body.append(choice)
        chosen = []
        for index, (one, other) in enumerate(zip(first.values, second.values, strict=True)):
            if not (common := _common_type(one.type, other.type)):
                raise self._error(node, f"one branch is '{one.type}', and the other '{other.type}'")
            chosen.append(Chosen(common, choice, index))
        return tuple(chosen)

    def _branch(self, node: ast.expr, present: str | None) -> Block:
        """`present` names an argument that is known not to be None in it."""
        body, names = self._body, self._names
        self._body, self._names = [], dict(names)
        if present:
            given = names[present]
            self._names[present] = replace(given, type=replace(given.type, optional=False))
        values = self._values(node)
        block = Block(tuple(self._body), values)
        self._body, self._names = body, names
        return block

    def _sign(self, node: ast.expr, sign: ast.AST, nodes: Sequence[ast.expr]) -> tuple[Value, ...]:
        if type(sign) not in _SIGNS:
            raise self._error(node, "no operator stands for this sign")
        name, operands = _SIGNS[type(sign)], [self._operand(each) for each in nodes]
        first = operands[0].value
        if name == "neg" and isinstance(first, Constant) and isinstance(first.value, int | float):
            return (self._constant(node, -first.value),)
        if all(operand.value.type.meaning != "Tensor" for operand in operands):
            raise self._error(node, f"this calls '{name}', so an operand must be a tensor")
        if _is_number(first.type) and name in _MIRRORED:
            name, operands = _MIRRORED[name], operands[::-1]
        return self._call(_Call(name, self._text.offset(node), operands))

    def _written_call(self, node: ast.Call) -> _Call:
        match node.func:
            case ast.Name(id=name):
                pass
            case ast.Attribute(value=ast.Name(id=base), attr=overload) if (
                base not in self._names or self._callees.overloads(f"{base}.{overload}")
            ):
                name = f"{base}.{overload}"
            case _:
                raise self._error(node, "a call starts with an operator's name, as in exp(self)")
        call = _Call(name, self._text.offset(node), [self._operand(each) for each in node.args])
        for each in node.keywords:
            if each.arg is None or each.arg in call.keywords:
                raise self._error(each, "each keyword must be written out, and only once")
            call.keywords[each.arg] = _Operand(self._value(each.value), self._text.offset(each))
        return call

    def _call(self, call: _Call) -> tuple[Value, ...]:
        overloads = self._callees.overloads(call.name)
        if not overloads:
            raise RecipeError(call.offset, unknown("operator", call.name, self._callees.names()))
        # A number stands for a tensor only once no overload has taken it as it is.
        for wraps in (False, True):
            refusals = []
            for callee in overloads:
                try:
                    arguments = tuple(_bind(callee, call, wraps))
                except RecipeError as refusal:
                    refusals.append(refusal)
                else:
                    return self._add_step(callee, arguments, call.offset)
        if len(refusals) == 1:
            raise refusals[0]
        reasons = "; ".join(map(str, refusals))
        raise RecipeError(call.offset, f"no overload of '{call.name}' fits: {reasons}")

    def _add_step(
        self, callee: Operator, arguments: tuple[Value, ...], offset: int
    ) -> tuple[Value, ...]:
        step = Step(self._callees.finished(callee, offset), arguments, self._slot_count, offset)
        self._slot_count += len(step.results)
        if self._slot_count > MAX_SLOTS:
            raise RecipeError(offset, f"the calls of a composite have at most {MAX_SLOTS} results")
        self._body.append(step)
        return step.results


def _bind(callee: Operator, call: _Call, wraps: bool) -> Iterator[Value]:
    parameters = {_python_name(each.name): each for each in callee.schema.arguments}
    positional = [name for name, each in parameters.items() if not each.keyword_only]
    if len(call.positional) > len(positional):
        message = f"'{callee.name}' takes at most {len(positional)} positional arguments"
        raise RecipeError(call.positional[len(positional)].offset, message)
    given = dict(zip(positional, call.positional, strict=False))
    for name, operand in call.keywords.items():
        if name in given:
            raise RecipeError(operand.offset, f"'{callee.name}' is given '{name}' twice")
        if name not in parameters:
            message = f"'{callee.name}': {unknown('argument', name, parameters)}"
            raise RecipeError(operand.offset, message)
        given[name] = operand
    for index, (name, parameter) in enumerate(parameters.items()):
        if name in given:
            takes_number = wraps and index < 2 and callee.kernel.takes_numbers
            yield _converted(callee, parameter, given[name], takes_number)
        elif parameter.default:
            value = parameter.default.value
            yield Constant(NONE if value is None else parameter.type, value)
        else:
            raise RecipeError(call.offset, f"'{callee.name}' also needs '{parameter}'")


def _converted(
    callee: Operator, parameter: Argument, operand: _Operand, takes_number: bool
) -> Value:
    value, want = operand.value, parameter.type
    if want.is_written and not (isinstance(value, Given) and value.type.is_written):
        message = (
            f"'{callee.name}' writes to '{parameter.name}', which must be an argument marked (a!)"
        )
        raise RecipeError(operand.offset, message)
    if (literal := _literal(value)) and value.type is not NONE and _fits(want, literal[0]):
        return Constant(want, literal[0])
    if serves(value.type, want) or (
        takes_number and str(want) == "Tensor" and _is_number(value.type)
    ):
        return value
    message = f"'{callee.name}' takes '{want} {parameter.name}', but this is "
    if value.type is NONE:
        raise RecipeError(operand.offset, f"{message}None")
    hint = "; test it with 'is None'" * serves(replace(value.type, optional=False), want)
    raise RecipeError(operand.offset, f"{message}'{value.type}'{hint}")
