"""What `opweave.infer` gives for a tensor, and takes in place of one."""

from typing import NamedTuple


class TensorSpec(NamedTuple):
    """A tensor without its elements. Strides count elements, and None means contiguous."""

    shape: tuple[int, ...]
    dtype: str
    device: str = "cpu"
    strides: tuple[int, ...] | None = None


TensorSpec.__module__ = "opweave"
