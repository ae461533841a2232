"""The exceptions. Each derives from `opweave.Error` and from the builtin that fits its cause."""


class Error(Exception):
    """The base of every error from an operator."""


class ArgumentError(Error, ValueError):
    """A value that the operator does not accept."""


class ArgumentTypeError(Error, TypeError):
    """The wrong dtype, or arguments that do not fit the schema."""


class ShapeError(Error, ValueError):
    """Shapes or strides that do not fit."""


class OutOfRangeError(Error, IndexError, ValueError):
    """An index, rank or dimension out of range."""


class UnrepresentableError(Error, OverflowError, ValueError):
    """A value or a size that cannot be represented."""


class ZeroDivisorError(Error, ZeroDivisionError):
    """An integer divisor of zero."""


class UnsupportedError(Error, TypeError, NotImplementedError):
    """A dtype or a feature that this build does not offer."""


class NotFoundError(Error, LookupError, ValueError):
    """No operator or dtype has that name."""


class OverlapError(Error, ValueError):
    """An output shares memory with an argument or with itself."""


class ReadOnlyError(Error, ValueError):
    """A write to read-only memory."""


class FixedStorageError(Error, BufferError, ValueError):
    """Borrowed or exported memory would have to grow."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class DeviceError(Error, RuntimeError):
    """A device is missing or failed, or tensors are on different ones."""


class DataDependentError(Error, ValueError):
    """`infer` cannot tell a result without the elements."""


class ExchangeError(Error, BufferError):
    """A tensor cannot pass to or from another library as asked."""
