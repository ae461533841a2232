import math

import torch

from ..differences import Difference, SignatureDifference
from ..replay import same_values, widest
from ..samples import SCHEMAS


def _widened(x):
    return x.to(widest(x.dtype))


def _numpy_unique(self, return_index, return_inverse, return_counts, dim, equal_nan):
    """With Python's own sort and dictionary. PyTorch cannot order slices that have a NaN."""
    slices = self.reshape(-1) if dim is None else self.movedim(dim, 0)
    if dim is not None and (self.ndim == 0 or 0 in slices.shape[1:]):
        raise ValueError("there are no slices to compare")
    rows = _widened(slices).reshape(len(slices), math.prod(slices.shape[1:])).tolist()
    keys = [
        (
            tuple((math.isnan(x), 0 if math.isnan(x) else x) for x in row),
            place if any(map(math.isnan, row)) and not equal_nan else -1,
        )
        for place, row in enumerate(rows)
    ]
    groups = {key: group for group, key in enumerate(sorted(set(keys)))}
    firsts = torch.tensor([keys.index(key) for key in groups], dtype=torch.int64)
    inverse = torch.tensor([groups[key] for key in keys], dtype=torch.int64)
    return (
        _widened(slices)[firsts].to(self.dtype).movedim(0, dim or 0),
        firsts if return_index else firsts[:0],
        inverse.view(self.shape if dim is None else -1) if return_inverse else inverse[:0],
        inverse.bincount() if return_counts else inverse[:0],
    )


def _uniques_for(*names):
    """The samples that have a `dim` if the operator has one, with the arguments that it has."""

    def adapt(samples):
        for sample in samples:
            if (sample.kwargs["dim"] is not None) == ("dim" in names):
                yield {"self": sample.input} | {name: sample.kwargs[name] for name in names}

    return adapt


def _numpy_uniques(samples):
    """A fifth of them, since the oracle is slow."""
    for place, sample in enumerate(samples[::5]):
        options = dict(sample.kwargs)
        options["return_index"] = options.pop("sorted")
        yield {"self": sample.input, **options, "equal_nan": place % 2 == 0}


def _has_nans_last(call, mine, theirs):
    x = call.get("self")
    dim = call.get("dim") if SCHEMAS[call.name].base_name == "unique_dim" else None
    values, _, *others = _numpy_unique(x, False, True, True, dim, equal_nan=False)
    expected = [values, *others]
    return bool(_widened(x).isnan().any()) and all(
        same_values(got, wanted) if given.numel() else got.numel() == 0
        for got, wanted, given in zip(mine, expected, theirs, strict=False)
    )


def _argpartition(self, kth, dim):
    order = _widened(self).sort(stable=True, dim=dim).indices
    if self.ndim == 0:
        return order
    length = self.shape[dim]
    cuts = sorted({rank % length + side for rank in kth for side in (0, 1)})
    return torch.cat([part.sort(dim).values for part in order.tensor_split(cuts, dim)], dim)


def _partition(self, kth, dim):
    return _widened(self).gather(dim, _argpartition(self, kth, dim)).to(self.dtype)


def _partitions(samples):
    for sample in samples:
        k, dim, *_ = (*sample.args, -1)
        yield {"self": sample.input, "kth": [k - 1], "dim": dim}
        yield {"self": sample.input, "kth": [-1, k - 1], "dim": dim}


def _numpy_histogram(self, bins, weight):
    wide = None if weight is None else weight.double()
    totals = torch.histogram(self.double(), bins.double(), weight=wide).hist
    return totals.long() if weight is None else totals


def _histograms(samples):
    for sample in samples:
        if torch.is_tensor(sample.args[0]):
            yield {"self": sample.input, "bins": sample.args[0], "weight": sample.kwargs["weight"]}


def _gives_wide_counts(call, mine, theirs):
    x, *rest = (call.get(name) for name in ("self", "bins", "min", "max"))
    return x.itemsize == 2 and same_values(mine[0], torch.histc(x.float(), *rest).to(x.dtype))


def _counts_integers(call, mine, theirs):
    """PyTorch's CPU has no such histc, but may first refuse a range that the dtype cannot hold."""
    x, *rest = (call.get(name) for name in ("self", "bins", "min", "max"))
    expected = torch.histc(x.double(), *rest).to(x.dtype)
    return not x.is_floating_point() and same_values(mine[0], expected)


def _gives_wide_sums(call, mine, theirs):
    if call.get("weight") is None or not same_values(mine[1], theirs[1]):
        return False
    x, edges, weight = (each.double() for each in (call.get("self"), theirs[1], call.get("weight")))
    wide = torch.histogram(x, edges, weight=weight, density=call.get("density")).hist
    return same_values(mine[0], wide.to(theirs[0].dtype), exact=False)


def _unsorted_topks(samples):
    for sample in samples:
        given = dict(zip(("k", "dim", "largest"), sample.args, strict=False))
        yield {"self": sample.input, "dim": -1, "largest": True} | given


def _topk_unsorted(self, k, dim, largest):
    wide = _widened(self)
    order = wide.sort(stable=True, dim=dim, descending=largest).indices
    indices = order.narrow(dim, 0, k).sort(dim).values if self.ndim else order
    return wide.gather(dim, indices).to(self.dtype), indices


_FLAGS = ("return_inverse", "return_counts")
ADAPTED = {
    "_unique": ("unique", _uniques_for("sorted", "return_inverse")),
    "_unique2": ("unique", _uniques_for("sorted", *_FLAGS)),
    "unique_dim": ("unique", _uniques_for("dim", "sorted", *_FLAGS)),
    "unique_dim_consecutive": ("unique_consecutive", _uniques_for("dim", *_FLAGS)),
    "numpy_unique": ("unique", _numpy_uniques),
    "numpy_histogram": ("histogram", _histograms),
    "partition": ("kthvalue", _partitions),
    "argpartition": ("kthvalue", _partitions),
    "topk_unsorted": ("topk", _unsorted_topks),
}
ORACLES = {
    "numpy_unique": _numpy_unique,
    "numpy_histogram": _numpy_histogram,
    "partition": _partition,
    "argpartition": _argpartition,
    "topk_unsorted": _topk_unsorted,
}
EXACT = {
    *("_unique", "_unique2", "unique_dim", "unique_consecutive", "unique_dim_consecutive"),
    *("numpy_unique", "partition", "argpartition", "topk_unsorted", "histc"),
}

DIFFERENCES = [
    Difference(
        "distinct NaNs",
        ("_unique", "_unique2", "unique_dim"),
        "Each NaN is a value of its own, and they come last, in input order.",
        _has_nans_last,
    ),
    Difference(
        "bins of narrow floats",
        ("histc",),
        "A float narrower than float32 finds its bin in float32.",
        _gives_wide_counts,
    ),
    Difference(
        "a range beyond an integer dtype",
        ("histc",),
        "A range may reach beyond what an integer dtype holds.",
        _counts_integers,
        raises=(False, True),
    ),
    Difference("sums of weights", ("histogram",), "Weights are added in double.", _gives_wide_sums),
]

SIGNATURE_DIFFERENCES = [
    SignatureDifference(
        name,
        "`partition`, `argpartition`, `topk_unsorted`, `numpy_unique` and `numpy_histogram` are "
        "Opweave's own.",
        None,
    )
    for name in ORACLES
]
