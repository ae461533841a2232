"""Cards and streams. Calls on a card are queued on the calling thread's current stream."""

import contextlib as _contextlib
from collections.abc import Iterator as _Iterator

from . import _conversions, _core
from . import errors as _errors

__all__ = ["current_stream", "device_count", "stream", "synchronize"]


def device_count() -> int:
    """0 where the build, the driver or a card is missing."""
    return _core.cuda_device_count()


def current_stream(device: object = "cuda") -> int:
    """This thread's stream on a card, as a `cudaStream_t`. 0 is the default stream."""
    return _core.get_stream(device)


@_contextlib.contextmanager
def stream(stream: object, device: object = "cuda") -> _Iterator[None]:
    """Makes a stream this thread's current one, for a `with` block.

    It is a `cudaStream_t` as an int, PyTorch's stream, or any object with `__cuda_stream__`. It
    must outlive the tensors that are made on it.
    """
    if (handle := _conversions.stream_handle(stream)) is None:
        raise _errors.ArgumentTypeError(f"{stream!r} is no stream")
    previous = _core.get_stream(device)
    _core.set_stream(device, handle)
    try:
        yield
    finally:
        _core.set_stream(device, previous)


def synchronize(device: object = "cuda") -> None:
    """Waits for the current stream, and raises any error that its work met in the data."""
    _core.synchronize(device)
