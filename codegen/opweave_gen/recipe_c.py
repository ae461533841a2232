"""Spells a composite in C, for composite.j2. runtime/dispatch/recipe.h has the types."""

import math
from collections.abc import Iterator
from dataclasses import replace

from . import c_forms, c_text, defaults
from .c_identifiers import identifier
from .model import BACKENDS, Operator, Registry
from .recipe import (
    NONE,
    Attribute,
    Block,
    Choice,
    Chosen,
    Constant,
    Given,
    Items,
    Made,
    Recipe,
    Step,
    Value,
    inputs_of,
    sources,
)
from .schema import Argument, Type

_INDENT = "    "


def _initialiser(constant: Constant) -> str:
    value = constant.value
    if isinstance(value, float) and not math.isfinite(value):
        spelled = (
            '__builtin_nan("")' if math.isnan(value) else f"{'-' * (value < 0)}__builtin_inf()"
        )
        return f"{{.type = OW_TYPE_FLOAT, .as.real = {spelled}}}"
    return defaults.initialiser(constant.type, value)


def keeps_names(op: Operator, step: Step) -> bool:
    """Whether each argument that the callee may complain of is the composite's of that name."""
    return all(
        isinstance(source, Constant)
        or (isinstance(source, Given) and op.schema.arguments[source.index].name == parameter.name)
        for parameter, value in step.bound.items()
        for source in sources(value)
    )


def reads_data(recipe: Recipe, step: Step) -> bool:
    used = [value for each in recipe.block.body for value in inputs_of(each)]
    made = (source for source in sources(*used) if isinstance(source, Made))
    return any(each.step is step and each.type.meaning != "Tensor" for each in made)


class Body:
    """The statements of the function that follows a recipe, and the constants that they name."""

    def __init__(self, recipe: Recipe) -> None:
        self.constants: dict[str, str] = {}  # the name of each initialiser
        self._recipe = recipe
        self._numbers = {step: number for number, step in enumerate(recipe.steps)}
        self._choices: dict[Choice, int] = {}
        self._list_names: dict[Items, str] = {}
        self._locals: list[str] = []  # declared first, since a branch may give one as its value
        statements = list(self._statements())
        self.lines = [*self._locals, *statements]

    def _statements(self) -> Iterator[str]:
        block = self._recipe.block
        last_uses: dict[int, Step | Choice | None] = {}
        for action in block.body:
            last_uses |= dict.fromkeys(self._slots(*inputs_of(action)), action)
        last_uses |= dict.fromkeys(self._slots(*block.values))
        for action in block.body:
            yield from self._action(action)
            if action is not block.body[-1]:
                done = sorted(slot for slot, last in last_uses.items() if last is action)
                yield from (f"frame->drop(frame, {slot});" for slot in done)
        if not block.values:
            yield "(void)results;"
        for index, value in enumerate(block.values):
            yield f"results[{index}] = {self._value(value)};"

    @staticmethod
    def _slots(*values: Value) -> list[int]:
        return [source.slot for source in sources(*values) if isinstance(source, Made)]

    def _action(self, action: Step | Choice) -> Iterator[str]:
        if isinstance(action, Choice):
            yield from self._choice(action)
            return
        for value in action.arguments:
            yield from self._fill_lists(value)
        values = [
            self._value(value, parameter.type.is_written)
            for parameter, value in action.bound.items()
        ]
        number = self._numbers[action]
        yield from c_text.wrapped(values, f"const ow_value call{number}[] = {{", "};").split("\n")
        yield f"OWK_TRY(frame->call(frame, &owk_steps[{number}], call{number}));"

    def _choice(self, choice: Choice) -> Iterator[str]:
        number = self._choices[choice] = len(self._choices)
        count = len(choice.branches[0].values)
        if count:
            self._locals.append(f"__attribute__((unused)) ow_value chosen{number}[{count}];")
        test = ".type == OW_TYPE_NONE" if choice.tests_none else ".as.boolean"
        yield f"if ({self._value(choice.condition)}{test}) {{"
        yield from (_INDENT + line for line in self._branch(choice.branches[0], number))
        yield "} else {"
        yield from (_INDENT + line for line in self._branch(choice.branches[1], number))
        yield "}"

    def _branch(self, block: Block, number: int) -> Iterator[str]:
        for action in block.body:
            yield from self._action(action)
        for index, value in enumerate(block.values):
            yield from self._fill_lists(value)
            yield f"chosen{number}[{index}] = {self._value(value)};"

    def _fill_lists(self, value: Value) -> Iterator[str]:
        if not isinstance(value, Items) or not value.items:
            return
        item_type = Type(value.type.meaning)
        name = self._list_names[value] = f"list{len(self._locals)}"
        declared = c_forms.declare(c_forms.argument_type(item_type), name)
        self._locals.append(f"{declared}[{len(value.items)}];")
        for index, item in enumerate(value.items):
            is_number = isinstance(item, Constant) and item.type is not NONE
            tagged = self._value(replace(item, type=item_type) if is_number else item)
            yield f"{name}[{index}] = {tagged}.as.{c_forms.argument_form(item_type).member};"

    def _value(self, value: Value, is_written: bool = False) -> str:
        match value:
            case Given():
                return f"frame->{'originals' if is_written else 'arguments'}[{value.index}]"
            case Made():
                return f"frame->slots[{value.slot}]"
            case Chosen():
                return f"chosen{self._choices[value.choice]}[{value.index}]"
            case Constant():
                name = f"owk_constant{len(self.constants)}"
                return self.constants.setdefault(_initialiser(value), name)
            case Attribute():
                payload = f"ow_tensor_{value.name}({self._value(value.tensor)}.as.tensor)"
            case Items():
                payload = f"{{{self._list_names.get(value, 'NULL')}, {len(value.items)}}}"
        form = c_forms.argument_form(value.type)
        return f"(ow_value){{{form.enum}, .as.{form.member} = {payload}}}"


def passed_on(op: Operator) -> Step | None:
    """Its one call, if that has only arguments and constants, each in the callee's own C form."""
    assert op.recipe
    block = op.recipe.block
    step = block.body[0] if len(block.body) == 1 else None
    if not isinstance(step, Step) or block.values != step.results:
        return None
    if step.callee.has_out and not op.has_out:
        return None
    for parameter, value in step.bound.items():
        have, want = value.type.plain, parameter.type.plain
        is_alike = (have.meaning, have.is_list) == (want.meaning, want.is_list)
        if isinstance(value, Given):
            is_alike = is_alike and not (have.is_list and have.is_written != want.is_written)
        if value.type is not NONE and not (is_alike and isinstance(value, Given | Constant)):
            return None
    return step


def callee_arguments(step: Step) -> tuple[Argument, ...]:
    """In the order of the struct that the callee's `run` takes."""
    return step.callee.kernel.signature.arguments or step.callee.schema.arguments


def passed_constants(step: Step) -> dict[str, str]:
    return {
        f"owk_fixed_{parameter.name}": _initialiser(value)
        for parameter, value in step.bound.items()
        if isinstance(value, Constant) and value.type is not NONE
    }


def passed_fields(op: Operator, step: Step) -> dict[str, str]:
    """The callee's struct, from the composite's `args`. None is left as zero."""
    fields = {}
    for parameter, value in step.bound.items():
        address = "&" * c_forms.is_pointed_to(parameter.type)
        if isinstance(value, Given):
            name = identifier(op.schema.arguments[value.index].name)
            text = f"{'' if c_forms.is_pointed_to(value.type) else address}args->{name}"
        elif value.type is not NONE:
            member = c_forms.argument_form(parameter.type).member
            text = f"{address}owk_fixed_{parameter.name}.as.{member}"
        else:
            continue
        fields[identifier(parameter.name)] = text
    return fields


def callee_checks_all(op: Operator, step: Step, registry: Registry) -> bool:
    """Whether the callee refuses every call that the composite's own checks would."""
    callee = next(each for each in registry.operators if each.name == step.callee.name)
    given = {value.index: p for p, value in step.bound.items() if isinstance(value, Given)}
    arguments = op.schema.arguments
    tensors = [index for index in given if arguments[index].type.meaning == "Tensor"]
    return (
        all(op.dtypes[backend] == callee.dtypes[backend] for backend in BACKENDS)
        and given.get(arguments.index(op.dispatch)) == callee.dispatch
        and tensors == sorted(tensors)
        and not any(parameter.name in callee.kernel.promotes for parameter in given.values())
        and all(i in given and given[i].type.plain == a.type.plain for i, a in enumerate(arguments))
    )
