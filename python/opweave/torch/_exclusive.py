"""The dispatch mode in which no call reaches PyTorch's kernels."""

import contextlib
import contextvars
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload
from torch.utils._python_dispatch import (
    TorchDispatchMode,
    _get_current_dispatch_mode,
    _pop_mode_temporarily,
)

from .._registry import schemas
from ..errors import Error
from . import _attention, _general, _ordering, _random
from ._calls import hidden_from_compile, resize_out, run_allocating

# Like views, these touch no element.
_BOOKKEEPING = {
    *("empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"),
    *("resize_", "resize_as_", "set_", "_unsafe_view", "record_stream", "is_pinned"),
    *("is_same_size", "is_set_to", "_has_same_storage_numel"),
}
# PyTorch has no decomposition of these, since their results are not tensors.
_COMPARISONS: dict[str, Callable[..., bool]] = {
    "equal": lambda x, other: x.shape == other.shape and bool((x == other).all()),
    "allclose": lambda *args, **kwargs: bool(torch.isclose(*args, **kwargs).all()),
}
_ADAPTED = _ordering.KERNELS | _attention.KERNELS
_switch_lock = threading.Lock()
_fast_path_was: list[bool] = []
_decomposing = contextvars.ContextVar[tuple[OpOverload, ...]]("decomposing", default=())


def _cast(x: Tensor, dtype: torch.dtype, *options: Any, **named_options: Any) -> Tensor | None:
    if options or named_options:
        return None
    try:
        return x if x.dtype is dtype else run_allocating("_to_copy", x, dtype=dtype)
    except Error:
        return None


def _reshape(x: Tensor, shape: list[int]) -> Tensor | None:
    return x.view(shape) if x.layout is torch.strided and x.is_contiguous() else None


# Models make many of these calls. Each gives what its decomposition would, sooner, or else None.
_SHORTCUTS: dict[OpOverload, Callable[..., Tensor | None]] = {
    torch.ops.aten.to.dtype: _cast,
    torch.ops.aten.reshape.default: _reshape,
}


class ExclusiveMode(TorchDispatchMode):  # type: ignore[misc]
    """Serves each call with Opweave's operator, or else breaks it up into such calls."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """PyTorch's wrapper for that would add a third to a small call."""
        return False

    @hidden_from_compile
    def __torch_dispatch__(
        self, op: OpOverload, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        for each in types:
            if each.__torch_dispatch__ is not Tensor.__torch_dispatch__:
                return NotImplemented  # the subclass goes first, and its own calls come back here
        kernel = _kernel(op)
        if kernel is None:
            return self._decomposed(op, args, kwargs or {})
        try:
            return kernel(*args, **kwargs) if kwargs else kernel(*args)
        except Error as error:
            raise type(error)(f"Opweave cannot run {_described(op)}: {error}") from None

    def _decomposed(self, op: OpOverload, args: Any, kwargs: dict[str, Any]) -> Any:
        shortcut = _SHORTCUTS.get(op)
        if shortcut and (result := shortcut(*args, **kwargs)) is not None:
            return result
        steps, outer = _decomposition(op), _decomposing.get()
        if steps is None or op in outer:  # some decompositions lead back to their own operator
            raise NotImplementedError(f"Opweave lacks {_described(op)}")
        token = _decomposing.set((*outer, op))
        torch._C._push_on_torch_dispatch_stack(self)  # `with self` costs as much as a small call
        try:
            results = steps(*args, **kwargs)
        finally:
            torch._C._pop_torch_dispatch_stack(None)
            _decomposing.reset(token)
        if results is NotImplemented:
            raise NotImplementedError(f"Opweave lacks {_described(op)}")
        return results


@contextlib.contextmanager
def without_fused_layers() -> Iterator[None]:
    """Out of training, a transformer layer would be one private call. The switch is global."""
    with _switch_lock:
        _fast_path_was.append(torch.backends.mha.get_fastpath_enabled())
        torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        with _switch_lock:  # whichever block ends last restores what the first found
            torch.backends.mha.set_fastpath_enabled(_fast_path_was.pop())


def is_plain(tensor: Tensor) -> bool:
    """Whether it has memory of its own, and no tracer or other mode would miss a call on it."""
    if not torch._C._dispatch_isTensorSubclassLike(tensor):
        return True
    if not isinstance(_get_current_dispatch_mode(), ExclusiveMode):
        return False
    with _pop_mode_temporarily():
        return is_plain(tensor)


def _described(op: OpOverload) -> str:
    outermost = (*_decomposing.get(), op)[0]
    return str(op) if outermost is op else f"{op}, which {outermost} needs"


def _computes_nothing(op: OpOverload) -> bool:
    """A composite with the schema of a view, such as `reshape`, may copy."""
    if op.namespace != "aten":
        return op.namespace in ("prim", "profiler")
    is_view = _general.is_view(op) and not _general.is_composite(op)
    return is_view or op.overloadpacket.__name__ in _BOOKKEEPING


@functools.cache
def _kernel(op: OpOverload) -> Callable[..., Any] | None:
    if _computes_nothing(op):
        return op._op  # type: ignore[no-any-return]
    name, offered = _general.name_of(op), schemas()
    if name in _ADAPTED:
        served_by, kernel = _ADAPTED[name]
        return kernel if served_by in offered else None
    if name == "sort":  # the general kernel would not give it PyTorch's layout
        return lambda x, dim=-1, descending=False: _ordering.sort(x, dim=dim, descending=descending)
    if name in offered and not (_general.is_view(op) or "quantile" in name):
        return _random.seeded(op, _general.Kernel(op))
    return None


@functools.cache
def _decomposition(op: OpOverload) -> Callable[..., Any] | None:
    from torch._decomp import decomposition_table

    if _general.is_composite(op):
        return functools.partial(op._op_dk, _general.COMPOSITE_KEY)
    if op.namespace == "prims":
        return getattr(op, "impl_aten", None)
    if steps := _random.into_output(op):
        return steps
    if functional := _without_out(op):
        return functools.partial(_through_functional, functional, _out_names(op))
    if op.overloadpacket.__name__.startswith("_foreach_"):
        return _item_by_item(op.overloadpacket.__name__.removeprefix("_foreach_"))
    return _COMPARISONS.get(_general.name_of(op)) or decomposition_table.get(op)


def _item_by_item(name: str) -> Callable[..., Any] | None:
    """An operator on lists, as calls of the one of that name."""
    single = getattr(torch.ops.aten, "linalg_vector_norm" if name == "norm" else name, None)
    if single is None:
        return None

    def steps(*args: Any, **kwargs: Any) -> list[Tensor] | None:
        lists = (each if isinstance(each, list | tuple) else [each] * len(args[0]) for each in args)
        results = [single(*items, **kwargs) for items in zip(*lists, strict=True)]
        return None if name.endswith("_") else results

    return steps


def _out_names(op: OpOverload) -> list[str]:
    return [each.name for each in op._schema.arguments if each.is_out]


def _without_out(op: OpOverload) -> OpOverload | None:
    def inputs(overload: OpOverload) -> list[tuple[str, str]]:
        return [(p.name, str(p.type)) for p in overload._schema.arguments if not p.is_out]

    if not _out_names(op):
        return None
    siblings = (getattr(op.overloadpacket, name) for name in op.overloadpacket.overloads())
    return next((o for o in siblings if not _out_names(o) and inputs(o) == inputs(op)), None)


def _through_functional(
    functional: OpOverload, out_names: list[str], /, *args: Any, **kwargs: Any
) -> Any:
    outs = [kwargs.pop(name) for name in out_names]
    results = functional(*args, **kwargs)
    pairs = list(zip(outs, results if len(outs) > 1 else [results], strict=True))
    for out, result in pairs:
        if not torch.can_cast(result.dtype, out.dtype):
            raise RuntimeError(f"{functional} gives {result.dtype}, which {out.dtype} cannot hold")
    for out, result in pairs:
        resize_out(out, result).copy_(result)
    return tuple(outs) if len(outs) > 1 else outs[0]
