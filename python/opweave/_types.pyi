"""What arguments may be. Other libraries' classes are described by shape: none is required."""

from typing import Any, Protocol, SupportsComplex, SupportsFloat, TypeAlias

from typing_extensions import Buffer

class _SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...

class _DtypeObject(Protocol):
    @property
    def itemsize(self) -> int: ...

class _DeviceObject(Protocol):
    @property
    def type(self) -> str: ...

TensorLike: TypeAlias = _SupportsDLPack | Buffer
Number: TypeAlias = complex | SupportsFloat | SupportsComplex
DtypeLike: TypeAlias = str | type | _DtypeObject
DeviceLike: TypeAlias = str | _DeviceObject
