"""An entry's `composite` key: the operator is calls of others, and has no kernel.

A composite may call an entry that comes later, so it is parsed with its entry, and linked once the
whole registry has been read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from yaml import Node, SequenceNode

from . import recipe_dtypes
from .document import Document, Fields
from .dtypes import KINDS, Dtype
from .model import BACKENDS, Family, Kernel, Operator, Registry
from .recipe import Attribute, Block, Constant, Given, Made, Recipe, Step, sources
from .recipe_reader import Callees, RecipeError, Text, read_block
from .schema import Schema

KEY = "composite"
FAMILY = Family(KEY, Path(KEY), KEY, "nothing", {}, ())
MAX_DEPTH = 16
_COPY = "copy_"
_ByBackend = Mapping[str, tuple[Dtype, ...]]
_Wanted = dict[str, set[tuple[str, Dtype]]]  # the cells that each callee is to gain


@dataclass(frozen=True)
class Draft:
    """A composite that is yet to be linked."""

    document: Document
    node: Node
    text: Text
    grouped: frozenset[tuple[str, Dtype]]  # the cells that it has only by a group, such as `all`
    gained: frozenset[tuple[str, Dtype]] = frozenset()  # from a name alone; its callees gain too
    amended_at: tuple[Document, Node] | None = None  # that name


def read_draft(document: Document, fields: Fields, dtypes: _ByBackend) -> Draft | None:
    key, node, _ = fields[KEY]
    if "kernel" in fields:
        document.error(key, f"an entry has a 'kernel' or a '{KEY}', and not both")
        return None
    text = document.text(node, f"'{KEY}'")
    try:
        return None if text is None else Draft(document, node, Text(text), _grouped(fields, dtypes))
    except RecipeError as error:
        document.error(node, str(error), error.offset)
        return None


def _grouped(fields: Fields, dtypes: _ByBackend) -> frozenset[tuple[str, Dtype]]:
    cells = set()
    for backend in (name for name in BACKENDS if name in fields):
        node = fields[backend].value
        words = (
            [item.value for item in node.value] if isinstance(node, SequenceNode) else [node.value]
        )
        words += [key.removeprefix(f"{backend}_") for key in fields]
        cells |= {
            (backend, d) for d in dtypes[backend] if d.name not in words and d.alias not in words
        }
    return frozenset(cells)


def stand_in(schema: Schema, stem: str) -> Kernel:
    """What takes the place of a kernel. Linking finds what it can serve."""
    signature = replace(schema, base_name=f"{KEY}_{stem}", overload="")
    return Kernel(FAMILY, signature, KINDS, BACKENDS, (), "arithmetic", False, False, False)


def link(registry: Registry, built_in: Callable[[], Sequence[Operator]]) -> Registry:
    """Raises the errors of all its composites. Those of an outside one may call `built_in`."""
    drafts = [op.draft for op in registry.operators if op.draft]
    if not drafts:
        return registry
    linker = _Linker(registry.operators, built_in if registry.is_outside else tuple)
    operators = tuple(linker.reported(op) for op in registry.operators)
    drafts[0].document.report.raise_errors()
    if not linker.wanted:
        return replace(registry, operators=operators)

    def widened(op: Operator) -> Operator:
        cells = linker.wanted.get(op.name, set())
        dtypes = {
            backend: tuple(d for d in registry.dtypes if d in listed or (backend, d) in cells)
            for backend, listed in op.dtypes.items()
        }
        return amended(op, dtypes)

    return link(replace(registry, operators=tuple(map(widened, registry.operators))), built_in)


def amended(op: Operator, dtypes: _ByBackend, at: tuple[Document, Node] | None = None) -> Operator:
    """With other dtypes than its entry's."""
    if op.draft is None:
        return replace(op, dtypes=dtypes)
    gained = {(name, d) for name in BACKENDS for d in dtypes[name] if d not in op.dtypes[name]}
    draft = replace(op.draft, gained=op.draft.gained | gained, amended_at=at or op.draft.amended_at)
    return replace(op, dtypes=dtypes, draft=draft)


def called_cells(op: Operator, dtype: Dtype) -> Iterator[tuple[str, Dtype]]:
    """The operators and dtypes that one of its own cells may need."""
    if op.each:
        yield op.each.name, dtype
    for need in recipe_dtypes.needs(op, op.recipe, dtype) if op.recipe else ():
        if need.callee.prefix == op.prefix:
            yield from ((need.callee.name, each) for each in need.dtypes)


class _ReportedError(Exception):
    """A callee has an error of its own."""


def _by_name(operators: Sequence[Operator]) -> dict[str, list[Operator]]:
    """A name with no overload means any of them, and first the one that has that name."""
    named = defaultdict(list)
    for op in sorted(operators, key=lambda op: bool(op.schema.overload)):
        for name in {op.name, op.schema.base_name}:
            named[name].append(op)
    return dict(named)


class _Linker:
    def __init__(
        self, operators: Sequence[Operator], built_in: Callable[[], Sequence[Operator]]
    ) -> None:
        self._own = _by_name(operators)
        self._read_built_in = built_in
        self._linked: dict[str, Operator | None] = {}
        self._depths: dict[str, int] = {}
        self._path: list[str] = []  # the composites that are being linked
        self.wanted: _Wanted = defaultdict(set)

    @cached_property
    def _built_in(self) -> dict[str, list[Operator]]:
        return _by_name(self._read_built_in())

    def _overloads(self, name: str) -> list[Operator]:
        return self._own.get(name) or self._built_in.get(name, [])

    def reported(self, op: Operator) -> Operator:
        try:
            return self._finished(op, 0)
        except _ReportedError:
            return op

    def _finished(self, op: Operator, offset: int) -> Operator:
        if op.draft is None:
            return op
        if op.name in self._path:
            cycle = " -> ".join([*self._path[self._path.index(op.name) :], op.name])
            raise RecipeError(offset, f"composites cannot call each other in a cycle: {cycle}")
        if op.name not in self._linked:
            self._path.append(op.name)
            self._linked[op.name] = None
            try:
                self._linked[op.name] = self._link(op, op.draft)
            except RecipeError as error:
                op.draft.document.error(op.draft.node, str(error), error.offset)
            finally:
                self._path.pop()
        if linked := self._linked[op.name]:
            return linked
        raise _ReportedError

    def _link(self, op: Operator, draft: Draft) -> Operator:
        too_deep = RecipeError(0, f"composites are nested more than {MAX_DEPTH} deep")
        if len(self._path) > MAX_DEPTH:
            raise too_deep
        callees = Callees(self._overloads, lambda: [*self._own, *self._built_in], self._finished)
        block = read_block(draft.text, op.schema, callees)
        _check_shape(op, block)
        recipe = self._recipe(op, block)
        self._depths[op.name] = 1 + max(self._depths.get(each.name, 0) for each in recipe.callees)
        if self._depths[op.name] > MAX_DEPTH:
            raise too_deep
        dtypes = _offered(op, recipe, draft, self.wanted)
        return replace(op, kernel=_kernel(op, recipe), dtypes=dtypes, recipe=recipe, draft=None)

    def _recipe(self, op: Operator, block: Block) -> Recipe:
        endings = [_last_step(ending) for ending in block.endings()] if op.has_out else []
        recipe = Recipe(block, _widens(op, block), last_steps=dict(filter(None, endings)))
        lists_narrow = any(d.is_narrow_float for each in op.dtypes.values() for d in each)
        if all(endings) and not (recipe.widens and lists_narrow):
            return replace(recipe, widens=False)
        copies = self._built_in.get(_COPY) or self._own.get(_COPY)
        if not copies or copies[0].kernel.path != "copy/copy_into":
            purpose = "to compute narrow floats in float32" if all(endings) else "for its _out form"
            raise RecipeError(0, f"'{op.name}' needs '{_COPY}' {purpose}; add an entry for that")
        return replace(recipe, copy=copies[0])


def _check_shape(op: Operator, block: Block) -> None:
    """Only the last call may write, or a later failure would leave an argument changed."""
    steps = list(block.steps())
    if not steps:
        raise RecipeError(0, "a composite must call an operator")
    last = {ending.body[-1] for ending in block.endings() if ending.body}
    for step in steps:
        if step.writes and step not in last:
            raise RecipeError(step.offset, f"'{step.callee.name}' writes, so it must come last")
    if len(set(block.values)) < len(block.values):
        raise RecipeError(0, "two results are the same value; clone one of them")
    for value, result in zip(block.values, op.schema.results, strict=True):
        for source in sources(value) if result.type.meaning == "Tensor" else ():
            if not isinstance(source, Made):
                raise RecipeError(0, "a result must come from a call; use alias or clone")
            if source.type.is_written != result.type.is_written:
                message = f"this gives '{source.type}', but the signature has '{result.type}'"
                raise RecipeError(source.step.offset, message)
        if result.type.is_list and not isinstance(value, Made):
            raise RecipeError(0, "a result that is a list must come straight from a call")


def _last_step(ending: Block) -> tuple[Step, tuple[int, ...]] | None:
    """The call that can write straight into the caller's outputs, and which result each is."""
    step = ending.body[-1] if ending.body else None
    picks = [each.index for each in ending.values if isinstance(each, Made) and each.step is step]
    if isinstance(step, Step) and step.callee.has_out and len(picks) == len(ending.values):
        return step, tuple(picks)
    return None


def _widens(op: Operator, block: Block) -> bool:
    """Whether a rounded result goes on into another call, unless the text sets the precision."""
    if any(r.type.is_list or (r.type.alias and not r.type.is_written) for r in op.schema.results):
        return False
    rounded: set[int] = set()
    chains = False
    for step in block.steps():
        dtypes = [value for value in step.arguments if value.type.meaning == "ScalarType"]
        if any(isinstance(value, Constant) for value in dtypes):
            return False
        read = sources(*(value for value in step.arguments if not isinstance(value, Attribute)))
        takes_rounded = any(isinstance(each, Made) and each.slot in rounded for each in read)
        is_cast = any(isinstance(value, Given) and not value.type.optional for value in dtypes)
        mapped = step.callee.kernel.mapped
        is_exact = bool(mapped and (mapped.first.result == "bool" or mapped.first.exact))
        chains = chains or (takes_rounded and not step.callee.kernel.shape_only)
        for made, result in zip(step.results, step.callee.schema.results, strict=True):
            keeps = is_exact or result.type.alias or step.callee.kernel.shape_only
            if takes_rounded if keeps else not (is_cast or result.name == "indices"):
                rounded.add(made.slot)
    return chains


def _offered(op: Operator, recipe: Recipe, draft: Draft, to_gain: _Wanted) -> _ByBackend:
    """Its dtypes, less those of a group that the registry has taken from a callee.

    So one line removes a dtype, whatever composites a release adds. One line adds one too: what a
    name alone needs of the callees goes into `to_gain`. Any other lack is an error.
    """
    removed = set()
    lacking: dict[tuple[int, str, str], dict[str, None]] = defaultdict(dict)
    for dtype in dict.fromkeys(dtype for listed in op.dtypes.values() for dtype in listed):
        for need in recipe_dtypes.needs(op, recipe, dtype):
            for backend in (name for name in BACKENDS if dtype in op.dtypes[name]):
                if not need.dtypes or not need.dtypes.isdisjoint(need.callee.dtypes[backend]):
                    continue
                if (backend, dtype) in draft.grouped and need.could_be_met():
                    removed.add((backend, dtype))
                    continue
                kernel = need.callee.kernel
                servable = [each for each in need.dtypes if each.kind in kernel.kinds]
                if (backend, dtype) in draft.gained and servable and backend in kernel.backends:
                    to_gain[need.callee.name] |= {(backend, each) for each in servable}
                    continue
                wanted = " or ".join(sorted(each.name for each in need.dtypes))
                words = dtype.name if dtype in need.dtypes else f"{wanted} (for {dtype.name})"
                lacking[need.offset, need.callee.name, backend][words] = None
    for (offset, callee, backend), dtypes in lacking.items():
        message = f"'{op.name}' needs '{callee}' on {backend}, which does not offer "
        if draft.amended_at:
            draft.amended_at[0].error(draft.amended_at[1], message + ", ".join(dtypes))
        else:
            draft.document.error(draft.node, message + ", ".join(dtypes), offset)
    return {
        backend: tuple(dtype for dtype in listed if (backend, dtype) not in removed)
        for backend, listed in op.dtypes.items()
    }


def _kernel(op: Operator, recipe: Recipe) -> Kernel:
    kernels = [step.callee.kernel for step in recipe.steps]

    def can_serve(dtype: Dtype) -> bool:
        return all(need.could_be_met() for need in recipe_dtypes.needs(op, recipe, dtype))

    samples = {dtype.kind: dtype for dtype in reversed(op.kernel.dtypes)}
    return replace(
        kernels[-1],
        family=FAMILY,
        signature=op.kernel.signature,
        kinds=tuple(kind for kind in KINDS if can_serve(samples[kind])),
        backends=tuple(name for name in BACKENDS if all(name in k.backends for k in kernels)),
        promotes=(),
        shape_only=all(kernel.shape_only for kernel in kernels),
        pointwise=all(kernel.pointwise for kernel in kernels),
        crosses_devices=any(kernel.crosses_devices for kernel in kernels),
        mapped=None,
        takes_numbers=False,
    )
