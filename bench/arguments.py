"""Chooses the arguments of a call from its schema. docs/internals/benchmark.md gives the order."""

import math
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import attention_rules
import spatial
import torch
import training_arguments
from cases import takes_tensors
from inputs import Inputs
from opweave_gen.schema import Argument

Rule = Callable[[Inputs], Any]
_BATCH = 4


class NoValidCallError(Exception):
    """The rules give no arguments that Opweave accepts, with finite results."""


def _constant(value: object) -> Rule:
    return lambda _: value


def _quantiles(x: Inputs) -> torch.Tensor:
    dtype = x.dtype if x.dtype in (torch.float32, torch.float64) else torch.float64
    return torch.tensor([0.25, 0.5, 0.75], dtype=dtype, device=x.case.device)


def _cast_target(x: Inputs) -> torch.dtype:
    return torch.bfloat16 if x.dtype == torch.float32 else torch.float32


def _exponents(x: Inputs) -> torch.Tensor:
    has_tensor_base = x.case.entry.schema.arguments[0].type.meaning == "Tensor"
    return (x.other if has_tensor_base else x.main)(pattern="exponent")


def _row(x: Inputs) -> torch.Tensor:
    return x.other((x.columns,))


def _edges(x: Inputs) -> torch.Tensor:
    return x.other((101,), pattern="sorted")


def _images(x: Inputs) -> tuple[int, ...]:
    """As a layer of a ResNet has them, with about as many elements as the row."""
    channels = 16 if x.case.size == "small" and x.case.backend == "cpu" else 64
    side = math.isqrt(x.rows * x.columns // (_BATCH * channels))
    return _BATCH, channels, side, side


def _columns_of_images(x: Inputs) -> torch.Tensor:
    batch, channels, side, _ = _images(x)
    return x.main((batch, channels * 9, side * side))


def _int8_weight(x: Inputs) -> torch.Tensor:
    torch.manual_seed(5)
    return torch.randint(-128, 128, x.shape, dtype=torch.int8, device=x.case.device)


_SAME_SIZE_WINDOW: dict[str, Rule] = {
    name: _constant([value] * 2)
    for name, value in {"kernel_size": 3, "stride": 1, "padding": 1, "dilation": 1}.items()
}


def _two(x: Inputs, seed: int, pattern: str | None = None) -> list[torch.Tensor]:
    return [x.other(pattern=pattern, seed=seed + each) for each in range(2)]


def _exponent_list(x: Inputs) -> object:
    """As the overload of `_foreach_pow` takes it."""
    kind = str(x.case.entry.schema.arguments[1].type)
    number = 2.5 if x.dtype.is_floating_point else 5
    return {"Scalar": number, "Scalar[]": [number] * 2}.get(kind) or _two(x, 2, "exponent")


def _second_operands(x: Inputs) -> object:
    return _two(x, 2) if x.case.entry.schema.arguments[1].type.is_list else x.other((1,))[0]


def _number_for_each(x: Inputs) -> object:
    return [3, 5] if x.case.entry.schema.arguments[-1].type.is_list else torch.tensor([3, 5])


_WINDOWS = {"dimension": _constant(-1), "size": _constant(4), "step": _constant(2)}

# Under patterns of `kernel:` names, where an argument's name does not say enough.
_BY_KERNEL: dict[str, dict[str, Rule]] = {
    "sort/topk": {"k": _constant(10)},
    "sort/mode": {"self": lambda x: x.main(pattern="one mode")},  # PyTorch's ties vary on a card
    "quantile/numpy_quantile_position": {
        "q": lambda x: _quantiles(x).to(x.dtype),
        "count": lambda x: x.columns,
    },
    "rolling/*": {"window": _constant(5), "min_count": _constant(1)},  # or the first are NaN
    "group/*": {"labels": lambda x: x.indices(x.shape, x.columns)},
    "filter/*": {"size": _constant([3, 3]), "rank": _constant(2), "dim": _constant(None)},
    "partition/topk_unsorted": {"k": lambda x: x.columns // 2},
    "partition/*": {"kth": lambda x: [x.columns // 4]},
    "unique/unique_consecutive": {"dim": _constant(None)},
    "unique/numpy_unique": {"dim": _constant(None)},
    "histogram/bincount": {"self": lambda x: x.main((x.rows * x.columns,), pattern="positive")},
    "histogram/histogram_bin_ct": {"weight": _constant(None)},
    "histogram/histogram_bins_tensor": {"bins": _edges, "weight": _constant(None)},
    "histogram/numpy_histogram": {"bins": _edges, "weight": _constant(None)},
    "view/view": {"size": lambda x: [2, x.rows // 2, x.columns]},
    "view/view_dtype": {"dtype": lambda x: getattr(torch, f"uint{8 * x.dtype.itemsize}")},
    "view/permute": {"dims": _constant([1, 0])},
    "view/expand": {"size": lambda x: [2, *x.shape]},
    "view/as_strided": {"stride": lambda x: list(x.main().stride())},
    "view/unfold": _WINDOWS,
    "copy/to_copy": {"dtype": _cast_target},
    "pad/*2d": {"self": lambda x: x.main((_BATCH, x.rows // _BATCH, x.columns))},
    "pad/*3d": {"self": lambda x: x.main((2, _BATCH, x.rows // _BATCH // 2, x.columns))},
    **spatial.RULES,
    "factory/arange*": {"start": _constant(0), "end": lambda x: x.rows * x.columns},
    "random/randperm*": {
        "n": lambda x: 256 if x.dtype == torch.bfloat16 else x.rows * x.columns,  # it must be exact
        "dtype": lambda x: x.dtype,
    },
    "random/randint_like*": {"high": _constant(100), "dtype": _constant(None)},
    "random/randint*": {"high": _constant(100), "dtype": lambda x: x.dtype},
    "random/random_*": {"to": _constant(100)},
    "random/bernoulli_tensor": {"p": lambda x: x.indices(x.shape, 100) / 100},
    "multinomial/*": {"num_samples": _constant(10)},
    "sampling/sample_logits": {"top_p": _constant(0.9)},
    "sampling/*_by_row": {"top_p": lambda x: x.indices((x.rows,), 50) / 100 + 0.5},
    "rearrange/select_scatter": {"src": lambda x: x.other((x.rows,))},
    "rearrange/slice_scatter": {"src": lambda x: x.other((x.rows - 2, x.columns))},
    "rearrange/only_element": {"self": lambda x: x.main((1, 1))},
    "index/index_select": {"dim": _constant(0), "index": lambda x: x.indices((x.rows,), x.rows)},
    "index/embedding": {"weight": Inputs.main},
    **training_arguments.BY_KERNEL,
    "index/nonzero": {"self": lambda x: x.main(pattern="half zero")},
    "scatter/*": {"index": lambda x: x.permutations(x.shape)},
    "pointwise/logical_*": {
        "self": lambda x: x.main(pattern="half zero"),
        "other": lambda x: x.other(pattern="half zero"),
    },
    "foreach/*pow*": {"exponent": _exponent_list},
    "foreach/*lerp_scalarlist*": {"weight": _constant([0.1, 0.9])},
    "foreach/*": {
        "other": _second_operands,
        "scalars": _number_for_each,
        **dict.fromkeys(["tensor1", "tensors1"], partial(_two, seed=2)),
        **dict.fromkeys(["tensor2", "weights"], partial(_two, seed=4)),
    },
    "reduce/nan*": {"self": lambda x: x.main(pattern="some NaN")},
    "reduce/unfold_backward": {
        **_WINDOWS,
        "grad_in": lambda x: x.main((x.rows, x.columns // 2 - 1, 4)),
        "input_sizes": lambda x: list(x.shape),
    },
    "reduce/any*": {"self": lambda x: x.main(pattern="zero")},  # or the first element answers
    "reduce/*prod*": {"self": lambda x: x.main(pattern="signs")},  # or it underflows
    "attention/*": attention_rules.RULES,
    "fft/*": {"dim": _constant([1])},  # PyTorch's take no negative one, and do not check
    "fft/fft_c2r": {"last_dim_size": lambda x: 2 * (x.columns - 1)},
    "matmul/bmm": {
        "self": lambda x: x.main((_BATCH, x.rows // _BATCH, x.columns)),
        "mat2": lambda x: x.other((_BATCH, *x.shape)),
    },
    "matmul/addmm": {"self": _row},
    "matmul/linear": {"weight": Inputs.other},
    "matmul/int_mm": {"mat2": lambda x: _int8_weight(x).T},
    "matmul/weight_int8pack_mm": {"mat2": _int8_weight, "scales": _row},
    "convolution/*": {
        **_SAME_SIZE_WINDOW,
        "input": lambda x: x.main(_images(x)),
        "grad_output": lambda x: x.other(_images(x), seed=2),
        "weight": lambda x: x.other((_images(x)[1], _images(x)[1], 3, 3)),
        "bias": lambda x: x.other((_images(x)[1],)),
        "bias_sizes": lambda x: [_images(x)[1]],
        "output_padding": _constant([0, 0]),
        "output_mask": _constant([True] * 3),
    },
    "fold/im2col": {**_SAME_SIZE_WINDOW, "self": lambda x: x.main(_images(x))},
    "fold/col2im": {
        **_SAME_SIZE_WINDOW,
        "self": _columns_of_images,
        "output_size": lambda x: list(_images(x)[2:]),
    },
}

_BY_NAME: dict[str, Rule] = {
    "Tensor self": Inputs.main,
    "Tensor mat1": Inputs.main,
    "Tensor mask": Inputs.mask,
    "Tensor condition": Inputs.mask,
    "Tensor index": lambda x: x.indices(x.shape, x.columns),
    "Tensor indices": lambda x: x.indices((x.rows,), x.rows),
    "Tensor[] indices": lambda x: [x.permutations((x.rows,))],
    "Tensor sorted_sequence": lambda x: x.other(pattern="sorted"),
    "Tensor weight": _row,
    "Tensor bias": lambda x: x.other((x.columns,), seed=2),
    "Tensor min": Inputs.other,
    "Tensor max": lambda x: x.other(seed=2),
    "Tensor exponent": _exponents,
    "Tensor q": _quantiles,
    "Scalar min": _constant(-1),
    "Scalar max": _constant(1),
    # Squares, cubes and square roots have paths of their own.
    "Scalar exponent": lambda x: 2.5 if x.dtype.is_floating_point else 5,
    "float q": _constant(0.9),
    "float eps": _constant(1e-5),
    "int k": lambda x: x.columns // 4,
    "int dim": _constant(-1),
    "int dim0": _constant(0),
    "int start": _constant(1),
    "int end": _constant(-1),
    "int[] dim": _constant([-1]),
    "int[] dims": _constant([-1]),
    "int[] size": lambda x: list(x.shape),
    "int[] stride": lambda x: [x.columns, 1],
    "int[] shape": _constant([-1]),
    "int[] split_sizes": lambda x: [x.rows // 2] * 2,
    "int[] repeats": _constant([1, 2]),
    "int[] pad": _constant([2] * 4),
    "int[] normalized_shape": lambda x: [x.columns],
    "int normalization": _constant(0),
    "bool onesided": _constant(True),
    "bool stable": _constant(True),
    "str rounding_mode": _constant("floor"),
    "str reduce": _constant("amax"),
}

# An operator that takes no tensor learns the row's dtype and device from these.
_FOR_FACTORIES: dict[str, Rule] = {
    "ScalarType dtype": lambda x: x.dtype,
    "Device device": lambda x: torch.device(x.case.device),
}

_BY_TYPE: dict[str, Rule] = {
    "Tensor": Inputs.other,
    "Tensor[]": lambda x: [x.main(), x.other()],
    "Scalar": _constant(3),
    "float": _constant(0.5),
    "int": _constant(1),
    "bool": _constant(False),
    "ScalarType": _cast_target,
}


def choose(inputs: Inputs) -> dict[str, Any]:
    """In the schema's order, without those that keep their defaults."""
    rules = {each.name: _rule(each, inputs) for each in inputs.case.entry.schema.arguments}
    return {name: rule(inputs) for name, rule in rules.items() if rule}


def _rule(argument: Argument, inputs: Inputs) -> Rule | None:
    entry, type_ = inputs.case.entry, argument.type
    for pattern, rules in _BY_KERNEL.items():
        if fnmatchcase(entry.kernel.path, pattern) and argument.name in rules:
            return rules[argument.name]
    if argument.default and argument.default.value not in (None, ()):
        return None
    kind = type_.meaning + "[]" * type_.is_list
    by_name = _BY_NAME if takes_tensors(entry) else _BY_NAME | _FOR_FACTORIES
    if rule := by_name.get(f"{kind} {argument.name}"):
        return rule
    if argument.default:
        return None
    if type_.optional:
        return _constant(None)
    if kind == "Tensor" and argument is entry.schema.arguments[0]:
        return Inputs.main
    if kind == "int[]" and type_.length:
        return _constant([2] * type_.length)
    if kind not in _BY_TYPE:
        raise NoValidCallError(f"bench/arguments.py has no rule for '{argument}'")
    return _BY_TYPE[kind]
