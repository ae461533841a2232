"""Turns a case into the same call on Opweave and on PyTorch, and checks that they agree."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import opweave
import torch
from arguments import NoValidCallError, choose
from cases import Case
from inputs import DOMAINS, Inputs, copy_of
from measure import DisagreementError, Timed, as_tensors
from nearest_calls import NEAREST_CALLS

Arguments = dict[str, Any]
Function = Callable[..., Any]

# PyTorch's own bindings. A call through `torch.ops.aten` takes microseconds longer.
_BINDINGS = (torch._C._VariableFunctions, torch._C._nn, torch._C.TensorBase)


@dataclass(frozen=True)
class Pair:
    case: Case
    arguments: str  # as text, for the table
    ours: Timed
    theirs: Timed | None
    refusal: str = ""  # why PyTorch has no such call


def prepare(case: Case) -> Pair:
    """Raises NoValidCallError or DisagreementError."""
    arguments, ours, results = _valid_call(case)
    text = ", ".join(f"{name}={_describe(value)}" for name, value in arguments.items())
    try:
        theirs, expected = _on_pytorch(case, arguments)
    except (AttributeError, RuntimeError, TypeError) as error:
        return Pair(case, text, ours, None, str(error).partition("\n")[0])
    _check(case, arguments, results, expected)
    return Pair(case, text, ours, theirs)


def _valid_call(case: Case) -> tuple[Arguments, Timed, list[torch.Tensor]]:
    problems = []
    for domain in DOMAINS:
        arguments = choose(Inputs(case, domain))
        try:
            ours = _on_opweave(case, arguments)
            results = _results(case, ours)
            if case.backend == "cuda":
                opweave.cuda.synchronize(case.device)  # which reports errors in the data
        except opweave.Error as error:
            problems.append(str(error))
            continue
        if _leaves_unset(case) or all(map(_is_finite, results)):
            return arguments, ours, results
        problems.append("its results are not finite on any of the data")
    raise NoValidCallError(problems[0])


def _results(case: Case, timed: Timed) -> list[torch.Tensor]:
    """A call with no results has written its first list."""
    results = timed.call()
    if not case.entry.schema.results:
        assert isinstance(timed.call, partial)
        results = next(each for each in timed.call.args if isinstance(each, list))
    return as_tensors(results)


def _on_opweave(case: Case, arguments: Arguments) -> Timed:
    function = partial(opweave.call, case.operator)
    # PyTorch's copy would leave its threads spinning while Opweave is timed.
    has_copy = opweave.supports("copy_", case.dtype, case.device)
    copy = partial(opweave.call, "copy_") if has_copy else _copy_through_pytorch
    return _bind(case, function, arguments, _for_opweave, copy)


def _on_pytorch(case: Case, arguments: Arguments) -> tuple[Timed, list[torch.Tensor]]:
    def run(function: Function) -> tuple[Timed, list[torch.Tensor]]:
        timed = _bind(case, function, arguments, lambda value: value, torch.Tensor.copy_)
        return timed, _results(case, timed)

    schema = case.entry.schema
    warnings.filterwarnings("ignore", r"torch\.searchsorted\(\): .* non-contiguous")
    if case.operator in NEAREST_CALLS:
        return run(NEAREST_CALLS[case.operator])
    overload = getattr(getattr(torch.ops.aten, schema.base_name), schema.overload or "default")
    for namespace in _BINDINGS:
        if hasattr(namespace, schema.base_name):
            try:
                return run(getattr(namespace, schema.base_name))
            except TypeError:  # that binding has other overloads only
                continue
    return run(overload)


def _bind(
    case: Case, function: Function, arguments: Arguments, convert: Function, copy: Function
) -> Timed:
    """An argument that the call overwrites is its own copy, restored before each run."""
    positional: list[Any] = []
    keywords, restores = {}, []
    is_shape_only = case.entry.kernel.shape_only
    for place, argument in enumerate(case.entry.schema.arguments):
        if argument.name not in arguments:
            continue
        given = arguments[argument.name]
        is_written = argument.type.is_written and isinstance(given, torch.Tensor)
        value = convert(copy_of(given) if is_written else given)
        if is_written and not is_shape_only:
            restores.append(partial(copy, value, convert(given)))
        if argument.type.is_written and isinstance(given, list):
            value = [convert(copy_of(each)) for each in given]
            restores += [partial(copy, x, convert(y)) for x, y in zip(value, given, strict=True)]
        if argument.keyword_only or place > len(positional):
            keywords[argument.name] = value
        else:
            positional.append(value)
    return Timed(partial(function, *positional, **keywords), restores, is_on_host=is_shape_only)


def _for_opweave(value: Any) -> Any:
    if isinstance(value, list):
        return [_for_opweave(item) for item in value]
    if isinstance(value, torch.dtype | torch.device):
        return str(value).removeprefix("torch.")
    return opweave.from_dlpack(value) if isinstance(value, torch.Tensor) else value


def _copy_through_pytorch(target: opweave.Tensor, source: opweave.Tensor) -> None:
    torch.from_dlpack(target).copy_(torch.from_dlpack(source))


def _describe(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        return f"Tensor{list(value.shape)}"
    if isinstance(value, list):
        return f"[{', '.join(map(_describe, value))}]"
    return str(value).removeprefix("torch.")


def _leaves_unset(case: Case) -> bool:
    return case.entry.kernel.path.startswith("factory/empty")


def _is_finite(x: torch.Tensor) -> bool:
    if not (x.is_floating_point() or x.is_complex()):
        return True
    return bool((x * 0).sum() == 0)  # several times as fast as isfinite


def _check(
    case: Case, arguments: Arguments, ours: Sequence[torch.Tensor], theirs: Sequence[torch.Tensor]
) -> None:
    if [x.shape for x in ours] != [x.shape for x in theirs]:
        raise DisagreementError("PyTorch gives results of another shape")
    if ours and ours[0].dtype != theirs[0].dtype:
        raise DisagreementError(f"PyTorch gives {theirs[0].dtype}, not {ours[0].dtype}")
    if case.entry.kernel.path.startswith(("random/", "multinomial/", "sampling/")):
        if not all(map(_could_share_a_distribution, ours, theirs)):
            raise DisagreementError("PyTorch draws from another distribution")
        return
    if _leaves_unset(case) or _agree(case, arguments, ours, theirs):
        return
    # PyTorch rounds narrow floats more often than Opweave, so its float64 answer decides.
    wide = {name: _widened(value) for name, value in arguments.items()}
    if not _agree(case, arguments, ours, _on_pytorch(case, wide)[1]):
        raise DisagreementError("PyTorch gives other values")


def _could_share_a_distribution(x: torch.Tensor, other: torch.Tensor) -> bool:
    """Their means are within seven standard errors, and the rounding of a narrow float."""
    x, other = x.double(), other.double()
    error = ((x.var() + other.var()) / x.numel()).sqrt()
    return bool((x.mean() - other.mean()).abs() <= 7 * error + other.abs().mean() / 100)


def _widened(value: Any) -> Any:
    if isinstance(value, list):
        return [_widened(item) for item in value]
    is_float = isinstance(value, torch.Tensor) and value.is_floating_point()
    return value.double() if is_float else value


def _agree(
    case: Case, arguments: Arguments, ours: Sequence[torch.Tensor], theirs: Sequence[torch.Tensor]
) -> bool:
    def selected(indices: torch.Tensor) -> torch.Tensor:
        x = arguments["self"]
        return x.gather(-1, indices.reshape(len(x), -1))

    # PyTorch leaves the order of ties open, so indices need only lead to the same elements.
    orders = case.entry.kernel.path.startswith(("select/", "sort/"))
    return all(
        _close(x, y) or (orders and x.dtype == torch.int64 and selected(x).equal(selected(y)))
        for x, y in zip(ours, theirs, strict=True)
    )


def _close(x: torch.Tensor, expected: torch.Tensor) -> bool:
    """To two thirds of the digits: enough to tell that the work is the same."""
    if x.dtype == expected.dtype and torch.equal(x, expected):
        return True
    if not (x.is_floating_point() or x.is_complex()):
        return False
    tolerance = max(torch.finfo(each.dtype).eps for each in (x, expected)) ** (2 / 3)
    magnitude = expected.abs()
    bound = magnitude.add_(magnitude.mean()).mul_(tolerance)
    return _is_finite(expected) and bool(((x - expected).abs() <= bound).all())
