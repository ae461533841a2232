"""The model of a composite: the calls that it makes, and the values that pass between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .schema import Argument, Literal, Type

if TYPE_CHECKING:
    from .model import Operator

MAX_SLOTS = 64  # the runtime's OWK_MAX_SLOTS
NONE = Type("None", optional=True)


@dataclass(frozen=True)
class Given:
    """An argument of the composite. Under a test against None, its type is not optional."""

    type: Type
    index: int


@dataclass(frozen=True)
class Constant:
    type: Type
    value: Literal


@dataclass(frozen=True)
class Made:
    """A result of a call."""

    type: Type
    step: "Step"
    index: int

    @property
    def slot(self) -> int:
        return self.step.slot + self.index


@dataclass(frozen=True)
class Attribute:
    type: Type
    tensor: "Value"
    name: str


@dataclass(frozen=True)
class Items:
    """A list that is written out."""

    type: Type
    items: tuple["Value", ...]


@dataclass(frozen=True)
class Chosen:
    type: Type
    choice: "Choice"
    index: int

    @property
    def alternatives(self) -> tuple["Value", ...]:
        return tuple(branch.values[self.index] for branch in self.choice.branches)


Value = Given | Constant | Made | Attribute | Items | Chosen


@dataclass(frozen=True, eq=False)
class Step:
    callee: "Operator"
    arguments: tuple[Value, ...]  # one for each of the callee's, defaults too
    slot: int  # of its first result
    offset: int  # in the composite's text

    @property
    def bound(self) -> dict[Argument, Value]:
        return dict(zip(self.callee.schema.arguments, self.arguments, strict=True))

    @property
    def results(self) -> tuple[Made, ...]:
        results = self.callee.schema.results
        return tuple(Made(result.type, self, i) for i, result in enumerate(results))

    @property
    def writes(self) -> bool:
        return any(argument.type.is_written for argument in self.callee.schema.arguments)


@dataclass(frozen=True, eq=False)
class Block:
    """Calls and choices in their order, and the values that they come to."""

    body: tuple["Step | Choice", ...]
    values: tuple[Value, ...]

    def steps(self) -> Iterator[Step]:
        for each in self.body:
            yield from steps_in(each)

    def endings(self) -> Iterator["Block"]:
        """The innermost blocks in which this one can end, each with the values that it gives."""
        last = self.body[-1] if self.body else None
        chosen = [v for v in self.values if isinstance(v, Chosen) and v.choice is last]
        if not isinstance(last, Choice) or len(chosen) < len(self.values):
            yield self
            return
        for branch in last.branches:
            yield from Block(branch.body, tuple(branch.values[v.index] for v in chosen)).endings()


@dataclass(frozen=True, eq=False)
class Choice:
    """The first branch is taken if a bool is true, or if an optional argument is None."""

    condition: Value
    tests_none: bool
    branches: tuple[Block, Block]


@dataclass(frozen=True)
class Recipe:
    block: Block
    widens: bool  # narrow floats are computed in float32, as a result goes on into another call
    copy: "Operator | None" = None  # copy_, if it widens or may have to copy into outputs
    last_steps: dict[Step, tuple[int, ...]] = field(default_factory=dict)  # with the results' picks

    @property
    def steps(self) -> list[Step]:
        return list(self.block.steps())

    @property
    def callees(self) -> list["Operator"]:
        return [*(step.callee for step in self.steps), *filter(None, [self.copy])]

    @property
    def slot_count(self) -> int:
        return sum(len(step.results) for step in self.steps)


def steps_in(action: Step | Choice) -> Iterator[Step]:
    if isinstance(action, Step):
        yield action
    else:
        for branch in action.branches:
            yield from branch.steps()


def sources(*values: Value) -> Iterator[Given | Constant | Made]:
    """What the values are, or are read from, whichever way each choice goes."""
    waiting, seen = list(values), set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Attribute):
            waiting.append(value.tensor)
        elif isinstance(value, Items):
            waiting += value.items
        elif isinstance(value, Chosen):
            waiting += value.alternatives
        else:
            yield value


def inputs_of(action: Step | Choice) -> Iterator[Value]:
    """The values that a call or a choice reads, within its branches too."""
    if isinstance(action, Step):
        yield from action.arguments
        return
    yield action.condition
    for branch in action.branches:
        yield from branch.values
        for each in branch.body:
            yield from inputs_of(each)
