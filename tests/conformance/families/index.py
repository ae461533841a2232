import torch

from ..differences import Difference


def _index_lists(samples):
    """Subscripts with lists or tensors in them. A slice becomes None, which takes all."""
    for sample in samples:
        (key,) = sample.args
        entries = key if isinstance(key, tuple | list) else [key]
        kinds = [isinstance(each, list | torch.Tensor) for each in entries]
        if any(kinds):
            indices = [
                torch.as_tensor(each) if is_index else None
                for each, is_index in zip(entries, kinds, strict=True)
            ]
            yield {"self": sample.input, "indices": indices}
            yield {"self": sample.input, "indices": [torch.rand(sample.input.shape[:2]) < 0.5]}


def _has_no_meaning(call, mine, _theirs):
    """PyTorch refuses these too: its answer here came through a dtype that stood in."""
    dtype, reduce = call.get("self").dtype, call.get("reduce")
    is_unordered = dtype.is_complex and reduce in ("amax", "amin")
    return (is_unordered or (dtype, reduce) == (torch.bool, "mean")) and "no meaning" in str(mine)


ADAPTED = {"index.Tensor": ("__getitem__", _index_lists)}

DIFFERENCES = [
    Difference(
        "folds with no meaning",
        ("scatter_reduce",),
        "The mean of bools, and the amax or amin of complex numbers, are errors.",
        _has_no_meaning,
        raises=(True, False),
    ),
]
